"""Servers that misbehave, keys, and agent programs."""

import json
import sys
import time
from pathlib import Path

import pytest
from model_server import PROVIDERS, Call, Fault, ModelServer, steps, verdict

KEY = "made-up-key-for-a-test"
STAND_IN = Path(__file__).parents[1] / "support/agent_stand_in.py"
SET_ASIDE = verdict("not_a_claim")
BOTH = ("openai", "anthropic")


def in_turn(*replies):
    """One reply for each request, and then the last one again."""
    waiting = list(replies)
    return lambda conversation: waiting.pop(0) if len(waiting) > 1 else waiting[0]


def falsify(vault, server, *flags, provider="openai", **options):
    return vault.run("falsify", *server.flags(provider), "--trust-model", *flags, **options)


@pytest.fixture
def vault(folder):
    folder.write("a.md", "The logo is pretty.\n")
    folder.write("b.md", "The name is catchy.\n")
    folder.run("init")
    return folder


@pytest.mark.parametrize("provider", BOTH)
def test_passing_trouble_is_retried(vault, provider):
    soon = {"Retry-After": "0.01"}
    script = in_turn(
        Fault(body='{"choi'),
        Fault(529, "", soon),
        Fault(429, "", {"Retry-After": "1"}),
        SET_ASIDE,
    )
    with ModelServer(script) as server:
        start = time.monotonic()
        assert "set aside" in falsify(vault, server, "a.md", provider=provider).stdout
    assert time.monotonic() - start >= 1 and len(server.requests) == 4


@pytest.mark.parametrize("provider", BOTH)
@pytest.mark.parametrize(
    "fault, requests, cause",
    [
        (Fault(401, json.dumps({"error": {"message": f"bad {KEY}"}})), 1, "key in $TEST_KEY"),
        (Fault(503, "<h1>Down</h1>"), 2, "HTTP 503"),
        (Fault(429, "", {"Retry-After": "3600"}), 1, "3600 s"),
        (Fault(429, '{"error": {"code": "insufficient_quota"}}'), 1, "HTTP 429"),
        (Fault(307, "", {"Location": "/moved"}), 1, "check --url"),
        (Fault(hang=True), 2, "timed out"),
        (Fault(body="{oops"), 2, "not valid JSON"),
        (Fault(body="[]"), 2, "not a model's reply"),
    ],
)
def test_a_failing_server_gives_one_error_and_loses_nothing(
    vault, provider, fault, requests, cause
):
    flags = ["--json", "--key-variable", "TEST_KEY", "--retries", 1]
    flags += ["--timeout", 0.5] if fault.hang else []
    with ModelServer(in_turn(SET_ASIDE, fault)) as server:
        result = falsify(vault, server, *flags, provider=provider, code=3, env={"TEST_KEY": KEY})
    assert cause in result.stderr and result.stderr.count("\n") == 1
    assert len(server.requests) == 1 + requests
    assert [item["applied"] for item in json.loads(result.stdout)["items"]] == [True]
    assert [item["not_a_claim"] for item in vault.items("list")] == [True, False]
    assert KEY not in result.stdout + result.stderr + str(vault.snapshot())


@pytest.mark.parametrize("provider", PROVIDERS)
def test_machine_settings_choose_the_model_and_its_key(vault, provider):
    with ModelServer(steps(SET_ASIDE)) as server:
        model = {"provider": provider, "url": server.url, "model": "m", "key_variable": "TEST_KEY"}
        vault.machine_settings({"model": model})
        assert "$TEST_KEY is not set" in vault.refuse("falsify", "a.md")
        vault.run("falsify", "a.md", "--trust-model", env={"TEST_KEY": f"{KEY}\n"})
    (request,) = server.requests
    name, value = ("authorization", f"Bearer {KEY}")
    name, value = ("x-api-key", KEY) if provider == "anthropic" else (name, value)
    assert (request.headers[name], request.body["model"]) == (value, "m")


