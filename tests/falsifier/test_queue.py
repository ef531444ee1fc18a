"""What falls due, and in which order claims are tried."""

import json
import shutil

import pytest
from model_server import together, verdict
from trial_support import falsify, make_memory


@pytest.fixture
def memory(make_folder):
    return make_memory(make_folder)


def reasons(vault):
    return {item["text"]: item["why_due"] for item in vault.items("due")}


def unsure(conversation):
    return together(lambda _: verdict("inconclusive"))(conversation)


def test_untried_claims_come_before_those_that_rested(memory):
    for name in ("red", "green"):
        memory.add(f"The {name} lamp is bright.", "--load-bearing")
    memory.add("The blue lamp is bright.")
    tried = []
    for month in ("08", "09", "10"):
        memory.now = f"2026-{month}-01"
        tried += [falsify(memory, unsure, "--limit", 1)[1].requests[-1].subject]
    assert len(set(tried)) == 3


def test_a_claim_whose_premise_is_corrected_falls_due(memory):
    premise = memory.add("The disk holds 2 TB.")
    memory.add("The backups fit.", "--inferred", "--from", premise["id"])
    memory.run("supersede", premise["id"], "The disk holds 1 TB.")
    assert reasons(memory) == {"The backups fit.": "premise_lost"}


def test_the_likeliest_to_be_false_come_first(project):
    project.write("src/cart.py", "def price_basket(items):\n    return sum(items)\n")
    lines = [
        "The project is a web shop.",
        "The entry point is `src/main.py`, which prints a greeting.",
        "Receipts are written by `src/receipts.py`.",
        "`price_basket` adds up the cart.",
        "Never push to main.",
    ]
    project.write("CLAUDE.md", "".join(f"- {line}\n" for line in lines))
    project.commit()
    project.now = "2026-07-02T12:00:00Z"
    project.write("src/cart.py", "def price_basket(items):\n    return max(items)\n")
    project.commit()
    project.run("init")
    assert reasons(project) == {lines[3]: "anchor_changed"}

    project.now = "2026-07-20T12:00:00Z"
    due = list(reasons(project).items())
    assert set(due[:2]) == {(lines[3], "anchor_changed"), (lines[2], "unbound_name")}
    assert {text for text, _ in due[2:]} == set(lines[:2])


def adopted_after_a_change(project, lines, before, after):
    """The queue of an agent file, once the source that it was written for has changed."""
    for path, text in before.items():
        project.write(path, text)
    project.write("CLAUDE.md", "".join(f"- {line}\n" for line in lines))
    project.commit()
    project.now = "2026-07-02T12:00:00Z"
    for path in before:
        (project.path / path).unlink()
    for path, text in after.items():
        project.write(path, text)
    project.commit()
    project.run("init")
    project.now = "2026-07-20T12:00:00Z"
    return list(reasons(project).items())


def test_claims_whose_source_is_gone_come_before_those_whose_source_has_moved(project):
    lines = [
        "The project is a web shop.",
        "Invoices are rendered by the typesetter.",
        "Live updates travel over a websocket channel.",
    ]
    invoices = "typesetter.render(invoices)\ntypesetter.close(invoices)\n"
    updates = "channel = websocket(updates)\nwebsocket.send(updates)\nwebsocket.close()\n"
    due = adopted_after_a_change(
        project,
        lines,
        {"src/app.py": invoices + updates},
        {"src/print.py": invoices, "src/app.py": "channel = pipe(updates)\n"},
    )
    assert due == [(lines[2], "source_changed"), *((line, "load_bearing") for line in lines[:2])]

    project.env["PATH"] = ""
    assert list(reasons(project).items()) == due, "the second look needs no git"


def test_the_queue_fetches_nothing_into_a_partial_clone(project, make_folder):
    before = {"src/app.py": "channel = websocket(updates)\n"}
    line = "Live updates travel over a websocket channel."
    adopted_after_a_change(project, [line], before, {"src/app.py": "pipe(updates)\n"})
    project.git("config", "uploadpack.allowFilter", "true")
    clone = make_folder("clone")
    clone.git("clone", "--quiet", "--filter=blob:none", project.path.as_uri(), ".")
    clone.forgive_libgit2s_leak()
    clone.now = project.now
    clone.run("init")
    objects = clone.git("count-objects", "--verbose")
    assert line in reasons(clone)
    assert clone.git("count-objects", "--verbose") == objects


def test_the_queue_is_the_same_without_a_cache(project):
    line = "The project is a web shop."
    source = {"src/app.py": "run()\n"}
    assert adopted_after_a_change(project, [line], {}, source) == [(line, "load_bearing")]
    shutil.rmtree(project.path / ".doxa/cache")
    project.write("CLAUDE.md", f"- {line}\n")
    assert reasons(project) == {line: "load_bearing"}


def test_a_rule_is_due_only_while_something_that_it_names_is_gone(project):
    lines = ["Always register new tools in `src/tools.py`.", "Never edit `src/app.py` by hand."]
    source = {"src/app.py": "run()\n"}
    due = adopted_after_a_change(project, lines, {"src/tools.py": "tools = []\n", **source}, source)
    assert due == [(lines[0], "rule_broken")]
    assert not any(item["disputed"] for item in project.items("list"))
    assert project.json("trial", "open")["trial"] is None

    project.write("src/tools.py", "tools = []\n")
    assert not reasons(project)


