"""Whether `doxa context` tells a message that is on topic from one that is not, and its cost."""

import json
import os
from pathlib import Path

from . import recall, speed
from .harness import Bench, interleave, table

SAMPLE = 200


def unrelated_messages() -> list[str]:
    """Turns about software, which the people in LoCoMo never speak of."""
    turns = Path(os.environ["DOXA_TEST_DATA"]) / "agent-memory/utterances.jsonl"
    return [json.loads(line)["text"] for line in turns.read_text().splitlines()]


def relevance(bench: Bench) -> None:
    vault, questions = recall.lay_out(bench)
    bench.ask(vault, "index")
    asked = questions[:: max(1, len(questions) // SAMPLE)]
    unrelated = unrelated_messages()

    def shown(message: str) -> set[tuple[str, int]]:
        items = bench.ask(vault, "context", "--", message)["items"]
        return {(item["path"], item["line"]) for item in items}

    answers = [(question, shown(question.text)) for question in asked]
    table(
        ["Messages", "Count", "Get anything", "Get a turn that answers"],
        [
            "Questions about the vault",
            len(asked),
            sum(bool(found) for _, found in answers),
            sum(bool(found & question.turns) for question, found in answers),
        ],
        ["Unrelated", len(unrelated), sum(bool(shown(message)) for message in unrelated), ""],
    )


def against_search(bench: Bench) -> None:
    jobs = speed.Jobs(bench, bench.vault)
    jobs.prepare()
    context, search = interleave(
        bench.rounds,
        jobs.timed(lambda number: [bench.doxa, "context", jobs.query(number)]),
        jobs.timed(jobs.hybrid),
    )
    table(speed.HEADER, speed.compared("`context`", context, "`search`", search))
