"""A server sees each change that was finished before a call, as a command would."""

import os
import random
import shutil
import sqlite3
import subprocess
import time

import pytest
import tiny_model
from conftest import SANITIZED, THOROUGH
from mcp_client import Connection

# Longer than a file's times take to be trusted, after which only news of it is heeded.
SETTLING = 0.03


@pytest.fixture
def notes(folder):
    folder.write("a.md", "Otters swim.\n")
    folder.write("deep/er/b.md", "Otters dive.\n")
    folder.run("init")
    return folder


@pytest.fixture
def server(notes):
    with Connection(notes) as connection:
        yield connection


def otters(server):
    """Leaves the server with no file that it would look at unprompted."""
    found = server.json("search", query="otters", keyword=True, limit=100)["items"]
    time.sleep(SETTLING)
    assert server.json("search", query="otters", keyword=True, limit=100)["items"] == found
    return sorted((item["path"], item["text"]) for item in found)


def paths(server):
    return [path for path, _ in otters(server)]


def test_it_looks_only_at_files_of_which_there_is_news(notes, server, tmp_path):
    """A hard link made behind its back is the one change that makes none."""
    otters(server)
    if not server.watches():
        pytest.skip("folders cannot be watched here")
    os.link(notes.path / "a.md", tmp_path / "twin")
    (tmp_path / "twin").write_text("Otters nap.\n")
    notes.write("new/c.md", "Otters play.\n")
    assert dict(otters(server))["a.md"] == "Otters swim."
    os.utime(notes.path / "a.md")
    assert dict(otters(server))["a.md"] == "Otters nap."
    (tmp_path / "twin").write_text("Otters eat.\n")
    assert dict(otters(server))["a.md"] == "Otters eat."


def test_folders_come_move_and_go(notes, server, tmp_path):
    assert paths(server) == ["a.md", "deep/er/b.md"]
    (notes.path / "deep").rename(notes.path / "far")
    assert paths(server) == ["a.md", "far/er/b.md"]
    notes.write("far/er/est/c.md", "Otters play.\n")
    assert paths(server) == ["a.md", "far/er/b.md", "far/er/est/c.md"]
    (notes.path / "far").rename(tmp_path / "away")
    assert paths(server) == ["a.md"]
    (tmp_path / "away/er/b.md").unlink()
    assert paths(server) == ["a.md"]
    (tmp_path / "away").rename(notes.path / "back")
    assert paths(server) == ["a.md", "back/er/est/c.md"]
    (notes.path / "back/er/.git").mkdir()
    assert paths(server) == ["a.md"]
    notes.write("back/er/d.md", "Otters hide.\n")
    assert paths(server) == ["a.md"]
    (notes.path / "back/er/.git").rmdir()
    assert paths(server) == ["a.md", "back/er/d.md", "back/er/est/c.md"]


def test_links_are_followed_into_folders_that_are_not_watched(notes, server):
    otters(server)
    notes.write(".hidden/one.md", "Otters hide.\n")
    link = notes.path / "link.md"
    link.symlink_to(".hidden/two.md")
    assert paths(server) == ["a.md", "deep/er/b.md"]
    notes.write(".hidden/two.md", "Otters nap.\n")
    assert dict(otters(server))[".hidden/two.md"] == "Otters nap."
    notes.write(".hidden/two.md", "Otters eat.\n")
    assert dict(otters(server))[".hidden/two.md"] == "Otters eat."
    link.unlink()
    assert paths(server) == ["a.md", "deep/er/b.md"]


def test_settings_checkouts_and_ledgers(notes, server):
    otters(server)
    notes.git("checkout", "--quiet", "-b", "other")
    notes.run("config", "exclude", "[deep]")
    assert paths(server) == ["a.md"]
    notes.run("evidence", "a.md", "--against", "--evidence", "a film")
    assert server.json("show", ref="a.md")["memory"]["disputed"]
    notes.git("checkout", "--quiet", "main")
    assert paths(server) == ["a.md", "deep/er/b.md"]
    assert not server.json("show", ref="a.md")["memory"]["disputed"]


def test_another_process_may_write_spoil_or_delete_the_index(notes, server):
    both, cache = otters(server), notes.path / ".doxa/cache"
    settings = notes.read(".doxa/config.yaml")
    notes.write(".doxa/config.yaml", "format: 1\nexclude: [deep]\n")
    notes.run("list")
    notes.write(".doxa/config.yaml", settings)
    assert otters(server) == both
    notes.write("a.md", "# Title\n\n## Part\n\nOtters swim.\n")
    assert otters(server) == both
    notes.run("index", "--keyword", "--rebuild")
    assert otters(server) == both
    shutil.rmtree(cache)
    assert otters(server) == both
    (cache / "index.db").write_bytes(b"spoilt" * 1000)
    assert otters(server) == both


