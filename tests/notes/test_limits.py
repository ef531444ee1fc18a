"""Input past each limit, bombs, runaway patterns, loops and special files end in a clear result.

Each command runs in 512 MiB of address space, and is ended if it takes far more processor time
than it should.
"""

import json
import os
import resource
import shutil
import subprocess

import pytest
from conftest import DOXA, SANITIZED, THOROUGH

KIB, MIB = 1024, 1024 * 1024
PROCESSOR_SECONDS = 60 if SANITIZED else 20
GOOD = "The walrus is blue."
heavy = pytest.mark.skipif(SANITIZED, reason="it is about memory, which the sanitizers multiply")


def capped(folder, *arguments, code=0, stdin=b"", memory=512 * MIB):
    def cap():
        resource.setrlimit(resource.RLIMIT_CPU, (PROCESSOR_SECONDS, PROCESSOR_SECONDS))
        resource.setrlimit(resource.RLIMIT_FSIZE, (256 * MIB, 256 * MIB))
        # The sanitizers reserve terabytes.
        if not SANITIZED:
            resource.setrlimit(resource.RLIMIT_AS, (memory, memory))

    result = subprocess.run(
        [DOXA, *map(str, arguments)],
        cwd=folder.path,
        env=folder.environment(),
        input=stdin,
        capture_output=True,
        preexec_fn=cap,
        timeout=120,
    )
    result.stderr = result.stderr.decode(errors="replace")
    codes = code if isinstance(code, tuple) else (code,)
    assert result.returncode in codes, (arguments[:3], result.returncode, result.stderr[:999])
    return result


def items(folder, *arguments, **options):
    return json.loads(capped(folder, "--json", *arguments, **options).stdout)["items"]


def checked(folder):
    """What each check finds, with the vault's own folder as the root."""
    found = items(folder, "check", "--root", f"repo={folder.path}", code=(0, 1))
    return sorted((item["outcome"], item["observed"]) for item in found)


def refusal(folder, *arguments, code=2, **options):
    message = capped(folder, *arguments, code=code, **options).stderr
    assert message.count("\n") == 1
    return message


def finds_the_rest(folder):
    """Asserts that the good note is found, and returns the warnings."""
    result = capped(folder, "--json", "search", "--keyword", "walrus")
    assert [hit["text"] for hit in json.loads(result.stdout)["items"]] == [GOOD]
    return result.stderr


@pytest.fixture
def vault(vault):
    vault.add(GOOD)
    return vault


def numbered(pattern, count):
    return "".join(pattern.replace("N", str(number)) for number in range(count))


PAST_A_LIMIT = {
    "size": (lambda: "a" * (16 * MIB + 1), "16 MiB"),
    "lines": (lambda: "a\n" * (8 * MIB - 1), "500,000 lines and marks"),
    "emphasis": (lambda: "*a _" * MIB, "500,000 lines and marks"),
    "quotes": (lambda: ">" * MIB, "500,000 lines and marks"),
    "items": (lambda: "- a\n" * 100_001, "100,000 claims"),
    "rows": (lambda: "a|b\n-|-\n" + "c|d\n" * 400_000, "100,000 claims"),
    "images": (lambda: "![[]()" * 80_000, "nested past the limit"),
    "instructions": (lambda: "a " + "<?" * 200_000, "nested past the limit"),
    "lists": (lambda: "- " * 100_000 + "a" + "\n" * 100_000, "nested past the limit"),
}


@pytest.mark.parametrize("name", PAST_A_LIMIT)
def test_a_note_past_a_limit_is_skipped(name, vault):
    make, limit = PAST_A_LIMIT[name]
    path = vault.write("big.md", make())
    assert "skipped" in (warning := finds_the_rest(vault)) and limit in warning
    assert [limit in problem["message"] for problem in items(vault, "lint", code=1)] == [True]
    assert limit in refusal(vault, "add", "--to", "big.md", "One more.")
    capped(vault, "add", "Another note.")
    path.unlink()


