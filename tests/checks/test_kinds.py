"""Keys, symbols, databases, logs, ports, processes and certificates, each on the real thing."""

import json
import os
import shutil
import socket
import sqlite3
import ssl
import subprocess
import sys
import threading
from contextlib import closing

import pytest
from conftest import THOROUGH

JULY_10 = 1783641600


@pytest.fixture
def watched(vault, project):
    vault.machine_settings({"roots": {"app": str(project.path)}, "host_checks": True})
    vault.env["TZ"] = "UTC"
    return vault


def run_all(vault, cases):
    """Gives each (claim, check) its outcome, what was seen, and whether doxa now vouches for it."""
    batch = "".join(json.dumps({"text": t, "check": c, "to": "a.md"}) + "\n" for t, c in cases)
    vault.run("add", "--batch", "-", stdin=batch)
    return again(vault)


def again(vault):
    return [
        (item["outcome"], item["observed"], by_doxa(item["memory"]))
        for item in vault.items("check", code=None)
    ]


def by_doxa(memory):
    return memory["counts_as"] == "measured" and memory["witnessed"]


def test_a_key_is_read_by_its_format(watched, project):
    project.write("app.toml", "[old]\ndays = 30\n[backup]\n# days = 7\ndays = 90\n")
    project.write("tsconfig.json", '{// "strict": false\n"compilerOptions": {"strict": true,}}')
    project.write("ci.yml", "jobs:\n  - os: [linux, mac]\n")
    project.write(".env", "export WORKERS='4'\nDB_PASSWORD=plain\n")
    project.write("bad.json", '{\n"a": }')
    cases = [
        ("Backups are kept for 90 days.", {"file": "app.toml", "key": "backup.days", "equals": 90}),
        (
            "Strict mode is on.",
            {"file": "tsconfig.json", "key": "compilerOptions.strict", "equals": True},
        ),
        ("CI runs on 2 kinds of OS.", {"file": "ci.yml", "key": "jobs[0].os", "count": 2}),
        ("There are 4 workers.", {"file": ".env", "key": "WORKERS", "equals": 4}),
        ("The zone is gone.", {"file": "app.toml", "key": "backup.zone", "exists": False}),
        ("The database has a word.", {"file": ".env", "key": "DB_PASSWORD", "equals": "x"}),
        ("The a is 1.", {"file": "bad.json", "key": "a", "equals": 1}),
    ]
    assert run_all(watched, cases) == [
        ("pass", "90", True),
        ("pass", "true", True),
        ("pass", "2", True),
        ("pass", "4", True),
        ("pass", "no such key", True),
        ("unknown", "DB_PASSWORD in .env may be a secret, so it is not read", False),
        ("unknown", "bad.json: line 2: not valid JSON: a value is expected", False),
    ]


def test_an_image_pins_its_major_version_and_a_short_key_is_explained(watched, project):
    project.write("compose.yml", "db:\n  image: postgres:16.2\n  delay: 16.2\n")
    image = {"file": "compose.yml", "key": "db.image", "equals": "postgres:16.2"}
    cases = [
        ("The database is Postgres 16.", image),
        ("The database is Postgres 1.", image),
        ("The db delay is 16.", {"file": "compose.yml", "key": "db.delay", "equals": "16.2"}),
        ("The delay is 16.2.", {"file": "compose.yml", "key": "delay", "equals": "16.2"}),
    ]
    rows = run_all(watched, cases)
    assert [row[2] for row in rows] == [True, False, False, False]
    assert rows[3][1] == "no such key, though there is db.delay"


def test_the_words_of_a_value_do_not_point_to_another_key(watched, project):
    project.write("tsconfig.json", '{\n"module": "ESNext",\n"esModuleInterop": true\n}\n')
    check = {"file": "tsconfig.json", "key": "module", "equals": "ESNext"}
    assert run_all(watched, [("The module is `ESNext`.", check)]) == [("pass", "ESNext", True)]


def test_a_key_named_after_the_project_is_no_rival_of_a_version(watched, project):
    text = '[project]\nrequires-python = ">=3.11"\n[project.scripts]\nkiln-farm = "kiln.cli:app"\n'
    project.write("pyproject.toml", text)
    check = {"file": "pyproject.toml", "key": "project.requires-python", "equals": ">=3.11"}
    assert run_all(watched, [("kiln-farm requires Python 3.11 or newer.", check)])[0][2]


