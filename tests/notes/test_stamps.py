"""What a stamp is worth, as time passes and notes are edited by hand."""

import pytest

PORT = "The API listens on port 8443."
MEASURED = ("measured", "--evidence", "seen")


def edit(folder, name, old, new):
    assert old in folder.read(name)
    folder.write(name, folder.read(name).replace(old, new))


def test_a_measurement_is_due_after_one_half_life(vault):
    memory = vault.add(PORT, "--class", "infrastructure", "--measured", "--evidence", "seen")
    assert (memory["due_date"], memory["confidence"], memory["status"]) == (
        "2026-07-31",
        0.897,
        "accepted",
    )

    vault.now = "2026-07-30T23:59:59Z"
    assert vault.items("due") == []
    assert vault.show(memory["id"])["counts_as"] == "measured"

    vault.now = "2026-07-31T00:00:00Z"
    (due,) = vault.items("due", env={"TZ": "America/Anchorage"})
    assert (due["why_due"], due["verified"], due["counts_as"]) == ("stale", "measured", "claimed")
    assert (due["confidence"], due["status"]) == (0.746, "likely")


def test_a_load_bearing_claim_is_due_however_often_it_is_repeated(vault):
    vault.add(PORT, "--load-bearing")
    vault.now = "2026-07-14"
    vault.add(PORT)
    assert vault.items("due") == []
    vault.now = "2026-07-15"
    assert [item["why_due"] for item in vault.items("due")] == ["load_bearing"]
    vault.run("stamp", vault.items("due")[0]["id"], "not-a-claim")
    assert vault.items("due") == []


def test_a_claim_is_due_when_the_file_that_it_cites_changes(project):
    project.run("init")
    project.add(PORT, "--measured", "--evidence", "config/api.yaml:2")
    assert project.items("due") == []
    project.write("config/api.yaml", "port: 9000\n")
    assert [item["why_due"] for item in project.items("due")] == ["evidence_changed"]


def test_recall_raises_heat_and_never_extends_life(vault):
    for text in ("Apples are red.", "Pears are green."):
        vault.add(text, "--measured", "--evidence", "seen")
    vault.now = "2026-09-01"
    vault.run("search", "pears")
    assert vault.texts("due") == ["Pears are green.", "Apples are red."]


@pytest.mark.parametrize("stamps", ["frontmatter", "inline", "ledger"])
def test_a_stamp_follows_its_words(stamps, vault):
    vault.run("config", "stamps", stamps)
    vault.write("a.md", f"Other.\n\n{PORT}\n")
    memory_id = vault.json("stamp", "a.md:3", *MEASURED)["memory"]["id"]

    edit(vault, "a.md", "listens on", "listens\non")
    (vault.path / "a.md").rename(vault.path / "b.md")
    moved = vault.show(memory_id)
    assert (moved["path"], moved["counts_as"]) == ("b.md", "measured")
    assert vault.json("commit")["items"] == []

    edit(vault, "b.md", "8443", "9000")
    assert vault.show("b.md:3")["counts_as"] == "claimed"


def test_stamping_new_words_drops_the_check_of_the_old(vault):
    memory = vault.add(PORT, "--check", "{file: a, matches: '8443'}")
    edit(vault, memory["path"], "port 8443", "port 9000")
    result = vault.run("stamp", memory["id"], *MEASURED)
    assert "removed the check" in result.stderr
    assert "check" not in vault.show(memory["id"])


def test_a_weaker_stamp_takes_back_the_stronger(vault):
    memory = vault.add(PORT, "--measured", "--evidence", "seen")
    weaker = vault.json("stamp", memory["id"], "inferred")["memory"]
    assert (weaker["status"], weaker["confidence"], weaker["evidence"]) == (
        "hypothesis",
        0.673,
        None,
    )


