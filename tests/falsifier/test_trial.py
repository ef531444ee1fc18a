"""Trials that an outside agent drives."""

import json
from concurrent.futures import ThreadPoolExecutor

import pytest
from model_server import Call, ModelServer, steps, verdict
from trial_support import CHECK, FALSE, READ, REFUTES, SEEN, SURVIVES, TRUE, honest, make_memory


@pytest.fixture
def memory(make_folder):
    return make_memory(make_folder)


def open_trial(memory, text, *flags):
    return memory.json("trial", "open", memory.add(text)["id"], *flags)["trial"]


def probe(memory, trial, call=READ):
    return memory.json("trial", "probe", trial, call.name, json.dumps(call.arguments))


def give(memory, trial, call):
    return memory.json("trial", "verdict", trial, json.dumps(call.arguments))


def test_a_survival_applies_when_the_quotes_hold_its_numbers(memory):
    trial = open_trial(memory, TRUE)
    seen = probe(memory, trial)
    assert seen["observation"] == 1 and "port: 8443" in seen["output"]
    result = give(memory, trial, SURVIVES)
    assert (result["outcome"], result["applied"]) == ("survived", True)
    assert result["memory"]["witnessed"] and result["memory"]["check"]
    assert "is open" in memory.refuse("trial", "probe", trial, "list", "{}")
    memory.assert_clean()


@pytest.mark.parametrize(
    "given, disputed",
    [
        (verdict("survived", SEEN), False),
        (verdict("refuted", SEEN, replacement=TRUE), True),
        (verdict("refuted", SEEN, replacement="The API now uses port 8443.", check=CHECK), True),
        (verdict("not_a_claim"), False),
    ],
)
def test_without_a_second_opinion_the_rest_waits(memory, given, disputed):
    trial = open_trial(memory, FALSE)
    probe(memory, trial)
    result = give(memory, trial, given)
    assert (result["applied"], result["waiting"]) == (False, True)
    (claim,) = memory.items("list")
    assert (claim["text"], claim["verified"], claim["disputed"]) == (FALSE, "claimed", disputed)


@pytest.mark.parametrize(
    "text, call, quote",
    [
        ("It has 2 ports.", Call("grep", {"pattern": "port"}), "2:port: 8443"),
        ("The API uses TLS.", READ, "p"),
        ("The port is 9443.", Call("run", {"argv": ["sed", "s/8/9/", "config/api.yaml"]}), "9443"),
    ],
)
def test_a_quote_that_only_seems_to_fit_is_not_applied(memory, text, call, quote):
    trial = open_trial(memory, text)
    probe(memory, trial, call)
    assert not give(memory, trial, verdict("survived", (1, quote)))["applied"]


@pytest.mark.parametrize(
    "text, applied",
    [
        (FALSE, True),
        ("The API listens on port 8080, so the firewall must allow it.", False),
        ("The database listens on port 8080.", False),
        ("Never run the API on port 8080.", False),
    ],
)
def test_without_a_second_opinion_one_captured_value_is_corrected(memory, text, applied):
    trial = open_trial(memory, text)
    probe(memory, trial)
    corrected = text.replace("8080", "8443")
    result = give(memory, trial, verdict("refuted", SEEN, replacement=corrected, check=CHECK))
    (live,) = memory.items("list")
    assert (result["applied"], live["text"]) == (applied, corrected if applied else text)
    assert live["witnessed"] == ("check" in live) == applied


