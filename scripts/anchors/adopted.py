"""A working copy that doxa has adopted on the day of its last commit, with a home of its own."""

import json
import os
import subprocess
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import Any

from copies import Row, git

DOXA = Path(__file__).resolve().parents[2] / "build" / "doxa"


@dataclass
class Adopted:
    folder: Path
    home: Path
    doxa: Path

    def call(
        self, *arguments: str, days_later: int = 0, stdin: str = ""
    ) -> subprocess.CompletedProcess[str]:
        committed = int(git(self.folder, "log", "-1", "--format=%ct"))
        now = datetime.fromtimestamp(committed, UTC) + timedelta(days=days_later, hours=1)
        environment = {
            "PATH": os.environ["PATH"],
            "HOME": str(self.home.absolute()),
            "DOXA_NOW": now.strftime("%Y-%m-%dT%H:%M:%SZ"),
        }
        return subprocess.run(
            [self.doxa.absolute(), "--json", *arguments],
            cwd=self.folder,
            env=environment,
            input=stdin,
            capture_output=True,
            encoding="utf-8",
        )

    def run(self, *arguments: str, days_later: int = 0) -> Any:
        done = self.call(*arguments, days_later=days_later)
        if done.returncode > 1:
            raise SystemExit(f"{self.folder}: {done.stderr}")
        return json.loads(done.stdout)

    def adopt(self) -> None:
        self.home.mkdir(parents=True, exist_ok=True)
        (self.home / ".gitconfig").write_text("[user]\nname = scorer\nemail = scorer@example.org\n")
        self.run("init")


def claim_at(folder: Path, memories: list[Any], row: Row) -> Any:
    """The memory that stands on the row's line, or None. The row's file may be a link."""
    note = (folder / row.file).resolve()
    for memory in memories:
        is_on_line = memory["line"] <= row.line <= memory["end_line"]
        if is_on_line and (folder / memory["path"]).resolve() == note:
            return memory
    return None
