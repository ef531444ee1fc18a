"""The wheel: pip installs it, and it runs on the libraries that it brings."""

import os
import re
import shutil
import subprocess
import sys

import pytest
from conftest import BUILD, PROJECT, SANITIZED


def run(*command, **options):
    result = subprocess.run(command, capture_output=True, text=True, **options)
    assert result.returncode == 0, result.stdout + result.stderr
    return result


@pytest.mark.skipif(SANITIZED, reason="the sanitizers' libraries are not shipped")
@pytest.mark.skipif(not all(map(shutil.which, ["patchelf", "dpkg"])), reason="needs patchelf")
def test_pip_installs_a_doxa_that_brings_its_own_libraries(folder, tmp_path):
    packed = subprocess.run(
        [PROJECT / "scripts/wheel", "1.2.3", BUILD, tmp_path], capture_output=True, text=True
    )
    if "needs glibc" in packed.stderr:
        pytest.skip(packed.stderr)
    assert re.search(r"doxa-1\.2\.3-py3-none-manylinux_2_\d+_\w+\.whl$", packed.stdout), packed
    prefix = tmp_path / "a venv"
    run(sys.executable, "-m", "venv", "--without-pip", prefix)
    pip = sys.executable, "-m", "pip", "--python", prefix / "bin/python"
    run(*pip, "install", "--no-index", packed.stdout.strip())
    linked = tmp_path / "doxa"
    linked.symlink_to(prefix / "bin/doxa")

    def doxa(*arguments, **env):
        return run(linked, *arguments, cwd=folder.path, env=folder.environment(**env))

    doxa("init")
    trace = doxa("add", "The API listens on port 8443.", LD_DEBUG="libs").stderr
    assert "8443" in doxa("search", "--keyword", "port").stdout
    for library in "libsqlite3", "libgit2", "libz":
        assert re.search(rf"calling init: {prefix}/\S*/{library}\.so", trace), library
    assert (prefix / "share/man/man1/doxa.1").exists()
    assert list(prefix.rglob("doxa-1.2.3.dist-info/licenses/libgit2*.txt"))


def pip_install_the_source(prefix, **env):
    """As from a git URL, but for the cloning, and with the build that is there."""
    run(sys.executable, "-m", "venv", "--without-pip", prefix)
    pip = sys.executable, "-m", "pip", "--python", prefix / "bin/python"
    return subprocess.run(
        [*pip, "install", "--no-index", "--no-cache-dir", PROJECT],
        env=os.environ | {"DOXA_BUILD": os.path.relpath(BUILD, PROJECT), **env},
        capture_output=True,
        text=True,
    )


@pytest.mark.skipif(BUILD != PROJECT / "build", reason="pip makes the plain build")
def test_pip_installs_from_the_source(folder, tmp_path):
    result = pip_install_the_source(tmp_path / "venv")
    assert result.returncode == 0, result.stdout + result.stderr
    for arguments in ["init"], ["add", "The API listens on port 8443."]:
        run(tmp_path / "venv/bin/doxa", *arguments, cwd=folder.path, env=folder.environment())
    assert folder.commits() == 2


def test_pip_says_which_packages_the_source_needs(tmp_path):
    result = pip_install_the_source(tmp_path / "venv", PKG_CONFIG_LIBDIR=str(tmp_path))
    assert result.returncode and re.search(r"apt-get install .* libgit2-dev", result.stderr)
