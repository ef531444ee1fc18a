#!/usr/bin/env python3
"""Gives a setting the value of another whose name shares a word with it, offers that other one as
the check, and counts how many of these false claims doxa measures. COPIES holds working copies,
which are only read."""

import json
import tempfile
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from bench import Setting, Vault, claim_of, is_by_doxa, read_options, settings_of, spoken_name
from changes import check_of

EACH = 15


def lookalike(setting: Setting, settings: list[Setting]) -> Setting | None:
    """The one with most of its words, among those whose value no namesake has."""
    words = set(spoken_name(setting.name).split())
    namesakes = {other.value for other in settings if other.name == setting.name}
    shared = {
        other: len(words & set(spoken_name(other.name).split()))
        for other in settings
        if other.value not in namesakes and other.value.isdigit() == setting.value.isdigit()
    }
    best = max(shared, key=lambda other: shared[other], default=None)
    return best if best and shared[best] else None


def claims_of(repository: Path) -> Iterator[tuple[str, str, Setting]]:
    """A label, a claim, and the setting that its check reads."""
    settings = settings_of(repository)
    for setting in list({setting.name: setting for setting in settings}.values())[:EACH]:
        yield "true", claim_of(setting, in_prose=True), setting
        if other := lookalike(setting, settings):
            yield "false", claim_of(replace(setting, written=other.written), in_prose=True), other


def score(vault: Vault, repository: Path, verbose: bool) -> Counter[tuple[str, bool]]:
    labels, lines = {}, []
    for label, claim, cited in claims_of(repository):
        if claim not in labels:
            labels[claim] = label
            check = check_of(cited, f"{cited.name} = {cited.written}", "name")
            lines.append(json.dumps({"text": claim, "check": check}))
    vault.run("add", "--force", "--batch", "-", stdin="\n".join(lines))
    counts: Counter[tuple[str, bool]] = Counter()
    for item in vault.run("check")["items"]:
        memory = item["memory"]
        label, measured = labels[memory["text"]], is_by_doxa(memory) and not item["unpinned"]
        counts[label, measured] += 1
        if verbose and measured == (label == "false"):
            print(label, repository.name, memory["text"], memory["check"], item["unpinned"])
    return counts


def main() -> None:
    options = read_options(__doc__)
    counts: Counter[tuple[str, bool]] = Counter()
    for repository in sorted(options.copies.resolve().iterdir()):
        with tempfile.TemporaryDirectory() as folder:
            vault = Vault(options.doxa, Path(folder), repository)
            counts += score(vault, repository, options.verbose)
    for label in "false", "true":
        measured = counts[label, True]
        print(f"{label}: {measured} of {measured + counts[label, False]} measured")


if __name__ == "__main__":
    main()
