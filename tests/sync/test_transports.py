"""Sync over SSH and HTTP, also when the connection drops in the middle."""

import random
import string

import pytest
from conftest import THOROUGH
from git_servers import over_http, over_ssh
from sync_support import Clones, meet

# How far into a whole sync's bytes the line is cut: in the fetch, in the push, and in its answer.
CUTS = [n / 20 for n in range(20)] + [0.99, 0.995] if THOROUGH else [0.3, 0.8, 0.995]


@pytest.fixture(params=[over_ssh, over_http])
def network(request, make_folder):
    clones = Clones(make_folder)
    laptop, server = clones.pair({"ops.md": "One.\n\nTwo.\n"})
    with request.param(clones.remote) as (line, address, settings):
        laptop.git("remote", "set-url", "origin", address)
        for key, value in settings.items():
            laptop.git("config", key, value)
        yield line, laptop, server, clones.remote


def diverge(laptop, server, round_):
    """Each side gets a note that is too large for one packet."""
    for side, vault in (("laptop", laptop), ("server", server)):
        words = "".join(
            random.Random(f"{side}{round_}").choices(string.ascii_lowercase + "  ", k=30000)
        )
        vault.write(
            f"{side}-{round_}.md", f"The {side} wrote in round {round_}.\n\n```\n{words}\n```\n"
        )
    server.run("sync")


def test_a_sync_that_is_cut_off_loses_nothing_and_the_next_one_finishes(network):
    line, laptop, server, remote = network
    diverge(laptop, server, 0)
    assert laptop.json("sync")["merged"]
    whole, failures = line.passed, 0
    for round_, share in enumerate(CUTS, 1):
        diverge(laptop, server, round_)
        line.passed, line.budget = 0, int(share * whole)
        result = laptop.run("sync", code=None)
        if result.returncode:
            assert result.returncode == 3 and result.stderr.count("\n") == 1, result.stderr
            failures += 1
        else:
            assert remote.git("rev-parse", "main") == laptop.git("rev-parse", "HEAD")
        assert f"The laptop wrote in round {round_}." in laptop.texts("list")
        remote.git("fsck", "--strict", "--no-dangling")
        line.budget = None
    assert failures >= len(CUTS) // 2
    meet(laptop, server)
    assert sum(" wrote in round " in text for text in server.texts("list")) == 2 * len(CUTS) + 2
    laptop.assert_clean()


def test_a_login_that_fails_is_one_plain_error(network):
    _, laptop, _, _ = network
    laptop.git("config", "credential.helper", "")
    laptop.write("../ssh/user.pub", "")
    said = laptop.refuse("sync", code=3)
    assert "Permission denied" in said or "could not read Username" in said
