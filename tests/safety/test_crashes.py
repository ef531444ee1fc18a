"""Each step of each kind of write is made to fail, and to die. CI takes a seeded sample."""

import random
import shutil
import subprocess

import pytest
from conftest import DOXA, SANITIZED, THOROUGH
from crash_support import (
    PowerLoss,
    Saved,
    files,
    listing,
    litter,
    preload,
    run_faulty,
    state,
)
from crash_writes import WRITES

SAMPLE = 2 if SANITIZED else 4
# These go on after their commit, so a failure may be reported although the change stands.
GO_ON_AFTERWARDS = ("init", "decay", "ingest", "sync")


class Write:
    """One command, with the states before and after it, and the steps between them."""

    def __init__(self, name, folder, cache=False):
        preload(folder)
        self.name, self.folder, self.cache = name, folder, cache
        self.command = WRITES[name](folder)
        self.start, self.old = Saved(folder, "start"), state(folder)
        self.start.restore()
        result, self.steps = run_faulty(folder, self.command, cache=cache)
        assert result.returncode == 0, result.stderr
        self.new = state(folder)
        self.objects = {item for item in listing(folder) if item[0].startswith(".git/objects/")}
        self.seen = set()

    def strike(self, fault, step):
        self.start.restore()
        return run_faulty(self.folder, self.command, fault, step.number, self.cache)[0]

    def is_new_wreck(self, *marks):
        """Many faults leave the same thing behind, give or take some whole objects."""
        count = len(self.seen)
        self.seen.add((listing(self.folder) - self.objects, *marks))
        return len(self.seen) > count

    def next_command(self):
        """Reading is enough, except where there may be no vault yet."""
        self.folder.run("init" if self.command[0] == "init" else "list")

    def assert_old_or_new(self, code, complaint=""):
        self.next_command()
        found = state(self.folder)
        if code == 0 or self.command[0] == "init":
            assert found == self.new
        elif found != self.new:
            assert found.files == self.old.files
            # Hand edits are committed first, on their own.
            assert found == self.old or (self.old.status and found.committed != self.old.committed)
            self.folder.run(*self.command)
            assert state(self.folder) == self.new
        else:
            said_so = "the change stands" in complaint or self.command[0] in GO_ON_AFTERWARDS
            assert code < 0 or said_so or self.old == self.new, complaint
        if self.command[0] == "sync":
            assert code != 0 or self.is_pushed()
            self.folder.run("sync")
            assert self.is_pushed() and state(self.folder) == self.new
        if code >= 0 and litter(self.folder):
            # What could not be removed goes with the next write.
            self.folder.run("commit")
        if code >= 0 and any("tmp_object_git2" in name for name in litter(self.folder)):
            # libgit2 does not say when it fails to remove a draft, so packing has to take it.
            self.folder.git("prune")
        self.assert_tidy()

    def is_pushed(self):
        return self.folder.git("rev-parse", "HEAD") == self.folder.git(
            "--git-dir=../remote.git", "rev-parse", "main"
        )

    def assert_tidy(self):
        if litter(self.folder) and self.command[0] in (*GO_ON_AFTERWARDS, "index"):
            # A draft of a report or a bookmark goes when that is next written.
            self.folder.run(*self.command)
        if ".git/info/attributes.doxa.tmp" in litter(self.folder):
            # A clone is offered the merge driver after each commit, until it has it.
            self.folder.run("add", "The next commit finishes the offer.")
            assert "merge=doxa" in self.folder.read(".git/info/attributes")
        assert litter(self.folder) == []
        self.folder.git("fsck", "--strict", "--no-dangling")


def faults_of(steps, seed):
    """Each step dies, and fails in one of the ways that it can. The same steps come in many writes,
    so between them they meet every way."""
    chance = random.Random(seed)
    for step in steps:
        ways = ["error", "broken"]
        ways += ["full", "full"] if step.call in ("create", "write") else []
        ways += ["short"] if step.call == "write" else []
        ways += ["die-alone"] if step.program == "git" else []
        yield chance.choice(ways), step
        # To die at a sync is to die at the next step.
        if not step.call.startswith("sync"):
            yield "die", step


def sample(cases, seed, size=SAMPLE, most=None):
    cases = list(cases)
    size = (most or len(cases)) if THOROUGH else size
    return random.Random(seed).sample(cases, min(size, len(cases)))