AWKWARD = {
    "brackets": "a " + "[" * 50_000,
    "links": "[a](" * 20_000,
    "nested-brackets": "a " + "[" * 10_000 + "a" + "]" * 10_000,
    "emphasis": "*a _" * 20_000,
    "code-spans": "a <!-- " + "".join("`" * length + " " for length in range(1, 600)),
    "quotes": ">" * 50_000 + " a",
    "lists": "".join("  " * depth + "- a\n" for depth in range(500)),
    "columns": "a|" * 20_000 + "\n" + "-|" * 20_000 + "\n" + numbered("N|b\n", 500),
    "escapes": "1" * 100_000 + "\\." * 100_000,
    "comments": "<!--\n" * 50_000 + "-->\n\na " + "<!-- " * 20_000,
    "tags": "<a " * 50_000 + "\n\n" + "{{" * 50_000 + " a",
    "definitions": "[a]: " + "b" * 100_000 + "\n\n" + "x [a] " * 20_000,
    "copied-stamps": numbered("- aN <!-- doxa {id: aa} -->\n", 4_000),
}


@pytest.mark.parametrize("name", AWKWARD)
def test_awkward_markdown_is_read_and_stamped(name, vault):
    text = f"First.\n\n{AWKWARD[name]}\n"
    vault.write("odd.md", text)
    assert "skipped" not in finds_the_rest(vault)
    capped(vault, "lint", code=(0, 1))
    capped(vault, "stamp", "odd.md:1", "claimed")
    first, rest = vault.read("odd.md").split("\n", 1)
    assert first.startswith("First. <!-- doxa {") and rest == text.split("\n", 1)[1]


SENTENCE = "Shelf N of the northern store holds " + "crates of dried fruit and tins of tea, " * 9
NEARLY_TOO_LARGE = {
    "prose": lambda: numbered(SENTENCE + "\n\n", 42_000),
    "line": lambda: numbered(SENTENCE, 42_000),
    "word": lambda: "a" * (16 * MIB - KIB),
}


@heavy
@pytest.mark.parametrize("name", NEARLY_TOO_LARGE if THOROUGH else ["prose"])
def test_a_note_just_under_the_limit_works(name, vault):
    path = vault.write("big.md", f"The narwhal is grey.\n\n{NEARLY_TOO_LARGE[name]()}\n")
    assert 15.5 * MIB < path.stat().st_size < 16 * MIB
    assert [hit["path"] for hit in items(vault, "search", "--keyword", "narwhal")] == ["big.md"]
    capped(vault, "stamp", "big.md:1", "claimed")
    assert path.read_bytes().startswith(b"The narwhal is grey. <!-- doxa {")
    path.unlink()


@heavy
def test_running_out_of_memory_is_an_error_that_loses_nothing(vault):
    vault.write("big.md", numbered("- Item N.\n", 90_000))
    before = vault.snapshot()
    message = refusal(vault, "add", "--to", "big.md", "One more.", code=3, memory=128 * MIB)
    assert "out of memory" in message
    assert vault.snapshot() == before
    (vault.path / "big.md").unlink()
    vault.add("One more.")
    vault.assert_clean()


def test_a_change_may_not_take_a_note_past_a_limit(vault):
    vault.write("full.md", "One.\n" + "\n" * 499_999)
    assert "500,000 lines" in refusal(vault, "add", "--to", "full.md", "Two.")
    capped(vault, "stamp", "full.md:1", "claimed")
    assert [item["verified"] for item in items(vault, "list", "--path", "full.md")] == ["claimed"]


