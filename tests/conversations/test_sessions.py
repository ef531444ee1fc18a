"""doxa ingest on the sessions of coding agents, common ground, and days."""

import json

import pytest

RULE, OTHER_RULE = "Never commit on Fridays.", "Always answer in French."
WHEN = "2026-07-01T11:00:00Z"


def lines(*records):
    return "".join(json.dumps(record) + "\n" for record in records)


def claude(kind, content, **more):
    return {"type": kind, "timestamp": WHEN, "message": {"role": kind, "content": content}, **more}


def codex(kind, **payload):
    return {"timestamp": WHEN, "type": kind, "payload": payload}


def codex_user(*texts):
    content = [{"type": "input_text", "text": text} for text in texts]
    return codex("response_item", type="message", role="user", content=content)


def pi(role, content, **more):
    message = {"role": role, "content": content, **more}
    return {"type": "message", "timestamp": WHEN, "message": message}


ENVELOPE = (
    'Conversation info: ⟦openclaw:ctx⟧\n```json\n{"message_id": "7"}\n```\n\n'
    f"Chat history since last reply: ⟦openclaw:ctx⟧\n{OTHER_RULE}\n\n"
    f"[Wed 2026-07-01 13:00 GMT+2] {RULE}"
)
SESSIONS = {
    "claude": [
        claude("user", OTHER_RULE, origin={"kind": "task-notification"}),
        claude(
            "user", f"This session is being continued from a previous conversation.\n{OTHER_RULE}"
        ),
        claude("user", RULE, origin={"kind": "human"}),
    ],
    "codex": [
        codex("session_meta", id="1", source="cli"),
        codex("response_item", type="message", role="developer", content=OTHER_RULE),
        codex_user(
            f"# AGENTS.md instructions for /app\n\n{OTHER_RULE}",
            f"<environment_context>\n{OTHER_RULE}\n</environment_context>",
        ),
        codex_user(f"# Context from my IDE setup:\n{OTHER_RULE}\n## My request for Codex:\n{RULE}"),
        codex("event_msg", type="user_message", message=RULE),
        codex("compacted", message=OTHER_RULE),
    ],
    "pi": [
        {"type": "session", "version": 3, "id": "1", "timestamp": WHEN},
        pi("toolResult", [{"type": "text", "text": OTHER_RULE}]),
        pi("custom", OTHER_RULE),
        {"type": "custom_message", "customType": "x", "content": OTHER_RULE},
        {"type": "compaction", "summary": OTHER_RULE},
        pi("user", f'<skill name="french" location="x">\n{OTHER_RULE}\n</skill>\n\n{RULE}'),
    ],
    "openclaw": [
        {"type": "session", "id": "1", "timestamp": WHEN},
        pi("user", OTHER_RULE, provenance={"kind": "inter_session"}),
        pi("user", f"[cron:nightly] Report. {OTHER_RULE}"),
        pi("user", f"System: [2026-07-01 12:00] Exec finished. {OTHER_RULE}"),
        pi("user", [{"type": "text", "text": ENVELOPE}]),
    ],
}


@pytest.mark.parametrize("client", SESSIONS)
def test_only_the_users_own_words_are_read(vault, client):
    (item,) = vault.items("ingest", stdin=lines(*SESSIONS[client]))
    assert (item["text"], item["verified"]) == (RULE, "claimed")
    (entry,) = vault.ledger(item["id"])
    assert (entry["source"], entry["expressed"]) == ("user", WHEN)


def test_a_subagents_orders_are_not_the_users(vault):
    meta = codex("session_meta", id="2", source={"subagent": "review"})
    assert vault.items("ingest", stdin=lines(meta, codex_user(RULE))) == []


def test_each_member_of_a_group_chat_speaks_for_themselves(vault):
    envelope = (
        'Conversation info (untrusted metadata):\n```json\n{"is_group_chat": true}\n```\n\n'
        'Sender (untrusted metadata):\n```json\n{"name": "Bob"}\n```\n\nI prefer tabs.'
    )
    assert vault.texts("ingest", stdin=lines(pi("user", envelope))) == ["Bob prefers tabs."]


@pytest.mark.parametrize(
    "content",
    [
        lines({"event": "said", "body": RULE}),
        lines({"role": "user", "body": RULE}),
        json.dumps([{"title": "Chat", "mapping": {}}]),
        json.dumps({"name": "app", "scripts": {"test": "jest"}}, indent=2),
    ],
)
def test_an_unknown_format_is_refused(vault, content):
    assert "no format that doxa knows" in vault.refuse("ingest", stdin=content)


def test_a_session_that_has_only_begun_is_no_error(vault):
    for start in lines(SESSIONS["pi"][0]), lines(SESSIONS["codex"][0]), '{"type": "us':
        assert vault.json("ingest", stdin=start)["turns"] == 0


TOOL_CALLS = {
    "claude": (claude, claude("assistant", [{"type": "tool_use", "name": "Bash"}])),
    "pi": (pi, pi("assistant", [{"type": "toolCall", "name": "bash"}])),
    "codex": (
        lambda role, text: codex("response_item", type="message", role=role, content=text),
        codex("response_item", type="function_call", name="shell"),
    ),
}


