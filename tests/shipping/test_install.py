"""Each way of installing gives a doxa that does its job with nothing of the checkout."""

import html
import os
import re
import shutil
import subprocess
import tarfile

import pytest
from conftest import BUILD, PROJECT, SANITIZED

pytestmark = pytest.mark.skipif(SANITIZED, reason="the plain build is the one that is installed")
PAGES = sorted((PROJECT / "man").glob("*.md"))


def run(*command, **options):
    result = subprocess.run(command, capture_output=True, text=True, **options)
    assert result.returncode == 0, result.stdout + result.stderr
    return result


def make(*words, **options):
    built = [f"BUILD={os.path.relpath(BUILD, PROJECT)}", "--old-file=all"]
    return run("make", "--silent", "-C", PROJECT, *built, *words, **options).stdout


def need(program):
    if not shutil.which(program):
        pytest.skip(f"{program} is not installed")


def files_in(top):
    return sorted(path for path in top.rglob("*") if not path.is_dir())


def assert_does_the_main_job(programs, folder):
    env = {**folder.env, "DOXA_BUILD": str(programs), "TMPDIR": str(folder.path)}
    output = run(PROJECT / "scripts/demo", env=env).stdout
    assert "now: `SESSION_MINUTES` is 15." in output
    assert f"doxa is {programs}/doxa" in output


def test_install_and_uninstall_under_awkward_paths(folder, tmp_path):
    stage, prefix = tmp_path / "a stage", "/opt/o'doxa  (1)"
    neighbour = folder.write(f"{stage}{prefix}/bin/other", "")
    make("install", f"DESTDIR={stage}", f"PREFIX={prefix}", umask=0o077)
    installed = set(files_in(stage)) - {neighbour}
    assert len(installed) == len(PAGES) + 5
    assert all(path.stat().st_mode & path.parent.stat().st_mode & 0o004 for path in installed)
    assert_does_the_main_job(neighbour.parent, folder)
    make("uninstall", f"DESTDIR={stage}", f"PREFIX={prefix}")
    assert files_in(stage) == [neighbour]


def test_an_installed_doxa_may_be_moved_and_linked_to(folder, tmp_path):
    make("install", "PREFIX=~/first", env=folder.env)
    moved = (tmp_path / "home/first").rename(tmp_path / "second")
    link = tmp_path / "links/memory"
    link.parent.mkdir()
    link.symlink_to(moved / "bin/doxa")
    env = {**folder.env, "PATH": f"{link.parent}:{folder.env['PATH']}"}
    run("memory", "init", cwd=folder.path, env=env)
    folder.assert_clean()
    assert f"{moved}/bin/doxa " in run("memory", "cron", cwd=folder.path, env=env).stdout


def test_a_doxa_that_was_copied_alone_says_what_it_lacks(folder, tmp_path):
    alone = shutil.copy(BUILD / "doxa", tmp_path)
    result = subprocess.run([alone, "init"], cwd=folder.path, capture_output=True, text=True)
    assert result.returncode == 3
    assert "cannot run doxa-full" in result.stderr


def test_the_tarball_has_all_that_a_build_needs(tmp_path):
    def pack(source, into):
        return run("make", "--silent", "-C", source, f"BUILD={into}", "dist").stdout.strip()

    def plan(source):
        return run("make", "--silent", "--dry-run", "-C", source, f"BUILD={tmp_path}/plan").stdout

    first = pack(PROJECT, tmp_path / "first")
    run("tar", "-xf", first, "-C", tmp_path)
    [source] = tmp_path.glob("doxa-*")
    assert source.name.split("-")[1] == run(BUILD / "doxa", "--version").stdout.split()[1]
    assert not (source / ".git").exists()
    assert plan(source) == plan(PROJECT), "git does not know a file that the build uses"
    with tarfile.open(first) as one, tarfile.open(pack(source, tmp_path / "again")) as other:
        assert one.getnames() == other.getnames()


def test_the_package_names_what_it_needs_and_does_the_main_job(folder, tmp_path):
    need("dpkg-shlibdeps")
    package = run(PROJECT / "scripts/debian/pack", "1.2.3", BUILD, tmp_path).stdout.strip()
    depends = set(re.findall(r"[a-z][\w.-]+", run("dpkg-deb", "-f", package, "Depends").stdout))
    assert depends >= {"libcurl4", "git", "bubblewrap", "ca-certificates", "libsqlite3-0"}
    owners = {line.split()[1] for line in run("dpkg-deb", "-c", package).stdout.splitlines()}
    assert owners == {"root/root"}
    run("dpkg-deb", "-x", package, tmp_path / "root")
    run(
        "md5sum",
        "-c",
        input=run("dpkg-deb", "-I", package, "md5sums").stdout,
        cwd=tmp_path / "root",
    )
    assert_does_the_main_job(tmp_path / "root/usr/bin", folder)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)
def test_man_shows_a_page_as_a_browser_does(page):
    need("lexgrog")
    roff = BUILD / "man" / page.stem
    env = {"PATH": os.environ["PATH"], "LC_ALL": "C.UTF-8", "MANWIDTH": "80"}
    shown = run("man", "--warnings", "-l", roff, env=env)
    assert shown.stderr == ""
    assert f'"{page.stem[:-2]} - ' in run("lexgrog", roff).stdout
    plain = run("cmark-gfm", "-e", "table", "-t", "xml", page).stdout
    texts = re.findall(r"<(?:text|code|code_block) [^>]*>([^<]*)<", plain)[1:]
    everything = "".join(shown.stdout.split())
    words = {word for text in texts for word in html.unescape(text).split()}
    assert {word for word in words if word not in everything} == set()
    assert shown.stdout.count("`") == sum(text.count("`") for text in texts)


def test_a_package_that_the_system_does_not_offer_stops_nothing(folder):
    """Stand-ins play an Ubuntu that has nothing installed yet, and a user with sudo."""
    stand_ins = {
        "id": "echo 1000",
        "dpkg-query": "exit 1",
        "apt-cache": 'case $2 in chromium) echo "Candidate: (none)";; *) echo Candidate: 1;; esac',
        "sudo": 'echo "$*" >>asked',
    }
    for name, script in stand_ins.items():
        folder.write(f"bin/{name}", f"#!/bin/sh\n{script}\n").chmod(0o755)
    env = {"PATH": f"{folder.path}/bin:{os.environ['PATH']}"}
    result = run(PROJECT / "scripts/packages", "test", "browser", cwd=folder.path, env=env)
    assert "does not offer chromium" in result.stderr
    assert "libcmocka-dev" in folder.read("asked")
    assert "chromium" not in folder.read("asked")
