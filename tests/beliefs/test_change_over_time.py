"""What a correction, a retraction or a newer statement does to the claims around it."""

import pytest

FRANKFURT = "The backups are stored in Frankfurt."


def topic_file(description, body):
    return f"---\nname: topic\ndescription: {description}\ntype: project\n---\n{body}\n"


def due(vault):
    return {item["text"]: item["why_due"] for item in vault.items("due")}


def test_a_correction_reaches_the_index_line_and_the_description(vault):
    other = "- [Mail](mail.md) — relay on port 8443\n"
    vault.write("MEMORY.md", "- [API](api.md) — port 8443, behind nginx\n" + other)
    vault.write("mail.md", "The relay is ours.\n")
    body = "The API listens on port 8443.\n\nIt is behind nginx."
    vault.write("api.md", topic_file("The API on port 8443", body))
    vault.commit()
    before = vault.git("rev-parse", "HEAD")
    new = vault.json("supersede", "api.md:6", "The API listens on port 9000.")["memory"]
    assert (new["text"], new["path"]) == ("The API listens on port 9000.", "api.md")
    assert "- [API](api.md) — port 9000, behind nginx" in vault.read("MEMORY.md")
    assert other in vault.read("MEMORY.md") and "8443" not in vault.read("api.md")
    assert vault.git("rev-parse", "HEAD~1") == before


def test_the_index_line_follows_a_whole_note(vault):
    vault.write("MEMORY.md", "- [Deploy](deploy.md) — we deploy on Fridays\n")
    vault.write("deploy.md", topic_file("Release day", "We deploy on Fridays."))
    vault.commit()
    new = vault.json("supersede", "deploy.md", "We deploy on Tuesdays.")["memory"]
    assert f"[Deploy]({new['path']}) — we deploy on Tuesdays" in vault.read("MEMORY.md")


@pytest.mark.parametrize(
    "step, disputed",
    [
        (("supersede", "db.md:1", "A snapshot is taken every night."), True),
        (("retract", "db.md:1"), True),
        (("supersede", "db.md:1", "Backups run on Fridays at six.", "--refine"), False),
        (("supersede", "db.md:3", "The disk is large."), False),
    ],
)
def test_an_index_line_that_cannot_be_corrected_goes_on_trial(vault, step, disputed):
    line = "[Database](db.md) — Friday backups"
    vault.write("MEMORY.md", f"- {line}\n")
    vault.write("db.md", "Backups run on Fridays.\n\nThe disk is small.\n")
    vault.commit()
    assert ("MEMORY.md:1 sums up" in vault.run(*step).stderr) == disputed
    assert line in vault.read("MEMORY.md")
    assert due(vault) == ({line: "disputed"} if disputed else {})


def test_a_description_stands_while_the_claim_that_it_sums_up_does(vault):
    body = "Write schema changes as Alembic migrations.\n\nAlembic has run 40 migrations."
    vault.write("db.md", topic_file("Write schema changes as Alembic migrations only", body))
    vault.commit()
    old = next(item for item in vault.items("list") if "40" in item["text"])
    vault.run("supersede", f"db.md:{old['line']}", "There are 55 migrations.")
    assert due(vault) == {}


@pytest.mark.parametrize("step", [("supersede", "The cellar's humidity is 30%."), ("retract",)])
def test_a_claim_that_loses_its_premise_is_due_until_it_has_another(vault, step):
    reading = vault.add("The cellar's humidity is 90%.")["id"]
    damp = vault.add("The cellar is damp.", "--inferred", "--from", reading)["id"]
    assert due(vault) == {}
    vault.run(step[0], reading, *step[1:])
    assert due(vault) == {"The cellar is damp.": "premise_lost"}
    vault.run("evidence", damp, "--for", "--from", vault.add("The walls drip.")["id"])
    assert due(vault) == {}


def test_retracted_words_stay_rejected_when_they_come_back(vault):
    vault.run("retract", vault.add(FRANKFURT)["id"])
    vault.write("back.md", f"- {FRANKFURT}\n- Tea is free.\n")
    assert vault.show("back.md:1")["status"] == "rejected"
    assert "buried" in vault.refuse("add", FRANKFURT)
    understanding = vault.run("context", "where are the backups?").stdout.split("DO NOT RELY")[0]
    assert "Frankfurt" not in understanding
    vault.run("stamp", "back.md:1", "measured", "--evidence", "the provider's console")
    assert vault.show("back.md:1")["status"] != "rejected"


def test_retracting_a_copy_or_forcing_words_back_rejects_nothing(vault):
    for name in "ab":
        vault.write(f"{name}.md", f"- {FRANKFURT}\n- Note {name}.\n")
    vault.run("retract", "a.md:1", "--reason", "duplicate")
    assert vault.show("b.md:1")["status"] == "likely"
    vault.run("retract", vault.add("The office cat is blue.")["id"])
    assert vault.add("The office cat is blue.", "--force")["status"] == "likely"


@pytest.mark.parametrize(
    "retracted, again, other",
    [
        (FRANKFURT, "Frankfurt is where the backups are stored.", "Oslo is where the logs are."),
        ("Ana owns billing.", "Billing is owned by Ana.", "Ana owns search."),
        ("Corvo calls Harbin.", "Harbin is what Corvo calls.", "Harbin calls Corvo."),
    ],
)
def test_retracted_words_are_refused_in_another_order(vault, retracted, again, other):
    vault.run("retract", vault.add(retracted)["id"])
    assert "buried" in vault.refuse("add", again)
    vault.add(other)


@pytest.mark.parametrize(
    "forbidden, again",
    [
        ("The tenant is depressed", "The tenant has depression."),
        ("Bo has anxiety", "Bo is anxious."),
    ],
)
def test_a_forbidden_inference_is_refused_in_other_grammar(vault, forbidden, again):
    vault.run("correct", "forbid", forbidden)
    assert "forbidden" in vault.refuse("add", again, "--inferred")
    vault.add("The tenant has a deposit.", "--inferred")


def test_a_refinement_is_the_same_sort_of_thing(vault):
    guess = vault.add("The cache is slow.", "--kind", "hypothesis", "--inferred")["id"]
    sharp = vault.json("supersede", guess, "The cache is slow when cold.", "--refine")["memory"]
    assert (sharp["kind"], sharp["counts_as"]) == ("hypothesis", "inferred")
    liking = vault.add("Ana likes tea.", "--kind", "preference")["id"]
    green = vault.add("Ana likes green tea.")["id"]
    vault.run("supersede", liking, "--by", green, "--refine")
    assert vault.show(green)["kind"] == "preference"
    vault.write("rules.md", "- Never deploy on Fridays.\n- Tea is free.\n")
    rule = vault.json("supersede", "rules.md:1", "Friday deploys end at noon.", "--refine")
    assert rule["memory"]["role"] == "rule"


def test_a_newer_statement_comes_before_an_older_record(vault):
    vault.write("log/2026-01-05.md", "- The search index holds 12000 chunks.\n- Lunch.\n")
    vault.write("log/2026-06-20.md", "- The search index now holds 6412 chunks in all.\n- Tea.\n")
    assert "6412" in vault.texts("search", "search index holds chunks")[0]
