"""`doxa hook`, fed the events that Claude Code, Codex and Cursor document."""

import fcntl
import json
import os
import shutil
import signal
import subprocess
import time
from pathlib import Path

import pytest
from conftest import DOXA

QUESTION = "Which port does the API listen on?"
WARNINGS = "DO NOT RELY ON"
PATIENT = ("--timeout", "200")


def event(folder, name, **fields):
    usual = {"hook_event_name": name, "cwd": str(folder.path), "session_id": "one"}
    return json.dumps({**usual, **fields})


def told(folder, name, *flags, env=None, **fields):
    output = folder.run("hook", *PATIENT, *flags, stdin=event(folder, name, **fields), env=env)
    if not output.stdout:
        return ""
    reply = json.loads(output.stdout)
    assert list(reply) == ["hookSpecificOutput"]
    assert reply["hookSpecificOutput"]["hookEventName"] == name
    return reply["hookSpecificOutput"]["additionalContext"]


def ask(folder, prompt=QUESTION, *flags, **fields):
    return told(folder, "UserPromptSubmit", *flags, prompt=prompt, **fields)


def eventually(condition):
    deadline = time.monotonic() + 120
    while not (result := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.05)
    return result


def say(path, role, text):
    record = {"type": role, "uuid": os.urandom(8).hex(), "message": {"content": text}}
    with path.open("a") as file:
        file.write(json.dumps(record) + "\n")


@pytest.fixture
def vault(vault):
    old = vault.add("The API listens on port 8443.")
    vault.run("supersede", old["id"], "The API listens on port 9000.", "--reason", "it moved")
    vault.add("Backups run at 02:00.", "--load-bearing")
    return vault


@pytest.fixture
def private(make_folder, project):
    """The project's private vault."""
    made = make_folder("private")
    made.run("init")
    made.run("config", "--this-vault", "project", project.path)
    return made


def test_it_gives_what_context_gives(vault):
    boot = vault.run("context", "--boot").stdout
    assert "Backups run" in boot
    assert told(vault, "SessionStart", source="startup").endswith("\n\n" + boot)
    context = vault.run("context", QUESTION).stdout
    assert WARNINGS in context
    assert ask(vault).endswith("\n\n" + context)
    assert ask(vault, "Write a poem about autumn.") == ""


def test_the_event_says_which_folder(vault, folder):
    assert "port 9000" in ask(folder, cwd=str(vault.path / ".doxa"))
    assert "port 9000" in ask(folder, QUESTION, "-C", vault.path, session_id="two")
    wandered = {"CLAUDE_PROJECT_DIR": str(vault.path)}
    assert "port 9000" in ask(folder, session_id="three", env=wandered)


def test_cursor_gets_its_own_shape(vault, folder):
    def reply(name, **fields):
        fields |= {"hook_event_name": name, "cwd": "", "workspace_roots": [str(vault.path)]}
        return json.loads(folder.run("hook", *PATIENT, stdin=json.dumps(fields)).stdout)

    assert list(reply("sessionStart")) == ["additional_context"]
    answer = reply("beforeSubmitPrompt", prompt=QUESTION)
    assert answer["continue"] is True
    assert "port 9000" in answer["additional_context"]


@pytest.mark.parametrize("name", ["SessionStart", "UserPromptSubmit", "Stop", "Notification"])
def test_it_is_silent_outside_a_vault(name, project):
    project.machine_settings({"ingest": {"automatic": True}})
    before = sorted(project.path.rglob("*"))
    result = project.run("hook", *PATIENT, stdin=event(project, name, prompt=QUESTION))
    assert result.stdout + result.stderr == ""
    assert sorted(project.path.rglob("*")) == before


def test_it_does_not_repeat_itself_without_need(vault):
    first = ask(vault)
    assert [ask(vault) for _ in range(4)] == [""] * 4
    reminder = ask(vault)
    assert WARNINGS in reminder
    assert "UNDERSTANDING" not in reminder
    assert ask(vault, session_id="another") == first
    vault.run("stamp", vault.items("search", "9000")[0]["id"], "measured", "--evidence", "ss -l")
    assert "(measured today" in ask(vault)
    assert ask(vault) == ""
    told(vault, "SessionStart", source="compact")
    assert "port 9000" in ask(vault)
    told(vault, "PreCompact")
    assert "Backups run" in ask(vault)
    kept = (vault.path / ".git/doxa/conversations").iterdir()
    assert not any("listens" in path.read_text() for path in kept)


