"""What a newcomer is told to do next, at the places where the manual alone was not enough."""


def test_a_code_repository_is_told_to_connect_an_agent(project):
    project.write("CLAUDE.md", "- The server starts in `src/main.py`.\n")
    project.commit()
    assert "Next, in that folder: doxa setup claude-code" in project.run("init").stdout


def test_a_pinned_vault_is_told_that_it_needs_a_root(vault, project):
    said = vault.run("setup", "claude-code", "--pin").stdout
    assert "doxa config --this-vault roots.NAME DIR" in said
    assert "--adopt" not in said
    assert "learn from all your conversations" in said

    vault.run("config", "--this-vault", "roots.app", project.path)
    assert "roots.NAME" not in vault.run("setup", "claude-code", "--pin").stdout


def test_add_says_how_to_run_a_new_check(vault, project):
    vault.run("config", "--this-vault", "roots.app", project.path)
    check = "{file: config/api.yaml, key: port, equals: 8443}"
    said = vault.run("add", "The API listens on port 8443.", "--check", check).stdout
    command = said.split("has not run yet; 'doxa ")[1].split("'")[0]
    assert vault.run(*command.split()).stdout.startswith("pass")
    assert "not run yet" not in vault.run("add", "Deploys happen on Tuesdays.").stdout


def test_a_machine_without_cron_is_told_its_choices(vault, tmp_path):
    said = vault.refuse("cron", "--install", code=3, env={"PATH": str(tmp_path)})
    assert "no 'crontab' on the PATH; install cron, or add --systemd" in said


def test_a_vault_that_arrives_by_pull_request_works_on_the_main_branch(project):
    project.git("branch", "--move", "main")
    project.git("switch", "--quiet", "--create", "add-doxa")
    project.write("CLAUDE.md", "- The server starts in `src/main.py`.\n")
    project.run("init")
    project.commit()
    project.git("switch", "--quiet", "main")
    project.git("merge", "--quiet", "add-doxa")
    assert project.json("decay")["skipped"] is None


def test_the_remotes_default_branch_is_the_main_one(project, make_folder):
    project.git("branch", "--move", "trunk")
    clone = make_folder("clone")
    clone.git("clone", "--quiet", str(project.path), ".")
    clone.git("switch", "--quiet", "--create", "main")
    clone.run("init", "--as", "code")
    assert clone.json("config", "branch")["value"] == "trunk"
