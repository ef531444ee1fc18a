"""The audit as a gate: only a change, output for CI, the pre-commit hook and the GitHub Action."""

import json
import re
import shutil
import subprocess
import sys
from pathlib import Path
from urllib.parse import unquote

import pytest
import yaml
from conftest import BUILD, PROJECT

BODY = "".join(f"print('line {number}')\n" for number in range(10))
NOTE = "- The reader is `src/io.py`.\n- The cache is `src/cache.py`.\n"
PRE_COMMIT = Path(sys.executable).with_name("pre-commit")


@pytest.fixture
def stale(project):
    """Line 2 of its CLAUDE.md has been false for one commit."""
    project.write("src/io.py", BODY)
    project.write("src/cache.py", "cache = {}\n")
    project.write("CLAUDE.md", NOTE)
    project.commit()
    project.git("rm", "-q", "src/cache.py")
    project.commit()
    return project


def dead_lines(folder, *arguments):
    result = folder.run("audit", "--json", *arguments, code=None)
    lines = [item["line"] for item in json.loads(result.stdout)["items"] if item["level"] == "dead"]
    assert result.returncode == (1 if lines else 0), result.stderr
    return lines


def with_doxa(folder, *command, **env):
    env = folder.environment(PATH=f"{BUILD}:{folder.env['PATH']}", **env)
    return subprocess.run(command, cwd=folder.path, env=env, capture_output=True, text=True)


def test_since_blames_only_the_change(stale):
    assert dead_lines(stale) == [2]
    assert dead_lines(stale, "--since", "HEAD") == []
    assert dead_lines(stale, "--since", "HEAD~") == [2]
    (stale.path / "src/io.py").unlink()
    assert dead_lines(stale, "--since", "HEAD") == [1]


def test_since_a_branch_means_since_leaving_it(stale):
    stale.git("switch", "-qc", "topic")
    stale.git("switch", "-q", "main")
    stale.write("src/cache.py", "cache = {}\n")
    stale.commit()
    stale.git("switch", "-q", "topic")
    assert dead_lines(stale, "--since", "main") == []


def test_staged_reads_the_index_and_not_the_files(stale):
    (stale.path / "src/io.py").unlink()
    assert dead_lines(stale, "--staged") == []
    stale.git("add", "--all")
    stale.write("CLAUDE.md", "Mended, but not staged.\n")
    assert dead_lines(stale, "--staged") == [1]
    stale.git("add", "--all")
    assert dead_lines(stale, "--staged") == []


def test_bad_flags_are_named(stale):
    assert "nowhere" in stale.refuse("audit", "--since", "nowhere")
    assert "--since" in stale.refuse("audit", "--since=--output=x")
    assert "xml" in stale.refuse("audit", "--format", "xml")


def test_annotations_keep_a_name_as_text(stale):
    odd = "a,b:100%/CLAUDE.md"
    stale.write(odd, "The reader is `src/io.py`.\n")
    stale.commit()
    stale.git("mv", "src/io.py", "src/reader.py")
    stale.commit()
    output = stale.run("audit", "a,b:100%", "--format", "github", code=1).stdout
    [(properties, message)] = re.findall(r"^::error (.*?)::(.*)", output, re.M)
    given = {key: unquote(value) for key, value in re.findall(r"(\w+)=([^,]*)", properties)}
    assert (given["file"], given["line"], given["col"]) == (odd, "1", "16")
    assert "It should read: The reader is `src/reader.py`." in message


def test_a_sarif_fix_gives_what_fix_does(stale):
    stale.write("CLAUDE.md", "\ufeff# Über\r\n\r\n- The 🐍 reader is `src/io.py`.\r\n")
    stale.commit()
    stale.git("mv", "src/io.py", "src/reader.py")
    stale.commit()
    [run] = json.loads(stale.run("audit", "--format", "sarif", code=1).stdout)["runs"]
    [result] = run["results"]
    assert (result["ruleId"], result["level"]) == ("path", "error")
    [replacement] = result["fixes"][0]["artifactChanges"][0]["replacements"]
    region, lines = replacement["deletedRegion"], stale.read("CLAUDE.md").splitlines(keepends=True)
    line = lines[region["startLine"] - 1]
    before, after = line[: region["startColumn"] - 1], line[region["endColumn"] - 1 :]
    lines[region["startLine"] - 1] = before + replacement["insertedContent"]["text"] + after
    stale.run("audit", "--fix")
    assert stale.read("CLAUDE.md") == "".join(lines)
    assert "src/reader.py" in lines[2]


