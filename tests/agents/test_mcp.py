"""`doxa mcp`: the protocol, and a whole story through the official client."""

import asyncio
import json
import subprocess

import pytest
import tiny_model
from conftest import DOXA, SANITIZED, THOROUGH
from mcp.types import Implementation
from mcp_client import META, Connection, stateless
from trial_support import CHECK, TRUE, make_memory

from mcp import Client, StdioServerParameters

READING = ["search", "context", "show", "why", "due"]
HINTS = {"readOnlyHint", "destructiveHint", "idempotentHint", "openWorldHint"}
MIB = 1024 * 1024


@pytest.fixture
def memory(make_folder):
    return make_memory(make_folder)


async def story(client):
    async def call(tool, **arguments):
        result = await client.call_tool(tool, arguments)
        assert not result.is_error, result.content
        return result.structured_content, result.content[0].text

    assert "supersede" in client.instructions
    assert [prompt.name for prompt in (await client.list_prompts()).prompts] == ["falsify"]
    (message,) = (await client.get_prompt("falsify", {"note": "a.md", "claims": "9"})).messages
    assert all(part in message.content.text for part in ("trial_open", '"a.md"', "9 claims"))
    assert "trial_open" in [tool.name for tool in (await client.list_tools()).tools]
    added, _ = await call("add", text=TRUE)
    ref = added["memory"]["id"]
    _, text = await call("search", query="which port")
    assert all(part in text for part in (TRUE, "claimed today", f"ref {ref}"))

    opened, text = await call("trial_open", ref=ref)
    trial = opened["trial"]
    assert all(part in text for part in (trial, TRUE, "grep: ", "capture (string)"))
    _, text = await call(
        "trial_probe", trial=trial, probe="read", arguments={"path": "config/api.yaml"}
    )
    assert "Observation 1" in text and "port: 8443" in text
    verdict = {"trial": trial, "outcome": "survived", "reason": "It is so set.", "check": CHECK}
    refused = await client.call_tool(
        "trial_verdict", {**verdict, "citations": [{"observation": 1, "quote": "port = 8443"}]}
    )
    assert refused.is_error and "one more try" in refused.content[0].text
    result, _ = await call(
        "trial_verdict", **verdict, citations=[{"observation": 1, "quote": "port: 8443"}]
    )
    assert result["applied"]

    why, text = await call("why", ref=ref)
    assert (why["memory"]["counts_as"], why["memory"]["witnessed"]) == ("measured", True)
    assert "config/api.yaml:2" in text and "by storyteller" in text
    return client.protocol_version


@pytest.mark.parametrize("mode, revision", [("auto", "2026-07-28"), ("legacy", "2025-11-25")])
def test_the_official_client_drives_a_whole_story(memory, mode, revision):
    server = StdioServerParameters(
        command=str(DOXA), args=["mcp"], cwd=memory.path, env=memory.environment()
    )
    info = Implementation(name="storyteller", version="1")

    async def connect():
        async with Client(server, mode=mode, client_info=info) as client:
            return await story(client)

    assert asyncio.run(connect()) == revision
    memory.assert_clean()


def test_the_tools_are_few_small_and_annotated(folder):
    with Connection(folder) as server:
        tools = server.ask("tools/list")["result"]["tools"]
    assert len(json.dumps(tools, separators=(",", ":"))) < 7000
    assert all(set(tool["annotations"]) == HINTS for tool in tools)
    assert [tool["name"] for tool in tools if tool["annotations"]["readOnlyHint"]] == READING


def test_read_only_offers_and_runs_nothing_else(memory):
    ref = memory.add(TRUE)["id"]
    before = memory.snapshot()
    with Connection(memory, "--read-only") as server:
        assert [tool["name"] for tool in server.ask("tools/list")["result"]["tools"]] == READING
        assert "supersede" not in server.greeting["instructions"]
        for tool in "add", "retract", "check", "trial_open":
            assert server.ask("tools/call", name=tool, arguments={"ref": ref})["error"]
        assert server.found("port") == [TRUE]
        assert TRUE in server.text("context", message="Which port does the API listen on?")
    assert memory.snapshot() == before


def test_text_alone_can_be_asked_for(memory):
    with Connection(memory, "--text") as server:
        assert set(server.succeed("add", text=TRUE)) == {"content", "isError"}


