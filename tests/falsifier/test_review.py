"""What waits for a person, from a script and in a terminal."""

import contextlib
import os
import pty
import subprocess

import pytest
from conftest import DOXA
from model_server import steps, verdict
from trial_support import (
    FALSE,
    READ,
    REFUTES,
    SURVIVES,
    TRUE,
    falsify,
    honest,
    make_memory,
    try_one,
)


@pytest.fixture
def memory(make_folder):
    return make_memory(make_folder)


def propose(memory, text, given):
    item, _ = try_one(memory, text, READ, given, flags=["--propose"])
    assert item["waiting"] and not item["applied"]
    return item["trial"]


def walk_through(memory, *answers):
    """Types the answers into a terminal, then quits, and returns what it showed."""
    ours, theirs = pty.openpty()
    os.write(ours, "".join(f"{answer}\n" for answer in (*answers, "q")).encode())
    environment = memory.environment(NO_COLOR="1")
    streams = {"stdin": theirs, "stdout": theirs}
    with subprocess.Popen([DOXA, "review"], cwd=memory.path, env=environment, **streams) as review:
        os.close(theirs)
        shown = b""
        with contextlib.suppress(OSError):
            while piece := os.read(ours, 4096):
                shown += piece
    os.close(ours)
    assert review.returncode == 0
    memory.assert_clean()
    return shown.decode()


def test_an_accepted_verdict_keeps_its_date_and_can_be_undone(memory):
    trial = propose(memory, FALSE, REFUTES)
    assert [(item["kind"], item["trial"]) for item in memory.items("review")] == [
        ("verdict", trial)
    ]
    assert "port: 8443" in memory.run("review").stdout

    memory.now = "2026-07-05"
    replacement = memory.items("review", "--accept", trial[:6])[0]["replacement"]
    assert (replacement["text"], replacement["verified"]) == (TRUE, "measured")
    assert replacement["verified_date"] == "2026-07-01" and replacement["check"]
    assert "is waiting" in memory.refuse("review", "--accept", trial)

    memory.run("undo")
    assert memory.items("review")[0]["trial"] == trial


def test_a_waiting_verdict_is_tried_again_only_by_a_run_that_may_apply_it(memory):
    propose(memory, TRUE, SURVIVES)
    assert not falsify(memory, steps(READ, SURVIVES), "--propose")[1].requests
    assert falsify(memory, steps(READ, SURVIVES))[0]["items"][0]["applied"]
    assert not memory.items("review")


def test_declining_withdraws_the_dispute_and_lets_the_claim_rest(memory):
    item, _ = try_one(memory, FALSE, READ, REFUTES, judge=lambda _: "insufficient")
    assert not memory.items("review", "--decline", item["trial"])[0]["memory"]["disputed"]
    assert not memory.items("review")
    assert not falsify(memory, steps(READ, REFUTES, judge=honest))[1].requests


def test_a_verdict_on_other_words_cannot_be_accepted(memory):
    trial = propose(memory, TRUE, SURVIVES)
    (claim,) = memory.items("list")
    memory.write(claim["path"], memory.read(claim["path"]).replace("8443.", "8444."))
    assert "is waiting" in memory.refuse("review", "--accept", trial)


def test_a_walk_through_verdicts_disputes_and_preferences(memory):
    propose(memory, FALSE, REFUTES)
    propose(memory, "It is fast.", verdict("untestable"))
    memory.add("TLS is on.", "--check", "{file: config/api.yaml, matches: tls}")
    memory.run("check", code=1)
    liked = memory.add("Tabs are liked.", "--kind", "preference", "--load-bearing")
    memory.now = "2026-07-20"

    shown = walk_through(memory, "t", "?", "a", "", "c", "TLS is off.", "y")
    assert "Observation 1" in shown and "4 of 4" in shown and "That is all." in shown
    assert sorted(memory.texts("list")) == ["It is fast.", "TLS is off.", "Tabs are liked.", TRUE]
    assert memory.show(liked["id"])["verified_date"] == "2026-07-20"
    assert [item["outcome"] for item in memory.items("review")] == ["untestable"]


@pytest.mark.parametrize("answer, left", [("1", 1), ("2", 1), ("b", 2)])
def test_a_conflict_is_due_until_it_is_decided(memory, answer, left):
    memory.add(TRUE)
    memory.add(FALSE)
    assert [item["why_due"] for item in memory.items("due")] == ["contested"] * 2
    (conflict,) = memory.items("review")
    walk_through(memory, answer)
    assert len(memory.texts("list")) == left
    assert conflict["memory" if answer == "1" else "other"]["text"] in memory.texts("list")
    assert not memory.items("review") and not memory.items("due")


def test_a_trial_settles_a_conflict(memory):
    memory.add(TRUE)
    memory.add(FALSE)

    def script(conversation):
        given = REFUTES if conversation.subject == FALSE else SURVIVES
        return steps(READ, given, judge=honest)(conversation)

    falsify(memory, script)
    assert memory.texts("list") == [TRUE]
    assert not memory.items("due")


def test_a_hypothesis_is_admitted_and_its_alternatives_are_weighed(memory):
    for day in range(1, 29):
        events = "- The importer ran.\n- Search latency spiked.\n" if day % 7 == 0 else ""
        memory.write(f"log/2026-06-{day:02}.md", f"- Stand-up happened.\n{events}")
    memory.run("config", "rules", "[{glob: log/, kind: event}]")
    memory.commit()
    assert [item["kind"] for item in memory.items("review")] == ["hypothesis"]
    walk_through(memory, "a")
    assert [item["kind"] for item in memory.items("review")] == ["alternative"] * 4
    first = memory.items("review")[0]["memory"]
    walk_through(memory, "y")
    assert memory.show(first["id"])["verified"] == "measured"
    assert len(memory.items("review")) == 3