BOMB = ", ".join(
    ["a0: &a0 [x, x, x, x, x, x, x, x, x]"]
    + [f"a{n}: &a{n} [{', '.join([f'*a{n - 1}'] * 9)}]" for n in range(1, 12)]
)
TOO_MUCH_YAML = {
    "aliases": (f"{{{BOMB}}}", "aliases expand past the limit"),
    "chain": (
        "{a0: &a0 x, " + "".join(f"a{n + 1}: &a{n + 1} [*a{n}], " for n in range(99)) + "}",
        "32 levels",
    ),
    "cycle": ("&a {a: *a}", "alias without an anchor"),
    "depth": ("{a: " + "[" * 5_000 + "]" * 5_000 + "}", "32 levels"),
    "size": ("{a: " + "b" * 256 * KIB + "}", "limit of"),
}


@pytest.mark.parametrize("name", TOO_MUCH_YAML)
def test_too_much_yaml_is_named_wherever_it_stands(name, vault):
    text, cause = TOO_MUCH_YAML[name]
    vault.write("header.md", f"---\n{text}\n---\nOne.\n")
    if text.startswith("{"):
        vault.write("comment.md", f"Two. <!-- doxa {text} -->\n")
    finds_the_rest(vault)
    causes = [cause in problem["message"] for problem in items(vault, "lint", code=1)]
    assert causes == [True] * (1 + text.startswith("{"))
    for key in "check", "scope":
        line = json.dumps({"text": "Three.", key: text}).encode()
        assert cause in refusal(vault, "add", "--batch", "-", stdin=line)
        if len(text) < 16 * KIB:
            assert cause in refusal(vault, "add", "Three.", f"--{key}", text)

    machine = vault.write(f"{vault.env['XDG_CONFIG_HOME']}/doxa/config.yaml", text)
    assert cause in refusal(vault, "list")
    machine.unlink()
    vault.write(".doxa/config.yaml", text)
    assert cause in refusal(vault, "list")


def test_frontmatter_at_the_limits_is_read(vault):
    deep = "[" * 31 + "]" * 31
    vault.write("a.md", f"---\nverified: claimed\na: {deep}\nb: {'c' * 255 * KIB}\n---\nOne.\n")
    assert [item["verified"] for item in items(vault, "list", "--path", "a.md")] == ["claimed"]


def test_an_added_claim_may_be_16_kib(vault):
    text = ("word " * 4 * KIB)[: 16 * KIB]
    for arguments in ("add",), ("add", "--to", "a.md"), ("supersede", vault.add("Old.")["id"]):
        assert "16 KiB" in refusal(vault, *arguments, text + "s")
        assert "limit" in refusal(vault, *arguments, "-", stdin=b"a" * 32 * MIB)
    line = json.dumps({"text": text + "s"}).encode()
    assert "16 KiB" in refusal(vault, "add", "--batch", "-", stdin=line)
    capped(vault, "add", text)


def test_files_past_their_limits_are_refused_unread(vault):
    def sparse(name, size):
        path = vault.write(name, "")
        os.truncate(path, size + 1)
        return path

    assert "256 MiB" in refusal(vault, "add", "--batch", sparse("../batch", 256 * MIB))
    memory_id = vault.add("One.", "--check", "{file: big.log, matches: a}")["id"]
    os.truncate(vault.write("big.log", "a" * MIB), 64 * MIB + 1)
    assert checked(vault) == [("unknown", "big.log is over the limit of 64 MiB")]
    sparse(f".doxa/ledger/{memory_id[:2]}/{memory_id}.jsonl", 256 * MIB)
    assert "256 MiB" in finds_the_rest(vault)
    sparse(".doxa/config.yaml", MIB)
    assert "limit" in refusal(vault, "list")


def too_much_json():
    """Values past the limit of size, of number and of depth."""
    return [
        b'"' + b"a" * 16 * MIB + b'"',
        b"[" + b"{}," * 5 * MIB + b"{}]",
        b"[" * MIB + b"]" * MIB,
    ]