def test_a_symbol_is_found_in_live_source_and_followed(watched, project):
    project.write("src/limits.go", "// const MaxItems = 10\nconst MaxItems = 50\n")
    project.write("testdata/limits.go", "const MaxItems = 3\n")
    project.write("src/a.py", "class A:\n    retries = 1\nclass B:\n    retries = 2\n")
    cases = [
        ("`MaxItems` is 50.", {"symbol": "MaxItems", "equals": 50}),
        ("`B` makes 2 retries.", {"file": "src/a.py", "symbol": "B.retries", "equals": 2}),
        ("It makes 2 retries.", {"file": "src/a.py", "symbol": "retries", "equals": 2}),
    ]
    assert [row[::2] for row in run_all(watched, cases)] == [
        ("pass", True),
        ("pass", True),
        ("unknown", False),
    ]
    project.write("src/limits.go", "// const MaxItems = 50\n")
    assert again(watched)[0] == ("fail", "no definition", False)
    project.write("lib/page.go", "const (\n\tMaxItems int = 5 * 10\n)\n")
    assert again(watched)[0] == ("pass", "5 * 10", True)


@pytest.mark.parametrize("commits", [False, True])
def test_a_namesake_does_not_stand_in_for_a_symbol(watched, project, commits):
    project.write("src/client.py", "TIMEOUT_MS = 5000\n")
    project.write("src/server.py", "TIMEOUT_MS = 5000\n")
    project.commit()
    check = {"symbol": "TIMEOUT_MS", "equals": 5000}
    cases = [
        ("The client's `TIMEOUT_MS` is 5000.", {"file": "src/client.py", **check}),
        ("`TIMEOUT_MS` is 5000.", check),
    ]
    assert [row[::2] for row in run_all(watched, cases)] == [("pass", True)] * 2

    project.write("src/client.py", "# TIMEOUT_MS = 5000\n")
    if commits:
        project.commit()
    named, anywhere = again(watched)
    assert named == ("fail", "no definition", False)
    assert anywhere[0] == "unknown" and "name the `file`" in anywhere[1]

    project.write("src/client_limits.py", "TIMEOUT_MS = 5000\n")
    assert [row[::2] for row in again(watched)] == [("pass", True)] * 2


def test_a_rename_is_followed_in_a_clone_that_lacks_other_files(watched, project):
    project.write("assets/large.txt", "".join(f"row {n}\n" for n in range(4)))
    project.commit()
    blob = project.git("rev-parse", "HEAD:assets/large.txt").strip()
    project.git("update-index", "--skip-worktree", "assets/large.txt")
    (project.path / "assets/large.txt").unlink()
    (project.path / ".git/objects" / blob[:2] / blob[2:]).unlink()
    check = {"file": "config/api.yaml", "key": "port", "equals": 8443}
    assert run_all(watched, [("The port is 8443.", check)]) == [("pass", "8443", True)]
    (project.path / "config/api.yaml").rename(project.path / "config/server.yaml")
    assert again(watched) == [("pass", "8443", True)]


def test_a_file_is_read_in_the_only_root_that_has_it(vault, project, make_folder):
    etc = make_folder("etc")
    etc.write("backup.yaml", "days: 30\n")
    etc.write("config/api.yaml", "port: 8443\n")
    vault.machine_settings({"roots": {"app": str(project.path), "etc": str(etc.path)}})
    cases = [
        ("Backups are kept for 30 days.", {"file": "backup.yaml", "key": "days", "equals": 30}),
        ("The port is 8443.", {"file": "config/api.yaml", "key": "port", "equals": 8443}),
    ]
    assert [row[::2] for row in run_all(vault, cases)] == [("pass", True), ("unknown", False)]
    (etc.path / "backup.yaml").unlink()
    assert again(vault)[0] == ("fail", "missing", False)


