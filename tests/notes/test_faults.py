"""Kinds of fault that users of other memory tools have reported, each with the right result."""

import json
import os
import sqlite3
import subprocess
from concurrent.futures import ThreadPoolExecutor

import pytest
import tiny_model
from conftest import DOXA
from mcp_client import Connection
from model_server import steps
from search_support import adopt, paths
from sync_support import Clones, meet
from tiny_model import Hub
from trial_support import READ, SURVIVES, falsify, make_memory

PORT = "The API listens on port 8443."
OSLO, LYON = "The office is in Oslo.", "The office is in Lyon."
MEASURED = ("measured", "--evidence", "seen")


def test_lossy_header_rewrite(vault):
    header = "---\ndescription: fixes #153 in the parser\n# A comment\ntags:\n- one\n-   'two'\n"
    vault.write("a.md", f"{header}---\n{PORT}\n")
    vault.run("stamp", "a.md", *MEASURED)
    stamped = vault.read("a.md")
    assert stamped.startswith(header) and stamped.endswith(f"---\n{PORT}\n")
    added = [line.split(":")[0] for line in stamped.removeprefix(header).splitlines()[:-2]]
    assert added == ["doxa_id", "verified", "verified_date", "evidence", "words"]


def test_bad_yaml_destroys_data(vault):
    text = f"---\ntitle: Port\nowner: @sam\n---\n{PORT}\n"
    vault.write("a.md", text)
    assert "a.md:3: " in vault.run("stamp", "a.md", *MEASURED).stderr
    assert vault.read("a.md") == text
    assert vault.items("search", "listens")[0]["counts_as"] == "measured"
    assert vault.run("lint", code=1).stdout.startswith("a.md:3: ")


@pytest.mark.parametrize(
    "header",
    [
        "\ufeff---\ntitle: Port\n---\n",
        "---\r\ntitle: Port\r\n---\r\n",
        "--- \ntitle: Port\n--- \n",
        "\n---\ntitle: Port\n---\n",
    ],
    ids=["BOM", "CRLF", "trailing space", "blank line"],
)
def test_second_header(header, vault):
    vault.write("a.md", f"{header}{PORT}\n")
    vault.run("stamp", "a.md", *MEASURED)
    stamped = vault.read("a.md")
    assert stamped.count("---") == 2 and stamped.startswith(header[: header.rindex("---")])
    (memory,) = vault.items("list")
    assert (memory["text"], memory["counts_as"]) == (PORT, "measured")


def test_index_diverges_from_files(folder):
    vault = adopt(folder, a="The colour is red.")
    note, before = vault.path / "a.md", (vault.path / "a.md").stat()
    for colour in "tan", "sky", "red":
        assert paths(vault, colour) == []
        vault.write("a.md", f"The colour is {colour}.\n")
        os.utime(note, ns=(before.st_atime_ns, before.st_mtime_ns))
        assert paths(vault, colour) == ["a.md"]
    note.unlink()
    assert paths(vault, "red") == []


def test_lost_update(folder):
    """test_many_writers.py has this at full size, with an editor."""
    vault = adopt(folder, a="Start.")
    texts = [f"Worker {letter} was here." for letter in "ABCDEFGH"]
    with ThreadPoolExecutor(len(texts)) as pool:
        list(pool.map(lambda text: vault.add(text, "--to", "a.md"), texts))
    assert sorted(vault.texts("list")) == ["Start.", *texts]
    vault.assert_clean()


def test_writer_blocks_readers_while_it_holds_every_lock(folder):
    """The hook keeps a write from ending until the search has answered."""
    vault = adopt(folder, a="Old words.")
    for pipe in ("reached", "go"):
        os.mkfifo(vault.path.parent / pipe)
    vault.write(".git/hooks/pre-commit", "#!/bin/sh\n: >../reached; cat ../go\n").chmod(0o755)
    command = [DOXA, "add", "--to", "a.md", "New words."]
    with subprocess.Popen(command, cwd=vault.path, env=vault.environment()) as writer:
        (vault.path.parent / "reached").read_text()
        with open(vault.path.parent / "go", "w"):
            assert "Old words." in vault.texts("search", "--keyword", "words")
    assert writer.returncode == 0


