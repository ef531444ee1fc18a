"""Reaching the remote, what sync refuses, and the merge driver."""

import os
import shutil
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor

import pytest
from conftest import DOXA
from sync_support import Clones, edit, meet

OPS = "- Backups run at 02:00.\n- Logs are kept for 30 days.\n"


@pytest.fixture
def clones(make_folder):
    return Clones(make_folder)


def script(folder, name, text):
    path = folder.write(name, f"#!/bin/sh\n{text}\n")
    path.chmod(0o755)
    return path


def stamp_neighbours(laptop, server):
    laptop.run("stamp", "ops.md:1", "measured", "--evidence", "crontab:3")
    server.run("stamp", "ops.md:2", "inferred")


def stamps(vault):
    return [item["verified"] for item in vault.items("list", "--path", "ops.md")]


def test_the_first_push_a_fresh_clone_and_a_dry_run(clones, vault):
    assert "git remote add" in vault.refuse("sync")
    assert "sync" not in [job["name"] for job in vault.json("status")["jobs"]]
    vault.git("remote", "add", "home", clones.remote.path)
    assert "name one of: home" in vault.refuse("sync", "origin")
    vault.write("typed.md", "This was typed.\n")
    report = vault.json("sync")
    assert (report["remote"], report["pulled"], report["pushed"]) == ("home", 0, 2)
    assert vault.git("rev-parse", "--abbrev-ref", "@{upstream}") == "home/main\n"

    server = clones.clone()
    assert server.run("sync").stdout == "Already in step with origin/main.\n"
    path = server.add("The queue is NATS.")["path"]
    server.run("sync")
    vault.add("The cache is Redis.")
    before = vault.snapshot(), vault.git("rev-parse", "HEAD"), clones.remote.commits()
    planned = vault.json("sync", "--dry-run")
    assert "+The queue is NATS." in planned.pop("diff")
    assert before == (vault.snapshot(), vault.git("rev-parse", "HEAD"), clones.remote.commits())
    assert vault.json("sync") == {**planned, "commit": vault.git("rev-parse", "HEAD").strip()}
    assert planned["changed"] == [path]
    vault.assert_clean()


def test_it_merges_again_when_another_clone_pushes_first(clones):
    laptop, server = clones.pair({"ops.md": OPS})
    stamp_neighbours(laptop, server)
    script(laptop, ".git/hooks/pre-push", f'rm "$0"; "{DOXA}" -C "{server.path}" sync')
    assert laptop.json("sync")["merged"]
    assert stamps(laptop) == ["measured", "inferred"]


def test_clones_and_twins_may_sync_at_once(clones):
    vaults = [clones.first({"ops.md": OPS}), clones.clone("b"), clones.clone("c")]
    for vault in vaults:
        vault.add(f"Seen from {vault.path.name}.", "--to", "ops.md")
    with ThreadPoolExecutor(6) as pool:
        list(pool.map(lambda vault: vault.run("sync"), vaults * 2))
    meet(*vaults)
    assert len(vaults[0].texts("list", "--path", "ops.md")) == 5


def test_a_remote_that_says_no_is_quoted(clones):
    laptop = clones.first()
    script(clones.remote, "hooks/pre-receive", "echo over quota >&2; exit 1")
    laptop.add("The queue is NATS.")
    assert "cannot push to origin: remote: over quota" in laptop.refuse("sync", code=3)
    shutil.rmtree(clones.remote.path)
    assert "cannot fetch from origin" in laptop.refuse("sync", code=3)


def over_ssh(vault, folder, text):
    """Has git run this script in the place of ssh."""
    vault.git("remote", "set-url", "origin", "host.invalid:memory.git")
    vault.git("config", "ssh.variant", "simple")
    vault.git("config", "core.sshCommand", script(folder, "ssh", text))


def test_a_stalled_remote_times_out_and_holds_up_no_write(clones, folder):
    laptop = clones.first()
    # The write is made while sync waits for this very script.
    write = f'"{DOXA}" -C "{laptop.path}" add "Written meanwhile." >/dev/null'
    over_ssh(laptop, folder, f"{write}; echo Connection closed >&2; exit 255")
    assert "Connection closed" in laptop.run("sync", code=3).stderr
    assert "Written meanwhile." in laptop.texts("list")

    over_ssh(laptop, folder, "exec sleep 1000")
    started = time.monotonic()
    assert "raise --timeout" in laptop.refuse("sync", "--timeout", 1, code=3)
    assert time.monotonic() - started < 200