@pytest.mark.parametrize("filler", ["long words " * 20, "数据库🙂" * 50], ids=["latin", "cjk"])
def test_it_keeps_to_the_limit_and_cuts_warnings_last(filler, vault):
    lines = [{"text": f"Rule {n} is {filler}.", "load_bearing": True} for n in range(60)]
    vault.run("add", "--batch", "-", stdin="\n".join(map(json.dumps, lines)))
    vault.run("config", "context.budget", "1000000")
    vault.write("CLAUDE.md", "- Deploys need two approvals.\n")
    vault.run("evidence", "CLAUDE.md:1", "--against", "--measured", "--evidence", "the wiki")
    vault.now = "2026-12-01"
    text = told(vault, "SessionStart")
    assert 2000 < len(text.encode("utf-16-le")) // 2 <= 10000
    assert "two approvals" in text.split(WARNINGS)[1]
    assert text.endswith("more left out)\n")


@pytest.mark.parametrize(
    ("arguments", "stdin", "cause"),
    [
        (["--bogus"], "{}", "no flag"),
        (["--timeout"], "{}", "needs a value"),
        (["--timeout", "soon"], "{}", "takes seconds"),
        (["extra"], "{}", "too many"),
        (PATIENT, "", "not valid JSON"),
        (PATIENT, '{"hook_event_name": "Stop"', "not valid JSON"),
        (PATIENT, "[" * 100000, "not valid JSON"),
        (PATIENT, '{"hook_event_name": 7}', "no hook_event_name"),
        (PATIENT, " " * (17 << 20), "16 MiB"),
    ],
    ids=range(9),
)
def test_a_bad_call_exits_0_and_says_why(arguments, stdin, cause, folder):
    result = folder.run("hook", *arguments, stdin=stdin)
    assert result.stdout == ""
    assert cause in result.stderr


def test_a_prompt_as_javascript_writes_it_is_read(vault):
    assert "port 9000" in ask(vault, f"\ud83d {QUESTION}\0", big=10**30)
    assert ask(vault, None, session_id=7) == ""


@pytest.mark.parametrize("broken", [".doxa/config.yaml", "../home/.config/doxa/config.yaml"])
def test_broken_settings_are_shown_once_at_the_start(broken, vault):
    vault.write(broken, "rules: [\n")
    reply = json.loads(vault.run("hook", *PATIENT, stdin=event(vault, "SessionStart")).stdout)
    assert list(reply) == ["systemMessage"]
    assert "config.yaml:" in reply["systemMessage"]
    assert ask(vault) == ""


def test_closed_streams_do_not_change_the_exit_code(vault):
    reading, writing = os.pipe()
    os.close(reading)
    for script in ['"$0" hook', '"$0" hook <&- >&- 2>&-']:
        stdin = event(vault, "SessionStart").encode()
        run = ["sh", "-c", script, DOXA]
        subprocess.run(run, input=stdin, stdout=writing, env=vault.environment(), check=True)
    os.close(writing)


def start_hook(folder, *flags):
    pipes = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.PIPE)
    return subprocess.Popen([DOXA, "hook", *flags], env=folder.environment(), text=True, **pipes)


def test_a_crash_in_the_middle_exits_0(folder):
    with start_hook(folder, *PATIENT) as hook:
        children = Path(f"/proc/{hook.pid}/task/{hook.pid}/children")
        if not children.exists():
            pytest.skip("this system does not list a process's children")
        os.kill(int(eventually(children.read_text)), signal.SIGKILL)
        output, errors = hook.communicate()
    assert (hook.returncode, output) == (0, "")
    assert "signal 9" in errors


def test_input_that_never_ends_is_not_waited_for(folder):
    with start_hook(folder, "--timeout", "0.1") as hook:
        assert "no answer" in hook.stderr.read()
        assert hook.wait() == 0


