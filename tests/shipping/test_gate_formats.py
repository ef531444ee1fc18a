"""The Action and the SARIF, held against actionlint and the standard's own schema."""

import json
import os
import re
import shutil
import subprocess
from pathlib import Path

import jsonschema
import pytest
import yaml
from conftest import PROJECT


@pytest.mark.skipif(not shutil.which("actionlint"), reason="actionlint is not installed")
def test_actionlint_passes_the_manuals_workflow(project):
    """It uses the Action by path, since only then does actionlint read the Action's inputs."""
    page = (PROJECT / "man/doxa-audit.1.md").read_text()
    [text] = [block for block in re.findall(r"```yaml\n(.*?)```", page, re.S) if "jobs:" in block]
    action = (PROJECT / "action.yml").read_text()
    project.write("gate/action.yml", action)

    def lint(inputs):
        step = rf"\1- uses: ./gate\n\1  with: {json.dumps(inputs)}"
        workflow, count = re.subn(r"( *)- uses: \S+/doxa@\S+", step, text)
        assert count == 1
        project.write(".github/workflows/memory.yml", workflow)
        return subprocess.run(["actionlint"], cwd=project.path, capture_output=True, text=True)

    result = lint({name: "x" for name in yaml.safe_load(action)["inputs"]})
    assert result.returncode == 0, result.stdout + result.stderr
    assert "no-such-input" in lint({"no-such-input": "x"}).stdout


def test_the_sarif_fits_its_schema(project):
    """The schema is in sarif-2.1/schema/ of github.com/oasis-tcs/sarif-spec; see also .ci/run."""
    schema = Path(os.environ.get("DOXA_SARIF_SCHEMA", ""))
    if not schema.is_file():
        pytest.skip("$DOXA_SARIF_SCHEMA names no file")
    project.write("src/cache.py", "MAX_ITEMS = 5\n")
    note = "- It starts in `src/main.py`.\n- The cache is `src/cache.py`.\n"
    project.write("dö cs/CLAUDE.md", note)
    project.write("CLAUDE.md", note)
    project.commit()
    clean = json.loads(project.run("audit", "--format", "sarif").stdout)
    project.git("mv", "src/main.py", "src/start.py")
    project.git("rm", "--quiet", "src/cache.py")
    project.commit()
    found = json.loads(project.run("audit", "--format", "sarif", code=1).stdout)
    assert {"fixes" in result for result in found["runs"][0]["results"]} == {True, False}
    for log in clean, found:
        jsonschema.validate(log, json.loads(schema.read_text()))
