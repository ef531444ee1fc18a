"""What the language server shows and offers, and what its edits leave for `doxa commit`."""

import copy
import json
import re

import pytest
from editor import ABLE, Editor

PORT = "The API listens on port 8443."
CHECK = "{file: config/api.yaml, capture: 'port: (\\d+)', equals: '8443'}"
LATER = "2026-10-01T12:00:00Z"
MEASURED = ("--measured", "--evidence", "config/api.yaml:1")


@pytest.fixture
def start():
    editors = []

    def make(folder, capabilities=ABLE):
        editors.append(Editor(folder).start(capabilities))
        return editors[-1]

    yield make
    for editor in editors:
        editor.request("shutdown")
        assert editor.stop() == 0


@pytest.fixture
def checked(vault):
    """A vault whose ops.md has a checked claim, which has gone stale."""
    vault.write("config/api.yaml", "port: 8443\n")
    vault.write("ops.md", "# Ops\n\n- Logs rotate weekly.\n")
    vault.commit()
    vault.add(PORT, "--to", "ops.md", "--check", CHECK, *MEASURED)
    vault.now = LATER
    return vault


def bury(vault, name, text, replacement):
    vault.write(name, text + "\n")
    return vault.json("supersede", name, replacement, "--reason", "moved")["memory"]["path"]


def test_unstamped_lines_get_no_diagnostics_even_in_an_agent_file(vault, start):
    vault.write("CLAUDE.md", "# Shop\n\n- Tests run with pytest.\n- Logs rotate weekly.\n")
    vault.commit()
    vault.run("index")
    vault.now = "2027-07-01T12:00:00Z"
    assert len(vault.items("due")) == 2
    buffer = start(vault).open("CLAUDE.md")
    assert buffer.remarks() == []
    assert "unchecked" in buffer.hover("pytest")


def test_diagnostics_follow_the_unsaved_buffer(checked, start):
    buffer = start(checked).open("ops.md")
    assert buffer.remarks() == [("stale", PORT)]
    buffer.replace("# Ops\n", "# Ops\n\nA new first line.\n")
    assert buffer.remarks() == [("stale", PORT)]
    buffer.replace("port 8443", "port 9443")
    [(code, text)] = buffer.remarks()
    assert (code, text[:10]) == ("words-changed", "<!-- doxa ")
    checked.assert_clean()


def test_a_notes_stamp_is_remarked_on_once(vault, start):
    vault.write("ops.md", "Logs rotate weekly.\n\nBackups run at 02:00.\n")
    vault.run("stamp", "ops.md", "measured", "--evidence", "cron")
    vault.now = LATER
    assert start(vault).open("ops.md").remarks() == [("stale", "verified: measured")]


def test_changed_evidence_and_load_bearing_claims_fall_due(vault, start):
    vault.write("config/api.yaml", "port: 8443\n")
    vault.add(PORT, "--to", "ops.md", *MEASURED)
    vault.add("Logs rotate weekly.", "--to", "ops.md", "--load-bearing")
    vault.write("config/api.yaml", "port: 9443\n")
    vault.now = "2026-07-20T12:00:00Z"
    assert start(vault).open("ops.md").remarks() == [
        ("evidence-changed", PORT),
        ("suspect", "8443"),
        ("load-bearing", "Logs rotate weekly."),
    ]


def test_a_dispute_from_outside_the_editor_appears_by_itself(checked, start):
    buffer = start(checked).open("ops.md")
    buffer.await_codes("stale")
    checked.write("config/api.yaml", "port: 9443\n")
    checked.run("check", code=1)
    buffer.await_codes("disputed")
    assert 'its check failed; saw "9443"' in buffer.diagnostics()[0]["message"]
    hover = buffer.hover(PORT)
    assert re.search(r"Against: measured 2026-10-01 by doxa.*9443", hover)
    assert "For: measured 2026-07-01, config/api.yaml:1" in hover
    assert f"confidence {checked.show('ops.md:4')['confidence']:.2f}" in hover


