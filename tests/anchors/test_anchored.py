"""What anchors do to claims: in a vault, under --fix, and after an agent's edit."""

import json
import time

import pytest

NOTE = """\
# Shop

- `MAX_ITEMS` is 50.
- The reader is in `src/reader.py`.
- `price_basket` adds up the cart, with tax and discounts.
- Never import `src/legacy.py` from the web tier.
"""
LIMITS = "MAX_ITEMS = {}\n\n\ndef price_basket(items):\n    return sum(items)\n"
BODY = "".join(f"print('line {number}')\n" for number in range(10))


@pytest.fixture
def shop(project):
    project.write("src/limits.py", LIMITS.format(50))
    project.write("src/reader.py", BODY)
    project.write("src/legacy.py", "old = True\n")
    project.write("CLAUDE.md", NOTE)
    project.commit()
    return project


@pytest.fixture
def adopted(shop):
    shop.run("init")
    shop.commit()
    return shop


def standing(folder, line):
    memory = folder.show(f"CLAUDE.md:{line}")
    return "disputed" if memory["disputed"] else memory["counts_as"]


def after_edit(folder):
    event = {"hook_event_name": "PostToolUse", "cwd": str(folder.path), "session_id": "one"}
    result = folder.run("hook", "--timeout", "60", stdin=json.dumps(event))
    assert result.stderr == ""
    return result.stdout and json.loads(result.stdout)["hookSpecificOutput"]["additionalContext"]


def test_init_measures_only_what_anchors_cover(adopted):
    limit, _, function, _ = adopted.items("list")
    assert (limit["counts_as"], limit["witnessed"]) == ("measured", True)
    assert "src/limits.py:1" in limit["evidence"]
    assert function["counts_as"] == "claimed"
    assert [(one["text"], one["state"]) for one in function["anchors"]] == [
        ("price_basket", "holds")
    ]
    assert "1 name holds" in adopted.run("show", "CLAUDE.md:5").stdout
    assert "holds: price_basket" in adopted.run("why", "CLAUDE.md:5").stdout


def test_a_task_is_measured_to_be_there_but_not_for_what_it_runs(folder):
    folder.git("init", "--quiet")
    folder.write("go.mod", "module shop\n\ngo 1.22\n")
    folder.write("Makefile", "test:\n\tgo test -race ./...\nlint:\n\ttrue\n")
    lines = [
        "`make test`",
        "`make test` — `go test`",
        "`make test` — `test -v`",
        "`make test` is `make lint`",
    ]
    folder.write("CLAUDE.md", "".join(f"- {line}\n" for line in lines))
    folder.commit()
    folder.run("init")
    assert [standing(folder, line) for line in (1, 2, 3, 4)] == ["measured"] + ["claimed"] * 3


def test_daily_jobs_renew_and_dispute_without_touching_a_tracked_file(adopted):
    adopted.git("rm", "-q", "src/reader.py")
    adopted.commit()
    told = []
    for month in 8, 9, 10:
        adopted.now = f"2026-{month:02}-01"
        told.append([item["line"] for item in adopted.json("decay")["dead_references"]])
        assert adopted.show("CLAUDE.md:3")["dated"] == adopted.now
        assert standing(adopted, 4) == "disputed"
    assert told == [[4], [], []]
    adopted.assert_clean()


def test_a_measurement_by_anchors_ages_and_never_reaches_a_ledger(adopted):
    adopted.run("stamp", "CLAUDE.md:3", "claimed")
    memory = adopted.show("CLAUDE.md:3")
    assert "measured" not in {entry.get("verified") for entry in adopted.ledger(memory["id"])}
    adopted.now = "2027-07-01"
    assert standing(adopted, 3) == "claimed"


def test_recall_looks_again_with_no_program_to_run(adopted):
    adopted.write("src/limits.py", LIMITS.format(75))
    found = adopted.items("search", "--keyword", "MAX_ITEMS", env={"PATH": ""})[0]
    assert found["disputed"] and found["counts_as"] == "claimed"
    assert "75" in [anchor["now"] for anchor in found["anchors"]]
    adopted.write("src/limits.py", LIMITS.format(50))
    assert standing(adopted, 3) == "measured"


