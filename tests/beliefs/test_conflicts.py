"""Finding, recording and dismissing conflicts, and the vocabulary that sharpens them."""

import json
import random
import shutil
import sqlite3
import tarfile
from contextlib import closing

import pytest
from conftest import SANITIZED

OSLO, LYON = "The office is in Oslo.", "The office is in Lyon."


more_of_the_same = pytest.mark.skipif(SANITIZED, reason="the same code on more data")


def pairs(items, level=None):
    return {
        frozenset((item["a"]["text"], item["b"]["text"]))
        for item in items
        if level in (None, item.get("level"))
    }


def test_add_tells_of_a_clash_and_keeps_both(vault):
    vault.add(OSLO)
    assert "It contradicts (value): " + OSLO in vault.run("add", LYON, "--dry-run").stdout
    added = vault.json("add", LYON)
    assert [(item["b"]["text"], item["recorded"]) for item in added["conflicts"]] == [(OSLO, True)]
    assert added["memory"]["status"] == added["conflicts"][0]["b"]["status"] == "contested"
    vault.run("undo")
    assert [item["status"] for item in vault.items("list")] == ["likely"]


@pytest.mark.parametrize("unfiled", [0, 1100])
def test_add_finds_clashes_and_buried_words_whether_or_not_the_vault_is_filed(vault, unfiled):
    vault.run("retract", vault.add("Cats are blue.")["id"])
    vault.write("many.md", "".join(f"- Fact {n} holds.\n" for n in range(unfiled)) + f"- {OSLO}\n")
    assert [item["level"] for item in vault.json("add", LYON)["conflicts"]] == ["certain"]
    assert "buried" in vault.refuse("add", "cats are **blue**")


@pytest.mark.parametrize(
    "first, second",
    [
        (("--scope", "env=staging"), ()),
        (("--holder", "ana"), ()),
        (("--valid-until", "2025-12-31"), ("--valid-from", "2026-01-01")),
    ],
)
def test_another_scope_holder_or_time_is_no_conflict(vault, first, second):
    vault.add(OSLO, *first)
    assert vault.json("add", LYON, *second)["conflicts"] == []
    assert vault.items("conflicts") == []


def test_a_batch_clashes_within_itself_and_within_one_note(vault):
    lines = [json.dumps({"text": text, "to": "places.md"}) for text in ("Tea is free.", OSLO, LYON)]
    added = vault.json("add", "--batch", "-", stdin="\n".join(lines))
    assert pairs(added["conflicts"]) == {frozenset((OSLO, LYON))}
    assert [item["status"] for item in vault.items("list")] == ["likely", "contested", "contested"]


def test_record_dismiss_and_lift(vault):
    vault.write("a.md", OSLO + "\n")
    vault.write("b c.md", LYON + "\n")
    vault.commit()
    (found,) = vault.items("conflicts")
    assert (found["level"], found["recorded"]) == ("certain", False)
    assert "'b c.md:1'" in found["next"]
    assert not vault.json("why", "a.md")["verification"]["contradiction_check"]
    assert vault.json("conflicts", "--record")["recorded"] == 1
    assert vault.json("conflicts", "--record")["commit"] is None
    assert vault.show("a.md")["status"] == "contested"
    entry = vault.json("conflicts", "--dismiss", "a.md", "b c.md")["entry"]
    assert vault.show("a.md")["status"] == "likely"
    vault.git("mv", "a.md", "moved.md")
    shutil.rmtree(vault.path / ".doxa/cache")
    report = vault.json("conflicts")
    assert (report["items"], report["dismissed"]) == ([], 1)
    vault.run("correct", "lift", entry)
    assert len(vault.items("conflicts")) == 1


def test_a_note_that_may_not_be_written_is_reported_and_left_alone(vault):
    vault.write("fixed.md", OSLO + "\n")
    vault.write(".doxa/config.yaml", "format: 1\nrules:\n  - {glob: fixed.md, write: never}\n")
    vault.commit()
    (clash,) = vault.json("add", LYON)["conflicts"]
    assert (clash["level"], clash["recorded"]) == ("certain", False)


def test_the_report_has_conflicts_duplicates_and_echoes(vault):
    dead = vault.add("Backups run at 02:00.")
    vault.run("supersede", dead["id"], "Backups run at 04:00.")
    vault.write("old.md", "Backups run at 2 am.\n")
    for name in "abc":
        vault.write(f"{name}.md", "The <b>timeout</b> is 90 seconds. ![x](http://x.invalid)\n")
    vault.commit()
    report = vault.json("conflicts")
    assert [(item["a"]["path"], item["b"]["id"]) for item in report["echoes"]] == [
        ("old.md", dead["id"])
    ]
    assert len(report["duplicates"]) == 2 and len(report["items"]) == 1
    vault.run("index")
    page = vault.read("reports/contradictions.md")
    assert "1 certain and 0 possible conflicts, 2 duplicates, 1 echo" in page
    assert "[old.md:1](../old.md) · claimed 2026-07-01" in page and "`doxa supersede" in page
    assert "<b>" not in page and "![x]" not in page
    vault.assert_clean()


def structured(vault, text, subject, predicate, value):
    flags = ("--subject", subject, "--predicate", predicate, "--object", value)
    return vault.json("add", text, *flags)