def test_hover_shows_users_text_as_text(vault, start):
    vault.add(PORT, "--to", "a.md", "--evidence", "![x](http://example.org/x) <img src=x>")
    assert r"!\[x\](http://example.org/x) \<img src=x\>" in start(vault).open("a.md").hover(PORT)
    plain = start(vault, {}).open("a.md").at("hover", PORT)["contents"]
    assert plain["kind"] == "plaintext"
    assert "<img src=x>" in plain["value"]


def test_conflicts_point_at_the_other_side(vault, start):
    other = vault.add(PORT)["path"]
    editor = start(vault)
    buffer = editor.open("new.md", "- Logs rotate weekly.\n- The API listens on port 9000.\n")
    assert buffer.remarks() == [("possible-conflict", "The API listens on port 9000.")]

    def related():
        return buffer.diagnostics()[0]["relatedInformation"][0]["location"]

    theirs = editor.open(other)
    assert (related()["uri"], theirs.under(related()["range"])) == (theirs.uri, PORT)
    assert theirs.remarks() == []
    buffer.save()
    theirs.await_codes("possible-conflict")
    vault.run("link", other, "contradicts", "new.md:2")
    theirs.await_codes("conflict")
    theirs.replace(PORT, f"🚀 Lines come first.\n\n{PORT}")
    buffer.replace("- Logs", "- A first item.\n- Logs")
    assert theirs.under(related()["range"]) == PORT
    assert PORT in buffer.hover("9000")
    vault.run("conflicts", "--dismiss", other, "new.md:2")
    buffer.await_codes()


def test_conflicts_within_a_buffer_mark_both_claims(vault, start):
    first, second = "Backups run at 02:00.", "Backups run at 03:00."
    vault.write("ops.md", f"- {first}\n- Logs rotate weekly.\n")
    buffer = start(vault).open("ops.md")
    buffer.replace("- Backups", f"- {second}\n- Backups")
    assert buffer.remarks() == [("conflict", second), ("conflict", first)]
    buffer.replace(f"- {first}\n", "")
    assert buffer.remarks() == []


def test_a_large_vault_is_compared_in_steps(vault, start):
    for number in range(40):
        lines = (f"- Service s{number}x{item} runs on host h{item}.\n" for item in range(150))
        vault.write(f"hosts/{number}.md", "".join(lines))
    vault.write("a.md", PORT)
    vault.write("z.md", "The API listens on port 9000.")
    start(vault).open("a.md").await_codes("conflict")
    assert {"a.md", "z.md"} in [
        {pair["a"]["path"], pair["b"]["path"]} for pair in vault.items("conflicts", code=None)
    ]


def test_buried_words_lead_to_their_replacement(vault, start):
    new = bury(vault, "old.md", "Deploys go through Jenkins.", "We ship with Buildkite.")
    editor = start(vault)
    buffer = editor.open("new.md", "Deploys go through Jenkins.\n")
    assert buffer.remarks() == [("buried", "Deploys go through Jenkins.")]
    assert buffer.at("definition", 3)["uri"] == (vault.path / new).as_uri()
    buffer.save()
    buffer.replace("\n", "\n\n")
    assert buffer.remarks() == [("buried", "Deploys go through Jenkins.")]
    tombstone = editor.open("old.md")
    assert tombstone.remarks() == [("tombstone", f"superseded_by: {new}")]
    assert tombstone.at("definition", "**Superseded")["uri"] == (vault.path / new).as_uri()
    assert tombstone.actions("Deploys") == {}


LINKS = {
    "[a](Old%20Note.md)": "[a](../now/New%20%281%29.md)",
    '[a](<Old Note.md#ports> "title")': '[a](<../now/New%20%281%29.md> "title")',
    "[a](../docs/Old%20Note)": "[a](../now/New%20%281%29.md)",
    "[a](/docs/Old%20Note.md)": "[a](../now/New%20%281%29.md)",
    "[[old note]]": "[[New (1)]]",
    "[[docs/Old Note#Ports|the ports]]": "[[New (1)|the ports]]",
    "[[Old Note\\|in a table]]": "[[New (1)\\|in a table]]",
    "[label]: Old%20Note.md": "[label]: ../now/New%20%281%29.md",
}
NO_LINKS = """`[[Old Note]]` and \\[a](Old%20Note.md) and [a](https://example.org/Old%20Note.md)
[a](elsewhere/Old%20Note.md) [[New (1)]] <!-- [[Old Note]]
[[Old Note]] -->

```
[[Old Note]]
```

    [[Old Note]]
"""


