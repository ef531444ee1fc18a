#!/usr/bin/env python3
"""Scores the queue: how many stale claims are disputed or near its head, 15 days after `init`.

scripts/anchors/score_queue.py stale-claims.tsv CLONES WORK
"""

import argparse
import json
from collections import Counter
from itertools import groupby
from pathlib import Path
from typing import Any

from adopted import DOXA, Adopted, claim_at
from copies import Row, check_out, is_set_aside, read_rows

HEAD_OF_QUEUE = 20


def state_of(row: Row) -> tuple[str, str]:
    return row.repo, row.commit


def standing(vault: Adopted, row: Row, queue: list[Any]) -> str:
    disputed = [item for item in queue if item["why_due"] == "disputed"]
    others = [item for item in queue if item["why_due"] != "disputed"]
    if claim_at(vault.folder, disputed, row):
        return "disputed"
    if claim_at(vault.folder, others[:HEAD_OF_QUEUE], row):
        return "next 20"
    return "further down" if claim_at(vault.folder, others, row) else "not due"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("table", type=Path)
    parser.add_argument("clones", type=Path)
    parser.add_argument("work", type=Path, help="a scratch folder for the working copies")
    parser.add_argument("--doxa", type=Path, default=DOXA)
    parser.add_argument("--only", choices=["seen", "unseen"])
    options = parser.parse_args()

    rows = [row for row in read_rows(options.table) if row.mode == "already-stale"]
    counts: dict[str, Counter[str]] = {"seen": Counter(), "unseen": Counter()}
    for (repo, commit), group in groupby(sorted(rows, key=state_of), state_of):
        part = "unseen" if is_set_aside(repo) else "seen"
        if options.only not in (None, part):
            continue
        folder = check_out(options.clones, options.work, repo, commit)
        vault = Adopted(folder, options.work / "home", options.doxa)
        vault.adopt()
        queue = vault.run("due", days_later=15)["items"]
        counts[part].update(standing(vault, row, queue) for row in group)
    print(json.dumps(counts, indent=2))


if __name__ == "__main__":
    main()
