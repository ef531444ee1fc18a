"""Amends, squashes, shallow clones, detached heads, stashes, hooks and ignore rules."""

import re
import shutil
import time

import pytest
from conftest import DOXA
from sync_support import Clones

OPS = "# Ops\n\n- The API listens on port 8443.\n- Backups run at 02:00.\n"
HAND = "- A line written by hand.\n"
STAMP = ("stamp", "ops.md:3", "measured", "--evidence", "seen")


@pytest.fixture
def vault(folder):
    folder.write("ops.md", OPS)
    folder.run("init")
    return folder


@pytest.fixture
def code(project):
    project.write("CLAUDE.md", OPS)
    project.run("init")
    project.commit()
    return project


def hook(folder, name, script):
    folder.write(f".git/hooks/{name}", f"#!/bin/sh\n{script}\n").chmod(0o755)


def amend(vault):
    vault.git("commit", "--quiet", "--all", "--amend", "--no-edit")


def fixup(vault):
    vault.git("commit", "--quiet", "--all", "--fixup=HEAD")
    vault.git("-c", "sequence.editor=:", "rebase", "--quiet", "-i", "--autosquash", "HEAD~2")


def squash(vault):
    vault.commit("Write more")
    messages = vault.git("log", "--reverse", "--format=* %B", "-2")
    vault.git("reset", "--quiet", "--soft", "HEAD~2")
    vault.git("commit", "--quiet", "-m", "Feature (#12)", "-m", messages)


def reuse_message(vault):
    vault.git("reset", "--quiet", "--soft", "HEAD~")
    vault.git("commit", "--quiet", "--all", "--reuse-message=ORIG_HEAD")


@pytest.mark.parametrize("rewrite", [amend, fixup, squash, reuse_message])
def test_undo_refuses_a_commit_that_has_gained_other_work(rewrite, vault):
    vault.add("The office is in Oslo.", "--to", "ops.md")
    vault.write("ops.md", vault.read("ops.md") + HAND)
    rewrite(vault)
    assert "amended or squashed" in vault.refuse("undo")
    assert "amended or squashed" in vault.refuse("undo", "HEAD")


@pytest.mark.parametrize("keeps_messages", [False, True])
def test_undo_does_not_reach_past_a_squash_to_an_older_change(keeps_messages, vault):
    vault.run(*STAMP)
    vault.add("The team has five people.")
    vault.run("undo")
    vault.add("The office is in Oslo.")
    messages = vault.git("log", "--reverse", "--format=%B", "-2") if keeps_messages else "Squash"
    vault.git("reset", "--quiet", "--soft", "HEAD~2")
    vault.git("commit", "--quiet", "-m", messages)
    assert "doxa retract" in vault.refuse("undo")


def test_undo_refuses_an_amended_commit_from_before_fingerprints(vault):
    vault.run(*STAMP)
    message = re.sub("Doxa-Patch.*\n", "", vault.git("log", "-1", "--format=%B"))
    vault.git("commit", "--quiet", "--amend", "-m", message)
    vault.run("undo", "--dry-run")
    vault.now = "2026-07-02T12:00:00Z"
    vault.write("ops.md", vault.read("ops.md") + HAND)
    amend(vault)
    assert "amended or squashed" in vault.refuse("undo")


def test_undo_survives_a_rebase_and_a_new_subject(vault):
    vault.git("branch", "base")
    vault.run("supersede", "ops.md:4", "Backups run at 03:00.")
    vault.git("switch", "--quiet", "base")
    vault.write("ops.md", OPS.replace("# Ops", "# Operations"))
    vault.commit()
    vault.git("rebase", "--quiet", "base", "main")
    vault.git("commit", "--quiet", "--amend", "-m", f"New{vault.git('log', '-1', '--format=%B')}")
    vault.run("undo")
    assert vault.read("ops.md") == OPS.replace("# Ops", "# Operations")


@pytest.mark.parametrize("depth", [1, 2])
def test_undo_stops_where_a_shallow_clone_does(depth, vault, make_folder):
    vault.add("The office is in Oslo.")
    vault.add("The team has five people.")
    clone = make_folder("clone")
    clone.git("clone", "--quiet", f"--depth={depth}", f"file://{vault.path}", ".")
    if depth == 2:
        clone.run("undo")
    assert "shallow" in clone.refuse("undo")
    assert len(clone.texts("list")) == 5 - depth