def test_links_to_tombstones_are_marked_and_mended(vault, start):
    middle = bury(vault, "docs/Old Note.md", PORT, "The API listens on port 9000.")
    vault.write("now/New (1).md", "The API has moved behind the gateway.\n")
    vault.run("supersede", middle, "--by", "now/New (1).md")
    buffer = start(vault).open("docs/index.md", NO_LINKS + "\n\n".join(LINKS))
    assert buffer.remarks() == [("dead-link", link) for link in LINKS]
    assert "behind the gateway" in buffer.diagnostics()[0]["message"]
    for link in LINKS:
        place = buffer.text.index(link, len(NO_LINKS))
        assert buffer.at("definition", place)["uri"] == (vault.path / "now/New (1).md").as_uri()
        buffer.act(place, "Point the link")
    assert buffer.text == NO_LINKS + "\n\n".join(LINKS.values())
    assert buffer.remarks() == []


def test_the_link_that_a_retraction_leaves_is_no_fault(vault, start):
    vault.write("ops.md", f"- Logs rotate weekly.\n- {PORT}\n")
    vault.run("retract", "ops.md:2", "--reason", "never true")
    editor = start(vault)
    own = editor.open("ops.md")
    assert own.remarks() == []
    assert "never true" in own.hover("](")
    other = editor.open("other.md", own.text.splitlines()[1])
    assert [code for code, _ in other.remarks()] == ["dead-link"]
    assert other.actions("](") == {}


def test_bad_stamps_are_marked_where_they_stand(vault, start):
    editor = start(vault)
    header = "---\nverified: claimed\nverified_date: 03/04/2026\ncheck: {file: x}\n---\nA claim.\n"
    assert editor.open("a.md", header).remarks() == [
        ("bad-date", "verified_date: 03/04/2026"),
        ("bad-check", "check: {file: x}"),
    ]
    broken = editor.open("b.md", "---\ntitle: ok\nb: c: d\n---\nA claim. <!-- doxa {a: [} -->\n")
    assert broken.remarks() == [
        ("bad-frontmatter", "b: c: d"),
        ("bad-stamp", "<!-- doxa {a: [} -->"),
    ]


def test_a_pasted_stamp_is_a_copy_before_it_is_saved(checked, start):
    editor = start(checked)
    buffer = editor.open("ops.md")
    line = buffer.text.splitlines()[-1]
    buffer.replace("- Logs", f"{line.replace(PORT, 'Mail goes out hourly.')}\n- Logs")
    assert [(each["code"], each["range"]["start"]["line"]) for each in buffer.diagnostics()] == [
        ("copied-id", 2),
        ("stale", 4),
    ]
    assert [code for code, _ in editor.open("new.md", line).remarks()] == ["copied-id"]


