"""Stands in for an agent program: takes a prompt on standard input, and its tools over MCP.

usage: agent_stand_in.py REVISION MODEL MCP_CONFIG
"""

import json
import subprocess
import sys

from model_server import Conversation
from scripted_models import MODELS

revision, name, config = sys.argv[1:]
relay = json.loads(config)["mcpServers"]["doxa"]
server = subprocess.Popen(
    [relay["command"], *relay["args"]], stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True
)
has_handshake = revision < "2026"


def send(message):
    print(json.dumps({"jsonrpc": "2.0", **message}), file=server.stdin, flush=True)


def request(method, **parameters):
    if not has_handshake:
        parameters["_meta"] = {
            "io.modelcontextprotocol/protocolVersion": revision,
            "io.modelcontextprotocol/clientCapabilities": {},
        }
    send({"id": method, "method": method, "params": parameters})
    response = json.loads(server.stdout.readline())
    assert response["id"] == method
    if "result" in response:
        assert response["result"].get("resultType") == (None if has_handshake else "complete")
    return response.get("result") or response["error"]


if has_handshake:
    assert request("initialize", protocolVersion=revision)["protocolVersion"] == revision
    send({"method": "notifications/initialized"})
else:
    assert revision in request("server/discover")["supportedVersions"]
assert request("resources/list")["code"] == -32601
assert request("tools/call", name="write", arguments={})["code"] == -32602
tools = request("tools/list")["tools"]
assert all(tool["inputSchema"]["type"] == "object" for tool in tools)

conversation = Conversation(sys.stdin.read(), [tool["name"] for tool in tools], [])
while not conversation.results or "You are done" not in conversation.results[-1]:
    call = MODELS[name](conversation)
    result = request("tools/call", name=call.name, arguments=call.arguments)
    conversation.results.append(result["content"][0]["text"])
server.stdin.close()
assert server.wait() == 0
print(json.dumps({"is_error": False, "usage": {"input_tokens": 7, "output_tokens": 3}}))