def test_a_server_refuses_too_large_a_message_and_lives_on(vault):
    def request(number, method, value=b"1"):
        return b'{"jsonrpc":"2.0","id":%d,"method":"%s","params":{"a":%s}}' % (
            number,
            method,
            value,
        )

    bad = [request(2, b"ping", value) for value in too_much_json()]
    output = capped(vault, "mcp", stdin=b"\n".join([*bad, request(3, b"ping"), b""])).stdout
    answers = [json.loads(line) for line in output.splitlines()]
    assert ["error" in answer for answer in answers] == [True, True, True, False]
    assert "16 MiB" in answers[0]["error"]["message"]

    stream = b"".join(
        b"Content-Length: %d\r\n\r\n%s" % (len(body), body)
        for body in [request(1, b"initialize"), *bad, request(3, b"shutdown")]
    )
    output = capped(vault, "lsp", stdin=stream, code=(0, 1)).stdout
    answers = [json.loads(part.split(b"\r\n\r\n")[1]) for part in output.split(b"Content-")[1:]]
    answers = [answer for answer in answers if "id" in answer]
    assert ["error" in answer for answer in answers] == [False, True, True, True, False]
    assert "16 MiB" in answers[1]["error"]["message"]


def test_too_large_a_turn_is_skipped(vault):
    lines = [b'{"role": "user", "content": %s}\n' % value for value in too_much_json()]
    said = b'{"role": "Dana", "content": "I want tea."}\n'
    answer = json.loads(capped(vault, "--json", "ingest", stdin=b"".join([*lines, said])).stdout)
    assert (answer["skipped"], answer["added"]) == (3, 1)


RUNAWAY = {
    "backtracking": {"file": "a.log", "matches": "^(a|aa)+$"},
    "at-each-place": {"file": "a.log", "lacks": "(?:a?){18}a{18}[cd]"},
    "rescanning": {"file": "a.log", "lacks": "^(?:a*+c|a)*+[cd]"},
    "choices": {"glob": "{a,b}" * 40, "count": "0"},
}


@pytest.mark.parametrize("name", RUNAWAY)
def test_a_runaway_check_is_unknown(name, vault):
    vault.write("a.log", "a" * MIB + "b c")
    vault.write("a.md", f"---\ncheck: {json.dumps(RUNAWAY[name])}\n---\nOne.\n")
    ((outcome, observed),) = checked(vault)
    assert outcome == "unknown" and ("limit" if name == "choices" else "too long") in observed


def test_patterns_of_paths_never_run_away(vault):
    deep, stars = "d/" * 30 + "a" * 200, "*a" * 50 + "*b"
    patterns = [stars, "**/" * 200 + "b", "**/d/" * 25 + "b", "[" * 5_000]
    vault.write(f"{deep}.md", "Deep.\n")
    rules = [{"glob": pattern, "write": "never"} for pattern in patterns]
    vault.write(".doxa/config.yaml", json.dumps({"exclude": patterns, "rules": rules}))
    for number, pattern in enumerate(patterns[:2]):
        assert items(vault, "list", "--path", pattern) == []
        vault.add(
            f"None of {number}.", "--check", json.dumps({"glob": f"d/**/{pattern}", "count": "0"})
        )
    assert checked(vault) == [("pass", "0")] * 2
    capped(vault, "stamp", f"{deep}.md", "claimed")


def test_symbolic_links_in_a_loop_are_passed_over(vault):
    for name, target in {"a.md": "b.md", "b.md": "a.md", "up": ".", "self": "self"}.items():
        (vault.path / name).symlink_to(target)
    vault.add("One.", "--check", "{file: self, matches: a}", "--measured", "--evidence", "self:1")
    vault.add("Two.", "--check", "{glob: '**/none', count: 0}")
    finds_the_rest(vault)
    assert [outcome for outcome, _ in checked(vault)] == ["pass", "unknown"]
    capped(vault, "audit", code=(0, 1))
    refusal(vault, "show", "a.md")
    refusal(vault, "add", "--to", "a.md", "Three.", code=(2, 3))
    assert (vault.path / "a.md").is_symlink()