def test_a_notes_stamp_covers_the_claims_that_it_was_made_for(vault):
    vault.write("a.md", "One.\n\nTwo.\n\nThree.\n")
    vault.run("stamp", "a.md", *MEASURED)
    vault.write("a.md", vault.read("a.md") + "\nFour.\n")
    vault.run("supersede", f"a.md:{vault.items('list')[1]['line']}", "Deux.")
    assert [item["counts_as"] for item in vault.items("list")] == [
        "measured",
        "claimed",
        "measured",
        "claimed",
    ]
    edit(vault, "a.md", "Three.", "Trois.")
    assert {item["counts_as"] for item in vault.items("list")} == {"claimed"}


@pytest.mark.parametrize(
    "header",
    [
        "Verified: Measured\nVerified-Date: 2026/07/01\nEvidence: seen\nload_bearing: yes",
        "verified: “measured”  \nverified_date: 1 July 2026\nevidence:\tseen\nload_bearing: True",
        "metadata:\n  verified: measured\n  verified_date: 2026-07-01T09:00:00+02:00\n"
        "  evidence: seen\n  load_bearing: on",
    ],
)
def test_a_stamp_written_by_hand_counts(header, vault):
    vault.write("a.MD", f"---\n{header}\n---\n{PORT}\n")
    memory = vault.show("a.MD")
    assert (memory["counts_as"], memory["due_date"], memory["id"]) == (
        "measured",
        "2026-07-15",
        None,
    )

    vault.run("commit")
    vault.assert_clean()
    edit(vault, "a.MD", "8443", "9000")
    assert vault.show("a.MD")["counts_as"] == "claimed"


@pytest.mark.parametrize(
    ("keys", "rule"),
    [
        ("verified_date: 2026-07-01", "incomplete-measurement"),
        ("verified_date: 2026-07-03\nevidence: seen", "future-date"),
        ("verified_date: 03/04/2026\nevidence: seen", "bad-date"),
        ("verified_date: 2026-07-01\nevidence: seen\nwords: 0123abcd", "words-changed"),
    ],
)
def test_a_doubtful_measurement_counts_as_claimed_and_fails_lint(keys, rule, vault):
    vault.write("a.md", f"---\nverified: measured\n{keys}\n---\n{PORT}\n")
    assert vault.show("a.md")["counts_as"] == "claimed"
    assert [problem["rule"] for problem in vault.items("lint", code=1)] == [rule]


@pytest.mark.parametrize(
    "header",
    ["verified:\n- {by: a, at: 2026-06-01}", "words: 1200", "holder: The bank", "verified: true"],
)
def test_another_tools_keys_are_left_alone(header, vault):
    text = f"---\nclass: Biology\n{header}\n---\n{PORT}"
    vault.write("a.md", text)
    memory = vault.json("stamp", "a.md", *MEASURED)["memory"]
    assert (memory["counts_as"], memory["class"], memory["holder"]) == (
        "measured",
        "project",
        "self",
    )
    assert vault.read("a.md").startswith(text + " <!-- doxa")
    assert vault.items("lint") == []


def test_an_agent_file_is_load_bearing_and_gains_no_frontmatter(vault):
    vault.write("CLAUDE.md", f"{PORT}\n")
    vault.write("memory/2026-06-01.md", "Deployed.\n")
    assert vault.json("stamp", "CLAUDE.md", *MEASURED)["memory"]["load_bearing"]
    assert vault.read("CLAUDE.md").startswith(PORT)
    assert vault.texts("list", "--kind", "event", "--class", "permanent") == ["Deployed."]


def test_a_copied_stamp_counts_for_the_original_only(vault):
    original = vault.add(PORT, "--measured", "--evidence", "seen")
    vault.write("a-copy.md", vault.read(original["path"]))
    copy = vault.show("a-copy.md")
    assert (copy["id"], copy["verified"]) == (None, None)
    assert vault.show(original["id"])["path"] == original["path"]

    assert [problem["rule"] for problem in vault.items("lint", code=1)] == ["copied-id"]
    vault.run("lint", "--fix")
    assert vault.read("a-copy.md") == f"---\nclass: project\n---\n{PORT}\n"