@pytest.mark.parametrize("job", ["decay", "falsify"])
def test_a_job_corrects_once_the_change_is_committed(adopted, job):
    adopted.write("src/limits.py", LIMITS.format(75))
    adopted.run(job)
    assert adopted.read("CLAUDE.md") == NOTE
    adopted.commit()
    adopted.run(job, "--dry-run")
    assert adopted.read("CLAUDE.md") == NOTE
    assert "`MAX_ITEMS` is 75." in adopted.run(job).stdout
    assert adopted.read("CLAUDE.md") == NOTE.replace("50", "75")
    assert standing(adopted, 3) == "measured"
    assert adopted.texts("list", "--status", "superseded") == ["`MAX_ITEMS` is 50."]


def test_a_correction_that_was_thrown_away_is_not_made_again(adopted):
    adopted.write("src/limits.py", LIMITS.format(75))
    adopted.commit()
    adopted.run("decay")
    adopted.git("checkout", ".")
    adopted.git("clean", "-fdq")
    adopted.run("decay")
    assert (adopted.read("CLAUDE.md"), standing(adopted, 3)) == (NOTE, "disputed")


def test_a_rule_is_reported_but_neither_doubted_nor_rewritten(adopted):
    adopted.git("mv", "src/legacy.py", "src/ancient.py")
    adopted.commit()
    assert "CLAUDE.md:6: src/legacy.py moved" in adopted.run("decay", "--quiet").stderr
    assert adopted.run("decay", "--quiet").stderr == ""
    [item] = adopted.items("audit", "--fix", code=1)
    assert (item["line"], item["role"], item["fixable"]) == (6, "rule", False)
    assert (adopted.read("CLAUDE.md"), standing(adopted, 6)) == (NOTE, "claimed")


@pytest.mark.parametrize("has_vault", [False, True])
def test_fix_corrects_what_is_certain_and_lists_the_rest(shop, has_vault):
    if has_vault:
        shop.run("init")
    shop.write("src/limits.py", "MAX_ITEMS = 75\n")
    shop.git("mv", "src/reader.py", "src/input.py")
    shop.commit()
    before = shop.snapshot()
    assert "+- `MAX_ITEMS` is 75." in shop.run("audit", "--fix", "--dry-run", code=1).stdout
    assert shop.snapshot() == before
    result = shop.json("audit", "--fix", code=1)
    assert [item["correction"] for item in result["fixed"]] == ["75", "src/input.py"]
    assert [item["reference"] for item in result["items"]] == ["price_basket"]
    assert shop.read("CLAUDE.md") == NOTE.replace("50", "75").replace("reader.py", "input.py")
    assert len(list(shop.path.glob(".doxa/graveyard/*.md"))) == (2 if has_vault else 0)


def test_a_damaged_cache_is_made_anew(adopted):
    adopted.write(".doxa/cache/anchors.sqlite", "This is no database. " * 400)
    assert adopted.items("list")[0]["counts_as"] == "claimed"
    adopted.run("decay")
    assert adopted.items("list")[0]["counts_as"] == "measured"


def test_a_new_password_is_never_quoted(shop):
    shop.write("src/settings.py", 'DB_PASSWORD = "changeme"\n')
    shop.write("CLAUDE.md", "- `DB_PASSWORD` is `changeme`.\n")
    shop.commit()
    shop.write("src/settings.py", 'DB_PASSWORD = "q7Rv92xLmPz4"\n')
    shop.commit()
    for flags in ["--json"], ["--format", "sarif"], ["--fix"]:
        assert "q7Rv92" not in shop.run("audit", *flags, code=None).stdout
    assert "q7Rv92" not in shop.read("CLAUDE.md")


@pytest.mark.parametrize("has_vault", [False, True])
def test_an_agent_hears_once_of_the_line_that_its_edit_made_false(shop, has_vault):
    shop.git("rm", "-q", "src/reader.py")
    shop.commit()
    if has_vault:
        shop.run("init")
    assert after_edit(shop) == ""
    shop.write("src/limits.py", LIMITS.format(50) + "# A remark.\n")
    assert after_edit(shop) == ""
    shop.write("src/limits.py", LIMITS.format(75))
    said = after_edit(shop)
    assert "CLAUDE.md:3" in said and "`MAX_ITEMS` is 75." in said and "reader" not in said
    assert after_edit(shop) == ""
    shop.write("CLAUDE.md", NOTE.replace("50", "75"))
    assert after_edit(shop) == ""
    assert (shop.path / ".doxa").exists() == has_vault


def test_the_first_edit_is_heard_of_too_and_a_moved_function_is_not(shop):
    shop.write("src/limits.py", "MAX_ITEMS = 50\n")
    shop.write("src/prices.py", "def price_basket(items):\n    return sum(items)\n")
    (shop.path / "src/reader.py").unlink()
    said = after_edit(shop)
    assert "CLAUDE.md:4" in said and "price_basket" not in said


