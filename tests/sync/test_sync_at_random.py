"""Three clones make seeded random changes and syncs, and end as one vault that has lost nothing."""

import json
import random
import re
from datetime import UTC, datetime, timedelta

import pytest
from conftest import SANITIZED, THOROUGH
from sync_support import Clones, files_of

SEEDS = range(1, 13) if THOROUGH else [1]
STEPS = 40 if SANITIZED else 300
START = datetime(2026, 7, 1, 12, tzinfo=UTC)
# Hours. None is a day ahead of another, which would make its dates fail `lint` there.
SKEWS = [0, -9, 7]
NOTES = {
    "list.md": "# Services\n\n"
    + "".join(f"- Service s{n} has quota q{n}.\n" for n in range(5))
    + "\n## Queues\n\n- Queue u0 drains into v0.\n  - Queue u1 drains into v1.\n",
    "prose.md": "---\ntags: [ops]\n---\n"
    + "\n".join(f"Host h{n} stands\nin rack r{n}.\n" for n in range(4)),
    "table.md": "| Job | Owner |\n|---|---|\n" + "".join(f"| j{n} | o{n} |\n" for n in range(4)),
    "windows.md": "\ufeff" + "".join(f"- Share w{n} is named café{n}.\r\n" for n in range(4)),
    "single.md": "The gateway is called g0.\n",
    "AGENTS.md": "- Rule a0 covers b0.\n- Rule a1 covers b1.\n",
}


