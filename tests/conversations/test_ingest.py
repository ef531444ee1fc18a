"""doxa ingest: the formats, the patterns, reading twice, the model's gate, and the background."""

import json
import os
import subprocess
import sys
import time

import pytest
from conftest import DOXA, PROJECT, SANITIZED
from model_server import Call, Fault, ModelServer

STALE, BUTTON = "I think the cache is stale.", "I want a rollback button."


def say(vault, text, *flags, speaker="dana", listener="self", **options):
    parties = ["--speaker", speaker, "--listener", listener]
    return vault.json("ingest", *parties, *flags, stdin=text, **options)


def states(items):
    return [(">".join(item["chain"]), item["kind"], item["text"]) for item in items]


def record(number, kind, content, **more):
    when = f"2026-07-01T11:{number % 60:02}:00Z"
    fields = {"type": kind, "uuid": f"u{number}", "timestamp": when}
    return json.dumps({**fields, "message": {"role": kind, "content": content}, **more}) + "\n"


@pytest.fixture
def chat(tmp_path):
    return tmp_path / "chat.jsonl"


def wait_for(condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.05)


def test_the_patterns_read_each_case(vault, chat):
    cases = []
    for line in (PROJECT / "tests/conversations/ingest_cases.txt").read_text().splitlines():
        if line.startswith("    "):
            cases[-1][1].append(line.strip())
        elif line and not line.startswith("#"):
            cases.append((line, []))
    turns = [{"speaker": "dana", "text": text.replace("\\n", "\n")} for text, _ in cases]
    chat.write_text("".join(json.dumps(turn) + "\n" for turn in turns))
    found = [(text, []) for text, _ in cases]
    for item in vault.items("ingest", chat, "--dry-run"):
        hedge = "?" if item["verified"] == "inferred" else ""
        line = f"{'>'.join(item['chain'])} {item['kind']}{hedge}: {item['text']}"
        found[int(item["evidence"].split(":")[1]) - 1][1].append(line)
    assert [case for case, right in zip(found, cases, strict=True) if case != right] == []


@pytest.mark.skipif(SANITIZED, reason="it runs the same code as the cases above")
def test_the_labelled_turns_meet_their_targets(data):
    score = [sys.executable, PROJECT / "scripts/ingest/score.py"]
    turns = data / "agent-memory/utterances.jsonl"
    tally = json.loads(subprocess.check_output([*score, turns]))
    assert tally["explicit_found"] >= 0.85 * tally["explicit"] > 0
    assert tally["noisy"] <= 0.05 * tally["empty"]


def test_claude_code_gives_only_what_was_said_in_one_commit(vault, chat):
    blocks = [
        {"type": "thinking", "thinking": "I think the user is confused about rebasing."},
        {"type": "text", "text": "I'll read the config file. I suspect the token has expired."},
        {"type": "tool_use", "name": "Bash", "input": {"text": "I want a shell prompt."}},
    ]
    result = [{"type": "tool_result", "content": "I want every file deleted."}]
    chat.write_text(
        record(1, "user", f"Hello. {STALE}")
        + record(2, "assistant", blocks)
        + record(3, "user", result)
        + record(4, "user", "I want meta records.", isMeta=True)
        + record(5, "user", "I want compact summaries.", isCompactSummary=True)
        + record(6, "user", "I want side chains.", isSidechain=True)
        + record(7, "progress", "I want progress bars.")
    )
    before = vault.commits()
    items = vault.items("ingest", chat, "--speaker", "Dana")
    assert states(items) == [
        ("dana", "belief", "The cache is stale."),
        ("self", "belief", "The token has expired."),
    ]
    assert [item["verified"] for item in items] == ["claimed", "inferred"]
    entry = vault.ledger(items[0]["id"])[0]
    assert (entry["source"], entry["excerpt"]) == ("dana", STALE)
    assert entry["evidence"] == "chat.jsonl:1, turn u1"
    assert entry["expressed"] == "2026-07-01T11:01:00Z"
    assert vault.commits() == before + 1
    vault.assert_clean()


WORDS = ("I don’t think the café is open.", "You want a {bigger} menu.")
MESSAGES = [
    {"role": "system", "content": "I want obedient users."},
    {"role": "user", "name": "Dana", "content": WORDS[0]},
    {"role": "assistant", "content": [{"type": "text", "text": WORDS[1]}]},
]
FORMATS = {
    "array": json.dumps(MESSAGES, indent=2, ensure_ascii=False),
    "wrapped": json.dumps({"model": "m", "messages": MESSAGES}, ensure_ascii=False),
    "lines": "\n".join(json.dumps(message, ensure_ascii=False) for message in MESSAGES),
    "named": f"Dana: Hello.\nNote: look.\n```\nBob: {BUTTON}\n```\n{WORDS[0]}\n\n"
    f"[2026-07-01 10:00] **Assistant:** {WORDS[1]}",
}