def test_a_failure_says_what_was_expected(watched, project):
    project.write("backup.log", "2026-06-20 03:00 backup ok\n")
    check = {"file": "backup.log", "last": "backup ok", "newer_than": "2d"}
    watched.add("The backup runs every night.", "--check", json.dumps(check))
    assert (
        "its check of app:backup.log:1 found: last on 2026-06-20T03:00:00Z "
        "(it expects newer_than: 2d)"
    ) in watched.run("decay", "--quiet", code=None).stdout


def test_a_database_is_only_read(watched, project):
    path = project.path / "index.db"
    with closing(sqlite3.connect(path)) as database:
        database.executescript(
            "pragma journal_mode = wal; create table chunks(a, token);"
            "insert into chunks(a) values (1), (2), (3);"
        )
    endless = "with recursive n(i) as (select a from chunks union all select i from n) "
    queries = ["select count(*) from chunks", "delete from chunks", "select 3"]
    queries += ["select token from chunks", "pragma journal_mode = delete"]
    cases = [(f"There are 3 chunks{'.' * n}", {"sqlite": "index.db", "query": query, "equals": 3})
             for n, query in enumerate(queries)]  # fmt: skip
    before = path.read_bytes()
    assert [row[1].removeprefix("index.db: ") for row in run_all(watched, cases)] == [
        "3",
        "the query may only read",
        "the query reads nothing from the database",
        "the column token may hold secrets",
        "the query may only read",
    ]
    assert (path.read_bytes(), list(project.path.glob("index.db-*"))) == (before, [])
    with closing(sqlite3.connect(path)) as writer:
        writer.executescript("insert into chunks(a) values (4); begin; delete from chunks;")
        assert again(watched)[0] == ("fail", "4", False)
    with closing(sqlite3.connect(path)) as writer:
        writer.executescript("pragma journal_mode = delete; begin exclusive;")
        [item] = watched.items("check", "a.md:1", code=None)
        assert item["observed"] == "index.db: the database stayed locked for 2 s"
    if THOROUGH:
        check = {"sqlite": "index.db", "query": endless + "select count(*) from n", "equals": 1}
        assert run_all(watched, [("It ends.", check)])[-1][1].endswith("took over 5 s")


@pytest.mark.parametrize(
    "fresh, old",
    [
        ("2026-06-30T23:10:00+02:00 backup ok", "2026-06-28 03:00 backup ok"),
        ("Jun 30 03:00:01 nas backup ok", "Dec 30 03:00:01 nas backup ok"),
        ("[30/Jun/2026:03:00:01 +0000] backup ok", "Sat Jun 27 03:00:01 UTC 2026 backup ok"),
        ("backup ok at 1782790000", "backup ok: nas-20260620.tar"),
    ],
)
def test_the_last_line_that_matches_gives_the_date(watched, project, fresh, old):
    check = {"file": "backup.log", "last": "backup ok", "newer_than": "2d"}
    project.write("backup.log", f"{old}\n2026-07-01 03:00 backup FAILED\n")
    assert run_all(watched, [("The backup runs every night.", check)])[0][0] == "fail"
    project.write("backup.log", "")
    project.write("backup.log.1", f"{old}\n{fresh}\n")
    assert again(watched)[0][::2] == ("pass", True)


def test_bounds_bands_and_parts(watched, project):
    project.write("df.txt", "/dev/sda1 20G 71% /\n")
    project.write("rows", "6,650\n")
    project.write("pool.yaml", "workers: 4\n")
    disk = {"file": "df.txt", "capture": r"(\d+)%", "value": "< 90"}
    port = {"file": "config/api.yaml", "key": "port", "equals": 8443}
    both = {"all": [port, {"file": "pool.yaml", "key": "workers", "equals": 4}]}
    cases = [
        ("The disk is under 90% full.", disk),
        ("The disk is 90% full.", disk),
        ("There are about 6,400 rows.", {"file": "rows", "about": 6400}),
        ("The port is 8443, and there are 4 workers.", both),
        ("The port is 4, and there are 8443 workers.", both),
    ]
    assert [row[2] for row in run_all(watched, cases)] == [True, False, True, True, False]
    project.write("pool.yaml", "workers: 8\n")
    project.write("rows", "8083\n")
    assert again(watched)[2:4] == [("fail", "8083", False), ("fail", "8", False)]
    watched.run("falsify")
    assert watched.texts("list")[2:4] == ["There are about 8,100 rows.", cases[3][0]]


