"""Recall on LoCoMo (Maharana et al., ACL 2024): a note for each sitting, an item for each turn."""

import json
import os
import re
import statistics
from dataclasses import dataclass
from pathlib import Path

from .harness import Bench, Skipped, table

# The ranking's weights were chosen on this many of the conversations.
TUNED_ON = 3


@dataclass
class Question:
    text: str
    turns: set[tuple[str, int]]
    held_out: bool


def lay_out(bench: Bench) -> tuple[Path, list[Question]]:
    sources = sorted(Path(os.environ.get("DOXA_TEST_DATA", "/nonexistent")).glob("locomo/*.json"))
    if not sources:
        raise Skipped("$DOXA_TEST_DATA/locomo holds no conversations")
    notes, questions = {}, []
    for number, sample in enumerate(json.loads(sources[0].read_text())):
        talk, places = sample["conversation"], {}
        for sitting in (key for key in talk if re.fullmatch(r"session_\d+", key)):
            path = f"{sample['sample_id']}/{sitting}.md"
            lines = notes[path] = [f"# {talk[sitting + '_date_time']}", ""]
            for turn in talk[sitting]:
                lines.append(f"- {turn['speaker']}: {' '.join(turn['text'].split())}")
                places[turn["dia_id"]] = (path, len(lines))
        for item in sample["qa"]:
            named = re.findall(r"D\d+:\d+", " ".join(item["evidence"]))
            if turns := {places[name] for name in named if name in places}:
                questions.append(Question(item["question"], turns, number >= TUNED_ON))

    def fill(vault: Path) -> None:
        for path, lines in notes.items():
            (vault / path).parent.mkdir(parents=True, exist_ok=True)
            (vault / path).write_text("\n".join(lines) + "\n")

    return bench.make_vault("locomo", fill), questions


def share_found(bench: Bench, vault: Path, question: Question, flags: list[str]) -> float:
    result = bench.ask(vault, "search", *flags, "--", question.text)
    if result["mode"] == "keyword" and "--keyword" not in flags:
        raise Skipped("the embedding model has not been downloaded")
    found = {(item["path"], item["line"]) for item in result["items"]}
    if "--notes" not in flags:
        return len(question.turns & found) / len(question.turns)
    wanted = {path for path, _ in question.turns}
    return len(wanted & {path for path, _ in found}) / len(wanted)


def report(bench: Bench, index_flags: list[str], searches: list[str], step: int = 1) -> None:
    vault, questions = lay_out(bench)
    questions = questions[::step]
    print(f"{len(questions)} questions.\n")
    bench.ask(vault, "index", *index_flags)
    rows = [["Search", "Recall", "Tuned on", "Held out"]]
    for flags in searches:
        shares = [(q.held_out, share_found(bench, vault, q, flags.split())) for q in questions]
        means = (
            statistics.mean(share for held_out, share in shares if held_out in part)
            for part in ((False, True), (False,), (True,))
        )
        rows.append([f"`{flags}`", *(f"{mean:.3f}" for mean in means)])
    table(*rows)


def first_ranking(bench: Bench) -> None:
    report(bench, [], ["--keyword --notes -n 5", "--notes -n 5", "--keyword -n 10", "-n 10"])


def reranked(bench: Bench) -> None:
    """On every fourth question, as each takes the cross-encoder a few tenths of a second."""
    report(bench, ["--rerank"], ["-n 10", "--rerank -n 10"], step=4)
