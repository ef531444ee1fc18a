"""Evidence, links, sources and corrections, through the real commands."""

import json

import pytest

CLAIM = "The API listens on port 8443."
MEASURED = ("--measured", "--evidence", "config/api.yaml:2")


def fact(vault, text=CLAIM, *flags):
    return vault.add(text, "--class", "infrastructure", *flags)["id"]


def belief(vault, ref, *flags):
    memory = vault.show(ref, *flags)
    return memory["confidence"], memory["status"], memory["grade"]


def evidence(vault, ref, *flags):
    return vault.json("evidence", ref, *flags)["entry"]


def declare(vault, *names):
    for name in names:
        vault.run("source", "add", name)


def test_one_group_counts_once_however_often_and_under_whatever_name(vault):
    ref = fact(vault)
    assert belief(vault, ref) == (0.746, "likely", "reported")
    lines = [json.dumps({"text": CLAIM, "source": f"name-{n}"}) for n in range(100)]
    vault.run("add", "--batch", "-", stdin="\n".join(lines))
    assert len(vault.ledger(ref)) == 101
    assert belief(vault, ref) == (0.746, "likely", "reported")


def test_measurements_and_claims_age(vault):
    measured, claimed = fact(vault, CLAIM, *MEASURED), fact(vault, "Backups run at 02:00.")
    assert belief(vault, measured) == (0.897, "accepted", "reported")
    vault.now = "2026-07-31"
    assert belief(vault, measured) == (0.746, "likely", "reported")
    vault.now = "2026-08-30"
    assert belief(vault, claimed) == (0.567, "tentative", "reported")


def test_only_declared_sources_with_different_origins_corroborate(vault):
    declare(vault, "wire", "lab")
    vault.run("source", "add", "blog", "--origin", "wire")
    ref = fact(vault, CLAIM, "--source", "wire")
    evidence(vault, ref, "--for", "--source", "Blog")
    assert belief(vault, ref) == (0.746, "likely", "reported")
    evidence(vault, ref, "--for", "--source", "lab")
    assert belief(vault, ref) == (0.890, "accepted", "corroborated")
    assert "own origin" in vault.refuse("source", "add", "wire", "--origin", "blog")
    assert "doxa's own" in vault.refuse("source", "add", "probe:repo")


def test_doxas_own_probe_is_another_group(project):
    project.run("init")
    ref = fact(
        project,
        CLAIM,
        "--check",
        r"{file: config/api.yaml, capture: 'port: (\d+)', equals: '8443'}",
    )
    project.run("check")
    assert belief(project, ref) == (0.945, "accepted", "corroborated")


def test_inference_without_premises_is_a_hypothesis(vault):
    assert belief(vault, fact(vault, CLAIM, "--inferred")) == (0.673, "hypothesis", "hypothesis")


def test_rivals_contest_and_defeat_until_one_dies(vault):
    ours, theirs = fact(vault), fact(vault, "The API listens on port 8080.")
    assert belief(vault, ours) == belief(vault, theirs) == (0.433, "contested", "contested")
    assert vault.show(ours)["rivals"] == [theirs]
    vault.run("stamp", theirs, "measured", "--evidence", "ss -l")
    assert belief(vault, ours) == (0.165, "contested", "unsupported")
    assert belief(vault, theirs) == (0.897, "accepted", "reported")
    vault.run("retract", theirs)
    assert belief(vault, ours) == (0.746, "likely", "reported")


def test_a_link_is_written_once_and_withdrawn_at_both_ends(vault):
    vault.write("notes.md", "Deploys are calm.\n\nEvery release wakes somebody.\n")
    vault.commit()
    entry = vault.json("link", "notes.md:1", "contradicts", "notes.md:3")["entry"]
    assert vault.json("link", "notes.md:3", "contradicts", "notes.md:1")["commit"] is None
    assert vault.read("notes.md") == "Deploys are calm.\n\nEvery release wakes somebody.\n"
    assert [item["rule"] for item in vault.items("conflicts")] == ["linked"]
    assert vault.show("notes.md:3")["status"] == "contested"
    vault.run("evidence", "notes.md:1", "--withdraw", entry[:8])
    assert {item["status"] for item in vault.items("list")} == {"likely"}
    assert vault.items("conflicts") == []
    assert "same memory" in vault.refuse("link", "notes.md:1", "supports", "notes.md:1")
    assert "not a relation" in vault.refuse("link", "notes.md:1", "likes", "notes.md:3")


def test_a_rivalry_belongs_to_the_words(vault):
    ours, theirs = fact(vault), vault.add("The API listens on port 8080.")
    vault.write(theirs["path"], vault.read(theirs["path"]).replace("API", "proxy"))
    assert vault.show(ours)["status"] == "likely"


