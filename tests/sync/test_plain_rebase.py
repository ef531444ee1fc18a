"""Two clones of a code repository use doxa for a month, and share their work with plain git."""

import pytest
from conftest import Folder

SETTINGS = ("MAX_WORKERS", "MAX_RETRIES")
PORT = "The API listens on port 8443."
PORT_CHECK = "{file: api.yaml, key: port, equals: 8443}"
GUIDE = "# Shop\n\n## Workers\n\n- `MAX_WORKERS` is 10.\n\n## Retries\n\n- `MAX_RETRIES` is 10.\n"


def share(clone):
    """Commits whatever the day left, rebases and pushes. A conflict fails the test."""
    if clone.git("status", "--porcelain"):
        clone.commit()
    clone.git("pull", "--quiet", "--rebase")
    clone.git("push", "--quiet")


@pytest.fixture
def clones(folder, tmp_path):
    folder.git("init", "--quiet", "--initial-branch=main")
    folder.write("api.yaml", "port: 8443\n")
    folder.write("CLAUDE.md", GUIDE)
    for name in SETTINGS:
        folder.write(f"{name.lower()}.py", f"{name} = 10\n")
    folder.commit()
    folder.run("init")
    folder.add(PORT, "--check", PORT_CHECK)
    folder.commit()
    folder.git("clone", "--quiet", "--bare", ".", tmp_path / "shop.git")
    for name in ("one", "two"):
        folder.git("clone", "--quiet", tmp_path / "shop.git", tmp_path / name)
    return [Folder(tmp_path / name, folder.env) for name in ("one", "two")]


def test_a_month_of_rebases_meets_no_conflict(clones):
    added = []
    for day in range(2, 32, 3):
        for clone, name in zip(clones, SETTINGS, strict=True):
            clone.now = f"2026-07-{day:02}T12:00:00Z"
            if day % 2:
                clone.write(f"{name.lower()}.py", f"{name} = {100 + day}\n")
                clone.commit()
            added.append(clone.add(f"Ticket {name}-{day} went to the night shift.")["text"])
            clone.run("decay", code=None)
            clone.run("falsify", code=None)
        for clone in (*clones, clones[0]):
            share(clone)
    for clone in clones:
        clone.assert_clean()
        assert clone.read("CLAUDE.md").count(" is 129.") == len(SETTINGS)
        assert {PORT, *added} <= set(clone.texts("list"))
