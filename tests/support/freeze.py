"""Makes the frozen vault of a format.

usage: PYTHONPATH=tests python tests/support/freeze.py tests/formatN

It is run once, by the release that brings the format in. What it writes is the promise that later
releases keep, so a failure of test_frozen.py is never mended by running it again.
"""

import gzip
import hashlib
import json
import shutil
import sys
import tempfile
from pathlib import Path

from conftest import Folder, isolated_environment
from model_server import verdict
from trial_support import CHECK, FALSE, READ, REFUTES, SURVIVES, TRUE

TODAY = "2026-08-26T12:00:00Z"
NOTES = {
    "ops.md": "---\ntitle: Operations\ntags: [ops] # kept as typed\n---\n# Ops\n\n"
    "- Backups run at 02:00. ^backups\n- Logs are kept for 30 days.\n- The cache is Redis.\n"
    "- Ask before deleting anything.\n- Deploys use `scripts/deploy.sh`.\n- [ ] Renew the lease\n\n"
    "| Job | Owner |\n|---|---|\n| export | Ops |\n| import | Data |\n",
    "typed.md": "---\nmetadata:\n  Verified: Measured\n  verified_date: 1 July 2026\n"
    "  evidence: the lease\n---\nThe lease ends in May.\n\nThe rent is due monthly.\n",
    "broken.md": "---\nowner: @sam\n---\nThe badge printer is on the second floor.\n",
    "wide.md": "- Die Größe ist 3.\r\n- Das Maß ist 4.\r\n".encode("utf-16"),
    "latin.md": "Le café ouvre à midi.\r\n".encode("cp1252"),
    "AGENTS.md": "- Tests run with pytest.\n- Branches are rebased.\n",
    "log/2026-07-01.md": "The certificate was renewed.\n",
}


def add(vault, text, *flags):
    return vault.add(text, *flags)["id"]


def write_notes(vault):
    for path, content in NOTES.items():
        vault.write(path, content)
    vault.run("commit")
    for ref in ["ops.md:7", "ops.md:16", "broken.md", "wide.md:1", "latin.md", "AGENTS.md:1"]:
        vault.run("stamp", ref, "measured", "--evidence", "seen", "--class", "infrastructure")
    vault.run("stamp", "ops.md:10", "not-a-claim")
    vault.run("supersede", "ops.md:9", "The cache is Valkey.", "--reason", "migrated")
    vault.run("retract", "ops.md:17", "--reason", "no such job")
    vault.run("supersede", add(vault, "Builds are slow."), "Builds take an hour.", "--refine")
    add(vault, "The wiki is public.")
    vault.run("undo")
    vault.run("purge", add(vault, "The door code is 4711."))
    record = {"type": "entity", "name": "Atlas", "observations": ["Is written in Go"]}
    vault.run("import", "-", stdin=json.dumps(record))


def write_beliefs(vault):
    vault.run("source", "add", "monitor", "--authority", "factual")
    vault.run("source", "add", "pager", "--origin", "monitor")
    queue = add(vault, "The queue is NATS.", "--source", "pager", "--load-bearing")
    add(vault, "The queue is NATS.", "--source", "sam")
    derived = add(vault, "Workers need a NATS client.", "--inferred", "--from", queue)
    vault.run("evidence", queue, "--for", "--from", derived)
    vault.run("evidence", derived, "--against", "--excerpt", "they poll", "--weight", "0.2")
    guess = add(vault, "Outages come from DNS.", "--kind", "hypothesis", "--category", "belief")
    vault.run("link", guess, "alternative-to", derived)
    vault.run("term", "add", "office", "--alias", "HQ")
    vault.run("term", "add", "located in", "--predicate", "--single-valued")
    for city in ["Oslo", "Lyon"]:
        terms = ["--subject", "office", "--predicate", "located in", "--object", city]
        add(vault, f"The office is in {city}.", *terms, "--entities", city)
    window = ["--valid-from", "2026-01-01", "--valid-until", "2026-08-01"]
    staging = add(vault, "The pool has 2 workers.", "--scope", "env=staging", *window)
    vault.run("conflicts", "--dismiss", staging, add(vault, "The pool has 8 workers."))
    vault.run("correct", "different", "Atlas", "Atlantis")
    vault.run("correct", "forbid", "the moon causes outages")
    vault.run("mind", "add", "Sam", "--alias", "Samuel", "--interest", "backups")
    add(vault, "Backups are weekly.", "--holder", "Sam", "--entrenchment", "0.8")
    add(vault, "The rent is paid.", "--chain", "Sam,self", "--ground", "pending")
    vault.run("ingest", "--no-model", "--speaker", "Sam", stdin="I want to move to Lyon.")
    return queue


def hold_trials(vault):
    add(vault, "The host is localhost.", "--check", "{file: config/api.yaml, matches: localhost}")
    vault.run("check")
    cases = [(TRUE, SURVIVES), (FALSE, REFUTES), ("Uptime is high.", verdict("unverifiable"))]
    for text, given in cases:
        trial = vault.json("trial", "open", add(vault, text))["trial"]
        vault.run("trial", "probe", trial, READ.name, json.dumps(READ.arguments))
        vault.run("trial", "verdict", trial, json.dumps(given.arguments))
    add(vault, "The old port is 80.", "--check", json.dumps({**CHECK, "equals": "80"}))


