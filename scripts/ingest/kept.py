#!/usr/bin/env python3
"""Prints what `doxa ingest` keeps from real coding transcripts, one item a line, to be judged.

    scripts/ingest/kept.py FILE_OR_FOLDER...

Each argument is read into a vault of its own. A `.md` file is a conversation as SpecStory exports
it, and is turned into chat messages first.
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


def main() -> None:
    turns = kept = 0
    for source in map(Path, sys.argv[1:]):
        with tempfile.TemporaryDirectory() as home:
            doxa(home, "init", f"{home}/vault")
            path = source
            if source.is_dir() or source.suffix == ".md":
                exports = sorted(source.glob("*.md")) if source.is_dir() else [source]
                path = Path(home, "chat.jsonl")
                path.write_text(
                    "".join(as_messages(each.read_text(errors="replace")) for each in exports)
                )
            answer = doxa(home, "ingest", "--no-model", "--dry-run", str(path))
        turns += answer["turns"]
        kept += len(answer["items"])
        for item in answer["items"]:
            print(source.stem, ">".join(item["chain"]), item["kind"], item["text"], sep="\t")
    print(f"{kept} items from {turns} turns", file=sys.stderr)


if __name__ == "__main__":
    main()
