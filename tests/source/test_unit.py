"""Runs each cmocka program of tests/unit/."""

import os
import subprocess

import pytest
from conftest import BUILD, PROJECT


@pytest.mark.every_case
@pytest.mark.parametrize("name", sorted(path.stem for path in PROJECT.glob("tests/unit/*.c")))
def test_unit_program(name, folder):
    given = {key: value for key, value in os.environ.items() if key == "DOXA_TEST_DATA"}
    result = subprocess.run(
        [BUILD / "unit" / name],
        cwd=PROJECT,
        env={**folder.env, **given},
        capture_output=True,
        text=True,
        errors="replace",
    )
    assert result.returncode == 0, result.stdout + result.stderr
