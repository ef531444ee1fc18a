"""`doxa mcp` finds the project that its client has open, and works through its queue."""

import asyncio
import json

import pytest
from conftest import DOXA
from mcp.types import ListRootsResult, Root
from mcp_client import Connection

from mcp import Client, StdioServerParameters


@pytest.fixture
def vaults(make_folder):
    made = [make_folder(name) for name in ("first project", "second")]
    for vault, animal in zip(made, ("Otters", "Seals"), strict=True):
        vault.write("facts.md", f"- {animal} swim.\n- {animal} are small.\n")
        vault.run("init")
    return made


def test_the_official_client_names_its_roots(vaults):
    first, second = vaults

    async def list_roots(context):
        return ListRootsResult(roots=[Root(uri=first.path.as_uri())])

    async def search():
        server = StdioServerParameters(
            command=str(DOXA), args=["mcp"], cwd=second.path, env=second.environment()
        )
        async with Client(server, mode="legacy", list_roots_callback=list_roots) as client:
            return await client.call_tool("search", {"query": "swim", "keyword": True})

    assert "Otters" in asyncio.run(search()).content[0].text


def test_a_call_waits_for_the_roots_and_follows_their_changes(vaults, folder):
    call = {"name": "search", "arguments": {"query": "swim", "keyword": True}}
    with Connection(folder, revision=None) as server:
        server.ask("initialize", protocolVersion="2025-11-25", capabilities={"roots": {}})
        for vault, event in zip(vaults, ("initialized", "roots/list_changed"), strict=True):
            asked = server.exchange({"jsonrpc": "2.0", "method": f"notifications/{event}"})
            server.send({"jsonrpc": "2.0", "id": "early", "method": "tools/call", "params": call})
            roots = [{"uri": place.path.as_uri()} for place in (folder, vault)]
            answer = server.exchange(
                {"jsonrpc": "2.0", "id": asked["id"], "result": {"roots": roots}}
            )
            assert vault.texts("list")[0] in json.dumps(answer)


def test_the_project_variable_counts_unless_a_vault_is_named(vaults, folder):
    first, second = vaults
    env = {"CLAUDE_PROJECT_DIR": str(first.path)}
    for flags, found in [
        ((), "Otters swim."),
        (("-C", "${workspaceFolder}"), "Otters swim."),
        (("-C", second.path), "Seals swim."),
    ]:
        with Connection(folder, *flags, env=env) as server:
            assert server.found("swim", keyword=True) == [found]


def test_the_steps_of_the_prompt_get_through_the_queue(vaults):
    with Connection(vaults[0]) as server:
        assert "error" in server.ask("prompts/get", name="falsify", arguments={"claims": "many"})
        trial = server.json("trial_open")["trial"]
        unsure = {"trial": trial, "outcome": "inconclusive", "reason": "Nothing here says."}
        assert "[1]" in server.text("trial_verdict", claim=2, **unsure)
        assert "trial is over" in server.text("trial_verdict", claim="facts.md:1", **unsure)
        assert "No claim awaits" in server.text("trial_open")
