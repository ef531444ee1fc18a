#!/usr/bin/env python3
"""Scores `doxa conflicts` on labelled pairs, and counts its alarms on real vaults.

DATA holds agent-memory/pairs.jsonl, sick/SICK_train.txt and vaults/*.tar.gz.
See doxa-benchmarks(7).
"""

import argparse
import json
import shutil
import tempfile
from collections.abc import Set
from pathlib import Path

from real_vaults import doxa


def new_vault(path: Path) -> Path:
    path.mkdir(exist_ok=True)
    doxa(path, "init")
    return path


def print_score(name: str, found: Set[object], wanted: Set[object]) -> None:
    right = len(found & wanted)
    print(f"| {name} | {right / max(len(found), 1):.3f} | {right / len(wanted):.3f} |")


def agent_memory(data: Path, vault: Path) -> None:
    lines = (data / "agent-memory/pairs.jsonl").read_text().splitlines()
    rows = [json.loads(line) for line in lines]
    batch = "\n".join(json.dumps({"text": row[side]}) for row in rows for side in "ab")
    doxa(vault, "add", "--batch", "-", stdin=batch)

    items = doxa(vault, "conflicts")["items"]
    wanted = {frozenset((row["a"], row["b"])) for row in rows if row["label"] == "conflict"}
    for levels in (("certain",), ("certain", "possible")):
        chosen = [item for item in items if item["level"] in levels]
        found = {frozenset((item["a"]["text"], item["b"]["text"])) for item in chosen}
        print_score(f"Agent memory, {' and '.join(levels)}", found, wanted)


def sick(data: Path, vault: Path) -> None:
    """Each pair has a scope of its own, so that it meets no other."""
    lines = (data / "sick/SICK_train.txt").read_text().splitlines()
    rows = [line.split("\t") for line in lines[1:]]
    for number, first, second, *_ in rows:
        note = f"---\nscope: {{pair: p{number}}}\n---\n{first}\n\n{second}\n"
        (vault / f"{number}.md").write_text(note)
    items = doxa(vault, "conflicts")["items"]
    found = {item["a"]["path"] for item in items if item["level"] == "certain"}
    wanted = {f"{row[0]}.md" for row in rows if row[4] == "CONTRADICTION"}
    print_score("SICK, certain", found, wanted)


def real_vault(archive: Path, vault: Path) -> None:
    shutil.unpack_archive(archive, vault)
    claims = len(doxa(new_vault(vault), "list")["items"])
    items = doxa(vault, "conflicts")["items"]
    print(f"\n{archive.name}: {claims} claims, {len(items)} conflicts")
    for item in items:
        print(f"- {item['level']}: {item['a']['text'][:200]}\n  {item['b']['text'][:200]}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", metavar="DATA", type=Path)
    data = parser.parse_args().data
    with tempfile.TemporaryDirectory() as scratch:
        print("| Set | Precision | Recall |\n|---|---|---|")
        agent_memory(data, new_vault(Path(scratch, "pairs")))
        sick(data, new_vault(Path(scratch, "sick")))
        for archive in sorted(data.glob("vaults/*.tar.gz")):
            real_vault(archive, Path(scratch, archive.name))


if __name__ == "__main__":
    main()
