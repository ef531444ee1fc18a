"""lint --fix, after what people and their other tools do to a vault."""

import shutil

import pytest

PORT = "The API listens on port 8443."
MEASURED = ("measured", "--evidence", "seen")


@pytest.fixture
def vault(folder):
    folder.write("ops/a.md", f"# Ops\n\n- {PORT}\n- Backups run at 02:00.\n")
    folder.write("ops/office.md", "The office is in Oslo.\n")
    folder.run("init")
    return folder


def mend(vault):
    """Returns the rules that were broken. One run mends them all."""
    problems = vault.items("lint", code=1)
    assert all(problem["fixable"] for problem in problems)
    before = vault.snapshot()
    assert vault.json("lint", "--fix", "--dry-run", code=None) and vault.snapshot() == before
    vault.run("lint", "--fix")
    assert vault.json("lint", "--fix")["commit"] is None
    return {problem["rule"] for problem in problems}


def move(vault, old, new):
    (vault.path / new).parent.mkdir(exist_ok=True)
    (vault.path / old).rename(vault.path / new)


@pytest.mark.parametrize("recorded_by", ["lint", "commit"])
@pytest.mark.parametrize("ref", ["ops/a.md:3", "ops/a.md"])
def test_a_moved_folder_keeps_the_stamps_that_only_the_ledger_has(ref, recorded_by, vault):
    vault.run("config", "stamps", "ledger")
    memory = vault.json("stamp", ref, *MEASURED)["memory"]
    move(vault, "ops", "work/running")
    if recorded_by == "lint":
        assert mend(vault) == {"moved-claim"}
    else:
        vault.run("commit")
    assert "moved to work/running/a.md" in vault.run("log", memory["id"]).stdout

    shutil.copytree(vault.path / "work/running", vault.path / "copy")
    shown = vault.show(memory["id"])
    assert (shown["path"], shown["counts_as"]) == ("work/running/a.md", "measured")
    assert shown["confidence"] == memory["confidence"]
    assert vault.show(ref.replace("ops", "copy"))["id"] is None
    vault.run("lint")


def test_a_claim_that_is_moved_and_then_reworded_is_not_taken_for_deleted(vault):
    vault.run("config", "stamps", "ledger")
    memory = vault.json("stamp", "ops/a.md:3", *MEASURED)["memory"]
    move(vault, "ops", "running")
    vault.run("commit")
    vault.write("running/a.md", vault.read("running/a.md").replace("8443", "9443"))
    vault.run("commit")
    assert vault.show(memory["id"])["text"] == "The API listens on port 9443."


def test_tombstones_follow_a_moved_folder(vault):
    vault.run("supersede", "ops/office.md", "The office is in Lyon.")
    grave = vault.json("supersede", "ops/a.md:3", "It is on port 9000.")["tombstone"]["path"]
    move(vault, "ops", "my work")
    assert mend(vault) == {"moved-successor"}
    assert "superseded_by: my work/the-office-is-in-lyon.md\n" in vault.read(
        "my work/office.md"
    ).replace('"', "")
    assert "(../../my%20work/a.md)" in vault.read(grave)
    assert "ops/" not in vault.read(grave)


def test_a_copied_folder_loses_its_stamps_and_nothing_else(vault):
    original = vault.read("ops/a.md")
    ids = [vault.json("stamp", f"ops/a.md:{line}", *MEASURED)["memory"]["id"] for line in (3, 4)]
    shutil.copytree(vault.path / "ops", vault.path / "copy")
    assert mend(vault) == {"copied-id"}
    assert vault.read("copy/a.md") == original
    assert [vault.show(id)["path"] for id in ids] == ["ops/a.md", "ops/a.md"]


DAMAGES = {
    "conflict markers": lambda text: f"<<<<<<< HEAD\n{text}=======\n{text}>>>>>>> other\n",
    "a torn last line": lambda text: text[:-30],
    "a torn line that was appended to": lambda text: text[:50] + text.splitlines(True)[-1],
    "zeros after a power cut": lambda text: "\0" * len(text),
    "emptied": lambda text: "",
    "removed": lambda text: None,
}


@pytest.mark.parametrize("committed", [False, True])
@pytest.mark.parametrize("damage", DAMAGES)
def test_a_damaged_ledger_gets_every_entry_back(damage, committed, vault):
    vault.run("config", "stamps", "ledger")
    memory = vault.json("stamp", "ops/a.md:3", *MEASURED)["memory"]
    path = f".doxa/ledger/{memory['id'][:2]}/{memory['id']}.jsonl"
    sound = vault.read(path)
    damaged = DAMAGES[damage](sound)
    if damaged is None:
        (vault.path / path).unlink()
    else:
        vault.write(path, damaged)
    if committed:
        vault.run("commit")
    assert mend(vault) == {"damaged-ledger"}
    assert sorted(vault.read(path).splitlines()) == sorted(sound.splitlines())
    assert vault.show("ops/a.md:3") == memory
    vault.assert_clean()


def test_a_reverted_stamp_is_no_damage(vault):
    vault.run("stamp", "ops/a.md:3", *MEASURED)
    vault.git("revert", "--no-edit", "HEAD")
    vault.run("lint")


@pytest.mark.parametrize("name", ["{0:.2}/{0} (conflicted copy).jsonl", "{0}.jsonl"])
def test_entries_in_a_stray_copy_are_taken_in(name, vault):
    memory = vault.json("stamp", "ops/a.md:3", *MEASURED)["memory"]
    vault.run("evidence", memory["id"], "--against", "--source", "dana")
    entries = vault.ledger(memory["id"])
    stray = vault.path / ".doxa/ledger" / name.format(memory["id"])
    shutil.copy(vault.path / f".doxa/ledger/{memory['id'][:2]}/{memory['id']}.jsonl", stray)
    vault.git("reset", "--quiet", "--hard", "HEAD~")
    assert mend(vault) == {"damaged-ledger"}
    assert vault.ledger(memory["id"]) == entries and not stray.exists()
    vault.assert_clean()
