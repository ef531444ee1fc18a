"""Replays each harness's seeds, and every input that once made it fail."""

import subprocess

import pytest
from conftest import BUILD, PROJECT

INPUTS = PROJECT / "tests/fuzz/inputs"


@pytest.mark.every_case
@pytest.mark.parametrize("name", sorted(path.name for path in INPUTS.iterdir()))
def test_kept_inputs_hold_every_property(name, folder):
    inputs = sorted((INPUTS / name).iterdir())
    result = subprocess.run(
        [BUILD / "harness" / name, *inputs],
        env=folder.env,
        capture_output=True,
        text=True,
        errors="replace",
        timeout=300,
    )
    assert result.returncode == 0, result.stderr
    assert result.stderr.splitlines() == [str(path) for path in inputs]
