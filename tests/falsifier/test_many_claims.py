"""Trials of a section or a note, and the evidence that is gathered for them."""

import json
import re

import pytest
from model_server import PROVIDERS, Call, Chat, Fault, fenced, opinion, together, verdict
from trial_support import falsify, make_memory

SETTINGS = {"upload_limit": 25, "retry_count": 4, "batch_size": 500, "idle_timeout": 90}
# The second and the third are false.
STATED = {**SETTINGS, "retry_count": 3, "batch_size": 200}


def sentence(name, value):
    return f"The `{name}` is {value}."


@pytest.fixture
def memory(make_folder):
    made = make_memory(make_folder)
    for name, value in SETTINGS.items():
        made.project.write(f"config/{name}.conf", f"{name} = {value}\n")
    made.project.write("docs/limits.md", "retry_count = 3\n")
    lines = [f"- {sentence(name, value)}\n" for name, value in STATED.items()]
    made.write("notes.md", "".join(["# Limits\n\n", *lines[:3], "\n# Timing\n\n", lines[3]]))
    made.project.commit()
    return made


def observations(prompt):
    return {
        int(label.split()[1]): text
        for label, text in fenced(prompt)
        if label.startswith("Observation ")
    }


def judged(claim, prompt):
    """The right verdict on one of the sentences, from the gathered evidence alone."""
    name = claim.split("`")[1]
    quote = f"{name} = {SETTINGS[name]}"
    number = next(n for n, text in observations(prompt).items() if quote in text)
    check = {"file": f"config/{name}.conf", "capture": rf"{name} = (\d+)"}
    check["equals"] = str(SETTINGS[name])
    truth = sentence(name, SETTINGS[name])
    if claim == truth:
        return verdict("survived", (number, quote), check=check)
    return verdict("refuted", (number, quote), check=check, replacement=truth)


def numbered(number, call):
    return Call("verdict", {**call.arguments, "claim": number})


@together
def second_opinion(conversation):
    is_true = conversation.subject in [sentence(*setting) for setting in SETTINGS.items()]
    return opinion("supports" if is_true else "contradicts")


def reader(conversation):
    if conversation.kind != "trial":
        return second_opinion(conversation)
    if not conversation.is_joint:
        return judged(conversation.subject, conversation.prompt)
    claims = enumerate(conversation.numbered, 1)
    return [numbered(n, judged(text, conversation.prompt)) for n, (text, _) in claims]


def all_true(memory):
    return memory.texts("list") == [sentence(*setting) for setting in SETTINGS.items()]


@pytest.mark.parametrize("provider", PROVIDERS)
def test_one_trial_settles_a_note_from_what_was_gathered(memory, provider):
    commits = memory.commits()
    report, server = falsify(memory, reader, "notes.md", provider=provider)

    assert [request.kind for request in server.requests] == ["trial", *["opinions"] * 3]
    assert (report["usage"]["trials"], report["usage"]["claims"]) == (1, 4)
    assert all_true(memory) and memory.commits() == commits + 4
    assert all(m["verified"] == "measured" and m["check"] for m in memory.items("list"))
    assert "docs/limits.md" not in server.requests[0].prompt
    # Whoever judges the claims is not shown what the reasoner made of them.
    assert sentence("retry_count", 4) not in server.requests[1].prompt


def test_each_verdict_can_be_undone_alone(memory):
    items = falsify(memory, reader, "notes.md")[0]["items"]
    memory.run("undo", items[1]["commit"])
    assert memory.texts("list")[1:3] == [sentence("retry_count", 3), sentence("batch_size", 500)]
    memory.assert_clean()


def test_each_verdict_passes_the_gate_alone(memory):
    def script(conversation):
        calls = reader(conversation)
        if conversation.kind == "trial":
            calls[1].arguments["citations"][0]["quote"] = "retry_count = 7"
            calls[2] = numbered(3, judged(sentence("batch_size", 500), conversation.prompt))
        return calls

    items = falsify(memory, script, "notes.md")[0]["items"]
    assert [item["effect"] for item in items] == ["measured", "none", "none", "measured"]
    assert "does not stand" in items[1]["reason"] and "second opinion" in items[2]["reason"]