@pytest.mark.parametrize(
    "flags",
    [
        ("--for", *MEASURED),
        ("--for", "--source", "lab"),
        ("--for",),
        ("--against", "--reason", "refused"),
        ("--against", "--source", "lab", *MEASURED),
    ],
)
def test_withdrawing_restores_belief_and_stamp(vault, flags):
    declare(vault, "lab")
    added = vault.add(CLAIM)
    vault.now = "2026-07-20"
    before = vault.show(added["id"]), vault.read(added["path"])
    entry = evidence(vault, added["id"], *flags)
    assert vault.show(added["id"])["confidence"] != before[0]["confidence"]
    vault.run("evidence", added["id"], "--withdraw", entry)
    assert (vault.show(added["id"]), vault.read(added["path"])) == before
    assert "already" in vault.refuse("evidence", added["id"], "--withdraw", entry)
    vault.assert_clean()


def test_nothing_holds_once_the_only_evidence_is_withdrawn(vault):
    ref = fact(vault, CLAIM, *MEASURED)
    vault.run("evidence", ref, "--withdraw", vault.ledger(ref)[0]["id"])
    assert belief(vault, ref) == (0.5, "tentative", "unsupported")
    assert vault.show(ref)["verified"] == "claimed"


def test_weight_and_credibility_scale_an_entry(vault):
    ref = fact(vault)
    evidence(vault, ref, "--against", "--weight", "0.5", "--credibility", "0.4")
    assert vault.json("why", ref)["formula"]["opposition"] == 0.2
    for bad in ("0", "1.5", "nan", "high"):
        assert "--weight" in vault.refuse("evidence", ref, "--for", "--weight", bad)
    assert "one of" in vault.refuse("evidence", ref, "--for", "--against")
    assert "needs evidence" in vault.refuse("evidence", ref, "--for", "--measured")


def test_reliability_follows_how_a_groups_claims_fared(vault):
    declare(vault, "rumour", "lab")
    refs = [fact(vault, f"worker-{n} is idle.", "--source", "rumour") for n in range(3)]
    vault.now = "2026-07-01T13:00:00Z"
    evidence(vault, refs[0], "--against", "--source", "rumour", *MEASURED)
    assert vault.json("why", refs[2])["entries"][0]["reliability"] == 1
    vault.now = "2026-07-02"
    evidence(vault, refs[0], "--against", "--source", "lab", *MEASURED)
    assert vault.json("why", refs[2])["entries"][0]["reliability"] == 0.667
    evidence(vault, refs[1], "--for", "--source", "lab")
    rumour = next(item for item in vault.items("source", "list") if item["name"] == "rumour")
    assert (rumour["won"], rumour["lost"], rumour["reliability"]) == (1, 1, 0.75)
    assert belief(vault, refs[2], "--as-of", "2026-07-01")[0] == 0.746


def test_a_derivation_needs_all_of_its_premises_down_to_the_roots(vault):
    first, second = fact(vault, CLAIM, *MEASURED), fact(vault, "The firewall admits only 443.")
    middle = fact(vault, "Outsiders cannot reach the API.", "--from", first, "--from", second)
    last = fact(vault, "No token is needed.", "--from", middle)
    assert belief(vault, last) == (0.673, "likely", "reported")
    premise = vault.json("why", last)["entries"][0]["premises"][0]
    assert [root["id"] for root in premise["derivations"][0]] == [first, second]
    vault.run("retract", second)
    assert belief(vault, middle) == belief(vault, last) == (0.5, "tentative", "unsupported")
    evidence(vault, middle, "--for", "--from", first)
    assert belief(vault, last)[2] == "reported"


def test_defeat_is_passed_on_and_a_circle_saves_nothing(vault):
    root = fact(vault)
    one = fact(vault, "Clients need TLS.", "--from", root)
    other = fact(vault, "Certificates matter.", "--from", one)
    evidence(vault, one, "--for", "--from", other)
    fact(vault, "The API listens on port 80.", *MEASURED)
    assert belief(vault, one)[2] == belief(vault, other)[2] == "unsupported"
    assert "itself" in vault.refuse("evidence", one, "--for", "--from", one)
    assert "needs 0.000" in vault.run("why", one).stdout


def test_retracting_withdraws_the_evidence_that_cites_it(vault):
    report = vault.add("The audit found nothing.")
    ref = fact(vault)
    evidence(vault, ref, "--for", "--measured", "--evidence", report["path"])
    vault.run("retract", report["id"])
    assert belief(vault, ref) == (0.746, "likely", "reported")
    assert vault.show(ref)["verified"] == "claimed"
    vault.run("undo")
    assert belief(vault, ref)[0] == 0.897