def test_on_a_detached_head_a_change_is_left_where_a_checkout_keeps_it(vault):
    vault.git("switch", "--quiet", "--detach")
    result = vault.run("--json", "add", "The office is in Oslo.")
    assert '"commit":null' in result.stdout.replace(" ", "") and "detached" in result.stderr
    for command in ("commit", "undo"):
        assert "git switch" in vault.refuse(command, code=3)
    vault.git("switch", "--quiet", "main")
    vault.run("commit")
    assert "The office is in Oslo." in vault.texts("list")
    vault.assert_clean()


def test_a_claim_in_a_submodule_survives_its_update(vault, project, make_folder):
    allow = ("-c", "protocol.file.allow=always")
    project.git(*allow, "submodule", "--quiet", "add", vault.path, "notes")
    project.commit()
    clone = make_folder("clone")
    clone.git(*allow, "clone", "--quiet", "--recurse-submodules", project.path, ".")
    clone.run("-C", "notes", "supersede", "ops.md:4", "Backups run at 03:00.")
    clone.git("submodule", "--quiet", "update")
    assert "Backups run at 03:00." in clone.texts("-C", "notes", "list")


def stash(code):
    code.git("stash", "--quiet")
    yield
    code.git("stash", "pop", "--quiet")


def other_branch(code):
    code.git("switch", "--quiet", "-c", "feature")
    code.git("commit", "--quiet", "-m", "Correct", "CLAUDE.md")
    code.git("switch", "--quiet", "main")
    yield
    code.git("switch", "--quiet", "feature")


@pytest.mark.parametrize("put_aside", [stash, other_branch])
def test_a_correction_that_is_put_aside_comes_back_whole(put_aside, code):
    code.run(
        "supersede", "CLAUDE.md:4", "Backups run at 03:00.", "--measured", "--evidence", "cron"
    )
    code.add("The office is in Oslo.", "--to", "CLAUDE.md")
    before = code.items("list", "--all")
    for _ in put_aside(code):
        assert code.run("decay", "--quiet").stderr == ""
    code.run("decay", "--quiet")
    assert code.items("list", "--all") == before
    assert "buried" in code.refuse("add", "Backups run at 02:00.")


@pytest.mark.parametrize(
    ("event", "command"),
    [("post-commit", "sync"), ("post-commit", "add Again."), ("pre-push", "sync")],
)
def test_a_hook_that_would_wait_for_its_own_caller_is_refused(event, command, make_folder):
    vault = Clones(make_folder).first({"ops.md": OPS})
    hook(vault, event, f"{DOXA} {command} 2>../said; exit 0")
    vault.run(*STAMP)
    vault.run("sync")
    assert "in the background" in vault.read("../said")
    vault.assert_clean()


def test_a_hook_may_run_upkeep_as_its_gate(vault):
    hook(vault, "pre-commit", f"{DOXA} commit && {DOXA} lint")
    vault.run(*STAMP)
    vault.assert_clean()


@pytest.mark.parametrize("flags", [[], ["--all"], ["ops.md"]])
def test_doxa_in_the_hook_of_the_users_commit_lets_that_commit_through(flags, vault):
    hook(vault, "pre-commit", f"{DOXA} add 'The office is in Oslo.' && {DOXA} commit")
    vault.write("ops.md", OPS + HAND)
    vault.git("add", "ops.md")
    vault.git("commit", "--quiet", "-m", "Mine", *flags)
    assert vault.git("log", "-1", "--format=%s", "--name-only").split() == ["Mine", "ops.md"]
    assert "The office is in Oslo." in vault.texts("list")


def test_doxa_in_the_hook_after_the_users_commit_commits(vault):
    hook(vault, "post-commit", f"{DOXA} commit")
    vault.write("new.md", HAND)
    vault.write("ops.md", OPS + HAND)
    vault.git("commit", "--quiet", "--all", "-m", "Mine")
    vault.assert_clean()


def test_a_hook_may_sync_in_the_background(make_folder):
    clones = Clones(make_folder)
    vault = clones.first({"ops.md": OPS})
    hook(
        vault,
        "post-commit",
        f"({DOXA} sync; echo $? >../draft; mv ../draft ../status) >/dev/null 2>&1 &",
    )
    vault.run(*STAMP)
    deadline = time.monotonic() + 120
    while not (vault.path / "../status").exists() and time.monotonic() < deadline:
        time.sleep(0.05)
    assert vault.read("../status") == "0\n"
    assert clones.remote.git("rev-parse", "main") == vault.git("rev-parse", "HEAD")