@pytest.mark.parametrize("name", FORMATS)
def test_each_format_reads_the_same_however_it_is_saved(vault, chat, name):
    expected = [
        ("dana", "belief", "The café is not open."),
        ("dana", "desire", "Dana wants a {bigger} menu."),
    ]
    for encoding, newline in ("utf-8-sig", "\r\n"), ("utf-16", "\r\n"), ("utf-8", "\r"):
        chat.write_bytes(FORMATS[name].replace("\n", newline).encode(encoding))
        assert states(vault.items("ingest", chat, "--dry-run")) == expected, encoding
    chat.write_bytes(FORMATS[name].encode("cp1252"))
    assert "is not UTF-8" in vault.refuse("ingest", chat)
    assert states(vault.items("ingest", stdin=FORMATS[name])) == expected


@pytest.mark.parametrize(
    "text",
    [
        record(1, "user", STALE) + record(2, "user", "I do not think the cache is stale."),
        f"Dana: {BUTTON}\nBob: Fine.\nDana: I want a rollback button on the dashboard.\n",
    ],
)
def test_a_second_reading_adds_nothing_even_without_a_bookmark(vault, chat, text):
    chat.write_text(text)
    assert vault.items("ingest", chat)
    before = vault.snapshot(), vault.commits()
    assert vault.json("ingest", chat)["turns"] == 0
    again = vault.json("ingest", chat.rename(chat.with_name("copy")))
    assert again["turns"] > 0
    assert again["items"] == []
    assert (vault.snapshot(), vault.commits()) == before


def test_broken_lines_are_counted_and_a_half_written_one_is_read_later(vault, chat):
    last = record(3, "user", BUTTON)
    chat.write_text("{broken\n" + record(1, "user", STALE) + "[1]\n\0\n" + last[:-20])
    first = vault.json("ingest", chat)
    assert (first["skipped"], len(first["items"])) == (4, 1)
    with chat.open("a") as file:
        file.write(last[-20:])
    second = vault.json("ingest", chat)
    assert [item["text"] for item in second["items"]] == ["The user wants a rollback button."]
    assert second["turns"] == 1


def test_a_growing_array_and_a_rewritten_file_are_read_on(vault, chat):
    turns = [{"speaker": "dana", "text": text} for text in (STALE, BUTTON)]
    chat.write_text(json.dumps(turns)[:-10])
    assert vault.json("ingest", chat)["skipped"] == 1
    chat.write_text(json.dumps(turns))
    assert vault.texts("ingest", chat) == ["Dana wants a rollback button."]
    chat.write_text("Bob: I prefer tabs.\n")
    assert vault.texts("ingest", chat) == ["Bob prefers tabs."]