@pytest.mark.parametrize("ending, applied", [("hands out", True), ("revokes", False)])
def test_without_a_second_opinion_the_audits_own_correction_applies(project, ending, applied):
    project.write("src/auth.py", "def issue_token():\n    return 1\n")
    project.write("CLAUDE.md", "- `src/auth.py` hands out tokens.\n")
    project.commit()
    project.git("mv", "src/auth.py", "src/login.py")
    project.commit()
    project.run("init")
    opened = project.json("trial", "open")
    assert "`src/login.py` hands out tokens." in opened["prompt"]

    probe(project, opened["trial"], Call("list", {"path": "src"}))
    corrected = f"`src/login.py` {ending} tokens."
    result = give(
        project, opened["trial"], verdict("refuted", (1, "login.py"), replacement=corrected)
    )
    (live,) = project.items("list")
    assert (result["applied"], live["text"] == corrected) == (applied, applied)
    assert live["counts_as"] == "claimed"


def test_a_correction_may_change_only_the_case(memory):
    trial = open_trial(memory, "The API host is `LOCALHOST`.")
    probe(memory, trial)
    corrected = verdict("refuted", (1, "localhost"), replacement="The API host is `localhost`.")
    assert give(memory, trial, corrected)["outcome"] == "refuted"


def test_a_command_that_only_reads_is_evidence(memory):
    trial = open_trial(memory, TRUE)
    if (
        probe(memory, trial, Call("run", {"argv": ["cat", "config/api.yaml"]}))["state"]
        == "refused"
    ):
        pytest.skip("there is no sandbox here")
    assert give(memory, trial, verdict("survived", SEEN))["applied"]


def test_a_quote_must_still_stand_at_the_verdict(memory):
    trial = open_trial(memory, TRUE)
    probe(memory, trial)
    memory.project.write("config/api.yaml", "port: 1\n")
    assert "out of date" in give(memory, trial, verdict("survived", SEEN))["reason"]


def test_a_check_is_tried_against_the_whole_of_a_long_file(memory):
    memory.project.write("config/api.yaml", "# A comment.\n" * 2000 + "port: 8443\n")
    trial = open_trial(memory, TRUE)
    probe(memory, trial, Call("grep", {"pattern": "port"}))
    any_port = {"file": "config/api.yaml", "matches": r"port: \d+"}
    refusal = give(memory, trial, verdict("survived", SEEN, check=any_port))["reason"]
    assert "still pass if the quote from observation 1 changed" in refusal
    assert give(memory, trial, SURVIVES)["memory"]["check"]


@pytest.mark.parametrize(
    "text, expectation, kept",
    [
        ("The API host is localhost.", {"exists": True}, False),
        ("The API host is `localhost`.", {"matches": "host:"}, True),
        ("The API `host` is `localhost`.", {"capture": "host: (.*)", "equals": "localhost"}, True),
        ("The API has port 8443 and 4 workers.", {"matches": "port: 8443"}, True),
        ("The API has port 8443 and 4 workers.", {"matches": r"port: 8443\nworkers: 4"}, True),
    ],
)
def test_without_a_second_opinion_a_check_is_kept_if_it_can_dispute_the_claim(
    memory, text, expectation, kept
):
    memory.project.write("config/api.yaml", "host: localhost\nport: 8443\nworkers: 4\n")
    trial = open_trial(memory, text)
    probe(memory, trial)
    quote = "port: 8443 workers: 4" if "port" in text else "host: localhost"
    given = verdict("survived", (1, quote), check={"file": "config/api.yaml", **expectation})
    result = give(memory, trial, given)
    result = give(memory, trial, given) if result["open"] else result
    assert result["applied"]
    assert bool(result["memory"].get("check")) == kept


def test_a_model_gives_the_second_opinion(memory):
    with ModelServer(steps(judge=honest)) as server:
        trial = open_trial(memory, FALSE, *server.flags(), "--trust-model")
        probe(memory, trial)
        assert give(memory, trial, REFUTES)["replacement"]["verified"] == "measured"


def test_a_refused_verdict_gets_one_more_try(memory):
    trial = open_trial(memory, TRUE)
    first, second = give(memory, trial, SURVIVES), give(memory, trial, SURVIVES)
    assert first["open"] and "no observation 1" in first["reason"]
    assert (second["open"], second["outcome"]) == (False, "inconclusive")


