#!/usr/bin/env python3
"""Scores what the hook tells Claude Code in real repositories: for each prompt, and at the start.

prompts.tsv has the prompts, and a pattern for the line that answers each. labels.tsv says whether a
line bears on a prompt; lines that it lacks are printed, to be labelled. Both are model-written.
"""

import argparse
import csv
import json
import os
import re
import subprocess
import tempfile
from collections import Counter
from datetime import UTC, datetime, timedelta
from pathlib import Path

HERE = Path(__file__).parent
LOADED = ["CLAUDE.md", "AGENTS.md", ".claude/rules/*.md"]


def read_table(name: str) -> list[dict[str, str]]:
    with (HERE / name).open(encoding="utf-8") as file:
        return list(csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE))


def run(folder: Path, *command: str | Path, stdin: str = "", now: str = "") -> str:
    environment = {**os.environ, "DOXA_NOW": now}
    return subprocess.run(
        command,
        cwd=folder,
        input=stdin,
        env=environment,
        capture_output=True,
        text=True,
        check=False,
    ).stdout


def adopt(doxa: Path, clone: Path, folder: Path, commit: str) -> Path:
    """A working copy with a vault. One that an earlier run left is used again."""
    if not folder.exists():
        source = clone / "repo" if (clone / "repo/HEAD").exists() else clone
        run(folder.parent, "git", "clone", "--shared", "--no-checkout", source, folder)
        run(folder, "git", "checkout", "--force", "-B", "scoring", commit)
    if not (folder / ".doxa").exists():
        run(folder, doxa, "init")
    return folder


def hook(doxa: Path, folder: Path, event: dict[str, str], now: str = "") -> str:
    event |= {"cwd": str(folder), "transcript_path": "/home/u/.claude/projects/p/1.jsonl"}
    reply = run(folder, doxa, "hook", "--timeout", "200", stdin=json.dumps(event), now=now)
    if not reply:
        return ""
    return str(json.loads(reply)["hookSpecificOutput"]["additionalContext"])


def is_loaded(folder: Path, answer: str) -> bool:
    files = [file for pattern in LOADED for file in folder.glob(pattern)]
    return any(re.search(answer, file.read_text()) for file in files)


def score_prompts(doxa: Path, clones: Path, work: Path, chosen: str, *, verbose: bool) -> None:
    labels = {(row["prompt"], row["ref"]): row["bears"] for row in read_table("labels.tsv")}
    counts: Counter[str] = Counter()
    folders: dict[str, Path] = {}
    for number, row in enumerate(read_table("prompts.tsv"), 1):
        if row["set"] != chosen:
            continue
        name = row["repo"].replace("/", "+")
        if name not in folders:
            folders[name] = adopt(doxa, clones / name, work / name, row["commit"])
            run(folders[name], doxa, "index")
        event = {"hook_event_name": "UserPromptSubmit", "prompt": row["prompt"]}
        told = hook(doxa, folders[name], event)
        lines = [line for line in told.splitlines() if line.startswith("- ")]
        counts["prompts"] += 1
        verdict = ""
        if row["answer"] != "-" and not is_loaded(folders[name], row["answer"]):
            is_there = any(re.search(row["answer"], line) for line in lines)
            counts["answerable"] += 1
            counts["answered"] += is_there
            verdict = "answered" if is_there else "MISSED"
        print(f"{number} {row['prompt']} {verdict}")
        for line in lines:
            ref = re.findall(r"\[doxa ([^]]+)\]", line)[0]
            label = labels.get((str(number), ref), "unlabelled")
            counts[label] += 1
            counts["lines"] += 1
            if verbose or label == "unlabelled":
                print(f"    {label} {ref} {line[2:].partition(' [doxa ')[0][:230]}")
    print(
        f"{counts['prompts']} prompts. {counts['yes']} of {counts['lines']} lines bear on theirs "
        f"({counts['unlabelled']} unlabelled). {counts['answered']} of {counts['answerable']} "
        "answers are there."
    )


def score_opening(doxa: Path, clones: Path, work: Path, names: list[str], *, verbose: bool) -> None:
    """A month after init. Tokens are counted as doxa counts them, which errs high."""
    later = (datetime.now(UTC) + timedelta(days=30)).strftime("%FT%TZ")
    for name in names:
        folder = adopt(doxa, clones / name, work / name, "HEAD")
        told = hook(doxa, folder, {"hook_event_name": "SessionStart"}, later)
        items = json.loads(run(folder, doxa, "context", "--boot", "--json", now=later))["items"]
        doubted = [item for item in items if item["section"] == "DO NOT RELY ON"]
        rules = sum(item.get("role") == "rule" for item in doubted)
        tokens = sum(1 if c.isalpha() or c == " " else 3 for c in told) // 3
        print(f"{name}: {tokens} tokens, {len(doubted)} lines doubted, {rules} of them rules")
        if verbose:
            print(told)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("clones", type=Path, help="holds a clone of each OWNER/NAME in OWNER+NAME")
    parser.add_argument("--set", choices=["tuning", "unseen"], default="unseen")
    parser.add_argument(
        "--opening", nargs="+", metavar="OWNER+NAME", help="score the start instead"
    )
    parser.add_argument("--doxa", type=Path, default=HERE.parent.parent / "build/doxa")
    parser.add_argument("--work", type=Path, help="keep the working copies here")
    parser.add_argument("--verbose", action="store_true")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        work = (options.work or Path(scratch)).resolve()
        work.mkdir(parents=True, exist_ok=True)
        places = (options.doxa.resolve(), options.clones.resolve(), work)
        if options.opening:
            score_opening(*places, options.opening, verbose=options.verbose)
        else:
            score_prompts(*places, options.set, verbose=options.verbose)


if __name__ == "__main__":
    main()
