"""Each kind of write: a function that prepares a folder, and returns the command to break."""

import json

from conftest import PROJECT, Folder
from crash_support import sign_with_ssh
from freeze import TODAY
from trial_support import FALSE, READ, REFUTES, SURVIVES, TRUE

WRITES = {}
MEASURED = ("measured", "--evidence", "seen")
PORT = r"{file: api.yaml, capture: 'port: (\d+)', equals: '8443'}"


def write(prepare):
    WRITES[prepare.__name__] = prepare
    return prepare


def notes(folder):
    folder.write("a.md", "One.\n\nTwo.\n")
    folder.write("deep/b.md", "Other.\n")


def vault(folder):
    notes(folder)
    folder.run("init")


def code(folder):
    folder.git("init", "--quiet", "--template=")
    folder.write("main.py", "print('serving')\n")
    folder.write("AGENTS.md", "One.\n\nTwo.\n")
    folder.commit()


def watched(folder):
    """Its root is a project beside it."""
    project = folder.path.with_name("project")
    (project / "config").mkdir(parents=True)
    for name in ("api.yaml", "config/api.yaml"):
        (project / name).write_text("host: localhost\nport: 8443\n")
    folder.machine_settings({"host": "here", "roots": {"app": str(project)}})
    vault(folder)


def hooked(folder):
    vault(folder)
    folder.write(".git/hooks/pre-commit", "#!/bin/sh\n").chmod(0o755)


def staged_and_edited(folder):
    folder.write("a.md", "One.\n\nStaged.\n")
    folder.git("add", "a.md")
    folder.write("a.md", "One.\n\nEdited.\n")


@write
def init_empty(folder):
    return ["init"]


@write
def init_notes(folder):
    notes(folder)
    return ["init"]


@write
def init_code(folder):
    code(folder)
    return ["init"]


@write
def add(folder):
    vault(folder)
    return ["add", "Three."]


@write
def add_to(folder):
    vault(folder)
    return ["add", "--to", "a.md", "Three."]


def batch(folder, size):
    vault(folder)
    lines = folder.path.with_name("batch.jsonl")
    lines.write_text(
        "".join(json.dumps({"text": f"Tank {n} is full."}) + "\n" for n in range(size))
    )
    return ["add", "--batch", lines]


@write
def add_batch(folder):
    return batch(folder, 2)


@write
def add_bulk(folder):
    return batch(folder, 33)


@write
def stamp_frontmatter(folder):
    vault(folder)
    return ["stamp", "deep/b.md", *MEASURED]


@write
def stamp_inline_over_hand_edits(folder):
    vault(folder)
    staged_and_edited(folder)
    return ["stamp", "a.md:1", *MEASURED]


@write
def stamp_ledger(folder):
    vault(folder)
    folder.run("config", "stamps", "ledger")
    return ["stamp", "a.md:1", *MEASURED]


@write
def supersede_note(folder):
    vault(folder)
    return ["supersede", "deep/b.md", "Another."]


@write
def supersede_claim(folder):
    vault(folder)
    return ["supersede", "a.md:1", "Uno."]


@write
def retract(folder):
    vault(folder)
    return ["retract", "a.md:1"]


@write
def commit(folder):
    vault(folder)
    folder.run("stamp", "a.md:1", "claimed")
    folder.write("a.md", "Two.\n")
    folder.write("new.md", "New.\n")
    (folder.path / "deep/b.md").unlink()
    return ["commit"]


@write
def undo(folder):
    vault(folder)
    folder.run("supersede", "a.md:1", "Uno.")
    return ["undo"]


@write
def evidence(folder):
    vault(folder)
    return ["evidence", "a.md:1", "--against", "--source", "dana"]


@write
def link(folder):
    vault(folder)
    return ["link", "a.md:1", "contradicts", "deep/b.md"]


@write
def check(folder):
    watched(folder)
    folder.add(TRUE, "--check", PORT)
    return ["check"]


@write
def decay(folder):
    check(folder)
    folder.write("new.md", "New.\n")
    folder.now = "2026-10-01T12:00:00Z"
    return ["decay"]


@write
def decay_packing(folder):
    vault(folder)
    folder.git("config", "gc.autoPackLimit", "1")
    for text in ("Three.", "Four."):
        folder.run("add", "--to", "a.md", text)
        folder.git("repack", "--quiet", "-d")
    return ["decay"]


def open_trial(folder, text):
    watched(folder)
    trial = folder.json("trial", "open", folder.add(text)["id"])["trial"]
    folder.run("trial", "probe", trial, READ.name, json.dumps(READ.arguments))
    return trial


@write
def verdict(folder):
    return ["trial", "verdict", open_trial(folder, TRUE), json.dumps(SURVIVES.arguments)]


@write
def verdict_that_corrects(folder):
    return ["trial", "verdict", open_trial(folder, FALSE), json.dumps(REFUTES.arguments)]


