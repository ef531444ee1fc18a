"""Repositories of unusual shapes and in unusual states work, or doxa says why not."""

import os
import re
import shutil
import subprocess
import tempfile
from pathlib import Path

import pytest
from conftest import BUILD, Folder, isolated_environment
from crash_support import sign_with_ssh

STAMP = ("stamp", "a.md:1", "measured", "--evidence", "seen")
NOBODY = 65534


def furnish(vault):
    vault.write("a.md", "One.\n\nTwo.\n")
    vault.write("deep/b.md", "Other.\n")
    vault.run("init")
    vault.add("The office is in Oslo.")
    return vault


@pytest.fixture
def vault(folder):
    return furnish(folder)


def use(vault):
    """A day's work, after which nothing has gone missing and git has nothing to add."""
    before = vault.texts("list")
    vault.add("Backups run at 02:00.")
    vault.run(*STAMP)
    vault.run("supersede", "a.md:3", "Dos.")
    vault.run("undo")
    vault.write("new.md", "By hand.\n")
    vault.run("commit")
    for command in ("decay", "lint", "log", "status"):
        vault.run(command)
    assert sorted(vault.texts("list")) == sorted([*before, "Backups run at 02:00.", "By hand."])
    assert vault.git("log", "--diff-filter=D", "--name-only", "--format=", "--", ":!.doxa") == ""
    vault.assert_clean()


def clone(vault, make_folder, *flags):
    made = make_folder("clone")
    made.git("clone", "--quiet", *flags, f"file://{vault.path}", ".")
    return made


@pytest.mark.parametrize(
    "flags",
    [
        ["--depth=1"],
        ["--filter=blob:none"],
        ["--filter=tree:0"],
        ["--separate-git-dir=../apart"],
        ["--shared"],
    ],
    ids=" ".join,
)
def test_a_clone_of_any_kind_works(flags, vault, make_folder):
    vault.git("config", "uploadpack.allowFilter", "true")
    vault.run("supersede", "deep/b.md", "Another.")
    vault.run("stamp", "a.md:3", "claimed")
    vault.run("stamp", "a.md:3", "inferred")
    if flags == ["--shared"]:
        flags = ["--reference", vault.path]
    cloned = clone(vault, make_folder, *flags)
    if flags[0].startswith("--filter"):
        cloned.forgive_libgit2s_leak()
    use(cloned)


def test_a_linked_work_tree_keeps_to_its_branch(vault, make_folder):
    linked, main = make_folder("linked"), vault.git("rev-parse", "HEAD")
    vault.git("worktree", "add", "--quiet", "-b", "other", linked.path)
    use(linked)
    assert vault.git("rev-parse", "HEAD") == main
    vault.assert_clean()


def add_submodule(outer, inner, name):
    outer.git("-c", "protocol.file.allow=always", "submodule", "--quiet", "add", inner.path, name)
    outer.commit()


def test_a_vault_may_be_a_submodule(vault, project, make_folder):
    add_submodule(project, vault, "notes")
    use(make_folder("project/notes"))
    assert project.git("status", "--porcelain") == " M notes\n"


def test_a_submodule_in_a_vault_is_left_alone(vault, project):
    project.write("theirs.md", "Not ours.\n")
    project.commit()
    add_submodule(vault, project, "library")
    use(vault)
    assert "Not ours." not in vault.texts("list")
    vault.refuse("add", "--to", "library/theirs.md", "Ours.")
    vault.refuse("add", "--to", "library/new.md", "Ours.")


@pytest.mark.parametrize("index", ["--sparse-index", "--no-sparse-index"])
def test_a_sparse_checkout_works_if_it_hides_no_note(index, vault):
    vault.write("pictures/cat.png", "Not a note.\n")
    vault.commit()
    vault.git("sparse-checkout", "set", "--cone", index, ".doxa", "deep")
    for command in (["commit"], ["decay"], STAMP):
        assert "sparse checkout" in vault.refuse(*command, code=3)
    assert vault.texts("search", "--keyword", "two") == ["Two."]
    assert vault.run("lint").stdout == ""

    vault.git("sparse-checkout", "add", "memory")
    use(vault)
    vault.run("config", "folder", "outside")
    assert vault.add("It lies outside the cone.")["path"].startswith("outside/")
    vault.assert_clean()
    assert vault.git("show", "HEAD:pictures/cat.png") == "Not a note.\n"


@pytest.mark.parametrize(
    "setting", ["core.untrackedCache", "feature.manyFiles", "core.ignoreCase", "core.splitIndex"]
)
def test_settings_that_change_gits_index(setting, vault):
    vault.git("config", setting, "true")
    vault.git("update-index", "--force-write-index")
    vault.git("status")
    use(vault)


def assert_signed_since(vault, start):
    assert set(vault.git("log", "--format=%G?", f"{start.strip()}..").split()) == {"G"}


