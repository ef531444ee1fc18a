"""No secret reaches a commit, a push, a file's name or a commit's message unasked."""

import random
import re
import string
from pathlib import Path

import pytest
from sync_support import Clones

# Made up, and joined here so that no scanner takes this file for a leak.
TOKEN = "ghp_" + "hand1zq7kx9aq7kx8bq7kx7cq7kx6dq7kx5e"
PASSWORD = "Xk9mQ2" + "vL7pA01"
OPS = "# Ops\n\n- The API listens on port 8443.\n- Backups run at night.\n"
LINE = f"- The deploy token is {TOKEN} for CI.\n"


def made_up_values(chance):
    def drawn(alphabet, length):
        return "".join(chance.choices(alphabet, k=length))

    word = chance.choice(["Winter", "orchard", "Falcon", "bluebird"])
    letters = string.ascii_letters + string.digits
    return {
        "random": drawn(letters, 19) + drawn(string.digits, 1),
        "hex": drawn("0123456789abcdef", 32),
        "base64": drawn(letters, 43),
        "plain": word + drawn(string.digits, 4),
        "marks": word + chance.choice("!#&") + drawn(string.digits, 2) + drawn("abcdef", 2),
        "digits": drawn(string.digits, 6),
    }


def filled_in(form, values):
    return re.sub(
        r"\{(\w+)\}", lambda name: values.get(name[1], name[0]), form.replace("\\n", "\n")
    )


def everything_in_git(folder):
    return folder.git("cat-file", "--batch-all-objects", "--batch")


@pytest.fixture
def vault(folder):
    folder.write("ops.md", OPS)
    folder.run("init")
    return folder


@pytest.fixture
def clones(make_folder):
    return Clones(make_folder)


def test_the_forms_in_which_people_write_secrets_are_caught(vault):
    lines = Path(__file__).with_name("secret_forms.txt").read_text().splitlines()
    forms = [line for line in lines if line and not line.startswith("# ")]
    chance = random.Random(1)
    notes = {f"form-{n}-{k}.md": form for n, form in enumerate(forms) for k in range(5)}
    for name, form in notes.items():
        vault.write(name, filled_in(form, made_up_values(chance)) + "\n")
    held_back = vault.json("commit", code=1)["held_back"]
    missed = [form for name, form in notes.items() if name not in held_back]
    print(*missed, sep="\n")
    assert len(missed) <= 0.05 * len(notes), "\n".join(missed)


@pytest.mark.parametrize(("command", "code"), [("commit", 1), ("decay", 0), ("sync", 1)])
def test_a_pasted_secret_is_named_and_held_back(command, code, clones):
    vault = clones.first({"ops.md": OPS})
    vault.write("ops.md", f"{OPS}{LINE}- DB password: {PASSWORD}\n")
    vault.write("wide.md", LINE.encode("utf-16"))
    vault.write("bare.md", LINE.encode("utf-16-le"))
    vault.write(".doxa/.env", "SOME_KEY=swordfish\n")
    vault.write("fine.md", "Nothing to hide.\n")
    said = vault.run(command, code=code).stderr
    for place in ("ops.md:5", "ops.md:6", "wide.md:1", "bare.md:1", ".doxa/.env"):
        assert place in said
    for text in (said, everything_in_git(vault), everything_in_git(clones.remote)):
        assert not any(secret in text for secret in (TOKEN, PASSWORD, "swordfish"))
    assert vault.git("show", "HEAD:fine.md") == "Nothing to hide.\n"
    assert LINE in vault.read("ops.md")


def test_the_first_commit_leaves_a_note_with_a_secret_out(folder):
    folder.write("ops.md", OPS + LINE)
    assert "ops.md:5" in folder.run("init").stderr
    assert TOKEN not in everything_in_git(folder)


@pytest.mark.parametrize("through_git", [False, True])
def test_a_write_does_not_take_a_pasted_secret_along(through_git, vault):
    if through_git:
        vault.write(".git/hooks/pre-commit", "#!/bin/sh\n").chmod(0o755)
    vault.write("ops.md", OPS + LINE)
    assert "ops.md:5" in vault.refuse("stamp", "ops.md:3", "claimed")
    vault.run("retract", "ops.md:5")
    assert "hand1zq" not in everything_in_git(vault) + str(vault.snapshot())
    assert "hand edits" in vault.refuse("undo")
    vault.assert_clean()


def test_a_secret_that_is_only_staged_is_not_committed(vault):
    vault.write("ops.md", OPS + LINE)
    vault.git("add", "ops.md")
    vault.write("ops.md", OPS + "- It is in the safe now.\n")
    assert "staged" in vault.run("commit", code=1).stderr
    assert TOKEN not in vault.git("log", "--patch")


