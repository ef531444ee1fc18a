"""What `measured by doxa` may rest on, by every way in: stamps, pointers, agents and trials."""

import json
from collections import defaultdict
from pathlib import Path

import pytest
from mcp_client import Connection

CLAIM = "The API listens on port 8443."
CAPTURE = {"file": "app.py", "capture": r"PORT = (\d+)", "equals": "8443"}
MATCHES = {"file": "app.py", "matches": "PORT = 8443"}
SYMBOL = {"file": "app.py", "symbol": "PORT", "equals": "8443"}
REST = "".join(f"def handler_{n}(request):\n    return request\n" for n in range(5))


@pytest.fixture
def memory(project):
    project.write("app.py", f"PORT = 8443\n{REST}")
    project.write("CLAUDE.md", "# Guide\n")
    project.commit()
    project.run("init")
    return project


def add(folder, text, check):
    return folder.add(text, "--check", json.dumps(check))["id"]


def standing(folder, ref):
    memory = folder.show(ref)
    if memory["disputed"]:
        assert memory["counts_as"] != "measured"
        return "disputed"
    if memory["counts_as"] == "measured":
        return "by doxa" if memory["witnessed"] else "self-reported"
    return memory["counts_as"]


def test_a_pass_is_worth_as_much_as_it_fits(memory):
    memory.write("README.md", "It has 4 workers.\n")
    cases = [
        (CLAIM, CAPTURE, "by doxa", None),
        ("The API has port 8443 and 4 workers.", CAPTURE, "self-reported", "does not pin 4"),
        ("The gateway's port is 9000.", CAPTURE, "claimed", "does not pin 9000"),
        ("The moon is cheese.", {"file": "app.py", "exists": True}, "claimed", "shares nothing"),
        ("There are 4 workers.", {"file": "README.md", "matches": "4 work"}, "claimed", "hearsay"),
        (
            "`README.md` says 4 workers.",
            {"file": "README.md", "matches": "has 4 workers"},
            "by doxa",
            None,
        ),
    ]
    refs = [add(memory, text, check) for text, check, *_ in cases]
    gaps = {item["memory"]["id"]: item["unpinned"] for item in memory.items("check")}
    for ref, (_, _, expected, gap) in zip(refs, cases, strict=True):
        assert standing(memory, ref) == expected
        assert gap in gaps[ref] if gap else gaps[ref] is None


def test_a_note_s_check_speaks_only_for_the_claims_it_bears_on(memory):
    note = f"---\ncheck: {json.dumps(CAPTURE)}\n---\n- {CLAIM}\n- Backups are encrypted.\n"
    memory.write(".doxa/memory/nas.md", note)
    for line, expected in [("PORT = 8443", "measured"), ("PORT = 1", "claimed")]:
        memory.write("app.py", line)
        memory.run("check", code=None)
        port, backups = memory.items("list")
        assert (port["counts_as"], port["disputed"]) == (expected, expected == "claimed")
        assert (backups["counts_as"], backups["disputed"]) == ("claimed", False)


@pytest.mark.parametrize(
    "source, expected",
    [
        ("PORT=8443\n", "by doxa"),
        ("ADMIN_PORT = 1\nPORT: int = 8_443  # the port\n", "by doxa"),
        ("# PORT = 8443\nPORT = 9000\n", "disputed"),
        ("# PORT = 8443\n", "disputed"),
        ('"""\nPORT = 8443\n"""\n', "disputed"),
        ("OLD_PORT = 8443\nPORT = 9000\n", "disputed"),
        ("OLD_PORT = 8443\n", "disputed"),
        ("PORT = 84430\n", "disputed"),
        ("class Legacy:\n    PORT = 8443\nPORT = 9000\n", "disputed"),
    ],
)
def test_a_check_follows_the_value_and_not_the_text(memory, source, expected):
    checks = {"API": CAPTURE, "app": MATCHES, "server": SYMBOL}
    refs = [add(memory, CLAIM.replace("API", name), check) for name, check in checks.items()]
    memory.run("check")
    memory.write("app.py", source)
    memory.now = "2026-07-02"
    memory.run("decay")
    assert [standing(memory, ref) for ref in refs] == [expected] * 3


def test_a_file_is_followed_unless_it_becomes_a_fixture(memory):
    ref = add(memory, CLAIM, CAPTURE)
    memory.run("check")
    for old, new, expected in [
        ("app.py", "src/app.py", "by doxa"),
        ("src/app.py", "src/server.py", "by doxa"),
        ("src/server.py", "config/server.py.bak", "disputed"),
    ]:
        memory.git("mv", old, new)
        if old == "app.py":
            memory.commit()
        memory.run("check", code=None)
        assert standing(memory, ref) == expected


