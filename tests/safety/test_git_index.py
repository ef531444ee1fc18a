"""doxa writes git's index itself. Real git judges what it wrote."""

import os
import re
import shutil

import pytest

LONG_PATH = "/".join(["long" * 50] * 21)


def entries(vault):
    """Each path and stage, with all that git keeps about it."""
    listing = vault.git("-c", "core.quotePath=false", "ls-files", "--stage", "--debug")
    found = re.findall(r"^(\d+ \w+ (\d)\t(.*)\n(?:  .*\n)+)", listing, re.MULTILINE)
    return {(path, stage): whole for whole, stage, path in found}


def without_git(vault, *arguments):
    """With no git program to fall back on."""
    vault.run(*arguments, env={"PATH": "/nowhere"})


def assert_cached_trees_are_right(vault):
    fresh = vault.path.with_name("fresh-index")
    staged = vault.git("ls-files", "--stage").splitlines()
    tree = vault.git("write-tree")
    vault.env["GIT_INDEX_FILE"] = str(fresh)
    vault.git("read-tree", tree.strip())
    assert vault.git("ls-files", "--stage").splitlines() == staged
    del vault.env["GIT_INDEX_FILE"]


@pytest.fixture
def filled(vault):
    for name in "a.md", "a/b.md", "a/deep/c.md", "a-b.md", "a0.md", "z/é.md", "z/other/d.md":
        os.utime(vault.write(name, f"The note {name} is here.\n"), (1e9, 1e9))
    vault.commit()
    return vault


@pytest.mark.parametrize("version", [2, 4])
def test_other_entries_stay_exactly_as_they_were(version, filled):
    blob = filled.git("rev-parse", "HEAD:a.md").strip()
    filled.write("planned.txt", "Later.\n")
    filled.git("add", "--intent-to-add", "planned.txt")
    filled.git("update-index", "--assume-unchanged", "a0.md")
    filled.git("update-index", "--skip-worktree", "z/other/d.md")
    filled.git("update-index", "--add", "--cacheinfo", f"100755,{blob},{LONG_PATH}")
    filled.git("update-index", "--add", "--cacheinfo", f"160000,{blob},module")
    filled.git("update-index", "--index-version", version, "--untracked-cache")
    before, header = entries(filled), (filled.path / ".git/index").read_bytes()[:8]

    without_git(filled, "add", "--to", "a/deep/c.md", "One more.")
    after = entries(filled)
    changed = {path for path, stage in after if before.get((path, stage)) != after[path, stage]}
    assert {path for path in changed if "ledger" not in path} == {"a/deep/c.md"}
    assert before.keys() < after.keys()
    assert (filled.path / ".git/index").read_bytes()[:8] == header
    filled.git("diff-files", "--quiet", *changed)


def test_only_the_cached_trees_above_a_change_are_forgotten(filled):
    kept, stale = (bytes.fromhex(filled.git("rev-parse", f"HEAD:{name}")) for name in ("z", "a"))
    assert stale in (filled.path / ".git/index").read_bytes()
    without_git(filled, "add", "--to", "a/deep/c.md", "One more.")
    index = (filled.path / ".git/index").read_bytes()
    assert kept in index and stale not in index
    assert_cached_trees_are_right(filled)
    filled.assert_clean()


def test_a_note_and_a_folder_may_take_each_others_names(filled):
    (filled.path / "a.md").unlink()
    filled.write("a.md/inner.md", "The note a.md is here.\n")
    filled.run("commit")
    assert_cached_trees_are_right(filled)
    filled.assert_clean()
    shutil.rmtree(filled.path / "a.md")
    filled.write("a.md", "The note a.md is here.\n")
    filled.run("commit")
    assert_cached_trees_are_right(filled)
    filled.assert_clean()


def test_conflicts_in_other_files_stay_open_or_can_be_reopened(filled):
    names = "a-b.md", "a0.md"
    for name in names:
        filled.write(name, "Stashed.\n")
    filled.git("stash", "--quiet")
    for name in names:
        filled.write(name, "Committed.\n")
    filled.commit()
    with pytest.raises(AssertionError, match="CONFLICT"):
        filled.git("stash", "pop")
    filled.git("add", "a0.md")
    state = filled.git("ls-files", "--unmerged"), filled.git("ls-files", "--resolve-undo")
    assert all(state)
    without_git(filled, "add", "--to", "a.md", "One more.")
    assert (filled.git("ls-files", "--unmerged"), filled.git("ls-files", "--resolve-undo")) == state


def test_attributes_that_are_only_in_the_index_apply(filled):
    filled.git("config", "filter.upper.clean", "tr a-z A-Z")
    attributes = filled.write("a/.gitattributes", "b.md filter=upper\n")
    filled.commit()
    attributes.unlink()
    filled.run("add", "--to", "a/b.md", "One more.")
    assert "ONE MORE." in filled.git("show", "HEAD:a/b.md")


def test_line_ends_that_git_already_stores_are_not_converted(filled):
    filled.write("a.md", "One.\r\n\r\nTwo.\r\n")
    filled.commit()
    filled.git("config", "core.autocrlf", "true")
    filled.run("add", "--to", "a.md", "Three.")
    assert filled.git("ls-files", "--eol", "a.md").startswith("i/crlf")


def test_a_damaged_index_is_left_for_git_to_refuse(filled):
    index = filled.path / ".git/index"
    damaged = b"XXXX" + index.read_bytes()[4:]
    index.write_bytes(damaged)
    assert "bad signature" in filled.refuse("add", "One more.", code=3)
    assert index.read_bytes() == damaged
