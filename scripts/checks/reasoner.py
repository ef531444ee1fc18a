#!/usr/bin/env python3
"""Tries claims with a scripted reasoner that searches for each of a claim's names and numbers,
quotes the first line that matches, and says that the claim survived. No model is asked.

With COPIES, a folder of scratch working copies, the claims are made false by changing a setting and
leaving its old value behind. With --stale, they are the labelled claims of stale-claims.tsv, and
COPIES holds the clones of their repositories."""

import argparse
import json
import re
import sys
import tempfile
from collections import Counter
from pathlib import Path

from bench import Vault, claim_of, git, is_by_doxa, sample
from changes import falsifying, put

sys.path.insert(0, str(Path(__file__).parent.parent / "anchors"))
import copies


def is_measured_hastily(vault: Vault, claim: str) -> bool:
    added = vault.run("add", "--force", "--", claim)
    trial = vault.run("trial", "open", added["memory"]["id"]).get("trial") if added else None
    if not trial:
        return False
    spans = re.findall(r"`([^`]+)`", claim)
    numbers = re.findall(r"\b\d+(?:\.\d+)*\b", re.sub(r"`[^`]*`", "", claim))
    terms = (spans + numbers)[:4] or sorted(re.findall(r"\w+", claim), key=len)[-1:]
    citations = []
    for term in terms:
        # A search that is cut off cannot be cited, so it is made again in the first file alone.
        request = {"pattern": re.escape(term)}
        for _ in range(2):
            seen = vault.run("trial", "probe", trial, "grep", json.dumps(request))
            first = re.match(r"([^:\n]+):\d+:(.*)", seen.get("output", ""))
            if first and seen["state"] == "complete":
                citations.append({"observation": seen["observation"], "quote": first[2]})
            if not first or seen["state"] == "complete":
                break
            request["path"] = first[1]
    verdict = {"outcome": "survived", "reason": "It is there.", "citations": citations}
    vault.run("trial", "verdict", trial, json.dumps(verdict))
    return is_by_doxa(vault.run("show", added["memory"]["id"])["memory"])


def try_claim(program: Path, repository: Path, claim: str) -> bool:
    with tempfile.TemporaryDirectory() as folder:
        return is_measured_hastily(Vault(program, Path(folder), repository), claim)


def made_false(options: argparse.Namespace, counts: Counter[tuple[str, bool]]) -> None:
    for repository in sorted(options.copies.resolve().iterdir()):
        for number, setting in enumerate(sample(repository, 4)):
            # A claim names no file, so it stays true if another line has the same setting.
            same = rf"{re.escape(setting.name)}.{{1,60}}{re.escape(setting.value)}(?!\w)"
            if len(git(repository, "grep", "-iP", same, "--", ":!*.md").splitlines()) > 1:
                continue
            text, claim = (
                (repository / setting.path).read_text(),
                claim_of(setting, number % 3 == 2),
            )
            counts["true", try_claim(options.doxa, repository, claim)] += 1
            name, files = list(falsifying(setting, text))[2 + counts.total() // 2 % 4]
            before = {
                path: (repository / path).read_bytes() if (repository / path).exists() else None
                for path in files
            }
            put(repository, {path: new.encode() if new else None for path, new in files.items()})
            measured = try_claim(options.doxa, repository, claim)
            put(repository, before)
            counts["false", measured] += 1
            if measured and options.verbose:
                print(name, repository.name, setting.path, claim)


def labelled(options: argparse.Namespace, counts: Counter[tuple[str, bool]]) -> None:
    with tempfile.TemporaryDirectory() as work:
        for row in copies.read_rows(options.stale):
            if row.mode != "already-stale":
                continue
            repository = copies.prepare(options.copies, Path(work), row)
            line = (repository / row.file).read_text().split("\n")[row.line - 1]
            claim = re.sub(r"^[\s#>|*│├└─-]*(\d+\. )?", "", line)
            measured = try_claim(options.doxa, repository, claim)
            is_unseen = copies.is_set_aside(row.repo)
            counts["false, set aside" if is_unseen else "false", measured] += 1
            if measured and options.verbose and not is_unseen:
                print(row.repo, row.commit, row.token, row.correction, claim, flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("copies", type=Path, metavar="COPIES")
    parser.add_argument("--stale", type=Path, metavar="TSV")
    parser.add_argument("--doxa", type=Path, default=Path("build/doxa"))
    parser.add_argument("--verbose", action="store_true", help="print each false claim measured")
    options = parser.parse_args()
    counts: Counter[tuple[str, bool]] = Counter()
    (labelled if options.stale else made_false)(options, counts)
    for label in sorted({label for label, _ in counts}):
        measured = counts[label, True]
        print(f"{label}: {measured} of {measured + counts[label, False]} measured")


if __name__ == "__main__":
    main()
