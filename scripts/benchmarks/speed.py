"""Whole processes: search, indexing and `add`."""

import datetime
import json
import re
import shutil
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

from .harness import (
    Bench,
    Command,
    Cost,
    Skipped,
    copy_notes,
    interleave,
    need_module,
    need_program,
    notes_in,
    table,
)

ONNX_MODEL = "Xenova/all-MiniLM-L6-v2"
PEER_NOTES = 50
CHECKED_CLAIMS, CHECKED_DAYS = 200, 120


def queries(bench: Bench) -> list[str]:
    """Phrases of two to four words from the notes, so that both programs find something."""
    found = (re.search(r"[A-Za-z]{4,}( [A-Za-z]{3,}){1,3}", claim) for claim in bench.claims)
    if phrases := [match[0] for match in found if match]:
        return phrases
    raise Skipped("the notes have no phrases in Latin letters to search for")


class Jobs:
    """Each command, for a round's number."""

    def __init__(self, bench: Bench, vault: Path) -> None:
        self.bench, self.vault, self.queries = bench, vault, queries(bench)

    def query(self, number: int) -> str:
        return self.queries[number % len(self.queries)]

    def grep(self, number: int) -> Command:
        return [need_program("rg"), "-li", self.query(number), "."]

    def keyword(self, number: int) -> Command:
        return [self.bench.doxa, "search", "--keyword", self.query(number)]

    def hybrid(self, number: int) -> Command:
        return [self.bench.doxa, "search", self.query(number)]

    def index(self, _: int) -> Command:
        for path in self.vault.glob(".doxa/cache/index.db*"):
            path.unlink()
        return [self.bench.doxa, "index", "--keyword"]

    def full_index(self, number: int) -> Command:
        """The vectors stay, so the rest is the conflict report."""
        return self.index(number)[:-1]

    def add(self, _: int) -> Command:
        return [self.bench.doxa, "add", f"Run {time.time_ns()} was timed."]

    def commit(self, _: int) -> Command:
        note = self.vault / f"memory/{time.time_ns()}.md"
        note.parent.mkdir(exist_ok=True)
        note.write_text(f"Commit {note.stem} was timed.\n")
        return ["sh", "-c", 'git add "$0" && git commit -m "Add a note"', note]

    def timed(self, job: Callable[[int], Command]) -> Callable[[int], Cost]:
        return lambda number: self.bench.cost(self.vault, job(number))

    def prepare(self) -> None:
        counts = self.bench.ask(self.vault, "index")
        if not counts["model"]:
            raise Skipped("the embedding model has not been downloaded")
        print("{notes:,} notes, {claims:,} claims, {vectors:,} vectors.\n".format(**counts))


def compared(work: str, ours: Cost, peer: str, theirs: Cost) -> list[object]:
    by_clock, by_cpu = ours.seconds / theirs.seconds, ours.cpu_seconds / theirs.cpu_seconds
    return [work, ours, peer, theirs, f"{by_clock:.3g}", f"{by_cpu:.3g}"]


HEADER = ["Work", "doxa", "Peer", "Its time", "Ratio", "By CPU time"]


def against_peers(bench: Bench) -> None:
    jobs = Jobs(bench, bench.vault)
    jobs.prepare()
    grep, keyword, hybrid = interleave(
        bench.rounds, *map(jobs.timed, (jobs.grep, jobs.keyword, jobs.hybrid))
    )
    peak = bench.mebibytes(jobs.vault, jobs.hybrid(0))
    index, greps = interleave(
        3, jobs.timed(jobs.index), lambda _: interleave(9, jobs.timed(jobs.grep))[0]
    )
    add, commit = interleave(bench.rounds, jobs.timed(jobs.add), jobs.timed(jobs.commit))
    table(
        HEADER,
        compared("`search --keyword`", keyword, "`rg -li`", grep),
        compared(f"`search`, in {peak:.0f} MiB", hybrid, "`rg -li`", grep),
        compared("`index --keyword`, from nothing", index, "`rg -li`", greps),
        compared("`add`", add, "`git add && git commit`", commit),
    )


def on_day(number: int) -> dict[str, str]:
    day = datetime.datetime.now(datetime.UTC).date() + datetime.timedelta(number)
    return {"DOXA_NOW": f"{day}T03:00:00Z"}


def add_checked_claims(bench: Bench, vault: Path) -> None:
    """Each has a ledger, and a check of its own file."""
    root = bench.work / "services"
    root.mkdir(exist_ok=True)
    claims = []
    for number in range(CHECKED_CLAIMS):
        port = str(8000 + number)
        (root / f"s{number}.yaml").write_text(f"port: {port}\n")
        check = {"file": f"s{number}.yaml", "capture": r"port: (\d+)", "equals": port}
        text = f"Service s{number} listens on port {port}."
        claims.append(json.dumps({"text": text, "to": "services.md", "check": check}))
    bench.ask(vault, "config", "--this-vault", "roots.services", str(root))
    bench.ask(vault, "add", "--batch", "-", text="\n".join(claims))