COMPLETIONS = [
    ("---\nver|\n---\n", "verified_date", "---\nverified_date: \n---\n"),
    ("---\r\ntitle: x\r\n|", "class", "---\r\ntitle: x\r\nclass: "),
    ("---\ncl|a: project\n---\n", "class", "---\nclass: project\n---\n"),
    ("---\nclass: in|\n---\n", "infrastructure", "---\nclass: infrastructure\n---\n"),
    ("---\nkind:|\n---\n", "event", "---\nkind: event\n---\n"),
    ("---\nmetadata:\n  verified: |\n", "claimed", "---\nmetadata:\n  verified: claimed\n"),
    ("---\ncheck:\n  fi|\n---\n", "file", "---\ncheck:\n  file: \n---\n"),
    ("---\ncheck: {file: 'a, b', |}\n", "exists", "---\ncheck: {file: 'a, b', exists: }\n"),
    ("---\ncheck: {sql|}\n", "sqlite", "---\ncheck: {sqlite: }\n"),
    ("---\ncheck: {cert|}\n", "certificate", "---\ncheck: {certificate: }\n"),
    ("🚀 部署 <!-- doxa {|} -->", "verified", "🚀 部署 <!-- doxa {verified: } -->"),
    ("A <!-- doxa {\nvalid_from: |", "2026-07-01", "A <!-- doxa {\nvalid_from: 2026-07-01"),
    ("A <!-- doxa {check: {a: b}, holder: |}", "ada", "A <!-- doxa {check: {a: b}, holder: ada}"),
]  # fmt: skip
NO_COMPLETIONS = [
    "Plain ver|",
    "---\na: b\n---\nver|",
    "---|\n",
    "---\ntitle: The class: |\n---\n",
    "---\ntags:\n  - |\n---\n",
    "---\nscope: {|}\n---\n",
    "A <!-- other {|} -->",
    "A <!-- doxa {} --> {|",
    'A <!-- doxa {evidence: "a, |"} -->',
]


def test_stamp_keys_and_values_are_completed(vault, start):
    vault.run("mind", "add", "Ada")
    editor = start(vault)

    def offered(marked):
        buffer = editor.open("a.md", marked.replace("|", ""))
        items = buffer.at("completion", marked.index("|")) or []
        return buffer, {item["label"]: item["textEdit"] for item in items}

    for marked, label, expected in COMPLETIONS:
        buffer, edits = offered(marked)
        target = {"uri": buffer.uri, "version": 1}
        editor.apply({"documentChanges": [{"textDocument": target, "edits": [edits[label]]}]})
        assert buffer.text == expected
    assert [marked for marked in NO_COMPLETIONS if offered(marked)[1]] == []
    assert not {"verified", "words", "id"} & set(offered("---\nVerified: claimed\n|\n---\n")[1])


def test_every_offered_value_is_one_that_add_accepts(vault, start):
    editor = start(vault)
    lines = []
    for key in ("verified", "class", "kind", "category", "ground", "load_bearing"):
        for item in editor.open("a.md", f"---\n{key}: ").at("completion", len(key) + 6):
            lines.append(
                {"text": f"Item {len(lines)} is here.", "evidence": "x", key: item["label"]}
            )
    assert len(vault.items("add", "--batch", "-", stdin="\n".join(map(json.dumps, lines)))) == 33


@pytest.mark.parametrize(
    "text",
    [
        "Backups run.\n",
        "\ufeff---\r\ntitle: 部署 # kept\r\n---\r\nBackups run.",
        "- 🚀 Logs rotate.\r- Backups run. ^block\r",
        "| What | When |\n|---|---|\n| Logs | weekly |\n| Backups run. | 夜 |\n",
    ],
)
def test_a_stamp_action_makes_the_edit_that_doxa_stamp_makes(vault, start, text):
    vault.write("a.md", text)
    vault.commit()
    buffer = start(vault).open("a.md")
    buffer.act("Backups", "Stamp as inferred")
    vault.assert_clean()
    vault.run("stamp", f"a.md:{vault.items('list', 'a.md')[-1]['line']}", "inferred")
    assert buffer.text == vault.read("a.md")


def test_a_measurement_by_hand_is_recorded_as_self_reported(vault, start):
    vault.write("config/api.yaml", "port: 8443\n")
    buffer = start(vault).open("new.md", f"- Logs rotate weekly.\n- {PORT}\n")
    buffer.act(PORT, "Stamp as measured")
    assert [code for code, _ in buffer.remarks()] == ["incomplete-measurement"]
    buffer.replace('evidence: ""', "evidence: config/api.yaml")
    assert buffer.remarks() == []
    buffer.save()
    before = vault.show("new.md:2")
    vault.run("commit")
    assert vault.show("new.md:2") == before
    assert (before["counts_as"], before["witnessed"]) == ("measured", False)
    assert [entry["evidence"] for entry in vault.ledger(before["id"])] == ["config/api.yaml"]
    assert vault.read("new.md") == buffer.text
    vault.write("config/api.yaml", "port: 9443\n")
    assert [item["why_due"] for item in vault.items("due")] == ["evidence_changed"]


