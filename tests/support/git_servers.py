"""A real sshd, and git's own HTTP backend, on loopback behind a line that can be cut."""

import base64
import contextlib
import getpass
import os
import select
import shutil
import socket
import socketserver
import subprocess
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest


@contextlib.contextmanager
def serving(server):
    thread = threading.Thread(target=server.serve_forever, kwargs={"poll_interval": 0.02})
    thread.start()
    try:
        yield server
    finally:
        server.shutdown()
        thread.join()
        server.server_close()


class Line(socketserver.ThreadingTCPServer):
    """Relays connections to `connect()`. It drops them once `budget` bytes have passed in all."""

    def __init__(self, connect):
        super().__init__(("127.0.0.1", 0), None)
        self.connect, self.budget, self.passed = connect, None, 0
        self.port = self.server_address[1]

    def finish_request(self, client, _):
        with self.connect() as server, contextlib.suppress(ConnectionError):
            while True:
                source = select.select([client, server], [], [])[0][0]
                data = source.recv(4096)
                if self.budget is not None:
                    data = data[: max(0, self.budget - self.passed)]
                if not data:
                    return
                self.passed += len(data)
                (server if source is client else client).sendall(data)


@contextlib.contextmanager
def over_ssh(remote):
    """Gives the line, the remote's address, and the settings that a clone needs."""
    sshd = shutil.which("sshd", path=f"{os.environ['PATH']}:/usr/sbin")
    if not sshd:
        pytest.skip("sshd is not installed")
    if os.geteuid() == 0:
        Path("/run/sshd").mkdir(exist_ok=True)  # its service would have made this
    keys = remote.path.with_name("ssh")
    keys.mkdir()
    for name in ("host", "user"):
        subprocess.run(
            ["ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", keys / name], check=True
        )
    (keys / "sshd").write_text(
        f"HostKey {keys}/host\nAuthorizedKeysFile {keys}/user.pub\nStrictModes no\nUsePAM no\n"
        f"PasswordAuthentication no\nKexAlgorithms curve25519-sha256\n"
        f"SetEnv HOME={remote.env['HOME']}\n"
    )
    (keys / "known").write_text(f"server {(keys / 'host.pub').read_text()}")
    (keys / "ssh").write_text(
        f"IdentityFile {keys}/user\nIdentitiesOnly yes\nIdentityAgent none\nHostKeyAlias server\n"
        f"UserKnownHostsFile {keys}/known\n"
    )

    @contextlib.contextmanager
    def connect():
        ours, theirs = socket.socketpair()
        command = [sshd, "-i", "-E", keys / "log", "-f", keys / "sshd"]
        with subprocess.Popen(command, stdin=theirs, stdout=theirs), ours:
            theirs.close()
            yield ours

    with serving(Line(connect)) as line:
        address = f"ssh://{getpass.getuser()}@127.0.0.1:{line.port}{remote.path}"
        yield line, address, {"core.sshCommand": f"ssh -F {keys}/ssh"}


class Backend(BaseHTTPRequestHandler):
    """Asks for a password, and hands each request to `git http-backend` as a web server does."""

    def do_POST(self):
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        if self.headers["Authorization"] != "Basic " + base64.b64encode(b"dana:open").decode():
            self.wfile.write(b'HTTP/1.0 401 Who\r\nWWW-Authenticate: Basic realm="git"\r\n\r\n')
            return
        path, _, query = self.path.partition("?")
        variables = {
            "GIT_PROJECT_ROOT": str(self.server.remote.path.parent),
            "GIT_HTTP_EXPORT_ALL": "1",
            "REMOTE_USER": "dana",
            "REQUEST_METHOD": self.command,
            "PATH_INFO": path,
            "QUERY_STRING": query,
            "CONTENT_TYPE": self.headers.get("Content-Type", ""),
            "HTTP_CONTENT_ENCODING": self.headers.get("Content-Encoding", ""),
            "HTTP_GIT_PROTOCOL": self.headers.get("Git-Protocol", ""),
        }
        environment = self.server.remote.environment(**variables)
        answer = subprocess.run(
            ["git", "http-backend"], input=body, env=environment, capture_output=True
        )
        length = len(answer.stdout.partition(b"\r\n\r\n")[2])
        with contextlib.suppress(ConnectionError):
            self.wfile.write(
                b"HTTP/1.0 200 OK\r\nContent-Length: %d\r\n%b" % (length, answer.stdout)
            )

    do_GET = do_POST


@contextlib.contextmanager
def over_http(remote):
    """The same for HTTP."""
    with serving(ThreadingHTTPServer(("127.0.0.1", 0), Backend)) as web:
        web.remote = remote
        with serving(Line(lambda: socket.create_connection(web.server_address))) as line:
            helper = "!f() { echo username=dana; echo password=open; }; f"
            address = f"http://127.0.0.1:{line.port}/{remote.path.name}"
            yield line, address, {"credential.helper": helper}
