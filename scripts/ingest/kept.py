#!/usr/bin/env python3
"""Prints what `doxa ingest` keeps from real coding transcripts, one item a line, to be judged.

    scripts/ingest/kept.py FILE_OR_FOLDER...

Each argument is read into a vault of its own. A folder holds the sessions of one project. A `.md`
file is a conversation as SpecStory exports it, and is turned into chat messages first.
"""

import json
import re
import sys
import tempfile
from pathlib import Path

sys.dont_write_bytecode = True

from score import doxa  # noqa: E402

SPEAKER = re.compile(r"^_\*\*(User(?: \(sidechain\))?|Assistant|Agent).*\*\*_$", re.MULTILINE)
TOOL_USE = re.compile(r"<(details|think|tool-use)\b.*?</\1>", re.DOTALL)


def as_messages(export: str) -> str:
    """Without the dates, so that every turn counts as said today and none has lapsed."""
    parts = SPEAKER.split(export)
    messages = []
    for speaker, text in zip(parts[1::2], parts[2::2], strict=True):
        if "sidechain" in speaker:
            continue
        message = {"role": speaker.lower(), "content": TOOL_USE.sub("", text)}
        if speaker != "User" and TOOL_USE.search(text):
            message["stop_reason"] = "tool_use"
        messages.append(json.dumps(message) + "\n")
    return "".join(messages)


def as_session(path: Path) -> str:
    text = path.read_text(errors="replace")
    return as_messages(text) if path.suffix == ".md" else text.rstrip("\n") + "\n"


def main() -> None:
    turns = kept = 0
    for source in map(Path, sys.argv[1:]):
        with tempfile.TemporaryDirectory() as home:
            doxa(home, "init", f"{home}/vault")
            sessions = Path(home, "sessions.jsonl")
            with sessions.open("w") as file:
                file.writelines(
                    map(as_session, sorted(source.iterdir()) if source.is_dir() else [source])
                )
            answer = doxa(home, "ingest", "--no-model", "--dry-run", str(sessions))
        turns += answer["turns"]
        kept += len(answer["items"])
        for item in answer["items"]:
            print(source.stem, ">".join(item["chain"]), item["kind"], item["text"], sep="\t")
    print(f"{kept} items from {turns} turns", file=sys.stderr)


if __name__ == "__main__":
    main()