def test_an_opinion_that_is_left_out_or_given_twice_is_asked_alone(memory):
    def script(conversation):
        reply = reader(conversation)
        if conversation.kind == "opinions" and len(conversation.numbered) == 4:
            first, _, third, fourth = reply.arguments["opinions"]
            reply.arguments["opinions"] = [first, {**third, "finding": "supports"}, third, fourth]
        return reply

    _, server = falsify(memory, script, "notes.md")
    assert server.asked("opinion") and all_true(memory)


def test_a_model_that_names_no_claim_gets_one_at_a_time(memory):
    def script(conversation):
        return verdict("not_a_claim") if conversation.is_joint else reader(conversation)

    _, server = falsify(memory, script, "notes.md")
    assert [request.is_joint for request in server.asked("trial")] == [True] + [False] * 4
    assert all_true(memory)


def cut_off(calls):
    body = Chat.write(None, {f"call_{n}": call for n, call in enumerate(calls)})
    body["choices"][0]["finish_reason"] = "length"
    return Fault(body=json.dumps(body))


def test_a_reply_that_is_cut_off_keeps_its_finished_verdicts(memory):
    def script(conversation):
        reply = reader(conversation)
        if conversation.is_joint and len(reply) == 4:
            return cut_off([*reply[:2], Call("verdict", '{"claim": 3, "outc')])
        return reply

    _, server = falsify(memory, script, "notes.md")
    assert [len(request.numbered) for request in server.asked("trial")] == [4, 2]
    assert all_true(memory)


def test_a_limit_of_the_server_neither_rests_a_claim_nor_fails_the_model(memory):
    memory.write("notes.md", sentence("upload_limit", 25))
    memory.commit()
    (item,) = falsify(memory, lambda _: cut_off([]))[0]["items"]
    assert "cut off" in item["reason"] and "--max-output-tokens" in item["reason"]
    assert falsify(memory, reader)[0]["items"][0]["applied"]


def test_a_context_that_is_dropped_silently_gives_no_verdict(memory):
    def script(conversation):
        call = verdict("not_a_claim") if conversation.results else Call("list", {"path": "."})
        body = Chat.write(None, {"call": call})
        body["usage"]["prompt_tokens"] = 1500 if conversation.results else 3900
        return Fault(body=json.dumps(body))

    (item,) = falsify(memory, script, "notes.md:3")[0]["items"]
    assert not item["applied"] and "silently dropped" in item["reason"]


def test_a_server_that_fails_midway_loses_no_finished_verdict(memory):
    def script(conversation):
        return Fault(401) if conversation.results else numbered(2, verdict("not_a_claim"))

    (item,) = falsify(memory, script, "notes.md", code=3)[0]["items"]
    assert item["applied"] and item["memory"]["line"] == 4


def test_a_dry_run_estimates_and_asks_nothing(memory):
    before = memory.snapshot()
    report, server = falsify(memory, reader, "--dry-run")
    estimate = report["estimate"]
    assert not server.requests and memory.snapshot() == before
    assert (estimate["trials"], estimate["claims"]) == (1, 4)
    assert "4 claims in 1 trial: about" in memory.run("falsify", "--dry-run").stdout

    _, server = falsify(memory, reader, "notes.md")
    sent = sum(len(json.dumps(request.body)) for request in server.requests) / 4
    assert len(server.requests) <= estimate["requests"] and sent <= estimate["tokens"] <= 4 * sent


def give(memory, trial, given):
    return memory.json("trial", "verdict", trial, json.dumps(given))


def test_an_agent_tries_a_note_and_names_each_claim(memory):
    opened = memory.json("trial", "open", "notes.md")
    trial, texts = opened["trial"], [m["text"] for m in opened["memories"]]
    verdicts = [judged(text, opened["prompt"]).arguments for text in texts]
    assert [m["claim"] for m in opened["memories"]] == [1, 2, 3, 4]
    assert memory.json("trial", "probe", trial, "list", "{}")["observation"] == 1
    assert '"claim"' in memory.refuse("trial", "verdict", trial, json.dumps(verdicts[0]))

    first = give(memory, trial, {**verdicts[3], "claim": "notes.md:9"})
    assert first["applied"] and first["remaining"] == [1, 2, 3]
    again = json.dumps({**verdicts[3], "claim": 4})
    assert "only [1,2,3]" in memory.refuse("trial", "verdict", trial, again)

    rest = give(memory, trial, [{**verdicts[n], "claim": n + 1} for n in range(3)])["items"]
    assert [item["outcome"] for item in rest] == ["survived", "refuted", "refuted"]
    assert "is open" in memory.refuse("trial", "probe", trial, "list", "{}")


