"""What the tests of trials share: a project with a vault in it, and verdicts about its port."""

import functools
import shutil

from conftest import Folder, isolated_environment
from model_server import Call, ModelServer, steps, verdict

TRUE, FALSE = "The API listens on port 8443.", "The API listens on port 8080."
READ = Call("read", {"path": "config/api.yaml"})
SEEN = (1, "port: 8443")
CHECK = {"file": "config/api.yaml", "capture": r"port:\s*(\d+)", "equals": "8443"}
# What a trial leaves of it, since the pattern pins one key.
KEPT_CHECK = {"file": "config/api.yaml", "key": "port", "equals": "8443"}
SURVIVES = verdict("survived", SEEN, check=CHECK)
REFUTES = verdict("refuted", SEEN, replacement=TRUE, check=CHECK)


def honest(conversation):
    return "contradicts" if "8080" in conversation.subject else "supports"


@functools.cache
def template(session_folder):
    environment = isolated_environment(session_folder / "trial-home")
    project = Folder(session_folder / "trial-template", environment)
    project.git("init", "--quiet")
    project.write("config/api.yaml", "host: localhost\nport: 8443\n")
    project.write("src/main.py", "print('serving')\n")
    project.write("memory/notes.md", "# Service\n")
    project.commit()
    project.run("init", "memory")
    return project.path


def make_memory(make_folder):
    """A vault with no claims inside a project, which is its `project`. Copying one is quicker."""
    project = make_folder("project")
    made = template(project.path.parents[1])
    shutil.copytree(made, project.path, dirs_exist_ok=True)
    memory = make_folder("project/memory")
    memory.project = project
    return memory


def falsify(memory, script, *arguments, provider="openai", **options):
    with ModelServer(script) as server:
        flags = [*server.flags(provider), "--trust-model"]
        return memory.json("falsify", *flags, *arguments, **options), server


def try_one(memory, text, *replies, judge=honest, flags=()):
    """The item of one trial, and the server."""
    claim = memory.add(text)
    before = memory.read(claim["path"])
    report, server = falsify(memory, steps(*replies, judge=judge), claim["id"], *flags)
    (item,) = report["items"]
    if item["effect"] == "none":
        assert memory.read(claim["path"]) == before
    memory.assert_clean()
    return item, server