def test_tombstones_in_a_ring_end(vault):
    count = 1000 if THOROUGH else 100
    for number in range(count):
        vault.write(
            f"{number}.md", f"---\nsuperseded_by: {(number + 1) % count}.md\n---\nA ring.\n"
        )
    vault.write("self.md", "---\nsuperseded_by: '[[self]]'\n---\nA ring.\n")
    assert [item["rule"] for item in items(vault, "lint", code=1)] == ["circular-successor"] * (
        count + 1
    )
    for command in "show", "why", "log":
        capped(vault, command, "0.md")
    capped(vault, "search", "--keyword", "ring")
    assert "buried" in refusal(vault, "add", "A ring.")


def test_claims_that_all_follow_from_each_other_gain_nothing(vault):
    ids = [vault.add(f"Link {letter} holds.", "--inferred")["id"] for letter in "ABCDEFGHIJ"]
    before = [item["confidence"] for item in items(vault, "list")]
    lines = [
        json.dumps({"text": f"Link {letter} holds.", "from": other})
        for letter, own in zip("ABCDEFGHIJ", ids, strict=True)
        for other in ids
        if other != own
    ]
    capped(vault, "add", "--batch", "-", stdin="\n".join(lines).encode())
    assert [item["confidence"] for item in items(vault, "list")] == before
    capped(vault, "why", ids[0])


def put_special(kind, path):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.unlink(missing_ok=True)
    if kind == "fifo":
        os.mkfifo(path)
    else:
        path.symlink_to("/dev/zero" if kind == "device" else path.name)


special = pytest.mark.parametrize("kind", ["fifo", "device", "loop"])


@special
def test_a_special_file_as_a_note_a_ledger_or_a_target(kind, vault):
    memory_id = vault.add("One.")["id"]
    vault.add("Two.", "--check", "{file: api.yaml, matches: a}")
    for name in "odd.md", "api.yaml", f".doxa/ledger/{memory_id[:2]}/{memory_id}.jsonl":
        put_special(kind, vault.path / name)
    finds_the_rest(vault)
    vault.add("See `api.yaml`.", "--measured", "--evidence", "api.yaml:1")
    for command in "list", "status", "audit", "due", "decay", "commit", "conflicts":
        capped(vault, command, code=(0, 1))
    ((outcome, observed),) = checked(vault)
    assert outcome == "unknown" and "api.yaml" in observed
    assert memory_id in refusal(vault, "lint")
    assert "odd.md" in refusal(vault, "add", "--to", "odd.md", "Three.", code=(2, 3))
    assert memory_id in refusal(
        vault, "stamp", memory_id, "measured", "--evidence", "seen", code=(2, 3)
    )
    assert "odd.md" in refusal(vault, "add", "--batch", "odd.md", code=(2, 3))
    assert "odd.md" in refusal(vault, "import", "odd.md", code=(2, 3))
    if kind != "fifo":  # That one is a stream, as from `<(command)`.
        assert "odd.md" in refusal(vault, "ingest", "odd.md", code=(2, 3))


@special
def test_a_special_file_as_settings_is_named(kind, vault):
    for path in vault.path / vault.env["XDG_CONFIG_HOME"] / "doxa", vault.path / ".doxa":
        put_special(kind, path / "config.yaml")
        for command in ("list",), ("add", "One."), ("config", "stamps", "inline"):
            assert str(path) in refusal(vault, *command, code=(2, 3))


@special
def test_a_special_file_in_the_cache_changes_nothing(kind, vault):
    def use():
        finds_the_rest(vault)
        capped(vault, "ingest", stdin=b"Dana: I want tea.\n")
        capped(vault, "due")

    use()
    cache = vault.path / ".doxa/cache"
    names = {path.name for path in cache.iterdir() if path.is_file()}
    for name in sorted(names | {"index.db-wal", "index.db-shm", "index.db-journal"}):
        shutil.rmtree(cache)
        put_special(kind, cache / name)
        use()