@pytest.mark.parametrize("kept_in", ["repository", "work tree", "named file"])
def test_every_commit_is_signed_with_ssh(kept_in, vault, tmp_path):
    sign_with_ssh(vault)
    if kept_in != "repository":
        vault.git("config", "--unset", "commit.gpgSign")
    if kept_in == "work tree":
        vault.forgive_libgit2s_leak()
        vault.git("config", "core.repositoryFormatVersion", "1")
        vault.git("config", "extensions.worktreeConfig", "true")
        vault.git("config", "--worktree", "commit.gpgSign", "true")
    if kept_in == "named file":
        vault.env["GIT_CONFIG_GLOBAL"] = str((tmp_path / "home/.gitconfig").rename(tmp_path / "it"))
        vault.git("config", "--global", "commit.gpgSign", "true")
    start = vault.git("rev-parse", "HEAD")
    use(vault)
    assert_signed_since(vault, start)
    assert set(vault.git("log", "--format=%ae").split()) == {"test@example.org"}


@pytest.mark.parametrize("named", ["settings", "/dev/null", "absent"])
def test_a_named_file_of_settings_takes_the_place_of_the_usual_ones(named, vault, tmp_path):
    (tmp_path / "settings").write_text("[user]\nname = Named\nemail = named@example.org\n")
    vault.git("config", "--global", "commit.gpgSign", "true")
    vault.env["GIT_CONFIG_GLOBAL"] = str(tmp_path / named)
    vault.run(*STAMP)
    author = "Named" if named == "settings" else "doxa"
    assert vault.git("log", "-1", "--format=%an %G?") == f"{author} N\n"


def test_a_key_that_is_gone_is_named(vault, tmp_path):
    sign_with_ssh(vault)
    for key in tmp_path.glob("key*"):
        key.unlink()
    assert str(tmp_path / "key") in vault.refuse(*STAMP, code=3)
    vault.assert_clean()


@pytest.mark.skipif(not shutil.which("gpg-agent"), reason="GnuPG is not installed")
def test_every_commit_is_signed_with_gpg(vault):
    # The agent's socket needs a short path.
    with tempfile.TemporaryDirectory() as keys:
        vault.env["GNUPGHOME"] = keys
        make_key = ["--quick-generate-key", "Test <test@example.org>", "ed25519", "sign", "never"]
        try:
            subprocess.run(["gpg", "-q", "--batch", "--passphrase=", *make_key], env=vault.env)
            vault.git("config", "commit.gpgSign", "true")
            start = vault.git("rev-parse", "HEAD")
            vault.run(*STAMP)
            assert_signed_since(vault, start)
        finally:
            subprocess.run(["gpgconf", "--kill", "gpg-agent"], env=vault.env)


def test_a_required_filter_that_fails_lets_no_plain_text_in(vault):
    vault.write(".gitattributes", "memory/** filter=secret\n*.jsonl filter=secret\n")
    vault.commit()
    vault.git("config", "filter.secret.clean", "false")
    vault.git("config", "filter.secret.required", "true")
    assert "filter" in vault.refuse("add", "The launch is in March.", code=3)
    assert "March" not in vault.git("cat-file", "--batch-all-objects", "--batch")
    assert vault.texts("search", "--keyword", "two") == ["Two."]


def test_a_hook_that_rewrites_the_note_and_refuses_leaves_the_change_whole(vault):
    vault.write(".git/hooks/pre-commit", "#!/bin/sh\necho Tidied. >>a.md; exit 1\n").chmod(0o755)
    assert "'doxa commit'" in vault.run("supersede", "a.md:1", "Uno.", code=3).stderr
    (vault.path / ".git/hooks/pre-commit").unlink()
    vault.run("commit")
    assert {"Uno.", "One."} <= set(vault.texts("list", "--all"))
    vault.run("lint")
    vault.assert_clean()


@pytest.mark.parametrize(
    ("start", "end"),
    [
        (["merge", "other"], "--abort"),
        (["rebase", "other"], "--abort"),
        (["rebase", "--apply", "other"], "--abort"),
        (["cherry-pick", "other"], "--abort"),
        (["revert", "--no-commit", "HEAD"], "--abort"),
        (["bisect", "start"], "reset"),
    ],
    ids=lambda value: value if isinstance(value, str) else " ".join(value),
)
def test_writing_waits_for_what_git_has_under_way(start, end, vault):
    for switch, text in (["-c", "other"], "Theirs.\n"), (["main"], "Ours.\n"):
        vault.git("switch", "--quiet", *switch)
        vault.write("deep/b.md", text)
        vault.commit()
    subprocess.run(["git", *start], cwd=vault.path, env=vault.env, capture_output=True)
    assert start[0] in vault.refuse(*STAMP, code=3)
    assert vault.texts("search", "--keyword", "two") == ["Two."]
    vault.git(start[0], end)
    vault.run(*STAMP)
    vault.assert_clean()


