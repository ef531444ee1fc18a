"""The source keeps its shape: rooms, unique tags, a quiet library and a light program."""

import re
import subprocess
from collections import Counter, defaultdict

import pytest
from conftest import BUILD, DOXA, PROJECT

SOURCE = PROJECT / "src"
MOST_SOURCES_IN_A_ROOM = 32
# What C offers for printing to the terminal and for ending the program. A child that cannot start
# its program calls _exit, and a broken invariant calls abort; neither is among these.
LOUD_SYMBOL = re.compile(
    r"stdout|stderr|(__)?v?d?printf(_chk)?|puts|putchar(_unlocked)?|v?wprintf|putwchar|perror"
    r"|psignal|v?(err|warn)x?|error(_at_line)?|(__)?v?syslog(_chk)?|exit|quick_exit"
)
LOUD_TEXT = re.compile(
    r'\b(write|writev|fdopen)\(\s*([12]|STD(OUT|ERR)_FILENO)\b|"/dev/(std[oe]|tty)'
)


def sources():
    return sorted(SOURCE.rglob("*.[ch]"))


def room_of(path):
    return path.relative_to(SOURCE).parts[0]


def rooms():
    """In the order of the manual's table, so that the two cannot differ."""
    page = (PROJECT / "man/doxa-architecture.7.md").read_text()
    return re.findall(r"^\| `(\w+)/` \|", page, re.MULTILINE)


def ways_to_print(sources_by_object):
    """Returns each source that can print or exit, with what gives it away."""
    found = defaultdict(list)
    listing = subprocess.run(
        ["nm", "-uA", *sources_by_object], capture_output=True, text=True, check=True
    )
    for compiled, symbol in re.findall(r"^(.+):\s+U (\S+)$", listing.stdout, re.MULTILINE):
        if LOUD_SYMBOL.fullmatch(symbol):
            found[sources_by_object[compiled]].append(symbol)
    for source in sources_by_object.values():
        for call in LOUD_TEXT.finditer(source.read_text()):
            found[source].append(call[0])
    return dict(found)


def test_the_manual_lists_every_room():
    assert sorted(rooms()) == sorted({room_of(path) for path in sources()})


def test_rooms_include_only_from_above():
    order = rooms()
    upward = [
        f"{path.name} in {room_of(path)} includes {included}/"
        for path in sources()
        for included in re.findall(r'#include "(\w+)/', path.read_text())
        if order.index(included) > order.index(room_of(path))
    ]
    assert upward == []


def test_no_room_is_overfull():
    sizes = Counter(path.parent.relative_to(SOURCE) for path in SOURCE.rglob("*.c"))
    assert {room: size for room, size in sizes.items() if size > MOST_SOURCES_IN_A_ROOM} == {}


def test_every_tag_is_defined_once():
    defined_in = defaultdict(list)
    for path in sources():
        for tag in re.findall(r"\b(?:struct|union|enum) (\w+) \{", path.read_text()):
            defined_in[tag].append(str(path.relative_to(SOURCE)))
    assert {tag: paths for tag, paths in defined_in.items() if len(paths) > 1} == {}


def test_all_headers_can_be_included_together():
    # These two are templates, which each kernel includes after it has defined its own types.
    headers = set(SOURCE.rglob("*.h")) - {SOURCE / "encoder/lanes.h", SOURCE / "encoder/tiles.h"}
    result = subprocess.run(
        ["cc", "-std=c11", "-D_GNU_SOURCE", "-Werror", "-fsyntax-only", f"-I{SOURCE}", "-xc", "-"],
        input="".join(f'#include "{path}"\n' for path in sorted(headers)),
        capture_output=True,
        text=True,
    )
    assert result.returncode == 0, result.stderr


def test_only_the_command_line_prints_or_exits():
    library = {
        str(BUILD / "objects" / path.relative_to(PROJECT).with_suffix(".o")): path
        for path in SOURCE.rglob("*.c")
        if room_of(path) != "cli"
    }
    assert ways_to_print(library) == {}


@pytest.mark.parametrize(
    "statement",
    [
        'printf("%d", n)',
        'fprintf(stderr, "%d", n)',
        'fputs("x", stdout)',
        'FILE *to = stderr; fwrite("x", 1, 1, to)',
        'dprintf(n, "x")',
        'n = write(2, "x", 1)',
        'n = write(STDOUT_FILENO, "x", 1)',
        'fopen("/dev/tty", "w")',
        'warnx("x")',
        'perror("x")',
        "putchar(n)",
        "exit(n)",
    ],
)
def test_each_ordinary_way_to_print_is_noticed(statement, tmp_path):
    includes = "".join(f"#include <{name}.h>\n" for name in ("err", "stdio", "stdlib", "unistd"))
    source, compiled = tmp_path / "loud.c", tmp_path / "loud.o"
    source.write_text(f"{includes}void loud(int n) {{ {statement}; }}\n")
    subprocess.run(["cc", "-O2", "-w", "-c", "-o", compiled, source], check=True)
    assert ways_to_print({str(compiled): source})


def test_the_light_program_loads_neither_git_nor_curl():
    libraries = subprocess.run(["ldd", DOXA], capture_output=True, text=True, check=True).stdout
    assert "libsqlite3" in libraries
    assert "libgit2" not in libraries
    assert "libcurl" not in libraries


def test_the_guide_names_only_files_and_symbols_that_exist():
    page = (PROJECT / "man/doxa-architecture.7.md").read_text()
    guide = page[page.index("## THREE TYPES") : page.index("## THE WRITE PATH")]
    files = [path for path in SOURCE.rglob("*") if path.is_file()]
    code = "".join(path.read_text() for path in sources())
    paths = re.findall(r"`([\w/]+\.(?:c|h|txt|json))`", guide)
    symbols = re.findall(r"`((?:struct )?\w+_\w+|struct \w+)`", guide)
    assert min(len(paths), len(symbols)) > 10
    assert [name for name in paths if not any(path.match(name) for path in files)] == []
    assert [name for name in symbols if not re.search(rf"\b{name}\b", code)] == []