def test_forbid_blocks_inferences_until_it_is_lifted(vault):
    entry = vault.json("correct", "forbid", "Lena is leaving")["entry"]
    premise = fact(vault, "Lena updated her CV.")
    for flags in (("--inferred",), ("--kind", "hypothesis"), ("--from", premise)):
        assert "forbidden" in vault.refuse("add", "Lena is leaving soon.", *flags)
    vault.add("Lena is not leaving.", "--inferred")
    assert [item["entry"] for item in vault.items("correct", "list")] == [entry]
    vault.run("correct", "lift", entry[:6])
    vault.add("Lena is leaving soon.", "--inferred")
    assert vault.items("correct", "list") == []


def test_why_gives_every_term_and_the_verifications_passed(vault):
    vault.run("source", "add", "ops", "--authority", "factual")
    ref = fact(vault, CLAIM, "--category", "factual/technical", "--valid-until", "2026-07-10")
    evidence(vault, ref, "--for", *MEASURED, "--source", "ops", "--excerpt", "port: 8443")
    why = vault.json("why", ref)
    formula = [why["formula"][key] for key in ("prior", "support", "diversity", "opposition")]
    assert formula == [0.5, 0.945, 1, 0]
    assert [(item["group"], item["strength"]) for item in why["entries"]] == [
        ("undeclared", 0.45),
        ("ops", 0.9),
    ]
    assert [name for name, passed in why["verification"].items() if not passed] == [
        "logical_inference"
    ]
    page = vault.run("why", ref).stdout
    assert "port: 8443" in page and "0.945" in page and page.count("\n") < 20
    vault.now = "2026-07-11"
    later = vault.json("why", ref)
    assert later["memory"]["status"] == "accepted" and not later["memory"]["applies"]
    assert not later["verification"]["temporal_consistency"]


def test_log_tells_lineage_and_transitions(vault):
    declare(vault, "lab")
    first = fact(vault)
    evidence(vault, first, "--for")
    vault.now = "2026-07-31"
    evidence(vault, first, "--for", *MEASURED)
    evidence(vault, first, "--against", "--weight", "0.1")
    evidence(vault, first, "--against")
    evidence(vault, first, "--against", "--source", "lab", *MEASURED)
    second = vault.json("supersede", first, "The API listens on 9443.")["memory"]["id"]
    third = vault.json("supersede", second, "The API listens on TCP 9443.", "--refine")["memory"]
    vault.run("retract", third["id"])
    story = vault.json("log", second)
    assert [item["id"] for item in story["lineage"]] == [first, second, third["id"]]
    assert [item["transition"] for item in story["items"] if item["transition"]] == (
        [
            "confirmed",
            "strengthened",
            "weakened",
            "questioned",
            "contradicted",
            "evolved",
            "refined",
            "abandoned",
        ]
    )
    strengthened = story["items"][2]
    assert (strengthened["before"], strengthened["after"]) == (0.632, 0.897)
    assert strengthened["breakdown"]["support"] == 0.9
    assert len(story["commits"]) == 9
    assert "0.632 → 0.897 strengthened" in vault.run("log", first).stdout


@pytest.mark.parametrize("placed", [(), ("--to", "notes.md")])
def test_as_of_shows_what_was_believed_then(vault, placed):
    vault.write("notes.md", "# Notes\n\n- Backups run nightly.\n")
    vault.commit()
    vault.run("index")
    vault.now = "2026-07-02"
    old = fact(vault, CLAIM, *placed)
    seen = {}
    for day, step in {
        "2026-07-05": ("stamp", old, "measured", "--evidence", "ss -l"),
        "2026-07-08": ("evidence", old, "--against"),
        "2026-07-11": ("supersede", old, "The API listens on port 9443."),
        "2026-07-14": ("undo",),
        "2026-07-17": ("retract", "notes.md:3"),
        "2026-07-20": ("status",),
    }.items():
        seen[vault.now] = essentials(vault.items("list"))
        vault.now = day
        vault.run(*step)
    for day, believed in seen.items():
        assert essentials(vault.items("list", "--as-of", day)) == believed, day
    assert vault.texts("list", "--as-of", "2026-07-01") == ["Backups run nightly."]
    assert vault.texts("search", "port", "--as-of", "2026-07-03") == [CLAIM]
    assert vault.texts("search", "port", "--as-of", "2026-07-12") == [CLAIM.replace("8443", "9443")]
    assert vault.json("why", old, "--as-of", "2026-07-05")["formula"]["confidence"] == 0.897
    assert "not in the vault" in vault.refuse("show", old, "--as-of", "2026-07-01")


