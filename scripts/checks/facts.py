#!/usr/bin/env python3
"""Offers true facts about real repositories to the MCP tool `add`, each with a check, and counts
those that are measured at the first try, and those that are lost. COPIES holds a working copy of
each repository in FACTS, as OWNER+NAME, at the commit that FACTS names."""

import argparse
import json
import tempfile
from pathlib import Path
from typing import Any

from bench import Vault, git, is_by_doxa


def offer(vault: Vault, text: str, check: object) -> Any:
    client = {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "bench"}}
    call = {"name": "add", "arguments": {"text": text, "check": check}}
    requests = [
        {"jsonrpc": "2.0", "id": 1, "method": "initialize", "params": client},
        {"jsonrpc": "2.0", "id": 2, "method": "tools/call", "params": call},
    ]
    answers = vault.output("mcp", stdin="".join(json.dumps(item) + "\n" for item in requests))
    return json.loads(answers.splitlines()[-1])["result"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("copies", type=Path, metavar="COPIES")
    parser.add_argument("--facts", type=Path, default=Path(__file__).with_suffix(".jsonl"))
    parser.add_argument("--doxa", type=Path, default=Path("build/doxa"))
    options = parser.parse_args()
    facts = [json.loads(line) for line in options.facts.read_text().splitlines()]
    measured = lost = 0
    for fact in facts:
        repository = options.copies.resolve() / fact["repo"]
        if git(repository, "rev-parse", "HEAD").strip() != fact["commit"]:
            raise SystemExit(f"{repository} is not at {fact['commit']}")
        with tempfile.TemporaryDirectory() as folder:
            vault = Vault(options.doxa, Path(folder), repository)
            answer = offer(vault, fact["text"], fact["check"])
        lost += answer["isError"]
        memory = {} if answer["isError"] else answer["structuredContent"]["memory"]
        if "check" in memory and is_by_doxa(memory):
            measured += 1
        else:
            print(fact["text"], "|", answer["content"][0]["text"].splitlines()[-1])
    print(f"{measured} of {len(facts)} were measured at the first try, and {lost} lost")


if __name__ == "__main__":
    main()
