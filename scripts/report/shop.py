"""Five months in the life of a made-up shop and its vault, by real doxa commands.

The trials are driven as an outside agent would drive them, with verdicts written here.
"""

import json
import subprocess
from dataclasses import dataclass
from datetime import UTC, date, datetime, time, timedelta
from pathlib import Path
from typing import Any

FILES = {
    "config/api.yaml": "host: localhost\nport: 8443\nworkers: 4\ntimeout: 30\nmax_retries: 5\n",
    "config/db.yaml": "engine: postgres\nversion: 15\npool: 20\nreplicas: 2\n",
    "config/cache.yaml": "engine: redis\nttl: 300\n",
    "jobs/crontab": "0 2 * * * /usr/local/bin/backup\n",
    "src/billing.py": 'CURRENCY = "EUR"\nREFUND_DAYS = 14\nVAT = 19\n',
    ".python-version": "3.12\n",
}

HANDBOOK = {
    "handbook/releases.md": """# Releases

- Releases go out on Tuesdays.
- Every release needs two approvals.
- The changelog is written before the tag is pushed.
- A failed smoke test rolls the release back.
- Feature flags live in `config/flags.yaml`.
""",
    "handbook/support.md": """# Support

- Customers can ask for a refund within 30 days.
- The support inbox is answered within one working day.
- Invoices are sent as PDF.
- 日本の注文は東京の倉庫から発送される。
""",
    "handbook/on-call.md": """# On call

- The pager rotates every Monday.
- The staging database is reset every night.
- Incidents are written up within three days.
- Invoices are sent as PDF.
""",
}

CHECKED = [
    ("The API listens on port 8443.", "config/api.yaml", "port", "8443"),
    ("The API runs 4 workers.", "config/api.yaml", "workers", "4"),
    ("Requests time out after 30 seconds.", "config/api.yaml", "timeout", "30"),
    ("The client's `max_retries` is 5.", "config/api.yaml", "max_retries", "5"),
    ("Orders are stored in Postgres 15.", "config/db.yaml", "version", "15"),
    ("The connection pool holds 20 connections.", "config/db.yaml", "pool", "20"),
    ("The database has 2 replicas.", "config/db.yaml", "replicas", "2"),
    ("Cached prices expire after 300 seconds.", "config/cache.yaml", "ttl", "300"),
]


@dataclass
class Shop:
    program: Path
    project: Path
    env: dict[str, str]
    end: date
    now: str = ""

    @property
    def vault(self) -> Path:
        return self.project / "memory"

    def days_ago(self, days: int, hour: int = 9) -> None:
        self.now = datetime.combine(self.end - timedelta(days), time(hour), UTC).isoformat()

    def run(self, folder: Path, *command: str | Path) -> str:
        clock = dict.fromkeys(["DOXA_NOW", "GIT_AUTHOR_DATE", "GIT_COMMITTER_DATE"], self.now)
        result = subprocess.run(
            command, cwd=folder, env=self.env | clock, capture_output=True, encoding="utf-8"
        )
        if result.returncode not in (0, 1):
            raise RuntimeError(f"{command}: {result.stderr}")
        return result.stdout

    def doxa(self, *arguments: str) -> Any:
        return json.loads(self.run(self.vault, self.program, "--json", *arguments))

    def add(self, text: str, *flags: str) -> str:
        return str(self.doxa("add", text, *flags)["memory"]["id"])

    def measured(self, text: str, evidence: str, *flags: str) -> str:
        return self.add(text, "--measured", "--evidence", evidence, *flags)

    def checked(self, text: str, file: str, key: str, value: str) -> str:
        check = json.dumps({"file": file, "capture": rf"{key}: (\d+)", "equals": value})
        return self.add(text, "--class", "infrastructure", "--check", check)

    def commit(self, files: dict[str, str]) -> None:
        for name, text in files.items():
            (self.project / name).parent.mkdir(parents=True, exist_ok=True)
            (self.project / name).write_text(text, encoding="utf-8")
        self.run(self.project, "git", "add", "--all")
        self.run(self.project, "git", "commit", "--quiet", "-m", "Work on the shop")

    def jot(self, name: str, text: str) -> None:
        """A note by hand. The daily job dates its claims by their commit."""
        self.commit({f"memory/{name}": text})
        self.doxa("decay")

    def change(self, name: str, old: str, new: str) -> None:
        self.commit({name: (self.project / name).read_text().replace(old, new)})

    def trial(self, ref: str, file: str, quote: str, **verdict: str) -> str:
        trial = str(self.doxa("trial", "open", ref)["trial"])
        self.doxa("trial", "probe", trial, "grep", json.dumps({"pattern": quote.split()[0]}))
        self.doxa("trial", "probe", trial, "read", json.dumps({"path": file}))
        citations = [{"observation": 2, "quote": quote}]
        self.doxa("trial", "verdict", trial, json.dumps({**verdict, "citations": citations}))
        return trial


