"""A formatter, or an agent that writes a note again from an old copy, decides nothing."""

import re

import pytest
from formatting import reformat

OLD, NEW = "The cache holds 5 GB of data.", "The cache holds 9 GB of data."
OPS = f"# Ops\n\n* The __API__ listens on port *8443*.\n* {OLD}\n"
HAND = "* The office is in Oslo.\n"
CHECK = r"{file: api.yaml, capture: 'port: (\d+)', equals: '8443'}"
MEASURED = ("measured", "--evidence", "api.yaml:1", "--load-bearing", "--check", CHECK)
KEPT = ("id", "counts_as", "load_bearing", "disputed", "check")


@pytest.fixture(params=["frontmatter", "ledger"])
def vault(request, folder, make_folder):
    root = make_folder("root")
    root.write("api.yaml", "port: 9000\n")
    folder.write("ops.md", OPS)
    folder.run("init")
    folder.run("config", "roots.r", root.path)
    folder.run("config", "stamps", request.param)
    return folder


def standing(vault, words):
    (memory,) = [item for item in vault.items("list") if words in item["text"]]
    return {key: memory.get(key) for key in KEPT}


def strip_stamps(vault):
    vault.write("ops.md", re.sub(" <!-- doxa.*-->", "", vault.read("ops.md")))


def from_first_copy(vault):
    vault.write("ops.md", OPS + HAND)


def from_first_copy_and_committed(vault):
    from_first_copy(vault)
    vault.commit()


def format_narrowly(vault):
    reformat(vault.path / "ops.md", wrap=20)


@pytest.mark.parametrize(
    "rewrite", [strip_stamps, from_first_copy, from_first_copy_and_committed, format_narrowly]
)
def test_a_check_its_dispute_and_a_measurement_outlive_a_rewrite(rewrite, vault):
    vault.run("stamp", "ops.md:3", *MEASURED)
    vault.run("stamp", "ops.md:4", "measured", "--evidence", "df")
    vault.run("check", code=1)
    before = [standing(vault, "8443"), standing(vault, "5 GB")]
    assert before[0]["disputed"] and before[1]["counts_as"] == "measured"
    rewrite(vault)
    assert [standing(vault, "8443"), standing(vault, "5 GB")] == before
    vault.run("decay", "--quiet", code=None)
    assert [standing(vault, "8443"), standing(vault, "5 GB")] == before
    vault.run("check", code=1)
    vault.assert_clean()


@pytest.mark.parametrize("vault", ["frontmatter"], indirect=True)
def test_a_stamp_that_is_set_back_catches_up_but_one_that_is_edited_stays(vault):
    vault.run("stamp", "ops.md:3", "claimed")
    copy = vault.read("ops.md")
    vault.run("stamp", "ops.md:3", *MEASURED)
    stamped = standing(vault, "8443")
    vault.write("ops.md", copy + HAND)
    assert "ops.md:3" in vault.run("commit").stderr
    assert standing(vault, "8443") == stamped and "load_bearing" in vault.read("ops.md")

    vault.write("ops.md", re.sub(", load_bearing: true", "", vault.read("ops.md")))
    vault.run("commit")
    strip_stamps(vault)
    vault.run("commit")
    assert standing(vault, "8443") == {**stamped, "load_bearing": False}


@pytest.mark.parametrize("rewrite", [from_first_copy, from_first_copy_and_committed])
def test_an_old_copy_does_not_bury_a_correction(rewrite, vault):
    vault.run("supersede", "ops.md:4", "The cache holds 7 GB of data.")
    vault.run("supersede", "ops.md:4", NEW, "--measured", "--evidence", "df")
    correction = standing(vault, "9 GB")
    rewrite(vault)
    assert "ops.md:4" in vault.run("commit").stderr
    assert standing(vault, "9 GB") == correction and standing(vault, "5 GB")["disputed"]
    assert HAND in vault.read("ops.md") and OLD in vault.read("ops.md")
    assert vault.json("commit")["commit"] is None

    vault.run("retract", correction["id"])
    assert not standing(vault, "5 GB")["disputed"]