def test_a_conflict_left_by_a_stash_is_not_committed(vault):
    vault.write("a.md", "One.\n\nStashed.\n")
    vault.git("stash", "--quiet")
    vault.write("a.md", "One.\n\nCommitted.\n")
    vault.commit()
    subprocess.run(["git", "stash", "pop"], cwd=vault.path, env=vault.env, capture_output=True)
    for command in (STAMP, ["commit"]):
        assert "a.md has a conflict" in vault.refuse(*command, code=3)
    vault.add("Other notes can be written.")
    assert vault.git("status", "--porcelain") == "UU a.md\n"


def test_a_sha256_repository_is_searched_and_not_written(vault):
    shutil.rmtree(vault.path / ".git")
    vault.git("init", "--quiet", "--object-format=sha256")
    vault.commit()
    vault.forgive_libgit2s_leak()
    assert "SHA-256" in vault.refuse(*STAMP, code=3)
    vault.run("index", "--keyword")
    assert vault.texts("search", "--keyword", "two") == ["Two."]


def needs_git(vault, *version):
    if tuple(map(int, re.findall(r"\d+", vault.git("version"))[:2])) < version:
        pytest.skip(f"it takes git {version[0]}.{version[1]}")
    vault.forgive_libgit2s_leak()


def test_a_reftable_works(vault, make_folder):
    needs_git(vault, 2, 45)
    cloned = clone(vault, make_folder, "--ref-format=reftable")
    cloned.forgive_libgit2s_leak()
    use(cloned)
    vault.git("config", "receive.denyCurrentBranch", "updateInstead")
    vault.add("The team has five people.")
    assert cloned.json("sync")["merged"]
    assert cloned.git("rev-parse", "HEAD") == vault.git("rev-parse", "HEAD")
    cloned.git("revert", "--no-commit", "HEAD^2")
    assert "revert" in cloned.refuse(*STAMP, code=3)


def test_a_work_tree_with_relative_paths_works(vault, make_folder):
    needs_git(vault, 2, 48)
    linked = make_folder("linked")
    linked.forgive_libgit2s_leak()
    vault.git("worktree", "add", "--quiet", "--relative-paths", "-b", "other", linked.path)
    use(linked)


class Visitor(Folder):
    """Runs a copy of doxa as a user who may not write the vault."""

    def ask(self, *arguments, code=0):
        user = {"user": NOBODY, "group": NOBODY, "extra_groups": []} if os.geteuid() == 0 else {}
        command = [self.path.parent / "doxa", *arguments]
        options = {"cwd": self.path, "env": self.environment(), "text": True}
        result = subprocess.run(command, capture_output=True, **options, **user)
        assert result.returncode == code, result.stderr
        return result


@pytest.fixture
def visited():
    """pytest's own folders are closed to other users, and the build may be."""
    with tempfile.TemporaryDirectory() as top:
        Path(top).chmod(0o755)
        for program in ("doxa", "doxa-full"):
            shutil.copy(BUILD / program, top)
        yield furnish(Visitor(Path(top) / "vault", isolated_environment(Path(top) / "home")))
        subprocess.run(["chmod", "-R", "u+w", top], check=True)


@pytest.mark.parametrize("condition", ["fresh", "no cache", "stale cache", "left-over journal"])
def test_a_read_only_vault_can_be_read(condition, visited):
    visited.write("late.md", "Two more.\n")
    if condition == "fresh":
        visited.run("index", "--keyword")
    if condition == "no cache":
        shutil.rmtree(visited.path / ".doxa/cache")
    if condition == "left-over journal":
        visited.write(".git/doxa/journal", "cut short")
    subprocess.run(["chmod", "-R", "a+rX,a-w", visited.path], check=True)
    before = visited.snapshot()

    found = visited.ask("search", "--keyword", "two")
    assert "Two." in found.stdout and "Two more." in found.stdout
    assert ("unfinished" in found.stderr) == (condition == "left-over journal")
    for command in (["list"], ["show", "a.md:1"], ["context", "Oslo office"], ["due"], ["status"]):
        assert visited.ask(*command).stdout
    refusal = visited.ask(*STAMP, code=3).stderr
    assert "Permission denied" in refusal and refusal.count("\n") == 1
    assert visited.snapshot() == before


@pytest.mark.skipif(os.geteuid() != 0, reason="it takes two users")
@pytest.mark.parametrize("wildcard", [False, True])
def test_another_users_repository_is_written_only_if_git_trusts_it(wildcard, visited):
    subprocess.run(["chmod", "-R", "a+rwX", visited.path], check=True)
    assert "Two." in visited.ask("search", "--keyword", "two").stdout
    assert "safe.directory" in visited.ask(*STAMP, code=3).stderr
    visited.git("config", "--global", "safe.directory", "*" if wildcard else visited.path)
    visited.ask(*STAMP)
    visited.assert_clean()
