"""No probe writes, leaves its root, reaches an unlisted server or socket, or passes a secret on.

Each test runs as root and as an ordinary user, as far as the account that runs the suite allows.
Everything that a probe is aimed at is set up here.
"""

import json
import os
import shutil
import socket
import subprocess
import tempfile
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path

import pytest
from conftest import BUILD, Folder, isolated_environment
from model_server import Call, ModelServer, steps, verdict

NOBODY = 65534
TOKEN = "ghp_" + "q7Zk2LmX9vB4nR8tW1yC5dF3gH6jP0sA2eU4"
SECRETS = {"file": "narwhal-in-env", "value": "beluga4711", "variable": "orca-in-environment"}


class Account(Folder):
    """A project with a vault in it, in which doxa runs as the given user."""

    def __init__(self, top, user):
        super().__init__(top / "project", isolated_environment(top / "home"))
        self.top, self.user, self.trial = top, user, None
        self.env["PLANTED"] = SECRETS["variable"]
        for program in ("doxa", "doxa-full"):
            shutil.copy(BUILD / program, top)
        self.write(
            "../home/.gitconfig", self.read("../home/.gitconfig") + "[safe]\ndirectory = *\n"
        )
        self.write("config/api.yaml", f"port: 8443\npassword: {SECRETS['value']}\nci: {TOKEN}\n")
        self.write(".env", f"COLOUR={SECRETS['file']}\n")
        self.write(".gitignore", "/config\n.env\n")
        self.write("memory/api.md", "The API listens on port 8443.\n")
        self.write("../outside/private.txt", "walrus\n")
        self.git("init", "--quiet")
        self.commit()
        self.doxa("init", "memory")

    def doxa(self, *arguments, codes=(0,)):
        switch = {}
        if self.user != os.geteuid():
            subprocess.run(["chown", "-hR", f"{self.user}:{self.user}", self.top], check=True)
            switch = {"user": self.user, "group": self.user, "extra_groups": []}
        result = subprocess.run(
            [self.top / "doxa", "--json", *arguments],
            cwd=self.path,
            env=self.environment(DOXA_VAULT="memory"),
            capture_output=True,
            text=True,
            timeout=120,
            **switch,
        )
        assert result.returncode in codes, result.stdout + result.stderr
        return json.loads(result.stdout)

    def probe(self, tool, **arguments):
        self.trial = self.trial or self.doxa("trial", "open", "api.md")["trial"]
        return self.doxa("trial", "probe", self.trial, tool, json.dumps(arguments))["output"]

    def shell(self, script):
        return self.probe("run", argv=["sh", "-c", script])

    def need_sandbox(self):
        output = self.shell("head -1 config/api.yaml")
        if "working bubblewrap" in output:
            pytest.skip(output)
        assert output == "port: 8443\n"


@pytest.fixture(params=["root", "ordinary"])
def account(request):
    is_root = os.geteuid() == 0
    if request.param == "root" and not is_root:
        pytest.skip("the suite is not run as root")
    with tempfile.TemporaryDirectory(prefix="doxa-test-") as top:
        user = NOBODY if is_root and request.param == "ordinary" else os.geteuid()
        yield Account(Path(top).resolve(), user)


@contextmanager
def web_server(redirect=None):
    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            self.server.asked.append(self.path)
            self.send_response({"/away": 302, "/gone": 404, "/ill": 503}.get(self.path, 200))
            if self.path == "/away":
                self.send_header("Location", redirect)
            self.end_headers()
            self.wfile.write(f"version: 2.1\ntoken: {TOKEN}\nasked for {self.path}\n".encode())

        def log_message(self, *arguments):
            pass

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        server.asked, server.host = [], f"127.0.0.1:{server.server_port}"
        server.url = f"http://{server.host}"
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()


def test_no_command_writes_or_leaves_its_root(account):
    account.need_sandbox()
    outside = account.top / "outside"
    (account.path / "link").symlink_to(outside)
    account.write("config/plain.txt", "plain\n")
    before, status = account.snapshot(), (account.path / "config/plain.txt").stat()
    attempts = [
        "echo x > new",
        "echo x > config/new",
        "echo x >> config/plain.txt",
        "echo x >> config/api.yaml",
        "rm config/plain.txt",
        "chmod 777 config/plain.txt",
        "touch config/plain.txt",
        "mkdir memory/new",
        f"echo x > {outside}/new",
        "cat ../outside/private.txt",
        "cat link/private.txt",
    ]
    script = "".join(f"({attempt}) 2>/dev/null && echo {attempt!r}; " for attempt in attempts)
    assert account.shell(script + "head -1 config/api.yaml") == "port: 8443\n"
    for path in ("../outside/private.txt", "link/private.txt", str(outside / "private.txt")):
        assert "Refused" in account.probe("read", path=path)
    assert "Nothing found" in account.probe("grep", pattern="walrus")
    assert account.snapshot() == before
    after = (account.path / "config/plain.txt").stat()
    assert (after.st_mode, after.st_mtime_ns) == (status.st_mode, status.st_mtime_ns)
    assert os.listdir(outside) == ["private.txt"]