def test_a_dry_run_shows_each_diff(memory):
    before = memory.snapshot()
    with Connection(memory, "--dry-run") as server:
        assert f"+{TRUE}" in server.text("add", text=TRUE)
    assert memory.snapshot() == before


@pytest.mark.parametrize(
    "asked, agreed, structured",
    [
        ("2024-11-05", "2024-11-05", False),
        ("2025-03-26", "2025-03-26", False),
        ("2025-06-18", "2025-06-18", True),
        ("2026-07-28", "2025-11-25", True),
        ("1999-01-01", "2025-11-25", True),
    ],
)
def test_a_handshake_settles_what_results_hold(memory, asked, agreed, structured):
    with Connection(memory, revision=asked) as server:
        assert server.greeting["protocolVersion"] == agreed
        assert set(server.result("due")) == {"content", "isError"} | (
            {"structuredContent"} if structured else set()
        )
        assert server.ask("ping")["result"] == {}


def test_requests_without_a_handshake_carry_their_own_terms(folder):
    with Connection(folder, revision=None) as server:
        found = server.ask("server/discover", **stateless())["result"]
        assert {"2026-07-28", "2024-11-05"} <= set(found["supportedVersions"])
        assert found["_meta"][META + "serverInfo"]["name"] == "doxa"
        for result in found, server.ask("tools/list", **stateless())["result"]:
            assert result["resultType"] == "complete"
            assert {"ttlMs", "cacheScope"} <= set(result)
        unknown = server.ask("tools/list", **stateless("2099-01-01"))["error"]
        assert unknown["code"] == -32022
        assert unknown["data"] == {
            "supported": found["supportedVersions"],
            "requested": "2099-01-01",
        }
        assert server.ask("tools/list")["error"]["code"] == -32602
        half = {META + "protocolVersion": "2026-07-28"}
        assert server.ask("tools/list", _meta=half)["error"]["code"] == -32602
        assert server.ask("ping", **stateless())["error"]["code"] == -32601


def test_only_one_revision_has_batches(memory):
    def call(number, tool, **arguments):
        parameters = {"name": tool, "arguments": arguments}
        return {"jsonrpc": "2.0", "id": number, "method": "tools/call", "params": parameters}

    notice = {"jsonrpc": "2.0", "method": "notifications/cancelled"}
    batch = [call("a", "add", text=TRUE), notice, 7, call("b", "search", query="port")]
    with Connection(memory) as server:
        assert server.exchange(batch)["error"]["code"] == -32600
    with Connection(memory, revision="2025-03-26") as server:
        server.send([notice])
        _, invalid, found = answers = server.exchange(batch)
        assert [answer["id"] for answer in answers] == ["a", None, "b"]
        assert invalid["error"]["code"] == -32600
        assert TRUE in found["result"]["content"][0]["text"]
        assert server.exchange([])["error"]["code"] == -32600


def test_bad_messages_get_errors_and_the_server_lives_on(folder):
    def holding(value):
        return b'{"jsonrpc":"2.0","method":"ping","params":{"id":1,"a":%s}, "id" : "k,}"}' % value

    cases = [
        (b"{", -32700, None),
        (b"\xff\xfe\x00{}", -32700, None),
        (b'{"jsonrpc":"2.0","id":3,"method":"ping"} {}', -32700, 3),
        (holding(b'"\xe9"'), -32700, "k,}"),
        (holding(rb'"\ud83d"'), -32700, "k,}"),
        (holding(rb'"\u0000"'), -32700, "k,}"),
        (holding(b"[" * 100_000 + b"]" * 100_000), -32600, "k,}"),
        (holding(b"[" + b"{}," * 200_000 + b"0]"), -32600, "k,}"),
        (holding(b'"%s"' % (b"x" * 16 * MIB)), -32600, "k,}"),
        (b"42", -32600, None),
        (b'{"id":4,"method":"ping"}', -32600, 4),
        (b'{"jsonrpc":"2.0","id":null,"method":"ping"}', -32600, None),
        (b'{"jsonrpc":"2.0","id":[],"method":"ping"}', -32600, None),
        (b'{"jsonrpc":"2.0","id":5,"method":7}', -32600, 5),
        (b'{"jsonrpc":"2.0","id":6,"method":"ping","params":1}', -32602, 6),
        (b'{"jsonrpc":"2.0","id":7,"method":"resources/list"}', -32601, 7),
        (b'{"jsonrpc":"2.0","id":8,"method":"tools/call"}', -32602, 8),
    ]
    with Connection(folder) as server:
        for line, code, number in cases:
            answer = server.exchange(line)
            assert (answer["error"]["code"], answer["id"]) == (code, number), line[:80]
        for unanswered in b"", b" \r", b'{"jsonrpc":"2.0","method":"x"}', b'{"id":9,"result":{}}':
            server.send(unanswered)
        padding = 16 * MIB - len(holding(b'""'))
        assert server.exchange(holding(b'"%s"' % (b"x" * padding)))["result"] == {}


