"""A bare client of `doxa mcp`, for what the official one would never send."""

import itertools
import json
import subprocess
from pathlib import Path

from conftest import DOXA

META = "io.modelcontextprotocol/"


def stateless(revision="2026-07-28"):
    return {"_meta": {META + "protocolVersion": revision, META + "clientCapabilities": {}}}


class Connection:
    """On leaving a `with`, the server must exit cleanly, having said nothing unasked."""

    def __init__(self, folder, *flags, revision="2025-11-25", name="tester", env=None, prefix=()):
        self.process = subprocess.Popen(
            [*prefix, DOXA, "mcp", *map(str, flags)],
            cwd=folder.path,
            env=folder.environment(**(env or {})),
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
        )
        self.ids = itertools.count(1)
        if revision:
            self.greeting = self.ask(
                "initialize", protocolVersion=revision, capabilities={}, clientInfo={"name": name}
            )["result"]
            self.send({"jsonrpc": "2.0", "method": "notifications/initialized"})

    def __enter__(self):
        return self

    def __exit__(self, failure, *_):
        if failure:
            self.process.kill()
        rest, _ = self.process.communicate(timeout=120)
        assert failure or (rest, self.process.returncode) == (b"", 0)

    def send(self, message):
        line = message if isinstance(message, bytes) else json.dumps(message).encode()
        self.process.stdin.write(line + b"\n")
        self.process.stdin.flush()

    def exchange(self, message):
        self.send(message)
        return json.loads(self.process.stdout.readline().decode())

    def ask(self, method, **parameters):
        number = next(self.ids)
        answer = self.exchange(
            {"jsonrpc": "2.0", "id": number, "method": method, "params": parameters}
        )
        assert (answer["jsonrpc"], answer["id"]) == ("2.0", number)
        return answer

    def result(self, tool, **arguments):
        return self.ask("tools/call", name=tool, arguments=arguments)["result"]

    def succeed(self, tool, **arguments):
        result = self.result(tool, **arguments)
        assert not result["isError"], result["content"]
        return result

    def json(self, tool, **arguments):
        return self.succeed(tool, **arguments)["structuredContent"]

    def text(self, tool, **arguments):
        return self.succeed(tool, **arguments)["content"][0]["text"]

    def refusal(self, tool, **arguments):
        result = self.result(tool, **arguments)
        assert result["isError"], result["content"]
        return result["content"][0]["text"]

    def add(self, text, **arguments):
        return self.json("add", text=text, **arguments)["memory"]

    def found(self, query, **arguments):
        return [item["text"] for item in self.json("search", query=query, **arguments)["items"]]

    def about(self, name):
        return Path(f"/proc/{self.process.pid}/{name}")

    def descriptors(self):
        return sorted(str(link.readlink()) for link in self.about("fd").iterdir())

    def watches(self):
        return sum(info.read_text().count("inotify wd:") for info in self.about("fdinfo").iterdir())

    def kibibytes(self):
        """Without mapped files, which the kernel may take back."""
        return int(self.about("status").read_text().split("RssAnon:")[1].split()[0])
