"""What the benchmarks of checks share: a scratch vault, and settings read without doxa."""

import argparse
import hashlib
import json
import os
import re
import subprocess
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

SOURCE = {".py", ".ts", ".js", ".go", ".rs", ".rb", ".kt", ".swift", ".java"}
SETTINGS = {".json", ".toml", ".yaml", ".yml"}
NOT_LIVE = re.compile(
    r"(?i)test|spec|fixture|example|sample|docs?/|vendor|mock|lock|dist/|archive|snapshot|e2e"
    r"|third|locale|i18n|^\.(?!github)|secret|token|passw|key|credential|auth"
)
LITERAL = r"""(?P<value>\d{2,9}|"[A-Za-z][\w./-]{2,20}"|'[A-Za-z][\w./-]{2,20}')"""
CONSTANT = re.compile(
    r"^\s*(?:(?:export|pub|private|public|static|final|const|val|let|int)\s+)*"
    rf"(?P<name>[A-Z]\w{{5,}})(?:\s*:\s*[&\w]+)?\s*=\s*{LITERAL};?$"
)
KEY = re.compile(
    r"""^(?P<indent> *)(?P<item>- )?"?(?P<name>[A-Za-z][\w-]*)"?\s*[:=](?P<rest>.*)$"""
)
KEY_VALUE = re.compile(rf"^ (?:{LITERAL}|(?P<bare>[a-z][a-z-]{{3,20}})),?$")


@dataclass(frozen=True)
class Setting:
    path: str
    line: int  # from 0
    name: str
    key: str | None  # the whole path, in a settings file
    written: str  # the value, with any quotes

    @property
    def value(self) -> str:
        return self.written.strip("\"'")


def constants_in(path: str, lines: list[str]) -> Iterator[Setting]:
    for number, line in enumerate(lines):
        if match := CONSTANT.match(line):
            yield Setting(path, number, match["name"], None, match["value"])


def keys_in(path: str, lines: list[str]) -> Iterator[Setting]:
    """Goes by indentation and headers, and passes over whatever is in a list."""
    above: list[tuple[int, str]] = []
    for number, line in enumerate(lines):
        indent = len(line) - len(line.lstrip())
        if path.endswith(".toml") and line.startswith("["):
            above = [(-1, line[1:-1] if re.fullmatch(r"\[[\w.-]+\]", line) else "*")]
        if not line.strip() or line.lstrip().startswith("#"):
            continue
        above = [level for level in above if level[0] < indent]
        match = KEY.match(line)
        if not match or match["item"]:
            if indent or line.startswith("- "):
                above.append((indent, "*"))
            continue
        value = KEY_VALUE.match(match["rest"])
        names = [name for _, name in above] + [match["name"]]
        if value and "*" not in names and value["bare"] not in ("true", "false", "null", "none"):
            yield Setting(path, number, names[-1], ".".join(names), value["value"] or value["bare"])
        above.append((indent, match["name"] if match["rest"].strip() in ("", "{") else "*"))


def settings_of(repository: Path) -> list[Setting]:
    """Constants and keys that are set once in their file, in an order that no rule has chosen."""
    found = []
    for path in git(repository, "ls-files", "-z").split("\0"):
        file = repository / path
        if file.suffix not in SOURCE | SETTINGS or NOT_LIVE.search(path) or file.is_symlink():
            continue
        if not file.is_file() or file.stat().st_size > 50_000:
            continue
        text = file.read_bytes().decode(errors="replace")
        if "\r" in text or "\ufffd" in text or "{{" in text or "\n---" in text:
            continue
        reader = constants_in if file.suffix in SOURCE else keys_in
        for setting in reader(path, text.split("\n")):
            sets = re.findall(rf"""\b{re.escape(setting.name)}"?\s*[:=]""", text)
            if not NOT_LIVE.search(setting.name) and (setting.key or len(sets) == 1):
                found.append(setting)
    return sorted(found, key=lambda setting: hashlib.sha256(repr(setting).encode()).digest())


def sample(repository: Path, each: int) -> list[Setting]:
    """That many constants and that many keys, no two of one name."""
    unique = list({setting.name: setting for setting in settings_of(repository)}.values())
    return [s for s in unique if not s.key][:each] + [s for s in unique if s.key][:each]


def other_value(setting: Setting) -> str:
    if setting.value.isdigit():
        return str(int(setting.value) * 2 + 1)
    return setting.written.replace(setting.value, "zebra")


def spoken_name(name: str) -> str:
    return re.sub(r"(?<=[a-z])(?=[A-Z])|[_-]+", " ", name).lower()


def claim_of(setting: Setting, in_prose: bool) -> str:
    value = setting.value if setting.value.isdigit() else f"`{setting.value}`"
    if not in_prose:
        return f"`{setting.key or setting.name}` is {value}."
    name = " ".join((setting.key or setting.name).split(".")[-2:])
    return f"The {spoken_name(name)} is set to {value}."


def git(folder: Path, *arguments: str) -> str:
    return subprocess.run(
        ["git", *arguments], cwd=folder, capture_output=True, check=True, text=True
    ).stdout


class Vault:
    """A new vault in `folder`, with a home of its own, whose one root is `repository`."""

    def __init__(self, program: Path, folder: Path, repository: Path) -> None:
        self.program = program.resolve()
        self.path = folder / "vault"
        self.path.mkdir(parents=True)
        (folder / ".gitconfig").write_text("[user]\nname = Bench\nemail = bench@example.org\n")
        self.env = {"PATH": os.environ["PATH"], "HOME": str(folder), "HF_HUB_OFFLINE": "1"}
        self.env["DOXA_NOW"] = "2026-07-01"
        self.run("init")
        self.run("config", "roots.app", str(repository))

    def output(self, *arguments: str, stdin: str = "") -> str:
        return subprocess.run(
            [self.program, *arguments],
            cwd=self.path,
            env=self.env,
            input=stdin,
            capture_output=True,
            check=False,
            text=True,
        ).stdout

    def run(self, *arguments: str, stdin: str = "") -> Any:
        return json.loads(self.output("--json", *arguments, stdin=stdin) or "{}")


def is_by_doxa(memory: dict[str, Any]) -> bool:
    return bool(memory["counts_as"] == "measured" and memory["witnessed"])


def read_options(description: str | None) -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("copies", type=Path, metavar="COPIES")
    parser.add_argument("--doxa", type=Path, default=Path("build/doxa"))
    parser.add_argument("--verbose", action="store_true", help="print each miss")
    return parser.parse_args()
