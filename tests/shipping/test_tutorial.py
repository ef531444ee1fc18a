"""The examples of the tutorial and the README are run as they are written."""

import re
import subprocess

from conftest import BUILD, PROJECT

TUTORIAL = PROJECT / "man" / "doxa-tutorial.7.md"
DIVIDER = "-- next command --"
GIT_USER = {
    f"GIT_{role}_{field}": value
    for role in ("AUTHOR", "COMMITTER")
    for field, value in (("NAME", "reader"), ("EMAIL", "reader@localhost"))
}


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text(), re.S | re.M)


def run_script(folder, script):
    """Runs it in the home folder, with doxa on the path, and stops at the first failure."""
    home = folder.env["HOME"]
    result = subprocess.run(
        ["sh", "-ec", script],
        cwd=home,
        env={**folder.env, **GIT_USER, "PATH": f"{BUILD}:{folder.env['PATH']}"},
        stdin=subprocess.DEVNULL,
        capture_output=True,
        text=True,
    )
    assert result.returncode == 0, result.stdout + result.stderr
    return result.stdout.replace(home, "~")


def pattern_of(shown):
    """A line of `…` stands for any lines, and a commit's id for any other."""
    lines = [
        r"(?:.*\n)*?" if line == "…" else re.escape(line) + "\n" for line in shown.splitlines()
    ]
    return re.sub(r"\b[0-9a-f]{8}\b", "[0-9a-f]{8}", "".join(lines))


def test_the_tutorial_shows_what_its_commands_print(folder):
    steps = re.findall(
        r"^\$ ((?:.*\\\n)*.*)\n((?:(?!\$ ).*\n)*)", "".join(blocks(TUTORIAL, "console")), re.M
    )
    printed = run_script(folder, "".join(f"{command}\necho '{DIVIDER}'\n" for command, _ in steps))
    outputs = printed.split(DIVIDER + "\n")[:-1]
    assert len(steps) > 15
    for (command, shown), output in zip(steps, outputs, strict=True):
        assert re.fullmatch(pattern_of(shown), output), f"{command} printed:\n{output}"


def test_the_readme_leads_from_nothing_to_a_search(folder, tmp_path):
    (example,) = (block for block in blocks(PROJECT / "README.md", "sh") if "doxa init" in block)
    crontab = tmp_path / "bin" / "crontab"
    crontab.parent.mkdir()
    crontab.write_text('#!/bin/sh\n[ "$1" = -l ] || cat >"$HOME/crontab"\n')
    crontab.chmod(0o755)
    printed = run_script(folder, f"PATH={crontab.parent}:$PATH\n{example}")
    assert printed.count("claimed today, unchecked") == 2
    assert " decay " in (tmp_path / "home" / "crontab").read_text()
    assert "doxa" in (tmp_path / "home" / ".claude" / "settings.json").read_text()
