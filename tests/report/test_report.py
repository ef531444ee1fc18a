"""The report says what the other commands say, and keeps to its own files."""

import contextlib
import re
import resource
import subprocess
import time
from datetime import UTC, datetime, timedelta

import pytest
from conftest import DOXA, SANITIZED
from report_support import (
    MARKUP,
    ODD_NAME,
    SEPARATED,
    Site,
    copy_shop,
    files_in,
    fill_with_markup,
    report,
)

PLACE = ("path", "line", "text")


@pytest.fixture(scope="module")
def shop(tmp_path_factory):
    """With the rarer sorts of record added: withdrawn, held by the ledger, and a note's own."""
    vault = copy_shop(tmp_path_factory)
    end = datetime.fromisoformat(vault.now)

    def days_later(days):
        vault.now = (end + timedelta(days)).isoformat()

    vault.write("wiki.md", "Parcels are weighed twice.\n\nLabels are printed in batches.\n")
    vault.write("broken.md", "---\n: [\n---\nReturns go to dock 4.\n\nPallets are rented.\n")
    vault.write("gone.md", "Fax orders are taken.\n\nCheques are accepted.\n")
    vault.commit()
    vault.run("decay")
    days_later(2)
    vault.run("stamp", "wiki.md", "measured", "--evidence", "a visit")
    vault.run("stamp", "broken.md:4", "measured", "--evidence", "a sign")
    vault.run("evidence", "handbook/on-call.md:3", "--against", "--reason", "It is Tuesday.")
    days_later(4)
    objection = vault.items("log", "handbook/on-call.md:3")[-1]["entry"]
    vault.run("evidence", "handbook/on-call.md:3", "--withdraw", objection)
    vault.run("retract", "gone.md", "--reason", "Long over.")
    vault.write("pool.md", "The pool has 4 workers.\n\nThe pool has 8 workers.\n")
    vault.commit()
    vault.run("index", "--keyword")
    days_later(6)
    return vault


@pytest.fixture(scope="module")
def site(shop):
    return report(shop)


def places(memories):
    return [(memory["path"], memory["line"]) for memory in memories]


def test_the_overview_is_status(shop, site):
    status = site.summary["status"]
    for job in status["jobs"]:
        assert job.pop("summary") in shop.run("status").stdout
    assert status == shop.json("status")
    today = site.summary["trend"][-1]
    assert today.pop("date") == shop.now[:10]
    assert today == {key: status[key] for key in today}
    assert min(today.values()) > 0
    assert today["witnessed"] < today["measured"]


def test_the_claims_are_those_of_list_and_due(shop, site):
    keys = (*PLACE, "id", "status", "confidence", "counts_as")
    claims, listed = site.claims(), shop.items("list", "--all")
    assert [[claim.get(key) for key in keys] for claim in claims] == [
        [memory[key] for key in keys] for memory in listed
    ]
    for claim, memory in zip(claims, listed, strict=True):
        self_reported = memory["verified"] == "measured" and not memory["witnessed"]
        assert ("self-reported" in claim["standing"]) == self_reported
    assert places(site.pile("due")) == places(shop.items("due"))


def test_each_page_is_why_and_log(shop, site):
    dossiers, claims = site.pile("dossiers"), site.claims()
    assert len({claim["dossier"] for claim in claims}) < len(claims)
    for claim in claims[:: 6 if SANITIZED else 1]:
        ref, dossier = f"{claim['path']}:{claim['line']}", dossiers[claim["dossier"]]
        why = dossier["why"]
        memory = why["memory"] | {key: claim[key] for key in PLACE}
        expected = shop.json("why", ref)
        # Claims share a dossier, so it holds nothing that only one of them has.
        for key in "end_line", "context", "anchors":
            del expected["memory"][key]
        assert why | {"memory": memory} == expected

        log = shop.json("log", ref)
        others = {version["id"] for version in log["lineage"]} - {claim.get("id")}
        keys = ("entry", "at", "before", "after", "transition", "summary", "withdrawn")
        assert [[event[key] for key in keys] for event in dossier["events"]] == [
            [event[key] for key in keys] for event in log["items"] if event["memory"] not in others
        ]
        assert places(dossier["lineage"] or [claim]) == places(log["lineage"])