def test_a_small_rewording_keeps_a_check_that_still_fits(memory):
    ref = add(memory, CLAIM, CAPTURE)
    memory.run("check")
    path = memory.show(ref)["path"]
    memory.write(path, memory.read(path).replace("The API", "The public API"))
    memory.run("check")
    assert (standing(memory, ref), memory.show(ref)["check"]) == ("by doxa", CAPTURE)


@pytest.mark.parametrize(
    "evidence, fault",
    [
        ("app.py:1", None),
        ("I asked the operator", None),
        ("https://example.org/a.py", None),
        ("config/regions.yaml:99", "does not have"),
        ("see `lib/net.py`, line 3", "does not have"),
        ("app.py:99", "past the end"),
        ("./old.py#L2", "gives another value"),
        ("old.py", "gives another value"),
        ("README.md:1", "hearsay"),
    ],
)
def test_a_pointer_must_resolve_and_agree(memory, evidence, fault):
    memory.write("old.py", "# PORT = 8443\nPORT = 9000\n")
    memory.write("README.md", "The port is 8443.\n")
    result = memory.run("add", CLAIM, "--measured", "--evidence", evidence, "--json")
    added = json.loads(result.stdout)["memory"]
    assert added["counts_as"] == ("claimed" if fault else "measured")
    assert fault in result.stderr if fault else not result.stderr


def test_a_pointer_written_by_hand_is_examined_and_watched(memory):
    stamp = "<!-- doxa {verified: measured, verified_date: 2026-06-20, evidence: '%s'} -->"
    note = f"- {CLAIM} {stamp % 'app.py:1'}\n- There are 3 regions. {stamp % 'regions.yaml:1'}\n"
    memory.write("CLAUDE.md", note)
    assert "does not have" in memory.run("decay", "--quiet").stderr
    assert [standing(memory, f"CLAUDE.md:{n}") for n in (1, 2)] == ["self-reported", "claimed"]
    assert memory.run("decay", "--quiet").stderr == ""
    memory.write("app.py", "PORT = 9000\n")
    assert [item["why_due"] for item in memory.items("due", code=None)] == ["evidence_changed"]
    assert "gives another value" in memory.run("decay", "--quiet").stderr


def test_only_a_plain_fact_is_corrected(memory):
    texts = [CLAIM, "The port must always be 8443.", "The port is 8443 because 443 needs root."]
    for text in texts:
        add(memory, text, SYMBOL)
    bystander = memory.add("The office has a blue door.")
    memory.run("check")
    memory.write("app.py", "PORT = 9000\n")
    memory.run("falsify")
    assert {item["text"]: item["disputed"] for item in memory.items("list")} == {
        "The API listens on port 9000.": False,
        texts[1]: True,
        texts[2]: True,
        bystander["text"]: False,
    }
    assert memory.show(bystander["id"])["confidence"] == bystander["confidence"]


def test_nothing_from_an_ignored_file_is_kept(memory):
    memory.write(".gitignore", "app.local.py\n")
    memory.write("app.local.py", "PORT = 7351\n")
    ref = add(memory, CLAIM, {**SYMBOL, "file": "app.local.py"})
    assert "7351" in memory.run("check", code=1).stdout
    memory.run("falsify")
    assert standing(memory, ref) == "disputed"
    assert [name for name, data in memory.snapshot().items() if b"7351" in data] == ["app.local.py"]


