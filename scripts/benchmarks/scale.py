"""What ten times as much of one thing costs each command, by processor time and by memory."""

import hashlib
import json
import shutil
import statistics
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from .harness import Bench, Phrases, generate, need_program, table

TODAY, LONG_AGO = "2026-07-01", "2026-01-01"
FIRST_COMMIT = 1_700_000_000
TARGET = "target.md"
OLD_STAMP = f" <!-- doxa {{verified: measured, verified_date: {LONG_AGO}, evidence: seen}} -->"
# A command that takes longer than this is run once.
QUICK_SECONDS = 0.3


@dataclass
class Subject:
    """A vault, which has no embedding model: encoding is linear, and would hide the rest."""

    bench: Bench
    vault: Path
    size: int

    def measure(self, *arguments: str, now: str = TODAY) -> tuple[float, float]:
        """Processor seconds, and mebibytes."""
        peak = self.bench.work / "peak"
        command = [need_program("time"), "-q", "-f", "%M", "-o", str(peak), str(self.bench.doxa)]
        env = {"DOXA_NOW": now, **self.bench.without_model}
        cost = self.bench.cost(self.vault, [*command, *arguments], **env)
        return cost.cpu_seconds, int(peak.read_text()) / 1024

    def write(self, name: str, text: str) -> None:
        (self.vault / name).parent.mkdir(parents=True, exist_ok=True)
        with (self.vault / name).open("a") as file:
            file.write(text)

    def batch(self, lines: list[dict[str, str]]) -> str:
        path = self.bench.work / "batch.jsonl"
        path.write_text("".join(json.dumps(line) + "\n" for line in lines))
        return str(path)

    def git(self, *arguments: str, text: str = "") -> None:
        self.bench.output(self.vault, ["git", *arguments], text)