class World:
    def __init__(self, clones, seed):
        self.random = random.Random(seed)
        self.vaults = [clones.first(NOTES), clones.clone("server"), clones.clone("desktop")]
        self.moment = START
        self.count = 0
        self.written = set()  # every text that was acknowledged
        self.removed = set()  # those that someone buried, undid or changed by hand
        self.entries = set()

    def tick(self):
        self.moment += timedelta(hours=self.random.randint(1, 12))
        for vault, skew in zip(self.vaults, SKEWS, strict=True):
            vault.now = (self.moment + timedelta(hours=skew)).strftime("%Y-%m-%dT%H:%M:%SZ")

    def words(self):
        self.count += 1
        forms = [
            "Widget x{0} is painted y{0}.",
            "Topic t{0} belongs to team m{0}.",
            # These share a file name, and their numbers repeat from clone to clone.
            "The nightly export of the quarterly accounts of the northern region goes to d{1}.",
        ]
        return self.random.choice(forms).format(self.count, self.count // 6)

    def claim(self, vault):
        """Mostly one of a few, so that the clones collide."""
        claims = [item for item in vault.items("list") if item["path"] != "DOXA.md"]
        claims.sort(key=lambda item: ("/" in item["path"], item["path"]))
        item = self.random.choice(claims[: self.random.choice([6, 20, len(claims)])])
        return item, f"{item['path']}:{item['line']}"

    def attempt(self, vault, *arguments):
        """What a clone refuses, such as buried words, it has not acknowledged."""
        result = vault.run("--json", *arguments, code=None)
        assert result.returncode in (0, 2), result.stderr
        return json.loads(result.stdout) if result.returncode == 0 else None

    def add(self, vault, *flags):
        if made := self.attempt(vault, "add", self.words(), *flags):
            self.written.add(made["memory"]["text"])

    def append(self, vault):
        day = f"memory/{vault.now[:7]}-01.md"
        self.add(vault, "--to", self.random.choice([day, self.claim(vault)[0]["path"]]))

    def stamp(self, vault):
        how = self.random.choice(
            [
                ["measured", "--evidence", f"log:{self.random.randint(1, 99)}"],
                ["claimed", "--class", self.random.choice(["infrastructure", "project"])],
                ["inferred", "--load-bearing"],
            ]
        )
        self.attempt(vault, "stamp", self.claim(vault)[1], *how)

    def supersede(self, vault):
        item, ref = self.claim(vault)
        text = self.words() + (" | someone" if "|" in item["text"] else "")
        if made := self.attempt(vault, "supersede", ref, text):
            self.removed.add(item["text"])
            self.written.add(made["memory"]["text"])

    def retract(self, vault):
        item, ref = self.claim(vault)
        if self.attempt(vault, "retract", ref, "--reason", "wrong"):
            self.removed.add(item["text"])

    def dispute(self, vault):
        self.attempt(vault, "evidence", self.claim(vault)[1], "--against", "--evidence", "seen")

    def link(self, vault):
        self.attempt(vault, "link", self.claim(vault)[1], "supports", self.claim(vault)[1])

    def declare(self, vault):
        self.attempt(vault, "source", "add", f"agent{self.random.randint(1, 4)}")

    def configure(self, vault):
        own = f"class{self.vaults.index(vault)}"
        vault.run("config", f"half_lives.{own}", self.random.randint(5, 90))

    def undo(self, vault):
        before = set(vault.texts("list"))
        if self.attempt(vault, "undo"):
            self.removed |= before - set(vault.texts("list"))

    def decay(self, vault):
        vault.run("decay")

    def edit_by_hand(self, vault):
        item, _ = self.claim(vault)
        lines = vault.read(item["path"]).splitlines(keepends=True)
        at = item["line"] - 1
        if not lines[at].startswith("- "):
            return
        kind = self.random.choice(["insert", "reword", "delete", "move"])
        end = "\r\n" if lines[at].endswith("\r\n") else "\n"
        if kind == "insert":
            self.count += 1
            self.written.add(text := f"Note n{self.count} was typed by hand.")
            lines.insert(at, f"- {text}{end}")
        # Rewording a measured claim is for `lint` to report, even in a single clone.
        elif kind == "reword" and item["verified"] != "measured":
            self.removed.add(item["text"])
            self.written.add(text := f"Still, {item['text']}")
            lines[at] = lines[at].replace(item["text"], text)
        elif kind == "delete":
            self.removed.add(item["text"])
            del lines[at]
        elif kind == "move" and at and lines[at - 1].startswith("- "):
            lines[at - 1 : at + 1] = lines[at], lines[at - 1]
        vault.write(item["path"], "".join(lines))

    def rename(self, vault):
        path = self.claim(vault)[0]["path"]
        if path.count("/") == 0 and path != "AGENTS.md":
            self.count += 1
            (vault.path / path).rename(vault.path / f"{path[0]}{self.count}.md")

    def ledger_lines(self, vault):
        ledgers = (vault.path / ".doxa/ledger").rglob("*.jsonl")
        return {
            json.loads(line)["id"] for path in ledgers for line in path.read_text().splitlines()
        }

    def sync(self, vault):
        self.entries |= self.ledger_lines(vault)
        result = vault.run("sync", code=None)
        # A second tombstone of one memory is no other note.
        renamed = re.findall(r"one is now (\S+)", result.stdout)
        assert all((vault.path / path).exists() for path in renamed), result.stdout
        if result.returncode:
            # Only words that were edited by hand can clash.
            assert result.returncode == 3 and "edited" in result.stderr, result.stderr
            vault.run("sync", "--keep", "both")

    def step(self):
        weights = {
            self.sync: 14, self.add: 6, self.append: 8, self.stamp: 12, self.supersede: 9,
            self.retract: 2, self.dispute: 3, self.link: 1, self.declare: 1, self.configure: 1,
            self.undo: 2, self.decay: 2, self.edit_by_hand: 8, self.rename: 1,
        }  # fmt: skip
        self.tick()
        (action,) = self.random.choices(list(weights), list(weights.values()))
        action(self.random.choice(self.vaults))


@pytest.mark.parametrize("seed", SEEDS)
def test_three_clones_end_as_one(make_folder, seed):
    world = World(Clones(make_folder), seed)
    first = world.vaults[0]
    world.written |= set(first.texts("list"))
    for _ in range(STEPS):
        world.step()
    for vault in world.vaults:
        vault.now = world.moment.strftime("%Y-%m-%dT23:59:59Z")
        world.sync(vault)
    # Renaming a note by hand leaves links to mend, as it does in a single clone.
    last = world.vaults[-1]
    assert {item["rule"] for item in last.items("lint", code=None)} <= {"moved-successor"}
    last.run("lint", "--fix")
    for vault in reversed(world.vaults):
        world.sync(vault)

    projection = first.items("list", "--all")
    for vault in world.vaults:
        vault.assert_clean()
        assert files_of(vault) == files_of(first)
        assert vault.items("list", "--all") == projection
        assert vault.json("conflicts") == first.json("conflicts")
    first.run("lint")

    live = [item["text"] for item in first.items("list")]
    assert world.written - world.removed - set(live) == set()
    assert world.entries <= world.ledger_lines(first)
    ids = [item["id"] for item in projection if item["id"]]
    assert len(ids) == len(set(ids))
    for item in projection:
        if item["verified"] == "measured" and item["id"]:
            assert not item["words_changed"], item
    assert int(first.git("rev-list", "--count", "--merges", "HEAD")) > STEPS // 20