def test_a_claim_is_as_old_as_the_commit_that_wrote_its_words(folder):
    folder.git("init", "--quiet")
    for day, name, text in [
        ("01", "a.md", "Old.\n"),
        ("11", "a.md", "Old.\n\nNewer.\n"),
        ("21", "b.md", "- Old.\n- Newer.\n- Newest.\n"),
    ]:
        (folder.path / "a.md").unlink(missing_ok=True)
        folder.write(name, text)
        folder.now = f"2026-05-{day}"
        folder.commit()
    folder.now = "2026-07-01"
    folder.run("init")
    folder.run("stamp", "b.md:3", "claimed")
    dates = ["2026-05-01", "2026-05-11", "2026-07-01"]
    assert [item["dated"] for item in folder.items("list")] == dates
    folder.run("index", "--rebuild", "--keyword")
    assert [item["dated"] for item in folder.items("list")] == dates


def test_a_damaged_ledger_is_found_and_restored(vault):
    memory = vault.add(PORT)
    vault.run("stamp", memory["id"], *MEASURED)
    path = f".doxa/ledger/{memory['id'][:2]}/{memory['id']}.jsonl"
    sound = vault.ledger(memory["id"])
    edit(vault, path, '"claimed"', '"measured"')
    vault.commit()

    assert {problem["rule"] for problem in vault.items("lint", code=1)} == {"damaged-ledger"}
    vault.run("lint", "--fix")
    assert sorted(vault.ledger(memory["id"]), key=lambda entry: entry["order"]) == sound


def test_a_ref_that_fits_nothing_or_several_is_an_error(vault):
    batch = "".join(f'{{"text": "Claim {number}."}}\n' for number in range(30))
    firsts = [item["id"][0] for item in vault.items("add", "--batch", "-", stdin=batch)]
    vault.write("a.md", "# Title\n\nOne.\n")
    assert "ambiguous" in vault.refuse("show", max(firsts, key=firsts.count))
    assert "no claim stands" in vault.refuse("show", "a.md:1")
    assert "doxa search" in vault.refuse("show", "nowhere.md")


def test_a_stamp_pasted_with_odd_spaces_fails_lint(vault):
    vault.write("a.md", "One. <!--\u00a0doxa\u00a0{verified: inferred} -->\n")
    assert [problem["rule"] for problem in vault.items("lint", code=1)] == ["bad-stamp"]


@pytest.mark.parametrize(
    "note",
    [
        f"---\nverified: measured\nverified_date: 2026-07-01\nevidence: seen\n---\n{PORT}\n",
        f"{PORT} <!-- doxa {{verified: measured, verified_date: 2026-07-01, evidence: seen}} -->\n",
    ],
)
def test_an_old_hand_stamp_is_not_tied_to_new_words(note, vault):
    vault.write("a.md", note)
    vault.commit()
    edit(vault, "a.md", "8443", "9000")
    vault.run("commit")
    assert vault.show("a.md")["counts_as"] == "claimed"


@pytest.mark.parametrize("commits", ["auto", "never"])
def test_a_deleted_claim_does_not_pass_its_id_to_a_like_one_that_stood_beside_it(commits, vault):
    admin = "The admin API listens on port 9000."
    vault.run("config", "stamps", "ledger")
    vault.run("config", "commit", commits)
    vault.write("a.md", f"- {admin}\n")
    vault.commit()
    deleted = vault.add(PORT, "--to", "a.md")["id"]
    vault.write("a.md", f"- {admin}\n")
    assert [item["id"] for item in vault.items("commit")] == [deleted]
    assert vault.show(deleted)["text"] == PORT


def test_a_claim_reworded_under_a_ledger_stamp_keeps_its_id(vault):
    vault.run("config", "stamps", "ledger")
    vault.write("a.md", f"- Other.\n- {PORT}\n")
    memory = vault.json("stamp", "a.md:2", *MEASURED, "--load-bearing")["memory"]
    edit(vault, "a.md", "The API", "Our API")
    assert vault.items("commit") == []
    reworded = vault.show(memory["id"])
    assert (reworded["line"], reworded["counts_as"], reworded["load_bearing"]) == (
        2,
        "claimed",
        True,
    )

    edit(vault, "a.md", "Our API", "The API")
    vault.run("commit")
    assert vault.show(memory["id"]) == memory
