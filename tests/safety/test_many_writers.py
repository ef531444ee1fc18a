"""Many processes write at once, while an editor saves and searches run."""

import ctypes
import os
import queue
from collections import Counter
from concurrent.futures import ThreadPoolExecutor

import pytest
from conftest import SANITIZED, THOROUGH
from crash_support import litter

WRITERS, WRITES = 16, (50 if THOROUGH else 2 if SANITIZED else 12)
AT_FDCWD, RENAME_EXCHANGE = -100, 2
LIBC = ctypes.CDLL(None, use_errno=True)


def word(number):
    """Claims that differ only in a number would be taken for rivals."""
    return "".join("bcdfghjklm"[int(digit)] + "a" for digit in f"{number:03}")


class Editor:
    """Saves by rename, and knows nothing of doxa's lock. Like a good editor it notices what was
    written since it read the note, and merges that in; so only doxa can lose a line."""

    def __init__(self, note):
        self.note, self.draft = note, note.with_name(".shared.md.swp")
        self.saved, self.missed = [], []

    def save(self, *typed):
        lines = self.note.read_text().splitlines()
        added = [line for line in self.missed if line not in lines] + list(typed)
        self.draft.write_text("".join(f"{line}\n" for line in lines + added))
        names = os.fsencode(self.draft), AT_FDCWD, os.fsencode(self.note)
        assert LIBC.renameat2(AT_FDCWD, *names, RENAME_EXCHANGE) == 0
        self.missed = [line for line in self.draft.read_text().splitlines() if line not in lines]
        self.draft.unlink()

    def type(self):
        self.saved.append(f"Typed {word(len(self.saved))}.")
        self.save(f"- {self.saved[-1]}")


@pytest.mark.skipif(not hasattr(LIBC, "renameat2"), reason="the editor needs renameat2")
def test_every_write_and_every_save_is_there_once(vault):
    editor = Editor(vault.write("shared.md", "- Start.\n"))
    vault.commit()
    texts = [f"Wrote {word(number)}." for number in range(WRITERS * WRITES)]
    # The others keep pace with the writers rather than the clock, however slow the machine is.
    saves, searches = queue.SimpleQueue(), queue.SimpleQueue()

    def write(worker):
        for turn, text in enumerate(texts[worker::WRITERS]):
            vault.add(text, *(["--to", "shared.md"] if (worker + turn) % 2 else []))
            (saves if turn % 2 else searches).put(True)

    def type_on():
        while saves.get():
            editor.type()

    def search_on():
        while searches.get():
            result = vault.run("search", "--keyword", "start")
            assert "Start." in result.stdout and result.stderr == ""

    with ThreadPoolExecutor(WRITERS + 3) as pool:
        others = [pool.submit(job) for job in (type_on, search_on, search_on)]
        try:
            list(pool.map(write, range(WRITERS)))
        finally:
            for waiting in (saves, searches, searches):
                waiting.put(False)
    for other in others:
        other.result()
    editor.save()

    memories = vault.items("list")
    assert Counter(item["text"] for item in memories) == Counter(["Start.", *texts, *editor.saved])
    assert all(vault.ledger(item["id"]) for item in memories if item["text"] in texts)
    subjects = vault.git("log", "--format=%s")
    assert all(subjects.count(text) >= 1 for text in texts)
    assert litter(vault) == []
    vault.run("commit")
    vault.assert_clean()