def essentials(items):
    keys = ("text", "counts_as", "dated", "evidence", "disputed", "status", "confidence")
    return sorted([item[key] for key in keys] for item in items)


def test_associate_proposes_what_keeps_occurring_together(vault):
    for day in range(1, 29):
        lines = ["Stand-up happened."]
        if day % 7 == 0:
            lines += [f"The importer loaded {day}00 rows.", "Search latency spiked."]
        if day in (3, 7, 20):
            lines += ["It rained."]
        vault.write(f"memory/2026-06-{day:02}.md", "".join(f"- {line}\n" for line in lines))
    vault.commit()
    (proposal,) = vault.items("associate")
    assert "importer" in proposal["cause"] and "latency" in proposal["effect"]
    assert proposal["together"] == 4
    ban = vault.json("correct", "forbid", "importer may cause latency")["entry"]
    assert vault.items("associate") == []
    vault.run("correct", "lift", ban)
    hypothesis, reverse, common, _ = vault.items("associate", "--admit", proposal["id"])
    assert hypothesis["status"] == "hypothesis"
    assert vault.items("associate") == [] and vault.items("conflicts") == []
    vault.run("retract", reverse["id"])
    evidence(vault, common["id"], "--for", *MEASURED)
    alternatives = vault.json("why", hypothesis["id"])["alternatives"]
    assert [item["state"] for item in alternatives] == ["dismissed", "promoted", "open"]


def test_a_replacement_takes_nothing_from_the_evidence_for_other_words(vault):
    vault.write("n.md", "- Alpha is 1.\n- Beta is 2.\n\n| Name | Value |\n|---|---|\n| a | 1 |\n")
    vault.run("stamp", "n.md", "measured", "--evidence", "e")
    first, second, row = (f"n.md:{item['line']}" for item in vault.items("list"))
    assert vault.json("supersede", second, "Beta is 5.")["memory"]["evidence"] is None
    assert "only some of the columns" in vault.run("supersede", row, "a is 2").stderr
    assert vault.json("retract", first)["repeats"] == []


@pytest.mark.parametrize("edit", [("measured", "claimed"), ("2026-07-01", "2027-07-01")])
def test_a_stamp_weakened_by_hand_takes_back_its_measurement(vault, edit):
    added = vault.add(CLAIM, *MEASURED)
    vault.write(added["path"], vault.read(added["path"]).replace(*edit))
    assert belief(vault, added["id"]) == (0.746, "likely", "reported")


def test_a_measurement_from_the_future_is_only_a_claim(vault):
    ref = fact(vault, CLAIM, *MEASURED)
    vault.now = "2026-06-01"
    assert belief(vault, ref) == (0.746, "likely", "reported")


@pytest.mark.parametrize("rest", ["- [ ] rotate keys", "```\nrotate keys\n```"])
def test_code_and_tasks_outlive_the_one_claim_beside_them(vault, rest):
    vault.write("n.md", f"# Deploy\n\nA is 1.\n\n{rest}\n")
    vault.write("other.md", "See page 1 of the manual.\n")
    vault.run("stamp", "n.md", "measured", "--evidence", "e")
    line = vault.show("n.md")["line"]
    buried = vault.json("supersede", f"n.md:{line}", "A is 2.")
    assert (buried["memory"]["path"], buried["repeats"]) == ("n.md", [])
    assert vault.show("n.md")["counts_as"] == "claimed"
    assert [hit["path"] for hit in vault.items("search", "rotate keys")] == ["n.md"]


def test_a_measurement_held_in_the_ledger_never_passes_to_a_twin(project):
    def measured():
        items = project.items("list")
        return [(item["path"], item["line"]) for item in items if item["counts_as"] == "measured"]

    prod, dev = f"## Prod\n- {CLAIM}\n", f"## Dev\n- {CLAIM}\n"
    project.write("CLAUDE.md", prod)
    project.write("AGENTS.md", prod)
    project.run("init")
    project.run("stamp", "CLAUDE.md:2", "measured", "--evidence", "ss -l")
    project.write("CLAUDE.md", dev + prod)
    assert measured() == [("CLAUDE.md", 4)]
    project.run("stamp", "CLAUDE.md:2", "inferred")
    project.run("evidence", "CLAUDE.md:4", "--for")
    assert [item["verified"] for item in project.items("list")] == [None, "inferred", "measured"]
    project.write("CLAUDE.md", dev)
    assert [item["verified"] for item in project.items("list")] == [None, "inferred"]
    project.write("CLAUDE.md", "")
    assert measured() == []