@pytest.mark.skipif(not PRE_COMMIT.exists(), reason="pre-commit is not installed")
def test_pre_commit_refuses_only_the_commit_that_breaks_a_line(stale, make_folder):
    hooks = make_folder("hooks")
    hooks.git("init", "-q")
    shutil.copy(PROJECT / ".pre-commit-hooks.yaml", hooks.path)
    hooks.commit()
    source = {"repo": str(hooks.path), "rev": hooks.git("rev-parse", "HEAD").strip()}
    config = {"repos": [{**source, "hooks": [{"id": "doxa-audit"}]}]}
    stale.write(".pre-commit-config.yaml", json.dumps(config))
    assert with_doxa(stale, PRE_COMMIT, "install").returncode == 0
    stale.git("add", "--all")
    assert with_doxa(stale, "git", "commit", "-m", "Harmless").returncode == 0
    stale.git("rm", "-q", "src/io.py")
    refused = with_doxa(stale, "git", "commit", "-m", "Breaks a line")
    assert refused.returncode == 1
    assert "CLAUDE.md:1: dead: src/io.py" in refused.stderr


def run_action(origin, runner, commit, **event):
    """Checks one commit out as actions/checkout does, and runs the Action's audit step."""
    runner.git("init", "-q")
    runner.git("remote", "add", "origin", f"file://{origin.path}")
    runner.git("fetch", "-q", "--depth=1", "origin", commit)
    runner.git("checkout", "-q", "--detach", "FETCH_HEAD")
    steps = yaml.safe_load((PROJECT / "action.yml").read_text())["runs"]["steps"]
    [step] = [step for step in steps if step.get("id") == "audit"]
    outputs = runner.path.parent / "outputs"
    env = dict.fromkeys(step["env"], "") | event
    env.update(GITHUB_ACTION_PATH=str(PROJECT), GITHUB_OUTPUT=str(outputs))
    result = with_doxa(runner, "bash", "-ec", step["run"], RUNNER_TEMP=str(outputs.parent), **env)
    lines = [int(line) for line in re.findall(r"^::error .*?line=(\d+)", result.stdout, re.M)]
    sarif = json.loads(Path(outputs.read_text().strip().removeprefix("sarif=")).read_text())
    assert len(sarif["runs"][0]["results"]) == len(lines), result.stdout + result.stderr
    assert result.returncode == (1 if lines else 0), result.stderr
    return lines


@pytest.mark.parametrize("event", ["merge", "branch", "push", "schedule"])
def test_the_action_finds_its_base_in_a_shallow_checkout(stale, make_folder, event):
    def head():
        return stale.git("rev-parse", "HEAD").strip()

    fork = head()
    stale.git("switch", "-qc", "topic")
    stale.git("rm", "-q", "src/io.py")
    stale.commit()
    branch = head()
    stale.git("switch", "-q", "main")
    stale.write("README", "Meanwhile.\n")
    stale.commit()
    target = head()
    stale.git("merge", "-q", "--no-ff", "--no-edit", "topic")
    merge = head()
    commit, env, expected = {
        "merge": (merge, {"PULL_REQUEST_BASE": fork, "GITHUB_SHA": merge}, [1]),
        "branch": (branch, {"PULL_REQUEST_BASE": target, "GITHUB_SHA": merge}, [1]),
        "push": (target, {"PUSH_BASE": fork}, []),
        "schedule": (merge, {}, [1, 2]),
    }[event]
    assert run_action(stale, make_folder("runner"), commit, **env) == expected


def test_staged_sees_what_commit_all_is_about_to_commit(stale):
    hook = stale.write(".git/hooks/pre-commit", "#!/bin/sh\nexec doxa audit --staged\n")
    hook.chmod(0o755)
    (stale.path / "src/io.py").unlink()
    assert with_doxa(stale, "git", "commit", "-am", "Breaks a line").returncode == 1
    stale.write("CLAUDE.md", "Mended.\n")
    assert with_doxa(stale, "git", "commit", "-am", "Mends it too").returncode == 0
