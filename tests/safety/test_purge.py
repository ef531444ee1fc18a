"""`doxa purge`, judged by searching every byte that is not one of git's objects."""

import itertools
import json
import sqlite3
import subprocess

import pytest
import tiny_model
from conftest import SANITIZED, THOROUGH
from model_server import verdict
from sync_support import declare_encoding
from trial_support import READ, make_memory, try_one

SECRET = "zq7vexillum9k"
WORDS = f"The staging door opens with {SECRET} for everyone."
REPLACEMENT = "The staging door opens with a badge."
NAMED = "opens-with-zq7"


def holders(folder, *secrets):
    """The files whose bytes or names hold a secret, in either case and in UTF-16 too."""
    spellings = [s.lower().encode(code) for s in secrets for code in ["utf-8", "utf-16-le"]]
    return sorted(
        str(path.relative_to(folder.path))
        for path in folder.path.rglob("*")
        if ".git/objects" not in str(path)
        for content in [path.name.encode() + (path.read_bytes() if path.is_file() else b"")]
        if any(spelling in content.lower() for spelling in spellings)
    )


def objects_of(folder):
    run = ["git", "cat-file", "--batch-all-objects", "--batch"]
    return subprocess.run(run, cwd=folder.path, env=folder.env, capture_output=True).stdout


def purge(vault, *arguments, secrets=(SECRET[:6],), left=()):
    assert holders(vault, *secrets)
    result = vault.json("purge", *arguments)
    assert holders(vault, *secrets) == []
    assert [place["path"] for place in result["left"]] == list(left)
    for secret in secrets:
        assert secret not in json.dumps(result) + vault.git("log", "-1", "--format=%B")
    if result["commit"]:
        vault.assert_clean()
    vault.run("lint")
    vault.run("lint", "--fix")
    vault.run("commit")
    assert holders(vault, *secrets) == []
    return result


def test_a_note_of_its_own(vault):
    memory, other = vault.add(WORDS), vault.add("Backups run at 02:00.")
    vault.run("index", "--keyword")
    vault.run("report")
    assert vault.texts("search", SECRET) == [WORDS]
    before = vault.snapshot()
    assert f"-{WORDS}" in vault.run("purge", memory["id"], "--dry-run").stdout
    assert vault.snapshot() == before
    assert purge(vault, memory["id"])["purged"] == [memory["id"]]
    assert vault.texts("search", SECRET) == []
    assert vault.show(memory["id"])["reason"] == "purged"
    assert vault.show(other["id"]) == other
    assert [entry["type"] for entry in vault.ledger(memory["id"])] == ["purge"]
    assert vault.json("purge", memory["id"])["commit"] is None


def test_a_tombstone_in_the_middle_of_a_chain(vault):
    first = vault.add("The staging door is never locked.")
    second = vault.json("supersede", first["id"], WORDS, "--reason", f"set to {SECRET}")["memory"]
    evidence = ["--measured", "--evidence", f"'{SECRET}' no longer works"]
    third = vault.json("supersede", second["id"], REPLACEMENT, *evidence)["memory"]
    purge(vault, second["id"])
    after = vault.show(third["id"])
    assert (after["text"], after["counts_as"]) == (REPLACEMENT, "measured")
    assert after["evidence"] == "'(purged)' no longer works"
    assert after["confidence"] == third["confidence"]
    assert REPLACEMENT in vault.run("show", first["id"]).stdout
    assert vault.show(first["id"])["reason"] == "set to (purged)"


