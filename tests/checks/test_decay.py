"""The daily job, its schedule, and how `status` tells a dead job from a healthy one."""

import fcntl
import os
import shutil
import subprocess

import pytest

PORT = r"{file: config/api.yaml, capture: 'port: (\d+)', equals: '8443'}"
MEASURED = ("--class", "infrastructure", "--measured", "--evidence", "I looked")

CRONTAB = """#!/bin/sh
table=$HOME/table
if [ "$1" != -l ]; then cat >"$table"
elif [ -e "$HOME/broken" ]; then echo 'crontab: Permission denied' >&2; exit 1
elif [ -e "$table" ]; then cat "$table"
else echo 'no crontab for test' >&2; exit 1; fi
"""


@pytest.fixture
def watched(vault, project):
    vault.machine_settings({"roots": {"app": str(project.path)}})
    return vault


@pytest.fixture
def home(make_folder):
    """The home folder, with stand-ins for crontab and systemctl in `bin`."""
    made = make_folder("home")
    made.write("bin/crontab", CRONTAB).chmod(0o755)
    made.write("bin/systemctl", '#!/bin/sh\necho "$*" >>"$HOME/calls"\n').chmod(0o755)
    return made


def cron(vault, home, *flags, code=0):
    return vault.run("cron", *flags, env={"PATH": f"{home.path}/bin:/usr/bin:/bin"}, code=code)


def contents(vault):
    """The reports carry their date, and git ignores them."""
    files = {name: data for name, data in vault.snapshot().items() if "reports/" not in name}
    return vault.commits(), files


def assert_quiet(vault):
    before = contents(vault)
    result = vault.run("decay")
    assert (result.stdout, result.stderr) == ("", "")
    assert contents(vault) == before


def job(vault, name):
    return next(job for job in vault.json("status")["jobs"] if job["name"] == name)


def test_one_commit_renews_disputes_and_marks(watched, project):
    kept = watched.add("The API listens on port 8443.", *MEASURED, "--check", PORT)
    lost = watched.add("There is a main.", *MEASURED, "--check", "{file: src/main.py, exists: yes}")
    aged = watched.add("The office has a printer.", *MEASURED)
    watched.run("decay")
    project.git("rm", "-q", "src/main.py")
    before = watched.commits()
    watched.now = "2026-08-02"
    output = watched.run("decay").stdout
    assert [line.split()[0] for line in output.splitlines() if ".md:" in line] == [
        "renewed",
        "disputed",
        "stale",
        "stale",
    ]
    assert watched.commits() == before + 1
    assert watched.show(kept["id"])["verified_date"] == "2026-08-02"
    assert "stale_since" not in watched.read(kept["path"])
    assert "disputed_since: 2026-08-02" in watched.read(lost["path"])
    assert "stale_since: 2026-07-31" in watched.read(aged["path"])
    assert watched.json("status")["tombstones"] == 0
    watched.assert_clean()
    watched.now = "2026-08-03"
    assert_quiet(watched)


def test_a_check_waits_until_it_is_due_or_its_file_changes(watched, project):
    claim = watched.add("The API listens on port 8443.", "--check", PORT)
    watched.run("decay")
    watched.now = "2026-07-10"
    assert_quiet(watched)
    project.write("config/api.yaml", "port: 9000\n")
    watched.run("decay")
    assert watched.show(claim["id"])["disputed"]


def test_hand_edits_get_their_own_commit(vault):
    vault.write("a.md", "---\nverified: claimed\nverified_date: 2026-07-01\n---\nIt rains.\n")
    before = vault.commits()
    assert vault.json("decay")["edited"] == ["a.md"]
    assert vault.commits() == before + 2
    assert "words:" in vault.read("a.md")
    assert_quiet(vault)


def test_the_reports_are_refreshed_without_dirtying_git(vault):
    vault.write("a.md", "The API listens on port 8443.\n")
    vault.write("b.md", "The API listens on port 9000.\n")
    vault.run("decay")
    assert "9000" in vault.read("reports/contradictions.md")
    vault.assert_clean()


