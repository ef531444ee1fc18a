"""`doxa setup`, in scratch homes. Python's own parsers judge what it writes."""

import asyncio
import json
import os
import pty
import random
import re
import shutil
import subprocess
import tomllib
from pathlib import Path

import pytest
from conftest import BUILD, DOXA, SANITIZED, THOROUGH, Folder

from mcp import ClientSession, StdioServerParameters, stdio_client

FILES = {
    "claude-code": (".claude/settings.json", ".claude.json"),
    "codex": (".codex/hooks.json", ".codex/config.toml"),
    "cursor": (".cursor/hooks.json", ".cursor/mcp.json"),
}
SERVE = ["mcp", "--text"]
THEIR_HOOK = {"matcher": "startup", "hooks": [{"type": "command", "command": "echo '}]' \\"}]}
THEIR_SERVER = {"command": "npx", "args": ["-y", "other"]}
CONFIG = '''# Mine
model = "o3"   # the good one
notes = """
[mcp_servers.doxa]
command = "not a table\\""""
when = 1979-05-27 07:32:00Z

[mcp_servers.other]
args = [
  '-y', # yes
  "other",
]
env = { A = "1", "b.c" = [1.5e3, { d = true }] }

[[skills.config]]
path = 'C:\\one'
[[skills.config]]
path = 'C:\\two'
[projects."/home/me/my app"]
trust_level = "trusted"
'''


@pytest.fixture
def home(project):
    return Folder(project.env["HOME"], project.env)


def load(folder, name):
    text = (folder.path / name).read_bytes()
    if name.endswith(".toml"):
        return tomllib.loads(text.decode("utf-8-sig"))
    return json.loads(text)


def hook_commands(settings):
    found = {}
    for name, groups in settings["hooks"].items():
        handlers = [handler for group in groups for handler in group.get("hooks", [group])]
        found[name] = [h["command"] for h in handlers if "doxa" in h["command"]]
    return found


def server_of(settings):
    return settings.get("mcpServers", settings.get("mcp_servers"))["doxa"]


def run_hook(folder, command, **more):
    event = {"hook_event_name": "UserPromptSubmit", "prompt": "Which port does the API use?"}
    return subprocess.run(
        ["/bin/sh", "-c", command.replace(" || true", " --timeout 200 || true")],
        input=json.dumps(event),
        cwd=folder.path,
        env=folder.environment(**more),
        capture_output=True,
        text=True,
        check=True,
    )


def assert_round_trip(project, home, tool):
    """Sets up twice and removes. Returns what the two files held in between."""
    before = home.snapshot()
    assert len(project.json("setup", tool)["files"]) == 2
    loaded = [load(home, name) for name in FILES[tool]]
    assert project.json("setup", tool)["files"] == []
    project.run("setup", tool, "--remove")
    assert home.snapshot() == before
    return loaded


@pytest.mark.parametrize(
    ("tool", "events", "arguments"),
    [
        ("claude-code", "SessionStart UserPromptSubmit PostToolUse Stop PreCompact SessionEnd", []),
        ("codex", "SessionStart UserPromptSubmit PostToolUse", []),
        ("cursor", "sessionStart beforeSubmitPrompt postToolUse", []),
    ],
)
def test_a_new_home(tool, events, arguments, project, home):
    before = home.snapshot()
    assert "+++ b" in project.run("setup", tool, "--dry-run").stdout
    assert "Nothing to remove" in project.run("setup", tool, "--remove").stdout
    assert home.snapshot() == before
    hooks, servers = assert_round_trip(project, home, tool)
    assert hook_commands(hooks) == {name: [f"{DOXA} hook || true"] for name in events.split()}
    assert hooks.get("version") == (1 if tool == "cursor" else None)
    assert ("hooks" in hooks["hooks"][events.split()[0]][0]) == (tool != "cursor")
    assert (server_of(servers)["command"], server_of(servers)["args"]) == (
        str(DOXA),
        [*SERVE, *arguments],
    )
    assert not (home.path / FILES[tool][0]).parent.exists()
    project.assert_clean()


