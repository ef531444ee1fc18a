"""Vaults to measure on, and timing that gives every command the same share of a noisy machine."""

import importlib
import itertools
import json
import os
import random
import shutil
import statistics
import subprocess
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

Command = Sequence[str | Path]


class Skipped(Exception):
    """Says what is missing."""


def need_module(name: str) -> Any:
    try:
        return importlib.import_module(name)
    except ImportError:
        raise Skipped(f"the Python package {name} is not installed") from None


def need_program(name: str) -> str:
    if found := shutil.which(name):
        return found
    raise Skipped(f"{name} is not installed")


def table(*rows: Sequence[object]) -> None:
    for row in rows[0], ["---"] * len(rows[0]), *rows[1:]:
        print("| " + " | ".join(map(str, row)) + " |", flush=True)


@dataclass
class Cost:
    seconds: float
    cpu_seconds: float

    def __str__(self) -> str:
        return f"{self.seconds * 1000:,.1f} ms"


def interleave(rounds: int, *jobs: Callable[[int], Cost]) -> list[Cost]:
    """Each job's median, the jobs taking turns."""
    turns = [[job(number) for job in jobs] for number in range(rounds)]
    return [
        Cost(
            statistics.median(cost.seconds for cost in costs),
            statistics.median(cost.cpu_seconds for cost in costs),
        )
        for costs in zip(*turns, strict=True)
    ]


class Phrases:
    """Of made-up words, which are as unevenly common as real ones."""

    def __init__(self, seed: int) -> None:
        self.generator = random.Random(seed)
        syllables = [a + b for a in "bdfgklmnprstvz" for b in "aeiou"]
        self.words = [
            "".join(self.generator.choices(syllables, k=2 + rank % 2)) for rank in range(20000)
        ]
        self.shares = list(itertools.accumulate(1 / (rank + 5) for rank in range(len(self.words))))

    def __call__(self, length: int) -> str:
        words = self.generator.choices(self.words, cum_weights=self.shares, k=length)
        return " ".join(words).capitalize()


def generate(folder: Path, count: int) -> None:
    phrase = Phrases(1)
    generator = phrase.generator
    for number in range(count):
        claims = [
            f"- {phrase(generator.randint(5, 15))}.\n" for _ in range(generator.randint(1, 8))
        ]
        path = folder / f"{number % 100}/{number}.md"
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(f"# {phrase(3)}\n\n{''.join(claims)}")


def notes_in(folder: Path) -> list[Path]:
    found = (path.relative_to(folder) for path in folder.rglob("*.md") if path.is_file())
    return sorted(path for path in found if not any(part[0] == "." for part in path.parts))


def copy_notes(source: Path, destination: Path, notes: Sequence[Path]) -> None:
    for note in notes:
        (destination / note).parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(source / note, destination / note)


@dataclass
class Bench:
    doxa: Path
    work: Path
    source: Path | None
    count: int
    rounds: int
    size: int
    things: list[str]
    days: int

    @cached_property
    def env(self) -> dict[str, str]:
        """Without the user's settings, which could name another model or sign each commit."""
        self.work.mkdir(parents=True, exist_ok=True)
        (self.work / "gitconfig").write_text(
            "[user]\nname = bench\nemail = bench@example.org\n[gc]\nauto = 0\n"
        )
        env = {name: value for name, value in os.environ.items() if not name.startswith("DOXA_")}
        env.update(XDG_CONFIG_HOME=str(self.work), GIT_CONFIG_GLOBAL=str(self.work / "gitconfig"))
        return env

    @property
    def without_model(self) -> dict[str, str]:
        nowhere = str(self.work / "no-model")
        return {"HF_HUB_OFFLINE": "1", "HF_HUB_CACHE": nowhere, "XDG_CACHE_HOME": nowhere}

    def output(self, folder: Path, command: Command, text: str = "", **env: str) -> str:
        result = subprocess.run(
            command, cwd=folder, env=self.env | env, input=text, capture_output=True, text=True
        )
        if result.returncode:
            raise Skipped(f"{Path(command[0]).name} failed: {result.stderr.strip()[-300:]}")
        return result.stdout

    def ask(self, vault: Path, *arguments: str, text: str = "", **env: str) -> Any:
        return json.loads(self.output(vault, [self.doxa, "--json", *arguments], text, **env))

    def cost(self, folder: Path, command: Command, **env: str) -> Cost:
        """Of the whole process."""
        quiet, started = subprocess.DEVNULL, time.perf_counter()
        with subprocess.Popen(
            command, cwd=folder, env=self.env | env, stdin=quiet, stdout=quiet, stderr=quiet
        ) as process:
            _, status, usage = os.wait4(process.pid, 0)
            seconds = time.perf_counter() - started
        # 1 is a command that worked, and found something.
        if os.waitstatus_to_exitcode(status) not in (0, 1):
            raise SystemExit(f"{command} failed in {folder}")
        return Cost(seconds, usage.ru_utime + usage.ru_stime)

    def mebibytes(self, folder: Path, command: Command) -> float:
        """By GNU time, since a child of Python starts out with Python's own peak."""
        report = self.work / "peak"
        self.output(folder, [need_program("time"), "-f", "%M", "-o", report, *command])
        return int(report.read_text()) / 1024

    def make_vault(self, name: str, fill: Callable[[Path], None]) -> Path:
        vault = self.work / name
        if not (vault / ".doxa/config.yaml").exists():
            fill(vault)
            self.output(vault, ["git", "init", "--quiet"])
            self.output(vault, ["git", "add", "--all"])
            self.output(vault, ["git", "commit", "--quiet", "-m", "Add the notes"])
            self.output(vault, ["git", "gc", "--quiet"])
            self.output(vault, [self.doxa, "init"])
        return vault

    @cached_property
    def vault(self) -> Path:
        def fill(vault: Path) -> None:
            if self.source:
                copy_notes(self.source, vault, notes_in(self.source))
            else:
                generate(vault, self.count)

        return self.make_vault("notes", fill)

    @cached_property
    def claims(self) -> list[str]:
        """Up to 1,000 distinct ones, the same in every run."""
        items = self.ask(self.vault, "list")["items"]
        texts = sorted({item["text"] for item in items if not item["path"].startswith("memory/")})
        return random.Random(1).sample(texts, min(len(texts), 1000))
