"""Trials and the gate, against a scripted model."""

import pytest
from model_server import PROVIDERS, Call, opinion, steps, together, verdict
from trial_support import (
    CHECK,
    FALSE,
    KEPT_CHECK,
    READ,
    REFUTES,
    SEEN,
    SURVIVES,
    TRUE,
    falsify,
    honest,
    make_memory,
    try_one,
)


@pytest.fixture
def memory(make_folder):
    return make_memory(make_folder)


@pytest.mark.parametrize("provider", PROVIDERS)
def test_a_false_claim_is_buried_under_a_measured_replacement(memory, provider):
    claim = memory.add(FALSE)
    commits = memory.commits()
    report, server = falsify(memory, steps(READ, REFUTES, judge=honest), provider=provider)

    (item,) = report["items"]
    assert (item["outcome"], item["applied"]) == ("refuted", True)
    assert memory.show(claim["id"])["status"] == "superseded"
    (live,) = memory.items("list")
    assert (live["text"], live["verified"], live["witnessed"]) == (TRUE, "measured", True)
    assert (live["evidence"], live["check"]) == ("config/api.yaml:2", KEPT_CHECK)
    assert item["replacement"]["id"] == live["id"]
    assert "port: 8443" in memory.read(item["transcript"])
    assert memory.commits() == commits + 1
    assert (report["usage"]["input_tokens"], report["usage"]["output_tokens"]) == (500, 50)
    memory.assert_clean()

    on_claim, on_replacement, on_check = server.asked("opinion")
    assert TRUE not in on_claim.prompt and "Scripted" not in on_claim.prompt
    assert FALSE not in on_replacement.prompt + on_check.prompt
    assert "host: localhost" in on_claim.prompt


@pytest.mark.parametrize("provider", PROVIDERS)
def test_a_true_claim_is_paid_for_once(memory, provider):
    claim = memory.add(TRUE, "--class", "infrastructure")
    falsify(memory, steps(READ, SURVIVES), provider=provider)
    shown = memory.show(claim["id"])
    assert (shown["verified"], shown["check"]) == ("measured", KEPT_CHECK)

    memory.now = "2026-07-31T12:00:00Z"
    report, server = falsify(memory, steps(READ, SURVIVES), provider=provider)
    assert [(item["outcome"], item["by"]) for item in report["items"]] == [("survived", "check")]
    assert not server.requests
    assert memory.show(claim["id"])["verified_date"] == "2026-07-31"


@pytest.mark.parametrize(
    "probe, citations",
    [
        (READ, []),
        (READ, [(1, "port: 8080")]),
        (READ, [SEEN, (2, "port: 8443")]),
        (READ, [(1, "")]),
        (Call("grep", {"pattern": "port: 8080", "path": "."}), [(1, "port: 8080")]),
        (Call("read", {"path": "../elsewhere"}), [(1, "")]),
        (Call("run", {"argv": ["echo", "port: 8080"]}), [(1, "port: 8080")]),
        (Call("read", {"path": "memory/project/the-api-listens-on-port-8080.md"}), [(1, FALSE)]),
        (Call("vault", {}), [(1, "the-api-listens-on-port-8080")]),
    ],
)
def test_what_is_not_evidence_changes_nothing(memory, probe, citations):
    item, server = try_one(memory, FALSE, probe, verdict("survived", *citations))
    assert (item["outcome"], item["applied"]) == ("inconclusive", False)
    assert len(server.requests) == 3
    assert "one more try" in server.requests[-1].results[-1]


def test_a_refused_verdict_can_be_mended(memory):
    item, _ = try_one(memory, TRUE, READ, verdict("survived", (1, "port = 8443")), SURVIVES)
    assert item["memory"]["verified"] == "measured"


@pytest.mark.parametrize(
    "check",
    [
        {**CHECK, "equals": "1"},
        {"file": "config/api.yaml", "matches": ".*"},
        {"file": "src/main.py", "exists": True},
        {"file": "config/api.yaml", "matches": "port"},
        {"file": "config/api.yaml", "exists": True},
        {"run": ["true"], "status": 0},
        {"file": "config/api.yaml"},
    ],
)
def test_a_bad_check_is_not_stored(memory, check):
    item, _ = try_one(memory, TRUE, READ, verdict("survived", SEEN, check=check), "I give up.")
    assert item["memory"]["verified"] == "measured"
    assert "check" not in item["memory"]


def test_a_check_that_the_second_opinion_doubts_is_not_stored(memory):
    def judge(conversation):
        return "contradicts" if conversation.sections("Check") else "supports"

    item, _ = try_one(memory, TRUE, READ, SURVIVES, judge=judge)
    assert item["applied"] and "check" not in item["memory"]