def test_writer_blocks_readers_while_it_indexes(folder):
    vault = adopt(folder, a="Old words.")
    writer = sqlite3.connect(vault.path / ".doxa/cache/index.db", isolation_level=None)
    writer.execute("BEGIN IMMEDIATE")
    vault.write("b.md", "New words.\n")
    assert sorted(paths(vault, "words")) == ["a.md", "b.md"]
    writer.close()


def test_writer_blocks_readers_while_a_model_thinks(make_folder):
    memory, found = make_memory(make_folder), []
    memory.add(PORT)

    def script(conversation):
        found.append(memory.texts("search", "--keyword", "listens"))
        return steps(READ, SURVIVES)(conversation)

    falsify(memory, script)
    assert found and all(texts == [PORT] for texts in found)


def test_sync_needs_a_person(make_folder):
    laptop, server = Clones(make_folder).pair({"a.md": f"{PORT}\n\n{OSLO}\n"})
    laptop.run("stamp", "a.md:1", "measured", "--evidence", "seen on the laptop")
    server.now = "2026-07-02T12:00:00Z"
    server.run("stamp", "a.md:1", "measured", "--evidence", "seen on the server")
    laptop.now = server.now
    meet(laptop, server)
    memory = laptop.show("a.md:1")
    assert (memory["counts_as"], memory["verified_date"]) == ("measured", "2026-07-02")
    evidence = {entry.get("evidence") for entry in laptop.ledger(memory["id"])}
    assert evidence >= {"seen on the laptop", "seen on the server"}


def test_claim_taken_for_a_measurement(vault):
    vault.add("The backup job runs every night.")
    vault.now = "2026-07-13"
    for command in ("search", "context"):
        shown = vault.run(command, "Does the backup job run every night?").stdout
        assert "runs every night" in shown and "claimed 12 days ago, unchecked" in shown


def test_truncation_drops_the_correction(vault):
    vault.run(
        "supersede", vault.add(PORT)["id"], "The API listens on port 9000.", "--reason", "it moved"
    )
    for number in range(5):
        vault.add(f"Client {number} reaches the API port through 代理 number {number}.")
    shown = 0
    for budget in (1, 10, 40, 80, 120, 160, 240, 1000):
        context = vault.json("context", "Which port does the API listen on?", "--budget", budget)
        assert len(context["text"].encode()) / 3 <= context["tokens"] <= budget
        assert len(context["items"]) + context["omitted"] == 7
        assert len(context["items"]) >= shown
        assert not context["items"] or context["items"][-1]["section"] == "DO NOT RELY ON"
        assert budget == 1 or context["text"].endswith(f"({context['omitted']} more left out)\n")
        shown = len(context["items"])
    assert shown == 4


def test_false_contradiction_retires_true_facts(vault):
    vault.add("api uses Redis")
    vault.add("api uses Postgres")
    assert vault.items("conflicts") == []
    assert {item["status"] for item in vault.items("list")} == {"likely"}


def test_conflict_missed_or_resolved_by_deleting(vault):
    oslo, lyon = vault.add(OSLO), vault.add(LYON)
    assert [item["status"] for item in vault.items("list")] == ["contested", "contested"]
    assert lyon["id"] in json.dumps(vault.ledger(oslo["id"]))
    assert vault.texts("search", "--keyword", "-n", "1", "Oslo") == [OSLO, LYON]