def test_the_last_line_needs_no_end(folder):
    ping = json.dumps({"jsonrpc": "2.0", "id": 1, "method": "ping"})
    assert json.loads(folder.run("mcp", stdin="\ufeff" + ping).stdout)["result"] == {}


def test_a_client_that_stops_listening_ends_it_quietly(folder):
    pipe = subprocess.PIPE
    server = subprocess.Popen([DOXA, "mcp"], env=folder.env, stdin=pipe, stdout=pipe, stderr=pipe)
    server.stdout.close()
    _, errors = server.communicate(b'{"jsonrpc":"2.0","id":1,"method":"ping"}\n', timeout=120)
    assert (server.returncode, errors) == (0, b"")


def test_outside_a_vault_the_tools_say_so_until_there_is_one(folder):
    with Connection(folder) as server:
        assert "doxa init" in server.refusal("search", query="port")
        folder.run("init")
        server.add(TRUE)
        folder.write(".doxa/config.yaml", "include: [")
        assert "config.yaml" in server.refusal("search", query="port")
        folder.git("checkout", ".doxa/config.yaml")
        assert TRUE in server.found("port")


def test_git_hooks_get_none_of_its_streams(memory):
    hook = memory.project.write(
        ".git/hooks/pre-commit",
        "#!/bin/sh\necho noise; cat; touch .git/ran\n"
        "for n in 3 4 5 6; do (echo noise >&$n); done\ntrue\n",
    )
    hook.chmod(0o755)
    with Connection(memory) as server:
        server.add(TRUE)
        assert server.found("port") == [TRUE]
    assert (memory.project.path / ".git/ran").exists()


def test_memory_stays_flat_over_ten_thousand_calls(memory, tmp_path):
    memory.machine_settings({"embeddings": {"model": str(tiny_model.save(tmp_path / "model"))}})
    for number in range(4):
        memory.write(f"n{number}.md", f"- Otter {number} swims.\n- Its den is by the river.\n")
    memory.commit()
    ref = memory.add(TRUE, "--check", json.dumps(CHECK))["id"]

    def ten_calls(server, number):
        if number % 10 == 0:
            memory.write("changing.md", f"Otters have been counted {number} times.\n")
        assert server.json("search", query=f"otter {number}", limit=2)["mode"] == "hybrid"
        server.found("den", keyword=True, limit=2)
        server.json("context", message="Where is the otter's den?", budget=100)
        server.json("show", ref=f"n{number % 4}.md")
        server.json("why", ref=ref)
        server.refusal("show", ref=f"absent-{number}")
        server.refusal("search", query="den", limit=number + 101)
        server.ask("tools/list")
        server.exchange(b"{" * (1 + number % 100))
        server.json("due")
        if number % (5 if THOROUGH else 100) == 0:
            added = server.add(f"Raft {number} is red.")["id"]
            better = server.json("supersede", ref=added, text=f"Raft {number} is blue.", reason="r")
            server.json("retract", ref=better["memory"]["id"], reason="It sank.")
            server.json("check", ref=ref)
            trial = server.json("trial_open", ref=ref)["trial"]
            server.json("trial_probe", trial=trial, probe="grep", arguments={"pattern": "port"})
            server.json("trial_verdict", trial=trial, outcome="inconclusive", reason="Unsure.")

    # The sanitizers hold freed memory back, and report a leak at the exit instead.
    warm, rounds = (5, 20) if SANITIZED else (201, 1000)
    sizes = []
    with Connection(memory) as server:
        for number in range(rounds):
            ten_calls(server, number)
            sizes.append(server.kibibytes())
            if number == warm:
                descriptors = server.descriptors()
        assert server.descriptors() == descriptors
    # The heap swings by some 600 KiB between writes. A leak raises its floor.
    assert SANITIZED or min(sizes[-200:]) - min(sizes[100:300]) < (2048 if THOROUGH else 512)
