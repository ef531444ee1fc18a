"""A seeded mix of doxa's commands, real git, a real formatter and rewrites from old copies.

A model keeps what doxa has acknowledged and what was written by hand. $DOXA_STEPS sets the length.
"""

import itertools
import os
import random
import re
import shutil
from collections import Counter
from dataclasses import dataclass
from datetime import datetime, timedelta

from conftest import THOROUGH, Folder
from formatting import reformat

STEPS = int(os.environ.get("DOXA_STEPS", 300 if THOROUGH else 40))
SEED = int(os.environ.get("DOXA_SEED", "1"))
NOTES = ("a.md", "b.md", "deep/c.md")
NAME = re.compile(r"\bunit(\d+)x")
STYLES = ("{}", "*{}*", "__{}__", "`{}`")


@dataclass
class Claim:
    """What is known of one claim. Its number stands in its words, and survives a formatter."""

    live: bool = True
    id: str | None = None
    measured: bool = False
    checked: bool = False
    disputed: bool = False
    successor: "Claim | None" = None
    retracted: bool = False

    def lost_its_correction(self):
        """Retracting a correction is how a user says that the old words were right."""
        return self.successor and (self.successor.retracted or self.successor.lost_its_correction())


class World:
    def __init__(self, vault, root, seed):
        self.vault, self.chance = vault, random.Random(seed)
        self.claims, self.copies, self.shown, self.tally = {}, {}, {}, Counter()
        self.last_addition = None
        self.clock, self.numbers = 0, itertools.count()
        root.write("ports.txt", "port: 1\n")
        for note in NOTES:
            vault.write(note, f"# Notes\n\n* {self.new_words()[1]}\n* {self.new_words()[1]}\n")
        vault.run("init")
        vault.run("config", "roots.r", root.path)
        self.look()

    def new_words(self):
        number = next(self.numbers)
        self.claims[number] = Claim()
        name = self.chance.choice(STYLES).format(f"unit{number}x")
        return number, f"The {name} of the western plant listens on port 1."

    def look(self):
        """Reads the vault, and holds it against the model."""
        items = self.vault.items("list", "--all")
        named = [
            (int(m[1]), item)
            for item in items
            if (m := NAME.search(item["text"].replace("_", " ")))
        ]
        dead = {n for n, item in named if item["status"] in ("superseded", "rejected")}
        self.shown = {
            n: item for n, item in named if item["status"] not in ("superseded", "rejected")
        }
        for number, claim in self.claims.items():
            item = self.shown.get(number)
            if not claim.live:
                assert number in dead, f"the tombstone of {number} is lost"
                is_excused = not item or item["disputed"] or claim.lost_its_correction()
                assert is_excused, f"buried claim {number} is back, undisputed"
                continue
            assert item, f"claim {number} is lost"
            assert claim.id in (None, item["id"]), f"claim {number} has lost its id"
            assert not claim.checked or item.get("check"), f"claim {number} has lost its check"
            assert not claim.disputed or item["disputed"], f"claim {number} has lost its dispute"
            assert not claim.measured or claim.disputed or item["counts_as"] == "measured", number

    def pick(self):
        number = self.chance.choice([n for n, claim in self.claims.items() if claim.live])
        item = self.shown[number]
        return self.claims[number], item["id"] or f"{item['path']}:{item['line']}"

    def is_dirty(self):
        return bool(self.vault.git("status", "--porcelain"))

    def settle(self):
        self.vault.run(self.chance.choice(["commit", "decay"]), code=None)
        assert not self.is_dirty()

    # What doxa is asked to do.

    def add(self):
        number, words = self.new_words()
        place = self.chance.choice([(), *(("--to", note) for note in NOTES)])
        self.claims[number].id = self.vault.add(words, *place)["id"]
        self.last_addition = number

    def measure(self):
        claim, ref = self.pick()
        if not claim.disputed:
            claim.id = self.vault.json("stamp", ref, "measured", "--evidence", "seen")["memory"][
                "id"
            ]
            claim.measured = True

    def give_a_check(self):
        claim, ref = self.pick()
        check = r"{file: ports.txt, capture: 'port: (\d+)', equals: '1'}"
        if not claim.disputed:
            stamp = ("stamp", ref, "measured", "--evidence", "ports.txt:1", "--check", check)
            claim.id, claim.checked = self.vault.json(*stamp)["memory"]["id"], True

    def dispute(self):
        claim, ref = self.pick()
        against = ("evidence", ref, "--against", "--measured", "--evidence", f"look {self.clock}")
        memory = self.vault.json(*against)["memory"]
        claim.id, claim.disputed = memory["id"], True

    def supersede(self):
        old, ref = self.pick()
        number, words = self.new_words()
        made = self.vault.json("supersede", ref, words, "--measured", "--evidence", "seen")
        self.claims[number].id, self.claims[number].measured = made["memory"]["id"], True
        old.live, old.successor = False, self.claims[number]

    def retract(self):
        claim, ref = self.pick()
        if sum(claim.live for claim in self.claims.values()) > 5:
            self.vault.run("retract", ref)
            claim.live, claim.retracted = False, True

    def add_and_undo(self):
        """Whatever git does in between, undo takes back the addition alone, or nothing."""
        self.add()
        number = self.last_addition
        self.chance.choice([self.amend, self.squash, self.rebase, self.clone, self.write_by_hand])()
        result = self.vault.run("undo", code=None)
        assert result.returncode in (0, 2), result.stderr
        self.tally["undone" if result.returncode == 0 else "undo refused"] += 1
        self.claims[number].live = result.returncode != 0

    # What people and their tools do.

    def write_by_hand(self, note=None):
        note = note or self.chance.choice(NOTES)
        text = self.vault.read(note)
        bullet = re.findall(r"^[*-] ", text, re.MULTILINE) or ["- "]
        self.vault.write(note, f"{text}{bullet[-1]}{self.new_words()[1]}\n")

    def amend(self):
        self.write_by_hand()
        self.vault.git("add", "--all")
        self.vault.git("commit", "--quiet", "--amend", "--no-edit")

    def squash(self):
        self.write_by_hand()
        self.vault.commit("Write a line")
        count = min(self.chance.randint(2, 4), self.vault.commits() - 1)
        if count:
            messages = self.vault.git("log", "--reverse", "--format=* %B", f"-{count}")
            self.vault.git("reset", "--quiet", "--soft", f"HEAD~{count}")
            self.vault.git("commit", "--quiet", "-m", "Squash", "-m", messages)

    def rebase(self):
        if self.is_dirty():
            self.vault.commit()
        count = min(self.chance.randint(1, 3), self.vault.commits() - 1)
        self.vault.git("switch", "--quiet", "--force-create", "side", f"HEAD~{count}")
        self.vault.write(f"side-{self.clock}.md", f"{self.new_words()[1]}\n")
        self.vault.commit("Work on the side")
        self.vault.git("rebase", "--quiet", "side", "main")

    def stash(self):
        self.write_by_hand()
        self.vault.git("stash", "--quiet", "--include-untracked")
        self.settle()
        self.vault.git("stash", "pop", "--quiet")

    def visit_the_past(self):
        """Runs the daily job on an older commit, on a branch that is then thrown away."""
        self.settle()
        count = min(self.chance.randint(1, 5), self.vault.commits() - 1)
        self.vault.git("switch", "--quiet", "--force-create", "past", f"HEAD~{count}")
        self.settle()
        self.vault.git("switch", "--quiet", "main")

    def add_while_detached(self):
        self.vault.git("switch", "--quiet", "--detach")
        self.add()
        self.vault.git("switch", "--quiet", "main")

    def clone(self):
        """Work goes on in a shallow clone."""
        if self.is_dirty():
            self.vault.commit()
        path = self.vault.path
        old = Folder(path.rename(path.with_name("old")), self.vault.env)
        old.git(
            "clone", "--quiet", f"--depth={self.chance.randint(1, 4)}", f"file://{old.path}", path
        )
        shutil.rmtree(old.path)
        self.copies.clear()

    def run_formatter(self):
        wrap = self.chance.choice(["keep", "no", 30, 72])
        for note in self.vault.path.rglob("*.md"):
            if not {"reports", ".git", "cache"} & set(note.parts):
                reformat(note, wrap)

    def strip_stamps(self):
        note = self.chance.choice(NOTES)
        self.vault.write(
            note, re.sub(r"\s<!-- doxa.*?-->", "", self.vault.read(note), flags=re.DOTALL)
        )
        self.settle()

    def take_a_copy(self):
        self.settle()
        note = self.chance.choice(NOTES)
        self.copies[note] = self.vault.read(note)

    def rewrite_from_a_copy(self):
        if not self.copies:
            return
        self.settle()
        self.look()
        note = self.chance.choice(sorted(self.copies))
        copy, present = self.copies[note], self.vault.read(note)
        in_copy, in_present = (
            {int(n) for n in NAME.findall(text.replace("_", " "))} for text in (copy, present)
        )
        self.vault.write(note, copy)
        self.write_by_hand(note)
        self.settle()
        # A copy that lacks only later lines is, byte for byte, a deletion of those lines. Those
        # that doxa acknowledged must then have a tombstone.
        betrays_itself = any(
            n in self.claims and not self.claims[n].live for n in in_copy - in_present
        )
        self.tally["old copy with buried words" if betrays_itself else "other old copy"] += 1
        standing = " ".join(self.vault.texts("list"))
        for number in in_present - in_copy:
            if not betrays_itself and number in self.claims and f"unit{number}x" not in standing:
                self.tally["taken for a deletion"] += 1
                self.forget(number)

    def forget(self, number):
        """The rewrite itself removed it. If doxa never knew it, only git's history has it."""
        if self.claims[number].id:
            self.claims[number].live = False
        elif self.claims[number].live:
            del self.claims[number]

    def step(self):
        actions = {
            self.add: 3,
            self.measure: 2,
            self.give_a_check: 2,
            self.dispute: 2,
            self.supersede: 4,
            self.retract: 2,
            self.add_and_undo: 3,
            self.write_by_hand: 2,
            self.amend: 1,
            self.squash: 1,
            self.rebase: 1,
            self.stash: 1,
            self.visit_the_past: 1,
            self.add_while_detached: 1,
            self.clone: 0.5,
            self.run_formatter: 2,
            self.strip_stamps: 1,
            self.take_a_copy: 3,
            self.rewrite_from_a_copy: 3,
            self.settle: 1,
        }
        (action,) = self.chance.choices(list(actions), list(actions.values()))
        self.clock += 1
        moment = datetime(2026, 7, 2) + timedelta(minutes=self.clock)
        self.vault.now = f"{moment.isoformat()}Z"
        print(self.clock, action.__name__)
        self.tally[action.__name__] += 1
        action()
        self.look()


def test_nothing_acknowledged_and_nothing_written_by_hand_is_lost(make_folder):
    world = World(make_folder("vault"), make_folder("root"), SEED)
    for _ in range(STEPS):
        world.step()
    world.settle()
    world.look()
    world.vault.assert_clean()
    print(dict(world.tally))