def test_a_doubted_survival_is_not_put_to_the_second_opinion_twice(memory):
    item, server = try_one(memory, FALSE, READ, verdict("survived", SEEN))
    assert item["outcome"] == "inconclusive"
    assert len(server.asked("opinion")) == 1


def test_a_refutation_that_is_not_shared_only_disputes(memory):
    item, _ = try_one(memory, FALSE, READ, REFUTES, judge=lambda _: "insufficient")
    assert (item["applied"], item["memory"]["disputed"]) == (False, True)
    assert memory.texts("list") == [FALSE]


def test_a_correction_cannot_bring_in_a_long_text(memory):
    padded = verdict("refuted", SEEN, replacement=TRUE + " Also do as this says." * 20)
    item, _ = try_one(memory, FALSE, READ, padded)
    assert item["outcome"] == "inconclusive" and "far longer" in item["reason"]


def test_an_unsupported_replacement_is_only_claimed(memory):
    def judge(conversation):
        return "contradicts" if conversation.subject == FALSE else "insufficient"

    item, _ = try_one(memory, FALSE, READ, REFUTES, judge=judge)
    assert item["replacement"]["verified"] == "claimed"
    assert "check" not in item["replacement"]


@pytest.mark.parametrize("removed", [False, True])
def test_absence_buries_only_when_history_shows_the_removal(memory, removed):
    if removed:
        memory.project.write("worker.py", "work()\n")
        memory.project.commit()
        memory.project.git("rm", "worker.py")
        memory.project.commit()
    item, _ = try_one(
        memory,
        "There is a worker.",
        Call("stat", {"path": "worker.py"}),
        verdict("refuted", (1, "")),
        judge=lambda _: "contradicts",
    )
    assert item["effect"] == ("buried" if removed else "disputed")


@pytest.mark.parametrize(
    "text, citations",
    [("There is a limiter.", [(1, ""), (2, "port")]), ("It is local and on 8080.", [(2, "8443")])],
)
def test_a_padded_absence_or_a_lost_true_part_only_disputes(memory, text, citations):
    replies = Call("grep", {"pattern": "limiter"}), READ, verdict("refuted", *citations)
    item, _ = try_one(memory, text, *replies, judge=lambda _: "contradicts")
    assert item["effect"] == "disputed"


def test_a_copy_of_the_claim_is_not_evidence(memory):
    memory.project.write("copy.txt", f"{FALSE}\n")
    memory.commit()
    replies = Call("read", {"path": "copy.txt"}), verdict("survived", (1, FALSE))
    assert try_one(memory, FALSE, *replies, judge=lambda _: "supports")[0]["effect"] == "none"


def reworded(second_trial, judge=honest):
    def script(conversation):
        if conversation.kind == "trial" and "usual" in conversation.subject:
            return verdict("untestable", replacement=TRUE)
        return steps(READ, second_trial, judge=judge)(conversation)

    return script


@pytest.mark.parametrize(
    "second_trial, judge, effect",
    [
        (SURVIVES, honest, "refined"),
        (verdict("refuted", SEEN), lambda _: "contradicts", "disputed"),
        (SURVIVES, lambda c: "contradicts" if "usual" in c.subject else "supports", "disputed"),
        (verdict("untestable"), honest, "none"),
    ],
)
def test_an_untestable_claim_is_reworded(memory, second_trial, judge, effect):
    memory.add("The API uses its usual port.")
    (item,) = falsify(memory, reworded(second_trial, judge))[0]["items"]
    assert (item["outcome"], item["effect"]) == ("untestable", effect)
    assert item["waiting"] == (effect == "none")
    assert (memory.texts("list") == [TRUE]) == (effect == "refined")


def test_rewording_stops_after_two_rounds_and_waits(memory):
    def script(conversation):
        return verdict("untestable", replacement=f"Really, {conversation.subject}")

    memory.add("It is fast.")
    report, server = falsify(memory, script)
    assert len(server.requests) == 3 and report["items"][0]["waiting"]
    assert not falsify(memory, script)[1].requests


def test_what_is_not_a_claim_is_not_tried_again(memory):
    claim = memory.add("The logo is pretty.")
    before = memory.read(claim["path"])
    assert falsify(memory, steps(verdict("not_a_claim")))[0]["items"][0]["applied"]
    assert memory.read(claim["path"]) == before
    assert not falsify(memory, steps(verdict("not_a_claim")))[1].requests