def plotted(site, day):
    """Each claim's confidence on that day. A state has moments of its own."""
    dossiers = site.pile("dossiers")
    return {
        (claim["path"], claim["line"]): confidence
        for claim in site.claims()
        for moment, confidence in dossiers[claim["dossier"]]["course"]
        if "state" not in dossiers[claim["dossier"]]
        and datetime.fromtimestamp(moment, UTC).date().isoformat() == day
    }


def confidences(memories):
    return {(m["path"], m["line"]): m["confidence"] for m in memories if "level" not in m}


def test_the_past_is_what_as_of_gives(shop, site):
    half_lives = {}

    def is_a_half_life_old(memory, day):
        if memory["class"] not in half_lives:
            half_lives[memory["class"]] = shop.json("why", memory["id"])["formula"]["half_life"]
        age = datetime.fromisoformat(day) - datetime.fromisoformat(memory["dated"])
        return age.days >= half_lives[memory["class"]]

    assert len(site.summary["trend"]) > 20
    for day in site.summary["trend"][: -1 : 5 if SANITIZED else 1]:
        then = shop.items("list", "--as-of", day["date"])
        measured = [memory for memory in then if memory["counts_as"] == "measured"]
        assert plotted(site, day["date"]) == confidences(then), day["date"]
        assert day["claims"] == len(then)
        assert day["measured"] == len(measured)
        assert day["witnessed"] == sum(memory["witnessed"] for memory in measured)
        # A failed check also takes a measurement away, before its time.
        lapsed = [m for m in then if m["verified"] == "measured" and m not in measured]
        assert day["stale"] == sum(is_a_half_life_old(m, day["date"]) for m in lapsed)
        assert day["disputed"] == sum(memory["disputed"] for memory in then)
        overdue = [m for m in then if m["disputed"] or (m["due_date"] or "9") <= day["date"]]
        assert len(overdue) <= day["due"] <= len(overdue) + sum(bool(m["rivals"]) for m in then)


def test_the_days_to_come_are_what_the_clock_will_give(shop, site):
    later = (datetime.fromisoformat(shop.now) + timedelta(28)).isoformat()
    assert plotted(site, later[:10]) == confidences(shop.items("list", env={"DOXA_NOW": later}))

    state = next(claim for claim in site.claims() if "supplier" in claim["text"])
    for moment, confidence in site.pile("dossiers")[state["dossier"]]["course"][::6]:
        clock = {"DOXA_NOW": datetime.fromtimestamp(moment, UTC).isoformat()}
        assert shop.json("show", state["id"], env=clock)["memory"]["confidence"] == confidence


def pairs_of(pairs):
    def text(side):
        return side.get("text") or "".join(side["pieces"])

    return [(text(pair["a"]), text(pair["b"]), pair["rule"]) for pair in pairs]


def test_the_pairs_are_those_of_conflicts(shop, site):
    found = shop.json("conflicts")
    assert pairs_of(site.pile("certain") + site.pile("possible")) == pairs_of(found["items"]) != []
    for kind in "echoes", "duplicates":
        assert pairs_of(site.pile(kind)) == pairs_of(found[kind]) != []


def test_the_minds_are_those_of_mind(shop, site):
    minds = site.pile("minds")
    assert [mind["name"] for mind in minds] == ["buyer", "designer"]
    for mind in minds:
        assert [(state["id"], state["confidence"]) for state in mind["states"]] == [
            (state["id"], state["confidence"]) for state in shop.items("mind", "show", mind["name"])
        ]
        patterns = shop.json("mind", "patterns", mind["name"])
        del patterns["volatility"]
        assert {key: mind[key] for key in patterns} == patterns
    assert pairs_of(site.pile("readings")[0]) == pairs_of(shop.items("mind", "misreadings")) != []