PAGE = """---
title: Hosts  # mine
---
# Hosts

- Before it.
- {item} ^block
  - A child.

> {quote}

| Host | Login |
|---|---|
| {row} |
| db2 | none |

After it.
"""


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16", "cp1252"])
@pytest.mark.parametrize(("place", "line"), [("item", 7), ("quote", 10), ("row", 14)])
def test_a_claim_within_a_note(place, line, encoding, vault):
    parts = {"item": "Café first.", "quote": "A quote.", "row": "db1 | none"}

    def page(text):
        return PAGE.format(**{**parts, place: text}).replace("\n", "\r\n").encode(encoding)

    secret = {"row": f"db1 | {SECRET}", "quote": WORDS.replace(" with ", " with\n> ")}.get(
        place, WORDS
    )
    if encoding == "cp1252":
        declare_encoding(vault, "hosts.md", encoding)
    vault.write("hosts.md", page(secret))
    vault.run("stamp", f"hosts.md:{line}", "measured", "--evidence", f"saw {SECRET}")
    [purged] = purge(vault, f"hosts.md:{line}")["purged"]
    link = f"[Purged](graveyard/purged-{purged}.md)"
    assert (vault.path / "hosts.md").read_bytes() == page(f"{link} |" if place == "row" else link)


@pytest.mark.parametrize("burial", [["retract"], ["supersede", REPLACEMENT]])
def test_the_tombstone_of_a_claim(burial, vault):
    vault.write("hosts.md", f"- Before it.\n- {WORDS}\n")
    dead = vault.json(burial[0], "hosts.md:2", *burial[1:])["tombstone"]
    assert NAMED in dead["path"]
    purge(vault, dead["id"])
    expected = REPLACEMENT if burial[1:] else f"[purged](graveyard/purged-{dead['id']}.md)"
    assert vault.read("hosts.md").startswith(f"- Before it.\n- {expected}")


def test_a_whole_note_takes_its_tombstones_but_not_shared_boilerplate(vault):
    boilerplate = "This page was made from the template for people."
    body = f"{boilerplate}\n\n- She is treated for lupus at the clinic.\n- Her file is 99714402.\n"
    vault.write("dana.md", f"# Dana\n\n{body}\n```\nssh dana@h7.example.org\n```\n")
    vault.write("links.md", "See [[Dana]].\n")
    kept = vault.write("eve.md", f"# Eve\n\n{boilerplate}\n").read_bytes()
    vault.run("supersede", "dana.md:6", "Her file is 11550231.")
    vault.run("stamp", "dana.md:5", "claimed")
    vault.run("stamp", "dana.md", "claimed")
    vault.add("Logins are logged.", "--measured", "--evidence", "as dana@h7.example.org")
    vault.commit()
    purge(
        vault,
        "dana.md",
        secrets=["lupus", "99714402", "11550231", "h7.example"],
        left=["eve.md", "links.md"],
    )
    assert (vault.path / "eve.md").read_bytes() == kept
    assert not (vault.path / "dana.md").exists()


def test_copies_quotations_and_names(vault):
    memory = vault.add(WORDS)
    vault.run("add", "Backups run at 02:00.", "--to", memory["path"])
    [backups] = [item for item in vault.items("list") if "Backups" in item["text"]]
    name = memory["path"].split("/")[-1].removesuffix(".md")
    vault.write("copy.md", f"- {WORDS}\n- Stays.\n- {WORDS}\n")
    vault.write("quote.md", f'Bob said "{WORDS.upper()}" and left.\n\nSee [[{name}|this]].\n')
    vault.commit()
    purge(vault, memory["id"])
    renamed = vault.show(backups["id"])["path"]
    assert renamed == "project/renamed-2026-07-01-1.md"
    expected = 'Bob said "(purged)" and left.\n\nSee [[renamed-2026-07-01-1]].\n'
    assert vault.read("quote.md") == expected
    assert [line[:9] for line in vault.read("copy.md").splitlines()] == [
        "- [Purged",
        "- Stays.",
        "- [Purged",
    ]


def test_a_note_that_cannot_take_a_new_name_keeps_its_old_one(vault):
    name = f"local/{SECRET}.md"
    vault.write(name, "- Backups run at 02:00.\n")
    vault.commit()
    vault.write(".gitignore", "local/\n")
    assert vault.json("purge", "--text", SECRET)["left"] == [{"path": name, "line": 0}]
    assert vault.read(name) == "- Backups run at 02:00.\n"


