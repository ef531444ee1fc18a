"""What weeks of ordinary use bring: jobs under cron, moved notes, and slips of the hand."""

import os
import subprocess
from datetime import datetime

import pytest

PORT = r"{file: config/api.yaml, capture: 'port: (\d+)', equals: '8443'}"
TOKEN = "ghp_" + "aB3dE5fG7hJ9kL1mN3pQ5rS7tU9vW1xY3zA5"


@pytest.fixture
def watched(vault, project):
    vault.machine_settings({"host": "web1", "roots": {"app": str(project.path)}})
    return vault


def mail(vault, day):
    """What cron would send after running both jobs on that day."""
    vault.now = day
    printed = ""
    for line in vault.run("cron").stdout.splitlines():
        command = ["sh", "-c", line.split(None, 5)[5]]
        done = subprocess.run(
            command, env=vault.environment(), capture_output=True, text=True, check=True
        )
        printed += done.stdout + done.stderr
    return printed


def test_cron_is_quiet_until_a_claim_is_wrong(watched, project):
    claim = watched.add("The API listens on port 8443.", "--check", PORT)
    watched.add("The office has a printer.", "--measured", "--evidence", "I looked")
    watched.add("The disk is full.", "--scope", "host=db1", "--check", "{file: full, exists: true}")
    watched.write("rota.md", "The rota changes on Mondays.\n")
    assert mail(watched, "2026-07-01") == mail(watched, "2026-10-01") == ""
    assert watched.show(claim["id"])["verified_date"] == "2026-10-01"
    project.write("config/api.yaml", "port: 9000\n")
    sent = mail(watched, "2026-10-02")
    assert "disputed" in sent
    assert "now: The API listens on port 9000." in sent
    assert mail(watched, "2026-10-03") == ""


def test_a_check_fails_long_before_its_claim_is_due(watched, project):
    moment = datetime.fromisoformat("2026-07-01T00:00:00+00:00").timestamp()
    os.utime(project.write("backup.log", "done\n"), (moment, moment))
    claim = watched.add("The backup runs nightly.", "--check", "{file: backup.log, newer_than: 2d}")
    watched.run("decay")
    before = watched.commits()
    watched.now = "2026-07-02"
    assert (watched.run("decay").stdout, watched.commits()) == ("", before)
    watched.now = "2026-07-04"
    assert "disputed" in watched.run("decay", "--quiet").stdout
    assert watched.show(claim["id"])["disputed"]


def test_a_check_that_stops_working_is_told_once(watched, project):
    watched.add("The API listens on port 8443.", "--check", PORT)
    watched.run("decay")
    project.path.rename(project.path.with_name("unmounted"))
    told = []
    for day in range(2, 7):
        watched.now = f"2026-07-{day:02}"
        told.append("there is no root 'app'" in watched.run("decay", "--quiet").stderr)
    assert told.count(True) == 1


def test_another_hosts_check_is_stuck_only_once_it_is_stale(watched, project):
    watched.add("The API listens on port 8443.", "--check", PORT)
    watched.run("decay")
    watched.machine_settings({"host": "db1", "roots": {"app": str(project.path)}})
    for day, stuck in [("2026-07-02", 0), ("2026-10-01", 1)]:
        watched.now = day
        assert watched.run("decay").stderr == ""
        assert len(watched.json("status")["unknown_checks"]) == stuck


@pytest.mark.parametrize("recorded", [False, True])
def test_undo_follows_notes_that_have_moved(vault, recorded):
    garden = "- The shed is locked.\n- Tomatoes go out in May.\n"
    vault.write("garden.md", garden)
    added = vault.add("The hose is in the garage.")
    vault.run("supersede", "garden.md:2", "Tomatoes go out in June.")
    (vault.path / "garden.md").rename(vault.path / "plot.md")
    (vault.path / added["path"]).rename(vault.path / "hose.md")
    if recorded:
        vault.commit()
    vault.run("undo")
    assert vault.read("plot.md") == garden
    vault.run("undo")
    assert "retracted" in vault.read("hose.md")
    assert vault.texts("list") == ["The shed is locked.", "Tomatoes go out in May."]
    vault.run("lint")


def test_undo_spares_a_note_that_an_added_claim_was_pasted_into(vault):
    vault.add("The hose is in the garage.", "--to", "hose.md")
    vault.write("garden.md", "The shed is locked.\n\n" + vault.read("hose.md"))
    (vault.path / "hose.md").unlink()
    refusal = vault.refuse("undo")
    assert "moved or deleted" in refusal
    assert "name a commit from 'doxa log'" in refusal


def test_a_ref_is_not_taken_for_the_new_text(vault):
    old, new = vault.add("The shed is red."), vault.add("It was painted blue.")
    for ref in new["id"], new["path"], f"{new['path']}:{new['line']}":
        assert "--by" in vault.refuse("supersede", old["id"], ref)
    vault.run("supersede", old["id"], f"Its colour is in {new['path']}")


def test_a_bad_root_is_told_when_it_is_set(vault):
    for setting in ("roots.log", "../log"), ("roots.log.path", "log"), ("roots.log", "{path: log}"):
        assert "absolute path" in vault.refuse("config", *setting)
    assert "is not a folder" in vault.run("config", "roots.log", "~/missing").stderr
    assert vault.run("config", "roots.log", "~").stderr == ""
    vault.run("status")


def test_dead_ends_say_the_way_out(vault, project):
    check = r'{file: api.yaml, matches: "port: \d+"}'
    assert "single quotes" in vault.refuse("add", "There is a port.", "--check", check)
    vault.add("The API listens on port 8443.", "--check", PORT)
    roots = ("--root", f"a={project.path}", "--root", f"b={project.path}/src")
    project.write("src/config/api.yaml", "port: 9000\n")
    assert "add `root` with one of: a, b" in vault.run("check", *roots).stdout
    project.write("CLAUDE.md", "- The entry point is `src/main.py`.\n")
    project.run("init")
    assert project.run("commit").stdout == "Nothing to record.\n"
    project.git("checkout", "-qb", "feature")
    assert "doxa falsify NOTE" in project.run("falsify").stderr
