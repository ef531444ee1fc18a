import re
import subprocess

from conftest import BUILD, PROJECT


def demo(folder, *arguments):
    env = {**folder.env, "DOXA_BUILD": str(BUILD), "TMPDIR": str(folder.path.parent)}
    result = subprocess.run(
        [PROJECT / "scripts/demo", *arguments], env=env, capture_output=True, text=True
    )
    assert result.returncode == 0, result.stdout + result.stderr
    return result.stdout


def test_the_demo_renews_corrects_and_disputes(folder):
    output = demo(folder)
    folder.now = "2026-08-01"
    vault = re.search(r"The vault is in (.*), and", output)[1]
    claims = {item["text"]: item for item in folder.items("list", "--all", "-C", vault)}
    assert claims["The database has 3 migrations."]["verified_date"] == "2026-08-01"
    assert claims["The API listens on port 8443."]["status"] == "superseded"
    assert claims["The API listens on port 9000."]["witnessed"]
    assert claims["A backup job runs every night."]["disputed"]


def test_the_readme_shows_what_the_demo_prints(folder):
    shown = re.search(r"```console\n(.*?)```", (PROJECT / "README.md").read_text(), re.S)[1]
    printed = demo(folder).splitlines()
    assert [line for line in shown.splitlines() if line not in printed] == []


def test_the_demo_audits_a_repository_and_writes_nothing(project):
    project.write("CLAUDE.md", "The entry point is `src/main.py`.\n")
    project.commit()
    project.git("mv", "src/main.py", "src/serve.py")
    project.commit()
    assert "src/serve.py" in demo(project, project.path)
    assert project.git("status", "--porcelain", "--ignored") == ""
