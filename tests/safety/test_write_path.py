"""Every write is one commit of just its own files, whatever else is going on in the repository."""

import os
import shutil

import pytest

STAMP = ("stamp", "a.md:1", "measured", "--evidence", "seen")


@pytest.fixture
def vault(vault):
    vault.write("a.md", "One.\n\nTwo.\n")
    vault.write("b.md", "Other.\n")
    vault.commit()
    return vault


def hook(vault, script):
    vault.write(".git/hooks/pre-commit", f"#!/bin/sh\n{script}\n").chmod(0o755)


@pytest.mark.parametrize("through_git", [False, True])
def test_the_users_other_work_is_untouched(through_git, vault):
    if through_git:
        hook(vault, "true")
    vault.write("b.md", "Staged.\n")
    vault.git("add", "b.md")
    vault.write("b.md", "Edited.\n")
    vault.write("new.md", "Untracked.\n")
    vault.write("a.md", "One.\n\nTwo, by hand.\n")

    vault.run(*STAMP)
    assert vault.git("status", "--porcelain") == "MM b.md\n?? new.md\n"
    assert vault.git("show", ":b.md") == "Staged.\n"
    assert vault.git("show", "HEAD~:a.md") == "One.\n\nTwo, by hand.\n"
    vault.git("fsck", "--strict")


def test_an_edit_in_the_second_of_its_staging_stays_visible(vault):
    def set_time(path, milliseconds):
        os.utime(path, ns=(0, 1_600_000_000 * 10**9 + milliseconds * 10**6))

    vault.git("config", "core.trustctime", "false")
    set_time(vault.write("b.md", "Staged.\n"), 100)
    vault.git("add", "b.md")
    set_time(vault.path / ".git/index", 200)
    set_time(vault.write("b.md", "Edited.\n"), 300)
    vault.run(*STAMP)
    assert vault.git("status", "--porcelain") == "MM b.md\n"


def test_a_staged_version_of_a_touched_note_is_not_lost(vault):
    vault.write("a.md", "One.\n\nStaged.\n")
    vault.git("add", "a.md")
    vault.write("a.md", "One.\n\nEdited.\n")
    vault.run(*STAMP)
    assert vault.git("show", "HEAD~2:a.md") == "One.\n\nStaged.\n"
    vault.assert_clean()


@pytest.mark.parametrize(
    "setup",
    [
        ["update-index", "--split-index"],
        ["update-index", "--index-version", "4"],
        ["config", "core.autocrlf", "true"],
        ["gc", "--quiet"],
    ],
    ids=" ".join,
)
def test_repositories_of_other_shapes_work(setup, vault):
    vault.git(*setup)
    vault.write("a.md", "One.\r\n\r\nTwo.\r\n")
    vault.run(*STAMP)
    vault.run("undo")
    assert vault.read("a.md") == "One.\r\n\r\nTwo.\r\n"
    vault.write("b.md", "Edited.\n")
    vault.run("commit")
    vault.assert_clean()


def test_a_ledger_that_lacks_its_notes_filter_is_warned_of(vault):
    vault.git("config", "filter.secret.clean", "cat")
    vault.write(".gitattributes", "a.md filter=secret\n")
    vault.commit()
    assert "the filter 'secret'" in vault.run("evidence", "a.md:1", "--against").stderr
    assert "One." not in vault.git("log", "-1")
    assert vault.run("add", "The launch is in March.").stderr == ""
    assert "The launch is in March." in vault.git("log", "-1")


def test_a_filter_is_applied_to_what_is_committed(vault):
    for direction in ("clean", "smudge"):
        vault.git("config", f"filter.secret.{direction}", "tr a-zA-Z n-za-mN-ZA-M")
    vault.write(".gitattributes", "*.md filter=secret\n*.jsonl filter=secret\n")
    vault.git("add", "--renormalize", ".")
    vault.commit()
    vault.add("The launch is in March.")
    assert "launch is" not in vault.git("log", "--patch", "--no-textconv")
    vault.assert_clean()
    vault.run("supersede", "a.md:1", "Uno.")
    vault.run("undo")
    assert vault.read("a.md") == "One.\n\nTwo.\n"


def test_a_hook_that_refuses_leaves_nothing_behind(vault):
    hook(vault, "echo not today >&2; exit 1")
    assert "not today" in vault.refuse(*STAMP, code=3)
    vault.assert_clean()


@pytest.mark.parametrize(
    ("marker", "cause"),
    [("MERGE_HEAD", "merge"), ("rebase-merge/head-name", "rebase"), ("index.lock", "index.lock")],
)
def test_nothing_is_written_while_git_is_at_work(marker, cause, vault):
    vault.write(f".git/{marker}", vault.git("rev-parse", "HEAD"))
    assert cause in vault.refuse(*STAMP, code=3)
    assert (vault.path / ".git" / marker).exists()
    assert vault.texts("search", "--keyword", "two") == ["Two."]


def test_a_note_that_git_ignores_is_refused(vault):
    vault.write(".gitignore", "private.md\n")
    vault.write("private.md", "Mine.\n")
    assert "git ignores private.md" in vault.refuse("add", "--to", "private.md", "Ours.")


def test_a_repository_that_libgit2_cannot_open_is_named(folder):
    folder.git("init", "--quiet", "--object-format=sha256")
    # libgit2 1.5 leaks when it meets an extension that it does not know.
    assert "SHA-256" in folder.refuse("init", code=3, env={"ASAN_OPTIONS": "detect_leaks=0"})


def test_no_write_follows_a_link_out_of_the_vault(vault, make_folder):
    outside = make_folder("outside")
    shutil.rmtree(vault.path / "project")
    os.symlink(outside.path, vault.path / "project")
    assert "symbolic link" in vault.refuse("add", "It runs.")
    assert outside.snapshot() == {}


def test_files_that_are_no_notes_are_skipped_with_a_warning(vault):
    os.mkfifo(vault.path / "pipe.md")
    os.symlink("loop.md", vault.path / "loop.md")
    vault.write("binary.md", b"\x01\x02\x03\x00\x04")
    vault.write("huge.md", b"a" * (17 << 20))
    result = vault.run("list")
    assert "Other." in result.stdout
    assert "16 MiB" in result.stderr
    assert [problem["path"] for problem in vault.items("lint", code=1)] == [
        "binary.md",
        "huge.md",
        "pipe.md",
    ]