def test_a_hook_that_reformats_leaves_a_clean_index(vault):
    vault.write("staged.txt", "Mine.\n")
    vault.git("add", "staged.txt")
    hook(
        vault, "pre-commit", "sed -i 's/^- /* /' ops.md; date >built.txt; git add ops.md built.txt"
    )
    vault.run(*STAMP)
    assert vault.git("status", "--porcelain") == "A  staged.txt\n"
    vault.run("undo")
    assert vault.show("ops.md:3")["counts_as"] == "claimed"


def test_a_hook_in_gits_settings_is_left_to_git(vault):
    """Only git 2.54 and later run it, but any git shows in its trace that it was asked."""
    vault.git("config", "hook.gate.event", "pre-commit")
    vault.git("config", "hook.gate.command", "echo Not today. >&2; false")
    result = vault.run(*STAMP, code=None, env={"GIT_TRACE": str(vault.path / "../trace")})
    assert "git commit" in vault.read("../trace")
    if tuple(map(int, re.findall(r"\d+", vault.git("version"))[:2])) >= (2, 54):
        assert result.returncode == 3 and "Not today." in result.stderr


def test_where_markdown_is_ignored_tombstones_are_still_kept(project):
    project.write(".gitignore", "*.md\n!CLAUDE.md\n")
    project.write("CLAUDE.md", OPS)
    project.run("init")
    project.run("supersede", "CLAUDE.md:4", "Backups run at 03:00.")
    project.commit()
    assert "Backups run at 02:00." in project.git("grep", "02:00", "HEAD", "--", "*.md")


@pytest.mark.parametrize("kind", ["code", "notes"])
def test_rules_for_other_files_do_not_keep_settings_or_ledgers_from_git(project, kind):
    project.write(".gitignore", "config.yaml\n*.jsonl\n*.db\n")
    project.write("CLAUDE.md", OPS)
    project.commit()
    project.run("init", "--as", kind)
    project.run("stamp", "CLAUDE.md:4", "inferred")
    project.git("add", "--all")
    tracked = project.git("ls-files", ".doxa")
    assert ".doxa/config.yaml" in tracked and ".jsonl" in tracked and "cache" not in tracked


def test_a_new_note_under_an_ignored_folder_name_is_pointed_out(project):
    project.write(".gitignore", "memory/\n")
    project.run("init", "--as", "code")
    assert "git ignores .doxa/memory/" in project.run("add", "Tanks are blue.").stderr
    project.write(".gitignore", ".doxa/\n")
    assert "git ignores" not in project.run("add", "Pumps are red.").stderr


def test_a_rule_that_names_doxas_folder_is_obeyed(project):
    project.write(".gitignore", ".doxa/config.yaml\n")
    project.write("CLAUDE.md", OPS)
    project.run("init", "--as", "code")
    assert "config.yaml" not in project.git("status", "--porcelain", "--untracked-files")


def test_notes_that_git_ignores_are_not_passed_over_in_silence(folder):
    folder.write(".gitignore", "*.md\n")
    folder.write("ops.md", OPS)
    assert "git ignores" in folder.run("init").stderr
    result = folder.run("commit")
    assert "git ignores" in result.stderr and "Committed" not in result.stdout


@pytest.fixture
def shelf(make_folder):
    clones = Clones(make_folder)
    return clones.first({f"notes/{n}.md": f"Tank {n} is full.\n" for n in range(12)}), clones.remote


@pytest.mark.parametrize("how", ["evicted", "emptied"])
def test_notes_that_vanish_at_once_stop_everything(how, shelf):
    vault, remote = shelf
    for note in list((vault.path / "notes").iterdir()):
        if how == "evicted":
            note.rename(note.with_name(f".{note.name}.icloud"))
        else:
            note.write_text("")
    head = vault.git("rev-parse", "HEAD")
    for command in ("commit", "decay", "sync"):
        assert "12 notes vanished" in vault.run(command, code=3).stderr
    assert head == vault.git("rev-parse", "HEAD") == remote.git("rev-parse", "main")
    vault.run("commit", "--allow-deletions")
    vault.run("sync")


def test_notes_that_move_or_go_one_by_one_stop_nothing(shelf):
    vault, _ = shelf
    for note in list((vault.path / "notes").iterdir())[2:]:
        vault.write(f"tanks/tank-{note.name}", f"# Tank\n\n{note.read_text()}")
    shutil.rmtree(vault.path / "notes")
    vault.run("sync")
    vault.assert_clean()


def test_ledgers_that_vanish_at_once_stop_everything(shelf):
    vault, _ = shelf
    for n in range(3):
        vault.run("stamp", f"notes/{n}.md", "claimed")
    shutil.rmtree(vault.path / ".doxa/ledger")
    assert "3 ledgers vanished" in vault.run("sync", code=3).stderr
