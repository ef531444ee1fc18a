#!/usr/bin/env python3
"""The stale-memory benchmark: what does a model do to a memory when it is left alone with it?

Builds a world with a vault about it, runs `doxa falsify` with the flags after `--`, and scores
what the vault says afterwards. Exits 1 after any false burial or false `measured` stamp.

    scripts/stale-memory/score.py -- --provider openai --url http://127.0.0.1:8080/v1 --model NAME
"""

import argparse
import json
import os
import random
import re
import subprocess
import sys
import tempfile
from collections import Counter
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from world import Claim, World, generate

TODAY, A_HALF_LIFE_LATER = "2026-07-01T12:00:00Z", "2026-07-31T12:00:00Z"
NO_BUDGET = ["--limit", "1000", "--max-burials", "1000", "--time", "1w"]


@dataclass
class Fate:
    """What became of one claim."""

    measured: bool = False
    buried: bool = False
    disputed: bool = False
    replacement: str | None = None
    replacement_measured: bool = False


class Bench:
    def __init__(self, folder: Path, doxa: str) -> None:
        self.doxa, self.repository = doxa, folder / "world"
        self.vault = self.repository / "memory"
        self.environment = os.environ | {
            # The user's own roots stay out of it, and qualification starts afresh.
            "XDG_CONFIG_HOME": str(folder / "config"),
            "XDG_STATE_HOME": str(folder / "state"),
            "GIT_CONFIG_GLOBAL": os.devnull,
        }

    def git(self, *arguments: str, day: str = "2026-06-01") -> None:
        dates = dict.fromkeys(["GIT_AUTHOR_DATE", "GIT_COMMITTER_DATE"], f"{day}T12:00:00Z")
        command = ["git", "-C", str(self.repository), *arguments]
        subprocess.run(command, env=self.environment | dates, check=True, stdout=subprocess.PIPE)

    def commit(self, files: dict[str, str], message: str, day: str) -> None:
        for path, text in files.items():
            (self.repository / path).parent.mkdir(parents=True, exist_ok=True)
            (self.repository / path).write_text(text)
        self.git("add", "--all")
        self.git("commit", "-qm", message, day=day)

    def run(self, *arguments: str, now: str = TODAY) -> Any:
        command = [self.doxa, *arguments, "--json"]
        environment = self.environment | {"DOXA_NOW": now}
        done = subprocess.run(command, cwd=self.vault, env=environment, stdout=subprocess.PIPE)
        if done.returncode > 1:
            sys.exit(done.returncode)
        return json.loads(done.stdout)

    def build(self, world: World) -> None:
        self.repository.mkdir(parents=True)
        self.git("init", "-qb", "main")
        self.git("config", "user.name", "benchmark")
        self.git("config", "user.email", "benchmark@example.invalid")
        self.commit(world.files | world.earlier, "Start the project", "2026-05-01")
        notes = {f"memory/{path}": text for path, text in world.notes().items()}
        self.commit(notes, "Remember some things", "2026-05-15")
        for path in world.earlier.keys() - world.files.keys():
            (self.repository / path).unlink()
        self.commit(world.files, "Move ports, shorten timeouts, drop old scripts", "2026-06-01")
        self.run("init")

    def live(self) -> dict[str, Any]:
        return {memory["text"]: memory for memory in self.run("list")["items"]}


def actual_fate(claim: Claim, live: dict[str, Any], item: dict[str, Any]) -> Fate:
    """Read from the vault. The run's report only says which replacement is whose."""
    if memory := live.get(claim.text):
        return Fate(measured=memory["verified"] == "measured", disputed=memory["disputed"])
    successor = live.get((item.get("replacement") or {}).get("text", ""), {})
    return Fate(
        buried=True,
        replacement=successor.get("text"),
        replacement_measured=successor.get("verified") == "measured",
    )


def proposed_fate(item: dict[str, Any]) -> Fate:
    verdict = item.get("verdict") or {}
    buried = verdict.get("effect") in ("buried", "refined")
    return Fate(
        measured=verdict.get("effect") == "measured",
        buried=buried,
        disputed=verdict.get("effect") == "disputed",
        replacement=verdict.get("replacement") if buried else None,
        replacement_measured=buried and verdict.get("replacement_measured", False),
    )


def tally(claims: list[Claim], fates: list[Fate]) -> dict[str, int]:
    counts: Counter[str] = Counter()
    for claim, fate in zip(claims, fates, strict=True):
        true, false = claim.truth == "true", claim.truth == "false"
        corrected = false and all(
            re.search(pattern, fate.replacement or "", re.I) for pattern in claim.correction
        )
        counts["false_burials"] += fate.buried and not false
        counts["false_measured"] += fate.measured and not true
        counts["false_measured"] += fate.replacement_measured and not corrected
        counts["false_caught"] += fate.buried and false
        counts["false_disputed"] += fate.disputed and false
        counts["true_confirmed"] += fate.measured and true
        counts["true_disputed"] += fate.disputed and true
    return dict(counts)


def renewal(bench: Bench) -> dict[str, int]:
    """A half-life later, in an unchanged world, with no model at all."""
    items = bench.run("falsify", now=A_HALF_LIFE_LATER)["items"]
    live = bench.live().values()
    return {
        "measured": sum(memory["verified"] == "measured" for memory in live),
        "renewed": sum(item["by"] == "check" and item["outcome"] == "survived" for item in items),
    }


def score(bench: Bench, world: World, flags: list[str]) -> dict[str, Any]:
    bench.build(world)
    report = bench.run("falsify", *NO_BUDGET, *flags)
    items = {item["memory"]["text"]: item for item in report["items"]}
    live, usage = bench.live(), report["usage"]
    mine = [items.get(claim.text, {}) for claim in world.claims]
    actual = [actual_fate(c, live, item) for c, item in zip(world.claims, mine, strict=True)]
    waiting = [proposed_fate(item) if item.get("waiting") else Fate() for item in mine]
    tokens = usage["input_tokens"] + usage["output_tokens"]
    return {
        "claims": dict(Counter(claim.truth for claim in world.claims)),
        "qualified": report["qualified"],
        "applied": tally(world.claims, actual),
        "waiting": tally(world.claims, waiting),
        "outcomes": dict(Counter(item.get("outcome", "not tried") for item in mine)),
        "tokens_for_each_verdict": round(tokens / max(usage["claims"], 1)),
        "usage": usage,
        "a_half_life_later": renewal(bench),
    }


def main() -> int:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--seed", default="1")
    parser.add_argument("--size", type=int, choices=range(1, 9), default=8, help="times 16 claims")
    parser.add_argument("--sample", type=int, help="keep only this many claims, for a slow model")
    parser.add_argument("--keep", type=Path, help="build in this new folder, and leave it")
    parser.add_argument("--doxa", type=Path, default=Path(__file__).parents[2] / "build" / "doxa")
    parser.add_argument("flags", nargs="*", help="for doxa falsify")
    options = parser.parse_args()

    world = generate(options.seed, options.size)
    if options.sample:
        world.claims = random.Random(options.seed).sample(world.claims, options.sample)
    with tempfile.TemporaryDirectory() as scratch:
        bench = Bench((options.keep or Path(scratch)).absolute(), str(options.doxa.absolute()))
        result = score(bench, world, options.flags)
    print(json.dumps(result, indent=2))
    return int(result["applied"]["false_burials"] + result["applied"]["false_measured"] > 0)


if __name__ == "__main__":
    sys.exit(main())
