"""A vault of format 1 opens whole, before and after it is brought to format 2.

format1/as_typed/ holds what format 2 reads differently: markup, paragraphs of several lines, labels
and encodings, stamped in notes and in ledgers. The first release wrote it, and said memories.jsonl.
"""

import hashlib
import json
import shutil

import pytest
from conftest import PROJECT

FROZEN = PROJECT / "tests" / "format1" / "as_typed"
MEMORIES = [json.loads(line) for line in (FROZEN / "memories.jsonl").read_text().splitlines()]
SETTINGS = ".doxa/config.yaml"


@pytest.fixture
def old(make_folder):
    made = make_folder("old")
    shutil.copytree(FROZEN / "vault", made.path, dirs_exist_ok=True)
    made.now = "2026-07-01T09:00:00Z"
    made.git("init", "--quiet")
    made.commit()
    return made


def assert_whole(vault, ignored=()):
    listed = {item["id"]: item for item in vault.items("list", "--all")}
    for then in MEMORIES:
        now = listed.get(then["id"]) or vault.show(then["id"])
        # A whole note's text is its claims', and labels are none now.
        keys = set(then) - set(ignored) - ({"text"} if "\n" in then["text"] else set())
        assert {key: now.get(key) for key in keys} == {key: then[key] for key in keys}


def test_reading_changes_nothing(old):
    assert_whole(old)
    old.run("index")
    assert not old.json("commit")["commit"]
    old.assert_clean()


def test_the_migration_changes_only_the_settings(old):
    before = old.snapshot()
    assert "format: 2" in old.json("migrate", "--dry-run")["diff"]
    assert old.json("migrate")["commit"]
    after = old.snapshot()
    assert [name for name in after if after[name] != before.get(name)] == [SETTINGS]
    assert "# Grüße" in old.read(SETTINGS) and "# Stamps stay out" in old.read(SETTINGS)
    rules = old.json("config", "rules")["value"]
    assert [rule.get("encoding") for rule in rules] == ["WINDOWS-1252", "UTF-8", "UTF-16LE", None]
    assert_whole(old)
    assert not old.json("migrate")["commit"] and not old.json("commit")["commit"]
    old.assert_clean()


def test_the_first_write_brings_the_migration_with_it(old):
    commits = old.commits()
    old.refuse("retract", "nowhere.md")
    assert "format 2" in old.run("add", "The gate is shut.").stderr
    assert old.commits() == commits + 1 and "format: 2" in old.read(SETTINGS)
    assert_whole(old)
    old.run("undo")
    assert_whole(old)
    old.assert_clean()


def test_what_has_no_record_is_split_and_what_has_one_is_not(old):
    assert old.texts("list", "quiet.md")[:2] == ["The API is up. The mail is down.", "Steps:"]
    assert old.texts("list", "quiet.md")[-2:] == ["Owner: Sam", "Room: 12"]
    covered = {item["text"]: item["counts_as"] for item in old.items("list", "whole.md")}
    assert covered["The lease ends in May."] == covered["The door is green."] == "measured"
    assert covered["make rent"] == covered["The yard is paved."] == "claimed"


def test_a_ledger_that_arrives_later_keeps_its_paragraph_whole(old):
    memory = next(item for item in MEMORIES if item["text"].startswith("The API is up."))
    ledger = old.path / f".doxa/ledger/{memory['id'][:2]}/{memory['id']}.jsonl"
    entries = ledger.read_bytes()
    ledger.unlink()
    assert "The API is up." in old.texts("list", "quiet.md")
    ledger.write_bytes(entries)
    assert old.show(memory["id"])["text"] == memory["text"]


def test_old_stamps_outlast_another_emphasis_mark(old):
    for name in ["inline.md", "quiet.md", "project/the-disk-is-sda.md"]:
        old.write(name, old.read(name).replace("**", "__").replace("*main*", "_main_"))
    assert_whole(old, ignored=["text"])


def test_old_claims_can_be_corrected(old):
    old.run("supersede", "inline.md:9", "It stands in the attic.")
    assert "\n  id:: 64f1a2b3\n" in old.read("inline.md")
    line = old.items("list", "whole.md")[0]["line"]
    old.run("supersede", f"whole.md:{line}", "The lease ends in June.")
    assert old.show(f"whole.md:{line + 1}")["counts_as"] == "measured"
    old.run("supersede", "latin[1].md", "Die Größe ist 5.")
    assert "Die Größe ist 5." in old.texts("list")
    assert "tombstone" in old.refuse("add", "The cache is Redis.")


@pytest.mark.parametrize(
    ("text", "hashed"),
    [
        ("A1\n\n<rules>\n- B1\n</rules>\n\nC1\n", ["A1", "C1"]),
        ("<rules>\n- A1\n- B1\n</rules>\n", ["", "<rules> - A1 - B1 </rules>"]),
        ("A1\n\n%% B1\n\nC1 %%\n", ["A1", "%% B1", "C1 %%"]),
        ('!!! note "A1"\n    B1\n', ['!!! note "A1" B1']),
    ],
)
def test_a_stamp_holds_where_format_1_saw_other_claims(vault, text, hashed):
    def digest(words):
        return hashlib.sha256(words.encode()).hexdigest()[:8]

    words = digest(hashed[0])
    for block in hashed[1:]:
        words = digest(f"{words} {digest(block) if hashed[0] else block}")
    stamp = "doxa_id: k3f9x2ab\nverified: measured\nverified_date: 2026-07-01\nevidence: seen"
    vault.write("ops.md", f'---\n{stamp}\nwords: "{words}"\n---\n{text}')
    shown = vault.show("k3f9x2ab")
    assert (shown["verified"], shown["words_changed"]) == ("measured", False)
