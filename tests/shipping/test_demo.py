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


def test_the_demo_finds_corrects_and_measures(folder):
    output = demo(folder)
    assert "dead: make lint" in output
    assert "It should read: `SESSION_MINUTES` is 15." in output
    folder.now = "2026-08-01"
    vault = re.search(r"The project is in (.*), and", output)[1]
    claims = {item["text"]: item for item in folder.items("list", "--all", "-C", vault)}
    assert claims["`SESSION_MINUTES` is 30."]["status"] == "superseded"
    for text in "`SESSION_MINUTES` is 15.", "`MAX_BASKET_ITEMS` is 200.", "Requires Python 3.11+.":
        assert claims[text]["witnessed"]
    assert claims["`price_basket` is in `shop/basket.py`."]["witnessed"]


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