@pytest.mark.parametrize("client", TOOL_CALLS)
def test_at_work_only_what_outlasts_the_task_is_kept(vault, client):
    turn, call = TOOL_CALLS[client]
    brief = f"# Task\n\nYou review one patch. {OTHER_RULE}"
    session = lines(
        turn("user", "I want a spinner on the login button. I think the handler is async."),
        *[call] * 4,
        turn("assistant", "I believe the handler is synchronous. I'll add the spinner."),
        turn("user", f"I like the new spinner. I prefer small commits. {RULE}"),
        turn("user", "I like B. I'd rather extend the old form. I'll run the dev server myself."),
        turn("user", brief),
        turn("user", "Bob thinks the login page is too slow. I plan to release on Friday."),
    )
    assert vault.texts("ingest", stdin=session) == [
        "The user prefers small commits.",
        RULE,
        "The user runs the dev server themselves.",
        "The login page is too slow.",
        "The user intends to release on Friday 2026-07-03.",
    ]
    assert RULE in vault.texts("context", "Can I commit this on Friday?")


def test_the_agents_next_step_is_not_kept_but_its_promise_is(vault):
    talk = "Dana: Hello.\nAssistant: I'm going to tidy the parser. I'll send the report tomorrow.\n"
    assert vault.texts("ingest", stdin=talk) == [
        "The agent intends to send the report on Thursday 2026-07-02."
    ]


def test_a_plan_names_the_speakers_day_and_lasts_until_then(vault):
    def plan(text, timestamp, **options):
        turn = {"speaker": "dana", "text": f"I plan to {text}.", "timestamp": timestamp}
        return vault.items("ingest", stdin=lines(turn), **options)[0]

    evening = plan("move the backups tomorrow", "2026-06-30T22:00:00-07:00")
    assert evening["text"].endswith("on Wednesday 2026-07-01.")
    in_utc = plan("call the bank tomorrow", "2026-07-01T05:00:00Z", env={"TZ": "PDT7"})
    assert in_utc["text"].endswith("on Wednesday 2026-07-01.")
    later = plan("renew the lease next Friday", WHEN)
    vault.now = "2026-07-10T20:00:00Z"
    assert vault.texts("mind", "show", "dana") == [later["text"]]
    vault.now = "2026-07-12T00:00:00Z"
    assert vault.texts("mind", "show", "dana") == []


@pytest.mark.parametrize(
    ("said", "answer", "heading"),
    [
        ("I think the nightly export is too slow.", "Yes, it is.", "WE SEEM TO AGREE"),
        ("The nightly export is too slow.", "Agreed.", "WE SEEM TO AGREE"),
        ("I think the nightly export is too slow.", "I don't think so.", "DIFFERENT VIEWS"),
        ("I think the nightly export is too slow.", "Yes, but only in June.", None),
        ("I think the nightly export is too slow. Can you hear me?", "Yes.", None),
    ],
)
def test_common_ground_follows_from_an_answer(vault, tmp_path, said, answer, heading):
    chat = tmp_path / "chat.txt"
    chat.write_text(f"User: {said}\n")
    vault.run("ingest", chat)
    chat.write_text(f"User: {said}\nAssistant: {answer}\n")
    vault.run("ingest", chat)
    shown = vault.run("context", "Is the nightly export too slow?").stdout
    for each in "WE SEEM TO AGREE", "DIFFERENT VIEWS":
        assert (each in shown) == (each == heading), shown


def test_ground_follows_a_change_of_mind(vault):
    said = "User: I think the nightly export is too slow.\n"
    vault.run("ingest", stdin=f"{said}Assistant: I disagree.\n")
    vault.now = "2026-07-02T12:00:00Z"
    vault.run("ingest", stdin=f"[2026-07-02 10:00] {said}[2026-07-02 10:01] Assistant: Agreed.\n")
    shown = vault.run("context", "Is the nightly export too slow?").stdout
    assert "WE SEEM TO AGREE" in shown and "DIFFERENT VIEWS" not in shown


def test_a_person_who_agrees_holds_the_belief_too(vault):
    vault.run("ingest", stdin="Dana: I think the rent is too high.\nBob: I agree.\n")
    assert vault.texts("mind", "show", "bob") == ["The rent is too high."]


def test_a_question_about_a_mind_recalls_its_states(vault):
    talk = "Alice: I think consciousness needs a body. I think rents are high. I want a window.\n"
    vault.run("ingest", stdin=talk + "Bob: I think the lift is broken.\n")
    body = "Consciousness needs a body."
    assert sorted(vault.texts("context", "What does Alice believe?")) == [body, "Rents are high."]
    assert vault.texts("context", "What does she believe about awareness?") == [body]
    assert vault.texts("context", "Bob rang. What does he think?") == ["The lift is broken."]
    assert vault.texts("context", "What do you think?") == []