def test_equal_unsaved_claims_get_different_ids(vault, start):
    buffer = start(vault).open("a.md", "- Logs rotate.\n- Backups run.\n")
    buffer.act("Backups", "Stamp as claimed")
    buffer.replace("- Logs", "- Backups run.\n- Logs")
    buffer.act("Backups", "Stamp as claimed")
    assert len(set(re.findall(r"id: (\w+)", buffer.text))) == 2


def test_an_edit_is_resolved_late_but_not_for_other_text(checked, start):
    lazy = copy.deepcopy(ABLE)
    lazy["textDocument"]["codeAction"] |= {
        "dataSupport": True,
        "resolveSupport": {"properties": ["edit"]},
    }
    editor = start(checked, lazy)
    buffer = editor.open("ops.md")
    action = buffer.actions(PORT)["Stamp as measured today, from config/api.yaml:1"]
    assert (action["kind"], "edit" in action) == ("quickfix", False)
    editor.apply(editor.request("codeAction/resolve", action)["edit"])
    assert buffer.remarks() == []
    assert editor.ask("codeAction/resolve", action)["error"]["code"] == -32801


def test_listing_actions_runs_no_probe(vault, start):
    trace = vault.path.parent / "ran"
    vault.machine_settings({"commands": [["touch", str(trace)]]})
    vault.add(
        PORT, "--to", "a.md", "--check", json.dumps({"run": ["touch", str(trace)], "status": 0})
    )
    buffer = start(vault).open("a.md")
    assert "Run its check" in buffer.actions(PORT)
    assert buffer.remarks() == []
    assert "touch" in buffer.hover(PORT)
    assert not trace.exists()
    assert buffer.act(PORT, "Run its check")["outcome"] == "pass"
    assert trace.exists()


@pytest.mark.parametrize(("port", "codes"), [("8443", []), ("9443", ["disputed"])])
def test_a_check_and_a_commit_leave_what_doxa_check_leaves(checked, start, port, codes):
    checked.write("config/api.yaml", f"port: {port}\n")
    checked.git("commit", "--quiet", "--all", "--allow-empty", "-m", "Set the port")
    before = checked.git("rev-parse", "HEAD").strip()
    checked.run("check", code=None)
    expected = checked.snapshot()
    wanted = checked.show("ops.md:4")
    checked.git("reset", "--quiet", "--hard", before)
    editor = start(checked)
    buffer = editor.open("ops.md")
    buffer.act(PORT, "Run its check")
    assert [code for code, _ in buffer.remarks()] == codes
    assert port in editor.messages[0]
    assert checked.json("commit")["commit"] is None
    buffer.save()
    assert not checked.show("ops.md:4")["witnessed"]
    checked.run("commit")
    assert checked.read("ops.md") == buffer.text == expected["ops.md"].decode()
    assert checked.show("ops.md:4") == wanted
    assert wanted["witnessed"] is (not codes)
    assert len(checked.ledger(wanted["id"])) == 2
    assert checked.json("commit")["commit"] is None
    checked.assert_clean()


def test_a_pass_answers_the_checks_own_failure(checked, start):
    checked.write("config/api.yaml", "port: 9443\n")
    checked.run("check", code=1)
    checked.write("config/api.yaml", "port: 8443\n")
    buffer = start(checked).open("ops.md")
    assert buffer.remarks() == [("disputed", PORT)]
    buffer.act(PORT, "Run its check")
    assert buffer.remarks() == []
    buffer.save()
    checked.now = "2026-10-03T12:00:00Z"
    checked.run("commit")
    memory = checked.show("ops.md:4")
    assert (memory["disputed"], memory["witnessed"], memory["dated"]) == (False, True, "2026-10-01")


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("2026-10-01", "2026-09-30"),
        ("port 8443", "port 1"),
        ("api.yaml:1", "other.yaml"),
        ('equals: "8443"', 'equals: "1"'),
    ],
)
def test_a_stamp_that_was_changed_after_the_check_is_not_witnessed(checked, start, old, new):
    buffer = start(checked).open("ops.md")
    buffer.act(PORT, "Run its check")
    buffer.replace(old, new)
    buffer.save()
    checked.run("commit")
    memory = checked.show("ops.md:4")
    assert not any(entry.get("witnessed") for entry in checked.ledger(memory["id"]))


