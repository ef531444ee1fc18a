"""`doxa lsp` while a note is typed in, and `doxa import` of many memories."""

import json
import shutil
import subprocess
import time
import uuid
from collections import Counter
from pathlib import Path
from typing import Any

from .harness import Bench, Cost, Phrases, interleave, need_program, table
from .server import Server

ITEMS = 10_000
CAPABILITIES = {
    "textDocument": {
        "codeAction": {
            "codeActionLiteralSupport": {},
            "dataSupport": True,
            "resolveSupport": {"properties": ["edit"]},
        }
    }
}


class Editor(Server):
    def send(self, **message: Any) -> None:
        assert self.process.stdin
        body = json.dumps({"jsonrpc": "2.0", **message}).encode()
        self.process.stdin.write(b"Content-Length: %d\r\n\r\n%s" % (len(body), body))
        self.process.stdin.flush()

    def await_message(self, key: str) -> None:
        assert self.process.stdout
        while True:
            length = int(self.process.stdout.readline().split(b":")[1])
            message = json.loads(self.process.stdout.read(length + 2))
            if "error" in message:
                raise SystemExit(f"doxa lsp failed: {message}")
            if key in message:
                return

    def timed(self, awaited: str, **message: Any) -> Cost:
        used, started = self.cpu_seconds(), time.perf_counter()
        self.send(**message)
        self.await_message(awaited)
        return Cost(time.perf_counter() - started, self.cpu_seconds() - used)

    def ask(self, method: str, **parameters: Any) -> Cost:
        return self.timed("result", id=next(self.ids), method=method, params=parameters)


def type_in(editor: Editor, rounds: int, note: Path, line: int) -> list[Cost]:
    """Each letter goes at the end of a claim's line."""
    named, here = {"uri": note.as_uri()}, {"line": line - 1, "character": 10**6}
    span = {"start": here, "end": here}

    def change(_: int) -> Cost:
        document = {**named, "version": next(editor.ids)}
        changes = {"textDocument": document, "contentChanges": [{"range": span, "text": "x"}]}
        return editor.timed("method", method="textDocument/didChange", params=changes)

    opened = {"textDocument": {**named, "version": 0, "text": note.read_text(errors="replace")}}
    editor.timed("method", method="textDocument/didOpen", params=opened)
    return interleave(
        rounds,
        lambda _: editor.ask("textDocument/completion", textDocument=named, position=here),
        change,
        lambda _: editor.ask("textDocument/hover", textDocument=named, position=here),
        lambda _: editor.ask("textDocument/codeAction", textDocument=named, range=span),
    )


def typing(bench: Bench) -> None:
    vault, pipe = bench.vault, subprocess.PIPE
    claims = bench.ask(vault, "list")["items"]
    bench.cost(vault, [bench.doxa, "conflicts"])
    sizes = Counter(claim["path"] for claim in claims).most_common()
    rows = []
    with subprocess.Popen([bench.doxa, "lsp"], env=bench.env, stdin=pipe, stdout=pipe) as process:
        editor = Editor(process)
        editor.ask("initialize", capabilities=CAPABILITIES)
        for path, count in sizes[len(sizes) // 2], sizes[0]:
            line = [claim["line"] for claim in claims if claim["path"] == path][count // 2]
            costs = type_in(editor, bench.rounds, vault / path, line)
            rows.append([f"{count:,}", *(f"{cost.cpu_seconds * 1000:.1f} ms" for cost in costs)])
        print(
            f"CPU time, in a vault of {len(claims):,} claims. Peak {editor.mebibytes():.0f} MiB.\n"
        )
    table(["Claims in the note", "Completion", "Diagnostics", "Hover", "Listing actions"], *rows)


def importing(bench: Bench) -> None:
    vault, listing, report = (bench.work / name for name in ("imported", "mem0.json", "usage"))
    phrase = Phrases(1)
    items = [
        {"id": str(uuid.UUID(int=at)), "memory": phrase(7), "user_id": f"user{at % 50}"}
        for at in range(ITEMS)
    ]

    def row(name: str) -> list[str]:
        listing.write_text(json.dumps({"results": items}))
        timer: list[str | Path] = [need_program("time"), "-f", "%U %S %M", "-o", report]
        bench.output(vault, [*timer, bench.doxa, "import", listing])
        user, system, peak = map(float, report.read_text().split())
        return [name, f"{user + system:.1f} s", f"{peak / 1024:.0f} MiB"]

    shutil.rmtree(vault, ignore_errors=True)
    vault.mkdir(parents=True)
    bench.output(vault, [bench.doxa, "init"])
    table([f"{ITEMS:,} items of mem0", "CPU time", "Peak"], row("Imported"), row("Imported again"))
