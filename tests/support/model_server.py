"""A scripted model on loopback. It speaks the three model APIs and refuses what they refuse.

A script is a function from a Conversation to a Call, a list of Calls, plain text, or a Fault.
"""

import json
import re
import threading
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

PROVIDERS = ("openai", "anthropic", "openai-responses")
INPUT_TOKENS, OUTPUT_TOKENS = 100, 10


@dataclass
class Call:
    name: str
    arguments: object  # a string is sent as it is, valid or not


@dataclass
class Fault:
    status: int = 200
    body: str = ""
    headers: dict = field(default_factory=dict)
    hang: bool = False


def fenced(text):
    """The labelled code fences of a prompt, as (label, content)."""
    found = re.finditer(r"^([^\n]+):\n(`{3,})\n(.*?)\n\2$", text, re.M | re.S)
    return [(match[1], match[3]) for match in found]


@dataclass
class Conversation:
    prompt: str
    tools: list
    results: list  # what each earlier call gave
    headers: dict = field(default_factory=dict)
    body: dict = field(default_factory=dict)

    @property
    def kind(self):
        return self.tools[0] if "verdict" not in self.tools else "trial"

    @property
    def subject(self):
        """The claim on trial, the statement to judge, or the lines to triage."""
        return fenced(self.prompt)[0][1]

    @property
    def numbered(self):
        """In a question about several claims, each one's text and the details listed under it."""
        items = re.findall(r"(?m)^\d+\. (.*)((?:\n   .*)*)", self.subject)
        return [(text, dict(re.findall(r"   (.+?): (.*)", more))) for text, more in items]

    @property
    def is_joint(self):
        return bool(self.sections("The claims to refute"))

    def sections(self, label):
        return [content for name, content in fenced(self.prompt) if name == label]


def verdict(outcome, *citations, **more):
    cited = [{"observation": number, "quote": quote} for number, quote in citations]
    return Call("verdict", {"outcome": outcome, "reason": "Scripted.", "citations": cited, **more})


def opinion(finding):
    return Call("opinion", {"finding": finding, "reason": "Scripted."})


def steps(*replies, judge=lambda conversation: "supports"):
    """Each trial gets these replies in turn, and then the last one again."""

    def script(conversation):
        if conversation.kind == "opinion":
            return opinion(judge(conversation))
        if conversation.kind != "trial":
            return "No answer."
        return replies[min(len(conversation.results), len(replies) - 1)]

    return script


def fence(label, text):
    return f"{label}:\n````\n{text}\n````\n\n"


def opinions_together(script, conversation):
    answers = []
    for number, (text, details) in enumerate(conversation.numbered, 1):
        prompt = fence("Statement", text)
        for cited in details.get("observations", "").split():
            (seen,) = conversation.sections(f"Observation {cited}")
            prompt += fence("It found", seen.partition("\n")[2])
        prompt += fence("Check", details["check"]) if "check" in details else ""
        answer = script(Conversation(prompt, ["opinion"], []))
        answers.append({"statement": number, **answer.arguments})
    return Call("opinions", {"opinions": answers})


def verdicts_together(script, conversation):
    alone = [
        Conversation(fence("The claim to refute", text), conversation.tools, [])
        for text, _ in conversation.numbered
    ]
    first = [script(one) for one in alone]
    probes = [call for call in first if call.name != "verdict"]
    if probes and not conversation.results:
        return probes
    calls, observation = [], 0
    for number, (one, call) in enumerate(zip(alone, first, strict=True), 1):
        if call.name != "verdict":
            one.results.append(conversation.results[observation])
            observation += 1
            call = script(one)
        if call.name == "verdict":
            cited = [{**c, "observation": observation} for c in call.arguments["citations"]]
            call = Call("verdict", {**call.arguments, "claim": number, "citations": cited})
        calls.append(call)
    return calls


def together(script):
    """Lets a script for one claim and at most one probe answer for many claims in each reply."""

    def answer(conversation):
        if conversation.kind == "opinions":
            return opinions_together(script, conversation)
        if conversation.is_joint:
            return verdicts_together(script, conversation)
        return script(conversation)

    return answer


def arguments_text(call):
    return call.arguments if isinstance(call.arguments, str) else json.dumps(call.arguments)


class Chat:
    @staticmethod
    def read(body, headers):
        messages = body["messages"]
        calls = [call for message in messages for call in message.get("tool_calls", [])]
        results = [message for message in messages if message["role"] == "tool"]
        assert [c["id"] for c in calls] == [r["tool_call_id"] for r in results], "unanswered call"
        assert all(isinstance(json.loads(c["function"]["arguments"]), dict) for c in calls)
        assert messages[0]["role"] == "system"
        tools = [tool["function"]["name"] for tool in body["tools"]]
        return messages[1]["content"], tools, [result["content"] for result in results]

    @staticmethod
    def write(text, calls):
        message = {"role": "assistant", "content": text}
        for name, call in calls.items():
            function = {"name": call.name, "arguments": arguments_text(call)}
            entry = {"id": name, "type": "function", "function": function}
            message.setdefault("tool_calls", []).append(entry)
        return {
            "choices": [{"message": message, "finish_reason": "tool_calls" if calls else "stop"}],
            "usage": {"prompt_tokens": INPUT_TOKENS, "completion_tokens": OUTPUT_TOKENS},
        }