def test_a_page_that_is_no_report_stays_and_is_searched(vault):
    page = vault.write("reports/site/index.html", f"<p>{WORDS}</p>\n")
    left = vault.json("purge", vault.add(WORDS)["id"])["left"]
    assert left == [{"path": "reports/site/index.html", "line": 1}]
    assert page.exists()


def test_a_ledger_with_zeros_from_a_power_cut_still_records_the_purge(vault):
    memory = vault.add("Backups run at 02:00.", "--evidence", SECRET)
    name = f".doxa/ledger/{memory['id'][:2]}/{memory['id']}.jsonl"
    vault.write(name, vault.read(name) + "\0\0\0\nA damaged line.\n")
    vault.run("purge", "--text", SECRET)
    *_, zeros, damaged, last = vault.read(name).splitlines()
    assert (zeros, damaged, json.loads(last)["type"]) == ("\0\0\0", "A damaged line.", "purge")


def test_what_it_leaves_is_listed_and_text_finishes_the_job(vault):
    memory = vault.add(WORDS)
    vault.write("other.md", f"# Login\n\n```\nlogin -p{SECRET}\nlogin {SECRET}\n```\n")
    vault.write("policies/fixed.md", f"One.\n\n{WORDS}\n")
    vault.write("deploy.env", f"PASS={SECRET}\n")
    vault.run("config", "rules", "[{glob: /policies/, write: never}]")
    vault.commit()
    assert "write: never" in vault.refuse("purge", "policies/fixed.md:3")
    shown = vault.run("purge", memory["id"]).stdout
    assert SECRET not in shown
    assert "  deploy.env:1\n  other.md:5\n  policies/fixed.md:3\n" in shown
    left = vault.json("purge", "--text", "-", stdin=SECRET + "\n")["left"]
    assert [place["path"] for place in left] == ["deploy.env", "policies/fixed.md"]
    assert vault.read("other.md") == "# Login\n\n```\nlogin -p(purged)\nlogin (purged)\n```\n"


def test_a_credential_goes_from_every_note(vault):
    token = "ghp_" + "a1B2c3D4e5F6" * 3
    memory = vault.add(f"The CI token, which Bob made last spring, is {token}.", "--force")
    vault.write("ci.md", f"Run `gh auth {token}` first.\n")
    purge(vault, memory["id"], secrets=["ghp_a1", "a1B2c3"])
    assert vault.read("ci.md") == "Run `gh auth (purged)` first.\n"


def test_like_claims_and_their_records_are_untouched(vault):
    texts = ["The API on db7.example listens on port 80.5.", "The API on db7.example is slow."]
    for text in texts:
        vault.add(text, "--measured", "--evidence", "curl db7.example on 2026-07-01")
    vault.write("list.md", "- Done.\n- Done.\n")
    vault.commit()
    before = vault.snapshot()
    memory = vault.add("The API on db7.example listens on port 80.")
    result = vault.json("purge", memory["id"], "list.md:2")
    assert len(result["left"]) >= len(texts)
    after = vault.snapshot()
    assert [name for name in before if before[name] != after.get(name)] == ["list.md"]
    assert vault.read("list.md").startswith("- Done.\n- [Purged]")


def test_it_stops_before_erasing_from_many_notes(vault):
    for number in range(23):
        vault.write(f"{number}.md", f"# Page\n\n- {WORDS}\n- Note {number}.\n")
    assert "22 other notes" in vault.refuse("purge", "0.md:3")
    assert len(purge(vault, "0.md:3", "--force")["purged"]) == 23


def test_boilerplate_is_not_listed(vault):
    for number in range(12):
        vault.write(f"{number}.md", f"Made from template v10.2 for people.\n\nNote {number}.\n")
    assert vault.json("purge", "0.md")["left"] == []