def test_probes_at_the_same_time_get_their_own_numbers(memory):
    trial = open_trial(memory, TRUE)
    with ThreadPoolExecutor() as pool:
        seen = list(pool.map(lambda _: probe(memory, trial)["observation"], range(4)))
    assert sorted(seen) == [1, 2, 3, 4]


def test_a_claim_that_changed_drops_the_verdict(memory):
    trial = open_trial(memory, TRUE)
    probe(memory, trial)
    (claim,) = memory.items("list")
    memory.write(claim["path"], memory.read(claim["path"]).replace("8443.", "8444."))
    assert not give(memory, trial, SURVIVES)["applied"]


def test_bad_calls(memory):
    trial = open_trial(memory, TRUE)
    assert "not a probe" in memory.refuse("trial", "probe", trial, "write", "{}")
    assert "not valid JSON" in memory.refuse("trial", "verdict", trial, "{")
    assert "is open" in memory.refuse("trial", "probe", "../trials/" + trial, "list", "{}")
    assert "usage" in memory.refuse("trial", "close", trial)
    memory.now = "2026-07-09"
    assert "is open" in memory.refuse("trial", "probe", trial, "list", "{}")


WORDY = "The API on port 8443 serves the shop, and restarts itself after crashes."


def test_a_survival_that_waits_is_watched_by_its_check_meanwhile(memory):
    trial = open_trial(memory, WORDY)
    probe(memory, trial)
    result = give(memory, trial, SURVIVES)
    assert result["waiting"] and result["memory"]["check"]
    (checked,) = memory.items("check")
    assert (checked["outcome"], checked["memory"]["counts_as"]) == ("pass", "claimed")

    memory.project.write("config/api.yaml", "port: 9000\n")
    assert memory.items("check", code=1)[0]["memory"]["disputed"]
    assert "no verdict" in memory.refuse("review", "--accept", trial)


@pytest.mark.parametrize("proposes", [False, True])
def test_a_declined_or_only_proposed_survival_leaves_no_check(memory, proposes):
    trial = open_trial(memory, WORDY, *["--propose"] * proposes)
    probe(memory, trial)
    give(memory, trial, SURVIVES)
    if not proposes:
        memory.run("review", "--decline", trial)
    assert "check" not in memory.items("list")[0]


@pytest.mark.parametrize(
    "text, line, applied",
    [
        ("The agent file is `AGENTS.md`.", 'AGENT_FILES="AGENTS.md CLAUDE.md"', False),
        ("The agent file is `AGENTS.md`.", 'AGENT_FILE="AGENTS.md"', True),
        ("`FINISHED` is `finished`.", 'echo "Installation test finished successfully"', False),
        ("The icon is `headset`.", "headset: icon(faHeadset),", False),
    ],
)
def test_one_word_of_a_longer_text_is_not_the_value(memory, text, line, applied):
    memory.project.write("ci.sh", line + "\n")
    trial = open_trial(memory, text)
    probe(memory, trial, Call("read", {"path": "ci.sh"}))
    give(memory, trial, verdict("survived", (1, line)))
    assert memory.items("list")[0]["witnessed"] == applied


def first_try(memory, text, files, quotes, check=None):
    """The answer to a survival that quotes each of `quotes`, a path and some text, in turn."""
    for path, content in files.items():
        memory.project.write(path, content)
    memory.project.commit()
    trial = open_trial(memory, text)
    for path, _ in quotes:
        probe(memory, trial, Call("read", {"path": path}))
    citations = [(number, quote) for number, (_, quote) in enumerate(quotes, 1)]
    return give(memory, trial, verdict("survived", *citations, check=check))


ARGUMENT = 'add_argument("model", nargs=1, default=None, type=str, help="What to load")'
HELPED = 'add_argument("--port", help="Where to listen (80)", default=90)'