def test_it_does_not_wait_for_a_writer(vault):
    shutil.rmtree(vault.path / ".doxa/cache")
    with (vault.path / ".git/doxa/lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        vault.write(".git/doxa/journal", "")
        assert "port 9000" in ask(vault)


def test_a_start_that_came_too_late_goes_with_the_next_prompt(vault):
    with (vault.path / ".git/doxa/hook.lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        late = vault.run("hook", "--timeout", "0.3", stdin=event(vault, "SessionStart"))
        assert late.stdout == ""
        eventually(lambda: list(vault.path.glob(".git/doxa/conversations/" + "?" * 16)))
    text = ask(vault)
    assert "Backups run" in text
    assert "port 9000" in text
    assert ask(vault, "Anything else?") == ""


def test_a_cold_index_is_finished_in_the_background(vault):
    shutil.rmtree(vault.path / ".doxa/cache")
    vault.run("hook", "--timeout", "0.001", stdin=event(vault, "SessionStart"))
    eventually((vault.path / ".doxa/cache/index.db").exists)
    assert "port 9000" in ask(vault)


def test_it_reads_without_the_full_program(vault, tmp_path):
    alone = shutil.copy(DOXA, tmp_path / "doxa")
    vault.machine_settings({"ingest": {"automatic": True}})
    vault.write(".git/doxa/journal", "")
    say(tmp_path / "talk.jsonl", "user", "I prefer tabs.")

    def run(name, **fields):
        options = {"env": vault.environment(), "capture_output": True, "text": True, "check": True}
        stdin = event(vault, name, **fields)
        return subprocess.run([alone, "hook", *PATIENT], input=stdin, **options)

    assert "port 9000" in run("UserPromptSubmit", prompt=QUESTION).stdout
    assert "doxa-full" in run("Stop", transcript_path=str(tmp_path / "talk.jsonl")).stderr


@pytest.mark.parametrize("variable", ["DOXA_NO_HOOK", "DOXA_MCP_CONFIG"])
def test_an_agent_that_doxa_started_gets_nothing(variable, vault):
    assert ask(vault, env={variable: "1"}) == ""


@pytest.mark.parametrize("name", ["Stop", "SessionEnd", "PreCompact"])
def test_only_the_machine_can_turn_ingest_on(name, vault, tmp_path):
    talk = tmp_path / "-it's a talk.jsonl"
    say(talk, "user", "I think the staging cluster is too small.")
    vault.write(
        ".doxa/config.yaml", vault.read(".doxa/config.yaml") + "ingest: {automatic: true}\n"
    )
    assert told(vault, name, transcript_path=str(talk)) == ""
    assert vault.json("ingest", talk, "--dry-run")["added"] == 1
    assert not (vault.path / ".git/doxa/ingest").exists()
    vault.run("config", "--this-vault", "ingest.automatic", "true")
    assert told(vault, name, transcript_path=str(talk)) == ""
    eventually(lambda: vault.texts("list", "--holder", "user"))
    assert vault.json("ingest", talk)["added"] == 0


def test_it_reads_the_repositorys_vault_and_the_private_one(project, private, make_folder):
    private.add("The API port is blocked on the office network.")
    assert "office network" in ask(project, "Is the API port blocked?", session_id="alone")
    assert project.texts("search", "office") == private.texts("search", "office")
    project.write("memory-bank/api.md", "- The API listens on port 8443.\n")
    project.run("init")
    project.commit()
    project.git("worktree", "add", "--quiet", "../linked")
    for folder in [project, make_folder("linked")]:
        text = ask(folder, "The API port?")
        assert "[doxa memory-bank/api.md:1]" in text
        assert f"For a [doxa REF, vault 2], add -C {private.path}\n" in text
        assert ", vault 2]" in text.split("office network")[1].splitlines()[0]
    assert ask(make_folder("project-two"), "The API port?") == ""


def test_injected_words_are_not_evidence(project, private, tmp_path):
    """They come from one vault and are ingested into the other, long after they were given."""
    project.write("memory-bank/hosts.md", "- The staging cluster is too small.\n")
    project.run("init")
    project.run("config", "ingest.automatic", "true")
    talk = tmp_path / "talk.jsonl"
    given = ask(project, "Is the staging cluster too small?")
    attachment = {"type": "hook_additional_context", "content": [given]}
    talk.write_text(json.dumps({"type": "attachment", "attachment": attachment}) + "\n")
    say(talk, "user", given)
    for _ in range(10):
        say(talk, "user", "Go on.")
        say(talk, "assistant", "Done.")
    assert private.json("ingest", talk)["added"] == 0
    say(talk, "assistant", "I think the staging cluster is too small.")
    say(talk, "user", "I prefer short commits.")
    before = project.snapshot()
    told(project, "Stop", transcript_path=str(talk))
    eventually(lambda: private.texts("list", "--holder", "user"))
    private.run("ingest", talk)
    assert not any("staging" in text for text in private.texts("list"))
    assert project.snapshot() == before


CLAUDE = {"transcript_path": "/home/u/.claude/projects/p/1.jsonl"}
CODEX = {"transcript_path": "/home/u/.codex/sessions/rollout-1.jsonl"}
LINE = "- The API listens on port 8443.\n"


@pytest.mark.parametrize(
    ("files", "fields", "is_given"),
    [
        ({"CLAUDE.md": LINE}, {}, False),
        ({"CLAUDE.md": LINE}, CODEX, True),
        ({"CLAUDE.md": LINE, "memory-bank/a.md": LINE}, CLAUDE, False),
        ({"CLAUDE.md": "@docs/api.md\n", "docs/api.md": LINE}, CLAUDE, False),
        ({"CLAUDE.md": "@AGENTS.md\n", "AGENTS.md": LINE}, CLAUDE, False),
        ({"CLAUDE.md": "# Guide\n", "AGENTS.md": LINE}, CLAUDE, True),
        ({"src/CLAUDE.md": LINE}, CLAUDE, True),
        ({".claude/rules/a.md": LINE}, CLAUDE, False),
        ({".claude/rules/a.md": "---\npaths: src/**\n---\n" + LINE}, CLAUDE, True),
        ({".cursor/rules/a.mdc": "---\nalwaysApply: true\n---\n" + LINE}, {}, False),
        ({"MEMORY.md": "\n" * 199 + LINE}, CLAUDE, False),
        ({"MEMORY.md": "\n" * 200 + LINE}, CLAUDE, True),
    ],
)
def test_it_does_not_repeat_what_the_agent_has_loaded(files, fields, is_given, project):
    for name, text in files.items():
        project.write(name, text)
    project.run("init", "--as", "code")
    assert ("8443" in ask(project, **fields)) == is_given
    assert "8443" in project.run("context", QUESTION).stdout


def test_it_corrects_what_the_agent_has_loaded(project):
    project.write("CLAUDE.md", "- The queue is NATS.\n")
    project.run("init")
    against = ["--against", "--measured", "--evidence", "ps", "--reason", "it is Kafka"]
    project.run("evidence", "CLAUDE.md:1", *against)
    assert "The queue is NATS. (disputed: it is Kafka)" in ask(project, "Is the queue NATS?")


def test_private_and_shared_memory_are_read_as_one(project, private):
    own = private.add("The staging pool has 9 workers.", "--measured", "--evidence", "ps")
    project.write("CLAUDE.md", "- The staging pool has 4 workers.\n")
    project.commit()
    project.run("init")
    found = project.items("search", "staging pool 4 workers")
    assert [(item["text"], item.get("vault")) for item in found] == [
        (own["text"], str(private.path)),
        ("The staging pool has 4 workers.", None),
    ]
    warning = ask(project, "How many workers has the staging pool?").split(WARNINGS)[1]
    assert warning.index("4 workers") < warning.index("9 workers")

    before = project.snapshot()
    project.run("supersede", own["id"], "The staging pool has 12 workers.")
    assert private.texts("list") == ["The staging pool has 12 workers."]
    project.refuse("add", "The pool is large.", "--inferred", "--from", own["id"])
    assert project.snapshot() == before


def test_an_edit_is_answered_and_the_opening_stays_short(project):
    names = [f"src/part_{number}.py" for number in range(12)]
    for name in names:
        project.write(name, f"NAME = '{name}'\n")
    project.write("CLAUDE.md", "".join(f"- One helper is in `{name}`.\n" for name in names))
    project.commit()
    project.run("init")
    assert told(project, "PostToolUse") == ""
    project.git("rm", "--quiet", *names)
    assert "src/part_0.py" in told(project, "PostToolUse")
    project.commit()
    opening = project.json("context", "--boot")
    assert opening["tokens"] < 250
    assert f"against {12 - len(opening['items'])} more lines" in opening["text"]
    assert len(project.items("context", "--boot", "--budget", "2000")) == 12
    assert "src/part_11.py" in ask(project, "Open src/part_11.py").split(WARNINGS)[1]


def test_one_long_false_line_does_not_make_the_opening_long(project):
    project.write("src/part.py", "NAME = 'part'\n")
    headings = "".join(f"{'#' * level} {'wordy ' * 13}\n" for level in range(1, 5))
    project.write("src/AGENTS.md", f"{headings}One helper is in `src/part.py`{', too' * 80}.\n")
    project.commit()
    project.run("init")
    project.git("rm", "--quiet", "src/part.py")
    project.commit()
    opening = project.json("context", "--boot")
    assert "One helper is in" in opening["text"]
    assert opening["tokens"] < 200


def test_recall_looks_at_the_files_again(project):
    project.run("init")
    check = "{file: config/api.yaml, capture: 'port: (\\d+)', equals: '8443'}"
    project.add("The API listens on port 8443.", "--check", check)
    project.write("config/api.yaml", "port: 9000\n")
    text = ask(project)
    assert "9000" in text.split(WARNINGS)[1]
    assert "measured" not in text
    assert "9000" in project.items("search", "port")[0]["seen_now"]


def test_it_leaves_no_log_for_the_next_call_to_replay(vault):
    vault.write("new.md", "The office is in Oslo.\n")
    assert "Oslo" in ask(vault, "Is the office in Oslo?")
    assert not list(vault.path.glob(".doxa/cache/*-wal"))
