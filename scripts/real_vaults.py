"""Builds the vaults that the conflict benchmarks run on, from copies of public repositories."""

import csv
import json
import os
import subprocess
from dataclasses import dataclass
from pathlib import Path
from typing import Any

DOXA = Path(os.environ.get("DOXA", Path(__file__).resolve().parent.parent / "build/doxa"))

Place = tuple[str, int]


@dataclass(frozen=True)
class Vault:
    repo: str
    commit: str
    paths: tuple[str, ...]

    @property
    def name(self) -> str:
        return f"{self.repo.replace('/', '+')}@{self.commit[:8]}"


@dataclass(frozen=True)
class Pair:
    a: Place
    b: Place
    real: bool


def read_table(path: Path) -> list[dict[str, str]]:
    with path.open(newline="") as file:
        return list(csv.DictReader(file, delimiter="\t"))


def read_vaults(path: Path) -> list[Vault]:
    return [Vault(r["repo"], r["commit"], tuple(r["paths"].split())) for r in read_table(path)]


def read_pairs(path: Path, vault: Vault) -> list[Pair]:
    return [
        Pair(
            (row["file_a"], int(row["line_a"])),
            (row["file_b"], int(row["line_b"])),
            row["label"] == "conflict",
        )
        for row in read_table(path)
        if (row["repo"], row["commit"]) == (vault.repo, vault.commit)
    ]


def doxa(folder: Path, *arguments: str, stdin: str = "") -> Any:
    command = [str(DOXA), "--json", *arguments]
    done = subprocess.run(command, cwd=folder, input=stdin, stdout=subprocess.PIPE, text=True)
    done.check_returncode()
    return json.loads(done.stdout)


def build(vault: Vault, repositories: Path, scratch: Path) -> Path:
    """The vault's files as they were at its commit, adopted by doxa, with no embedding model."""
    folder = scratch / vault.name
    if folder.exists():
        return folder
    source = repositories / vault.repo.replace("/", "+") / "repo"
    for path in vault.paths:
        show = ["git", "-C", str(source), "show", f"{vault.commit}:{path}"]
        (folder / path).parent.mkdir(parents=True, exist_ok=True)
        (folder / path).write_bytes(subprocess.run(show, capture_output=True, check=True).stdout)
    doxa(folder, "init", str(folder.resolve()))
    doxa(folder, "config", "include", json.dumps(vault.paths))
    return folder


def covers(memory: Any, place: Place) -> bool:
    last = memory.get("end_line", memory["line"])
    return bool(memory["path"] == place[0] and memory["line"] <= place[1] <= last)


def is_pair(a: Any, b: Any, pair: Pair) -> bool:
    return (covers(a, pair.a) and covers(b, pair.b)) or (covers(a, pair.b) and covers(b, pair.a))


def share_a_group(groups: list[list[Any]], pair: Pair) -> bool:
    return any(
        all(any(covers(memory, place) for memory in group) for place in (pair.a, pair.b))
        for group in groups
    )
