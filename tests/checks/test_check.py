"""doxa check: a pass renews, a failure disputes, and what cannot be seen changes nothing."""

import json

import pytest

PORT = json.dumps({"file": "config/api.yaml", "capture": r"port:\s*(\d+)", "equals": "8443"})


@pytest.fixture
def watched(vault, project):
    """A vault whose one root is the project."""
    vault.machine_settings({"host": "here", "roots": {"app": str(project.path)}})
    return vault


def outcome(vault, *refs, code=0):
    [item] = vault.items("check", *refs, code=code)
    return item["outcome"], item["observed"]


def test_a_pass_renews_and_a_repeat_commits_nothing(watched):
    claim = watched.add("The API listens on port 8443.", "--check", PORT)
    watched.now = "2026-07-05"
    [item] = watched.items("check")
    assert (item["outcome"], item["observed"]) == ("pass", "8443")
    memory = watched.show(claim["id"])
    assert memory == item["memory"]
    assert (memory["verified"], memory["verified_date"]) == ("measured", "2026-07-05")
    assert (memory["witnessed"], memory["evidence"]) == (True, "app:config/api.yaml:2")
    assert watched.json("check")["commit"] is None
    watched.assert_clean()


def test_a_failure_disputes_once_and_a_pass_clears_it(watched, project):
    claim = watched.add("The API listens on port 8443.", "--check", PORT)
    project.write("config/api.yaml", "port: 9000\n")
    assert outcome(watched, code=1) == ("fail", "9000")
    assert watched.show(claim["id"])["disputed"]
    assert "disputed_since: 2026-07-01" in watched.read(claim["path"])
    watched.now = "2026-07-02"
    assert watched.json("check", code=1)["commit"] is None
    project.write("config/api.yaml", "port: 9001\n")
    assert watched.json("check", code=1)["commit"]
    project.write("config/api.yaml", "port: 8443\n")
    assert outcome(watched) == ("pass", "8443")
    assert not watched.show(claim["id"])["disputed"]
    assert "disputed_since" not in watched.read(claim["path"])


def test_a_check_does_not_vouch_for_changed_words(watched):
    claim = watched.add("The API listens on port 8443.", "--check", PORT)
    watched.write(claim["path"], watched.read(claim["path"]).replace("listens", "never listens"))
    before = watched.snapshot()
    assert outcome(watched)[0] == "unknown"
    assert watched.snapshot() == before


def test_another_host_or_an_absent_root_is_never_a_failure(watched, project, folder):
    scoped = watched.add("The edge listens on 8443.", "--check", PORT, "--scope", "host=edge")
    claim = watched.add("The API listens on port 8443.", "--check", PORT)
    assert outcome(watched, scoped["id"]) == ("unknown", "it belongs to the host edge")
    assert outcome(watched, claim["id"])[0] == "pass"
    project.write("config/api.yaml", "port: 1\n")
    watched.machine_settings({"host": "there", "roots": {"app": str(project.path)}})
    assert outcome(watched, claim["id"]) == ("unknown", "it was measured on the host here")
    watched.machine_settings({"host": "here", "roots": {"other": str(folder.path)}})
    assert outcome(watched, claim["id"]) == ("unknown", "there is no root 'app' here")
    everywhere = {"path": str(project.path), "same_everywhere": True}
    watched.machine_settings({"host": "there", "roots": {"app": everywhere}})
    assert outcome(watched, claim["id"], code=1) == ("fail", "1")


def test_a_note_stands_for_its_checks_and_a_dry_run_writes_nothing(watched):
    watched.write(
        "app.md",
        "- It has a main. <!-- doxa {check: {file: src/main.py, exists: true}} -->\n"
        "- It is nice.\n"
        "- It has two sources. <!-- doxa {check: {glob: src/*.py, count: 2}} -->\n",
    )
    before = watched.snapshot()
    result = watched.json("check", "app.md", "--dry-run", code=1)
    assert [item["outcome"] for item in result["items"]] == ["pass", "fail"]
    assert "disputed_since" in result["diff"]
    assert watched.snapshot() == before
    assert outcome(watched, "app.md:2") == ("unknown", "it has no check")


def test_bad_roots_are_named(vault):
    assert "NAME=DIR" in vault.refuse("check", "--root", "app")
    assert "not a folder" in vault.refuse("check", "--root", "app=/no/such")
    vault.machine_settings({"roots": {"app": "relative"}})
    assert "absolute path" in vault.refuse("check")


def test_a_wrong_count_of_the_memory_s_own_index(vault):
    for name in "abc":
        vault.write(f"{name}.md", f"Note {name} says little.\n")
    vault.write("MEMORY.md", "".join(f"- [{name}]({name}.md)\n" for name in "abc"))
    vault.add("The memory's index has 40 entries.", "--check", "{vault: index_entries, count: 40}")
    assert outcome(vault, code=1) == ("fail", "3")
    vault.run("falsify")
    assert "The memory's index has 3 entries." in vault.texts("list")
    assert outcome(vault) == ("pass", "3")
    vault.add("The memory has 7 tombstones.", "--check", "{vault: tombstones, count: 7}")
    vault.run("falsify")
    assert vault.json("status")["tombstones"] == 1


def test_a_job_said_to_run_that_never_has(watched):
    check = "{file: logs/backup.log, newer_than: 2d}"
    claim = watched.add("The backup runs every night.", "--check", check)
    assert outcome(watched, code=1) == ("fail", "missing")
    assert watched.show(claim["id"])["disputed"]


def test_a_job_said_never_to_have_run_that_does(watched, project):
    project.write("logs/sync-2026-06-30.log", "done\n")
    claim = watched.add("The sync has never run.", "--check", "{glob: logs/sync-*.log, count: 0}")
    assert outcome(watched, code=1) == ("fail", "1")
    assert watched.show(claim["id"])["disputed"]


@pytest.mark.parametrize("config", ["admin:\n  port: 80\nport: 8443\n", "port: 5432\nport: 6379\n"])
def test_a_pattern_that_finds_several_values_corrects_nothing(config, project):
    project.run("init")
    check = "{file: config/api.yaml, capture: 'port: (\\d+)', equals: '8443'}"
    memory = project.add("The port is 8443.", "--check", check)
    project.write("config/api.yaml", config)
    project.run("falsify", memory["id"])
    assert [(item["text"], item["disputed"]) for item in project.items("list")] == [
        ("The port is 8443.", True)
    ]