def begin(shop: Shop) -> None:
    shop.days_ago(150)
    shop.project.mkdir(parents=True, exist_ok=True)
    shop.run(shop.project, "git", "init", "--quiet")
    shop.commit(FILES)
    shop.run(shop.project, shop.program, "init", "memory")
    shop.jot("handbook/releases.md", HANDBOOK["handbook/releases.md"])
    for claim in CHECKED[:4]:
        shop.checked(*claim)
    backup = '{file: jobs/crontab, matches: "backup"}'
    shop.add("A backup job runs every night.", "--load-bearing", "--check", backup)
    shop.doxa("source", "add", "monitoring")
    shop.doxa("source", "add", "ops")
    shop.days_ago(146)
    shop.doxa("check")
    shop.days_ago(125)
    shop.jot("handbook/support.md", HANDBOOK["handbook/support.md"])
    shop.measured("The CDN caches images for a week.", "the CDN's console")
    shop.measured("Search is served by one node.", "the cluster page", "--class", "infrastructure")
    shop.days_ago(114)
    for claim in CHECKED[4:]:
        shop.checked(*claim)
    shop.doxa("check")


def learn(shop: Shop) -> None:
    shop.days_ago(88)
    shop.jot("handbook/on-call.md", HANDBOOK["handbook/on-call.md"])
    shop.doxa("stamp", "handbook/releases.md:4", "measured", "--evidence", "the branch rules")
    peak = shop.add("Traffic peaks on Sunday evenings.", "--source", "ops")
    mail = shop.add("Receipts are sent through the old mail relay.")
    shop.days_ago(80)
    shop.change("config/api.yaml", "8443", "9000")
    shop.doxa("falsify")
    shop.days_ago(66)
    seen = ["--measured", "--evidence", "the requests dashboard", "--source", "monitoring"]
    shop.doxa("evidence", peak, "--for", *seen, "--excerpt", "Sun 19:00  4,210 req/min")
    shop.add("Sunday evening is the worst time to deploy.", "--from", peak)
    python = shop.add("The service runs on Python 3.12.", "--class", "infrastructure")
    shop.trial(python, ".python-version", "3.12", outcome="survived", reason="The pin says so.")
    shop.days_ago(52)
    shop.doxa("retract", mail, "--reason", "The relay was switched off in the spring.")
    shop.doxa("supersede", "handbook/releases.md:3", "Releases go out on Thursdays.",
              "--reason", "Moved, to leave a day before the weekend.")  # fmt: skip
    shop.days_ago(44)
    shop.doxa("check")
    vat = shop.add("VAT is charged at 19 percent.")
    shop.trial(vat, "src/billing.py", "VAT = 19", outcome="survived", reason="Billing sets it.")
    shop.days_ago(33)
    shop.doxa("evidence", peak, "--against", "--source", "ops", "--reason", "Monday was busier.")
    shop.days_ago(24)
    shop.doxa("evidence", peak, "--for", *seen, "--excerpt", "Sun 20:00  5,030 req/min")
    shop.measured("Checkout takes about two seconds.", "a trace of one order")


def doubt(shop: Shop) -> None:
    shop.days_ago(16)
    shop.change("config/db.yaml", "15", "16")
    shop.change("jobs/crontab", "backup", "vacuum")
    shop.doxa("falsify")
    shop.doxa("check")
    shop.days_ago(9)
    shop.trial("handbook/support.md:3", "src/billing.py", "REFUND_DAYS = 14", outcome="refuted",
               reason="Billing allows 14 days, not 30.",
               replacement="Customers can ask for a refund within 14 days.")  # fmt: skip
    shop.add("Session cookies expire after 12 hours.", "--source", "ops")
    shop.add("Guest checkout is enabled.")
    shop.days_ago(5)
    shop.measured("Session cookies expire after 30 days.", "a response header")
    shop.add("Guest checkout is not enabled.", "--source", "ops")
    shop.jot("inbox.md", "Receipts are sent through the old mail relay.\n")


def converse(shop: Shop) -> None:
    shop.days_ago(4)
    shop.doxa("mind", "add", "Buyer", "--alias", "purchasing", "--relationship", "orders the stock",
              "--interest", "lead times", "--gap", "the release schedule")  # fmt: skip
    shop.doxa("mind", "add", "Designer", "--relationship", "owns the storefront")
    shop.add("The winter sale starts on Friday.", "--holder", "buyer")
    shop.add("The new checkout is ready.", "--holder", "designer")
    shop.days_ago(1)
    shop.add("The new checkout is not ready.", "--chain", "buyer,designer")
    shop.add("Weekly stock reports, not daily ones.", "--holder", "buyer", "--kind", "preference")
    shop.add("A second supplier for boxes.", "--holder", "buyer", "--kind", "desire")
    shop.days_ago(0)
    shop.doxa("decay")


def build(program: Path, project: Path, env: dict[str, str], end: date) -> Shop:
    """The shop as it stands at nine on the morning of `end`."""
    shop = Shop(program, project, env, end)
    for chapter in begin, learn, doubt, converse:
        chapter(shop)
    return shop