def test_a_line_that_is_no_claim_is_due_while_the_audit_reports_it(project):
    heading, ignored = "## Tools (`src/tools.py`)", "### More on `src/tools.py`"
    project.write("src/tools.py", "tools = []\n")
    project.write("src/app.py", "run()\n")
    project.write("CLAUDE.md", f"{heading}\n\n{ignored} <!-- doxa ignore -->\n\n- Never push.\n")
    project.commit()
    (project.path / "src/tools.py").unlink()
    project.commit()
    project.run("init")
    (item,) = project.items("due")
    assert (item["text"], item["line"], item["why_due"]) == (heading, 1, "line_broken")
    assert item["not_a_claim"] and not item["disputed"]
    assert project.json("trial", "open")["trial"] is None

    project.write("src/tools.py", "tools = []\n")
    assert not reasons(project)


def test_a_skill_is_due_for_what_has_changed_and_never_for_its_age(project):
    lines = ["`price_basket` adds up the cart.", "The project is a web shop."]
    project.write("src/cart.py", "def price_basket(items):\n    return sum(items)\n")
    project.write(".claude/skills/cart/SKILL.md", "".join(f"- {line}\n" for line in lines))
    project.commit()
    project.now = "2026-07-02T12:00:00Z"
    project.write("src/cart.py", "def price_basket(items):\n    return max(items)\n")
    project.commit()
    project.run("init")
    project.now = "2026-08-20T12:00:00Z"
    assert reasons(project) == {lines[0]: "anchor_changed"}


def test_a_list_comes_first_and_an_examples_file_last(project):
    plain, listing = "The project is a web shop.", "It takes cards, vouchers, cash and transfers."
    project.write("API/CLAUDE.md", "- The interface is stable.\n")
    project.write(".agents/examples/bot/CLAUDE.md", "- The bot is polite.\n")
    project.write("GEMINI.md", f"- {plain}\n- {listing}\n")
    project.commit()
    project.run("init")
    project.now = "2026-08-20T12:00:00Z"
    assert [(item["path"], item["line"]) for item in project.items("due")] == [
        ("GEMINI.md", 2),
        ("GEMINI.md", 1),
        ("API/CLAUDE.md", 1),
        (".agents/examples/bot/CLAUDE.md", 1),
    ]


TOOLS = "The gateway offers 6 search tools."


@pytest.mark.parametrize(
    "other, why",
    [
        ("Design: the gateway has 6 search tools for agents.", "disputed"),
        ("The indexer offers 6 search tools.", "repeats_buried"),
        ("In staging the gateway offers 6 search tools.", "repeats_buried"),
        ("The gateway went from 6 search tools to 10.", None),
        ("The gateway offers 16 export tools.", None),
        ("Backups are kept for 6 weeks.", None),
    ],
)
def test_a_burial_puts_repetitions_of_the_dead_value_on_trial(memory, other, why):
    memory.project.write("src/tools.py", "count = 10\n")
    memory.write("notes.md", f"- {TOOLS}\n- {other}\n")
    memory.project.commit()
    trial = memory.json("trial", "open", "notes.md:1")["trial"]
    memory.json("trial", "probe", trial, "read", '{"path": "src/tools.py"}')
    refuted = verdict("refuted", (1, "count = 10"), replacement=TOOLS.replace("6", "10"))
    memory.json("trial", "verdict", trial, json.dumps(refuted.arguments))
    memory.run("review", "--accept", trial)
    assert reasons(memory).get(other) == why

    memory.run("undo")
    assert other not in reasons(memory)


def test_a_correction_by_hand_makes_repetitions_due_until_they_are_tried(memory):
    wrong = memory.add("Deploys use `ship_release.sh`.")
    other = memory.add("The nightly job calls `ship_release.sh` at the end.")
    memory.run("supersede", wrong["id"], "Deploys use `publish.sh`.")
    assert reasons(memory) == {other["text"]: "repeats_buried"}
    _, server = falsify(memory, unsure, "--limit", 1)
    assert "ship_release.sh" in server.requests[-1].sections("It is in doubt because")[0]
    assert not reasons(memory)


def test_a_trial_without_a_check_watches_all_that_it_cited(memory):
    memory.project.write("config/pool.yaml", "workers: 4\n")
    memory.project.commit()
    claim = memory.add("The API listens on port 8443, and the pool has 4 workers.")
    trial = memory.json("trial", "open", claim["id"])["trial"]
    for path in ("config/api.yaml", "config/pool.yaml"):
        memory.json("trial", "probe", trial, "read", json.dumps({"path": path}))
    survived = verdict("survived", (1, "port: 8443"), (2, "workers: 4"))
    assert memory.json("trial", "verdict", trial, json.dumps(survived.arguments))["applied"]
    assert not reasons(memory)

    memory.project.write("config/pool.yaml", 'workers:   "4"\n')
    assert reasons(memory) == {claim["text"]: "evidence_changed"}
    assert "no longer" not in memory.run("context", "pool workers").stdout
    memory.project.write("config/pool.yaml", "# workers: 4\nworkers: 8\n")
    assert "config/pool.yaml no longer has" in memory.run("context", "pool workers").stdout
