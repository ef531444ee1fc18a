#!/usr/bin/env python3
"""Scores the queue: how many stale claims are disputed or near its head, 15 days after `init`.

    scripts/anchors/score_queue.py TABLE CLONES WORK

TABLE has the columns of stale-claims.tsv, and only its already-stale rows count.
"""

import argparse
from collections import Counter
from itertools import groupby
from pathlib import Path
from typing import Any

from adopted import DOXA, Adopted, claim_at
from copies import Row, check_out, read_rows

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
    parser.add_argument("--verbose", action="store_true", help="print where each row stands")
    options = parser.parse_args()

    rows = [row for row in read_rows(options.table) if row.mode == "already-stale"]
    counts: Counter[str] = Counter()
    for (repo, commit), group in groupby(sorted(rows, key=state_of), state_of):
        folder = check_out(options.clones, options.work, repo, commit)
        vault = Adopted(folder, options.work / "home", options.doxa)
        vault.adopt()
        queue = vault.run("due", days_later=15)["items"]
        for row in group:
            place = standing(vault, row, queue)
            counts[place] += 1
            if options.verbose:
                print(place, repo, commit[:8], f"{row.file}:{row.line}", row.token, sep="\t")
    for place in ("disputed", "next 20", "further down", "not due"):
        print(f"{place:14}{counts[place]:5}")
    found = counts["disputed"] + counts["next 20"]
    print(f"{found} of {len(rows)} ({found / len(rows):.0%}) are disputed or among the next 20")


if __name__ == "__main__":
    main()
