#!/usr/bin/env python3
"""Measures true claims about real repositories by checks, and changes the world under each:
harmlessly, and so as to make it false. COPIES holds scratch working copies, which are edited and
then put back."""

import json
import re
import tempfile
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from bench import Setting, Vault, claim_of, is_by_doxa, other_value, read_options, sample

LATER = "2026-07-20"
Files = dict[str, str | None]  # None removes one


def check_of(setting: Setting, line: str, kind: str) -> dict[str, str]:
    """A pattern is the line as it stands, which is what people and models write."""
    written = line[line.index(setting.name) :].rstrip(",;")
    head, tail = written.rsplit(setting.value, 1)
    if kind == "matches":
        return {"file": setting.path, "matches": escape(written)}
    if kind == "capture":
        group = r"(\d+)" if setting.value.isdigit() else r"([\w./-]+)"
        capture = escape(head) + group + escape(tail)
        return {"file": setting.path, "capture": capture, "equals": setting.value}
    if setting.key:
        return {"file": setting.path, "key": setting.key, "equals": setting.value}
    place = {"file": setting.path} if kind == "name" else {}
    return {**place, "symbol": setting.name, "equals": setting.value}


def escape(text: str) -> str:
    return re.escape(text).replace("\\ ", " ")


def comment_mark(path: str) -> str:
    return "#" if path.endswith((".py", ".rb", ".toml", ".yaml", ".yml")) else "//"


def with_lines(setting: Setting, text: str, *new: str) -> Files:
    lines = text.split("\n")
    return {setting.path: "\n".join([*lines[: setting.line], *new, *lines[setting.line + 1 :]])}


def moved_to_end(setting: Setting, text: str) -> str:
    """The outermost block that holds the setting goes to the end of the file."""
    lines = text.rstrip("\n").split("\n")
    opens = r"\[" if setting.path.endswith(".toml") else r"[A-Za-z@]"
    starts = [n for n, line in enumerate(lines) if re.match(opens, line)]
    start = max((n for n in starts if n <= setting.line), default=None)
    if start is None:
        return "\n\n" + text
    end = min((n for n in starts if n > setting.line), default=len(lines))
    return "\n".join([*lines[:start], *lines[end:], "", *lines[start:end], ""])


def harmless(setting: Setting, text: str) -> Iterator[tuple[str, Files]]:
    line, path = text.split("\n")[setting.line], Path(setting.path)
    yield "renamed file", {setting.path: None, str(path.with_stem(path.stem + "-v2")): text}
    if path.suffix == ".json":
        try:
            value = json.loads(text)
        except ValueError:
            return
        yield "reformatted", {setting.path: json.dumps(value, separators=(",", ":"))}
        yield "moved block", {setting.path: json.dumps(value, indent=4, sort_keys=True)}
        return
    spaced = line.replace(" = ", "=") if " = " in line else line.replace(": ", ":   ", 1)
    [changed] = with_lines(setting, text, f"{spaced}  {comment_mark(setting.path)} kept").values()
    yield "reformatted", {setting.path: str(changed).replace("\n", "\r\n")}
    yield "moved block", {setting.path: moved_to_end(setting, text)}
    if not setting.value.isdigit() and path.suffix in (".py", ".ts", ".js", ".rb", ".toml", ".yml"):
        quote = '"' if setting.written[0] == "'" else "'"
        quoted = f"{quote}{setting.value}{quote}".join(line.rsplit(setting.written, 1))
        yield "other quotes", with_lines(setting, text, quoted)


def falsifying(setting: Setting, text: str) -> Iterator[tuple[str, Files]]:
    line = text.split("\n")[setting.line]
    new = other_value(setting).join(line.rsplit(setting.written, 1))
    changed, name = with_lines(setting, text, new), Path(setting.path).name
    commented = f"{comment_mark(setting.path)} {line.strip()}"
    older = line.replace(setting.name, ("old_" if setting.key else "OLD_") + setting.name, 1)
    if name.endswith(".json"):
        older = older.rstrip(",") + ","
    yield "new value", changed
    yield "commented out", with_lines(setting, text, commented)
    yield "commented out, and replaced", with_lines(setting, text, commented, new)
    yield "moved to a changelog", {**changed, "CHANGELOG.md": f"# Before\n\n{line}\n"}
    yield "moved to a fixture", {setting.path: None, f"tests/fixtures/{name}": text}
    yield "kept under another key", with_lines(setting, text, older, new)


def under_change(vault: Vault, repository: Path, ref: str, files: Files) -> dict[str, bool]:
    before = {
        path: (repository / path).read_bytes() if (repository / path).exists() else None
        for path in files
    }
    put(repository, {path: text.encode() if text else None for path, text in files.items()})
    [item] = vault.run("check", ref, "--dry-run")["items"]
    put(repository, before)
    memory = item["memory"]
    return {
        "renewed": item["outcome"] == "pass" and memory["counts_as"] == "measured",
        "disputed": memory["disputed"],
    }


def put(repository: Path, files: dict[str, bytes | None]) -> None:
    for path, content in files.items():
        (repository / path).unlink(missing_ok=True)
        if content is not None:
            (repository / path).parent.mkdir(parents=True, exist_ok=True)
            (repository / path).write_bytes(content)


def score(vault: Vault, repository: Path, counts: Counter[tuple[str, str]], verbose: bool) -> None:
    kinds = ["name", "matches", "capture", "anywhere"]
    for setting in sample(repository, 4):
        number = counts["claims", "all"]
        text = (repository / setting.path).read_text()
        check = check_of(setting, text.split("\n")[setting.line], kinds[(number + number // 8) % 4])
        claim = claim_of(setting, in_prose=number // 4 % 3 > 0)
        vault.env["DOXA_NOW"] = "2026-07-01"
        ref = vault.run("add", "--check", json.dumps(check), "--", claim)["memory"]["id"]
        [item] = vault.run("check", ref)["items"]
        counts["claims", "all"] += 1
        if not is_by_doxa(item["memory"]):
            if verbose:
                print("not measured:", claim, check, item["observed"], item.get("unpinned"))
            continue
        counts["claims", "measured"] += 1
        vault.env["DOXA_NOW"] = LATER
        for side, changes in (("harmless", harmless), ("false", falsifying)):
            for name, files in changes(setting, text):
                seen = under_change(vault, repository, ref, files)
                for row in (f"{side}: {name}", f"{side}: in all"):
                    counts.update([(row, "all"), *((row, key) for key in seen if seen[key])])
                if verbose and not seen["renewed" if side == "harmless" else "disputed"]:
                    print(f"{name}: {seen}", repository.name, claim, check)


def main() -> None:
    options = read_options(__doc__)
    counts: Counter[tuple[str, str]] = Counter()
    for repository in sorted(options.copies.resolve().iterdir()):
        with tempfile.TemporaryDirectory() as folder:
            score(
                Vault(options.doxa, Path(folder), repository), repository, counts, options.verbose
            )
    print(f"{counts['claims', 'measured']} of {counts['claims', 'all']} true claims were measured")
    print(f"{'change':40}{'cases':>8}{'renewed':>9}{'disputed':>9}")
    for row in sorted({row for row, _ in counts} - {"claims"}):
        cases, renewed, disputed = (counts[row, key] for key in ("all", "renewed", "disputed"))
        print(f"{row:40}{cases:8}{renewed:9}{disputed:9}")


if __name__ == "__main__":
    main()
