"""Where doxa makes no commits, memories keep their ledgers in one file."""

import json

import pytest
from trial_support import READ, SURVIVES

SHARED = ".doxa/ledger/memories.jsonl"
NAMES = [f"LIMIT_{letter}" for letter in "ABCDEFGHIJ"]


@pytest.fixture
def adopted(project):
    project.write("limits.py", "".join(f"{name} = 10\n" for name in NAMES))
    project.write("CLAUDE.md", "".join(f"- `{name}` is 10.\n" for name in NAMES))
    project.commit()
    project.run("init")
    return project


def stamp(project, line, evidence="seen"):
    arguments = "stamp", f"CLAUDE.md:{line}", "claimed", "--evidence", evidence
    return project.json(*arguments)["memory"]["id"]


def test_adoption_and_a_busy_day_add_at_most_eight_files(adopted):
    adopted.write("limits.py", adopted.read("limits.py").replace("= 10", "= 20", 3))
    adopted.git("commit", "--quiet", "-m", "Raise three limits", "limits.py")
    adopted.run("audit", "--fix")
    for line in range(4, 11):
        stamp(adopted, line)
    check = "{file: config/api.yaml, key: port, equals: 8443}"
    adopted.add("The API listens on port 8443.", "--check", check)
    adopted.add("Releases go out on Mondays.")
    adopted.run("check")
    adopted.run("decay")
    assert adopted.read("CLAUDE.md").count("is 20.") == 3
    assert len(adopted.git("ls-files", "--others", "--exclude-standard").splitlines()) <= 8


def test_a_ledger_in_a_file_of_its_own_goes_on_there_and_counts_with_shared_lines(adopted):
    memory = stamp(adopted, 1, "first")
    own = f".doxa/ledger/{memory[:2]}/{memory}.jsonl"
    before = adopted.show("CLAUDE.md:1")
    first, *rest = adopted.read(SHARED).splitlines(keepends=True)
    adopted.write(own, first)
    adopted.write(SHARED, "".join(rest))
    assert adopted.show("CLAUDE.md:1") == before
    assert stamp(adopted, 1, "second") == memory
    assert "second" in adopted.read(own) and adopted.read(SHARED) == "".join(rest)


def test_git_may_take_lines_away_and_bring_them_back(adopted):
    stamp(adopted, 1)
    adopted.commit()
    memory = stamp(adopted, 2)
    adopted.git("stash", "--quiet")
    assert adopted.show("CLAUDE.md:2")["id"] is None
    adopted.git("stash", "pop", "--quiet")
    assert adopted.show(memory)["line"] == 2


def test_a_file_that_a_tool_has_reformatted_reads_the_same(adopted):
    stamp(adopted, 1)
    before = adopted.items("list")
    entries = map(json.loads, adopted.read(SHARED).splitlines())
    adopted.write(SHARED, "\ufeff" + "\r\n".join(json.dumps(it, sort_keys=True) for it in entries))
    assert adopted.items("list") == before
    stamp(adopted, 2)
    assert adopted.show("CLAUDE.md:1") == before[0]


def test_damage_is_named_by_its_line_and_mended_from_history(adopted):
    stamp(adopted, 1)
    stamp(adopted, 2, "typed")
    adopted.commit()
    sound = adopted.read(SHARED).splitlines()
    number = next(at for at, line in enumerate(sound, 1) if "typed" in line)
    adopted.write(SHARED, adopted.read(SHARED).replace("typed", "typo", 1) + "=======\n")
    warnings = adopted.run("show", "CLAUDE.md:2").stderr
    assert f"{SHARED}:{number}: a damaged" in warnings
    assert f"{SHARED}:{len(sound) + 1}: a damaged" in warnings
    adopted.run("lint", "--fix")
    assert sorted(adopted.read(SHARED).splitlines()) == sorted(sound)


def test_a_purge_takes_only_its_own_lines_and_a_merge_does_not_revive_them(adopted):
    kept = stamp(adopted, 1)
    secret = adopted.add("The vault door opens to quokka marmalade.")["id"]
    before = adopted.read(SHARED)
    adopted.run("purge", secret)
    assert not any(b"quokka" in content for content in adopted.snapshot().values())
    adopted.write(SHARED, adopted.read(SHARED) + before)
    assert "quokka" not in adopted.run("--json", "log", secret, code=None).stdout
    assert adopted.show(kept)["line"] == 1


def test_the_log_of_a_memory_has_only_the_commits_that_changed_its_lines(adopted):
    adopted.commit()
    memory = stamp(adopted, 1)
    adopted.commit("About the first")
    stamp(adopted, 2)
    adopted.commit("About the second")
    log = adopted.run("--json", "log", memory).stdout
    assert "About the first" in log and "About the second" not in log


def test_a_long_batch_finds_its_own_earlier_claims(adopted):
    texts = [f"Ticket t{number % 140}x was filed." for number in range(141)]
    lines = "".join(json.dumps({"text": text}) + "\n" for text in texts)
    items = adopted.items("add", "--batch", "-", stdin=lines)
    assert items[0] == items[-1] == adopted.show(items[0]["id"])
    assert len({item["id"] for item in items}) == 140


def test_a_trials_transcript_stays_out_of_a_code_repository(adopted):
    stamp(adopted, 1)
    memory = adopted.add("The API listens on port 8443.")["id"]
    adopted.commit()
    trial = adopted.json("trial", "open", memory)["trial"]
    adopted.run("trial", "probe", trial, READ.name, json.dumps(READ.arguments))
    assert adopted.json("trial", "verdict", trial, json.dumps(SURVIVES.arguments))["applied"]
    assert list(adopted.path.glob(".doxa/trials/*/*.md"))
    assert adopted.git("status", "--porcelain") == f" M {SHARED}\n"