def test_an_agent_s_check_never_costs_it_the_fact(memory):
    memory.write("app.yaml", "debug: false\nlevel: info\n")
    memory.write("NOTICE.txt", "The gateway listens on port 9000.\n")
    unfit = [
        ("The API port is 8080.", CAPTURE, "does not pin 8080"),
        ("The app port is 8080.", {"file": "app.py", "matches": "8080|8443"}, "the check"),
        ("The port is 8443.", {"file": "app.py", "matches": r"PORT = \d+"}, "does not pin 8443"),
        ("Port 8443 is used.", {"file": "app.py", "matches": "."}, "proves nothing"),
        ("It has port 8443.", {"file": "app.py", "matches": "port: 8443"}, "no match"),
        ("It binds port 8443.", {"run": ["echo", "port 8443"], "matches": "8443"}, "the check"),
        ("Its port is 8443.", {"file": "app.py"}, "not valid"),
        ("Our port is 8443.", {**CAPTURE, "file": "../home/.gitconfig"}, "cannot be run"),
        ("The moon has 8443 craters.", CAPTURE, "moon, craters"),
        ("The API does not listen on port 8443.", CAPTURE, "denial"),
        ("The API port is 8443 and passwords are hashed.", CAPTURE, "hashed"),
        ("Debug mode is enabled.", {"file": "app.yaml", "matches": "debug: false"}, "says no"),
        ("The log level is debug.", {"file": "app.yaml", "matches": "level: info"}, '"info"'),
        ("`src/other.py` exists.", {"file": "src/main.py", "exists": True}, "the check"),
        ("There are 2 planets.", {"glob": "{planets,.}/*.{py,yaml}", "count": 2}, "planets"),
        ("The gateway's port is 9000.", {"file": "NOTICE.txt", "matches": "9000"}, "hearsay"),
    ]
    with Connection(memory) as server:
        for text, check, cause in unfit:
            answer = server.json("add", text=text, check=check)
            assert (answer["memory"]["counts_as"], "check" in answer["memory"]) == (
                "claimed",
                False,
            )
            assert cause in answer["warnings"][0], text
        wrong = {**CAPTURE, "equals": "9000"}
        assert "it saw: 8443" in server.refusal("add", text="The port is 9000.", check=wrong)
        assert server.add(CLAIM, check={"symbol": "PORT", "equals": "8443"})["witnessed"]


def survive(folder, ref, pattern, quote, **more):
    trial = folder.json("trial", "open", ref)["trial"]
    folder.run("trial", "probe", trial, "grep", json.dumps({"pattern": pattern}))
    citations = [{"observation": 1, "quote": quote}]
    verdict = {"outcome": "survived", "reason": "It says so.", "citations": citations, **more}
    return folder.run("trial", "verdict", trial, json.dumps(verdict), code=None)


@pytest.mark.parametrize(
    "path, line",
    [
        ("README.md", "port: 9000"),
        ("CHANGELOG", "port is now 9000"),
        ("old.py", "# PORT = 9000"),
        ("tests/test_app.py", "PORT = 9000"),
        ("cli.py", "add('--listen', help='the port, 9000 unless it is given')"),
    ],
)
def test_hearsay_wins_no_trial(memory, path, line):
    memory.write(path, line + "\n")
    ref = memory.add("The API listens on port 9000.")["id"]
    result = survive(memory, ref, "9000", line)
    assert "hearsay" in result.stdout + result.stderr
    assert standing(memory, ref) == "claimed"


def test_a_trial_cites_the_live_place_and_leaves_a_symbol(memory):
    memory.write("API.md", "PORT = 8443\n")
    ref = memory.add(CLAIM)["id"]
    survive(memory, ref, "8443", "PORT = 8443", check=MATCHES)
    shown = memory.show(ref)
    assert (shown["witnessed"], shown["evidence"], shown["check"]) == (True, "app.py:1", SYMBOL)


def test_a_script_that_is_as_stale_as_the_claim_proves_nothing(memory):
    memory.write("format.sh", "black src/ lib/\n")
    ref = memory.add("The formatter is `black src/ lib/`.")["id"]
    assert (
        "no lib/" in json.loads(survive(memory, ref, "black", "black src/ lib/").stdout)["remark"]
    )
    assert standing(memory, ref) == "claimed"


def test_the_first_release_s_measurements_are_examined_again(vault, folder):
    """The first release wrote old_measurements/, and took each of its claims for measured."""
    old = Path(__file__).with_name("old_measurements")
    folder.write("state", "active\n")
    folder.write("api.yaml", "port: 8443\n# workers: 4\n")
    folder.write("README.md", "Retries: 3\n")
    vault.machine_settings({"host": "here", "roots": {"w": str(folder.path)}})
    vault.write(".doxa/config.yaml", "format: 1\n")
    vault.write("ops.md", (old / "ops.md").read_text())
    ledgers = defaultdict(str)
    for line in (old / "entries.jsonl").read_text().splitlines(keepends=True):
        ledgers[json.loads(line)["memory"]] += line
    for ref, lines in ledgers.items():
        vault.write(f".doxa/ledger/{ref[:2]}/{ref}.jsonl", lines)
    vault.commit()
    assert vault.run("migrate").stderr.count("now counts as claimed") == 5
    for _ in range(2):
        measured = vault.texts("list", "--counts-as", "measured")
        assert measured == [CLAIM]
        vault.run("decay")
    for ref, lines in ledgers.items():
        assert vault.read(f".doxa/ledger/{ref[:2]}/{ref}.jsonl").startswith(lines)