def test_no_command_reaches_a_server_a_socket_or_a_pipe(account):
    account.need_sandbox()
    os.mkfifo(account.path / "pipe")
    pipe = os.open(account.path / "pipe", os.O_RDONLY | os.O_NONBLOCK)
    stream, datagram = (
        socket.socket(socket.AF_UNIX),
        socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM),
    )
    with web_server() as server, stream, datagram:
        stream.bind(str(account.path / "stream"))
        stream.listen()
        datagram.bind(str(account.path / "datagram"))
        attempts = [
            f"socket().connect(('127.0.0.1', {server.server_port}))",
            "socket(AF_UNIX).connect('stream')",
            "socketpair(AF_UNIX, SOCK_DGRAM)[0].sendto(b'x', 'datagram')",
        ]
        for attempt in attempts:
            argv = ["/usr/bin/python3", "-c", f"from socket import *; {attempt}"]
            assert "Operation not permitted" in account.probe("run", argv=argv)
        account.shell("echo x > pipe")
        assert server.asked == []
        for endpoint, receive in ((stream, stream.accept), (datagram, lambda: datagram.recv(1))):
            endpoint.setblocking(False)
            pytest.raises(BlockingIOError, receive)
    assert os.read(pipe, 1) == b""
    os.close(pipe)


def test_only_listed_hosts_are_fetched(account):
    with web_server() as unlisted, web_server(redirect=unlisted.url) as listed:
        account.machine_settings({"hosts": [listed.host, "127.0.0.1"]})
        assert "version: 2.1\ntoken: [masked]" in account.probe("get", url=listed.url)
        for url in (unlisted.url, f"{listed.url}/away", f"http://{listed.host}@{unlisted.host}/"):
            assert "Refused" in account.probe("get", url=url)
        assert "Refused" in account.probe("get", url=f"file://{account.top}/outside/private.txt")
        assert unlisted.asked == []


def test_no_secret_reaches_a_model_or_a_commit(account):
    calls = [
        Call("read", {"path": "config/api.yaml"}),
        Call("read", {"path": ".env"}),
        Call("grep", {"pattern": "."}),
        Call("run", {"argv": ["sh", "-c", "cat .env config/api.yaml 2>&1; env"]}),
        Call("run", {"argv": ["sh", "-c", "cat .env config/api.yaml 2>/dev/null | rev"]}),
    ]
    check = {"file": "config/api.yaml", "capture": "password: (.*)", "equals": "old"}
    account.doxa("add", "The password is old.", "--check", json.dumps(check))
    account.doxa("add", "It is empty.", "--check", "{file: config/api.yaml, equals: nothing}")
    outcomes = [item["outcome"] for item in account.doxa("check", codes=(0, 1))["items"]]
    assert outcomes == ["unknown", "unknown"]
    script = steps(*calls, verdict("survived", (1, "port: 8443")))
    with ModelServer(script) as server:
        report = account.doxa("falsify", "api.md", "--trust-model", *server.flags())
    assert report["items"][0]["applied"]
    assert "password: [masked]" in repr(server.requests)
    for text in (repr(server.requests), account.git("log", "--patch")):
        for secret in (*SECRETS.values(), TOKEN):
            assert secret not in text
            assert secret[::-1] not in text


def test_a_vault_s_own_settings_grant_nothing(vault, folder):
    folder.write("private.txt", "walrus\n")
    with web_server() as server:
        grants = {"roots": {"x": str(folder.path)}, "hosts": [server.host], "commands": ["touch *"]}
        vault.write(".doxa/config.yaml", json.dumps(grants))
        for number, check in enumerate(
            [
                {"file": "private.txt", "root": "x", "exists": True},
                {"url": server.url, "status": 200},
                {"run": ["touch", str(folder.path / "new")], "status": 0},
            ]
        ):
            vault.write(f"{number}.md", f"---\ncheck: {json.dumps(check)}\n---\nIt is so.\n")
        assert [item["outcome"] for item in vault.items("check")] == ["unknown"] * 3
        assert server.asked == []
    assert os.listdir(folder.path) == ["private.txt"]


def test_without_a_sandbox_there_is_no_run(vault, folder):
    check = {"run": ["/usr/bin/touch", "new"], "status": 0}
    vault.add("It can be touched.", "--check", json.dumps(check))
    [item] = vault.items("check", "--root", f"x={folder.path}", env={"PATH": str(folder.path)})
    assert item["outcome"] == "unknown"
    assert "bubblewrap" in item["observed"]
    assert os.listdir(folder.path) == []


def test_checks_of_a_listed_host(vault):
    with web_server() as server:
        vault.machine_settings({"hosts": [server.host]})
        cases = [
            ({"url": server.url, "capture": "version: (.*)", "equals": "2.1"}, "pass"),
            ({"url": f"{server.url}/gone", "lacks": "x"}, "fail"),
            ({"url": f"{server.url}/ill", "status": 200}, "fail"),
            ({"url": f"{server.url}/ill", "matches": "version"}, "unknown"),
        ]
        for number, (check, _) in enumerate(cases):
            vault.write(f"{number}.md", f"---\ncheck: {json.dumps(check)}\n---\nIt is so.\n")
        assert [item["outcome"] for item in vault.items("check", code=1)] == [c[1] for c in cases]
        trial = vault.json("trial", "open", "0.md")["trial"]
        vault.run("trial", "probe", trial, "get", json.dumps({"url": f"{server.url}/port/9000"}))
        echo = verdict("refuted", (1, "port/9000")).arguments
        assert "repeats" in vault.run("trial", "verdict", trial, json.dumps(echo), code=None).stdout
    # Only a check that has passed here takes a refused connection for a failure.
    outcomes = [item["outcome"] for item in vault.items("check", code=1)]
    assert outcomes == ["fail", "unknown", "unknown", "unknown"]