def try_faults(write, most=None):
    for fault, step in sample(faults_of(write.steps, write.name), write.name, most=most):
        print(fault, step)
        result = write.strike(fault, step)
        assert result.returncode in ((0,) if fault == "short" else (0, 3, -9)), result.stderr
        assert result.returncode != 3 or result.stderr.count("\n") == 1, result.stderr
        if write.is_new_wreck(result.returncode):
            write.assert_old_or_new(result.returncode, result.stderr)


@pytest.mark.parametrize("name", WRITES)
def test_a_write_is_whole_or_absent_whatever_step_fails(name, folder):
    write = Write(name, folder)
    if name != "decay_packing":
        PowerLoss().replay(write.steps)
    try_faults(write, most=40 if name == "add_bulk" else None)


@pytest.mark.parametrize("name", ["add_to", "index"])
def test_a_failing_cache_harms_nothing(name, folder):
    write = Write(name, folder, cache=True)
    try_faults(write)
    assert "Two." in folder.texts("search", "--keyword", "two")


def deaths_with_a_journal(write):
    marks = [step.number for step in write.steps if step.path == PowerLoss.JOURNAL]
    return [
        step
        for step in write.steps
        if marks[0] < step.number <= marks[-1] and not step.call.startswith("sync")
    ]


@pytest.mark.parametrize("name", ["supersede_claim", "with_a_hook", "never_committing"])
def test_recovery_may_itself_fail_at_any_step(name, folder):
    write = Write(name, folder)
    for death in sample(deaths_with_a_journal(write), name, size=2, most=4):
        write.strike("die", death)
        wreck = Saved(folder, "wreck")
        _, steps = run_faulty(folder, ["list"])
        PowerLoss(journal=True).replay(steps)
        for fault, step in sample(faults_of(steps, death.number), name, size=SAMPLE // 2, most=16):
            print(death, fault, step)
            wreck.restore()
            assert run_faulty(folder, ["list"], fault, step.number)[0].returncode in (0, -9)
            write.assert_old_or_new(-9)


def without(files, name):
    return {path: data for path, data in files.items() if path != name}


@pytest.mark.parametrize(
    ("name", "note"),
    [
        ("supersede_claim", "a.md"),
        ("supersede_note", "deep/b.md"),
        ("undo", "a.md"),
        ("sync_merge", "a.md"),
        ("with_a_filter", "a.md"),
        ("never_committing", "AGENTS.md"),
    ],
)
def test_a_hand_edit_after_a_crash_survives(name, note, folder):
    """The other files side with the note: with the change if it was built upon, else without."""
    write = Write(name, folder)
    for step in sample(deaths_with_a_journal(write), name, size=SAMPLE // 3 or 1, most=16):
        for from_old_buffer in (False, True):
            print(step, from_old_buffer)
            write.strike("die", step)
            committed = state(folder).committed != write.old.committed
            basis = write.old.files[note] if from_old_buffer else files(folder)[note]
            folder.write(note, basis + b"\nTyped after the crash.\n")
            write.next_command()
            found = files(folder)
            assert found[note] == basis + b"\nTyped after the crash.\n"
            side = write.new if committed or basis == write.new.files[note] else write.old
            assert without(found, note) == without(side.files, note)
            write.assert_tidy()


def die_at(write, call, path):
    step = next(step for step in write.steps if (step.call, step.path) == (call, path))
    assert write.strike("die", step).returncode == -9


def test_what_the_user_commits_after_a_crash_is_not_taken_back(folder):
    write = Write("with_a_filter", folder)
    die_at(write, "create", ".git/index.lock")
    folder.commit("Save everything")
    write.next_command()
    assert state(folder) == write.new


def test_what_the_user_stages_after_a_crash_stays_staged(folder):
    write = Write("supersede_claim", folder)
    die_at(write, "remove", PowerLoss.JOURNAL)
    (folder.path / ".git/index.lock").unlink()
    folder.write("a.md", "Staged.\n")
    folder.git("add", "a.md")
    folder.write("a.md", "Edited.\n")
    write.next_command()
    assert folder.git("show", ":a.md") == "Staged.\n"


@pytest.mark.parametrize("name", ["sync_forward", "sync_merge"])
def test_an_unfinished_draft_does_not_replace_what_the_user_has_pulled(name, folder):
    write = Write(name, folder)
    draft = next(s.path for s in write.steps if (s.call, s.other) == ("exchange", "a.md"))
    die_at(write, "write", draft)
    (folder.path / ".git/index.lock").unlink()
    folder.git("pull", "--quiet", "--no-rebase", "--no-edit")
    write.next_command()
    assert state(folder) == write.new


def test_the_first_command_after_a_crash_uses_the_settings_that_remain(folder):
    write = Write("config", folder)
    die_at(write, "create", ".git/refs/heads/main.lock")
    assert "deep/" in folder.read(".doxa/config.yaml")
    assert "Other." in folder.texts("list")


def test_the_lock_of_a_fetch_that_died_does_not_stop_the_next_sync(folder):
    write = Write("sync_forward", folder)
    step = next(
        step
        for step in write.steps
        if step.call == "write" and step.path.endswith("origin/main.lock")
    )
    result = write.strike("die", step)
    assert (folder.path / step.path).exists()
    write.assert_old_or_new(result.returncode)


def test_the_locks_of_a_git_that_is_alive_are_never_removed(folder):
    """The user's git takes its locks just when doxa's own would have."""
    write = Write("with_a_hook", folder)
    die_at(write, "create", ".git/HEAD.lock")
    for name in litter(folder):
        if name.endswith(".lock"):
            (folder.path / name).unlink()
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    command = ["git", "update-ref", "--stdin"]
    with subprocess.Popen(command, cwd=folder.path, env=folder.env, **pipes) as git:
        git.stdin.write("start\nupdate HEAD HEAD\nprepare\n")
        git.stdin.flush()
        assert [git.stdout.readline() for _ in range(2)] == ["start: ok\n", "prepare: ok\n"]
        folder.run("list")
        assert ".lock" in folder.run(*write.command, code=3).stderr
        assert git.communicate("commit\n")[0] == "commit: ok\n"
    write.assert_old_or_new(-9)


def test_a_lock_from_long_after_the_crash_is_not_doxas_to_remove(folder):
    """Its git may run where doxa cannot see it, such as outside a container."""
    write = Write("with_a_filter", folder)
    die_at(write, "create", ".git/index.lock")
    lock = folder.write(".git/index.lock", "")
    subprocess.run(["touch", "--date=1 minute", lock], check=True)
    assert "index.lock" in folder.run(*write.command, code=3).stderr
    lock.unlink()
    write.assert_old_or_new(-9)


def test_a_branch_that_is_named_like_a_draft_stays(folder):
    write = Write("supersede_claim", folder)
    die_at(write, "create", PowerLoss.JOURNAL)
    folder.git("branch", "tmp_idea")
    write.next_command()
    assert "tmp_idea" in folder.git("branch")


FILL_UP = """
mount -t tmpfs -o size=2m none "$1" && cp -a "$2/." "$1" && cd "$1" || exit 1
for free in $3; do
    cat /dev/zero >filler 2>/dev/null
    truncate --size=-"$free"K filler
    "$0" add --to a.md "With $free KiB free." >/dev/null
    echo "$free $?"
    "$0" search --keyword two | grep -q Two. || exit 2
done
rm filler && "$0" list >/dev/null && rm -r "$2" && cp -a "$1" "$2"
"""


def test_a_disk_that_is_really_full(vault, make_folder):
    private = ["unshare", "--map-root-user", "--mount"]
    small = make_folder("small").path
    probe = [*private, "mount", "-t", "tmpfs", "none", small]
    if not shutil.which("unshare") or subprocess.run(probe, capture_output=True).returncode:
        pytest.skip("a private mount namespace is not allowed here")
    vault.write("a.md", "One.\n\nTwo.\n")
    vault.run("commit")
    sizes = " ".join(map(str, [*range(0, 160, 4 if THOROUGH else 32), 1000]))
    result = subprocess.run(
        [*private, "sh", "-c", FILL_UP, DOXA, small, vault.path, sizes],
        env=vault.environment(),
        capture_output=True,
        text=True,
    )
    assert result.returncode == 0, result.stderr
    codes = dict(line.split() for line in result.stdout.splitlines())
    assert set(codes.values()) == {"0", "3"}
    assert result.stderr.count("No space left") >= list(codes.values()).count("3"), result.stderr
    added = [f"With {free} KiB free." for free, code in codes.items() if code == "0"]
    assert vault.texts("list") == ["One.", "Two.", *added]
    assert litter(vault) == []
    vault.assert_clean()