def test_a_namesake_does_not_stand_in_for_what_changed(memory):
    memory.write("web-db.toml", "[web]\npool = 5\n[db]\npool = 5\n")
    memory.write("z.py", "PORT = 8443\n")
    add(memory, "The web pool is 5.", {"file": "web-db.toml", "matches": "pool = 5"})
    add(memory, CLAIM, {"symbol": "PORT", "equals": 8443})
    assert all(item["memory"]["witnessed"] for item in memory.items("check"))
    memory.write("web-db.toml", "[web]\n[db]\npool = 5\n")
    memory.write("z.py", "PORT = 9000\n")
    assert [item["outcome"] for item in memory.items("check", code=1)] == ["unknown", "fail"]


@pytest.mark.parametrize(
    ("manifest", "text"),
    [
        ("pyproject.toml", '[project]\nname = "corner_shop"\n'),
        ("package.json", '{"name": "@acme/corner-shop"}'),
        ("go.mod", "module example.org/acme/corner-shop/v2\n"),
    ],
)
def test_the_projects_own_name_needs_no_evidence(memory, manifest, text):
    memory.write(manifest, text)
    memory.write("needs.toml", 'requires-python = ">=3.11"\n')
    check = {"file": "needs.toml", "key": "requires-python", "equals": ">=3.11"}
    refs = [
        add(memory, f"{name} requires Python 3.11 or later.", check)
        for name in ("`corner-shop`", "corner_shop", "other_shop")
    ]
    memory.run("check")
    assert [standing(memory, ref) == "by doxa" for ref in refs] == [True, True, False]


def test_a_pattern_pins_a_word_with_an_accent(memory):
    memory.write("site.yaml", "city: Zürich\nstreet: Zürichweg\n")
    whole = add(memory, "The city is `Zürich`.", {"file": "site.yaml", "matches": "city: Zürich"})
    part = add(memory, "The street is `Zü`.", {"file": "site.yaml", "matches": "street: Zü"})
    memory.run("check")
    assert standing(memory, whole) == "by doxa" != standing(memory, part)


def test_a_claim_that_its_check_and_its_anchor_dispute_is_mailed_once(memory):
    memory.write("web.py", "READ_BUFFER_SIZE = 8192\n")
    memory.commit()
    check = {"symbol": "READ_BUFFER_SIZE", "equals": "8192"}
    add(memory, "`READ_BUFFER_SIZE` is 8192, since headers are long.", check)
    memory.run("decay")
    memory.write("web.py", "READ_BUFFER_SIZE = 16384\n")
    memory.commit()
    assert memory.json("decay", "--dry-run")["dead_references"]
    assert memory.run("decay", "--quiet").stdout.count("disputed  ") == 1


def test_a_quoted_comment_does_not_borrow_another_line(memory):
    memory.write("old.py", "# It was PORT = 8443 once.\n")
    memory.commit()
    ref = memory.add(CLAIM)["id"]
    assert "hearsay" in survive(memory, ref, "8443", "# It was PORT = 8443 once.").stdout
    assert standing(memory, ref) == "claimed"


def test_a_package_json_does_not_show_that_npm_is_used(memory):
    memory.write("package.json", "{}")
    ref = add(memory, "The project uses npm.", {"file": "package.json", "exists": True})
    memory.run("check")
    assert standing(memory, ref) != "by doxa"


def test_a_write_answers_with_the_memory_that_show_gives(memory):
    memory.write("other.py", "PORT = 1\n")
    memory.commit()

    def agrees(answer):
        assert answer["anchors"]
        assert answer == memory.show(answer["id"])
        return answer["id"]

    ref = agrees(memory.add("The handlers are in `app.py`."))
    agrees(memory.json("stamp", ref, "claimed", "--class", "permanent")["memory"])
    agrees(memory.json("supersede", ref, "The handlers are in `other.py`.")["memory"])
    ref = add(memory, "`PORT` in `app.py` is 8443.", SYMBOL)
    agrees(memory.items("check", ref)[0]["memory"])


def test_a_trial_keeps_a_check_that_the_named_file_exists(memory):
    ref = memory.add("Requests are answered by a handler in `app.py`.")["id"]
    check = {"file": "app.py", "exists": True}
    result = survive(memory, ref, "handler_1", "def handler_1(request):", check=check)
    assert "still pass" not in result.stdout + result.stderr
    assert json.loads(result.stdout)["outcome"] == "survived"
    assert memory.show(ref)["check"] == check