def test_registered_predicates_decide_for_structured_claims(vault):
    vault.run("term", "add", "postgres", "--alias", "pg")
    vault.run("term", "add", "stores in", "--predicate")
    structured(vault, "Orders end up in the big database.", "shop", "stores in", "pg")
    structured(vault, "Everything sits on one cluster.", "shop", "stores in", "Postgres")
    structured(vault, "Baskets are documents.", "shop", "stores in", "mongo")
    assert vault.items("conflicts") == []
    vault.run("term", "add", "stores in", "--single-valued")
    assert [item["rule"] for item in vault.items("conflicts")] == ["predicate"] * 2
    vault.run("term", "add", "shuns", "--excludes", "stores in")
    assert len(structured(vault, "No more of that.", "shop", "shuns", "pg")["conflicts"]) == 2


def test_a_claim_keeps_the_term_that_it_was_written_with(vault):
    vault.run("term", "add", "leads", "--single-valued")
    vault.run("term", "add", "Atlas")
    old = structured(vault, "Ana is in charge.", "Atlas", "leads", "ana")["memory"]
    vault.run("term", "rename", "Atlas", "Borealis")
    vault.run("term", "add", "Borealis", "--drop", "Atlas")
    vault.run("term", "add", "Atlas")
    assert structured(vault, "Ask Bo.", "Atlas", "leads", "bo")["conflicts"] == []
    (clash,) = structured(vault, "Cy decides.", "Borealis", "leads", "cy")["conflicts"]
    assert clash["b"]["id"] == old["id"]
    assert vault.json("why", old["id"])["terms"]["subject"] == {"name": "Atlas", "version": 1}
    assert [item["version"] for item in vault.items("term", "show", "borealis")] == [1, 2, 3]
    assert "already names" in vault.refuse("term", "add", "Atlas", "--alias", "Borealis")
    vault.run("term", "merge", "Atlas", "Borealis")
    assert len(vault.items("conflicts")) == 3


def test_same_and_different_decide_what_a_name_means(vault):
    vault.add("Bob lives in Oslo.")
    vault.add("Robert Ek lives in Lyon.")
    assert vault.items("conflicts") == []
    vault.run("correct", "same", "Bob", "Robert Ek")
    assert [item["level"] for item in vault.items("conflicts")] == ["certain"]
    vault.run("correct", "different", "robert ek", "Bob")
    assert vault.items("conflicts") == []


def random_note(rng):
    def claim():
        subject = rng.choice(["Corvo", "Harbin", "The API"])
        said = rng.choice(
            [f"listens on port {rng.randrange(40)}", "is public", "is not public", "uses npm"]
        )
        return f"- {subject} {said}.\n"

    heading = rng.choice(["", "", "# Staging\n\n", "# Production\n\n"])
    return heading + "".join(claim() for _ in range(rng.randrange(1, 30)))


def test_the_incremental_report_agrees_with_one_from_nothing(vault):
    rng = random.Random(0)
    for _ in range(6):
        for _ in range(4):
            path = vault.write(f"note-{rng.randrange(8)}.md", random_note(rng))
            if rng.random() < 0.2:
                path.unlink()
        claim = rng.choice(vault.items("list"))
        step = rng.choice([("retract",), ("stamp", "not-a-claim"), ("evidence", "--against")])
        vault.run(step[0], f"{claim['path']}:{claim['line']}", *step[1:])
        incremental = vault.json("conflicts")
    shutil.rmtree(vault.path / ".doxa/cache")
    assert len(incremental["items"]) > 20
    assert vault.json("conflicts") == incremental


def test_a_busy_or_damaged_cache_changes_no_answer(vault):
    vault.add(OSLO)
    vault.run("list")
    with closing(sqlite3.connect(vault.path / ".doxa/cache/index.db", isolation_level=None)) as db:
        db.execute("BEGIN IMMEDIATE")
        assert len(vault.json("add", LYON, "--dry-run")["conflicts"]) == 1
        db.execute("DROP TABLE block")
        db.execute("COMMIT")
    assert len(vault.json("add", LYON)["conflicts"]) == len(vault.items("conflicts")) == 1


def scores(found, wanted):
    return len(found & wanted) / len(found), len(found & wanted) / len(wanted)


@more_of_the_same
def test_agent_memory_pairs_in_one_vault(vault, data):
    rows = [json.loads(line) for line in (data / "agent-memory/pairs.jsonl").open()]
    lines = [json.dumps({"text": row[side]}) for row in rows for side in "ab"]
    vault.run("add", "--batch", "-", stdin="\n".join(lines))
    wanted = {frozenset((row["a"], row["b"])) for row in rows if row["label"] == "conflict"}
    items = vault.items("conflicts")
    precision, recall = scores(pairs(items, "certain"), wanted)
    assert precision >= 0.95 and recall >= 0.55
    precision, recall = scores(pairs(items), wanted)
    assert precision >= 0.8 and recall >= 0.75


@more_of_the_same
def test_sick_pair_by_pair(vault, data):
    rows = [line.split("\t") for line in (data / "sick/SICK_train.txt").read_text().splitlines()]
    rows = rows[1::4]
    for number, row in enumerate(rows):
        vault.write(f"{number}.md", f"---\nscope: {{pair: p{number}}}\n---\n{row[1]}\n\n{row[2]}\n")
    wanted = {f"{number}.md" for number, row in enumerate(rows) if row[4] == "CONTRADICTION"}
    found = {item["a"]["path"] for item in vault.items("conflicts") if item["level"] == "certain"}
    precision, recall = scores(found, wanted)
    assert precision >= 0.95 and recall >= 0.70


def test_a_real_vault_raises_few_alarms(folder, data):
    with tarfile.open(data / "vaults/foam.tar.gz") as archive:
        archive.extractall(folder.path)
    folder.run("init")
    claims = folder.json("index")["claims"]
    assert len(pairs(folder.items("conflicts"), "certain")) <= claims / 1000
