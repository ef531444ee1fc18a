"""Superseding, retracting, deleting by hand, and undoing."""

import pytest

OLD, NEW = "The API listens on port 8443.", "The API listens on port 9000."
LIST = "# Ops\n\n1. Backups run\n   at 02:00. ^backups\n   - To the second disk.\n2. Logs rotate.\n"


def notes(vault):
    return {name: text for name, text in vault.snapshot().items() if not name.startswith(".doxa")}


def test_a_superseded_note_stays_marked_and_linked(vault):
    old = vault.add(
        OLD, "--class", "infrastructure", "--load-bearing", "--measured", "--evidence", "seen"
    )
    new = vault.json("supersede", old["id"], NEW, "--reason", "moved *it*")["memory"]
    assert (new["supersedes"], new["class"], new["load_bearing"]) == (
        old["path"],
        "infrastructure",
        True,
    )
    assert new["verified"] == "claimed"

    shown = vault.json("show", old["id"])
    assert (shown["memory"]["text"], shown["memory"]["verified"]) == (OLD, "measured")
    assert (shown["memory"]["status"], shown["memory"]["superseded_by"]) == (
        "superseded",
        new["path"],
    )
    assert "(the-api-listens-on-port-9000.md): moved \\*it\\*\n" in vault.read(old["path"])
    assert vault.texts("list") == vault.texts("search", "8443") == [NEW]
    assert vault.texts("list", "--all") == [OLD, NEW]
    vault.assert_clean()


def test_a_tombstone_shows_the_live_end_of_its_chain(vault):
    first = vault.add(OLD)
    second = vault.json("supersede", first["id"], NEW)["memory"]
    third = vault.json("supersede", second["id"], "The API has no port.")["memory"]
    (vault.path / third["path"]).rename(vault.path / "moved.md")
    assert vault.json("show", first["id"])["live"]["path"] == "moved.md"
    assert third["id"] in vault.refuse("supersede", first["id"], "Again.")

    vault.run("lint", "--fix")
    assert vault.show(second["id"])["superseded_by"] == "moved.md"


@pytest.mark.parametrize("pointer", ["b/new.md", '"[[New|it]]"', "[[new]]", "k3f9x2ab"])
def test_a_tombstone_written_by_hand_is_followed(pointer, vault):
    vault.write("old.md", f"---\nsuperseded_by: {pointer}\n---\n{OLD}\n")
    vault.write("b/new.md", f"---\ndoxa_id: k3f9x2ab\n---\n{NEW}\n")
    assert vault.json("show", "old.md")["live"]["text"] == NEW


def test_a_broken_chain_fails_lint(vault):
    for name, pointer in [("a", "b.md"), ("b", "a.md"), ("c", "gone.md")]:
        vault.write(f"{name}.md", f"---\nsuperseded_by: {pointer}\n---\nSays {name}.\n")
    assert vault.json("show", "a.md")["live"] is None
    assert [problem["rule"] for problem in vault.items("lint", code=1)] == [
        "circular-successor"
    ] * 2 + ["lost-successor"]


def test_a_claim_inside_a_note_is_replaced_in_place(vault):
    vault.write("ops.md", LIST)
    result = vault.json("supersede", "ops.md:4", "Backups run at 03:00.")
    before, after = vault.read("ops.md").split(" <!-- doxa ")
    assert before == "# Ops\n\n1. Backups run\n   at 03:00."
    assert after.endswith(" --> ^backups\n   - To the second disk.\n2. Logs rotate.\n")

    tombstone = vault.show(result["memory"]["supersedes"])
    assert (tombstone["text"], tombstone["origin"]) == ("Backups run at 02:00.", "ops.md")
    assert tombstone["path"].startswith("graveyard/")
    vault.assert_clean()


def test_a_row_is_replaced_by_a_row(vault):
    vault.write("t.md", "| Service | Port |\n|---|---|\n| api | 8443 |\n| db | 5432 |\n")
    assert "columns" in vault.refuse("supersede", "t.md:3", "api | 9000 | new")
    vault.run("supersede", "t.md:3", "| api | 9000 |")
    assert vault.texts("list") == ["api | 9000", "db | 5432"]


def test_a_retracted_claim_leaves_a_link(vault):
    vault.write("a/ops.md", LIST)
    assert vault.json("retract", "a/ops.md:6")["memory"]["status"] == "rejected"
    assert vault.read("a/ops.md") == LIST.replace(
        "Logs rotate.", "[Retracted](../graveyard/logs-rotate.md)"
    )
    assert vault.items("search", "--keyword", "--path", "graveyard", "rotate") == []


def test_a_whole_note_can_be_buried(vault):
    vault.write("ops.md", LIST)
    successor = vault.add("Nothing is backed up.")
    vault.run("supersede", "ops.md", "--by", successor["id"])
    assert vault.read("ops.md").endswith(LIST)
    assert (
        vault.texts("list") == vault.texts("search", "--keyword", "rotate") == [successor["text"]]
    )


def test_a_claim_can_give_way_to_its_neighbour(vault):
    vault.write("a.md", f"- {OLD}\n- {NEW}\n")
    assert "same memory" in vault.refuse("supersede", "a.md:1", "--by", "a.md:1")
    result = vault.json("supersede", "a.md:1", "--by", "a.md:2")
    assert vault.json("show", result["tombstone"]["id"])["live"]["id"] == result["memory"]["id"]
    assert vault.texts("list") == [NEW]


def test_a_burial_lists_the_lines_that_repeat_it(vault):
    old = vault.add(OLD)
    vault.write(
        "MEMORY.md", "- [API](api.md) — the API listens on port 8443\n- Port 8443 is free.\n"
    )
    vault.write("api.md", "---\ndescription: API listens on port 8443\n---\n")
    repeats = vault.json("supersede", old["id"], NEW)["repeats"]
    assert sorted((item["path"], item["line"]) for item in repeats) == [
        ("MEMORY.md", 1),
        ("api.md", 1),
    ]