def test_loopback_is_not_sent_through_a_proxy(vault):
    with ModelServer(steps(SET_ASIDE)) as server, ModelServer(steps(SET_ASIDE)) as proxy:
        falsify(vault, server, "a.md", env={"http_proxy": proxy.url.removesuffix("/v1")})
    assert server.requests


def test_a_server_that_is_not_there_is_named(vault):
    with ModelServer(steps(SET_ASIDE)) as server:
        pass
    flags = [*server.flags(), "--retries", 0]
    assert f"127.0.0.1:{server.server_port}" in vault.refuse("falsify", "a.md", *flags, code=3)


def test_fields_that_a_server_refuses_are_left_out(vault):
    def script(conversation):
        if "tool_choice" in conversation.body:
            return Fault(400, "tool_choice is not supported")
        if "max_tokens" in conversation.body:
            return Fault(400, "use max_completion_tokens")
        return SET_ASIDE

    with ModelServer(script) as server:
        assert "2 set aside" in falsify(vault, server).stdout
    assert len(server.requests) == 4


def test_a_full_context_ends_only_that_trial(vault):
    full = Fault(400, "the request exceeds the available context size")
    with ModelServer(in_turn(full, SET_ASIDE)) as server:
        assert "1 set aside, 1 unsettled" in falsify(vault, server).stdout


@pytest.mark.parametrize("provider", PROVIDERS)
def test_every_call_of_a_reply_is_answered(vault, provider):
    with ModelServer(in_turn([Call("vault", {})] * 9, SET_ASIDE)) as server:
        falsify(vault, server, "a.md", provider=provider)
    *_, eighth, ninth = server.requests[-1].results
    assert eighth.startswith("Observation 8") and "not run" in ninth


def with_agent(vault, *command, code=0):
    flags = ["--command", json.dumps([sys.executable, *map(str, command)]), "--trust-model"]
    return vault.run("falsify", "flag.md", *flags, "--steps", 3, "--json", code=code)


@pytest.fixture
def flagged(folder):
    folder.write("flag.md", "The drafts feature is enabled.\n")
    folder.write("flags/drafts.toml", "enabled = false\n")
    folder.run("init")
    return folder


@pytest.mark.parametrize("revision", ["2025-06-18", "2026-07-28"])
def test_an_agent_program_reasons_over_mcp(flagged, revision):
    report = json.loads(with_agent(flagged, STAND_IN, revision, "competent", "{mcp_config}").stdout)
    replacement = report["items"][0]["replacement"]
    assert replacement["text"] == "The drafts feature is disabled."
    assert replacement["verified"] == "measured" and replacement["check"]
    assert (report["usage"]["requests"], report["usage"]["input_tokens"]) == (4, 28)


def test_an_agent_that_loops_is_cut_off(flagged):
    report = json.loads(with_agent(flagged, STAND_IN, "2025-06-18", "loops", "{mcp_config}").stdout)
    assert "steps" in report["items"][0]["reason"]


def test_an_agent_that_reports_failure_is_an_error(flagged):
    failure = json.dumps({"is_error": True, "result": "Not logged in"})
    assert "Not logged in" in with_agent(flagged, "-c", f"print({failure!r})", code=3).stderr


@pytest.mark.parametrize("preset, program", [("claude-code", "claude"), ("codex", "codex")])
def test_a_preset_points_its_program_at_the_relay(flagged, make_folder, preset, program):
    """The only program of that name on this PATH is the test's own."""
    programs = make_folder("programs")
    record = programs.path / "arguments"
    programs.write(program, f"#!/bin/sh\nprintf '%s\\n' \"$@\" >'{record}'\n").chmod(0o755)
    flags = ["flag.md", "--command", preset, "--trust-model"]
    flagged.run("falsify", *flags, env={"PATH": str(programs.path)})
    arguments = record.read_text()
    assert '["trial","relay","/' in arguments
    assert "{m" not in arguments and "--model" not in arguments