def after_daily_checks(bench: Bench) -> None:
    """Two like vaults, of which one is checked once and the other daily. The search finds the
    checked claims, so it reads their ledgers."""

    def searching(days: int) -> Callable[[int], Cost]:
        name = f"checked-{days}"
        shutil.rmtree(bench.work / name, ignore_errors=True)
        vault = bench.make_vault(name, lambda to: copy_notes(bench.vault, to, notes))
        add_checked_claims(bench, vault)
        for day in range(1, days + 1):
            bench.output(vault, [bench.doxa, "check"], **on_day(day))
        search: Command = [bench.doxa, "search", "--keyword", "service listens port"]
        bench.output(vault, search, **on_day(days))
        return lambda _: bench.cost(vault, search, **on_day(days))

    notes = notes_in(bench.vault)
    first, last = interleave(bench.rounds, searching(1), searching(CHECKED_DAYS))
    table(HEADER, compared(f"`search` after {CHECKED_DAYS} checks", last, "After one", first))


def against_memsearch(bench: Bench) -> None:
    """memsearch gets every advantage: a few short notes, and a model far smaller than its own."""
    program, home = need_program("memsearch"), bench.work / "memsearch"
    download = partial(need_module("huggingface_hub").hf_hub_download, ONNX_MODEL)
    snapshot = Path(download("tokenizer.json")).parent
    repository = home / "hub" / snapshot.parent.parent.name
    if not repository.exists():
        (repository / "refs").mkdir(parents=True)
        (repository / "refs/main").write_text(snapshot.name)
        (repository / "snapshots" / snapshot.name).mkdir(parents=True)
        for name in "tokenizer.json", "onnx/model_quantized.onnx":
            (repository / "snapshots" / snapshot.name / Path(name).name).symlink_to(download(name))
    short = [note for note in notes_in(bench.vault) if (bench.vault / note).stat().st_size < 1000]
    copy_notes(bench.vault, home / "notes", short[:PEER_NOTES])
    env = {"HOME": str(home), "HF_HUB_CACHE": str(home / "hub"), "HF_HUB_OFFLINE": "1"}
    env["PYTHONDONTWRITEBYTECODE"] = ""
    options = ["--provider", "onnx", "--model", ONNX_MODEL, "--milvus-uri", str(home / "milvus.db")]
    bench.output(home, [program, "index", *options, "notes"], **env)
    jobs = Jobs(bench, bench.vault)
    jobs.prepare()
    ours, theirs = interleave(
        7,
        lambda _: interleave(5, jobs.timed(jobs.hybrid))[0],
        lambda number: bench.cost(home, [program, "search", *options, jobs.query(number)], **env),
    )
    table(HEADER, compared("`search`", ours, f"memsearch, on {PEER_NOTES} notes", theirs))


def ten_times(bench: Bench) -> None:
    """Ten copies of the notes. Their texts repeat, so they share one set of vectors."""

    def fill(vault: Path) -> None:
        for copy in range(10):
            copy_notes(bench.vault, vault / f"copy-{copy}", notes_in(bench.vault))

    small, large = Jobs(bench, bench.vault), Jobs(bench, bench.make_vault("ten-times", fill))
    small.prepare()
    vectors = [path.relative_to(small.vault) for path in small.vault.glob(".doxa/cache/*.vectors")]
    copy_notes(small.vault, large.vault, vectors)
    bench.ask(large.vault, "index", "--keyword")
    rows: list[list[object]] = [["Work", "Time", "Ratio", "By CPU time", "Memory", "Ratio"]]
    for work, name in [
        ("`search --keyword`", "keyword"),
        ("`search`", "hybrid"),
        ("`index --keyword`", "index"),
        ("`index`, but for encoding", "full_index"),
        ("`add`", "add"),
    ]:
        rounds = 1 if name.endswith("index") else bench.rounds
        one, ten = interleave(rounds, *(jobs.timed(getattr(jobs, name)) for jobs in (small, large)))
        peaks = [bench.mebibytes(jobs.vault, getattr(jobs, name)(0)) for jobs in (small, large)]
        ratios = compared(work, ten, "", one)[-2:]
        rows.append([work, ten, *ratios, f"{peaks[1]:.0f} MiB", f"{peaks[1] / peaks[0]:.3g}"])
    table(*rows)
