#!/usr/bin/env python3
"""Scores `doxa audit` against labelled references, and times it beside `git log`.

LABELS has the tab-separated columns repo, commit, file, line, reference and label (dead or fine).
CLONES holds a full clone of each OWNER/NAME in the folder OWNER+NAME, checked out at its commit.
"""

import argparse
import csv
import json
import resource
import subprocess
import sys
from collections import Counter
from pathlib import Path

DOXA = Path(__file__).resolve().parents[2] / "build" / "doxa"
# The least that git itself must do to learn what was ever removed.
PEER = ["git", "log", "--first-parent", "--no-renames", "--diff-filter=D", "--name-only"]
RUNS = 3


def processor_seconds() -> float:
    used = resource.getrusage(resource.RUSAGE_CHILDREN)
    return used.ru_utime + used.ru_stime


def run(command: list[str], folder: Path) -> tuple[bytes, float]:
    """The command's output, and the least processor time of a few runs."""
    times = []
    for _ in range(RUNS):
        start = processor_seconds()
        result = subprocess.run(command, cwd=folder, capture_output=True, check=False)
        times.append(processor_seconds() - start)
        if result.returncode > 1:
            sys.exit(f"{folder}: {result.stderr.decode(errors='replace').strip()}")
    return result.stdout, min(times)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("labels", type=Path)
    parser.add_argument("clones", type=Path)
    options = parser.parse_args()
    with options.labels.open(encoding="utf-8") as file:
        rows = list(csv.DictReader(file, delimiter="\t"))
    labels = {(r["repo"], r["file"], int(r["line"]), r["reference"]): r["label"] for r in rows}
    reported: Counter[str] = Counter()
    ours = theirs = 0.0
    for repo, commit in sorted({(row["repo"], row["commit"]) for row in rows}):
        folder = options.clones / repo.replace("/", "+")
        if run(["git", "rev-parse", "HEAD"], folder)[0].decode().strip() != commit:
            sys.exit(f"{folder} is not at {commit}")
        output, seconds = run([str(DOXA), "audit", "--json"], folder)
        ours += seconds
        theirs += run(PEER, folder)[1]
        for item in json.loads(output)["items"]:
            if item["level"] == "dead":
                place = (repo, item["path"], item["line"], item["reference"])
                label = labels.get(place, "unlabelled")
                reported[label] += 1
                print(label, *place, sep="\t")
    dead = list(labels.values()).count("dead")
    print(f"right: {reported['dead']} of {reported.total()} reports")
    print(f"found: {reported['dead']} of {dead} labelled dead")
    print(f"processor time: {ours:.2f} s, {ours / theirs:.1f} times that of git log")


if __name__ == "__main__":
    main()