def test_the_graveyard_leads_to_what_holds_now(shop, site):
    graves = {grave["reason"]: grave for grave in site.pile("graves")}
    assert len(graves) == shop.json("status")["tombstones"]
    port = graves["its check found 9000, not 8443"]
    assert port["b"]["pieces"] == ["The API listens on port ", "9000", "."]
    assert "b" not in graves["Long over."]


def test_a_trial_has_its_transcript_and_its_claim(site):
    trials = site.pile("trials")
    assert [trial["card"]["id"] is not None for trial in trials] == [True] * 3
    (number,) = [number for number, trial in enumerate(trials) if trial["waiting"]]
    assert trials[number]["record"]["outcome"] == "refuted"
    assert trials[number]["card"]["text"] == "Customers can ask for a refund within 30 days."
    steps = {step["label"]: step["text"] for step in site.pile("steps")[number]}
    assert steps["Observation 2"] == "> src/billing.py:2\nREFUND_DAYS = 14"


def test_transcripts_as_people_leave_them(vault, tmp_path):
    text = "# Trial t1\n\nRecord:\n```\noutcome: survived\n```\n\n"
    text += "Seen:\n````\né\n```\n````\nA remark.\n"
    vault.write(".doxa/trials/2026-07/t1.md", text)
    vault.write(".doxa/trials/2026-07/t2.md", text.replace("\n", "\r\n").encode("utf-16"))
    vault.write(".doxa/trials/2026-07/t3.md", "Cut short:\n```\nhere")
    vault.write(".doxa/trials/2026-07/t4.md", b"\0\1\2\0\0\0\xff")
    (tmp_path / "private.md").write_text("Not the vault's.\n")
    (vault.path / ".doxa/trials/2026-07/t5.md").symlink_to(tmp_path / "private.md")
    assert "skipped .doxa/trials/2026-07/t4.md" in vault.run("report").stderr
    clean = [{"label": "Seen", "text": "é\n```"}, {"label": None, "text": "A remark."}]
    assert report(vault).pile("steps") == [clean, clean, [{"label": "Cut short", "text": "here"}]]


def test_users_text_is_kept_and_can_end_nothing(project, make_folder):
    vault = fill_with_markup(project, make_folder)
    site = report(vault)
    assert [claim["text"] for claim in site.claims() if claim["path"] == ODD_NAME] == MARKUP
    assert SEPARATED in [claim["text"] for claim in site.claims()]
    for path, content in files_in(site.page.parent).items():
        text = content.decode()
        assert not re.search("[\u2028\u2029]", text)
        assert text.count("<script") == text.count("</script") == (path.name == "index.html") * 2


def test_a_name_that_is_not_utf8_is_reported_too(vault):
    vault.write("caf\udce9.md", "Coffee is free.\n")
    assert [claim["text"] for claim in report(vault).claims()] == vault.texts("list")


@pytest.mark.parametrize("adopted", [False, True])
def test_it_is_hidden_from_git_and_the_index(folder, adopted):
    if adopted:
        folder.write("note.md", "The shop opens at nine.\n")
    folder.run("init")
    before = folder.json("status")
    reports = folder.path / (".doxa/reports" if adopted else "reports")
    assert report(folder).page == reports / "site/index.html"
    folder.assert_clean()
    assert folder.json("status") == before


def test_the_same_vault_and_clock_give_the_same_bytes(shop, site, tmp_path):
    shop.run("report", "--out", tmp_path / "again")
    assert files_in(tmp_path / "again") == files_in(site.page.parent)


