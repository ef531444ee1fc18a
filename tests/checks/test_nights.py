"""Many nights of the daily job: what is mailed, and that quiet nights leave nothing behind."""

import json
import os
import shutil
import socket
import sqlite3
import subprocess
import threading
from contextlib import closing
from datetime import UTC, datetime, timedelta
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest
from conftest import THOROUGH

PORT = {"file": "config/api.yaml", "key": "port", "equals": "8443"}


def mail(folder, *job):
    """What cron would send."""
    result = folder.run(*(job or ["decay"]), "--quiet")
    return result.stdout + result.stderr


def add_all(folder, checks):
    lines = [json.dumps({"text": text, "check": check}) for text, check in checks.items()]
    folder.run("add", "--batch", "-", "--class", "infrastructure", stdin="\n".join(lines))


@pytest.mark.skipif(not shutil.which("openssl"), reason="needs openssl")
def test_ninety_nights_on_a_server(vault, folder):
    """Without DOXA_THOROUGH, the job runs only on the nights around each event."""
    start = datetime.now(UTC).replace(microsecond=0) + timedelta(hours=1)
    request = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 95 -subj /CN=a"
    files = ["-keyout", os.devnull, "-out", folder.path / "fullchain.pem"]
    subprocess.run(["openssl", *request.split(), *files], capture_output=True, check=True)
    vault.machine_settings({"roots": {"srv": str(folder.path)}, "host_checks": True})
    vault.now = start.isoformat()
    mails, log = {}, ""
    expected = {20: "indexer", 40: "backup", 60: "disk", 64: "chunks", 70: "710", 81: "certificate"}
    with (
        socket.create_server(("127.0.0.1", 0)) as listener,
        closing(sqlite3.connect(folder.path / "index.db", isolation_level=None)) as database,
    ):
        port = listener.getsockname()[1]
        database.executescript("pragma journal_mode = wal; create table chunks(text)")
        database.executemany("insert into chunks values (?)", [("a",)] * 640)
        rows = {"sqlite": "index.db", "query": "select count(*) from chunks", "about": 640}
        add_all(
            vault,
            {
                f"The indexer listens on port {port}.": {"listening": port},
                "The index holds about 640 chunks.": rows,
                "The backup runs every night.": {
                    "file": "backup.log",
                    "last": "backup ok",
                    "newer_than": "1d",
                },
                "The disk is under 90% full.": {
                    "run": ["cat", "df.txt"],
                    "capture": r"(\d+)%",
                    "value": "< 90",
                },
                "The certificate is valid.": {"certificate": "fullchain.pem", "valid_for": "14d"},
            },
        )
        for night in range(90):
            now = start + timedelta(days=night)
            vault.now = now.isoformat()
            if night == 20:
                listener.close()
            log += f"{now - timedelta(hours=1)} backup {'ok' if night < 40 else 'FAILED'}\n"
            folder.write("backup.log", log)
            folder.write("df.txt", f"/dev/sda1 {60 + night // 2}% /\n")
            database.execute("insert into chunks values ('a')")
            if THOROUGH or any(abs(night - event) <= 1 for event in (0, *expected)):
                mails[night] = mail(vault) + (mail(vault, "falsify") if night == 70 else "")
    sent = {night: text for night, text in mails.items() if text}
    assert list(sent) == list(expected), sent
    for night, word in expected.items():
        assert word in sent[night]
        assert night == 70 or sent[night].count(".md:") == 1
    assert vault.json("status")["tombstones"] == 1
    assert vault.commits() < 20


class Healthy(BaseHTTPRequestHandler):
    def do_GET(self):
        self.send_response(200)
        self.end_headers()

    def log_message(self, *_):
        pass


def test_a_refused_connection_fails_only_where_the_check_has_passed(vault):
    with HTTPServer(("127.0.0.1", 0), Healthy) as server:
        host = f"127.0.0.1:{server.server_port}"
        vault.machine_settings({"hosts": [host]})
        add_all(vault, {"The health page is up.": {"url": f"http://{host}/health", "status": 200}})
        thread = threading.Thread(target=server.handle_request)
        thread.start()
        assert mail(vault) == ""
        thread.join()
    add_all(vault, {"The status page is up.": {"url": f"http://{host}/status", "status": 200}})
    assert "refused" in mail(vault)
    assert [item["disputed"] for item in vault.items("list")] == [True, False]


def test_a_check_that_cannot_look_is_mailed_on_the_third_night_only(vault):
    add_all(vault, {"The API listens on port 8443.": PORT})
    sent = []
    for day in range(1, 7):
        vault.now = f"2026-07-0{day}T12:00:00Z"
        sent.append("no root" in mail(vault))
    assert sent == [False, False, True, False, False, False]


def test_the_weekly_job_does_not_mail_a_standing_dispute_again(vault, folder):
    vault.machine_settings({"roots": {"srv": str(folder.path)}})
    add_all(vault, {"`backup.log` exists.": {"file": "backup.log", "exists": True}})
    assert "disputed" in mail(vault, "falsify")
    vault.now = "2026-07-08"
    assert mail(vault, "falsify") == ""
    assert "disputed" in vault.run("falsify").stdout


@pytest.fixture
def team(project):
    project.write("CLAUDE.md", "- The API listens on port 8443.\n")
    project.commit()
    project.run("init")
    project.run("stamp", "CLAUDE.md:1", "claimed", "--check", json.dumps(PORT))
    project.commit()
    return project


def test_a_passing_check_leaves_a_code_repository_as_it_was(team):
    team.run("check")
    team.commit()
    before = team.commits()
    for day in (2, 3, 15, 30, 31, 100, 200):
        team.now = (datetime(2026, 6, 30) + timedelta(days=day)).date().isoformat()
        team.write("config/api.yaml", f"# day {day}\nport: 8443\n")
        team.run("decay" if day % 2 else "check")
        shown = team.show("CLAUDE.md:1")
        assert (shown["counts_as"], shown["verified_date"]) == ("measured", team.now)
        assert team.items("due") == []
        assert team.git("status", "--short") == " M config/api.yaml\n"
    assert team.commits() == before


def test_two_clones_that_check_rebase_without_conflict(team, make_folder):
    other = make_folder("other")
    other.git("clone", "--quiet", team.path, ".")
    other.now = "2026-07-03"
    for clone in (team, other):
        clone.run("decay")
        clone.commit()
    other.git("pull", "--quiet", "--rebase")
    assert other.show("CLAUDE.md:1")["witnessed"]
    other.run("decay")
    other.assert_clean()


def test_daily_checks_do_not_grow_a_ledger(vault, project):
    vault.machine_settings({"roots": {"app": str(project.path)}})
    add_all(vault, {"The API listens on port 8443.": PORT})
    for day in (1, 2, 3, 15, 16, 17):
        vault.now = f"2026-07-{day:02}"
        [item] = vault.items("check")
        assert item["memory"]["verified_date"] == vault.now
    confirmations = [e for e in vault.ledger(item["memory"]["id"]) if e["type"] == "confirmation"]
    assert [entry["at"][:10] for entry in confirmations] == ["2026-07-01", "2026-07-16"]


def test_only_a_fact_ages(vault):
    stamp = "<!-- doxa {verified: measured, verified_date: 2026-01-01, evidence: I looked%s} -->"
    vault.write("a.md", f"- It is blue. {stamp % ''}\n- Never paint it red. {stamp % ''}\n")
    assert [(item["counts_as"], bool(item["due_date"])) for item in vault.items("list")] == [
        ("claimed", True),
        ("measured", False),
    ]