class Messages:
    THINKING = {"type": "thinking", "thinking": "", "signature": "signed"}

    @classmethod
    def read(cls, body, headers):
        assert headers["anthropic-version"] and body["max_tokens"] and body["system"]
        assert not {"temperature", "top_p", "top_k", "tool_choice"} & body.keys()
        messages = body["messages"]
        assert all(m["content"][0] == cls.THINKING for m in messages if m["role"] == "assistant")
        blocks = [b for m in messages if isinstance(m["content"], list) for b in m["content"]]
        calls = [block["id"] for block in blocks if block["type"] == "tool_use"]
        results = [block for block in blocks if block["type"] == "tool_result"]
        assert calls == [result["tool_use_id"] for result in results], "unanswered call"
        assert all(tool["input_schema"]["type"] == "object" for tool in body["tools"])
        tools = [tool["name"] for tool in body["tools"]]
        return messages[0]["content"], tools, [result["content"] for result in results]

    @classmethod
    def write(cls, text, calls):
        content = [cls.THINKING] + ([{"type": "text", "text": text}] if text else [])
        for name, call in calls.items():
            content += [
                {"type": "tool_use", "id": name, "name": call.name, "input": call.arguments}
            ]
        usage = {
            "input_tokens": INPUT_TOKENS - 30,
            "cache_read_input_tokens": 30,
            "cache_creation_input_tokens": None,
            "output_tokens": OUTPUT_TOKENS,
        }
        stop_reason = "tool_use" if calls else "end_turn"
        return {"role": "assistant", "content": content, "stop_reason": stop_reason, "usage": usage}


class Responses:
    REASONING = {"type": "reasoning", "id": "rs", "summary": [], "encrypted_content": "sealed"}

    @classmethod
    def read(cls, body, headers):
        assert body["store"] is False and body["instructions"]
        items = body["input"]
        calls = [item["call_id"] for item in items if item.get("type") == "function_call"]
        results = [item for item in items if item.get("type") == "function_call_output"]
        assert calls == [result["call_id"] for result in results], "unanswered call"
        assert not calls or cls.REASONING in items, "a call without its reasoning"
        assert all(tool["type"] == "function" and not tool["strict"] for tool in body["tools"])
        tools = [tool["name"] for tool in body["tools"]]
        return items[0]["content"], tools, [result["output"] for result in results]

    @classmethod
    def write(cls, text, calls):
        output = [cls.REASONING]
        if text:
            content = [{"type": "output_text", "text": text}]
            output += [{"type": "message", "role": "assistant", "content": content}]
        for name, call in calls.items():
            item = {"call_id": name, "name": call.name, "arguments": arguments_text(call)}
            output += [{"type": "function_call", **item}]
        usage = {"input_tokens": INPUT_TOKENS, "output_tokens": OUTPUT_TOKENS}
        return {"status": "completed", "output": output, "usage": usage}


DIALECTS = {"/v1/chat/completions": Chat, "/v1/messages": Messages, "/v1/responses": Responses}


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        headers = {name.lower(): value for name, value in self.headers.items()}
        try:
            reply = self.server.answer(DIALECTS[self.path], body, headers)
        except Exception as problem:
            self.server.problems.append(problem)
            reply = Fault(400, json.dumps({"error": {"message": repr(problem)}}))
        if reply.hang:
            self.server.closing.wait()
            return
        self.send_response(reply.status)
        for name, value in {"Content-Length": len(reply.body.encode()), **reply.headers}.items():
            self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(reply.body.encode())

    def log_message(self, *arguments):
        pass


class ModelServer(ThreadingHTTPServer):
    """Serves inside a `with` block, and fails at its end if a request broke the protocol."""

    def __init__(self, script, port=0):
        super().__init__(("127.0.0.1", port), Handler)
        self.script, self.requests, self.problems = script, [], []
        self.closing = threading.Event()
        self.url = f"http://127.0.0.1:{self.server_port}/v1"

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *exception):
        self.closing.set()
        self.shutdown()
        self.server_close()
        if self.problems:
            raise self.problems[0]

    def flags(self, provider="openai"):
        return ["--provider", provider, "--url", self.url, "--model", "scripted"]

    def asked(self, kind):
        return [request for request in self.requests if request.kind == kind]

    def answer(self, dialect, body, headers):
        conversation = Conversation(*dialect.read(body, headers), headers, body)
        self.requests.append(conversation)
        reply = self.script(conversation)
        if isinstance(reply, Fault):
            return reply
        text, calls = (reply, []) if isinstance(reply, str) else (None, reply)
        calls = [calls] if isinstance(calls, Call) else calls
        named = {f"call_{len(self.requests)}_{at}": call for at, call in enumerate(calls)}
        return Fault(body=json.dumps(dialect.write(text, named)))