def test_what_an_old_copy_never_had_is_put_back(vault):
    vault.add("The team has five people.", "--to", "ops.md")
    vault.write("ops.md", vault.read("ops.md") + "\n## Never do these\n\n* Run it on Fridays.\n")
    vault.run("supersede", "ops.md:4", NEW)
    added = standing(vault, "five people")
    from_first_copy(vault)
    vault.run("commit")
    assert standing(vault, "five people") == added
    (rule,) = [item for item in vault.items("list") if "Fridays" in item["text"]]
    assert "Never do these" in vault.read(rule["path"])


def test_a_measurement_that_gives_way_to_other_news_is_put_back_once(vault):
    vault.add("Five people work here.", "--to", "ops.md", "--measured", "--evidence", "counted")
    added = standing(vault, "Five people")
    from_first_copy(vault)
    assert "older copy" in vault.run("commit").stderr
    assert standing(vault, "Five people") == added
    from_first_copy(vault)
    vault.run("commit")
    assert "Five people work here." not in vault.texts("list")


def test_a_check_that_was_added_on_the_same_day_outlives_the_copy_from_before(vault):
    vault.run("stamp", "ops.md:3", "claimed")
    copy = vault.read("ops.md")
    vault.run("stamp", "ops.md:3", "claimed", "--check", CHECK)
    vault.run("check", code=1)
    stamped = standing(vault, "8443")
    vault.write("ops.md", copy + HAND)
    vault.run("decay", "--quiet", code=None)
    assert standing(vault, "8443") == stamped


def test_a_line_that_is_deleted_from_the_present_copy_stays_deleted(vault):
    vault.add("The team has five people.", "--to", "ops.md")
    vault.run("supersede", "ops.md:4", NEW)
    vault.write("ops.md", re.sub(".*five people.*\n", "", vault.read("ops.md")))
    assert vault.run("commit").stderr == ""
    assert "The team has five people." not in vault.texts("list")


@pytest.mark.parametrize("kept", [[0, 3], [1]])
def test_a_note_that_is_tidied_on_purpose_gets_its_stamps_back_and_nothing_else(kept, vault):
    lines = [f"* Tank {name} is full.\n" for name in "ABCDEF"]
    for count in range(2, 7):
        vault.write("ops.md", "".join(lines[:count]))
        vault.commit()
    vault.run("stamp", f"ops.md:{kept[-1] + 1}", "measured", "--evidence", "seen")
    vault.write("ops.md", "".join(lines[n] for n in kept) + HAND)
    vault.run("commit")
    assert len(vault.texts("list")) == len(kept) + 1
    assert standing(vault, lines[kept[-1]][2:8])["counts_as"] == "measured"


def test_retracted_words_that_return_are_disputed_unless_they_are_forced(vault):
    vault.run("retract", "ops.md:4")
    from_first_copy(vault)
    vault.run("commit")
    assert standing(vault, "5 GB")["disputed"]
    vault.run("retract", "ops.md:5")
    vault.add(HAND[2:].strip(), "--to", "ops.md", "--force")
    vault.run("commit")
    assert not standing(vault, "Oslo")["disputed"]


def test_a_twin_under_another_heading_is_not_taken_for_buried_words(vault):
    vault.write("ops.md", f"{OPS}\n## Staging\n\n* {OLD}\n")
    vault.run("supersede", "ops.md:4", NEW)
    vault.write("ops.md", vault.read("ops.md") + HAND)
    vault.run("commit")
    assert not standing(vault, "5 GB")["disputed"]


@pytest.mark.parametrize("vault", ["frontmatter"], indirect=True)
def test_an_old_copy_of_a_note_that_was_buried_whole_is_disputed(vault):
    path = vault.add("Backups run at 02:00.")["path"]
    copy = vault.read(path)
    vault.run("supersede", path, "Backups run at 03:00.")
    vault.write(path, copy)
    vault.run("commit")
    assert standing(vault, "02:00")["disputed"] and not standing(vault, "03:00")["disputed"]


@pytest.mark.parametrize("vault", ["frontmatter"], indirect=True)
def test_a_formatter_that_knows_no_frontmatter_revives_and_voids_nothing(vault):
    vault.add("Backups run at 02:00.", "--measured", "--evidence", "cron", "--load-bearing")
    vault.run("supersede", "ops.md:4", NEW)
    before = standing(vault, "02:00")
    for note in vault.path.rglob("*.md"):
        reformat(note, knows_frontmatter=False)
    vault.run("commit")
    assert standing(vault, "02:00") == before
    assert OLD not in vault.texts("list")
