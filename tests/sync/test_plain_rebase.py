"""Two clones of a code repository use doxa for a month, and share their work with plain git."""

import pytest
from conftest import Folder

SETTINGS = ("MAX_WORKERS", "MAX_RETRIES")
PORT = "The API listens on port 8443."
PORT_CHECK = "{file: api.yaml, key: port, equals: 8443}"
GUIDE = "# Shop\n\n## Workers\n\n- `MAX_WORKERS` is 10.\n\n## Retries\n\n- `MAX_RETRIES` is 10.\n"


def share(clone):
    """Commits whatever the day left, rebases and pushes. A conflict fails the test."""
    if clone.git("status", "--porcelain"):
        clone.commit()
    clone.git("pull", "--quiet", "--rebase")
    clone.git("push", "--quiet")


@pytest.fixture
def clones(folder, tmp_path):
    folder.git("init", "--quiet", "--initial-branch=main")
    folder.write("api.yaml", "port: 8443\n")
    folder.write("CLAUDE.md", GUIDE)
    for name in SETTINGS:
        folder.write(f"{name.lower()}.py", f"{name} = 10\n")
    folder.commit()
    folder.run("init")
    folder.add(PORT, "--check", PORT_CHECK)
    folder.commit()
    folder.git("clone", "--quiet", "--bare", ".", tmp_path / "shop.git")
    for name in ("one", "two"):
        folder.git("clone", "--quiet", tmp_path / "shop.git", tmp_path / name)
    return [Folder(tmp_path / name, folder.env) for name in ("one", "two")]


def test_a_month_of_rebases_meets_no_conflict(clones):
    added = []
    for day in range(2, 32, 3):
        for clone, name in zip(clones, SETTINGS, strict=True):
            clone.now = f"2026-07-{day:02}T12:00:00Z"
            if day % 2:
                clone.write(f"{name.lower()}.py", f"{name} = {100 + day}\n")
                clone.commit()
            added.append(clone.add(f"Ticket {name}-{day} went to the night shift.")["text"])
            clone.run("decay", code=None)
            clone.run("falsify", code=None)
        for clone in (*clones, clones[0]):
            share(clone)
    for clone in clones:
        clone.assert_clean()
        assert clone.read("CLAUDE.md").count(" is 129.") == len(SETTINGS)
        assert {PORT, *added} <= set(clone.texts("list"))


def on_two_days(clones, *commands):
    """Each clone runs its command a day after the other, and then they share their work."""
    for day, (clone, command) in enumerate(zip(clones, commands, strict=True), 2):
        clone.now = f"2026-07-0{day}T12:00:00Z"
        clone.run(*command, code=None)
        assert clone.git("status", "--porcelain")
    for clone in (*clones, clones[0]):
        share(clone)
    for clone in clones:
        clone.assert_clean()
        clone.now = "2026-07-04T12:00:00Z"
        clone.run("lint")
    one, two = ([(item["id"], item["text"]) for item in clone.items("list")] for clone in clones)
    assert one == two
    return clones[0]


@pytest.mark.parametrize("text", [PORT, "`MAX_WORKERS` is 10."])
def test_both_stamp_one_claim(text, clones):
    [ref] = [f"{it['path']}:{it['line']}" for it in clones[0].items("list") if it["text"] == text]
    one = on_two_days(
        clones,
        ["stamp", ref, "claimed", "--evidence", "a"],
        ["stamp", ref, "inferred", "--evidence", "b"],
    )
    assert {"a", "b"} <= {entry.get("evidence") for entry in one.ledger(one.show(ref)["id"])}


def test_both_correct_one_line_by_the_audit(clones):
    clones[0].write("max_workers.py", "MAX_WORKERS = 20\n")
    for clone in clones:
        share(clone)
    one = on_two_days(clones, ["audit", "--fix"], ["audit", "--fix"])
    assert one.read("CLAUDE.md") == GUIDE.replace("WORKERS` is 10", "WORKERS` is 20")
    buried = one.show(one.show("CLAUDE.md:5")["supersedes"])
    assert (buried["text"], buried["status"]) == ("`MAX_WORKERS` is 10.", "superseded")


def test_two_corrections_of_one_line_conflict_only_there_and_the_loser_is_buried(clones):
    one, two = clones
    for clone, workers in (one, 20), (two, 30):
        clone.run("supersede", "CLAUDE.md:5", f"`MAX_WORKERS` is {workers}.")
        clone.commit()
    lost = one.show("CLAUDE.md:5")["id"]
    one.git("push", "--quiet")
    with pytest.raises(AssertionError, match="CONFLICT"):
        two.git("pull", "--rebase")
    assert two.git("diff", "--name-only", "--diff-filter=U") == "CLAUDE.md\n"
    two.git("checkout", "--theirs", "CLAUDE.md")
    two.commit()
    two.git("rebase", "--continue")
    two.run("commit")
    assert [text for text in two.texts("list") if "WORKERS" in text] == ["`MAX_WORKERS` is 30."]
    buried = two.show(lost)
    assert (buried["text"], buried["status"]) == ("`MAX_WORKERS` is 20.", "rejected")


@pytest.mark.parametrize("ports", [(9000, 9000), (9000, 9001), (9000, None), (None, None)], ids=str)
def test_both_replace_or_retract_one_memory(ports, clones):
    [ref] = [item["id"] for item in clones[0].items("list") if item["text"] == PORT]
    texts = [port and PORT.replace("8443", str(port)) for port in ports]
    one = on_two_days(
        clones, *(["supersede", ref, text] if text else ["retract", ref] for text in texts)
    )
    assert {text for text in one.texts("list") if "port" in text} == set(texts) - {None}
    assert one.show(ref)["status"] in ("superseded", "rejected")
    assert "buried" in one.refuse("add", PORT)


def test_clones_of_a_vault_of_notes_merge_their_stamps_without_any_set_up(vault, tmp_path):
    """Neither has run `init` or `sync`. Its first write gives each the merge driver."""
    ref = vault.add(PORT)["id"]
    vault.git("clone", "--quiet", "--bare", ".", tmp_path / "notes.git")
    for name in ("one", "two"):
        vault.git("clone", "--quiet", tmp_path / "notes.git", tmp_path / name)
    clones = [Folder(tmp_path / name, vault.env) for name in ("one", "two")]
    for day, clone in enumerate(clones, 2):
        clone.now = f"2026-07-0{day}T12:00:00Z"
        clone.run("stamp", ref, "measured", "--evidence", f"seen on day {day}")
    for clone in clones:
        share(clone)
    assert clones[1].show(ref)["evidence"] == "seen on day 3"
