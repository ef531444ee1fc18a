"""Which files are notes, how old they are when adopted, and whether a memory's index is sound."""

import os
import random
from datetime import UTC, datetime

import pytest

AGENT_FILES = [
    ".agents/rules/a.md",
    ".agents/skills/ship/SKILL.md",
    ".amazonq/rules/a.md",
    ".claude/CLAUDE.md",
    ".claude/agent-memory/reviewer/habits.md",
    ".claude/agents/reviewer.md",
    ".claude/commands/git/push.md",
    ".claude/skills/ship/SKILL.md",
    ".clinerules/a.md",
    ".codex/skills/ship/SKILL.md",
    ".continue/rules/a.md",
    ".cursor/rules/db/a.mdc",
    ".cursorrules",
    ".gemini/GEMINI.md",
    ".github/agents/a.agent.md",
    ".github/copilot-instructions.md",
    ".github/instructions/a.instructions.md",
    ".github/prompts/a.prompt.md",
    ".junie/guidelines.md",
    ".kiro/steering/a.md",
    ".roo/rules/a.md",
    ".serena/memories/a.md",
    ".windsurf/rules/a.md",
    ".windsurfrules",
    "AGENT.md",
    "QWEN.md",
    "memory-bank/a.md",
]
NOT_NOTES = [".github/ISSUE_TEMPLATE/bug.md", ".claude/skills/ship/a.txt", "node_modules/AGENTS.md"]


def paths(folder):
    return sorted({item["path"] for item in folder.items("list")})


def skipped(folder):
    return [item["path"] for item in folder.json("lint")["skipped"]]


def write_all(folder, names):
    for number, name in enumerate(names):
        folder.write(name, f"The pool has {number} workers.\n")


@pytest.mark.parametrize("situation", ["code", "notes"])
def test_agent_files_are_notes_even_if_they_come_later(situation, project):
    nested = ["web/.cursor/rules/a.mdc", "web/[id]/CLAUDE.md"]
    write_all(project, nested)
    project.run("init", "--as", situation)
    write_all(project, AGENT_FILES + NOT_NOTES)
    assert paths(project) == sorted(AGENT_FILES + nested)


def test_a_rule_whose_globs_are_not_yaml_is_read_and_corrected(project):
    header = "---\nglobs: **/*.sql\nalwaysApply: false\n---\n"
    project.write(".cursor/rules/db.mdc", header + "Migrations are applied with Flyway.\n")
    project.run("init")
    project.run("supersede", ".cursor/rules/db.mdc:5", "Migrations are applied with Atlas.")
    assert project.read(".cursor/rules/db.mdc") == header + "Migrations are applied with Atlas.\n"
    project.run("lint")


def test_imports_are_followed_within_the_project(project):
    project.write("../outside.md", "The door is green.\n")
    write_all(project, ["docs/deep.md", "docs/quoted.md", "docs/fenced.md", "docs/two words.md"])
    project.write("docs/layout.md", "The API is in src. See\u00a0@deep.md, and @../CLAUDE.md.\n")
    project.write(
        "CLAUDE.md",
        "@docs/layout.md\n\nThe names are `@docs/quoted.md` and @docs/two\\ words.md here.\n\n"
        "```\n@docs/fenced.md\n```\n\n@../outside.md\n",
    )
    project.run("init", "--as", "code")
    assert paths(project) == ["CLAUDE.md", "docs/deep.md", "docs/layout.md", "docs/two words.md"]
    project.write("CLAUDE.md", "The queue is NATS.\n")
    assert paths(project) == ["CLAUDE.md"]


def test_what_git_ignores_and_backups_are_not_notes(folder):
    folder.write(".gitignore", "/site/\n*.draft.md\nCLAUDE.local.md\n")
    write_all(folder, ["a.md", "site/a.md", "b.draft.md", "CLAUDE.local.md", "logseq/bak/a.md"])
    assert "Skipped site/: git ignores it" in folder.run("init").stdout
    assert paths(folder) == ["CLAUDE.local.md", "a.md"]
    assert skipped(folder) == ["b.draft.md", "site/"]
    folder.git("add", "--force", "b.draft.md")
    assert "b.draft.md" in paths(folder)


