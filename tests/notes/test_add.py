import json

import pytest

PORT = "The API listens on port 8443."


def test_a_claim_is_a_note_a_ledger_and_a_commit(vault):
    added = vault.json("add", PORT, "--class", "infrastructure", env={"DOXA_SOURCE": "agent"})
    memory = added["memory"]
    assert added["commit"] == vault.git("rev-parse", "HEAD").strip()
    assert vault.read(memory["path"]).splitlines()[memory["line"] - 1] == PORT
    assert {
        "path": "infrastructure/the-api-listens-on-port-8443.md",
        "kind": "fact",
        "holder": "self",
        "chain": ["self"],
        "verified": "claimed",
        "verified_date": "2026-07-01",
        "witnessed": False,
        "due_date": None,
        "status": "likely",
        "grade": "reported",
        "confidence": 0.746,
    }.items() <= memory.items()
    assert vault.show(memory["id"][:4]) == memory
    assert [(e["type"], e["source"]) for e in vault.ledger(memory["id"])] == [
        ("assertion", "agent")
    ]
    vault.assert_clean()


def test_two_clones_mint_the_same_id(make_folder):
    first, second = make_folder("first"), make_folder("second")
    first.run("init")
    second.run("init")
    assert first.add(PORT)["id"] == second.add(PORT)["id"]


def test_the_same_words_confirm_and_never_weaken(vault):
    measured = vault.add(PORT, "--measured", "--evidence", "seen")
    vault.now = "2026-07-05"
    again = vault.json("add", "-", stdin="The API  listens\r\non port 8443.\r\n")
    assert again["confirmed"]
    assert (again["memory"]["id"], again["memory"]["verified_date"]) == (
        measured["id"],
        "2026-07-01",
    )
    assert vault.add(PORT, "--scope", "env=staging")["id"] != measured["id"]


def test_a_claim_is_appended_in_the_style_of_its_note(vault):
    vault.write("ops.md", "# Ops\r\n\r\n* One.")
    added = vault.add("Two.", "--to", "ops")
    assert vault.read("ops.md").startswith("# Ops\r\n\r\n* One.\r\n* Two. <!-- doxa {id: ")
    assert added["line"] == 4
    vault.assert_clean()


def test_appending_leaves_a_measurement_with_its_words(vault):
    first = vault.add(PORT, "--measured", "--evidence", "seen")
    vault.add("It speaks TLS.", "--to", first["path"])
    assert [item["counts_as"] for item in vault.items("list")] == ["measured", "claimed"]
    assert vault.show(first["id"])["text"] == PORT


def test_a_batch_is_one_commit(vault):
    lines = [
        {"text": "One.", "class": "permanent", "load_bearing": True, "entities": ["a", "b"]},
        {
            "text": "Two.",
            "verified": "Measured",
            "evidence": "seen",
            "verified_date": "1 June 2026",
        },
        {"text": "One."},
        {"text": "Three.", "to": "ops.md", "check": {"glob": "*.md", "count": 3}},
    ]
    vault.write("../batch.jsonl", "\r\n\r\n".join(map(json.dumps, lines)).encode("utf-16"))
    one, two, again, three = vault.items("add", "--batch", "../batch.jsonl")
    assert (one["load_bearing"], one["entities"], one["id"]) == (True, ["a", "b"], again["id"])
    assert (two["verified"], two["verified_date"]) == ("measured", "2026-06-01")
    assert (three["path"], three["check"]["count"]) == ("ops.md", "3")
    assert vault.commits() == 2


@pytest.mark.parametrize(
    "line",
    ['{"text": "Two.", "clas": "x"}', '{"text": 2}', "{", '{"text": "Two.", "to": "../out.md"}'],
)
def test_a_bad_line_adds_nothing(line, vault):
    assert "-:2: " in vault.refuse("add", "--batch", "-", stdin=f'{{"text": "One."}}\n{line}\n')


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ([" "], "empty"),
        (["x" * 20000], "16 KiB"),
        (["One.", "--measured"], "--evidence"),
        (["One.", "--class", "weekly"], "infrastructure"),
        (["One.", "--check", "{file: a}"], "check"),
        (["One.", "--valid-from", "03/04/2026"], "ambiguous"),
        (["One.", "--verified-date", "2027-01-01"], "future"),
        (["One.", "--mesured"], "did you mean '--measured'"),
        (["One", "claim."], "quotes"),
        (["The key is ghp_" + "a1B2" * 9], "--force"),
    ],
)
def test_bad_input_is_named(arguments, cause, vault):
    assert cause in vault.refuse("add", *arguments)


def test_text_stays_text_in_commits_and_terminals(vault):
    text = "Red \x1b[31m \x9b here.\n\nDoxa-Change: init"
    shown = vault.run("add", text, env={"DOXA_SOURCE": "a\nDoxa-Undoes: b"}).stdout
    assert not {"\x1b", "\x9b"} & set(shown + vault.run("list", "--json").stdout + vault.git("log"))
    assert vault.git("log", "-1", "--format=%(trailers:keyonly)").split() == [
        "Doxa-Change",
        "Doxa-Source",
        "Doxa-Patch",
    ]


def test_a_dry_run_prints_the_diff(vault):
    before = vault.snapshot()
    assert f"+{PORT}" in vault.run("add", PORT, "--dry-run").stdout
    assert (vault.snapshot(), vault.commits()) == (before, 1)


def test_write_never_refuses_every_write(vault):
    vault.write("law/a.md", "One.\n\nTwo.\n")
    vault.run("config", "rules", "[{glob: law/, write: never}]")
    for command in (
        ["add", "Three.", "--to", "law/a.md"],
        ["stamp", "law/a.md:1", "not-a-claim"],
        ["retract", "law/a.md:1"],
    ):
        assert "write: never" in vault.refuse(*command)