@pytest.mark.parametrize("named", [False, True])
@pytest.mark.parametrize(
    "preset, program, variable",
    [("claude-code", "claude", "ANTHROPIC_API_KEY"), ("codex", "codex", "CODEX_API_KEY")],
)
def test_a_preset_bills_no_key_unasked(flagged, make_folder, preset, program, variable, named):
    programs = make_folder("programs")
    record = programs.path / "key"
    programs.write(program, f"#!/bin/sh\nprintf %s \"${variable}\" >'{record}'\n").chmod(0o755)
    flags = ["flag.md", "--command", preset, "--trust-model"]
    flags += ["--key-variable", variable] if named else []
    flagged.run("falsify", *flags, env={"PATH": str(programs.path), variable: KEY})
    assert record.read_text() == (KEY if named else "")


@pytest.mark.parametrize(
    "provider, variable, header",
    [
        ("anthropic", "ANTHROPIC_API_KEY", "x-api-key"),
        ("anthropic", "ANTHROPIC_AUTH_TOKEN", "authorization"),
        ("openai", "OPENAI_API_KEY", "authorization"),
        ("openai-responses", "OPENAI_API_KEY", "authorization"),
    ],
)
def test_a_gateways_key_goes_to_the_gateway_alone(vault, provider, variable, header):
    with ModelServer(steps(SET_ASIDE)) as gateway, ModelServer(steps(SET_ASIDE)) as other:
        env = {variable.split("_")[0] + "_BASE_URL": gateway.url, variable: KEY}
        flags = ["--provider", provider, "--model", "m", "--trust-model"]
        vault.run("falsify", "a.md", *flags, env=env)
        falsify(vault, other, "b.md", provider=provider, env=env)
    assert KEY in gateway.requests[0].headers[header]
    assert KEY not in str(other.requests[0].headers)


def test_an_overloaded_server_is_waited_for(vault):
    busy = Fault(529, "", {"retry-after-ms": "5", "Retry-After": "3600"})
    with ModelServer(in_turn(*[busy] * 8, SET_ASIDE)) as server:
        assert "1 set aside" in falsify(vault, server, "a.md", provider="anthropic").stdout


@pytest.mark.parametrize(
    "provider, field, complaint",
    [
        ("anthropic", "cache_control", "cache_control: Extra inputs are not permitted"),
        ("openai", "temperature", "Unsupported value: 'temperature'"),
        ("openai-responses", "include", "Encrypted content is not supported with this model."),
        (
            "openai",
            "max_tokens",
            "'max_tokens' or 'max_completion_tokens' is too large: 16000. "
            "This model's maximum context length is 8192 tokens",
        ),
    ],
)
def test_an_optional_field_is_sent_until_it_is_refused(vault, provider, field, complaint):
    def script(conversation):
        assert "max_completion_tokens" not in conversation.body
        return Fault(400, complaint) if field in conversation.body else SET_ASIDE

    with ModelServer(script) as server:
        assert "2 set aside" in falsify(vault, server, provider=provider).stdout
    assert [field in request.body for request in server.requests] == [True, False, False]


@pytest.mark.parametrize(
    "said",
    [
        "The model produced output that does not match the expected peg-native format",
        "XML syntax error on line 8: element <function> closed by </parameter>",
        "EOF",
    ],
)
def test_a_call_that_the_server_cannot_parse_ends_only_that_trial(vault, said):
    garbled = Fault(500, json.dumps({"error": {"message": said}}))
    with ModelServer(in_turn(garbled, SET_ASIDE)) as server:
        output = falsify(vault, server).stdout
    assert "1 set aside, 1 unsettled" in output and "malformed" in output


def test_a_model_that_would_probe_for_ever_is_offered_only_the_verdict_at_last(vault):
    def script(conversation):
        return Call("vault", {}) if "vault" in conversation.tools else SET_ASIDE

    with ModelServer(script) as server:
        report = vault.json(
            "falsify", "a.md", *server.flags("openai"), "--trust-model", "--steps", 3
        )
    assert [item["outcome"] for item in report["items"]] == ["not_a_claim"]
    assert [request.tools == ["verdict"] for request in server.requests] == [False, False, True]
