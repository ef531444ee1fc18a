import os

import pytest


def test_an_empty_folder_gets_the_template(folder):
    assert folder.json("init")["situation"] == "empty"
    assert "doxa search" in folder.read("DOXA.md")
    assert "merge=union" in folder.read(".doxa/.gitattributes")
    assert folder.items("list") == []
    assert folder.run("lint").stdout == ""
    folder.write("infrastructure/host.md", "The host is up.\n")
    assert folder.show("infrastructure/host.md")["class"] == "infrastructure"
    folder.run("commit")
    folder.assert_clean()


def test_a_folder_of_notes_is_adopted_unchanged(folder):
    folder.write("a.md", "One.\r\n\r\nTwo.")
    folder.write("picture.png", b"\x89PNG\0")
    folder.write(".env", "TOKEN=abc\n")
    before = folder.snapshot()

    assert folder.json("init")["claims"] == 2
    assert {name: text for name, text in folder.snapshot().items() if ".doxa" not in name} == before
    assert folder.git("status", "--porcelain") == "?? .env\n"
    assert folder.json("retract", "a.md:1")["memory"]["path"].startswith(".doxa/graveyard/")


def test_a_code_repository_has_only_its_agent_files_as_notes(project):
    project.write("README.md", "Not a memory.\n")
    project.write("AGENTS.md", "The API listens on port 8443.\n")
    project.write(".claude/rules/style.md", "Indent by four.\n")
    os.symlink("AGENTS.md", project.path / "CLAUDE.md")
    project.commit()

    assert project.json("init")["situation"] == "code"
    assert project.texts("list") == ["Indent by four.", "The API listens on port 8443."]
    stamped = project.json("stamp", "CLAUDE.md:1", "measured", "--evidence", "config/api.yaml:2")
    assert (stamped["commit"], stamped["memory"]["path"]) == (None, "AGENTS.md")
    assert project.show(stamped["memory"]["id"])["counts_as"] == "measured"
    assert project.git("status", "--porcelain") == "?? .doxa/\n"

    project.run("supersede", "CLAUDE.md:1", "The API listens on port 9000.")
    assert project.read("CLAUDE.md") == "The API listens on port 9000.\n"
    assert (project.path / "CLAUDE.md").is_symlink()
    assert project.json("show", stamped["memory"]["id"])["live"]["verified"] == "claimed"
    assert project.show(project.add("Builds are slow.")["id"])["path"].startswith(".doxa/memory/")
    assert project.commits() == 2


def test_a_vault_may_be_a_subfolder_of_a_repository(project, make_folder):
    project.write("src/main.py", "print('staged')\n")
    project.git("add", "src")
    project.run("init", "notes")
    assert project.add("It runs.", "-C", "notes")["path"] == "project/it-runs.md"
    assert project.git("status", "--porcelain") == "M  src/main.py\n"
    assert make_folder("elsewhere").texts(
        "list", env={"DOXA_VAULT": str(project.path / "notes")}
    ) == ["It runs."]


def test_a_vault_may_be_a_linked_work_tree(vault, make_folder):
    linked = make_folder("linked")
    vault.git("worktree", "add", "--quiet", linked.path)
    linked.add("It runs.")
    linked.assert_clean()
    assert vault.texts("list") == []


def test_init_again_changes_nothing(vault):
    before = vault.snapshot()
    assert "already" in vault.run("init").stdout
    assert (vault.snapshot(), vault.commits()) == (before, 1)


def test_a_dry_run_makes_nothing(folder):
    assert "+format: 2" in folder.run("init", "new", "--dry-run").stdout
    assert list(folder.path.iterdir()) == []


def test_outside_a_vault_the_way_out_is_named(folder):
    assert "doxa init" in folder.refuse("list")


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ("format: 3\n", "upgrade doxa"),
        ("format: 1\ncommit: sometimes\n", "'auto' or 'never'"),
        ("format: 1\ngraveyard: ../out\n", "within the vault"),
        ("format: 1\nrules:\n- {glob: a, clas: project}\n", "rule 1: 'clas: project'"),
        ("format: 1\nhalf_lives: {project: soon}\n", "half_lives.project"),
        ("format: 1\na: @b\n", "config.yaml:2"),
    ],
)
def test_bad_settings_are_named(settings, cause, vault):
    vault.write(".doxa/config.yaml", settings)
    assert cause in vault.refuse("add", "It runs.")


def test_config_changes_one_value_and_keeps_the_comments(vault):
    before = vault.read(".doxa/config.yaml")
    vault.run("config", "half_lives.project", "10")
    assert vault.read(".doxa/config.yaml") == before.replace("project: 60", "project: 10")
    assert vault.json("config", "half_lives.project")["value"] == 10
    assert vault.add("It runs.", "--measured", "--evidence", "seen")["due_date"] == "2026-07-11"
    assert "whole number" in vault.refuse("config", "half_lives.project", "soon")
    assert "not a setting" in vault.refuse("config", "halflife", "3")
    vault.assert_clean()


def test_what_grants_access_is_set_outside_the_vault(vault, make_folder):
    before = vault.snapshot()
    vault.run("config", "host", "everywhere")
    vault.run("config", "host", "here", "--this-vault")
    assert vault.snapshot() == before
    assert vault.run("config", "host").stdout == "here\n"
    assert make_folder("other").run("config", "host").stdout == "everywhere\n"
    vault.run("config", "--unset", "host", "--this-vault")
    assert vault.run("config", "host").stdout == "everywhere\n"


def test_a_setting_in_another_case_counts_and_an_unknown_one_fails_lint(vault):
    vault.write(".doxa/config.yaml", "Format: 1\nCommit: Never\nstmaps: ledger\nroots: {a: /}\n")
    assert vault.json("add", "It runs.")["commit"] is None
    assert [problem["rule"] for problem in vault.items("lint", code=1)] == ["unknown-setting"] * 2