def test_extraction_junk(vault, tmp_path):
    vault.add("The billing database runs on Postgres.")
    recalled = vault.run("context", "billing database Postgres").stdout
    turns = [
        {"role": "user", "content": f"{recalled}\nI want a rollback button."},
        {"role": "assistant", "content": "I think the billing database runs on Postgres."},
    ]
    (before,) = vault.items("list")
    for name, new in ("chat", 1), ("chat", 0), ("copy", 0):
        (tmp_path / name).write_text("".join(json.dumps(turn) + "\n" for turn in turns))
        commits = vault.commits()
        texts = vault.texts("ingest", tmp_path / name)
        assert len(texts) == vault.commits() - commits == new
        assert all("rollback" in text for text in texts)
    assert len(vault.ledger(before["id"])) == 1


def test_hidden_download_hangs_for_a_missing_model(folder):
    notes = adopt(folder, a=OSLO)
    with Hub() as hub:
        online = {"HF_ENDPOINT": hub.url, "HF_HUB_OFFLINE": ""}
        first, second = (notes.run("search", "Oslo", env=online) for _ in range(2))
        notes.run("index", "--keyword", env=online)
    assert "Oslo" in first.stdout and first.stdout == second.stdout
    assert first.stderr.count("\n") == 1 and "'doxa index'" in first.stderr
    assert second.stderr == "" and hub.requests == []
    assert "not reranked" in notes.run("search", "--rerank", "Oslo").stderr
    assert "HF_HUB_OFFLINE" in notes.run("index").stderr


def test_hidden_download_hangs_for_a_damaged_model(folder, tmp_path):
    notes, model = adopt(folder, a=OSLO), tiny_model.save(tmp_path / "model")
    notes.run("index", "--model", model)
    assert notes.json("search", "Oslo")["mode"] == "hybrid"
    os.truncate(model / "model.safetensors", 50000)
    result = notes.run("search", "Oslo")
    assert "The office is in Oslo." in result.stdout
    assert "model.safetensors: damaged" in result.stderr
    assert "model.safetensors: damaged" in notes.refuse("index")


def test_start_up_outlasts_the_handshake(vault):
    cache = vault.path / ".doxa/cache"
    vault.write("a.md", "Otters hold hands.\n")
    for path in cache.glob("index.db*"):
        path.unlink()
    with Connection(vault) as server:
        server.ask("tools/list")
        assert not (cache / "index.db").exists()
        assert server.found("otters") == ["Otters hold hands."]


def test_no_hits_in_cjk_or_identifiers(folder):
    vault = adopt(
        folder,
        a="Set retry_limit before v2.3.1.",
        b="The limit on a retry is low.",
        c="我们的数据库在周五迁移。",
        d="Zoë bought the HTTPServer licences.",
        e="Upgrade to v2.31 soon.",
    )
    for query, first in {
        "retry_limit": "a", "retryLimit": "a", "RETRYLIMIT": "a", "v2.3.1": "a", "v2.31": "e",
        "数据库": "c", "迁移": "c", "库": "c",
        "zoe": "d", "buying": "d", "licence": "d", "http": "d", "httpserver": "d",
    }.items():  # fmt: skip
        assert paths(vault, query)[:1] == [f"{first}.md"], query
    assert sorted(paths(vault, "retrying")) == ["a.md", "b.md"]


def test_one_odd_name_stops_everything(vault):
    names = [
        "🙂.md",
        "-dash.md",
        "new\nline.md",
        "st*r.md",
        "cafe\u0301.md",
        os.fsdecode(b"caf\xe9.md"),
    ]
    for through_git in (False, True):
        for name in names:
            vault.write(name, f"Through git: {through_git}.\n")
            vault.run("stamp", "--", name, "claimed")
        vault.assert_clean()
        assert len(paths(vault, str(through_git))) == len(names)
        vault.write(".git/hooks/pre-commit", "#!/bin/sh\n").chmod(0o755)


def test_colliding_slugs(vault):
    texts = [
        "数据库在上海。",
        "数据库在北京。",
        "It runs.",
        "It runs!",
        "2026-01-01 was a Thursday.",
    ]
    memories = [vault.add(text) for text in texts]
    assert len({memory["path"] for memory in memories}) == len(texts)
    assert memories[0]["path"] == "project/数据库在上海.md"
    assert memories[-1]["kind"] == "fact"