def test_nothing_can_prompt_when_nobody_is_there(clones, folder):
    laptop = clones.first()
    terminal = "(: </dev/tty) 2>/dev/null && echo terminal"
    over_ssh(
        laptop, folder, f'echo "<$( {terminal})> $GIT_TERMINAL_PROMPT $SSH_ASKPASS_REQUIRE" >&2'
    )
    leader, follower = os.openpty()
    name = os.ttyname(follower)
    # It has a terminal of its own, as the child of an agent does.
    result = subprocess.run(
        ["sh", "-c", f': <{name}; {terminal}; exec "{DOXA}" sync'],
        cwd=laptop.path,
        env=laptop.environment(),
        stdin=subprocess.DEVNULL,
        capture_output=True,
        text=True,
        start_new_session=True,
    )
    os.close(leader)
    os.close(follower)
    assert (result.returncode, result.stdout) == (3, "terminal\n")
    assert "<> 0 never" in result.stderr


def test_strangers_are_joined_only_when_asked(clones, vault):
    laptop = clones.first({"ops.md": OPS})
    vault.write("ops.md", OPS + "- The cache is Redis.\n")
    vault.commit()
    vault.git("checkout", "--quiet", "--orphan", "master")
    vault.commit("Another start")
    vault.git("remote", "add", "origin", clones.remote.path)
    assert "the vault's branch is main" in vault.refuse("sync", code=3)
    vault.run("config", "branch", "master")
    assert "no branch 'master', but has main" in vault.refuse("sync")
    vault.git("branch", "-M", "main")
    vault.run("config", "branch", "main")
    assert "no history in common" in vault.refuse("sync", code=3)
    vault.run("sync", "--join")
    meet(laptop, vault)
    assert laptop.read("ops.md") == OPS + "- The cache is Redis.\n"


def test_a_cleaned_history_is_not_brought_back(clones):
    laptop = clones.first()
    laptop.add("Something private.")
    laptop.run("sync")
    server = clones.clone()
    laptop.git("reset", "--quiet", "--hard", "HEAD~")
    laptop.add("Something public.")
    assert "git push --force" in laptop.refuse("sync", code=3)
    laptop.git("push", "--quiet", "--force")
    laptop.run("sync")
    for _ in range(2):
        assert "clone it afresh" in server.refuse("sync", code=3)
    assert "private" not in clones.remote.git("log", "--patch")


def test_a_partial_clone_fetches_what_it_merges(clones, make_folder):
    laptop, server = clones.first({"ops.md": OPS}), make_folder("server")
    server.forgive_libgit2s_leak()
    clones.remote.git("config", "uploadpack.allowFilter", "true")
    server.git("clone", "--quiet", "--filter=blob:none", clones.remote.path.as_uri(), ".")
    stamp_neighbours(laptop, server)
    laptop.write("hosts.txt", "db7\n")
    laptop.commit()
    meet(laptop, server)
    assert stamps(server) == ["measured", "inferred"]


def test_a_newer_format_is_not_let_in(clones):
    laptop, server = clones.pair()
    edit(laptop, ".doxa/config.yaml", "format: 2", "format: 3")
    laptop.commit()
    laptop.git("push", "--quiet")
    message = server.refuse("sync", code=3)
    assert "origin" in message and "format 3" in message and "upgrade doxa" in message


def test_files_that_are_not_notes_come_in_but_overwrite_nothing(clones):
    laptop, server = clones.pair({"ops.md": OPS, "old/gone.md": "Soon gone.\n"})
    script(laptop, "run.sh", "true")
    laptop.write("plan.png", b"\x89PNG\x00\x01")
    (laptop.path / "CLAUDE.md").symlink_to("ops.md")
    laptop.git("rm", "--quiet", "old/gone.md")
    laptop.commit()
    laptop.run("sync")

    server.write("plan.png", b"\x00mine")
    assert "plan.png is not in git, and would be overwritten" in server.refuse("sync", code=3)
    server.git("add", "plan.png")
    (server.path / "plan.png").unlink()
    assert "plan.png has staged changes" in server.refuse("sync", code=3)
    server.git("reset", "--quiet")
    server.write("unrelated.txt", "stays")
    server.git("add", "unrelated.txt")
    server.run("sync")
    assert server.git("status", "--porcelain") == "A  unrelated.txt\n"
    assert os.readlink(server.path / "CLAUDE.md") == "ops.md"
    assert os.access(server.path / "run.sh", os.X_OK)
    assert not (server.path / "old").exists()