def test_chinese(vault):
    memory = vault.add("王小明的家庭住址是幸福路八十八号。")
    vault.run("supersede", memory["id"], "王小明已经搬家。", "--reason", "不再住幸福路八十八号")
    purge(vault, memory["id"], secrets=["幸福路", "八十八", "%E5%B9%B8"])
    assert "王小明已经搬家。" in vault.texts("list")


def test_a_rewritten_entry_that_was_withdrawn_stays_withdrawn(vault):
    memory, other = vault.add(WORDS), vault.add("Logins are logged.")
    vault.run("stamp", other["id"], "measured", "--evidence", f"logged in with {SECRET}")
    vault.run("undo")
    before = vault.show(other["id"])
    purge(vault, memory["id"])
    assert vault.show(other["id"]) == before


def test_trials_verdicts_and_the_queue(make_folder):
    memory = make_memory(make_folder)
    claim = f"The API listens on port 8080 for {SECRET}."
    refutes = verdict("refuted", (1, "port: 8443"), replacement="The API listens on port 8443.")
    item, _ = try_one(memory, claim, READ, refutes, flags=["--propose"])
    assert [matter["kind"] for matter in memory.items("review")] == ["verdict"]
    other = memory.add("The API runs on localhost.")
    opened = [memory.json("trial", "open", m["id"])["trial"] for m in [item["memory"], other]]
    for trial in opened:
        memory.run("trial", "probe", trial, "read", json.dumps(READ.arguments))
    turns = [f"I think that {SECRET} is too short.", "I prefer tabs."]
    queue = "".join("\n" + json.dumps({"speaker": "dana", "text": text}) for text in turns)
    memory.project.write(".git/doxa/ingest/queue.jsonl", queue)
    memory.run("index", "--keyword")
    memory.run("purge", item["memory"]["id"])
    assert holders(memory.project, SECRET[:6]) == []
    assert memory.read(item["transcript"]).endswith("Purged.\n")
    assert memory.items("review") == []
    assert "is open" in memory.refuse("trial", "probe", opened[0], "list", "{}")
    memory.run("trial", "probe", opened[1], "list", "{}")
    assert memory.texts("ingest", "-", stdin="[]") == ["Dana prefers tabs."]
    memory.run("lint")


def test_the_cache_forgets_but_keeps_ages_and_other_vectors(vault, tmp_path):
    vault.write("old.md", "An old line.\n")
    vault.commit()
    vault.now = "2026-09-01"
    memory = vault.add(WORDS)
    before = vault.json("index", "--model", tiny_model.save(tmp_path / "model"))["vectors"]
    [vectors] = vault.path.glob(".doxa/cache/*.vectors")
    size = vectors.stat().st_size
    server = sqlite3.connect(vault.path / ".doxa/cache/index.db")
    assert server.execute("SELECT count(*) FROM passage WHERE text = ?", [WORDS]).fetchone()[0]
    vault.run("stamp", memory["id"], "inferred")
    purge(vault, memory["id"])
    server.close()
    assert vault.show("old.md")["dated"] == "2026-07-01"
    assert vectors.stat().st_size < size
    assert vault.json("index")["encoded"] < before


@pytest.mark.parametrize("hooked", [False, True])
def test_words_that_were_never_committed_stay_out_of_git(hooked, vault):
    if hooked:
        vault.write(".git/hooks/pre-commit", "#!/bin/sh\n").chmod(0o755)
    vault.write("known.md", "- One.\n")
    vault.commit()
    vault.write("known.md", f"- One.\n- Two.\n- {WORDS}\n")
    vault.write("new.md", f"- Three.\n- {WORDS}\n")
    vault.write("alone.md", WORDS)
    result = purge(vault, "alone.md")
    assert (result["first_commit"], result["commands"]) == (None, [])
    assert SECRET.encode() not in objects_of(vault)
    assert "- Two." in vault.git("show", "HEAD:known.md")


