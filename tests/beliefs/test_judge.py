"""Groups of claims by subject, and what a judge's word does. The model here is scripted."""

import random
import re

import pytest
from mcp_client import Connection
from model_server import Call, ModelServer

KEPT, WIPED = "All data survives a restart.", "Each restart drops the data tables."


@pytest.fixture
def notes(vault):
    vault.write("CLAUDE.md", f"- {KEPT}\n- Built with Go 1.21\n- Tea is free.\n")
    vault.write("AGENTS.md", f"- {WIPED}\n- The linter needs Go 1.24\n")
    vault.commit()
    return vault


def number_of(text, prompt):
    found = re.search(rf"\[(\d+)\] {re.escape(text)}", prompt)
    return found and int(found[1])


def finds_the_restart(asked):
    a, b = number_of(KEPT, asked.subject), number_of(WIPED, asked.subject)
    return Call("judge", {"pairs": [{"a": a, "b": b, "reason": "Scripted."}] if a and b else []})


def test_claims_about_one_subject_share_a_group(notes):
    groups = notes.json("conflicts", "--groups")["groups"]
    assert sorted(sorted(memory["text"] for memory in group) for group in groups) == [
        [KEPT, WIPED],
        ["Built with Go 1.21", "The linter needs Go 1.24"],
    ]
    assert f"] {KEPT}" in notes.run("conflicts", "--groups").stdout
    assert "neither" in notes.refuse("conflicts", "--groups", "--record")


def test_groups_are_bounded_and_keep_close_claims_together(vault):
    rng = random.Random(0)
    words = [f"{a}{b}ix" for a in "bcdfghjklm" for b in "aeiou"]
    for name in "abcd":
        lines = [f"- The {' '.join(rng.sample(words, 4))} thing.\n" for _ in range(100)]
        vault.write(f"{name}.md", "".join(lines) + f"- The zebra gate is {name}.\n")
    groups = vault.json("conflicts", "--groups")["groups"]
    assert max(map(len, groups)) == 60 and sum(map(len, groups)) <= 3 * 404
    assert any(sum("zebra" in memory["text"] for memory in group) == 4 for group in groups)
    assert vault.json("conflicts", "--groups")["groups"] == groups


def test_a_judge_finds_and_clears_and_changes_no_file(notes):
    assert "needs a model" in notes.refuse("conflicts", "--judge")
    assert [item["rule"] for item in notes.items("conflicts")] == ["version"]
    commits = notes.commits()
    with ModelServer(finds_the_restart) as server:
        first = notes.json("conflicts", "--judge", "--limit", "1", *server.flags())
        report = notes.json("conflicts", "--judge", "--record", *server.flags())
        notes.run("conflicts", "--judge", *server.flags())
        assert len(server.requests) == 2
    assert first["judged_groups"] == report["judged_groups"] == report["cleared"] == 1
    (found,) = report["items"]
    assert (found["rule"], found["level"], found["reason"]) == ("judged", "possible", "Scripted.")
    assert notes.commits() == commits
    notes.assert_clean()
    notes.write("AGENTS.md", "- Each restart keeps the data.\n- The linter needs Go 1.24\n")
    assert notes.items("conflicts") == []
    with ModelServer(finds_the_restart) as server:
        notes.run("conflicts", "--judge", *server.flags())
        assert len(server.requests) == 1


@pytest.mark.parametrize("pairs", ["none", [{"a": 1, "b": 9}], [{"a": 1, "b": 1}], [[1, 2]]])
def test_an_unusable_answer_clears_nothing(notes, pairs):
    with ModelServer(lambda asked: Call("judge", {"pairs": pairs})) as server:
        result = notes.run("conflicts", "--judge", *server.flags())
    assert "2 groups not judged" in result.stderr
    assert [item["rule"] for item in notes.items("conflicts")] == ["version"]


def test_a_judge_is_sent_no_secret(notes):
    token = "ghp_" + "a1B2c3D4e5" * 3 + "f6G7h8"
    notes.write("GEMINI.md", f"- The restart token for the data is {token}\n")
    with ModelServer(finds_the_restart) as server:
        notes.run("conflicts", "--judge", *server.flags())
    sent = "".join(request.prompt for request in server.requests)
    assert "restart token" in sent and token not in sent


def test_an_agent_judges_over_mcp(notes):
    with Connection(notes) as server:
        step = server.json("conflicts")
        assert "from 1 to 2" in server.refusal("conflicts", group=step["group"], pairs=["1 7 x"])
        assert "no group" in server.refusal("conflicts", group="0", pairs=[])
        while step["waiting"]:
            clash = KEPT in [memory["text"] for memory in step["claims"]]
            pairs = ["[1], [2]: one keeps it, one drops it"] if clash else []
            step = server.json("conflicts", group=step["group"], pairs=pairs)
    assert [item["reason"] for item in notes.items("conflicts")] == ["one keeps it, one drops it"]
    notes.assert_clean()