@pytest.mark.parametrize("index", [["--index-version=2"], ["--index-version=4"], ["--split-index"]])
def test_ignoring_agrees_with_git(index, folder):
    chance = random.Random(str(index))
    parts = ["a", "b", "ab", "c d"]
    globs = [*parts, "*", "**", "a*", "?b", "[ab]", "*.md", "a.md", "*b.md"]
    folder.run("init", "--as", "notes")
    names = {"/".join(chance.choices(parts, k=chance.randint(1, 3))) + ".md" for _ in range(60)}
    write_all(folder, names)
    folder.git("add", *chance.sample(sorted(names), 8))
    folder.git("update-index", *index)
    for _ in range(12):
        for name in [".gitignore", "a/.gitignore", ".git/info/exclude"]:
            lines = [
                chance.choice(["", "", "!", "/"])
                + "/".join(chance.choices(globs, k=chance.randint(1, 2)))
                + chance.choice(["", "", "/", " "])
                for _ in range(2)
            ]
            folder.write(name, "\r\n".join(lines))
        seen = folder.git("ls-files", "-z", "--cached", "--others", "--exclude-standard")
        assert paths(folder) == sorted(names & set(seen.split("\0")))


def test_an_ignored_agent_files_words_reach_no_tracked_file(project):
    project.write(".gitignore", "CLAUDE.local.md\n")
    project.write("src/old.py", "x = 1\n")
    project.write("CLAUDE.md", "- The zebra pool has 4 workers.\n")
    project.write("CLAUDE.local.md", "- The zebra pool has 9 workers.\n- Quagga is `src/old.py`.\n")
    project.commit()
    project.run("init")
    project.git("rm", "--quiet", "src/old.py")
    project.commit()
    for command in [
        ["decay"],
        ["conflicts"],
        ["stamp", "CLAUDE.local.md:2", "claimed"],
        ["supersede", "CLAUDE.local.md:2", "It is gone."],
        ["add", "The zebra pool is small.", "--inferred", "--from", "CLAUDE.local.md:1"],
        ["trial", "open", "CLAUDE.local.md:2"],
        ["commit"],
    ]:
        project.run(*command, code=None)
    project.git("add", "--all")
    everything = project.git("log", "--patch") + project.git("diff", "--cached")
    assert "Quagga" not in everything
    assert "9 workers" not in everything


def test_an_agent_file_in_a_subfolder_counts_once_git_tracks_it(project):
    project.write("CLAUDE.md", "A fact.\n")
    project.commit()
    project.run("init", "--as", "code")
    settings = (project.path / ".doxa/config.yaml").read_text()
    later = ["a[1]/AGENTS.md", "web/.cursor/rules/ui.mdc", "web/CLAUDE.md"]
    write_all(project, [*later, "web/README.md", "vendor/x/CLAUDE.md", "old/CLAUDE.md"])
    assert paths(project) == ["CLAUDE.md"]
    project.git("add", "--all")
    assert paths(project) == sorted(["CLAUDE.md", "old/CLAUDE.md", *later])
    assert (project.path / ".doxa/config.yaml").read_text() == settings
    project.run("config", "exclude", '["/old/"]')
    assert paths(project) == sorted(["CLAUDE.md", *later])


def test_the_steps_of_a_skill_are_neither_plans_nor_records(folder):
    steps = (
        "# Release notes\n\n## Phase 2: Gather\n\n- Fetch the tags.\n\n"
        "## Files changed\n\n- Count them by folder.\n\n## Changelog\n\n- Faster paging\n"
    )
    folder.write(".claude/skills/notes/SKILL.md", steps)
    folder.write("work.md", steps)
    folder.run("init")

    def roles(path):
        return [item["role"] for item in folder.items("list", "--path", path)]

    assert roles(".claude") == ["rule", "rule", "record"]
    assert roles("work.md") == ["plan", "record", "record"]