def test_a_code_repository(project):
    project.write("CLAUDE.md", f"# Rules\n\n- Use tabs.\n- {WORDS}\n")
    project.run("init")
    project.run("stamp", "CLAUDE.md:4", "measured", "--evidence", "tried it")
    project.commit()
    assert "commit this purge" in project.run("purge", "CLAUDE.md:4").stdout
    assert holders(project, SECRET) == []
    project.run("commit")
    assert project.texts("list", "--all") == ["Use tabs."]
    project.run("lint")


def test_it_cannot_come_back_quietly(vault):
    vault.write("hosts.md", f"- One.\n- {WORDS}\n")
    vault.write("gone.md", f"- Two.\n- {WORDS}\n")
    vault.commit()
    vault.write("gone.md", "- Two.\n")
    by_hand = vault.json("commit")["commit"]
    burial = vault.json("supersede", "hosts.md:2", REPLACEMENT)
    unrelated = vault.json("add", "Backups run at 02:00.")["commit"]
    done = purge(vault, burial["tombstone"]["id"])
    assert "is a purge" in vault.refuse("undo")
    assert "is a purge" in vault.refuse("undo", done["commit"])
    assert "purged since" in vault.refuse("undo", burial["commit"])
    assert "older than a purge" in vault.refuse("undo", by_hand)
    vault.run("undo", unrelated)
    assert "were purged" in vault.refuse("add", WORDS, "--measured", "--evidence", "seen")
    assert vault.json("ingest", "--speaker", "self", stdin=f"I think t{WORDS[1:]}")["added"] == 0
    listing = {"results": [{"id": "m1", "memory": WORDS, "created_at": "2026-06-01T00:00:00Z"}]}
    vault.run("import", "-", stdin=json.dumps(listing))
    assert holders(vault, SECRET) == []


def test_the_same_words_added_by_force_get_a_new_id(vault):
    old = vault.add(WORDS)
    purge(vault, old["id"])
    new = vault.add(WORDS, "--force")
    assert (new["path"], new["confidence"]) == (old["path"], old["confidence"])
    assert new["id"] != old["id"]


def test_a_merge_by_hand_brings_back_nothing_that_counts(vault, make_folder):
    memory, other = vault.add(WORDS), vault.add("Logins are logged.")
    vault.run("stamp", other["id"], "measured", "--evidence", f"with {SECRET}")
    clone = make_folder("clone")
    clone.git("clone", "--quiet", vault.path, ".")
    for ref in [memory["id"], other["id"]]:
        ledger = f".doxa/ledger/{ref[:2]}/{ref}.jsonl"
        clone.write(ledger, clone.read(ledger) + "\n")
    clone.commit()
    purge(vault, memory["id"])
    before = vault.show(other["id"])
    vault.write(".git/info/attributes", "*.jsonl merge=union\n")
    vault.git("pull", "--quiet", "--no-rebase", clone.path)
    assert "purged line" in vault.run("lint", code=1).stdout
    assert vault.show(other["id"]) == before
    vault.run("lint", "--fix")
    vault.run("purge", memory["id"])
    assert holders(vault, SECRET) == []


MEANWHILE = [["show"], ["stamp", "inferred"], ["supersede", REPLACEMENT], ["retract"]]
RACES = list(itertools.product(MEANWHILE, [True, False], [True, False]))


