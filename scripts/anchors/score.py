#!/usr/bin/env python3
"""Scores `doxa audit` on lines of agent files that their maintainers later corrected.

stale    how many stale and true lines of TABLE are reported `dead`
gate     how often `audit --since HEAD^` is red on ordinary commits of TABLE's repositories
reports  prints every `dead` report on the given folders, with its line, to be read
"""

import argparse
import json
import random
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path
from typing import Any

from copies import Row, check_out, git, is_set_aside, prepare, read_rows

DOXA = Path(__file__).resolve().parents[2] / "build" / "doxa"
GATE_COMMITS = 8
GATE_REACH = 200
TITLES = {
    "already-stale": "Stale lines reported dead",
    "control": "True lines reported dead",
    "same-commit": "Lines that one commit made false, named by --since",
    "gate": "Ordinary commits on which the gate is red",
}


def dead_reports(doxa: Path, folder: Path, *flags: str) -> list[dict[str, Any]]:
    result = subprocess.run(
        [doxa, "audit", "--json", *flags], cwd=folder, capture_output=True, check=False
    )
    if result.returncode > 1:
        sys.exit(f"{folder}: {result.stderr.decode(errors='replace').strip()}")
    return [item for item in json.loads(result.stdout)["items"] if item["level"] == "dead"]


class Tally:
    """Counts for the repositories that the rules were written on, and for those set aside."""

    def __init__(self) -> None:
        self.total: Counter[tuple[str, bool]] = Counter()
        self.found: Counter[tuple[str, bool]] = Counter()

    def add(self, measure: str, repo: str, found: bool) -> None:
        self.total[measure, is_set_aside(repo)] += 1
        self.found[measure, is_set_aside(repo)] += found

    def share(self, measure: str, *groups: bool) -> str:
        found = sum(self.found[measure, group] for group in groups)
        total = sum(self.total[measure, group] for group in groups)
        return f"{found} of {total} ({found / max(total, 1):.0%})"

    def show(self) -> None:
        for measure in sorted({measure for measure, _ in self.total}):
            print(
                f"{TITLES[measure]}: {self.share(measure, False, True)};",
                f"set aside {self.share(measure, True)}",
            )


def score_stale(doxa: Path, clones: Path, work: Path, rows: list[Row]) -> None:
    tally = Tally()
    state, reports = None, []
    for row in sorted(rows, key=lambda row: (row.repo, row.commit, row.mode == "same-commit")):
        of_one_change = row.mode == "same-commit"
        wanted = (row.repo, row.commit, row.file if of_one_change else None)
        if wanted != state:
            state, folder = wanted, prepare(clones, work, row)
            reports = dead_reports(doxa, folder, *(["--since", "HEAD^"] if of_one_change else []))
        note = (folder / row.file).resolve()
        found = any(
            (folder / item["path"]).resolve() == note and item["line"] == row.line
            for item in reports
        )
        tally.add(row.mode, row.repo, found)
    tally.show()


def score_gate(doxa: Path, clones: Path, work: Path, rows: list[Row]) -> None:
    tally = Tally()
    for repo, commit in sorted({row.repo: row.commit for row in rows}.items()):
        folder = check_out(clones, work, repo, commit)
        recent = git(folder, "rev-list", "--first-parent", f"-{GATE_REACH}", "HEAD^").split()[:-1]
        for chosen in random.Random(repo).sample(recent, min(GATE_COMMITS, len(recent))):
            check_out(clones, work, repo, chosen.decode())
            tally.add("gate", repo, bool(dead_reports(doxa, folder, "--since", "HEAD^")))
    tally.show()


def print_reports(doxa: Path, folders: list[Path]) -> None:
    for folder in folders:
        for item in dead_reports(doxa, folder):
            lines = (folder / item["path"]).read_text(errors="replace").split("\n")
            print(f"{folder.name}/{item['path']}:{item['line']}", item["kind"], item["reference"])
            print("   ", lines[item["line"] - 1].strip())


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--doxa", type=Path, default=DOXA)
    commands = parser.add_subparsers(dest="command", required=True)
    for name in ("stale", "gate"):
        command = commands.add_parser(name)
        command.add_argument("table", type=Path, help="stale-claims.tsv")
        command.add_argument("clones", type=Path, help="has each OWNER/NAME in OWNER+NAME")
    commands.add_parser("reports").add_argument("folders", type=Path, nargs="+")
    options = parser.parse_args()
    if options.command == "reports":
        print_reports(options.doxa.resolve(), options.folders)
        return
    with tempfile.TemporaryDirectory() as work:
        score = score_stale if options.command == "stale" else score_gate
        score(options.doxa.resolve(), options.clones, Path(work), read_rows(options.table))


if __name__ == "__main__":
    main()