def test_a_later_check_outranks_the_editors(checked, start):
    buffer = start(checked).open("ops.md")
    buffer.act(PORT, "Run its check")
    buffer.save()
    checked.write("config/api.yaml", "port: 9443\n")
    checked.run("check", code=1)
    checked.run("commit")
    assert checked.show("ops.md:4")["disputed"]


@pytest.mark.parametrize(
    "command", [["check"], ["evidence", "ops.md:4", "--for", "--evidence", "hearsay"]]
)
def test_a_waiting_pass_is_never_taken_for_a_persons_measurement(checked, start, command):
    buffer = start(checked).open("ops.md")
    buffer.act(PORT, "Run its check")
    buffer.save()
    checked.run(*command)
    checked.run("commit")
    entries = checked.ledger(checked.show("ops.md:4")["id"])
    assert ["witnessed" in each for each in entries if each["verified"] == "measured"] == [
        False,
        True,
    ]


def test_a_hand_written_check_on_a_whole_note_counts_once(vault, start):
    vault.write("config/api.yaml", "port: 8443\n")
    header = f"---\nverified: claimed\nverified_date: 2026-06-01\ncheck: {CHECK}\n---\n"
    buffer = start(vault).open("api.md", f"{header}{PORT}\n\nIt speaks TLS.\n")
    buffer.act("TLS", "Run the note's check")
    assert "by doxa" in buffer.hover("TLS")
    buffer.save()
    vault.run("commit")
    entries = vault.ledger(vault.show("api.md")["id"])
    assert [(each["verified"], each["date"], "witnessed" in each) for each in entries] == [
        ("claimed", "2026-06-01", False),
        ("measured", "2026-07-01", True),
    ]
    assert vault.read("api.md") == buffer.text


def test_where_the_ledger_holds_stamps_the_buffer_is_left_alone(project, start):
    project.write("CLAUDE.md", f"- Logs rotate weekly.\n- {PORT}\n")
    project.run("init")
    project.run("stamp", "CLAUDE.md:2", "measured", "--evidence", "me", "--check", CHECK)
    project.now = LATER
    before = project.snapshot()
    buffer = start(project).open("CLAUDE.md")
    buffer.await_codes("stale")
    refused = buffer.actions("Logs")["Stamp as claimed today"]
    assert "doxa stamp CLAUDE.md:1" in refused["disabled"]["reason"]
    assert buffer.act(PORT, "Run its check")["outcome"] == "pass"
    buffer.await_codes()
    assert (buffer.version, project.snapshot()) == (1, before)
    project.run("commit")
    assert project.show("CLAUDE.md:2")["witnessed"]


def test_an_anchor_that_breaks_is_marked_and_then_corrected(project, start):
    project.write("src/limits.py", "MAX_ITEMS = 50\n")
    project.write("CLAUDE.md", "# Limits\n\n- `MAX_ITEMS` is 50.\n")
    project.commit()
    project.run("init")
    buffer = start(project).open("CLAUDE.md")
    assert buffer.remarks() == []
    assert "holds: MAX" in buffer.hover("is 50")
    project.write("src/limits.py", "MAX_ITEMS = 75\n")
    buffer.await_codes("dead")
    project.run("falsify", "--propose")
    buffer.replace("# Limits\n", "# Limits\n\nPrices are in euros.\n")
    assert buffer.remarks() == [("dead", "50")]
    buffer.act("50", "Correct it to 75")
    assert buffer.text.endswith("- `MAX_ITEMS` is 75.\n")
    assert buffer.remarks() == []


def test_the_flags_that_editors_pass_are_taken(folder):
    assert folder.run("lsp", "--stdio", "--clientProcessId=1", code=1).stderr == ""