def test_what_was_asked_for_is_committed_and_pushed(clones):
    vault = clones.first({"ops.md": OPS})
    vault.write("ops.md", OPS + LINE)
    vault.run("commit", "--allow-secrets")
    added = vault.add(f"The printer's password is {PASSWORD}.", "--force")
    assert PASSWORD.lower() not in added["path"] + vault.git("log").lower()
    vault.run("stamp", "ops.md:5", "claimed")
    (vault.path / "ops.md").rename(vault.path / "moved.md")
    assert vault.run("sync").stderr == ""
    assert TOKEN in clones.remote.git("show", "main:moved.md")


@pytest.mark.parametrize("where", ["note", "earlier version", "message", "other file", "name"])
def test_a_secret_that_the_user_committed_is_not_pushed(where, clones):
    vault = clones.first({"ops.md": OPS})
    name = {"other file": "run.sh", "name": "deploy/.env"}.get(where, "ops.md")
    vault.write(name, OPS + ("- More.\n" if where in ("message", "name") else LINE))
    vault.commit(f"Use {TOKEN}" if where == "message" else "Edit")
    if where == "earlier version":
        vault.write("ops.md", OPS)
    pushed = clones.remote.git("rev-parse", "main")
    said = vault.run("sync", code=2).stderr
    assert {"message": "its message:1", "name": name}.get(where, f"{name}:5") in said
    assert TOKEN not in said
    assert clones.remote.git("rev-parse", "main") == pushed
    vault.run("sync", "--allow-secrets")
    assert clones.remote.git("rev-parse", "main") == vault.git("rev-parse", "HEAD")


def test_a_secret_that_came_from_the_remote_does_not_stop_a_merge(clones):
    laptop, server = clones.pair({"ops.md": OPS})
    laptop.write("ops.md", OPS + LINE)
    laptop.commit()
    laptop.git("push", "--quiet")
    server.run("stamp", "ops.md:3", "claimed")
    assert server.json("sync")["merged"]


@pytest.mark.parametrize("command", [["retract"], ["supersede", "The token is in the safe."]])
def test_burying_a_secret_copies_it_nowhere(command, vault):
    vault.write("ops.md", OPS + LINE)
    vault.commit()
    vault.run("stamp", "ops.md:5", "claimed")
    vault.run(command[0], "ops.md:5", *command[1:])
    assert "hand1zq" not in vault.git("log") + str(vault.snapshot())


def test_stamps_and_ledgers_raise_no_alarm(vault):
    """Their ids and hashes look like passwords, and here stand next to the word."""
    vault.write("a.md", "".join(f"- Rotate key {n} and its password\n" for n in range(12)))
    for line in range(1, 13):
        vault.run("stamp", f"a.md:{line}", "measured", "--evidence", "the password policy")
    vault.git("reset", "--quiet", "HEAD~13")
    assert vault.run("commit").stderr == ""
    vault.assert_clean()


@pytest.mark.parametrize(
    "secret", ["zebrafishquartzlanternmeadowcopperviolin", "Qq_81_zebrafish_quartz_lantern"]
)
def test_purge_finds_what_a_name_or_a_label_holds_of_an_unrecognised_secret(secret, vault):
    words = f"Whoever opens it says {secret} to the guard."
    first = vault.add("The safe is open.")
    vault.run("supersede", first["id"], words)
    vault.add(f"Whoever opens it says {secret} at night.", "--to", "ops.md")
    vault.run("retract", "ops.md:5")
    assert "zebra" in "".join(vault.snapshot())
    assert vault.json("purge", "--text", secret)["left"] == []
    assert "zebra" not in str(vault.snapshot()).lower()
    assert "Whoever opens it says (purged) to the guard." in vault.texts("list")
    vault.run("lint")


def test_what_a_check_sees_in_an_ignored_file_enters_no_commit(vault):
    vault.write(".gitignore", "local/\n")
    vault.write("local/api.yaml", "host: bunker-seven\nport: 9000\n")
    vault.run("config", "roots.here", vault.path)
    vault.add("The host is alpha.", "--check", "{file: local/api.yaml, key: host, equals: alpha}")
    vault.add("The port is 9000.", "--measured", "--evidence", "local/api.yaml:2")
    assert "bunker-seven" in vault.run("check", code=1).stdout
    vault.run("decay", code=None)
    assert "bunker-seven" not in everything_in_git(vault)
    assert "port: 9000" not in everything_in_git(vault)
