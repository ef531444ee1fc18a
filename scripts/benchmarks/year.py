"""A year of the jobs that `doxa cron` installs, on a vault in steady use."""

import datetime
import json
import random
import shutil
from collections import Counter
from pathlib import Path

from .harness import Bench, Phrases, generate, table

FIRST_DAY = datetime.date(2026, 1, 1)
NOTES, SERVICES, ADDED_EACH_DAY = 200, 40, 3
SUNDAY, WEEKDAYS = 6, 5


def kibibytes(folder: Path) -> int:
    return sum(path.stat().st_blocks for path in folder.rglob("*") if path.is_file()) // 2


class Year:
    """Each weekday brings a few claims, and each Monday one service moves to another port."""

    def __init__(self, bench: Bench) -> None:
        self.bench, self.top = bench, bench.work / "year"
        self.vault, self.project = self.top / "vault", self.top / "project"
        self.phrase, self.chance = Phrases(2), random.Random(1)
        self.env: dict[str, str] = {}
        self.set_clock(FIRST_DAY, 9)
        shutil.rmtree(self.top, ignore_errors=True)
        self.project.mkdir(parents=True)
        generate(self.vault, NOTES)
        self.doxa("init")
        self.doxa("config", "--this-vault", "roots.project", str(self.project))
        self.add([self.service(number) for number in range(SERVICES)])
        lines = [item["text"].split(maxsplit=5) for item in self.doxa("cron")]
        self.jobs = [(line[4], line[5]) for line in lines]

    def set_clock(self, day: datetime.date, hour: int) -> None:
        now = f"{day}T{hour:02}:00:00Z"
        self.env = dict.fromkeys(["DOXA_NOW", "GIT_AUTHOR_DATE", "GIT_COMMITTER_DATE"], now)
        self.env |= self.bench.without_model

    def doxa(self, *arguments: str, text: str = "") -> list[dict[str, str]]:
        return list(self.bench.ask(self.vault, *arguments, text=text, **self.env).get("items", []))

    def git(self, *arguments: str) -> str:
        return self.bench.output(self.vault, ["git", *arguments], **self.env)

    def add(self, claims: list[dict[str, object]]) -> None:
        self.doxa("add", "--batch", "-", text="\n".join(map(json.dumps, claims)))

    def move(self, number: int) -> int:
        port = self.chance.randrange(2000, 60000)
        (self.project / f"{number}.yaml").write_text(f"port: {port}\n")
        return port

    def service(self, number: int) -> dict[str, object]:
        port = self.move(number)
        return {
            "text": f"{self.phrase(2)} listens on port {port}.",
            "class": "infrastructure",
            "load_bearing": number % 4 == 0,
            "check": {"file": f"{number}.yaml", "capture": r"port: (\d+)", "equals": str(port)},
        }

    def work(self, day: datetime.date) -> None:
        self.set_clock(day, 12)
        if day.weekday() == 0:
            self.move(self.chance.randrange(SERVICES))
        for number in range(ADDED_EACH_DAY if day.weekday() < WEEKDAYS else 0):
            measured = ["--measured", "--evidence", "seen"] if number == 0 else []
            self.doxa("add", f"{self.phrase(9)}.", *measured)

    def night(self, day: datetime.date) -> float:
        self.set_clock(day, 3)
        due = (job for days, job in self.jobs if days == "*" or day.weekday() == SUNDAY)
        return sum(
            self.bench.cost(self.top, ["sh", "-c", job], **self.env).cpu_seconds for job in due
        )


def simulate(bench: Bench) -> None:
    year = Year(bench)
    rows: list[list[object]] = [["Day", "Commits", ".git", "Ledgers", "Cache", "That night's CPU"]]
    largest = 0
    for number in range(bench.days + 1):
        day = FIRST_DAY + datetime.timedelta(number)
        seconds = year.night(day)
        largest = max(largest, kibibytes(year.vault / ".git"))
        if number in (0, bench.days // 4, bench.days // 2, bench.days):
            sizes = (
                kibibytes(year.vault / part) for part in (".git", ".doxa/ledger", ".doxa/cache")
            )
            commits = year.git("rev-list", "--count", "HEAD").strip()
            rows.append([number, commits, *(f"{size:,} KiB" for size in sizes), f"{seconds:.2f} s"])
        year.work(day)
    table(*rows)
    year.git("gc", "--quiet")
    made = Counter(year.git("log", "--format=%(trailers:key=Doxa-Change,valueonly)").split())
    print(f"\n.git was at most {largest:,} KiB, and packs to {kibibytes(year.vault / '.git'):,}.")
    print("Commits: " + ", ".join(f"{count} by {name}" for name, count in made.most_common()) + ".")
