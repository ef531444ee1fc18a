"""The manual says what the program does."""

import re

import pytest
from conftest import PROJECT

PAGES = sorted((PROJECT / "man").glob("*.md"))
COMMANDS = sorted(path.stem for path in PROJECT.glob("src/cli/*/**/*.c"))
COMMON_FLAGS = {"--vault", "--json", "--help", "--dry-run"}


def section(page, title):
    found = re.search(rf"^## {title}\n(.*?)(?=^## |\Z)", page.read_text(), re.S | re.M)
    return found[1] if found else ""


def commands_of(page):
    return set(re.findall(r"`doxa (\w+)", section(page, "SYNOPSIS"))) & set(COMMANDS)


def flags_in(text):
    return set(re.findall(r"(?<![\w-])--[a-z][a-z-]*", text)) - COMMON_FLAGS


def test_every_command_has_a_page_and_a_row():
    assert set().union(*map(commands_of, PAGES)) == set(COMMANDS)
    table = section(PROJECT / "man" / "doxa.1.md", "COMMANDS")
    assert [name for name in COMMANDS if f"`{name}`" not in table] == []


@pytest.mark.parametrize(
    "page", [page for page in PAGES if commands_of(page)], ids=lambda page: page.stem
)
def test_a_page_has_just_the_flags_of_its_commands(page, folder):
    helps = "".join(folder.run(name, "--help").stdout for name in commands_of(page))
    listed = "\n".join(re.findall(r"^  (?:-\w, )?(--\S+)", helps, re.M))
    assert flags_in(section(page, "OPTIONS")) == flags_in(listed)


def test_references_lead_to_pages():
    sources = [*PAGES, PROJECT / "README.md", *PROJECT.glob("src/**/*.[ch]")]
    named = {
        f"{name}.{number}"
        for path in sources
        for name, number in re.findall(r"\b(doxa[\w-]*)\((\d)\)", path.read_text())
    }
    assert named - {page.stem for page in PAGES} == set()


def test_a_mistyped_command_gets_a_suggestion(folder):
    assert "did you mean 'search'" in folder.refuse("serach", "x")