@write
def review(folder):
    """A claim that gives a reason is not corrected without a person."""
    trial = open_trial(folder, FALSE.replace(".", ", because the proxy expects that."))
    folder.run("trial", "verdict", trial, json.dumps(REFUTES.arguments))
    return ["review", "--accept", trial]


@write
def ingest(folder):
    vault(folder)
    chat = folder.path.with_name("chat.jsonl")
    chat.write_text(json.dumps({"speaker": "dana", "text": "I want a rollback button."}) + "\n")
    return ["ingest", chat]


@write
def lint_fix(folder):
    vault(folder)
    memory = folder.add("Three.")
    folder.write("copy.md", folder.read(memory["path"]))
    ledger = f".doxa/ledger/{memory['id'][:2]}/{memory['id']}.jsonl"
    folder.write(ledger, folder.read(ledger)[:40])
    return ["lint", "--fix"]


@write
def config(folder):
    vault(folder)
    return ["config", "exclude", "[deep/]"]


@write
def index(folder):
    vault(folder)
    folder.write("new.md", "New.\n")
    return ["index", "--keyword", "--rebuild"]


@write
def purge(folder):
    vault(folder)
    folder.run("supersede", "a.md:1", "Uno.")
    return ["purge", "a.md:1"]


@write
def import_graph(folder):
    vault(folder)
    graph = folder.path.with_name("graph.jsonl")
    graph.write_text('{"type":"entity","name":"Ada","entityType":"person","observations":[]}')
    return ["import", graph]


@write
def sync_forward(folder):
    vault(folder)
    other = Folder(folder.path.with_name("other"), folder.env)
    other.git("init", "--quiet", "--bare", "--template=", "../remote.git")
    folder.git("remote", "add", "origin", "../remote.git")
    folder.run("sync")
    other.git("clone", "--quiet", "../remote.git", ".")
    (other.path / "deep/b.md").unlink()
    (other.path / "link.md").symlink_to("a.md")
    other.run("stamp", "a.md:1", *MEASURED)
    other.run("sync")
    return ["sync"]


@write
def sync_merge(folder):
    sync_forward(folder)
    folder.run("stamp", "a.md:3", *MEASURED)
    return ["sync"]


@write
def never_committing(folder):
    code(folder)
    folder.run("init")
    return ["supersede", "AGENTS.md:1", "Uno."]


@write
def detached_head(folder):
    vault(folder)
    folder.git("checkout", "--quiet", "--detach")
    return ["stamp", "a.md:1", *MEASURED]


@write
def with_a_hook(folder):
    hooked(folder)
    staged_and_edited(folder)
    return ["stamp", "a.md:1", *MEASURED]


@write
def with_a_filter(folder):
    vault(folder)
    for direction in ("clean", "smudge"):
        folder.git("config", f"filter.secret.{direction}", "tr a-zA-Z n-za-mN-ZA-M")
    folder.git("config", "filter.secret.required", "true")
    folder.write(".gitattributes", "*.md filter=secret\n")
    folder.git("add", "--renormalize", ".")
    folder.commit()
    return ["supersede", "a.md:1", "Uno."]


@write
def with_signing(folder):
    vault(folder)
    sign_with_ssh(folder)
    return ["add", "Three."]


@write
def commit_after_a_stale_rewrite(folder):
    vault(folder)
    folder.run("stamp", "a.md:1", *MEASURED, "--load-bearing")
    folder.run("supersede", "a.md:3", "Dos.")
    folder.run("add", "--to", "a.md", "Three.")
    folder.write("a.md", "One.\n\nTwo.\n\nTyped since.\n")
    return ["commit"]


@write
def retract_a_pasted_secret(folder):
    vault(folder)
    folder.write("a.md", "One.\n\nTwo.\n\nThe password is Xk9m" + "Q2vL7pA01.\n")
    return ["retract", "a.md:5"]


@write
def with_markdown_ignored(folder):
    code(folder)
    folder.write(".gitignore", "*.md\n")
    folder.run("init")
    return ["supersede", "AGENTS.md:1", "Uno."]


def of_format_1(folder):
    """The frozen vault is a folder of its repository."""
    bundle = PROJECT / "tests/format1/history.bundle"
    folder.git("clone", "--quiet", "--template=", "--branch", "main", bundle, ".")
    folder.now = TODAY
    folder.env["DOXA_VAULT"] = str(folder.path / "memory")


@write
def migrate(folder):
    of_format_1(folder)
    return ["migrate"]


@write
def add_and_migrate(folder):
    of_format_1(folder)
    return ["add", "Three."]


@write
def audit_fix(folder):
    code(folder)
    folder.write("src/reader.py", "print('reading')\n")
    folder.write("AGENTS.md", "- The reader is `src/reader.py`.\n")
    folder.run("init")
    folder.commit()
    folder.git("mv", "src/reader.py", "src/input.py")
    folder.commit()
    return ["audit", "--fix"]