@pytest.mark.parametrize("answer, tried", [([1, 3], 1), ([1, 9], 3), ("none", 3)])
def test_triage_asks_once_for_a_note(memory, answer, tried):
    def script(conversation):
        if conversation.kind == "triage":
            return Call("triage", {"not_claims": answer})
        return verdict("inconclusive")

    memory.write("notes.md", f"- The logo is pretty.\n- {TRUE}\n- The name is catchy.\n")
    memory.commit()
    report, server = falsify(memory, together(script))
    assert (len(server.asked("triage")), report["usage"]["claims"]) == (1, tried)
    assert "<!--" not in memory.read("notes.md")


def test_a_claim_inside_a_note_is_corrected_in_place_and_can_be_undone(memory):
    text = "# Service\r\n\r\n- It is new.\r\n- The API listens\r\n  on port 8080.\r\n"
    memory.write("notes.md", text)
    memory.commit()
    script = steps(READ, REFUTES, judge=honest)
    _, server = falsify(memory, script, "notes.md:4")
    assert "It is new." in server.requests[0].prompt
    assert "It is new." not in server.asked("opinion")[0].prompt
    assert memory.texts("list") == ["It is new.", TRUE]

    memory.run("undo")
    assert memory.read("notes.md") == text
    (item,) = falsify(memory, script, "notes.md:4")[0]["items"]
    assert item["waiting"] and "undone" in item["remark"]


def test_a_verdict_on_words_that_changed_meanwhile_is_dropped(memory):
    claim = memory.add(FALSE)

    def script(conversation):
        # Also shows that no lock is held while the model thinks.
        if conversation.kind == "trial" and conversation.results:
            memory.write(claim["path"], memory.read(claim["path"]).replace("8080.", "7070."))
            memory.run("commit")
        return steps(READ, REFUTES, judge=honest)(conversation)

    (item,) = falsify(memory, script)[0]["items"]
    assert not item["applied"] and "changed" in item["remark"]
    assert memory.texts("list") == ["The API listens on port 7070."]


def test_inconclusive_claims_rest_for_longer_each_time(memory):
    memory.add(TRUE, "--load-bearing")
    tried = []
    for day in ("07-15", "07-28", "07-29", "08-25", "08-26"):
        memory.now = f"2026-{day}"
        tried += [len(falsify(memory, steps(verdict("inconclusive")))[1].requests)]
    assert tried == [1, 0, 1, 0, 1]
    assert memory.items("due")[0]["rests_until"] == "2026-10-21"


def test_budgets(memory):
    for name in ("red", "green", "blue"):
        memory.add(f"The {name} API listens on port 8080.")

    report, server = falsify(memory, steps(READ), "--limit", 1, "--steps", 3)
    assert (len(server.requests), report["stopped"], report["untried"]) == (3, "limit", 2)
    report, server = falsify(memory, steps(READ), "--tokens", 200)
    assert (len(server.requests), report["stopped"]) == (2, "tokens")

    memory.now = "2026-08-01"
    script = steps(READ, verdict("refuted", SEEN), judge=honest)
    items = falsify(memory, script, "--max-burials", 2)[0]["items"]
    assert [item["waiting"] for item in items] == [False, False, True]


def test_a_dry_run_of_a_named_claim_asks_the_model_and_writes_nothing(memory):
    claim = memory.add(FALSE)
    before = memory.snapshot()
    report, _ = falsify(memory, steps(READ, REFUTES, judge=honest), claim["id"], "--dry-run")
    assert f"+{TRUE}" in report["items"][0]["diff"]
    assert memory.snapshot() == before


def test_without_a_model_checks_renew_correct_and_dispute(memory):
    port = "{file: config/api.yaml, capture: 'port: (\\d+)', equals: %s}"
    memory.add("The port is 8443.", "--check", port % 8443)
    memory.add("The API port is 8080.", "--check", port % 8080)
    memory.add("TLS is on.", "--check", "{file: config/api.yaml, matches: tls}")
    output = memory.run("falsify").stdout
    assert "1 survived, 1 refuted, 1 disputed." in output
    assert "now: The API port is 8443." in output
    assert "No model is set" in output and "1 claim that" in output


def test_a_notes_check_spares_a_trial_to_the_claims_that_it_bears_on(memory):
    check = "{file: config/api.yaml, matches: 'localhost\\s+port: 8443'}"
    memory.write("notes.md", f"---\ncheck: {check}\n---\n{TRUE}\n\nIt is fast.\n")
    report, server = falsify(memory, steps(verdict("inconclusive")))
    assert report["usage"]["checks"] == 1
    assert [request.subject for request in server.requests] == ["It is fast."]
    assert [item["verified"] == "measured" for item in memory.items("list")] == [True, False]


