"""Working copies of the repositories that stale-claims.tsv points into."""

import csv
import hashlib
import subprocess
from dataclasses import dataclass
from pathlib import Path

# These were read before the rest were divided, so they cannot count as unseen.
READ_FIRST = {
    "basicmachines-co/basic-memory",
    "charmbracelet/crush",
    "coleam00/Archon",
    "getzep/graphiti",
    "tobi/qmd",
}


@dataclass(frozen=True)
class Row:
    repo: str
    commit: str
    file: str
    line: int
    mode: str  # already-stale, same-commit or control
    kind: str
    token: str
    correction: str


def read_rows(table: Path) -> list[Row]:
    with table.open(encoding="utf-8") as file:
        return [
            Row(
                *(row["repo"], row["commit"], row["file"], int(row["line"])),
                *(row["mode"], row["kind"], row["token"], row["correction"]),
            )
            for row in csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE)
        ]


def is_set_aside(repo: str) -> bool:
    """A third of the repositories, chosen by a hash of the name before any rule was written."""
    return repo not in READ_FIRST and hashlib.sha256(repo.encode()).digest()[0] % 3 == 0


def git(folder: Path, *arguments: str) -> bytes:
    return subprocess.run(["git", *arguments], cwd=folder, capture_output=True, check=True).stdout


def find_clone(clones: Path, repo: str) -> Path:
    """`clones` holds each OWNER/NAME, bare or not, in OWNER+NAME or OWNER+NAME/repo."""
    folder = clones / repo.replace("/", "+")
    return folder / "repo" if (folder / "repo" / "HEAD").exists() else folder


def check_out(clones: Path, work: Path, repo: str, commit: str) -> Path:
    """Puts a repository's one working copy at a commit, less any files that the clone lacks."""
    folder = work / repo.replace("/", "+")
    if not folder.exists():
        work.mkdir(parents=True, exist_ok=True)
        source = find_clone(clones, repo).resolve()
        git(work, "clone", "--quiet", "--shared", "--no-checkout", str(source), folder.name)
    subprocess.run(
        ["git", "checkout", "--quiet", "--force", "--detach", commit],
        cwd=folder,
        capture_output=True,
        check=False,
    )
    if git(folder, "rev-parse", "HEAD").decode().strip() != commit:
        raise SystemExit(f"cannot check out {commit} of {repo}")
    git(folder, "clean", "--quiet", "-dfx")
    return folder


def prepare(clones: Path, work: Path, row: Row) -> Path:
    """The repository as the row is judged: for `same-commit`, with the note not yet mended."""
    folder = check_out(clones, work, row.repo, row.commit)
    if row.mode == "same-commit":
        note = folder / row.file
        note.unlink(missing_ok=True)
        note.parent.mkdir(parents=True, exist_ok=True)
        note.write_bytes(git(folder, "show", f"{row.commit}^:{row.file}"))
    return folder
