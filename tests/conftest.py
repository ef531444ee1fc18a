"""Fixtures that drive the real binary in real git repositories, without the user's settings."""

import json
import os
import subprocess
from collections import defaultdict
from pathlib import Path

import pytest

PROJECT = Path(__file__).resolve().parent.parent
BUILD = Path(os.environ.get("DOXA_BUILD", PROJECT / "build")).resolve()
DOXA = BUILD / "doxa"
# Tests that only repeat the same code on more data do less under the sanitizers.
SANITIZED = BUILD.name == "sanitize"
# The long forms of the crash, race and scale tests are too slow for every run.
THOROUGH = bool(os.environ.get("DOXA_THOROUGH"))
START = "2026-07-01T12:00:00Z"
PASSED_ON = ("PATH", "ASAN_OPTIONS", "UBSAN_OPTIONS", "LSAN_OPTIONS", "LD_LIBRARY_PATH")
# A sanitizer's report must not pass for the exit code 1 that means "found something".
SANITIZER_EXIT = "exitcode=99"


class Folder:
    """A folder to run doxa and git in. `now` is its clock; `env` is the whole environment."""

    def __init__(self, path, env):
        self.path = Path(path)
        self.path.mkdir(parents=True, exist_ok=True)
        self.env = dict(env)
        self.now = START

    def environment(self, **more):
        return {**self.env, "DOXA_NOW": self.now, **more}

    def run(self, *arguments, code=0, stdin=None, env=None):
        """Runs doxa, and asserts its exit code unless `code` is None."""
        result = subprocess.run(
            [DOXA, *map(str, arguments)],
            cwd=self.path,
            env=self.environment(**(env or {})),
            input=stdin or "",
            capture_output=True,
            encoding="utf-8",
            errors="surrogateescape",
            timeout=300,
        )
        assert code is None or result.returncode == code, result.stdout + result.stderr
        return result

    def json(self, *arguments, **options):
        return json.loads(self.run("--json", *arguments, **options).stdout)

    def items(self, *arguments, **options):
        return self.json(*arguments, **options)["items"]

    def texts(self, *arguments, **options):
        return [item["text"] for item in self.items(*arguments, **options)]

    def add(self, text, *flags):
        return self.json("add", *flags, "--", text)["memory"]

    def show(self, ref, *flags):
        return self.json("show", ref, *flags)["memory"]

    def refuse(self, *arguments, code=2, **options):
        """Asserts that doxa fails with one line and changes nothing, and returns the line."""
        before = self.snapshot()
        result = self.run(*arguments, code=code, **options)
        assert result.stderr.count("\n") == 1, result.stderr
        assert self.snapshot() == before
        return result.stderr

    def git(self, *arguments):
        moment = self.now if "T" in self.now else f"{self.now}T00:00:00Z"
        result = subprocess.run(
            ["git", *map(str, arguments)],
            cwd=self.path,
            env=self.environment(GIT_AUTHOR_DATE=moment, GIT_COMMITTER_DATE=moment),
            capture_output=True,
            encoding="utf-8",
            errors="surrogateescape",
        )
        assert result.returncode == 0, result.stdout + result.stderr
        return result.stdout

    def commit(self, message="Edit"):
        self.git("add", "--all")
        self.git("commit", "--quiet", "-m", message)

    def commits(self):
        return int(self.git("rev-list", "--count", "HEAD"))

    def write(self, name, content):
        path = self.path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    def read(self, name):
        return (self.path / name).read_bytes().decode()

    def snapshot(self):
        """Every file's bytes, apart from git's own and the cache."""
        return {
            str(path.relative_to(self.path)): path.read_bytes()
            for path in self.path.rglob("*")
            if path.is_file() and ".git" not in path.parts and ".doxa/cache" not in str(path)
        }

    def ledger(self, memory_id):
        """From the memory's own file, and from the one that a code repository's memories share."""
        folder = self.path / ".doxa/ledger"
        files = folder / f"{memory_id[:2]}/{memory_id}.jsonl", folder / "memories.jsonl"
        own, shared = (
            [*map(json.loads, file.read_bytes().splitlines())] if file.exists() else []
            for file in files
        )
        return own + [entry for entry in shared if entry.get("memory") == memory_id]

    def machine_settings(self, settings):
        path = Path(self.env["XDG_CONFIG_HOME"]) / "doxa" / "config.yaml"
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(json.dumps(settings))

    def forgive_libgit2s_leak(self):
        """libgit2 1.5 leaks whenever it opens a repository of format 1."""
        self.env["ASAN_OPTIONS"] += ":detect_leaks=0"

    def assert_clean(self):
        assert self.git("status", "--porcelain") == ""
        self.git("fsck", "--strict", "--no-dangling")


def isolated_environment(home):
    home.mkdir(parents=True, exist_ok=True)
    (home / ".gitconfig").write_text(
        "[user]\nname = Test\nemail = test@example.org\n[init]\ndefaultBranch = main\n"
    )
    return {
        "ASAN_OPTIONS": SANITIZER_EXIT,
        "UBSAN_OPTIONS": SANITIZER_EXIT,
        **{name: os.environ[name] for name in PASSED_ON if name in os.environ},
        "HOME": str(home),
        "XDG_CONFIG_HOME": str(home / ".config"),
        "XDG_CACHE_HOME": str(home / ".cache"),
        "GIT_CONFIG_NOSYSTEM": "1",
        "HF_HUB_OFFLINE": "1",
    }


@pytest.fixture
def make_folder(tmp_path):
    """Makes a named folder. All of a test's folders share one home."""
    env = isolated_environment(tmp_path / "home")
    return lambda name: Folder(tmp_path / name, env)


@pytest.fixture
def folder(make_folder):
    return make_folder("folder")


@pytest.fixture
def vault(make_folder):
    """A new vault from the template."""
    made = make_folder("vault")
    made.run("init")
    return made


@pytest.fixture
def project(make_folder):
    """A code repository with one commit, and no vault yet."""
    made = make_folder("project")
    made.git("init", "--quiet")
    made.write("config/api.yaml", "host: localhost\nport: 8443\n")
    made.write("src/main.py", "print('serving')\n")
    made.commit("Start")
    return made


@pytest.fixture(scope="session")
def data():
    """The folder of public vaults and labelled sets."""
    named = os.environ.get("DOXA_TEST_DATA")
    if not named or not Path(named).is_dir():
        pytest.skip("DOXA_TEST_DATA is not set")
    return Path(named).resolve()


def pytest_collection_modifyitems(items):
    """The sanitizers make each process four times as dear, so they take every third case of a
    list. The plain build takes them all."""
    if SANITIZED and not THOROUGH:
        cases = defaultdict(list)
        for item in items:
            cases[item.function].append(item)
        left_out = {
            item
            for alike in cases.values()
            if len(alike) > 2 and not alike[0].get_closest_marker("every_case")
            for item in set(alike) - set(alike[::3])
        }
        items[:] = [item for item in items if item not in left_out]


def pytest_terminal_summary(terminalreporter):
    """Leaves the counts for scripts/test, which adds up its runs."""
    counts = {kind: len(reports) for kind, reports in terminalreporter.stats.items()}
    failed = counts.get("failed", 0) + counts.get("error", 0)
    if "DOXA_TALLY" in os.environ:
        Path(os.environ["DOXA_TALLY"]).write_text(f"{counts.get('passed', 0)} {failed}\n")