@pytest.mark.parametrize("kind", ["code", "notes"])
def test_an_ignored_agent_file_keeps_its_own_stamps(kind, project):
    project.write(".gitignore", "CLAUDE.local.md\n")
    project.write("api.yaml", "port: 8443\n")
    project.write("CLAUDE.md", "- Tabs are wide.\n")
    project.write("CLAUDE.local.md", "- The API port is 8443.\n\n```sh\nmake zebra\n```\n")
    project.commit()
    project.run("init", "--as", kind)
    project.git("add", "--all")
    project.git("commit", "--allow-empty", "--quiet", "-m", "Adopt")
    head = project.git("rev-parse", "HEAD")

    check = '{file: api.yaml, matches: "port: 8443"}'
    measured = ["measured", "--evidence", "api.yaml:1", "--check", check]
    stamped = project.json("stamp", "CLAUDE.local.md:1", *measured)
    assert (stamped["memory"]["counts_as"], stamped["commit"]) == ("measured", None)
    project.run("check")
    assert project.git("status", "--porcelain") == ""
    assert project.git("rev-parse", "HEAD") == head

    project.write("api.yaml", "port: 9000\n")
    assert "DO NOT RELY ON" in project.run("context", "Which port has the API?").stdout
    lowered = project.json("stamp", "CLAUDE.local.md:1", "claimed")["memory"]
    assert (lowered["counts_as"], lowered["evidence"]) == ("claimed", None)

    before = project.snapshot()
    for command, cause in [
        (["stamp", "CLAUDE.local.md:4", "claimed"], "this line takes none"),
        (["stamp", "CLAUDE.local.md:1", "not-a-claim"], "needs a ledger"),
        (["supersede", "CLAUDE.local.md:4", "make okapi", "--inferred"], "this line takes none"),
        (["supersede", "CLAUDE.md:1", "--by", "CLAUDE.local.md:1"], "git ignores"),
    ]:
        assert cause in project.run(*command, code=2).stderr
    assert project.snapshot() == before


@pytest.mark.parametrize("kind", ["code", "notes"])
def test_an_ignored_agent_file_is_corrected_outside_git(kind, project):
    project.write(".gitignore", "CLAUDE.local.md\n")
    project.write("api.yaml", "port: 9000\n")
    project.write("CLAUDE.md", "- Tabs are wide.\n")
    project.write(
        "CLAUDE.local.md",
        "- The API port is 8443. <!-- doxa {class: infrastructure} -->\n"
        "- Quagga is the spare host.\n  - Okapi is its disk.\n- My tabs are narrow.\n",
    )
    project.commit()
    project.run("init", "--as", kind)
    project.git("add", "--all")
    project.git("commit", "--allow-empty", "--quiet", "-m", "Adopt")
    head = project.git("rev-parse", "HEAD")
    graveyard = project.path / ".git/doxa/graveyard"

    project.run("retract", "CLAUDE.local.md:2", "--dry-run")
    assert not graveyard.exists()
    project.run("supersede", "CLAUDE.local.md:4", "--by", "CLAUDE.md:1")
    retracted = project.json("retract", "CLAUDE.local.md:2", "--reason", "sold")["tombstone"]
    assert (retracted["text"], retracted["status"]) == ("Quagga is the spare host.", "rejected")
    measured = ["--measured", "--evidence", "api.yaml:1"]
    new = project.json("supersede", "CLAUDE.local.md:1", "The API port is 9000.", *measured)
    assert (new["memory"]["counts_as"], new["memory"]["class"]) == ("measured", "infrastructure")

    left = project.items("list", "--path", "CLAUDE.local.md")
    assert [item["text"] for item in left] == ["The API port is 9000.", "Okapi is its disk."]
    assert project.git("status", "--porcelain") == ""
    assert project.git("rev-parse", "HEAD") == head

    def buried():
        return sorted(grave.read_text().splitlines()[-1] for grave in graveyard.iterdir())

    assert buried() == ["My tabs are narrow.", "Quagga is the spare host.", "The API port is 8443."]
    assert graveyard.stat().st_mode & 0o077 == 0
    project.run("purge", "--text", "Quagga is the spare host.")
    assert buried() == ["My tabs are narrow.", "The API port is 8443."]


def test_what_is_passed_over_is_named(folder):
    folder.write("../shared/house.md", "The boiler is serviced in October.\n")
    write_all(folder, ["a.md", ".notes/a.md", ".obsidian/plugins/README.md"])
    (folder.path / "memory").symlink_to("../shared")
    (folder.path / "house.md").symlink_to("../shared/house.md")
    assert "Skipped memory/: a link that leaves the vault" in folder.run("init").stdout
    assert skipped(folder) == [".notes/", "house.md", "memory/"]
    folder.run("config", "exclude", "[/.notes/, /house.md]")
    assert skipped(folder) == ["memory/"]
    assert folder.add("The door is green.")["path"].startswith("notes/")