@pytest.mark.parametrize(
    ("meanwhile", "own_note", "purger_first"), RACES[:: 1 if THOROUGH else 15 if SANITIZED else 5]
)
def test_sync_carries_it_to_other_clones(meanwhile, own_note, purger_first, vault, make_folder):
    vault.write("hosts.md", "- One.\n- Two.\n")
    memory = vault.add(WORDS, *([] if own_note else ["--to", "hosts.md"]))
    remote, clone = make_folder("remote"), make_folder("clone")
    remote.git("init", "--quiet", "--bare")
    vault.git("remote", "add", "origin", remote.path)
    vault.run("sync")
    clone.git("clone", "--quiet", remote.path, ".")
    clone.run(meanwhile[0], memory["id"], *meanwhile[1:])
    clone.add("Logins are logged.", "--measured", "--evidence", f"with {SECRET}")
    clone.run("report")
    vault.run("purge", memory["id"])
    for folder in [vault, clone, vault] if purger_first else [clone, vault, clone, vault]:
        folder.run("sync")
    for folder in [vault, clone]:
        assert holders(folder, SECRET[:6]) == []
        assert {"One.", "Two.", "Logins are logged."} <= set(folder.texts("list"))
        assert (REPLACEMENT in folder.texts("list")) == (REPLACEMENT in meanwhile)
        folder.run("lint")
    assert vault.git("rev-parse", "HEAD") == clone.git("rev-parse", "HEAD")


def test_words_that_only_a_merged_branch_held_are_found_in_history(vault):
    vault.git("switch", "--quiet", "-c", "side")
    for text in [WORDS, REPLACEMENT]:
        vault.write("door.md", f"{text}\n")
        vault.commit()
    vault.git("switch", "--quiet", "main")
    vault.add("Backups run at 02:00.")
    vault.git("merge", "--quiet", "--no-edit", "side")
    result = vault.json("purge", "--text", SECRET)
    assert result["first_commit"] == vault.git("rev-parse", "side~").strip()
    assert result["commands"][0] == f"git reset --soft {vault.git('rev-parse', 'HEAD~')[:12]}"


@pytest.mark.parametrize("from_the_start", [False, True])
def test_the_printed_commands_clean_history_and_the_remote(from_the_start, folder, make_folder):
    folder.write("hosts.md", f"- One.\n- {WORDS if from_the_start else 'Two.'}\n")
    folder.run("init")
    folder.add("Backups run at 02:00.")
    earlier = folder.commits()
    memory = folder.add(WORDS)
    folder.add("The office is in Oslo.")
    remote = make_folder("remote")
    remote.git("init", "--quiet", "--bare")
    folder.git("remote", "add", "origin", remote.path)
    folder.run("sync")
    shown = folder.run("purge", memory["id"]).stdout
    if not from_the_start:
        folder.run("sync")
    commands = [line.strip() for line in shown.splitlines() if line.startswith("  git ")]
    files = folder.snapshot()
    assert SECRET.encode() in objects_of(remote)
    for place, lines in [(folder, commands), (remote, commands[-2:])]:
        script = ["sh", "-ec", "\n".join(lines)]
        subprocess.run(script, cwd=place.path, env=place.env, check=True)
        assert SECRET[:6].encode() not in objects_of(place)
        assert holders(place, SECRET[:6]) == []
    assert folder.commits() == (1 if from_the_start else earlier + 1)
    assert folder.snapshot() == files
    folder.assert_clean()
    folder.run("lint")
    folder.add("Life goes on.")
    folder.run("sync")
    assert remote.git("rev-parse", "main") == folder.git("rev-parse", "HEAD")


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [([], "name a REF"), (["--text", "a"], "too many places"), (["nothing.md"], "nothing.md")],
)
def test_a_bad_call_changes_nothing(arguments, cause, vault):
    assert cause in vault.refuse("purge", *arguments)


def test_a_note_keeps_its_own_properties_when_its_one_claim_goes(vault):
    words = "The spare key lies under the third flowerpot."
    named = vault.add(words)
    vault.write("house.md", f"---\nbuilt: 1962\ntags: [home]\n---\n{words}\n")
    vault.run("purge", named["id"])
    assert vault.read("house.md").startswith("---\nbuilt: 1962\ntags: [home]\n---\n")
    assert not [path for path, saved in vault.snapshot().items() if b"flowerpot" in saved]
    assert not (vault.path / named["path"]).exists()