@pytest.mark.parametrize(
    "text, line, quote, is_hearsay",
    [
        ("The first argument is `nargs`-limited.", ARGUMENT, ARGUMENT, False),
        ("It takes one positional value.", ARGUMENT, 'add_argument("model"', False),
        ("It listens on 90.", HELPED, HELPED, False),
        ("It syncs by `git fetch`.", 'os.system("git fetch")', "git fetch", False),
        ("It will print a summary.", 'print("All files were read")', "All files", False),
        ("The port is 80.", HELPED, HELPED, True),
        ("It binds to every address.", HELPED, "Where to listen", True),
        ("The port is 80.", 'port("Name the host to use now", "Or use the one at 80")', "80", True),
        ("It syncs by `git fetch`.", 'print("git fetch")', "git fetch", True),
    ],
)
def test_code_beside_a_message_is_evidence_and_the_message_is_not(
    memory, text, line, quote, is_hearsay
):
    result = first_try(memory, text, {"src/cli.py": f"{line}\n"}, [("src/cli.py", quote)])
    assert result["open"] == is_hearsay
    assert ("help text" in result["reason"]) == is_hearsay


def test_a_check_that_reads_a_cited_test_is_refused_as_hearsay(memory):
    files = {"tests/test_api.py": "PORT = 8443\n"}
    quotes = [("config/api.yaml", "port: 8443"), ("tests/test_api.py", "PORT = 8443")]
    check = {"file": "tests/test_api.py", "matches": "PORT = 8443"}
    assert "a test (tests/test_api.py)" in first_try(memory, TRUE, files, quotes, check)["reason"]


CLIENT = "client = Client(api_key=self.api_key, retry=backoff)"


@pytest.mark.parametrize(
    "text, check, is_kept",
    [
        ("The client gets `api_key`.", {"matches": r"api_key=self\.api_key"}, True),
        ("The client gets `api_key`.", {"matches": r"api_key=\s*\w+"}, True),
        ("The client gets `api_key`.", {"matches": r"Client\(api_key=.*backoff"}, True),
        (
            "The client gets `api_key`.",
            {"all": [{"file": "src/llm.py", "matches": "api_key="}]},
            True,
        ),
        ("The client gets `api_key`.", {"matches": r"api_key=\s*hunter2Xy9q|client"}, False),
        ("`llm.py` talks to the model.", {"exists": True}, True),
        ("`src/` holds the source.", {"file": "src", "exists": True}, True),
        ("Nothing calls `sleep` any more.", {"lacks": r"sleep\("}, True),
        ("Failed calls are retried.", {"exists": True}, False),
        ("Failed calls are retried.", {"lacks": "zebra"}, False),
    ],
)
def test_which_checks_suit_a_quoted_line(memory, text, check, is_kept):
    check = check if "all" in check else {"file": "src/llm.py", **check}
    result = first_try(memory, text, {"src/llm.py": f"{CLIENT}\n"}, [("src/llm.py", CLIENT)], check)
    assert result["open"] != is_kept, result["reason"]
    if is_kept:
        assert result["verdict"]["check"] and "could not" not in (result["remark"] or "")
        memory.assert_clean()


def test_review_shows_a_refutation_before_the_survivals_that_wait(memory):
    for text, outcome in [("The API is behind nginx.", "survived"), (FALSE, "refuted")]:
        trial = open_trial(memory, text)
        probe(memory, trial)
        give(memory, trial, verdict(outcome, SEEN))
    assert [item["outcome"] for item in memory.items("review")] == ["refuted", "survived"]


@pytest.mark.parametrize("name, is_missed", [("├─ models/", False), ("ls models/", True)])
def test_only_a_command_needs_its_path_at_the_root(memory, name, is_missed):
    files = {"src/models/base.py": "class Model: pass\n"}
    text = f"`{name}` has the data models."
    result = first_try(memory, text, files, [("src/models/base.py", "class Model")])
    assert ("there is no models/" in (result["remark"] or "")) == is_missed
