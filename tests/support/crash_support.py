"""Runs a write on a disk that fails at a chosen step, and judges what is left."""

import functools
import os
import re
import shutil
import subprocess
from typing import NamedTuple

import pytest
from conftest import DOXA, PROJECT

# Locks and drafts, doxa's and git's. `lock` and `job-*.lock` in .git/doxa are meant to stay.
LITTER = re.compile(r"\.tmp|/tmp_|/doxa/(journal|index|vigil-)|^(?!.*/doxa/).*\.lock$")
# Pages that doxa makes anew each time, and that git ignores.
DISPOSABLE = re.compile(r"(^|/)(\.doxa/cache|reports)(/|$)")


class Step(NamedTuple):
    number: int
    program: str
    call: str
    path: str
    other: str


class State(NamedTuple):
    files: dict
    committed: str
    status: str


@functools.cache
def faulty_disk(session_folder):
    library = session_folder / "faulty_disk.so"
    source = PROJECT / "tests/support/faulty_disk.c"
    subprocess.run(["cc", "-D_GNU_SOURCE", "-shared", "-fPIC", "-o", library, source], check=True)
    return library


def preload(folder):
    """From now on doxa and git skip their syncs in this folder, and can be made to fail."""
    folder.env["LD_PRELOAD"] = str(faulty_disk(folder.path.parents[1]))
    # libgit2 1.5 leaks on some of its failures.
    folder.env["ASAN_OPTIONS"] += ":verify_asan_link_order=0:detect_leaks=0"


def run_faulty(folder, arguments, fault="", step=0, cache=False):
    """Returns the finished process, and the steps that it and its children took."""
    log, counter = folder.path.with_suffix(".log"), folder.path.with_suffix(".counter")
    log.write_text("")
    counter.write_bytes(bytes(16))
    settings = {"ROOT": folder.path, "LOG": log, "COUNTER": counter, "STEP": step}
    settings["CACHE"] = "yes" if cache else ""
    result = subprocess.run(
        [DOXA, *map(str, arguments)],
        cwd=folder.path,
        env=folder.environment(FAULT=fault, **{f"FAULT_{k}": str(v) for k, v in settings.items()}),
        input="",
        capture_output=True,
        text=True,
        start_new_session=True,
        timeout=300,
    )
    steps = []
    for line in log.read_text().splitlines():
        number, program, call, *paths = line.split("\t")
        paths = [path and os.path.relpath(path, folder.path) for path in paths]
        steps.append(Step(int(number), program, call, *paths))
    return result, steps


def names(folder):
    start = len(str(folder.path)) + 1
    for parent, folders, files in os.walk(folder.path):
        for name in folders + files:
            yield f"{parent}/{name}"[start:]


def content(path):
    return path.readlink() if path.is_symlink() else path.read_bytes()


def files(folder):
    """The work tree's bytes."""
    return {
        name: content(folder.path / name)
        for name in names(folder)
        if not (name.startswith(".git/") or DISPOSABLE.search(name))
        and (folder.path / name).is_file()
    }


def state(folder):
    if not (folder.path / ".git").exists():
        return State(files(folder), "", "")
    return State(
        files(folder),
        folder.git("log", "--ignore-missing", "--max-count=1", "--format=%T", "HEAD", "--"),
        folder.git("--no-optional-locks", "status", "--porcelain", "--untracked-files=all"),
    )


def litter(folder):
    return [name for name in names(folder) if LITTER.search(name)]


def listing(folder):
    """Names and sizes, without what is random in the names. All drafts of objects are as one."""
    return frozenset(
        "draft"
        if "/tmp_obj" in name
        else (re.sub(r"(tmp_\w*_|-)[\w-]{4,}", "", name), os.lstat(folder.path / name).st_size)
        for name in names(folder)
        if not re.search(r"objects/..$", name)
    )