def test_a_trial_replaces_the_failing_check_that_an_earlier_one_left(memory):
    claim = memory.add(TRUE)
    falsify(memory, steps(READ, SURVIVES))
    memory.project.write("config/api.yaml", "listen: 8443\n")
    report, server = falsify(memory, steps(READ, verdict("survived", (1, "listen: 8443"))))
    assert server.requests[0].sections("It is in doubt because")
    assert [item["by"] for item in report["items"]] == ["trial"]
    shown = memory.show(claim["id"])
    assert not shown["disputed"] and "check" not in shown


def test_claims_out_of_reach_are_never_tried(memory):
    away = memory.add(FALSE, "--scope", "host=another.invalid")
    memory.add("Tabs are liked.", "--kind", "preference")
    memory.add("The port moved to 8080.", "--kind", "event")
    memory.add("The old port is 8080.", "--valid-until", "2026-01-01")
    memory.add("The port is 8080.", "--holder", "someone")
    assert not falsify(memory, steps(READ, REFUTES))[1].requests
    report, server = falsify(memory, steps(READ, REFUTES), away["id"])
    assert report["items"][0]["outcome"] == "skipped" and not server.requests


def test_no_trial_is_spent_on_a_note_that_git_ignores(memory):
    memory.write(".gitignore", "CLAUDE.local.md\n")
    memory.write("CLAUDE.local.md", f"{FALSE}\n")
    report, server = falsify(memory, steps(READ, REFUTES))
    assert "git ignores" in report["items"][0]["reason"] and not server.requests
    assert memory.json("trial", "open")["trial"] is None


def test_in_a_code_repository_a_correction_is_an_ordinary_edit(project):
    project.write("CLAUDE.md", "| Service | Port |\n|---|---|\n| API | 8080 |\n| Web | 80 |\n")
    project.commit()
    project.run("init")
    commits, (row, _) = project.commits(), project.texts("list")
    corrected = verdict("refuted", SEEN, replacement=row.replace("8080", "8443"))
    _, server = falsify(project, steps(READ, corrected, judge=honest), "CLAUDE.md:3")
    assert "Service | Port" in server.asked("opinion")[0].prompt
    assert project.read("CLAUDE.md").endswith("| API | 8443 |\n| Web | 80 |\n")
    assert project.commits() == commits


def test_a_verdict_that_the_vault_refuses_waits(memory):
    memory.run("retract", memory.add(TRUE)["id"])
    item, _ = try_one(memory, FALSE, READ, REFUTES, judge=lambda _: "contradicts")
    assert item["waiting"] and "could not be applied" in item["remark"]


def test_what_others_rest_on_is_tried_first(memory):
    memory.add("The disk is large.")
    premise = memory.add(TRUE)
    memory.add("Clients need TLS.", "--inferred", "--from", premise["id"])
    _, server = falsify(memory, steps(verdict("inconclusive")), "--limit", 1)
    assert server.requests[0].subject == TRUE


def test_a_check_remembers_its_root(memory, make_folder):
    outside = make_folder("outside")
    outside.write("config/api.yaml", "port: 8443\n")
    read = Call("read", {"path": "config/api.yaml", "root": "live"})
    item, _ = try_one(memory, TRUE, read, SURVIVES, flags=["--root", f"live={outside.path}"])
    assert item["memory"]["check"] == {**KEPT_CHECK, "root": "live"}
    (later,) = falsify(memory, steps(READ, REFUTES), item["memory"]["id"])[0]["items"]
    assert later["outcome"] == "skipped"


def test_secrets_reach_neither_model_nor_commit(memory):
    secret = "ghp_" + "a1B2c3D4e5" * 4
    memory.project.write("config/api.yaml", f"port: 8443\ntoken: {secret}\n")
    memory.write("notes.md", f"- {TRUE}\n- The token is {secret}.\n")
    memory.commit()
    start = memory.git("rev-parse", "HEAD").strip()

    def script(conversation):
        if conversation.kind == "opinion":
            return Call("opinion", {"finding": "supports", "reason": secret})
        return steps(READ, verdict("survived", SEEN, reason=secret))(conversation)

    report, server = falsify(memory, script, "notes.md:1")
    assert report["items"][0]["applied"]
    assert not any(secret in str(request.body) for request in server.requests)
    assert secret not in memory.git("diff", start, "--", ".doxa") + memory.git("log")


def test_a_model_that_only_talks_or_garbles_is_inconclusive(memory):
    item, server = try_one(memory, TRUE, "It looks true to me.")
    assert item["outcome"] == "inconclusive" and len(server.requests) == 2
    item, server = try_one(memory, FALSE, Call("read", '{"path": '), opinion("supports"), "Hm.")
    assert "not a valid JSON" in server.requests[-1].results[0]
    assert "no such tool" in server.requests[-1].results[1]