def test_buried_words_return_only_when_measured_or_forced(vault):
    old = vault.add(OLD)
    vault.run("supersede", old["id"], NEW)
    refusal = vault.refuse("add", OLD)
    assert old["path"] in refusal
    assert NEW in refusal
    assert vault.add(OLD, "--measured", "--evidence", "seen")["id"] != old["id"]
    assert vault.show(old["id"])["status"] == "superseded"


@pytest.mark.parametrize("committed_by_hand", [False, True])
@pytest.mark.parametrize("stamps", ["frontmatter", "ledger"])
def test_a_claim_deleted_by_hand_gets_a_tombstone(stamps, committed_by_hand, vault):
    vault.run("config", "stamps", stamps)
    vault.write("ops.md", LIST)
    inner, own = vault.json("stamp", "ops.md:6", "claimed")["memory"], vault.add(OLD)
    vault.write("ops.md", LIST.replace("2. Logs rotate.\n", ""))
    (vault.path / own["path"]).unlink()
    if committed_by_hand:
        vault.commit()

    assert sorted(vault.texts("commit")) == ["Logs rotate.", OLD]
    assert vault.show(inner["id"])["status"] == vault.show(own["id"])["status"] == "rejected"
    assert vault.json("commit")["commit"] is None
    vault.assert_clean()


def test_a_mangled_stamp_or_an_excluded_note_is_no_deletion(vault):
    own, inner = vault.add(OLD), vault.add("Logs rotate.", "--to", "ops.md")
    vault.write("ops.md", vault.read("ops.md").replace("{id:", "{@id:"))
    vault.run("config", "exclude", "[/project/, /DOXA.md]")
    assert vault.items("commit") == []
    assert own["id"] in vault.read(own["path"])
    assert vault.show("ops.md")["id"] == inner["id"]


@pytest.mark.parametrize("stamps", ["frontmatter", "inline", "ledger"])
@pytest.mark.parametrize(
    "change",
    [
        ["stamp", "ops.md:6", "measured", "--evidence", "seen"],
        ["stamp", "ops.md:5", "inferred"],
        ["supersede", "ops.md:6", "Logs never rotate."],
        ["supersede", "one.md", "Two."],
        ["retract", "ops.md:3"],
        ["retract", "one.md"],
        ["add", "Disks fill.", "--to", "ops.md"],
        ["add", "Disks fill."],
    ],
    ids=" ".join,
)
def test_undo_restores_words_and_beliefs(change, stamps, vault):
    vault.write("ops.md", LIST)
    vault.write("one.md", "One.\n")
    vault.commit()
    vault.run("config", "stamps", stamps)
    vault.run("stamp", "ops.md:6", "claimed")
    files, beliefs = notes(vault), vault.items("list")
    vault.run(*change)
    ledgers = {name: text for name, text in vault.snapshot().items() if name.endswith(".jsonl")}

    retracted = vault.items("undo")
    assert files.items() <= notes(vault).items()
    assert vault.items("list") == beliefs
    assert all(vault.snapshot()[name].startswith(text) for name, text in ledgers.items())
    assert len(retracted) == (change[0] in ("add", "supersede"))
    assert vault.items("lint") == []
    vault.assert_clean()


def test_undo_goes_back_one_change_at_a_time(vault):
    vault.add("One.")
    vault.add("Two.")
    vault.run("undo")
    assert vault.texts("list") == ["One."]
    undone = vault.json("undo")
    assert vault.texts("list") == []
    assert "no change" in vault.refuse("undo")
    assert "already" in vault.refuse("undo", undone["undone"])
    vault.run("undo", undone["commit"])
    assert vault.texts("list") == ["One."]


def test_undo_keeps_later_edits_or_says_why_it_cannot(vault):
    vault.write("a.md", "- One.\n- Two.\n- Three.\n")
    first = vault.json("supersede", "a.md:2", "Deux.")["commit"]
    second = vault.json("supersede", "a.md:3", "Trois.")["commit"]
    vault.run("undo", first[:8])
    assert vault.texts("list") == ["One.", "Two.", "Trois."]
    vault.write("a.md", vault.read("a.md").replace("Trois", "Drei"))
    assert "changed since" in vault.refuse("undo", second)


@pytest.mark.parametrize("stamps", ["frontmatter", "ledger"])
def test_a_claim_that_is_put_back_lives_again(stamps, vault):
    vault.run("config", "stamps", stamps)
    vault.write("a.md", f"- Other.\n- {OLD}\n")
    memory = vault.json("stamp", "a.md:2", "measured", "--evidence", "seen")["memory"]
    stamped = vault.read("a.md")
    vault.write("a.md", "- Other.\n")
    vault.run("commit")
    vault.write("a.md", stamped)
    vault.run("commit")
    assert vault.show(memory["id"]) == memory
    assert vault.json("commit")["commit"] is None
    assert vault.items("lint") == []


def test_a_stamped_note_that_stops_being_text_stops_nothing(vault):
    memory = vault.add(OLD)
    vault.write(memory["path"], vault.read(memory["path"]) + "\0")
    assert vault.items("commit") == []


def test_the_receipt_shows_a_rival_as_it_stands_after_the_burial(vault):
    old, new = (vault.add(f"Deploys happen on {day}.") for day in ("Tuesdays", "Fridays"))
    assert new["status"] == "contested"
    receipt = vault.json("supersede", old["id"], "--by", new["id"])["memory"]
    assert (receipt["status"], receipt["rivals"]) == ("likely", [])
    assert receipt == vault.show(new["id"])
