"""These go by words alone; test_meaning.py has the real embedding model."""

import pytest

QUESTION = "Which port does the API listen on?"
WARNINGS = "DO NOT RELY ON"


def sections(vault, *arguments):
    found = {}
    for item in vault.items("context", *arguments):
        found.setdefault(item["section"], []).append(item["text"])
    return found


@pytest.fixture
def vault(vault):
    old = vault.add("The API listens on port 8443.")
    vault.run("supersede", old["id"], "The API listens on port 9000.", "--reason", "it moved")
    vault.add("Backups run at 02:00.")
    return vault


def test_a_buried_claim_comes_with_its_correction(vault):
    text = vault.run("context", "Is it still 8443?").stdout
    assert text.startswith(
        f"{WARNINGS}\n- The API listens on port 8443. (superseded: it moved; claimed today"
    )
    assert "Now: The API listens on port 9000. (claimed today, unchecked) [doxa " in text


@pytest.mark.parametrize(
    "message",
    ["Write a poem about autumn.", "thanks!", "", "How far did the marathon runners run?"],
)
def test_an_unrelated_message_gets_nothing(message, vault):
    assert vault.run("context", "-", stdin=message).stdout == ""


def test_the_five_sections(vault):
    vault.add("The API port is open to the internet.")
    vault.add("The API port may change again.", "--inferred")
    for text, flags in [
        ("The API port is not open to the internet.", []),
        ("The API listens on port 9000.", []),
        ("A shorter name for the API port.", ["--kind", "desire"]),
    ]:
        vault.add(text, "--holder", "dana", *flags)
    vault.add("The API port is a mess.", "--holder", "bob")

    found = sections(vault, QUESTION, "--with", "Dana")
    assert sorted(found.pop("MY CURRENT UNDERSTANDING")) == [
        "The API listens on port 9000.",
        "The API port is open to the internet.",
        "The API port may change again.",
    ]
    assert found == {
        "YOUR EXPRESSED VIEWS": ["A shorter name for the API port."],
        "WE MAY HAVE DIFFERENT VIEWS ON": ["The API port is not open to the internet."],
        "WE SEEM TO AGREE THAT": ["The API listens on port 9000."],
        WARNINGS: ["The API listens on port 8443."],
    }
    assert "may change again. (unconfirmed; inferred" in vault.run("context", QUESTION).stdout


def test_the_start_warns_of_what_is_loaded_anyway(vault):
    vault.write("CLAUDE.md", "- Tests need Docker.\n- Deploys are manual.\n")
    vault.run("stamp", "CLAUDE.md:1", "measured", "--evidence", "seen")
    vault.add("Production is in one region.", "--load-bearing")
    vault.run("decay")
    vault.now = "2026-07-20"
    vault.run("stamp", "CLAUDE.md:2", "measured", "--evidence", "seen")

    assert sections(vault, "--boot") == {
        "MY CURRENT UNDERSTANDING": ["Production is in one region."],
        WARNINGS: ["Tests need Docker."],
    }
    assert "decay job: overdue: last succeeded 2026-07-01" in vault.run("context", "--boot").stdout