def test_json_in_any_layout_keeps_its_bytes(project, home):
    chance = random.Random(7)

    def saved(**choices):
        members = [(key, chance.choice(values)) for key, values in choices.items()]
        members = chance.sample(members, chance.randint(0, len(members)))
        indent = chance.choice([None, 0, 2, 4, "\t"])
        separators = chance.choice([None, (",", ":"), (" ,", " : ")])
        text = json.dumps(dict(members), indent=indent, separators=separators, ensure_ascii=False)
        text = text.replace("{}", chance.choice(["{}", "{ }", "{\n}"])) + chance.choice(["", "\n"])
        text = text.replace("\n", chance.choice(["\n", "\r\n"]))
        return dict(members), text.encode(chance.choice(["utf-8", "utf-8-sig", "utf-16"]))

    for _ in range(400 if THOROUGH else 6 if SANITIZED else 30):
        tool = chance.choice(["claude-code", "cursor"])
        start, theirs = (
            ("sessionStart", {"command": "./mine"})
            if tool == "cursor"
            else ("SessionStart", THEIR_HOOK)
        )
        hooks, text = saved(
            version=[1], é=["ü", {}], hooks=[{}, {start: []}, {start: [theirs]}, {"X": []}]
        )
        home.write(FILES[tool][0], text)
        servers, text = saved(big=[10**30], mcpServers=[{}, {"other": THEIR_SERVER}])
        home.write(FILES[tool][1], text)
        new_hooks, new_servers = assert_round_trip(project, home, tool)
        assert new_hooks["hooks"][start][:-1] == hooks.get("hooks", {}).get(start, [])
        assert new_hooks.get("é") == hooks.get("é")
        del new_servers["mcpServers"]["doxa"]
        assert new_servers == {"mcpServers": {}, **servers}


@pytest.mark.parametrize("indent", [2, 4, "\t"])
def test_what_is_added_is_laid_out_like_the_rest(indent, project, home):
    settings = {"model": "opus", "hooks": {"SessionStart": [THEIR_HOOK]}, "z": 1}
    home.write(".claude/settings.json", json.dumps(settings, indent=indent).replace("\n", "\r\n"))
    project.run("setup", "claude-code")
    text = home.read(".claude/settings.json")
    assert text == json.dumps(json.loads(text), indent=indent).replace("\n", "\r\n")


@pytest.mark.parametrize(
    "text",
    [
        CONFIG,
        CONFIG.replace("\n", "\r\n"),
        "\ufeff" + CONFIG.rstrip(),
        "",
        "\n",
        "# only",
        "a=1\n\n",
    ],
    ids=range(7),
)
def test_toml_keeps_its_bytes(text, project, home):
    home.write(".codex/config.toml", text)
    before = load(home, ".codex/config.toml")
    _, after = assert_round_trip(project, home, "codex")
    assert after["mcp_servers"].pop("doxa")["args"] == SERVE
    assert after == {"mcp_servers": {}, **before}


def test_what_came_later_survives_removal(project, home):
    project.run("setup", "codex")
    later = '\n# Mine\n[tui]\ntheme = "dark"\n'
    approval = '\n[mcp_servers.doxa.tools.add]\napproval_mode = "approve"\n'
    home.write(".codex/config.toml", home.read(".codex/config.toml") + later + approval)
    hooks = load(home, ".codex/hooks.json")
    hooks["hooks"]["SessionStart"][0]["hooks"] += THEIR_HOOK["hooks"]
    home.write(".codex/hooks.json", json.dumps(hooks))
    shutil.rmtree(home.path / ".local")
    project.run("setup", "codex", "--remove")
    assert home.read(".codex/config.toml") == later
    kept = {"hooks": {"SessionStart": [{"hooks": THEIR_HOOK["hooks"]}]}}
    assert load(home, ".codex/hooks.json") == kept


@pytest.mark.parametrize("tool", ["claude-code", "codex"])
def test_an_entry_written_by_hand(tool, project, home):
    def write_server(arguments):
        entry = {"command": "doxa", "args": arguments}
        table = f'[mcp_servers."doxa"]\ncommand = "doxa" # mine\nargs={json.dumps(arguments)}\n'
        text = table if tool == "codex" else json.dumps({"mcpServers": {"doxa": entry}})
        return home.write(FILES[tool][1], text).read_bytes()

    write_server(["mcp"])
    assert server_of(assert_round_trip(project, home, tool)[1])["command"] == str(DOXA)
    own = write_server(["mcp", "--read-only"])
    hook = {"hooks": [{"type": "command", "command": "tee log | doxa hook"}]}
    home.write(FILES[tool][0], json.dumps({"hooks": {"SessionStart": [hook]}}))
    for flags in [[], ["--remove"]]:
        assert project.run("setup", tool, *flags).stdout.count("left as it is") == 2
        assert (home.path / FILES[tool][1]).read_bytes() == own
        assert load(home, FILES[tool][0])["hooks"]["SessionStart"] == [hook]


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [
        (".claude.json", '{\n  "a": 1,\n}\n', ":3: not valid JSON"),
        (".claude.json", '{\n  // mine\n  "a": 1\n}\n', ":2: not valid JSON"),
        (".claude.json", "[]", ":1: expected an object"),
        (".claude.json", '{\n"mcpServers": []}', ":2: 'mcpServers' should be an object"),
        (".claude/settings.json", '{"hooks": {\n"Stop": {}}}', ":2: 'Stop' should be an array"),
        (".codex/config.toml", 'a = 1\nb = "open\n', ":2: not valid TOML: a string is not closed"),
        (".codex/config.toml", "a = 1\nmodel = o3\n", ":2: not valid TOML: a value is expected"),
        (".codex/config.toml", "[a]\n[b]\n[a]\n", ":3: not valid TOML: 'a' is defined twice"),
        (".codex/config.toml", "\na = [1,\n", ":2: not valid TOML: a list or table is not closed"),
        (".codex/config.toml", "a = " + "[" * 9999, ":1: not valid TOML: values are nested"),
        (".codex/config.toml", "\nmcp_servers = {}\n", ":2: mcp_servers is written inline"),
    ],
    ids=range(11),
)
def test_a_file_that_does_not_parse_stops_everything(name, text, cause, home):
    home.write(name, text)
    assert name + cause in home.refuse("setup", "codex" if "codex" in name else "claude-code")