def test_it_drops_its_own_old_files_and_no_others(vault, tmp_path):
    out = tmp_path / "a b" / "out"
    vault.write("note.md", "The door code is pelican.\n")
    first = vault.json("report", "--out", out)
    assert first["url"] == (out / "index.html").as_uri()
    assert first["bytes"] == sum(map(len, files_in(out).values()))
    others = [out / "mine.html", out / "doxa-parts/mine.js", out / f"doxa-parts/{'0' * 20}.js"]
    for path in others:
        path.write_text("mine")
    vault.write("note.md", "The door is open.\n")

    before = files_in(out)
    assert vault.json("report", "--out", out, "--dry-run")["removed"] > 0
    assert files_in(out) == before
    assert vault.json("report", "--out", out)["removed"] > 0
    assert [path.read_text() for path in others] == ["mine"] * 3
    assert b"pelican" not in b"".join(files_in(out).values())


def test_purge_clears_it_and_the_next_one_is_without_the_words(vault):
    secret = vault.add("The door code is pelican.")
    vault.add("The shop opens at nine.")
    folder = report(vault).page.parent
    assert b"pelican" in b"".join(files_in(folder).values())
    vault.run("purge", secret["id"])
    assert files_in(folder) == {}
    assert "The shop opens at nine." in [claim["text"] for claim in report(vault).claims()]
    assert b"pelican" not in b"".join(files_in(folder).values())


def test_a_damaged_part_is_written_again(vault):
    vault.add("The shop opens at nine.")
    folder = report(vault).page.parent
    before = files_in(folder)
    next(folder.glob("doxa-parts/*.js")).write_text("")
    vault.run("report")
    assert files_in(folder) == before


def test_it_refuses_to_replace_what_is_not_a_report(vault):
    vault.write("www/index.html", "<h1>Mine</h1>")
    assert "index.html is not a report" in vault.refuse("report", "--out", "www")
    assert "is not a folder" in vault.refuse("report", "--out", "www/index.html")
    assert "needs the name" in vault.refuse("report", "--out", "")
    before = vault.snapshot()
    assert vault.run("report", "--dry-run").stdout.startswith("Would write")
    assert vault.snapshot() == before


def test_it_warns_of_a_folder_that_probes_read(project, make_folder):
    memory = make_folder("project/memory")
    memory.run("init")
    assert memory.run("report").stderr == ""
    assert "lies in the root 'repo'" in memory.run("report", "--out", "../docs/memory").stderr


def write_many(vault, word, notes=30):
    for note in range(notes):
        claims = (f"- Shelf {note}x{n} holds {word} {'in boxes ' * 60}{n}.\n" for n in range(40))
        vault.write(f"many/{note}.md", "".join(claims))


def start_report(vault, **options):
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.PIPE}
    return subprocess.Popen(
        [DOXA, "report"], cwd=vault.path, env=vault.environment(), **quiet, **options
    )


def test_a_run_that_fails_leaves_the_old_site(vault):
    vault.add("The shop opens at nine.")
    page = report(vault).page
    before = files_in(page.parent)
    vault.add("Parcels are weighed twice.")
    vault.run("conflicts")
    limit = page.stat().st_size - 1000

    with start_report(
        vault,
        restore_signals=False,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (limit, limit)),
    ) as process:
        assert b"File too large" in process.stderr.read()
    assert process.returncode == 3
    assert files_in(page.parent) == before


def test_killed_and_racing_runs_leave_a_whole_site(vault, tmp_path):
    page = report(vault).page
    parts = page.parent / "doxa-parts"
    before = set(parts.glob("*.js"))
    write_many(vault, "nails")
    with start_report(vault) as process:
        while process.poll() is None and set(parts.glob("*.js")) == before:
            time.sleep(0.001)
        process.kill()
    Site(page).assert_whole()

    with contextlib.ExitStack() as stack:
        racing = [stack.enter_context(start_report(vault)) for _ in range(3)]
        assert [process.wait() for process in racing] == [0] * 3
    assert len(report(vault, "--out", tmp_path / "clean").summary["piles"]["notes"]["parts"]) > 1
    assert files_in(page.parent) == files_in(tmp_path / "clean")
