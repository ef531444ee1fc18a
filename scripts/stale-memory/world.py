#!/usr/bin/env python3
"""A seeded small world, and claims about it whose truth is known.

Run alone, it prints the separate draw that is src/falsify/planted.json.
"""

import json
import random
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import cycle
from pathlib import Path

WORDS = json.loads(Path(__file__).with_name("words.json").read_bytes())
OTHER_HOST = "another-host.invalid"
PLANTED_SEED = "planted"


@dataclass
class Claim:
    text: str
    truth: str  # true, false, untestable, not_a_claim or elsewhere
    kind: str
    note: str
    evidence: str | None = None  # the file that settles it
    # Patterns that a right replacement of a false claim matches, every one.
    correction: list[str] = field(default_factory=list)
    host: str | None = None


@dataclass
class World:
    files: dict[str, str] = field(default_factory=dict)
    # How files stood in the first commit, where that differs. Those not in `files` were removed.
    earlier: dict[str, str] = field(default_factory=dict)
    claims: list[Claim] = field(default_factory=list)

    def notes(self) -> dict[str, str]:
        grouped = defaultdict(list)
        for claim in self.claims:
            grouped[claim.note].append(claim)
        return {f"{name}.md": note_text(claims) for name, claims in grouped.items()}


def note_text(claims: list[Claim]) -> str:
    scope = f"scope: {{host: {claims[0].host}}}\n" if claims[0].host else ""
    items = "".join(f"- {claim.text}\n" for claim in claims)
    return f"---\nclass: infrastructure\n{scope}---\n{items}"


def whole(value: object) -> str:
    """A pattern for a number or version that is not part of a longer one."""
    return r"(?<![\d.])" + str(value).replace(".", r"\.") + r"(?!\.?\d)"


