"""These go by words alone; test_embeddings.py has the real embedding model."""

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


def test_at_the_start_age_is_counted_and_only_evidence_warns(vault):
    vault.write(
        "CLAUDE.md",
        "- The queue is NATS.\n- Deploys are manual.\n- The cache is Redis.\n"
        "- Never push to main.\n",
    )
    vault.run("stamp", "CLAUDE.md:1", "measured", "--evidence", "seen")
    vault.add("Production is in one region.", "--load-bearing")
    vault.run("decay")
    vault.now = "2026-07-20"
    vault.run("stamp", "CLAUDE.md:2", "measured", "--evidence", "seen")
    vault.run("evidence", "CLAUDE.md:3", "--against", "--measured", "--evidence", "ps")

    assert sections(vault, "--boot") == {
        "MY CURRENT UNDERSTANDING": ["Production is in one region."],
        WARNINGS: ["The cache is Redis."],
    }
    upkeep = vault.run("context", "--boot").stdout.split("UPKEEP")[1]
    assert "2 facts are overdue" in upkeep
    assert "decay job: overdue: last succeeded 2026-07-01" in upkeep


def understanding(vault, message):
    return sections(vault, message).get("MY CURRENT UNDERSTANDING", [])


def test_a_line_keeps_the_context_that_gives_it_its_meaning(vault):
    vault.write("a.md", "# Database\n\nThings to avoid:\n\n- Vacuuming the ledger table at noon.\n")
    assert "avoid" in vault.run("context", "Is vacuuming the ledger table fine?").stdout
    assert "avoid" in vault.run("search", "vacuuming").stdout


def test_each_wording_comes_once(vault):
    for number in range(30):
        vault.write(f"copies/{number}.md", "The kiln fires at dawn.\n")
    vault.write("kiln.md", "The kiln in the yard fires slowly when the wood is wet.\n")
    assert len(understanding(vault, "When does the kiln fire?")) == 2


def test_what_has_lost_its_footing_is_not_current(vault):
    premise = vault.add("The roof leaks.")
    vault.add("The attic needs a bucket.", "--inferred", "--from", premise["id"])
    vault.add("The attic bucket is on loan.", "--valid-until", "2026-01-01")
    vault.write("attic.md", "# Attic\n\nThe attic bucket is red.\n")
    assert len(understanding(vault, "The attic bucket?")) == 2
    vault.run("retract", premise["id"], "--reason", "it was condensation")
    vault.run("retract", "attic.md:3", "--reason", "it is blue")
    vault.write("copy.md", "the attic bucket is red\n")
    assert understanding(vault, "The attic bucket?") == []
    assert "ended 2026-01-01" in vault.run("search", "loan").stdout


def test_a_newer_statement_comes_before_an_older_record(vault):
    vault.write("log/2026-01-05.md", "- Moved the wiki backups to the attic disk.\n")
    vault.write("wiki.md", "Backups of the wiki and of the forum now go to an offsite bucket.\n")
    lines = vault.run("context", "wiki backups").stdout.splitlines()
    assert "offsite" in lines[1]
    assert "attic disk. (record of 2026-01-05)" in lines[-1]


def test_deleted_words_and_secrets_stay_out(vault):
    token = "ghp_" + "aB3dE" * 7 + "x"
    vault.write("people.md", "# People\n")
    for text in ["The lodger owes three months of rent.", "The lodger has a cat."]:
        vault.add(text, "--to", "people.md")
    kept = [line for line in vault.read("people.md").splitlines(True) if "rent" not in line]
    vault.write("people.md", "".join(kept))
    vault.run("decay")
    assert "rent" not in vault.run("context", "Does the lodger owe rent?").stdout
    vault.write("ci.md", f"The release bot signs in with {token} each night.\n")
    for form in [], ["--json"]:
        output = vault.run(*form, "context", "How does the release bot sign in?").stdout
        assert "release bot" in output
        assert token[:12] not in output


def test_a_disputed_twin_of_a_tombstone_is_not_current(vault):
    vault.write("copy.md", "# Copy\n\nThe API listens on port 8443.\n\nThe door is green.\n")
    vault.run("stamp", "copy.md:3", "claimed")
    vault.run("evidence", "copy.md:3", "--against", "--measured", "--evidence", "ss")
    assert understanding(vault, QUESTION) == ["The API listens on port 9000."]


def test_a_question_about_a_mind_gets_its_states(vault):
    vault.add("The marble is in the box.", "--holder", "alice")
    for question in ["What does Alice believe?", "What does she believe?"]:
        assert understanding(vault, question) == ["The marble is in the box."]
    assert understanding(vault, "What does Alice want?") == []


def test_a_measured_or_newer_statement_displaces_an_older_one(vault):
    vault.write("2026-03-01 pool.md", "# Pool\n\nThe render pool has 4 workers.\n")
    vault.add("The render pool has 9 workers at present.", "--measured", "--evidence", "ps")
    newer = "The render pool has 9 workers at present."
    assert understanding(vault, "Has the render pool 4 workers?") == [newer]
    assert vault.texts("search", "render pool 4 workers")[0] == newer


def test_among_many_agent_lines_a_prompt_gets_the_one_that_answers(project):
    topics = ["Widgets", "Payments", "Exports", "Routing", "Tracing", "Billing", "Themes", "Queues"]
    lines = []
    for topic in topics:
        lines += [f"## {topic}", "", *(f"- Step {topic[:3]}{n} is optional." for n in range(9)), ""]
    lines[4] = "- After you add a widget file, reconnect the client so that it is picked up."
    project.write("web/CLAUDE.md", "\n".join(lines))
    project.run("init", "--as", "code")

    wordy = "Yesterday Kim created a widget file for invoices, but my client shows nothing of it."
    assert understanding(project, wordy) == [lines[4][2:]]
    assert understanding(project, "Rebase the billing branch and squash its commits.") == []


def test_in_a_code_repository_a_lines_place_counts(project):
    filler = "".join(f"- Step {n} is optional.\n" for n in range(6))
    project.write(
        "CLAUDE.md",
        f"# Odds\n\n{filler}- Mock the clock too.\n\n# Ends\n\n- Mock the clock first.\n",
    )
    for folder in ["mailer", "payroll"]:
        project.write(f"{folder}/AGENTS.md", "- Retry three times.\n- Log each failure.\n")
    for path in [".claude/commands/a.md", ".claude/skills/a/SKILL.md"]:
        project.write(path, "- Tag the release.\n- Wait for it.\n")
    project.run("init", "--as", "code")

    def first(query):
        item = project.items("search", query)[0]
        return f"{item['path']}:{item['line']}"

    assert first("mock the clock") == "CLAUDE.md:13"
    assert first("retry in payroll/run.py") == "payroll/AGENTS.md:1"
    assert first("retry in mailer/run.py") == "mailer/AGENTS.md:1"
    assert first("tag the release") == ".claude/skills/a/SKILL.md:1"