def test_an_agent_hears_once_of_the_check_that_its_edit_failed(adopted):
    check = "{file: config/api.yaml, key: port, equals: '8443'}"
    adopted.add("Requests arrive on 8443.", "--check", check)
    assert after_edit(adopted) == ""
    adopted.write("config/api.yaml", "port: 9000\n")
    said = after_edit(adopted)
    assert "Requests arrive on 8443." in said and "9000" in said
    assert after_edit(adopted) == ""


def test_a_note_outside_its_root_stays_disputed_when_it_is_edited(vault, shop):
    vault.run("config", "roots.shop", shop.path)
    vault.now = "2026-07-02"
    vault.write("shop.md", "Prices are in euros.\n")
    claim = vault.add("`price_basket` adds up the cart.", "--to", "shop.md")
    shop.now = "2026-07-03"
    shop.write("src/limits.py", "MAX_ITEMS = 50\n")
    shop.commit()
    for day in 4, 5:
        vault.now = f"2026-07-0{day}"
        vault.add(f"There are {day} tills.", "--to", "shop.md")
        vault.run("decay")
        assert vault.show(claim["id"])["disputed"]
    assert [entry["type"] for entry in vault.ledger(claim["id"])].count("defeater") == 1


def test_a_purge_reaches_the_saved_anchors(adopted):
    adopted.run("purge", "CLAUDE.md:5")
    cached = [path for path in adopted.path.glob(".doxa/cache/**/*") if path.is_file()]
    assert not [path for path in cached if b"price_basket" in path.read_bytes()]


def test_twins_are_all_corrected_however_often_a_value_goes_back(shop):
    note = NOTE + "\n## Again\n\n- `MAX_ITEMS` is 50.\n"
    shop.write("CLAUDE.md", note)
    shop.run("init")
    shop.commit()
    for value in 75, 50, 75:
        shop.write("src/limits.py", LIMITS.format(value))
        shop.commit()
        assert [item["line"] for item in shop.json("decay")["corrected"]] == [3, 10]
        assert shop.read("CLAUDE.md") == note.replace("50", str(value))
        shop.commit()


def test_a_claim_is_not_given_the_anchors_of_its_twin(shop):
    line = "- The reader is `src/reader.py`."
    shop.write("CLAUDE.md", f"# A\n## B\nThe parts:\n{line}\n{line} <!-- doxa ignore -->\n")
    shop.commit()
    shop.git("rm", "-q", "src/reader.py")
    shop.commit()
    shop.run("init")
    for command in ["list"], ["search", "--keyword", "reader"]:
        disputed = {item["line"] for item in shop.items(*command) if item["disputed"]}
        assert disputed == {4}


def test_a_rule_that_the_code_breaks_is_violated(shop):
    note = "- Never change `MAX_ITEMS = 50`.\n"
    shop.write("CLAUDE.md", note)
    shop.commit()
    shop.write("src/limits.py", LIMITS.format(75))
    shop.commit()
    assert "the rule is violated" in shop.run("audit", "--fix", code=1).stdout
    assert shop.read("CLAUDE.md") == note


def test_an_answer_that_came_too_late_comes_with_the_next_edit(adopted, tmp_path):
    adopted.write("src/limits.py", LIMITS.format(75))
    event = json.dumps({"hook_event_name": "PostToolUse", "cwd": str(adopted.path)})
    go = tmp_path / "go"
    # This git holds the audit up until the hook has given up on it.
    waiting = (
        f'#!/bin/sh\nuntil [ -e "{go}" ]; do sleep 0.05; done\nPATH=${{PATH#*:}} exec git "$@"\n'
    )
    (tmp_path / "git").write_text(waiting)
    (tmp_path / "git").chmod(0o755)
    env = {"PATH": f"{tmp_path}:{adopted.env['PATH']}"}
    assert adopted.run("hook", "--timeout", "0.2", stdin=event, env=env).stdout == ""
    go.touch()
    saved, patience = adopted.path / ".doxa/cache/anchors.sqlite", time.monotonic() + 60
    while b"no longer match" not in saved.read_bytes() and time.monotonic() < patience:
        time.sleep(0.05)
    assert "`MAX_ITEMS` is 75." in after_edit(adopted)
    assert after_edit(adopted) == ""