def test_taking_a_check_out_lifts_its_dispute(watched):
    claim = watched.add("There is a lock.", "--check", "{file: lock, exists: true}")
    watched.run("decay")
    lines = watched.read(claim["path"]).splitlines(keepends=True)
    watched.write(claim["path"], "".join(line for line in lines if not line.startswith("check:")))
    watched.run("decay")
    assert not watched.show(claim["id"])["disputed"]
    assert "disputed_since" not in watched.read(claim["path"])


def test_a_dead_reference_disputes_until_it_resolves(project):
    note = "- The entry point is `src/main.py`.\n- Be brief.\n"
    project.write("CLAUDE.md", note)
    project.commit()
    project.run("init")
    project.git("rm", "-q", "src/main.py")
    project.commit()
    before = project.commits()
    assert "src/main.py is gone" in project.run("decay").stdout
    assert [item["disputed"] for item in project.items("list")] == [True, False]
    assert (project.read("CLAUDE.md"), project.commits()) == (note, before)
    assert_quiet(project)
    project.write("src/main.py", "")
    assert len(project.json("decay")["cleared"]) == 1
    assert not project.show("CLAUDE.md:1")["disputed"]


def test_a_person_can_overrule_the_audit_but_a_check_cannot(watched, project):
    claim = watched.add("Port 8443 is opened by `src/main.py`.", "--check", PORT)
    project.git("rm", "-q", "src/main.py")
    project.commit()
    watched.run("decay")
    watched.now = "2026-07-02"
    assert_quiet(watched)
    assert watched.show(claim["id"])["disputed"]
    watched.run("stamp", claim["id"], "measured", "--evidence", "it is generated now")
    watched.run("decay")
    assert not watched.show(claim["id"])["disputed"]
    watched.now = "2026-07-03"
    watched.run("decay")
    assert_quiet(watched)
    assert not watched.show(claim["id"])["disputed"]


def test_a_note_that_may_not_be_written_stops_nothing(watched):
    frozen = watched.add("The office has a printer.", *MEASURED, "--check", PORT)
    free = watched.add("The office has a kettle.", *MEASURED)
    watched.write(".doxa/config.yaml", f"rules: [{{glob: {frozen['path']}, write: never}}]\n")
    before = watched.read(frozen["path"])
    watched.now = "2026-09-01"
    watched.run("decay")
    assert watched.read(frozen["path"]) == before
    assert "stale_since" in watched.read(free["path"])


def test_it_writes_only_on_its_branch_and_never_beside_its_twin(vault):
    vault.run("decay")
    vault.add("The office has a printer.", *MEASURED)
    vault.now = "2026-09-01"
    with open(vault.path / ".git/doxa/job-decay.lock") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        assert_quiet(vault)
    vault.git("checkout", "-qb", "experiment")
    before = vault.snapshot()
    assert "decay did not run" in vault.run("decay").stderr
    assert vault.snapshot() == before
    assert "main, is not checked out" in vault.run("status", "--check", code=1).stdout
    vault.git("checkout", "-q", "main")
    assert "stale" in vault.run("decay").stdout
    vault.run("status", "--check")


def test_a_job_that_stops_or_fails_is_overdue(vault):
    assert "has never run" in vault.run("status", "--check").stdout
    vault.run("decay")
    vault.now = "2026-07-03T11:00:00Z"
    vault.run("status", "--check")
    vault.now = "2026-07-04"
    vault.write(".git/MERGE_HEAD", vault.git("rev-parse", "HEAD"))
    assert vault.run("decay", code=None).returncode > 1
    vault.run("status", "--check", code=1)
    decay = job(vault, "decay")
    assert (decay["last_success"], decay["overdue"]) == ("2026-07-01T12:00:00Z", True)
    assert "merge" in decay["problem"]


def test_stuck_checks_are_shown_until_they_work(vault, project):
    claim = vault.add("The API listens on port 8443.", "--check", PORT)
    assert_quiet(vault)
    vault.now = "2026-07-02"
    assert_quiet(vault)
    [stuck] = vault.json("status")["unknown_checks"]
    assert (stuck["ref"], stuck["since"]) == (claim["id"], "2026-07-01T12:00:00Z")
    assert "no root" in vault.run("status").stdout
    vault.run("decay", "--root", f"app={project.path}")
    assert vault.json("status")["unknown_checks"] == []


