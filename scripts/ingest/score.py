#!/usr/bin/env python3
"""Scores `doxa ingest` on labelled turns, each read alone against an empty vault.

    scripts/ingest/score.py TURNS.jsonl [OPTIONS] [-- INGEST FLAGS]

A line has `speaker`, `listener`, `text`, `explicit` and `expect`. An expected state is found if an
item has its chain, its kind, all of its keywords, and a negation just when it is `negated`.
"""

import argparse
import json
import os
import re
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path
from typing import Any

PROJECT = Path(__file__).resolve().parents[2]
DOXA = Path(os.environ.get("DOXA_BUILD", PROJECT / "build")).resolve() / "doxa"
NEGATION = re.compile(r"\b(not|never|cannot)\b|n['’]t\b")

Json = dict[str, Any]


def fits(item: Json, state: Json) -> bool:
    text = item["text"].lower()
    return (
        all(item[key] == state[key] for key in ("holder", "chain", "kind"))
        and all(word.lower() in text for word in state["keywords"])
        and bool(NEGATION.search(text)) == state.get("negated", False)
    )


def doxa(home: str, *arguments: str, text: str = "") -> Json:
    # A home of its own keeps the user's model settings out of the score.
    environment = {**os.environ, "XDG_CONFIG_HOME": home, "DOXA_VAULT": f"{home}/vault"}
    command = [str(DOXA), "--json", *arguments]
    done = subprocess.run(command, input=text, capture_output=True, text=True, env=environment)
    if done.returncode:
        sys.exit(done.stderr)
    answer: Json = json.loads(done.stdout)
    return answer


def count(tally: Counter[str], turn: Json, items: list[Json]) -> bool:
    """Adds one turn to the tally, and says whether it was read without fault."""
    states = turn["expect"]
    group = "explicit" if turn["explicit"] else "implied"
    found = sum(any(fits(item, state) for item in items) for state in states)
    extra = sum(not any(fits(item, state) for state in states) for item in items)
    tally.update({group: len(states), f"{group}_found": found, "items": len(items), "extra": extra})
    tally.update({"turns": 1, "empty": int(not states), "noisy": int(not states and bool(items))})
    return found == len(states) and not extra


def main() -> None:
    own, flags = sys.argv[1:], []
    if "--" in own:
        own, flags = own[: own.index("--")], own[own.index("--") + 1 :]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("turns", type=Path)
    parser.add_argument("--every", type=int, default=1, help="take every Nth line")
    parser.add_argument("--first", type=int, default=1, help="starting with this one")
    parser.add_argument("--misses", action="store_true", help="print each turn that is misread")
    parser.add_argument("--tokens", type=int, help="cut a model's answers off at this length")
    options = parser.parse_args(own)

    lines = options.turns.read_text(encoding="utf-8").splitlines()
    tally: Counter[str] = Counter()
    with tempfile.TemporaryDirectory() as home:
        doxa(home, "init", f"{home}/vault")
        if options.tokens:
            settings = Path(home, "doxa", "config.yaml")
            settings.parent.mkdir(exist_ok=True)
            settings.write_text(f"model: {{max_output_tokens: {options.tokens}}}\n")
        for turn in map(json.loads, lines[options.first - 1 :: options.every]):
            parties = ["--speaker", turn["speaker"], "--listener", turn["listener"]]
            answer = doxa(home, "ingest", "--dry-run", *parties, *flags, text=turn["text"])
            tally.update({key: answer[key] for key in ("dropped", "unanswered")})
            if not count(tally, turn, answer["items"]) and options.misses:
                got = [(item["chain"], item["kind"], item["text"]) for item in answer["items"]]
                print(f"{turn['text']!r}\n  wanted {turn['expect']}\n  got {got}", file=sys.stderr)
    print(json.dumps(dict(sorted(tally.items()))))


if __name__ == "__main__":
    main()
