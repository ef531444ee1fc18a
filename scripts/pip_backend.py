"""Builds doxa for pip, pipx and uv (PEP 517), against this machine's own libraries."""

import os
import re
import runpy
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

PROJECT = Path(__file__).resolve().parent.parent


class UnsupportedOperation(Exception):
    """A name that PEP 517 gives."""


def build_sdist(sdist_directory: str, config_settings: object = None) -> str:
    raise UnsupportedOperation("'make dist' makes the tarball of the source")


def version() -> str:
    found = re.search(r'define DOXA_VERSION "(.*)"', (PROJECT / "src/cli/front.h").read_text())
    assert found
    return found[1]


def prepare_metadata_for_build_wheel(
    metadata_directory: str, config_settings: object = None
) -> str:
    """Without this, uv compiles doxa once just to learn its name."""
    folder = Path(metadata_directory, f"doxa-{version()}.dist-info")
    folder.mkdir()
    runpy.run_path(str(PROJECT / "scripts/wheel"))["write_metadata"](folder, version())
    return folder.name


def advice() -> str:
    """The checkout is a passing one, so the user cannot be sent to run its scripts."""
    found = re.search(r"^build='([^']*)'", (PROJECT / "scripts/packages").read_text(), re.MULTILINE)
    assert found
    return (
        "doxa is compiled from its source, and a tool or library for that is missing.\n"
        f"On Debian or Ubuntu, run this and try again:\n\n"
        f"    sudo apt-get install --no-install-recommends {' '.join(found[1].split())}\n"
    )


def can_build(build: str) -> bool:
    """The Makefile looks for the libraries before it does anything."""
    if not all(map(shutil.which, ["make", os.environ.get("CC", "cc").split()[0]])):
        return False
    trial = ["make", "--dry-run", f"BUILD={build}"]
    return subprocess.run(trial, cwd=PROJECT, stdout=subprocess.DEVNULL).returncode == 0


def build_wheel(
    wheel_directory: str, config_settings: object = None, metadata_directory: str | None = None
) -> str:
    """$DOXA_BUILD may name a folder that holds an earlier build."""
    with tempfile.TemporaryDirectory() as scratch:
        build = os.environ.get("DOXA_BUILD", scratch)
        if not can_build(build):
            sys.exit(advice())
        flags = os.environ.get("CFLAGS", "-O2")
        make = ["make", "--silent", f"-j{os.cpu_count() or 1}", f"BUILD={build}", f"CFLAGS={flags}"]
        subprocess.run(make, cwd=PROJECT, check=True)
        pack = [sys.executable, "scripts/wheel", "--local", version(), build, wheel_directory]
        return Path(subprocess.check_output(pack, cwd=PROJECT, text=True).strip()).name
