"""Completion comes from the commands' tables, and works in the real shells."""

import os
import pty
import re
import select
import shutil
import subprocess

import pytest
from conftest import BUILD, PROJECT, SANITIZED

SCRIPTS = PROJECT / "scripts/completions"
COMMANDS = sorted(path.stem for path in PROJECT.glob("src/cli/*/**/*.c"))


def complete(folder, *words):
    """What the shell should add of its own, and each candidate's meaning."""
    result = folder.run("--complete", *words)
    assert result.stderr == ""
    adds, *lines = result.stdout.splitlines()
    return adds, dict(line.split("\t") for line in lines)


def test_every_command_and_flag_is_offered(folder):
    assert sorted(complete(folder, "")[1]) == COMMANDS
    for name in COMMANDS[:3] if SANITIZED else COMMANDS:
        helped = re.findall(r"^  (?:-\w, )?(--\S+)", folder.run(name, "--help").stdout, re.M)
        assert set(complete(folder, name, "-")[1]) == set(helped)


def test_values_follow_the_usage_and_the_help(folder):
    for line, adds, words in [
        ("help su", "words", "supersede"),
        ("--vers", "words", "--version"),
        ("-C ", "folders", ""),
        ("-C search --json tri", "words", "trial"),
        ("nonsense ", "words", ""),
        ("source ", "words", "add list"),
        ("source list ", "words", ""),
        ("stamp x --class project ", "words", "measured claimed inferred not-a-claim"),
        ("link x c", "words", "contradicts causes"),
        ("list --stamp ", "words", "measured claimed inferred none"),
        ("list --counts-as=", "words", "measured claimed inferred"),
        ("list --status re", "words", "rejected"),
        ("falsify --provider o", "words", "openai openai-responses"),
        ("falsify --command ", "words", ""),
        ("init --as ", "words", "notes code"),
        ("add --class p", "words", "project preference permanent"),
        ("add --batch ", "files", ""),
        ("add -- --", "words", ""),
        ("config half", "words", "half_lives"),
    ]:
        added, offered = complete(folder, *line.split(" "))
        assert (added, sorted(offered)) == (adds, sorted(words.split())), line
    assert folder.snapshot() == {}


def test_a_vault_gives_its_ids_notes_and_classes(vault, folder):
    vault.run("config", "half_lives.seasonal", "90")
    vault.write("my ops.md", "- One\tthing \x1b[2Jholds.\n- Another holds.\n")
    inner = vault.json("stamp", "my ops.md:1", "claimed")["memory"]["id"]
    port = vault.add("The API listens on port 8443.")["id"]
    adds, offered = complete(vault, "check", inner, "")
    assert (adds, offered[port]) == ("files", "The API listens on port 8443.")
    assert offered[inner].startswith("One thing")
    assert "\x1b" not in offered[inner]
    assert list(complete(vault, "why", port[:6])[1]) == [port]
    assert complete(folder, "add", "-C", vault.path, "--to", "my") == ("words", {"my ops.md": ""})
    assert list(complete(vault, "add", "--class", "s")[1]) == ["seasonal"]


SHELLS = {
    "bash": (["--norc", "-i"], f"source '{SCRIPTS}/doxa.bash'"),
    "zsh": (["-f", "-i"], "bindkey -e; fpath=(~ $fpath); autoload compinit; compinit -uD"),
    "fish": (["--no-config", "-i"], f"source '{SCRIPTS}/doxa.fish'"),
}


def after_tab(shell, folder, lines):
    """Types each line and a tab at a terminal, and gives the last word that the shell then has."""
    options, setup = SHELLS[shell]
    shutil.copy(SCRIPTS / "doxa.zsh", f"{folder.env['HOME']}/_doxa")
    env = folder.environment(TERM="dumb", PATH=f"{BUILD}:{folder.env['PATH']}")
    ours, theirs = pty.openpty()
    streams = dict.fromkeys(["stdin", "stdout", "stderr"], theirs)

    def ask(keys):
        os.write(ours, keys.encode())
        seen = ""
        while not (found := re.search(r"<1>([^<]*)<2>\r?\n", seen)):
            assert select.select([ours], [], [], 120)[0], seen
            seen += os.read(ours, 4096).decode(errors="replace")
        return found[1]

    command = ["setsid", "--ctty", shell, *options]
    with subprocess.Popen(command, cwd=folder.path, env=env, **streams) as process:
        try:
            ask(f"{setup}; printf '<%d>%s<%d>\\n' 1 ready 2\n")
            # Control-A goes to the start of the line, to make all of it the arguments of `last`.
            return [ask(f"doxa {line}\t\x01sh ../last \n") for line in lines]
        finally:
            process.kill()
            os.close(ours)
            os.close(theirs)


@pytest.mark.skipif(SANITIZED, reason="the scripts are what is tested")
@pytest.mark.parametrize("shell", SHELLS)
def test_a_tab_in_a_real_shell(shell, vault, folder):
    if not shutil.which(shell) or not shutil.which("setsid"):
        pytest.skip(f"{shell} is not installed")
    vault.write("../last", 'for word; do :; done; printf "<%d>%s<%d>\\n" 1 "$word" 2\n')
    vault.write("my ops.md", "It holds.\n")
    vault.write("zone/it.jsonl", "")
    vault.write("zone.txt", "")
    memory = vault.add("The API listens on port 8443.")["id"]
    inside = {
        "supers": "supersede",
        "add --load": "--load-bearing",
        "add 'some text' --class inf": "infrastructure",
        "add --class=inf": "--class=infrastructure",
        "mind misr": "misreadings",
        f"why {memory[:6]}": memory,
        "show my": "my ops.md",
        "show my\\ o": "my ops.md",
        "add --batch zone/": "zone/it.jsonl",
        "add --batch=zone/": "--batch=zone/it.jsonl",
        "search zone.t": "zone.t",
    }
    assert after_tab(shell, vault, inside) == list(inside.values())
    outside = after_tab(shell, folder, ["-C ~/../vault show my", "-C ../vault/zo"])
    assert [word.rstrip("/") for word in outside] == ["my ops.md", "../vault/zone"]