def test_verdicts_that_wait_keep_their_checks_and_can_be_accepted_together(memory):
    opened = memory.json("trial", "open", "notes.md#limits", "--propose")
    given = [
        numbered(m["claim"], judged(m["text"], opened["prompt"])).arguments
        for m in opened["memories"]
    ]
    assert all(item["waiting"] for item in give(memory, opened["trial"], given)["items"])
    assert len(memory.items("review", "--accept", opened["trial"])) == 3
    assert all_true(memory)
    assert [item["outcome"] for item in memory.items("check")] == ["pass"] * 3


def test_equal_words_under_two_headings_get_their_own_verdicts(memory):
    false = sentence("retry_count", 3)
    memory.write("notes.md", "".join(f"# {name}\n\n- {false}\n\n" for name in "ABC"))
    memory.commit()

    def script(conversation):
        calls = reader(conversation)
        return (
            [*calls[:2], numbered(3, verdict("inconclusive"))] if conversation.is_joint else calls
        )

    falsify(memory, script, "notes.md")
    assert memory.texts("list") == [sentence("retry_count", 4)] * 2 + [false]


def test_with_no_ref_an_agent_works_through_the_queue(memory):
    opened = memory.json("trial", "open")
    unsure = [numbered(m["claim"], verdict("inconclusive")).arguments for m in opened["memories"]]
    assert len(give(memory, opened["trial"], unsure)["items"]) == 4
    assert memory.json("trial", "open") == {"trial": None, "memories": [], "left": 0}


def test_paths_and_missing_names_are_looked_up(memory):
    memory.write("notes.md", "- It starts in `src/app.py`.\n- `parse_header` reads the header.\n")
    seen = observations(memory.json("trial", "open", "notes.md")["prompt"]).values()
    for wanted in (r"stat src/app.py\n\[Nothing", r"list src\nmain.py", r"parse_header\n\[Nothing"):
        assert any(re.search(wanted, text) for text in seen)


PRIVATE = "zq7Vexample"


@pytest.mark.parametrize(
    "probe",
    [
        Call("read", {"path": "local.conf"}),
        Call("grep", {"pattern": "relay"}),
        Call("run", {"argv": ["grep", "-rh", "relay", "."]}),
    ],
)
@pytest.mark.parametrize("outcome", ["survived", "refuted", "inconclusive"])
def test_nothing_from_an_ignored_file_is_committed(memory, probe, outcome):
    memory.project.write(".gitignore", "local.conf\n")
    memory.project.write("local.conf", f"relay = {PRIVATE}\n")
    memory.write("notes.md", "There is a relay.\n")
    memory.project.commit()
    opened = memory.json("trial", "open", "notes.md")
    assert PRIVATE not in opened["prompt"]

    seen = memory.json("trial", "probe", opened["trial"], probe.name, json.dumps(probe.arguments))
    if seen["state"] == "refused":
        pytest.skip("there is no sandbox here")
    given = verdict(
        outcome,
        (1, f"relay = {PRIVATE}"),
        reason=f"It is {PRIVATE}.",
        replacement=f"The relay is {PRIVATE}.",
        check={"file": "local.conf", "matches": f"relay = {PRIVATE}"},
    )
    while (result := give(memory, opened["trial"], given.arguments))["open"]:
        pass
    assert result["outcome"] == outcome
    assert PRIVATE not in memory.git("log", "--patch") + str(memory.snapshot())


def test_a_transcript_keeps_only_what_is_cited(memory):
    trial = memory.json("trial", "open", memory.add("The API port is 8443.")["id"])["trial"]
    memory.json("trial", "probe", trial, "read", '{"path": "config/api.yaml"}')
    transcript = memory.read(
        give(memory, trial, verdict("survived", (1, "port: 8443")).arguments)["transcript"]
    )
    assert "port: 8443" in transcript and "localhost" not in transcript