def merge_a_fork(project, vault):
    remote, other = (Folder(project.path.parent / name, project.env) for name in ["hub", "other"])
    remote.git("init", "--quiet", "--bare")
    project.git("remote", "add", "origin", remote.path)
    project.git("push", "--quiet", "origin", "main")
    other.git("clone", "--quiet", remote.path, ".")
    other.now = vault.now
    other.run("-C", "memory", "supersede", "memory/ops.md:8", "Logs are kept for a week.")
    other.run("-C", "memory", "sync")
    vault.run("supersede", "ops.md:8", "Logs are never deleted.")
    vault.run("sync")


def append_from_the_future(vault, memory):
    entry = {"type": "from-a-later-release", "at": vault.now, "order": 1, "more": {"a": [1]}}
    canonical = json.dumps(entry, sort_keys=True, separators=(",", ":"))
    entry["id"] = hashlib.sha256(canonical.encode()).hexdigest()[:16]
    for name in [".doxa/ledger/vault.jsonl", f".doxa/ledger/{memory[:2]}/{memory}.jsonl"]:
        vault.write(name, vault.read(name) + json.dumps(entry) + "\n")


def build(project):
    project.git("init", "--quiet")
    project.write("config/api.yaml", "host: localhost\nport: 8443\n")
    project.write("scripts/deploy.sh", "true\n")
    project.commit("Start")
    vault = Folder(project.path / "memory", project.env)
    vault.run("init")
    vault.run("config", "half_lives.seasonal", 90)
    write_notes(vault)
    project.now = vault.now = "2026-07-20T09:00:00Z"
    queue = write_beliefs(vault)
    hold_trials(vault)
    project.now = vault.now = "2026-08-25T09:00:00Z"
    project.git("rm", "--quiet", "scripts/deploy.sh")
    project.git("mv", "memory/AGENTS.md", "memory/CLAUDE.md")
    project.git("mv", "memory/broken.md", "memory/office.md")
    project.commit("Tidy up")
    vault.run("lint", "--fix", code=1)
    add(vault, "The queue is Kafka.", "--holder", "Sam")
    add(vault, "The lease is long.", "--chain", "Sam,self")
    append_from_the_future(vault, queue)
    vault.run("decay")
    merge_a_fork(project, vault)
    return vault


def questions(vault):
    ids = {item["text"]: item["id"] for item in vault.items("list", "--all")}
    explained = ["The queue is NATS.", "Workers need a NATS client.", "The office is in Oslo."]
    return [
        ["list", "--all"], ["list", "ops.md", "--as-of", "2026-07-10"], ["export"],
        ["show", ids["The cache is Redis."]], ["show", ids["Builds are slow."]],
        ["show", "typed.md"],
        *(["why", ids[text]] for text in explained), ["log", ids["Logs are kept for 30 days."]],
        ["log", "-n", "4"], ["search", "--keyword", "Redis"], ["search", "--keyword", "café"],
        ["context", "Where is the office?"], ["context", "--boot"], ["due", "-n", "3"], ["status"],
        ["lint"], ["audit"], ["conflicts"], ["review", "--list"], ["associate"], ["config"],
        ["source", "list"], ["term", "list"], ["term", "show", "HQ"], ["correct", "list"],
        ["mind", "list"], ["mind", "show", "Sam"], ["mind", "misreadings"],
        ["mind", "project", "Sam"], ["mind", "patterns", "Sam"],
    ]  # fmt: skip


def thaw(frozen, project):
    """The frozen repository, as a fresh clone has it."""
    project.git("clone", "--quiet", "--branch", "main", frozen / "history.bundle", ".")
    vault = Folder(project.path / "memory", project.env)
    vault.now = TODAY
    return vault


def ask(vault, question):
    result = vault.run("--json", *question, code=None)
    printed = result.stdout.replace(str(vault.path.parent.parent.resolve()), "")
    return {"ask": question, "exit": result.returncode, "answer": json.loads(printed or "null")}


def freeze(frozen, scratch):
    env = isolated_environment(scratch / "home")
    project = Folder(scratch / "made" / "project", env)
    build(project)
    shutil.rmtree(frozen, ignore_errors=True)
    frozen.mkdir()
    project.git("bundle", "create", "--quiet", frozen / "history.bundle", "main")
    vault = thaw(frozen, Folder(scratch / "project", env))
    shutil.copytree(vault.path, frozen / "vault")
    (frozen / ".gitattributes").write_text("* -text\n")
    vault.run("index")
    answers = [
        json.dumps(ask(vault, question), ensure_ascii=False) for question in questions(vault)
    ]
    (frozen / "answers.jsonl").write_text("\n".join(answers) + "\n")
    for path in (vault.path / ".doxa/cache").glob("index*"):
        (frozen / f"{path.name}.gz").write_bytes(gzip.compress(path.read_bytes(), mtime=0))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        freeze(Path(sys.argv[1]).resolve(), Path(folder))