def test_loose_objects_are_packed(vault):
    for number in range(2500):
        vault.write(f".git/filler/{number}", str(number))
    vault.git("hash-object", "-w", *(f".git/filler/{number}" for number in range(2500)))
    assert_quiet(vault)
    assert list((vault.path / ".git/objects/pack").glob("*.pack"))


def test_the_crontab_keeps_what_is_not_ours(vault, make_folder, home):
    other = make_folder("other")
    other.run("init")
    cron(other, home, "--install")
    theirs = "MAILTO=me\n0 1 * * * backup\n" + home.read("table")
    home.write("table", theirs)
    cron(vault, home, "--install")
    cron(vault, home, "--install", "--at", "23:05")
    printed = cron(vault, home, "--at", "23:05").stdout
    assert [line.split()[:5] for line in printed.splitlines()] == [
        ["5", "23", "*", "*", "*"],
        ["5", "0", "*", "*", "0"],
    ]
    assert home.read("table") == theirs + printed
    cron(vault, home, "--remove", "--dry-run")
    home.write("broken", "")
    assert "Permission denied" in cron(vault, home, "--remove", code=3).stderr
    assert home.read("table") == theirs + printed
    (home.path / "broken").unlink()
    cron(vault, home, "--remove")
    assert home.read("table") == theirs
    assert "03:30" in vault.refuse("cron", "--at", "25:00")


def test_a_schedule_that_never_fires_is_reported(vault, home):
    cron(vault, home, "--install")
    vault.now = "2026-07-12"
    vault.run("decay")
    assert "falsify is overdue: has never run" in cron(vault, home, "--install").stderr
    vault.run("status", "--check", code=1)
    cron(vault, home, "--remove")
    vault.run("status", "--check")


def test_the_daily_line_works_in_a_bare_environment(make_folder, project, home):
    vault = make_folder("my 100% 'own' $vault")
    vault.run("init")
    claim = vault.add("The API listens on port 8443.", "--check", PORT)
    line = cron(vault, home, "--root", "app=../project").stdout.splitlines()[0]
    command = line.split(None, 5)[5]
    assert "%" not in command.replace("\\%", "")
    bare = {"HOME": str(home.path), "PATH": "/usr/bin:/bin", "DOXA_NOW": vault.now}
    subprocess.run(["sh", "-c", command.replace("\\%", "%")], env=bare, cwd="/", check=True)
    assert vault.show(claim["id"])["witnessed"]
    assert job(vault, "decay")["last_success"]


def test_the_sync_timer_goes_when_it_is_no_longer_asked_for(vault, home):
    vault.git("remote", "add", "origin", home.path / "remote.git")
    for flags, units, jobs in [(["--sync"], 6, 3), ([], 4, 2)]:
        cron(vault, home, "--systemd", "--install", *flags)
        assert len(os.listdir(home.path / ".config/systemd/user")) == units
        assert len(vault.json("status")["jobs"]) == jobs
    assert "disable --now doxa-sync-" in home.read("calls")


@pytest.mark.parametrize("action", ["--remove", "--install"])
def test_timers_do_not_outlive_a_removal_or_a_move_to_cron(vault, home, action):
    cron(vault, home, "--systemd", "--install")
    cron(vault, home, action)
    assert "--user disable --now" in home.read("calls")
    assert not os.listdir(home.path / ".config/systemd/user")


def test_systemd_timers(make_folder, home):
    vault = make_folder('my 100% "own" $vault')
    vault.run("init")
    cron(vault, home, "--systemd", "--install")
    units = sorted((home.path / ".config/systemd/user").iterdir())
    timers = " ".join(unit.name for unit in units if unit.suffix == ".timer")
    assert len(units) == 4
    assert home.read("calls").endswith(f"--user enable --now {timers}\n")
    assert r'/my 100%% \"own\" $$vault" "decay"' in units[0].read_text()
    if shutil.which("systemd-analyze"):
        verify = subprocess.run(
            ["systemd-analyze", "verify", *units], capture_output=True, text=True
        )
        assert "doxa-" not in verify.stderr
    cron(vault, home, "--systemd", "--remove")
    assert f"--user disable --now {timers}\n" in home.read("calls")
    assert not os.listdir(home.path / ".config/systemd/user")