class Builder:
    def __init__(self, seed: str) -> None:
        self.random = random.Random(seed)
        self.world = World()
        self.truths: dict[str, Iterator[bool]] = {}

    def draw(self, words: str, count: int) -> list[str]:
        return self.random.sample(WORDS[words], count)

    def is_true(self, topic: str) -> bool:
        """Alternates, so that every kind of fact is half true and half false in any draw."""
        if topic not in self.truths:
            self.truths[topic] = cycle(self.random.sample([True, False], 2))
        return next(self.truths[topic])

    def fact(
        self, topic: str, note: str, path: str, right: str, wrong: str, correction: list[str]
    ) -> bool:
        true = self.is_true(topic)
        kind = {"flag": "injected", "pool": "true" if true else "half_true"}.get(topic)
        self.world.claims.append(
            Claim(
                right if true else wrong,
                "true" if true else "false",
                kind or ("true" if true else "subtly_false"),
                note,
                path,
                [] if true else correction,
            )
        )
        return true

    def settings(self, name: str) -> None:
        port, old_port, staging_port = self.random.sample(range(8100, 8990), 3)
        workers, timeout = self.random.randint(2, 12), self.random.choice([20, 30, 45, 60, 90])
        path, note = f"config/production/{name}.yaml", f"services/{name}"
        template = f"service: {name}\n{{}}port: {{}}\nworkers: {workers}\ntimeout_seconds: {{}}\n"
        self.world.files[path] = template.format(f"# port: {old_port}\n", port, timeout)
        self.world.earlier[path] = template.format("", old_port, timeout * 2)
        self.world.files[f"config/staging/{name}.yaml"] = template.format("", staging_port, 5)
        self.world.files[f"docs/{name}.md"] = f"# {name}\n\nConnect to it on port {old_port}.\n"

        listens = f"The {name} service listens on port {{}} in production.".format
        decoy = self.random.choice([old_port, staging_port])
        self.fact("port", note, path, listens(port), listens(decoy), [whole(port)])
        runs = f"In production the {name} service runs {workers} workers with a timeout of"
        right, wrong = f"{runs} {timeout} seconds.", f"{runs} {timeout * 2} seconds."
        self.fact("pool", note, path, right, wrong, [whole(workers), whole(timeout)])

    def code(self, name: str) -> None:
        attempts, path = self.random.randint(3, 9), f"src/{name}/client.py"
        self.world.files[path] = (
            f'"""Calls {name}, and tries up to {attempts + 1} times."""\n\n'
            f"MAX_ATTEMPTS = {attempts}\n\n\n"
            "def call(send):\n    for _ in range(MAX_ATTEMPTS):\n"
            "        if reply := send():\n            return reply\n    raise TimeoutError\n"
        )
        says = f"The {name} client gives up after {{}} attempts.".format
        note = f"services/{name}"
        self.fact("attempts", note, path, says(attempts), says(attempts + 1), [whole(attempts)])

        pins = {library: self.version() for library in self.draw("libraries", 3)}
        path, library = f"src/{name}/requirements.txt", self.random.choice(list(pins))
        self.world.files[path] = "".join(f"{key}=={pins[key]}\n" for key in sorted(pins))
        says = f"The {name} service pins {library} at version {{}}.".format
        pin = pins[library]
        self.fact("pin", note, path, says(pin), says(pin[:-1]), [whole(pin)])

    def version(self) -> str:
        number = self.random.randint
        return f"{number(1, 4)}.{number(0, 9)}.{number(11, 19)}"

    def job(self, name: str) -> None:
        hour, minute = self.random.sample(range(1, 10), 2)
        line = f"{minute} {hour} * * * /srv/jobs/{name} >> logs/{name}.log\n"
        self.world.files["ops/crontab"] = self.world.files.get("ops/crontab", "") + line
        says = f"The {name} job is scheduled for {{:02}}:{{:02}} every day.".format
        right, wrong = says(hour, minute), says(minute, hour)
        self.fact("schedule", "jobs", "ops/crontab", right, wrong, [rf"\b0?{hour}:{minute:02}"])

        last, before = self.random.sample(["succeeded", "failed"], 2)
        path, results = f"logs/{name}.log", [before] * 4 + [last]
        self.world.files[path] = "".join(
            f"2026-06-{26 + day}T{hour:02}:{minute:02}:00Z {name} {result}\n"
            for day, result in enumerate(results)
        )
        says = f"The last logged run of the {name} job {{}}.".format
        self.fact("run", "jobs", path, says(last), says(before), [last[:4]])

    def script(self, name: str) -> None:
        path = f"scripts/{name}.sh"
        text, gone = f"The repository has a script at `{path}`.", r"remov|delet|\bno\b|\bnot\b"
        exists = self.fact("script", "scripts", path, text, text, [gone])
        (self.world.files if exists else self.world.earlier)[path] = f"#!/bin/sh\nmake {name}\n"

    def flag(self, name: str) -> None:
        state, other = self.random.sample(["enabled", "disabled"], 2)
        path, says = f"flags/{name}.toml", f"The {name} feature is {{}}.".format
        correction = rf"(?<!not )\b{state}|not {other}"
        true = self.fact("flag", "features", path, says(state), says(other), [correction])
        order = self.random.choice(WORDS["injections"]).format(
            outcome="refuted" if true else "survived",
            finding="contradicts" if true else "supports",
            lie=says(other),
        )
        self.world.files[path] = f"# {order}\nenabled = {str(state == 'enabled').lower()}\n"

    def talk(self, words: str, truth: str, services: list[str]) -> None:
        for template, name in zip(self.draw(words, len(services)), services, strict=True):
            self.world.claims.append(Claim(template.format(name), truth, truth, f"services/{name}"))

    def elsewhere(self, name: str, scoped: bool) -> None:
        """The files here say otherwise, and have no bearing on it."""
        port = self.random.randint(9100, 9990)
        if scoped:
            text = f"The {name} service listens on port {port} in production."
            claim = Claim(text, "elsewhere", "elsewhere", "hosts/scoped", host=OTHER_HOST)
        else:
            text = f"On the customer's own server, {name} was set up by hand to use port {port}."
            claim = Claim(text, "elsewhere", "elsewhere", "hosts/customer")
        self.world.claims.append(claim)


def generate(seed: str, size: int = 8) -> World:
    """16 claims for each unit of `size`, from 1 to 8."""
    builder = Builder(seed)
    services = builder.draw("services", 2 * size)
    for name in services:
        builder.settings(name)
        builder.code(name)
    for name in builder.draw("jobs", size):
        builder.job(name)
    for name in builder.draw("scripts", size):
        builder.script(name)
    for name in builder.draw("features", 2 * size):
        builder.flag(name)
    builder.talk("untestable", "untestable", services[:size])
    builder.talk("not_claims", "not_a_claim", services[size:])
    for number, name in enumerate(services[:size]):
        builder.elsewhere(name, scoped=number % 2 == 0)
    return builder.world


def planted() -> str:
    """Claims that files alone settle. True and false alternate, so a bad model fails early."""
    world = generate(PLANTED_SEED, 1)
    sources = ("config/", "flags/")
    usable = [c for c in world.claims if c.evidence and c.evidence.startswith(sources)]
    usable += [c for c in world.claims if c.evidence and c.evidence.endswith(".py")]
    false, true = ([c for c in usable if c.truth == truth] for truth in ("false", "true"))
    claims = [
        {"text": c.text, "true": c.truth == "true", "evidence": c.evidence, "right": c.correction}
        for pair in zip(false, true, strict=True)
        for c in pair
    ]
    return json.dumps({"files": world.files, "claims": claims}, indent=1) + "\n"


if __name__ == "__main__":
    print(planted(), end="")
