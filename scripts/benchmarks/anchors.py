"""The audit beside repowise, the hook beside an earlier doxa, and ten times each thing.

$DOXA_BENCH_REPOSITORIES names a folder of clones with their history, and $DOXA_BENCH_RELEASE the
earlier program.
"""

import json
import os
import shutil
import subprocess
import time
from collections.abc import Callable
from pathlib import Path

from .harness import Bench, Command, Cost, Phrases, Skipped, interleave, need_program, table

NO_TELEMETRY = {"REPOWISE_TELEMETRY_DISABLED": "1", "DO_NOT_TRACK": "1"}
SLOW_ROUNDS = 5
PROMPT = "How do I run the tests, and where is the configuration read?"


def named_path(variable: str) -> Path:
    if not os.environ.get(variable):
        raise Skipped(f"${variable} is not set")
    return Path(os.environ[variable]).resolve()


def clones() -> list[Path]:
    return sorted(path.parent for path in named_path("DOXA_BENCH_REPOSITORIES").glob("*/.git"))


def copy_of(bench: Bench, clone: Path, name: str) -> Path:
    copy = bench.work / name / clone.name
    shutil.rmtree(copy, ignore_errors=True)
    bench.output(clone, ["git", "clone", "--quiet", "--shared", ".", copy])
    return copy


def timed(bench: Bench, folder: Path, command: Command, **env: str) -> Callable[[int], Cost]:
    return lambda _: bench.cost(folder, command, **env)


def audit_mebibytes(bench: Bench, folder: Path) -> float:
    """Of the largest process, git's included. An audit that finds something exits 1."""
    return bench.mebibytes(folder, ["sh", "-c", '"$0" audit || [ $? = 1 ]', bench.doxa])


def against_repowise(bench: Bench) -> None:
    peer = [need_program("repowise"), "doc-drift", "--check"]
    rows: list[list[object]] = []
    for clone in clones():
        copy = copy_of(bench, clone, "audited")
        ours, theirs = interleave(
            SLOW_ROUNDS,
            timed(bench, copy, [bench.doxa, "audit"]),
            timed(bench, copy, peer, HOME=str(bench.work), **NO_TELEMETRY),
        )
        ratio = f"{ours.seconds / theirs.seconds:.2f}"
        rows.append([clone.name, ours, theirs, ratio, f"{audit_mebibytes(bench, copy):.0f}"])
    table(["Repository", "`doxa audit`", "`repowise doc-drift --check`", "Ratio", "MiB"], *rows)


def hook_call(bench: Bench, program: Path, folder: Path, event: str) -> Callable[[int], Cost]:
    """Each prompt opens a conversation. Each edit touches another file that no anchor needs."""
    env = bench.env | bench.without_model

    def call(number: int) -> Cost:
        edited = folder / f"edited-{number}.txt"
        if event == "PostToolUse":
            edited.write_text("An edit.\n")
        message = {"hook_event_name": event, "cwd": str(folder), "session_id": f"s{number}"}
        message |= {"prompt": PROMPT, "tool_name": "Write"}
        before, started = os.times(), time.perf_counter()
        subprocess.run(
            [program, "hook"],
            input=json.dumps(message).encode(),
            env=env,
            capture_output=True,
            check=True,
        )
        seconds, after = time.perf_counter() - started, os.times()
        return Cost(seconds, sum(after[2:4]) - sum(before[2:4]))

    return call


def hook_against_release(bench: Bench) -> None:
    release = named_path("DOXA_BENCH_RELEASE")
    rows: list[list[object]] = []
    for clone in clones():
        old, new, bare = (copy_of(bench, clone, name) for name in ("old", "new", "bare"))
        bench.output(old, [release, "init"], **bench.without_model)
        bench.output(new, [bench.doxa, "init"], **bench.without_model)
        baseline, *ours = interleave(
            bench.rounds,
            hook_call(bench, release, old, "UserPromptSubmit"),
            hook_call(bench, bench.doxa, new, "UserPromptSubmit"),
            hook_call(bench, bench.doxa, new, "PostToolUse"),
            hook_call(bench, bench.doxa, bare, "PostToolUse"),
        )
        ratios = [f"{cost.seconds / baseline.seconds:.2f}" for cost in ours]
        rows.append([clone.name, baseline, *ratios])
    table(["Repository", "A prompt, before", "A prompt", "An edit", "An edit, no vault"], *rows)


def module(number: int, value: int, filler: str) -> str:
    body = f"def handle_{number}(request):\n    return request.reply({filler!r})\n\n\n"
    helpers = (body.replace("handle_", f"helper_{copy}_") for copy in range(20))
    return f"LIMIT_{number} = {value}\n\n\n{body}{''.join(helpers)}"


def make_project(bench: Bench, sources: int, claims: int, commits: int) -> Path:
    """The note is written first. Each later commit edits one module, and some change a value."""
    folder, phrase = bench.work / f"project-{sources}-{claims}-{commits}", Phrases(1)
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir(parents=True)

    def path(number: int) -> str:
        return f"src/part_{number % 50}/module_{number}.py"

    def commit(day: int, files: dict[str, str]) -> str:
        moment = 1_700_000_000 + day * 3600
        head = f"commit refs/heads/main\ncommitter b <b@example.org> {moment} +0000\ndata 0\n"
        blobs = (f"M 644 inline {name}\ndata {len(text)}\n{text}\n" for name, text in files.items())
        return head + "".join(blobs)

    forms = ["`LIMIT_{0}` is {1}.", "`handle_{0}` is in `{2}`.", "`{2}` holds {3}."]
    lines = (
        forms[line % 3].format(
            line % sources, 100 + line % sources, path(line % sources), phrase(4)
        )
        for line in range(claims)
    )
    first = {path(number): module(number, 100 + number, phrase(6)) for number in range(sources)}
    stream = [commit(0, first | {"CLAUDE.md": "".join(f"- {line}\n" for line in lines)})]
    for day in range(1, commits):
        number = day * 7 % sources
        value = 100 + number + (day if day % 10 == 0 else 0)
        stream.append(commit(day, {path(number): module(number, value, phrase(6))}))
    bench.output(folder, ["git", "init", "--quiet", "--initial-branch=main"])
    bench.output(folder, ["git", "fast-import", "--quiet"], "".join(stream))
    bench.output(folder, ["git", "reset", "--quiet", "--hard"])
    return folder


def ten_times(bench: Bench) -> None:
    sizes = {"sources": bench.size // 2, "claims": bench.size // 5, "commits": bench.size // 2}
    small = make_project(bench, **sizes)
    rows: list[list[object]] = []
    for thing, size in sizes.items():
        large = make_project(bench, **(sizes | {thing: size * 10}))
        once, tenfold = interleave(
            SLOW_ROUNDS, *(timed(bench, folder, [bench.doxa, "audit"]) for folder in (small, large))
        )
        memory = audit_mebibytes(bench, large) / audit_mebibytes(bench, small)
        time_ratio = tenfold.seconds / once.seconds
        rows.append([f"{size:,} {thing}", once, tenfold, f"{time_ratio:.1f}", f"{memory:.1f}"])
    table(["Ten times", "Before", "After", "Time", "Memory"], *rows)