def test_what_javascript_wrote_is_kept_and_keys_are_not_shown(project, home):
    key = "sk-ant-api03-" + "aB3dE5fG7h" * 5
    home.write(".claude.json", f'{{\n  "cut": "\\ud83d \\u0000",\n  "primaryApiKey": "{key}"\n}}')
    shown = project.run("setup", "claude-code").stdout
    assert "primaryApiKey" in shown
    assert key not in shown
    assert load(home, ".claude.json")["cut"] == "\ud83d \0"
    assert not any(key.encode() in path.read_bytes() for path in home.path.glob(".local/**/*.json"))


def test_links_and_modes_survive(project, home):
    home.write("dotfiles/claude.json", "{}\n").chmod(0o640)
    (home.path / ".claude.json").symlink_to("dotfiles/claude.json")
    (home.path / ".claude").mkdir()
    (home.path / ".claude/settings.json").symlink_to("../dotfiles/not-yet.json")
    project.run("setup", "claude-code")
    assert server_of(load(home, "dotfiles/claude.json"))
    assert (home.path / "dotfiles/claude.json").stat().st_mode & 0o777 == 0o640
    assert (home.path / "dotfiles/not-yet.json").stat().st_mode & 0o777 == 0o600
    project.run("setup", "claude-code", "--remove")
    assert os.listdir(home.path / "dotfiles") == ["claude.json"]
    assert (home.path / ".claude.json").is_symlink()
    assert (home.path / ".claude/settings.json").is_symlink()


@pytest.mark.skipif(os.geteuid() == 0, reason="root may write anything")
def test_a_read_only_file_stops_everything(home):
    home.write(".claude.json", "{}").chmod(0o444)
    assert "--dry-run shows" in home.refuse("setup", "claude-code", code=3)
    assert "mcpServers" in home.run("setup", "claude-code", "--dry-run").stdout


def test_the_programs_own_variables_move_their_files(project, home):
    moved = {"CLAUDE_CONFIG_DIR": str(home.path / "work"), "CODEX_HOME": str(home.path / "cx")}
    files = [project.json("setup", tool, env=moved)["files"] for tool in ["claude-code", "codex"]]
    names = ["work/settings.json", "work/.claude.json", "cx/hooks.json", "cx/config.toml"]
    assert files[0] + files[1] == [str(home.path / name) for name in names]


@pytest.mark.parametrize("tool", ["claude-code", "codex"])
def test_odd_paths_stay_text(tool, make_folder, project, home):
    odd = 'it\'s "a" $(touch made) `b` \\ é;'
    vault, programs = make_folder(odd), make_folder(f"bin {odd}")
    vault.run("init")
    vault.add("The API listens on port 9000.")
    project.run("setup", tool)
    moved = [shutil.copy(BUILD / name, programs.path) for name in ["doxa", "doxa-full"]][0]
    run = [moved, "setup", tool, "--pin"]
    subprocess.run(run, cwd=vault.path, env=vault.environment(), check=True, capture_output=True)
    [command] = hook_commands(load(home, FILES[tool][0]))["UserPromptSubmit"]
    assert "port 9000" in run_hook(project, command).stdout
    project.assert_clean()
    server = server_of(load(home, FILES[tool][1]))
    assert [server["command"], *server["args"]] == [moved, *SERVE, "-C", str(vault.path)]
    shutil.rmtree(programs.path)
    assert run_hook(project, command).stdout == ""
    project.run("setup", tool, "--remove")
    assert list(home.snapshot()) == [".gitconfig"]


