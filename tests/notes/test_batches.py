"""A long batch is worked through in rounds, and comes out as if it had been one."""

import json

import pytest

PORT, OTHER_PORT = "The API listens on port 8443.", "The API listens on port 9000."
ROUND = 128


def filler(count, start=0, **keys):
    return [{"text": f"Ticket t{start + at}x was filed.", **keys} for at in range(count)]


def as_lines(lines):
    return "".join(json.dumps(line) + "\n" for line in lines)


@pytest.mark.parametrize("stamps", ["frontmatter", "ledger"])
def test_later_lines_meet_the_claims_of_earlier_rounds(stamps, vault):
    vault.run("config", "stamps", stamps)
    commits = vault.commits()
    lines = [
        {"text": PORT},
        {"text": "Backups run at night.", "to": "ops.md"},
        {"text": "The moon is square.", "holder": "Ana"},
        *filler(ROUND),
        {"text": OTHER_PORT},
        {"text": "Backups run at night.", "source": "ops"},
        {"text": "Logs are kept for a week.", "to": "ops.md"},
        {"text": "The sun is cold.", "holder": "Ana"},
    ]
    result = vault.json("add", "--batch", "-", stdin=as_lines(lines))

    items = result["items"]
    assert [item["text"] for item in items] == [line["text"] for line in lines]
    assert items[1] == items[-3]
    [conflict] = result["conflicts"]
    assert {conflict["a"]["text"], conflict["b"]["text"]} == {PORT, OTHER_PORT}
    for item in items[0], items[-4], items[-2]:
        assert item == vault.show(item["id"])
    assert vault.texts("list", "--path", "ops.md") == [lines[1]["text"], lines[-2]["text"]]
    assert vault.commits() == commits + 1
    assert vault.git("log", "-1", "--format=%s") == f"Add {len(lines)} claims\n"
    vault.assert_clean()


def test_a_refusal_in_a_late_round_leaves_nothing_behind(vault):
    vault.run("retract", vault.add(PORT)["id"])
    lines = as_lines([*filler(ROUND + 1), {"text": PORT}])
    assert f"-:{ROUND + 2}: those words are buried" in vault.refuse(
        "add", "--batch", "-", stdin=lines
    )
    assert vault.texts("search", "--keyword", "ticket") == []


def test_a_dry_run_shows_every_round_and_keeps_none(vault):
    before = vault.snapshot()
    lines = [*filler(ROUND, to="a.md"), *filler(2, ROUND, to="b.md"), *filler(1, 999, to="a.md")]
    shown = vault.json("add", "--dry-run", "--batch", "-", stdin=as_lines(lines))
    assert all(line["text"] in shown["diff"] for line in lines)
    assert vault.snapshot() == before
    assert vault.texts("list") == []