class Saved:
    """A copy of a folder and of any remote beside it, to go back to."""

    def __init__(self, folder, name):
        remote = folder.path.with_name("remote.git")
        self.paths = [folder.path, *([remote] if remote.exists() else [])]
        self.store = folder.path.with_name(name)
        shutil.rmtree(self.store, ignore_errors=True)
        self.store.mkdir()
        subprocess.run(["cp", "-a", *self.paths, self.store], check=True)

    def restore(self):
        for path in self.paths:
            shutil.rmtree(path)
        subprocess.run(["cp", "-a", *self.store.iterdir(), self.store.parent], check=True)


def is_lasting(path):
    """Whether the vault depends on it after a restart."""
    if path.startswith(".git/"):
        path = path.removeprefix(".git/")
        return not LITTER.search(f"/{path}") and bool(
            re.match(r"HEAD$|index$|packed-refs$|refs/|objects/(..|pack)(/|$)", path)
        )
    return not (LITTER.search(path) or DISPOSABLE.search(path))


class PowerLoss:
    """Follows which bytes and which names are not yet on disk. It assumes no order of the file
    system's own: bytes last once their file is synced, and a name once its folder is."""

    JOURNAL = ".git/doxa/journal"

    def __init__(self, journal=False):
        self.bytes, self.names, self.journal = set(), set(), journal

    def at_risk(self, *unless):
        pending = self.bytes | self.names
        return sorted(p for p in pending if is_lasting(p) and not p.startswith(unless))

    def check(self, step):
        moves = step.call in ("rename", "exchange", "link")
        target = step.other if moves else step.path
        if step.call in ("write", "truncate"):
            assert not is_lasting(target), "it is written in place"
        # `git commit` does not sync its index, whatever it is told. doxa does so afterwards.
        if moves and is_lasting(target) and (step.program, target) != ("git", ".git/index"):
            assert step.path not in self.bytes, "it gets its name before its bytes are on disk"
        if (moves or step.call == "remove") and is_lasting(target) and target[:4] != ".git":
            assert self.journal, "a file changes without a journal"
            assert not {self.JOURNAL, ".git/doxa"} & (self.bytes | self.names), "or before it"
        if moves and re.match(r"\.git/(refs/heads/|HEAD$)", target):
            # The git program syncs no folder: it counts on names being stored in their order.
            excused = (".git/refs", *([".git/"] if step.program == "git" else []))
            assert not self.at_risk(*excused), "the branch moves ahead of what it stands for"
        if step.call == "remove" and target == self.JOURNAL:
            assert not self.at_risk(), "the journal goes too early"

    def follow(self, step):
        if step.call == "sync-all":
            self.bytes, self.names = set(), set()
        elif step.call == "sync":
            self.bytes.discard(step.path)
            self.names = {p for p in self.names if (os.path.dirname(p) or ".") != step.path}
        elif step.call in ("write", "truncate"):
            self.bytes.add(step.path)
        elif step.call in ("rename", "exchange", "link"):
            self.names.add(step.other)
            if step.path in self.bytes:
                self.bytes.add(step.other)
            if step.call == "rename":
                self.bytes.discard(step.path)
        elif step.call == "remove-folder":
            # An empty folder that comes back does no harm.
            self.names = {p for p in self.names if not f"{p}/".startswith(f"{step.path}/")}
        elif step.call in ("create", "remove"):
            self.names.add(step.path)
            self.bytes.discard(step.path)
        if step.path == self.JOURNAL and step.call in ("create", "remove"):
            self.journal = step.call == "create"

    def replay(self, steps):
        for step in steps:
            try:
                self.check(step)
            except AssertionError as failure:
                raise AssertionError(f"{step}: {failure} {self.at_risk()}") from None
            self.follow(step)
        assert not self.at_risk(), self.at_risk()


def sign_with_ssh(folder):
    """Has git sign each commit with a new key, and trust that key."""
    if not shutil.which("ssh-keygen"):
        pytest.skip("ssh-keygen is not installed")
    key = folder.path.with_name("key")
    subprocess.run(["ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", key], check=True)
    signers = key.with_name("signers")
    signers.write_text(f"test@example.org {key.with_suffix('.pub').read_text()}")
    folder.git("config", "gpg.format", "ssh")
    folder.git("config", "gpg.ssh.allowedSignersFile", signers)
    folder.git("config", "user.signingKey", key)
    folder.git("config", "commit.gpgSign", "true")