def test_shared_files_do_a_teammate_no_harm(project, home):
    project.write("memory-bank/api.md", "- The API listens on port 8443.\n")
    project.run("init")
    project.commit()
    project.run("-C", "src", "setup", "claude-code", "--scope", "project")
    assert server_of(load(project, ".mcp.json"))["command"] == "doxa"
    [command] = hook_commands(load(project, ".claude/settings.json"))["UserPromptSubmit"]
    assert "port 8443" in run_hook(project, command, PATH=str(BUILD)).stdout
    without = run_hook(project, command, PATH=str(home.path))
    assert without.stdout + without.stderr == ""
    project.run("setup", "claude-code", "--scope", "project", "--remove")
    project.assert_clean()
    (project.path / ".cursor").symlink_to(home.path)
    assert "leads out of" in project.refuse("setup", "cursor", "--scope", "project")


def test_the_server_that_it_names_answers(project, home):
    project.write("memory-bank/api.md", "- The API listens on port 8443.\n")
    project.run("init")
    project.run("setup", "claude-code")
    entry = server_of(load(home, ".claude.json"))
    server = StdioServerParameters(
        command=entry["command"], args=entry["args"], cwd=project.path, env=project.environment()
    )

    async def search():
        async with stdio_client(server) as streams, ClientSession(*streams) as session:
            await session.initialize()
            return await session.call_tool("search", {"query": "port"})

    assert "port 8443" in asyncio.run(search()).content[0].text


def memory_of(project, make_folder):
    return make_folder(
        f"home/.claude/projects/{re.sub('[^A-Za-z0-9]', '-', str(project.path))}/memory"
    )


def test_adopting_claudes_memory(project, home, make_folder):
    home.git("init", "--quiet")
    memory = memory_of(project, make_folder)
    note = (
        "---\nname: api\nmetadata:\n  type: project\n---\nThe API port is in `config/api.yaml`.\n"
    )
    memory.write("api.md", note)
    before = home.snapshot()
    assert "--adopt" in project.run("setup", "claude-code").stdout
    project.run("setup", "claude-code", "--remove")
    project.run("setup", "claude-code", "--adopt", "--keyless", "--ingest", "--dry-run")
    assert home.snapshot() == before
    done = project.json("-C", "src", "setup", "claude-code", "--adopt", "--keyless", "--ingest")
    assert done["vault"] == str(memory.path)
    assert project.json("setup", "claude-code", "--adopt", "--keyless", "--ingest")["files"] == []
    assert "only after 'doxa init'" in project.run("setup", "claude-code").stdout
    assert memory.read("api.md") == note
    assert Path(memory.git("rev-parse", "--show-toplevel").strip()) == memory.path
    memory.assert_clean()
    project.assert_clean()
    machine = project.json("config")["machine"]
    assert machine["model"] == {"provider": "command", "command": "claude-code"}
    assert machine["ingest"] == {"automatic": "true"}
    assert "ingest" not in home.json("config")["machine"]
    [command] = hook_commands(load(home, ".claude/settings.json"))["UserPromptSubmit"]
    assert "config/api.yaml" in run_hook(project, command).stdout
    project.git("mv", "config/api.yaml", "config/service.yaml")
    project.commit()
    assert [item["moved_to"] for item in memory.items("audit")] == ["config/service.yaml"]


def test_a_memory_folder_that_was_moved(project, home):
    moved = json.dumps({"autoMemoryDirectory": "~/notes: mine"})
    for folder in [home, project]:
        folder.write(".claude/settings.json", moved)
        assert "autoMemoryDirectory" in project.refuse("setup", "claude-code", "--adopt")
    project.write(".claude/settings.local.json", moved)
    assert project.json("setup", "claude-code", "--adopt")["vault"] == f"{home.path}/notes: mine"
    assert (home.path / "notes: mine" / project.add("Deploys are on Fridays.")["path"]).exists()


def test_a_terminal_is_asked(project, make_folder):
    ours, theirs = pty.openpty()
    os.write(ours, b"yes\n\ny\n")
    run = [DOXA, "setup", "claude-code"]
    with subprocess.Popen(run, cwd=project.path, env=project.env, stdin=theirs, stdout=theirs):
        shown = b""
        while b"Restart" not in shown:
            shown += os.read(ours, 4096)
    os.close(ours)
    os.close(theirs)
    assert shown.count(b"[y/N]") == 3
    machine = memory_of(project, make_folder).json("config")["machine"]
    assert sorted(machine) == ["ingest", "project", "roots"]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("vim", "knows claude-code"),
        ("codex --adopt", "are for claude-code"),
        ("codex --scope local", "'user' or 'project'"),
        ("codex --scope project", "needs a git repository"),
        ("codex --pin", "no vault"),
        ("claude-code --adopt", "git repository"),
        ("claude-code --ingest", "needs a vault"),
        ("claude-code --keyless", "a model is set already"),
    ],
)
def test_a_bad_call_writes_nothing(arguments, cause, home):
    home.machine_settings({"model": {"url": "http://localhost:1/v1", "model": "mine"}})
    assert cause in home.refuse("setup", *arguments.split())