def many_notes(subject: Subject) -> list[dict[str, str]]:
    """One in ten has a stamp that was written by hand, and has gone stale."""
    generate(subject.vault, subject.size)
    phrase = Phrases(2)
    for number in range(0, subject.size, 10):
        subject.write(f"{number % 100}/{number}.md", f"- {phrase(8)}.{OLD_STAMP}\n")
    return [{"text": f"{phrase(8)}."} for _ in range(subject.size // 4)]


def many_claims(subject: Subject) -> list[dict[str, str]]:
    phrase = Phrases(1)
    claims = (f"- {phrase(8)}.{'' if at % 10 else OLD_STAMP}\n" for at in range(subject.size))
    subject.write(TARGET, "".join(claims))
    return [{"text": f"{phrase(8)}.", "to": TARGET} for _ in range(subject.size // 10)]


def many_entries(subject: Subject) -> list[dict[str, str]]:
    """All in the ledger of the claim that the other commands are about."""
    subject.measure("init", "--as", "notes")
    subject.measure("stamp", f"{TARGET}:1", "claimed")
    [ledger] = subject.vault.glob(".doxa/ledger/*/*.jsonl")
    entry = json.loads(ledger.read_text().splitlines()[-1])
    result = entry.pop("result")
    del entry["id"]
    with ledger.open("a") as file:
        for number in range(subject.size):
            entry |= {"order": entry["order"] + 1, "evidence": f"log/{number}"}
            sealed = json.dumps(entry, sort_keys=True, separators=(",", ":")).encode()
            entry_id = hashlib.sha256(sealed).hexdigest()[:16]
            print(json.dumps({**entry, "id": entry_id, "result": result}), file=file)
    return []


def many_commits(subject: Subject) -> list[dict[str, str]]:
    """Each rewrites one claim of 100 notes, and a claim in each is as old as the first."""
    phrase, stream = Phrases(1), []
    notes = [[f"- {phrase(8)}.\n" for _ in range(8)] for _ in range(100)]
    for number in range(subject.size):
        claims = notes[number % len(notes)]
        claims[1 + number % 7] = f"- {phrase(8)}.\n"
        stream.append(
            f"commit refs/heads/main\ncommitter b <b@example.org> {FIRST_COMMIT + number} +0000\n"
            f"data 4\nEdit\nM 644 inline {number % len(notes)}.md\n"
            f"data {len(''.join(claims))}\n{''.join(claims)}\n"
        )
    subject.git("fast-import", "--quiet", text="".join(stream))
    subject.git("reset", "--quiet", "--hard")
    return []


def many_copies(subject: Subject) -> list[dict[str, str]]:
    """One copy of some notes, or ten."""
    for copy in range(max(1, subject.size // subject.bench.size)):
        generate(subject.vault / f"copy-{copy}", subject.bench.size // 5)
    return []


Filler = Callable[[Subject], list[dict[str, str]]]
KINDS: dict[str, Filler] = {
    "Notes": many_notes,
    "Claims": many_claims,
    "Entries": many_entries,
    "Commits": many_commits,
    "Copies": many_copies,
}


def run_everything(bench: Bench, fill: Filler, size: int) -> dict[str, tuple[float, float]]:
    subject = Subject(bench, bench.work / f"{fill.__name__}-{size}", size)
    shutil.rmtree(subject.vault, ignore_errors=True)
    subject.write(TARGET, "- The API listens on port 8443.\n- Backups run at night.\n")
    subject.git("init", "--quiet", "--initial-branch=main")
    batch = fill(subject)
    subject.git("add", "--all")
    subject.git("commit", "--quiet", "-m", "Add the notes")
    subject.git("gc", "--quiet")
    costs: dict[str, tuple[float, float]] = {}

    def once(name: str, *arguments: str, now: str = TODAY) -> None:
        costs[name] = subject.measure(*(arguments or name.split()), now=now)

    def often(name: str, *arguments: str, before: Callable[[], None] = lambda: None) -> None:
        """`#` in an argument stands for the number of the run."""
        runs: list[tuple[float, float]] = []
        while len(runs) < 3 and (not runs or runs[0][0] < QUICK_SECONDS):
            before()
            words = (word.replace("#", str(len(runs))) for word in arguments or [name])
            runs.append(subject.measure(*words))
        costs[name] = statistics.median(run[0] for run in runs), max(run[1] for run in runs)

    if not (subject.vault / ".doxa").exists():
        once("init", "init", "--as", "notes")
    once("index, from nothing", "index", "--keyword", "--rebuild")
    once("conflicts, from nothing", "conflicts")
    if batch:
        once("add --batch", "add", "--batch", subject.batch(batch))
    subject.git("gc", "--quiet")  # or only the larger vault would be packed by the job
    once("decay, the first", "decay")
    often("search", "search", "which port does the API listen on")
    for name in "list", "status", "due", "lint", "conflicts", "decay":
        often(name)
    often("why", "why", f"{TARGET}:1")
    often("log", "log", f"{TARGET}:1")
    often("add", "add", "Run # was timed.")
    often("add --to", "add", "--to", TARGET, "Step # was timed.")
    often("stamp", "stamp", f"{TARGET}:1", "measured", "--evidence", "run/#")
    often("commit", before=partial(subject.write, TARGET, "- It was edited by hand.\n"))
    lines = (subject.vault / TARGET).read_text().splitlines(keepends=True)
    (subject.vault / TARGET).write_text("".join(lines[: len(lines) * 49 // 50 + 1]))
    once("commit, of deletions", "commit")
    return costs


def compared(small: tuple[float, float], large: tuple[float, float]) -> str:
    seconds, peak = large
    return f"{seconds / small[0]:.1f} ({seconds:.2f} s), {peak / small[1]:.1f} ({peak:.0f} MiB)"


def each_thing(bench: Bench) -> None:
    size = bench.size
    columns: dict[str, dict[str, str]] = {}
    for kind, fill in KINDS.items():
        if bench.things and kind.lower() not in bench.things:
            continue
        small, large = (run_everything(bench, fill, count) for count in (size, 10 * size))
        columns[kind] = {name: compared(small[name], large[name]) for name in large}
    names = list(dict.fromkeys(name for column in columns.values() for name in column))
    print(f"{10 * size:,} against {size:,}: the ratio by processor time, then by memory.\n")
    table(
        ["Command", *columns],
        *([name, *(column.get(name, "") for column in columns.values())] for name in names),
    )