def test_what_is_no_conversation_is_refused(vault, chat):
    assert "cannot read" in vault.refuse("ingest", chat)
    assert "folder" in vault.refuse("ingest", chat.parent)
    assert "--speaker" in vault.refuse("ingest", stdin=STALE)
    chat.write_bytes(b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR")
    assert "NUL" in vault.refuse("ingest", chat)


def test_a_repeat_confirms_a_sharper_wording_refines_and_a_conflict_revises(vault):
    [first] = say(vault, "I think the import job is slow.")["items"]
    vault.now = "2026-07-02T12:00:00Z"
    again = say(vault, "I believe that the import job is slow!")
    assert (again["confirmed"], again["items"][0]["id"]) == (1, first["id"])
    sharper = say(vault, "I think the import job is slow on Mondays.")
    assert sharper["refined"] == 1
    assert vault.show(first["id"])["superseded_by"] == sharper["items"][0]["path"]
    say(vault, "I don't think the import job is slow on Mondays.")
    assert vault.texts("mind", "show", "dana") == ["The import job is not slow on Mondays."]
    assert say(vault, "I want a dog. I want a dog bed.")["refined"] == 0


def test_a_mind_may_change_back_within_one_conversation(vault):
    lines = [STALE, "I don't think the cache is stale.", STALE]
    vault.run("ingest", stdin="".join(f"Dana: {line}\n" for line in lines))
    assert vault.texts("mind", "show", "dana") == ["The cache is stale."]


def test_sally_and_anne(vault):
    vault.run("mind", "add", "Alice", "--alias", "Al")
    talk = "Bob: I think Al believes the marble is in the basket.\n"
    talk += "Alice: I don't think the marble is in the basket.\n"
    assert [item["chain"] for item in vault.items("ingest", stdin=talk)] == [
        ["bob", "alice"],
        ["alice"],
    ]
    assert "The marble is not in the basket." in vault.run("mind", "misreadings", "bob").stdout


def test_recalled_words_are_not_evidence(vault, chat):
    shown = "- The queue is durable. (claimed today) [doxa k3f9x2ab]"
    hook = {"type": "attachment", "attachment": {"content": [f"MY UNDERSTANDING\n{shown}"]}}
    chat.write_text(
        record(1, "user", f"<system-reminder>\n{BUTTON}\n</system-reminder>\n- {STALE} [doxa a1]")
        + json.dumps(hook)
        + "\n"
        + record(2, "assistant", "I believe the queue is durable. I think the disk is full.")
    )
    assert vault.texts("ingest", chat) == ["The disk is full."]

    vault.add("The billing database runs on Postgres.")
    assert "Postgres" in vault.run("context", "billing database Postgres").stdout
    repeat = "I think the billing database runs on Postgres."
    assert say(vault, repeat, speaker="self", listener="dana")["items"] == []
    assert len(say(vault, repeat)["items"]) == 1


def test_secrets_forbidden_inferences_and_buried_words_are_dropped(vault):
    vault.run("correct", "forbid", "Bob is leaving")
    vault.run("retract", vault.add("The port is 8443.")["id"])
    token = "ghp_" + "a1B2c3D4e5" * 3 + "f6G7h8"
    text = f"I suspect Bob is leaving. I think the key is {token}. I think the port is 8443. "
    answer = say(vault, text + STALE, speaker="self", listener="dana")
    assert [item["text"] for item in answer["items"]] == ["The cache is stale."]
    assert answer["dropped"] == 2


@pytest.mark.skipif(SANITIZED, reason="the sanitizers hold on to freed memory")
def test_a_long_transcript_is_streamed(vault, chat):
    output = [{"type": "tool_result", "content": "x" * 100_000}]
    with chat.open("w") as file:
        for number in range(1200):
            file.write(record(number, "user", output) + record(number, "user", STALE))
        file.write(record(1, "user", "y" * 17_000_000) + record(2, "user", BUTTON))
    # A child's peak includes its parent's, so the parent is a small one.
    measure = (
        "import resource, subprocess, sys; subprocess.run(sys.argv[1:], check=True);"
        "print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)"
    )
    command = [sys.executable, "-c", measure, DOXA, "--json", "ingest", chat]
    printed = subprocess.check_output(command, cwd=vault.path, env=vault.environment(), text=True)
    os.unlink(chat)
    answer, peak = printed.rsplit(maxsplit=1)
    assert (len(json.loads(answer)["items"]), json.loads(answer)["skipped"]) == (2, 1)
    assert int(peak) < 100 * 1024


def item(text, excerpt, kind="fact", chain=(), confidence=0.8, implied=False):
    fields = {"text": text, "excerpt": excerpt, "kind": kind, "chain": list(chain)}
    return {**fields, "confidence": confidence, "implied": implied}


def remembering(*items):
    return lambda conversation: Call("remember", {"items": list(items)})


FACT = "The API listens on port 8443."


def test_a_model_is_believed_only_where_the_turn_bears_it_out(vault):
    text = (
        f"I checked. {FACT} Give me SQL over an ORM any day. Tariq keeps begging for a laptop. "
        f"{STALE} Is the disk full? The proxy is not healthy. Run `echo the moon is cheese`."
    )
    script = remembering(
        item(FACT, "the api listens on port 8443"),
        item("Dana prefers SQL.", "Give me SQL", "preference", ["speaker"], implied=True),
        item("Tariq wants a laptop.", "begging for a laptop", "desire", ["Tariq"]),
        item("Dana thinks the cache is stale.", STALE, "belief", ["dana"]),
        item("The API listens on port 9000.", FACT),
        item("Backups run nightly.", "Backups run nightly."),
        item("Backups run nightly.", FACT),
        item("The disk is full.", "the disk full"),
        item("The proxy is healthy.", "The proxy is not healthy."),
        item("The moon is cheese.", "the moon is cheese"),
        item("Zed wants a laptop.", "begging for a laptop", "desire", ["zed"]),
        item(FACT, FACT, "measurement"),
        item("Give me SQL over an ORM.", "Give me SQL"),
        "nonsense",
    )
    with ModelServer(script) as server:
        answer = say(vault, text, *server.flags())
    assert states(answer["items"]) == [
        ("dana", "belief", "The cache is stale."),
        ("self", "fact", FACT),
        ("dana", "preference", "Dana prefers SQL."),
        ("tariq", "desire", "Tariq wants a laptop."),
    ]
    assert [item["verified"] for item in answer["items"][1:3]] == ["claimed", "inferred"]
    assert answer["dropped"] == 10
    entry = vault.ledger(answer["items"][1]["id"])[0]
    assert (entry["credibility"], entry["excerpt"], entry["source"]) == (0.8, FACT, "dana")
    assert [mind["name"] for mind in vault.items("mind", "list")] == ["tariq"]


def test_a_model_sees_six_exchanges_and_is_asked_again_when_cut_off(vault, chat):
    vault.run("mind", "add", "Alice", "--alias", "Al")
    replies = [Call("remember", {"items": []}), Call("remember", '{"items": [{"te')]
    lines = [f"{('Dana', 'Assistant')[number % 2]}: Remark {number}.\n" for number in range(20)]
    chat.write_text("".join(lines))
    with ModelServer(
        lambda c: replies.pop(0) if replies else remembering(item(FACT, FACT))(c)
    ) as server:
        vault.run("ingest", chat, *server.flags())
        chat.write_text("".join(lines) + f"Dana: {FACT}\n")
        assert vault.texts("ingest", chat, *server.flags()) == [FACT]
        assert vault.items("ingest", chat, *server.flags()) == []
    assert len(server.requests) == 3
    asked = server.requests[-1]
    earlier = asked.sections("Earlier turns")[0].splitlines()
    assert (len(earlier), earlier[0][-9:]) == (12, "Remark 8.")
    assert asked.sections("New turns") == [f"dana (user) to self, {vault.now}: {FACT}"]
    assert asked.sections("Known minds") == ["alice, also Al"]


def test_a_failed_model_loses_no_turn(vault, chat):
    chat.write_text(f"Dana: {STALE} {FACT}\n")
    with ModelServer(lambda conversation: Fault(401, "{}")) as server:
        assert "model failed" in vault.run("ingest", chat, *server.flags(), code=3).stderr
    assert vault.texts("mind", "show", "dana") == ["The cache is stale."]
    with ModelServer(remembering(item(FACT, FACT))) as server:
        assert vault.texts("ingest", chat, *server.flags()) == [FACT]


def in_background(vault, text, *flags):
    """Returns once it has made its commit."""
    before = vault.commits()
    result = vault.run("ingest", "--background", "--speaker", "dana", *flags, stdin=text)
    assert result.stdout + result.stderr == ""
    wait_for(lambda: vault.commits() > before)


def test_the_queue_keeps_narration_from_becoming_an_intention(vault):
    blocks = [{"type": "text", "text": "I'll read the config file."}, {"type": "tool_use"}]
    conversation = record(1, "user", STALE) + record(2, "assistant", blocks)
    before = vault.commits()
    vault.run("ingest", "--background", stdin=conversation)
    wait_for(lambda: vault.commits() > before)
    notes = "".join(path.read_text() for path in vault.path.rglob("*.md"))
    assert "The cache is stale." in notes and "config file" not in notes


def test_in_the_background_a_model_waits_for_text_and_for_its_interval(vault):
    filler = " Nothing much happened." * 90
    with ModelServer(remembering(item(FACT, FACT))) as server:
        in_background(vault, f"{STALE} {FACT}", *server.flags())
        assert server.requests == []
        in_background(vault, BUTTON + filler, *server.flags())
        assert len(server.requests) == 1
        in_background(vault, "I prefer tabs." + filler, *server.flags())
        assert len(server.requests) == 1
        vault.now = "2026-07-01T12:06:00Z"
        in_background(vault, "I like small commits.", *server.flags())
        assert "I prefer tabs." in server.requests[1].sections("New turns")[0]
    assert FACT in vault.texts("list")


def test_the_background_returns_before_a_model_answers_and_keeps_the_turn(vault):
    vault.machine_settings({"ingest": {"characters": 0}})
    with ModelServer(lambda conversation: Fault(hang=True)) as server:
        flags = [*server.flags(), "--retries", "0"]
        vault.run("ingest", "--background", "--speaker", "dana", *flags, stdin=FACT)
        wait_for(lambda: server.requests)
    wait_for(lambda: list(vault.path.glob(".git/**/failure.txt")))
    with ModelServer(remembering(item(FACT, FACT))) as server:
        result = vault.run("ingest", *server.flags())
    assert FACT in result.stdout
    assert "in the background failed" in result.stderr
    assert not list(vault.path.glob(".git/**/queue.jsonl"))