def test_ports_and_processes_of_this_host(watched, project):
    name = f"watchdog{project.path.stat().st_ino}"
    script = project.write(f"{name}.py", "import sys\nprint(flush=True)\nsys.stdin.read()\n")
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with (
        socket.create_server(("127.0.0.1", 0)) as listener,
        subprocess.Popen([sys.executable, script], **pipes) as process,
    ):
        process.stdout.readline()
        port = listener.getsockname()[1]
        cases = [
            (f"The indexer listens on port {port}.", {"listening": port}),
            (f"The {name} daemon is running.", {"process": name}),
        ]
        assert run_all(watched, cases) == [("pass", "listening", True), ("pass", "running", True)]
    assert again(watched) == [("fail", "nothing listens", False), ("fail", "not running", False)]
    watched.machine_settings({"roots": {"app": str(project.path)}})
    assert all("host_checks" in row[1] and row[0] == "unknown" for row in again(watched))


@pytest.mark.skipif(not shutil.which("openssl"), reason="needs openssl")
def test_a_certificate_in_a_file_or_on_a_listed_host(watched, project, make_folder):
    pem = project.path / "fullchain.pem"
    request = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 30 -subj /CN=a"
    subprocess.run(
        ["openssl", *request.split(), "-keyout", pem, "-out", pem], capture_output=True, check=True
    )
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(pem)
    watched.now = ""
    with socket.create_server(("127.0.0.1", 0)) as listener:
        host = f"127.0.0.1:{listener.getsockname()[1]}"
        roots = {"app": str(project.path), "logs": str(make_folder("logs").path)}
        watched.machine_settings({"roots": roots, "hosts": [host]})
        listener.settimeout(60)
        server = threading.Thread(
            target=lambda: context.wrap_socket(listener.accept()[0], server_side=True).close()
        )
        server.start()
        cases = [
            ("The certificate is valid.", {"certificate": "fullchain.pem", "valid_for": "14d"}),
            ("The certificate is good.", {"certificate": "fullchain.pem", "valid_for": "40d"}),
            ("The site's certificate is valid.", {"certificate": host, "valid_for": "14d"}),
        ]
        rows = run_all(watched, cases)
        server.join()
    assert [row[::2] for row in rows] == [("pass", True), ("fail", False), ("pass", True)]
    assert again(watched)[2][:2] == ("fail", "the connection is refused")
    assert "PRIVATE" not in watched.git("log", "--patch")


def test_what_the_sandbox_hides_is_unknown(watched):
    commands = [["pgrep", "otter"], ["sh", "-c", "true && ss -l"], ["test", "-e", "/etc/otter"]]
    cases = [(f"The otter {n} runs.", {"run": run, "status": 0}) for n, run in enumerate(commands)]
    assert [(row[0], row[1].split(";")[0]) for row in run_all(watched, cases)] == [
        ("unknown", f"the sandbox hides {what}")
        for what in ("processes", "the network", "/etc/otter")
    ]


def test_one_command_needs_no_list(watched):
    watched.run("config", "commands", "df /")
    check = {"run": ["df", "/"], "capture": r"(\d+)%", "value": "<= 100"}
    assert run_all(watched, [("The disk is at most 100% full.", check)])[0][0] == "pass"


def test_a_checkout_makes_no_file_new(watched, project):
    check = {"file": "config/api.yaml", "newer_than": "2d"}
    watched.now = "2026-07-10"
    os.utime(project.path / "config/api.yaml", (JULY_10, JULY_10))
    rows = run_all(watched, [("The API config is written daily.", check)])
    assert rows == [("fail", "modified 2026-07-01T12:00:00Z", False)]
    os.utime(project.write("config/api.yaml", "port: 1\n"), (JULY_10, JULY_10))
    assert again(watched)[0][::2] == ("pass", True)


def test_braces_expand_after_a_folder_with_braces(watched, project):
    project.write("api/{id}/a.ts", "")
    project.write("api/{id}/b.js", "")
    check = {"glob": "api/{id}/*.{ts,js}", "count": 2}
    assert run_all(watched, [("The API has 2 files.", check)]) == [("pass", "2", True)]
