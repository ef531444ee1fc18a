"""Work that once grew with the square of its input now fits under a cap on memory."""

import json
import resource
import subprocess

import pytest
from conftest import DOXA, SANITIZED

capped = pytest.mark.skipif(SANITIZED, reason="the sanitizers take address space of their own")


def lines(items):
    return "".join(json.dumps(item) + "\n" for item in items)


def run_capped(vault, mebibytes, *arguments, stdin=""):
    def cap():
        resource.setrlimit(resource.RLIMIT_DATA, (mebibytes << 20, mebibytes << 20))

    result = subprocess.run(
        [DOXA, "--json", *arguments],
        cwd=vault.path,
        env=vault.environment(),
        input=stdin,
        capture_output=True,
        text=True,
        preexec_fn=cap,
    )
    assert result.returncode == 0, result.stderr
    return json.loads(result.stdout)


@pytest.mark.parametrize("start", [None, "# Ops\r\n\r\n* It holds.\r\n", "It holds.\n\n[x]: /y"])
def test_a_batch_appends_as_single_adds_do(start, make_folder):
    texts = ["The port is 80.", "# Not a heading.", "It holds.", "1. Not a list.", "See [x] now."]
    texts += ["The port is 90.", "The port is 80.", "Last | of all."]
    batch = [{"text": text, "to": "ops"} for text in texts]
    batch.insert(2, {"text": "Elsewhere.", "to": "other.md"})
    together, apart = make_folder("together"), make_folder("apart")
    for vault in together, apart:
        vault.run("init")
        if start:
            vault.write("ops.md", start)
    found = together.items("add", "--batch", "-", stdin=lines(batch))
    for item in batch:
        apart.add(item["text"], "--to", item["to"])
    assert [item["text"] for item in found] == [item["text"] for item in batch]
    assert together.read("ops.md") == apart.read("ops.md")
    assert together.items("list") == apart.items("list")


@capped
def test_a_thousand_claims_go_into_one_note(vault):
    batch = [{"text": f"Rack r{number}x is full.", "to": "racks.md"} for number in range(1000)]
    added = run_capped(vault, 256, "add", "--batch", "-", stdin=lines(batch))["items"]
    assert len({item["id"] for item in added}) == vault.read("racks.md").count("<!-- doxa") == 1000


@capped
def test_a_long_note_of_stamps_written_by_hand_is_committed(vault):
    stamp = "<!-- doxa {verified: measured, verified_date: 2026-07-01, evidence: seen} -->"
    note = "".join(f"- Rack r{number}x is full. {stamp}\n" for number in range(2000))
    vault.write("racks.md", note)
    vault.commit()
    vault.write("racks.md", note.replace("r7x is full", "r7x is empty"))
    run_capped(vault, 256, "commit")
    changed = [item["text"] for item in vault.items("list") if item["words_changed"]]
    assert changed == ["Rack r7x is empty."]
    assert vault.read("racks.md").count("words:") == 2000


def test_each_copy_of_a_conflict_is_reported_once(vault):
    for copy in range(10):
        vault.write(f"{copy}/api/one.md", "The API listens on port 8443.\n")
        vault.write(f"{copy}/api/two.md", "The API listens on port 9000.\n")
    report = vault.json("conflicts")
    assert [(item["a"]["path"], item["b"]["path"]) for item in report["items"]] == [
        (f"{copy}/api/one.md", f"{copy}/api/two.md") for copy in range(10)
    ]
    assert len(report["duplicates"]) == 18