def test_a_later_nested_agent_file_is_named(project):
    project.run("init")
    write_all(project, ["web/AGENTS.md", "web/README.md"])
    assert skipped(project) == ["web/AGENTS.md"]


def test_scripts_do_not_make_notes_a_code_repository(folder):
    folder.git("init", "--quiet")
    write_all(folder, [f"topics/{n}.md" for n in range(8)] + [f"bin/{n}.sh" for n in range(3)])
    assert folder.json("init")["situation"] == "notes"


OLD_NOTES = {
    "header.md": ("---\nmodified: 2024-02-03T10:00:00Z\n---\n", "2024-02-03"),
    "2020-01-01 dendron.md": ("---\nupdated: 1656967739799\n---\n", "2022-07-04"),
    "linked.md": ('---\nmetadata:\n  Date Modified: "[[2023-03-04]]"\n---\n', "2023-03-04"),
    "journals/2021_05_06.md": ("", "2021-05-06"),
    "meeting 2099-01-01.md": ("", "2025-01-02"),
    "plain.md": ("", "2025-01-02"),
}


@pytest.mark.parametrize("git", ["none", "empty", "committed"])
def test_adopting_makes_nothing_young_in_any_clone(git, folder, make_folder):
    written = datetime(2025, 1, 2, 12, tzinfo=UTC).timestamp()
    for number, (name, (header, _)) in enumerate(OLD_NOTES.items()):
        os.utime(folder.write(name, f"{header}The pool has {number} workers.\n"), (written,) * 2)
    if git != "none":
        folder.git("init", "--quiet")
    if git == "committed":
        folder.commit()
    folder.run("init")
    folder.run("commit")
    clone = make_folder("clone")
    clone.git("clone", "--quiet", "-c", "core.autocrlf=true", folder.path, ".")
    clone.run("decay")
    for each in folder, clone:
        ages = {item["path"]: item["dated"] for item in each.items("list")}
        assert ages == {name: day for name, (_, day) in OLD_NOTES.items()}

    folder.now = "2026-07-09"
    folder.write("plain.md", folder.read("plain.md") + "\nThe door is green.\n")
    folder.commit()
    folder.run("decay")
    assert [item["dated"] for item in folder.items("list", "--path", "plain.md")] == [
        "2025-01-02",
        "2026-07-09",
    ]


def index_problems(folder):
    return [(item["rule"], item["line"]) for item in folder.items("lint", code=None)]


def test_an_index_that_has_lost_touch_with_its_notes(folder):
    write_all(folder, ["deploy day.md", "queue.md", "forgotten.md"])
    folder.write(
        "MEMORY.md",
        "- [Deploy](deploy%20day.md) — release day\n- [[queue]]\n- [Router](router.md) — limits\n"
        "- [Docs](https://example.org/a.md) — elsewhere\n",
    )
    folder.run("init")
    assert index_problems(folder) == [("index-leaves-out", 1), ("index-dead-link", 3)]
    status = folder.run("status").stdout
    assert "forgotten.md" in status
    assert "router.md" in status


@pytest.mark.parametrize(
    ("lines", "width", "first_lost"), [(200, 10, None), (201, 10, 201), (30, 1000, 25)]
)
def test_an_index_past_what_is_loaded(lines, width, first_lost, folder):
    folder.write("MEMORY.md", f"- {'x' * width}\n" * lines + "\n")
    folder.run("init")
    assert index_problems(folder) == ([("index-too-long", first_lost)] if first_lost else [])


def test_adopting_a_repository_adds_two_files(project):
    project.write("CLAUDE.md", "- The API's settings are in `config/api.yaml`.\n")
    project.commit()
    for command in ["init"], ["audit"], ["search", "API"], ["conflicts"], ["report"], ["decay"]:
        project.run(*command)
    new = project.git("status", "--porcelain", "--untracked-files=all").split()[1::2]
    assert new == [".doxa/.gitattributes", ".doxa/config.yaml"]
