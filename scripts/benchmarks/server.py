"""`doxa mcp` on 100,000 notes: from writing a request to having read its answer."""

import itertools
import json
import re
import subprocess
import time
from collections import Counter
from collections.abc import Callable
from pathlib import Path
from typing import Any

from .harness import Bench, Cost, copy_notes, generate, interleave, need_program, notes_in, table
from .speed import HEADER, compared

NOTES = 100_000


def large_vault(bench: Bench) -> Path:
    """Copies of the notes, the last one cut short, with no history and no vectors."""
    vault = bench.work / "hundred-thousand"
    if not (vault / ".doxa/config.yaml").exists():
        if bench.source:
            notes = notes_in(bench.source)
            for copy, done in enumerate(range(0, NOTES, len(notes))):
                copy_notes(bench.source, vault / f"copy-{copy}", notes[: NOTES - done])
        else:
            generate(vault, NOTES)
        bench.output(vault, ["git", "init", "--quiet"])
        (vault / ".doxa").mkdir()
        (vault / ".doxa/config.yaml").write_text("format: 1\n")
    bench.ask(vault, "search", "--keyword", "index")
    return vault


def kinds_of_query(vault: Path) -> dict[str, list[str]]:
    """From an even sample of the notes. A word's rank is by the number of notes that hold it."""
    texts = [(vault / note).read_text(errors="replace") for note in notes_in(vault)[::47]]
    counts = Counter(
        word for text in texts for word in sorted(set(re.findall(r"\b[a-z]{4,}\b", text.lower())))
    )
    ranked = [word for word, _ in counts.most_common()]
    phrases = (re.search(r"[A-Za-z]{4,}( [A-Za-z]{3,}){1,3}", t[len(t) // 2 :]) for t in texts[::9])
    return {
        "One of the rarest words": ranked[-30:],
        "A phrase from the notes": list(dict.fromkeys(m[0] for m in phrases if m)),
        "One of the 30 commonest words": ranked[:30],
        "Three of the 30 commonest words": [" ".join(ranked[at:30:10]) for at in range(10)],
    }


class Server:
    def __init__(self, process: subprocess.Popen[bytes]) -> None:
        self.process, self.ids = process, itertools.count()

    def cpu_seconds(self) -> float:
        clock = (~self.process.pid << 3) | 2  # Linux's name for a process's CPU clock
        return time.clock_gettime(clock)

    def ask(self, method: str, **parameters: Any) -> Cost:
        assert self.process.stdin
        assert self.process.stdout
        request = {"jsonrpc": "2.0", "id": next(self.ids), "method": method, "params": parameters}
        used, started = self.cpu_seconds(), time.perf_counter()
        self.process.stdin.write(json.dumps(request).encode() + b"\n")
        self.process.stdin.flush()
        answer = json.loads(self.process.stdout.readline())
        cost = Cost(time.perf_counter() - started, self.cpu_seconds() - used)
        if "error" in answer or answer["result"].get("isError"):
            raise SystemExit(f"{request} failed: {answer}")
        return cost

    def search(self, query: str) -> Cost:
        return self.ask("tools/call", name="search", arguments={"query": query, "keyword": True})

    def mebibytes(self) -> float:
        status = Path(f"/proc/{self.process.pid}/status").read_text()
        return int(status.split("VmHWM:")[1].split()[0]) / 1024


def against_grep(bench: Bench) -> None:
    grep, vault = need_program("rg"), large_vault(bench)
    kinds, edited = kinds_of_query(vault), vault / "edited.md"

    def row(name: str, queries: list[str], search: Callable[[str], Cost]) -> list[object]:
        def pattern(number: int) -> str:
            query = queries[number % len(queries)]
            return query.replace(" ", "|") if name.startswith("Three") else query

        ours, theirs = interleave(
            bench.rounds,
            lambda number: search(queries[number % len(queries)]),
            lambda number: bench.cost(vault, [grep, "-li", pattern(number), "."]),
        )
        return compared(name, ours, "`rg -li`", theirs)

    def search_after_edit(query: str) -> Cost:
        edited.write_text(f"Run {time.time_ns()} was timed.\n")
        return server.search(query)

    bench.cost(vault, [grep, "-li", "e", "."])  # so that the notes are in memory
    pipe = subprocess.PIPE
    with subprocess.Popen(
        [bench.doxa, "mcp"], cwd=vault, env=bench.env, stdin=pipe, stdout=pipe
    ) as process:
        server = Server(process)
        handshake = server.ask("initialize", protocolVersion="2025-11-25", capabilities={})
        first = server.search("index")
        rows = [row(name, queries, server.search) for name, queries in kinds.items()]
        rows.append(
            row("A phrase, just after an edit", kinds["A phrase from the notes"], search_after_edit)
        )
        peak = server.mebibytes()
    edited.unlink()
    print(f"{NOTES:,} notes. Handshake {handshake}, first search {first}, peak {peak:.0f} MiB.\n")
    table(HEADER, *rows)