def test_a_commit_cannot_write_into_gits_own_folder(clones):
    laptop, server = clones.pair()

    def store(*arguments, text):
        command = ["git", "-C", laptop.path, *arguments]
        return subprocess.check_output(command, input=text, text=True, env=laptop.env).strip()

    blob = store("hash-object", "-w", "--stdin", text="planted\n")
    inner = store("mktree", text=f"100644 blob {blob}\tplanted\n")
    tree = store("mktree", text=laptop.git("ls-tree", "HEAD") + f"040000 tree {inner}\t.git\n")
    commit = laptop.git("commit-tree", "-p", "HEAD", "-m", "Plant", tree).strip()
    laptop.git("push", "--quiet", "origin", f"{commit}:main")
    assert "not allowed" in server.refuse("sync", code=3)
    assert not (server.path / ".git/planted").exists()


def test_code_is_never_pushed(clones, project, make_folder):
    notes = make_folder("project/notes")
    notes.run("init")
    project.git("remote", "add", "origin", clones.remote.path)
    assert "which is not the vault's" in notes.refuse("sync")
    project.git("push", "--quiet", "origin", "main")
    other = clones.clone()
    other.write("src/main.py", "print('theirs')\n")
    other.commit()
    other.git("push", "--quiet")

    notes.add("The queue is NATS.")
    project.write("config/api.yaml", "port: 1\n")
    assert notes.json("sync")["merged"]
    assert project.git("status", "--porcelain") == " M config/api.yaml\n"
    assert project.read("src/main.py") == "print('theirs')\n"
    project.commit("Work in progress")
    assert "config/api.yaml, which is not the vault's" in notes.refuse("sync")
    assert "in progress" not in clones.remote.git("log")

    notes.run("config", "commit", "never")
    assert "commit: never" in notes.refuse("sync")
    assert "commit: never" in notes.refuse("cron", "--sync")


def test_filters_line_ends_and_signing_apply_to_a_merge(clones, folder):
    rot13 = "tr a-zA-Z n-za-mN-ZA-M"
    signer = (
        "cat >/dev/null; echo '\n[GNUPG:] SIG_CREATED ' >&2; echo '-----BEGIN PGP SIGNATURE-----'"
    )
    for key, value in [("filter.rot.clean", rot13), ("filter.rot.smudge", rot13)]:
        folder.git("config", "--global", key, value)
    laptop = clones.first({"ops.md": OPS, "dos.md": OPS, ".gitattributes": "ops.md filter=rot\n"})
    laptop.commit()
    laptop.run("sync")
    server = clones.make_folder("server")
    server.git("clone", "--quiet", "-c", "core.autocrlf=true", clones.remote.path, ".")
    server.git("config", "commit.gpgsign", "true")
    server.git("config", "gpg.program", script(folder, "sign", signer))
    stamp_neighbours(laptop, server)
    laptop.add("From the laptop.", "--to", "dos.md")
    server.add("From the server.", "--to", "dos.md")
    laptop.run("sync")
    server.git("config", "merge.verifySignatures", "true")
    assert "no good signature" in server.refuse("sync", code=3)
    server.git("config", "merge.verifySignatures", "false")
    server.run("sync")

    assert stamps(server) == ["measured", "inferred"]
    assert server.read("dos.md").count("\r\n") == 4
    assert "gpgsig" in server.git("cat-file", "commit", "HEAD")
    assert clones.remote.git("show", "HEAD:ops.md").startswith("- Onpxhcf eha")
    assert server.git("status", "--porcelain") == ""
    laptop.run("sync")
    assert laptop.read("dos.md") == server.read("dos.md").replace("\r", "")


def test_cron_syncs_only_when_asked(clones):
    laptop = clones.first()
    assert " sync" not in laptop.run("cron").stdout
    line = laptop.run("cron", "--sync", "--at", "03:10").stdout.splitlines()[-1]
    assert line.startswith("40 * * * * ")
    laptop.add("The queue is NATS.")
    subprocess.run(
        ["sh", "-c", line.split(" ", 5)[5]], env={"HOME": laptop.env["HOME"]}, check=True
    )
    assert clones.remote.commits() == laptop.commits()
    assert (
        "OnCalendar=*-*-* *:40:00"
        in laptop.run("cron", "--sync", "--systemd", "--at", "3:10").stdout
    )


