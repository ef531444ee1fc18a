"""A vault that the first release wrote reads the same for ever. freeze.py made it.

In format1/, vault/ is its files and history.bundle its repository; answers.jsonl is what each
reading command said of it.
"""

import gzip
import json
import re

import pytest
from conftest import PROJECT, Folder
from freeze import ask, thaw
from sync_support import files_of

FROZEN = PROJECT / "tests" / "format1"
ANSWERS = [json.loads(line) for line in (FROZEN / "answers.jsonl").read_text().splitlines()]
COMMANDS = sorted(path.stem for path in PROJECT.glob("src/cli/*/**/*.c"))
# A better ranking is no broken promise.
MAY_VARY = {"score", "relevance"}
UNKNOWN_TYPE = b"from-a-later-release"


@pytest.fixture
def frozen(make_folder):
    return thaw(FROZEN, make_folder("project"))


def broken_promises(then, now, where=""):
    """What `then` said that `now` does not. Objects may have gained keys."""
    if isinstance(then, dict) and isinstance(now, dict):
        for key, value in then.items():
            if key not in now:
                yield f"{where}.{key} is gone"
            elif key not in MAY_VARY:
                yield from broken_promises(value, now[key], f"{where}.{key}")
    elif isinstance(then, list) and isinstance(now, list) and len(then) == len(now):
        for index, pair in enumerate(zip(then, now, strict=True)):
            yield from broken_promises(*pair, f"{where}[{index}]")
    elif then != now or isinstance(then, bool) != isinstance(now, bool):
        yield f"{where} was {then!r}, and is {now!r}"


def test_the_comparison_allows_only_new_fields():
    then = {"a": [{"b": 1}], "c": None}
    assert not list(broken_promises(then, {"a": [{"b": 1, "new": 2}], "c": None}))
    for now in [{"a": [{"b": 1}]}, {"a": [{"b": True}], "c": None}, {"a": [], "c": None}]:
        assert list(broken_promises(then, now))


@pytest.mark.parametrize("cache", ["none", "of the first release"])
def test_it_gives_the_same_answers_and_stays_as_it_is(frozen, cache):
    if cache != "none":
        for packed in FROZEN.glob("*.gz"):
            frozen.write(f".doxa/cache/{packed.stem}", gzip.decompress(packed.read_bytes()))
        assert frozen.texts("list", "--all") == [
            item["text"] for item in ANSWERS[0]["answer"]["items"]
        ]
    head = frozen.git("rev-parse", "HEAD")
    frozen.run("index")
    broken = [
        promise
        for then in ANSWERS
        for promise in broken_promises(then, ask(frozen, then["ask"]), " ".join(then["ask"]))
    ]
    assert broken == []
    assert files_of(frozen) == Folder(FROZEN / "vault", {}).snapshot()
    assert frozen.git("rev-parse", "HEAD") == head
    frozen.assert_clean()


def test_it_can_still_be_written_and_keeps_entries_of_unknown_types(frozen):
    ledgers = {name: data for name, data in frozen.snapshot().items() if name.endswith(".jsonl")}
    assert sum(UNKNOWN_TYPE in data for data in ledgers.values()) == 2
    problems = frozen.items("lint", code=None)
    ids = {item["text"]: item["id"] for item in frozen.items("list")}

    assert frozen.add("The queue is NATS.")["id"] == ids["The queue is NATS."]
    for memory in filter(None, ids.values()):
        assert frozen.json("stamp", memory, "claimed")["memory"]["id"] == memory
    frozen.run("supersede", ids["Die Größe ist 3."], "Die Größe ist 5.")
    frozen.run("source", "add", "later")
    frozen.run("undo")
    frozen.run("review", "--accept", frozen.items("review", "--list")[0]["trial"])
    frozen.run("decay")
    frozen.run("lint", "--fix", code=None)
    assert "purged" in frozen.refuse("add", "The door code is 4711.")

    assert [item["rule"] for item in frozen.items("lint", code=None)] == [
        item["rule"] for item in problems
    ]
    files = frozen.snapshot()
    assert [name for name, data in ledgers.items() if not files[name].startswith(data)] == []
    assert "Die Größe ist 5." in files["wide.md"].decode("utf-16")
    frozen.assert_clean()


def plain_call(folder, command):
    """The first form in the command's usage, with a word for each argument that it needs."""
    form = re.search(r"usage: doxa (.*)", folder.run(command, "--help").stdout)[1]
    return [word.split("|")[0] for word in re.sub(r"\[.*", "", form).split()]


def test_every_command_refuses_a_newer_format(frozen):
    settings = frozen.read(".doxa/config.yaml")
    frozen.write(".doxa/config.yaml", settings.replace("format: 1", "format: 3"))
    # `setup` writes to no vault, and the others answer within their protocols.
    for command in sorted(set(COMMANDS) - {"setup", "hook", "lsp", "mcp"}):
        message = frozen.refuse(*plain_call(frozen, command))
        assert "format 3" in message and "upgrade doxa" in message, command
    event = {"hook_event_name": "SessionStart", "cwd": str(frozen.path), "session_id": "s"}
    assert "upgrade doxa" in frozen.run("hook", stdin=json.dumps(event)).stdout
