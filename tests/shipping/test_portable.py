"""What only Linux has stays behind its seams. These run on `make PORTABLE=1`."""

import json
import re
import subprocess

import pytest
from conftest import BUILD

pytestmark = pytest.mark.skipif("portable" not in BUILD.parts, reason="not the portable build")

LINUX_ONLY = (
    r"accept4|close_range|closefrom|dup3|epoll_\w+|eventfd|execvpe|fallocate|getauxval|getrandom"
    r"|inotify_\w+|malloc_trim|memfd_create|mempcpy|memrchr|mremap|pipe2|posix_fa\w+|ppoll|prctl"
    r"|qsort_r|rawmemchr|renameat2|sched_[gs]etaffinity|seccomp_\w+|secure_getenv|sendfile"
    r"|signalfd|statx|strchrnul|sync_file_range|syncfs|syscall|timerfd_\w+"
)


def test_it_makes_no_call_that_only_linux_has():
    program = BUILD / "doxa-full"
    wanted = subprocess.run(["nm", "-u", program], capture_output=True, text=True).stdout
    assert " execve" in wanted
    assert re.findall(rf" ({LINUX_ONLY})\b", wanted) == []
    assert b"/proc/self" not in program.read_bytes()


def test_without_libseccomp_a_command_is_refused(vault, folder):
    vault.add("It can be touched.", "--check", json.dumps({"run": ["touch", "new"], "status": 0}))
    [item] = vault.items("check", "--root", f"x={folder.path}")
    assert item["outcome"] == "unknown"
    assert "built without libseccomp" in item["observed"]
    assert list(folder.path.iterdir()) == []


def test_it_finds_itself_by_its_name(folder, tmp_path):
    (tmp_path / "memory").symlink_to(BUILD / "doxa")
    env = {**folder.env, "PATH": f"{tmp_path}:{folder.env['PATH']}"}
    subprocess.run(["memory", "init"], cwd=folder.path, env=env, check=True)
    jobs = subprocess.run(["../memory", "cron"], cwd=folder.path, env=env, capture_output=True)
    assert f"{BUILD}/doxa ".encode() in jobs.stdout