def test_it_holds_nothing_while_idle_and_does_not_wait_for_others(notes, server):
    server.add("Otters play.")
    server.json("trial_open", ref="a.md")
    assert [path for path in server.descriptors() if str(notes.path) in path] == []
    other = sqlite3.connect(notes.path / ".doxa/cache/index.db", timeout=0, isolation_level=None)
    other.execute("BEGIN EXCLUSIVE")
    for word in "nap", "eat":
        notes.write("a.md", f"Otters {word}.\n")
        assert f"Otters {word}." in server.found("otters")
    other.close()
    assert dict(otters(server))["a.md"] == "Otters eat."


def test_the_whole_vault_may_be_replaced(notes, make_folder, tmp_path):
    with Connection(make_folder("elsewhere"), "-C", notes.path) as server:
        otters(server)
        notes.path.rename(tmp_path / "old")
        assert "cannot open" in server.refusal("search", query="otters")
        shutil.copytree(tmp_path / "old", notes.path)
        otters(server)
        notes.write("deep/er/b.md", "Otters nap.\n")
        assert dict(otters(server))["deep/er/b.md"] == "Otters nap."


def test_more_news_than_the_kernel_keeps(notes, server):
    """It is of files that are not the vault's, so that only the overflow can prompt a scan."""
    (notes.path / "nested/.git").mkdir(parents=True)
    files = [notes.write(f"nested/{number}", "") for number in range(2)]
    otters(server)
    for number in range(17000):
        os.utime(files[number % 2])
    notes.write("a.md", "Otters nap.\n")
    assert dict(otters(server))["a.md"] == "Otters nap."


def test_it_scans_once_watches_run_out(notes):
    limit = "echo 8 >/proc/sys/user/max_inotify_watches"
    prefix = ["unshare", "--user", "--map-root-user", "sh", "-c", limit + ' && exec "$@"', "sh"]
    if not shutil.which("unshare") or subprocess.run([*prefix, "true"]).returncode:
        pytest.skip("there are no user namespaces here")
    with Connection(notes, prefix=prefix) as server:
        otters(server)
        for text in "Otters nap.", "Otters eat.":
            for number in range(10):
                notes.write(f"{number}/a.md", text)
            assert [found for _, found in otters(server)].count(text) == 10
        assert server.watches() == 0


def test_after_any_changes_it_agrees_with_a_command(notes, server, tmp_path):
    generator = random.Random(1)

    def somewhere():
        parts = generator.choices(["p", "q", ".h", "x.md"], k=generator.randint(0, 2))
        return notes.path.joinpath(*parts, generator.choice(["p", "q", "x.md", "y.md", "y.md"]))

    def change(number):
        path, other, kind = somewhere(), somewhere(), generator.randrange(8)
        path.parent.mkdir(parents=True, exist_ok=True)
        if kind < 4:
            path.write_text(f"Otters count to {number}.\n")
        elif kind == 4:
            other.rename(path)
        elif kind == 5:
            path.symlink_to(os.path.relpath(other, path.parent))
        else:
            shutil.rmtree(path) if path.is_dir() else path.unlink()

    for turn in range(1500 if THOROUGH else 15 if SANITIZED else 60):
        for step in range(generator.randint(1, 5)):
            try:
                change(10 * turn + step)
            except OSError:
                continue
        ours = otters(server)
        theirs = notes.items("search", "--keyword", "-n", 100, "otters")
        assert ours == sorted((item["path"], item["text"]) for item in theirs), turn


def test_the_model_stays_loaded_and_new_notes_get_vectors(notes, server, tmp_path):
    def search():
        return server.json("search", query="the port")

    assert search()["mode"] == "keyword"
    model = tiny_model.save(tmp_path / "model")
    notes.machine_settings({"embeddings": {"model": str(model)}})
    assert search()["mode"] == "hybrid"
    (vectors,) = notes.path.glob(".doxa/cache/*.vectors")

    model.rename(tmp_path / "moved")
    size = vectors.stat().st_size
    server.add("The API listens on port 8443.")
    assert search()["mode"] == "hybrid" and vectors.stat().st_size > size

    notes.write("many.md", "".join(f"- {'the port ' * 10}{number}\n" for number in range(400)))
    assert "only by keyword" in search()["warnings"][0]
    deadline = time.monotonic() + 120
    while "warnings" in search():
        assert time.monotonic() < deadline
        time.sleep(0.5)
    (tmp_path / "moved").rename(model)
    assert search() == notes.json("search", "the port")