def pull(vault, how="--no-rebase"):
    return subprocess.run(
        ["git", "pull", "--no-edit", how] if how == "--no-rebase" else ["git", "pull", how],
        cwd=vault.path,
        env=vault.environment(),
        capture_output=True,
        text=True,
    )


@pytest.mark.parametrize("how", ["--no-rebase", "--rebase"])
def test_git_pull_merges_as_sync_does(clones, how):
    laptop, server = clones.pair({"ops.md": OPS + "- The cache is Redis.\n"})
    stamp_neighbours(laptop, server)
    laptop.run("supersede", "ops.md:3", "The cache is gone.")
    server.run("supersede", "ops.md:3", "We use Valkey.")
    server.git("push", "--quiet")
    result = pull(laptop, how)
    assert result.returncode == 0, result.stdout + result.stderr
    assert stamps(laptop) == ["measured", "inferred", "claimed", "claimed"]
    laptop.run("commit")
    assert len(laptop.items("list", "--status", "contested")) == 2
    laptop.run("lint")
    laptop.assert_clean()


def test_the_driver_takes_any_file_name(clones):
    name = "-it's $odd 100%.MD"
    laptop, server = clones.pair({name: OPS})
    laptop.run("stamp", f"./{name}:1", "claimed")
    server.run("stamp", f"./{name}:2", "claimed")
    server.git("push", "--quiet")
    assert pull(laptop).returncode == 0
    assert laptop.read(name).count("<!-- doxa") == 2


def test_the_driver_marks_only_the_true_clash(clones):
    laptop, server = clones.pair({"ops.md": OPS + "- The cache is Redis.\n"})
    stamp_neighbours(laptop, server)
    edit(laptop, "ops.md", "Redis", "ours")
    edit(server, "ops.md", "Redis", "theirs")
    laptop.run("commit")
    server.run("sync")
    assert "both sides edited" in pull(laptop).stderr
    marked = "<<<<<<< ours\n- The cache is ours.\n=======\n- The cache is theirs.\n>>>>>>> theirs\n"
    assert laptop.read("ops.md").endswith(f"}} -->\n{marked}")
    assert "merge is under way" in laptop.refuse("sync", code=3)
    edit(laptop, "ops.md", marked, "- The cache is agreed.\n")
    laptop.commit("Settle it")
    meet(laptop, server)


def test_git_works_as_before_once_doxa_is_gone(clones):
    laptop, server = clones.pair({"ops.md": OPS + "\n# More\n\nOne.\n\nTwo.\n"})
    assert "doxa" not in server.read(".git/config")
    edit(laptop, ".git/config", str(DOXA), "/nowhere/doxa")
    laptop.env["PATH"] = os.path.dirname(shutil.which("git")) + ":/bin"
    for vault, old in [(laptop, "02:00"), (server, "Two")]:
        edit(vault, "ops.md", old, f"{old}!")
        vault.run("source", "add", vault.path.name)
        vault.run("commit")
    server.git("push", "--quiet")
    result = pull(laptop)
    assert (result.returncode, "nowhere" in result.stderr) == (0, False), result.stderr
    assert laptop.read("ops.md").count("!") == 2
    assert laptop.read(".doxa/ledger/vault.jsonl").count("\n") == 2


def test_the_driver_keeps_to_the_vaults_files_and_can_be_removed(project):
    project.write("CLAUDE.md", OPS)
    project.write(".git/info/attributes", "*.bin binary\n")
    project.run("init")

    def driver_of(path):
        return project.git("check-attr", "merge", path).split()[-1]

    assert driver_of("CLAUDE.md") == "unspecified"
    project.run("driver", "install")
    assert [driver_of(path) for path in ["CLAUDE.md", "README.md", ".doxa/ledger/vault.jsonl"]] == [
        "doxa", "unspecified", "doxa-ledger",
    ]  # fmt: skip
    project.run("driver", "remove")
    assert project.read(".git/info/attributes") == "*.bin binary\n"
    assert "merge.doxa" not in project.git("config", "--list")
