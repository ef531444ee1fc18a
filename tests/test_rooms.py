"""Each room includes only from those above it, and the light program stays light."""

import re
import subprocess

from conftest import DOXA, PROJECT

ROOMS = [
    "base", "note", "belief", "merge", "encoder", "vault", "index", "query", "history",
    "net", "probe", "change", "falsify", "ingest", "mcp", "lsp", "report", "cli",
]  # fmt: skip


def sources():
    return sorted((PROJECT / "src").rglob("*.[ch]"))


def room_of(path):
    return path.relative_to(PROJECT / "src").parts[0]


def test_rooms_include_only_from_above():
    upward = [
        f"{path.name} in {room_of(path)} includes {included}/"
        for path in sources()
        for included in re.findall(r'#include "(\w+)/', path.read_text())
        if ROOMS.index(included) > ROOMS.index(room_of(path))
    ]
    assert upward == []


def test_only_the_command_line_prints_or_exits():
    call = re.compile(r"(?<![\w.>])(printf|puts|putchar|perror|exit)\(|\b(stdout|stderr)\)")
    loud = [
        path.name for path in sources() if room_of(path) != "cli" and call.search(path.read_text())
    ]
    assert loud == []


def test_the_light_program_loads_neither_git_nor_curl():
    libraries = subprocess.run(["ldd", DOXA], capture_output=True, text=True, check=True).stdout
    assert "libsqlite3" in libraries
    assert "libgit2" not in libraries
    assert "libcurl" not in libraries
