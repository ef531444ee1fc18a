"""What becomes of changes that two clones make before they sync."""

import re

import pytest
from sync_support import Clones, declare_encoding, edit, meet, ref_of

OPS = "# Ops\n\n- Backups run at 02:00.\n- Logs are kept for 30 days.\n- The cache is Redis.\n"
BACKUPS = "Backups run at 02:00."
MEASURED = ("measured", "--evidence", "crontab:3")


@pytest.fixture
def clones(make_folder):
    return Clones(make_folder)


def texts_in(vault, path):
    return vault.texts("list", "--path", path)


def test_stamps_on_neighbouring_lines_merge_in_every_form(clones):
    notes = {
        "ops.md": OPS,
        "table.md": "| Job | Owner |\n|---|---|\n| export | Ops |\n| import | Data |\n",
        "wide.md": "- Größe ist 3.\r\n- Maß ist 4.\r\n".encode("utf-16"),
        "latin.md": "- Le café est là.\r\n- Le thé est ici.\r\n".encode("cp1252"),
        "one.md": "---\ntags: [a] # mine\n---\nThe office is in Oslo.\n",
    }
    laptop = clones.first(notes)
    declare_encoding(laptop, "latin.md", "cp1252")
    laptop.run("sync")
    server = clones.clone()
    for path, line in [("ops.md", 3), ("table.md", 3), ("wide.md", 1), ("latin.md", 1)]:
        laptop.run("stamp", f"{path}:{line}", *MEASURED)
        server.run("stamp", f"{path}:{line + 1}", "inferred")
    laptop.run("stamp", "one.md", *MEASURED)
    edit(laptop, "one.md", "[a]", "[a, b]")
    server.now = "2026-07-02T09:00:00Z"
    server.run("stamp", "one.md", "claimed", "--class", "infrastructure")
    edit(server, "one.md", "[a]", "[a, c]")
    assert meet(laptop, server)["merged"]

    for path in ["table.md", "wide.md", "latin.md"]:
        stamps = [item["verified"] for item in laptop.items("list", "--path", path)]
        assert stamps == ["measured", "inferred"]
    assert laptop.snapshot()["wide.md"].decode("utf-16").count("-->\r\n") == 2
    assert laptop.snapshot()["latin.md"].startswith("- Le café est là. <!--".encode("cp1252"))
    office = laptop.show("one.md")
    assert (office["verified"], office["class"]) == ("measured", "infrastructure")
    assert {"claimed", "measured"} <= {entry["verified"] for entry in laptop.ledger(office["id"])}
    assert "tags: [a, b, c] # mine\n" in laptop.read("one.md")


def test_a_measurement_does_not_land_on_edited_words(clones):
    laptop, server = clones.pair({"ops.md": OPS, "one.md": "The port is 8443.\n"})
    for ref in ["ops.md:3", "one.md"]:
        laptop.run("stamp", ref, *MEASURED)
    edit(server, "ops.md", "02:00", "04:00")
    edit(server, "one.md", "8443", "9000")
    meet(laptop, server)
    for text in ["Backups run at 04:00.", "The port is 9000."]:
        assert laptop.show(ref_of(laptop, text))["counts_as"] == "claimed"
    assert "measured" not in laptop.read("ops.md") + laptop.read("one.md")


def test_a_notes_stamp_goes_on_covering_what_it_was_made_for(clones):
    laptop = clones.first({"ops.md": OPS})
    laptop.run("stamp", "ops.md", *MEASURED)
    laptop.run("sync")
    server = clones.clone()
    laptop.run("supersede", ref_of(laptop, BACKUPS), "Backups run at 03:00.")
    server.run("supersede", ref_of(server, "The cache is Redis."), "The cache is Valkey.")
    meet(laptop, server)
    worth = [item["counts_as"] for item in laptop.items("list", "--path", "ops.md")]
    assert worth == ["claimed", "measured", "claimed"]


@pytest.mark.parametrize("home", ["note", "inline", "ledger"])
def test_two_replacements_live_on_as_rivals(clones, home):
    laptop = clones.first({"ops.md": f"{BACKUPS}\n" if home == "note" else OPS})
    if home == "ledger":
        laptop.run("config", "stamps", "ledger")
        laptop.run("sync")
    server = clones.clone()
    # No rule would find that these two clash.
    first = laptop.json("supersede", ref_of(laptop, BACKUPS), "We gave up on backups.")["memory"]
    second = server.json("supersede", ref_of(server, BACKUPS), "Snapshots do the job.")["memory"]
    report = meet(laptop, server)
    (rivalry,) = report["rivals"]
    assert report["remarks"] == []

    assert {rivalry["a"], rivalry["b"]} == {first["id"], second["id"]}
    (conflict,) = laptop.items("conflicts")
    assert {conflict["a"]["id"], conflict["b"]["id"]} == {first["id"], second["id"]}
    assert laptop.show(first["id"])["status"] == "contested"
    assert second["id"] in laptop.run("show", first["id"]).stdout
    assert laptop.show(rivalry["replaced"])["status"] == "superseded"

    laptop.run("conflicts", "--dismiss", first["id"], second["id"])
    server.add("Something else happened.")
    assert meet(laptop, server)["rivals"] == []
    assert laptop.items("conflicts") == []


def test_burial_wins_over_a_stamp_and_a_replacement_over_a_retraction(clones):
    laptop, server = clones.pair({"ops.md": OPS, "a.md": "A is up.\n", "b.md": "B is up.\n"})
    stamped = [laptop.json("stamp", ref, *MEASURED)["memory"]["id"] for ref in ["ops.md:3", "a.md"]]
    for ref in ["ops.md:4", "b.md"]:
        laptop.run("retract", ref)
    for ref in ["ops.md:3", "a.md"]:
        server.run("retract", ref)
    server.run("supersede", "ops.md:4", "Logs are kept for a week.")
    server.run("supersede", "b.md", "B is down.")
    meet(laptop, server)
    for memory in stamped:
        assert laptop.show(memory)["status"] == "rejected"
        assert "measured" in [entry.get("verified") for entry in laptop.ledger(memory)]
    assert texts_in(laptop, "ops.md") == ["Logs are kept for a week.", "The cache is Redis."]
    assert laptop.show("b.md")["status"] == "superseded"
    assert "Retracted" not in laptop.read("b.md")


def test_additions_all_stay_and_the_same_words_are_one_claim(clones):
    laptop, server = clones.pair({"ops.md": OPS})
    long = "The nightly export of the quarterly accounts of the northern region goes to"
    for vault, own in [(laptop, "Lisbon"), (server, "Porto")]:
        vault.env["DOXA_SOURCE"] = own
        vault.add(f"{own} has a mirror.", "--to", "ops.md")
        vault.add("Mirrors are read-only.", "--to", "ops.md")
        vault.add("The queue is NATS.")
        vault.add(f"{long} {own}.")
        vault.add(f"Visited {own}.", "--to", "memory/2026-07-01.md")
    (remark,) = meet(laptop, server)["remarks"]

    assert "both sides made a note of this name" in remark
    texts = laptop.texts("list")
    assert len(texts) == len(set(texts))
    assert {f"{long} Lisbon.", f"{long} Porto."} <= set(texts)
    assert len(texts_in(laptop, "ops.md")) == 6
    assert "\n\n" not in laptop.read("ops.md").removeprefix("# Ops\n\n")
    assert texts_in(laptop, "memory") == ["Visited Lisbon.", "Visited Porto."]
    queue = laptop.show(ref_of(laptop, "The queue is NATS."))
    assert {entry["source"] for entry in laptop.ledger(queue["id"])} == {"Lisbon", "Porto"}


def test_a_tombstone_follows_its_replacement_to_a_new_name(clones):
    laptop, server = clones.pair({"a.md": "A is up.\n", "b.md": "B is up.\n"})
    long = "The nightly export of the quarterly accounts of the northern region goes to"
    laptop.run("supersede", "a.md", f"{long} A.")
    server.run("supersede", "b.md", f"{long} B.")
    meet(laptop, server)
    for name in "AB":
        successor = laptop.show(f"{name.lower()}.md")["superseded_by"]
        assert laptop.show(successor)["text"] == f"{long} {name}."
        assert f"]({successor})" in laptop.read(f"{name.lower()}.md")


def test_an_addition_outlives_the_note_that_the_other_side_buried_or_deleted(clones):
    notes = {"dead.md": "---\nscope: {env: staging}\nrole: plan\n---\nA is up.\n", "ops.md": OPS}
    laptop, server = clones.pair(notes)
    laptop.run("retract", "dead.md")
    (laptop.path / "ops.md").unlink()
    added = [server.add(f"New in {name}.", "--to", name)["id"] for name in notes]
    meet(laptop, server)
    assert [laptop.show(memory)["status"] for memory in added] == ["likely", "likely"]
    assert laptop.show(added[0])["scope"] == {"env": "staging"}
    assert laptop.show(added[0])["role"] == "plan"
    assert laptop.show("dead.md")["status"] == "rejected"
    assert laptop.read("ops.md").startswith("# Ops\n\n- New in ops.md. <!--")


def test_changes_follow_a_rename(clones):
    laptop, server = clones.pair({"ops.md": OPS, "twice.md": "A is up.\n"})
    laptop.git("mv", "ops.md", "operations.md")
    laptop.git("mv", "twice.md", "first.md")
    server.git("mv", "twice.md", "second.md")
    # Its first id comes from its path, so each side gives it another.
    laptop.run("stamp", "operations.md:3", *MEASURED)
    server.run("stamp", "ops.md:3", "claimed", "--source", "server")
    server.run("supersede", "ops.md:5", "The cache is Valkey.")
    meet(laptop, server)

    assert sorted(path.name for path in laptop.path.glob("*.md")) == [
        "DOXA.md", "first.md", "operations.md",
    ]  # fmt: skip
    assert texts_in(laptop, "operations.md")[2] == "The cache is Valkey."
    assert laptop.texts("list", "--all").count(BACKUPS) == 1
    backups = laptop.show("operations.md:3")
    assert backups["verified"] == "measured"
    assert "server" in [entry.get("source") for entry in laptop.ledger(backups["id"])]


def test_a_block_id_outlasts_an_edit_to_its_words(clones):
    laptop, server = clones.pair({"ops.md": OPS})
    edit(laptop, "ops.md", BACKUPS, f"{BACKUPS} ^nightly")
    edit(server, "ops.md", "02:00", "04:00")
    meet(laptop, server)
    assert laptop.read("ops.md") == OPS.replace("02:00.", "04:00. ^nightly")


@pytest.mark.parametrize("revived", [False, True])
def test_words_written_into_a_tombstone_do_not_go_when_it_is_deleted(clones, revived):
    laptop = clones.first({"old.md": f"{BACKUPS}\n"})
    laptop.run("retract", "old.md", "--reason", "moved")
    laptop.run("sync")
    server = clones.clone()
    (laptop.path / "old.md").unlink()
    written = (f"{BACKUPS}\n" if revived else server.read("old.md")) + "\nThey go to Bergen.\n"
    server.write("old.md", written)
    laptop.run("sync")
    assert "one side deleted it" in server.run("sync", code=3).stderr
    # Buried words that come back are disputed, which their stamp shows.
    assert re.sub(" <!-- doxa.*disputed_since.*-->", "", server.read("old.md")) == written


def test_the_daily_job_may_run_on_both_machines(clones):
    laptop = clones.first({"ops.md": OPS})
    for line in [3, 4]:
        laptop.run("stamp", f"ops.md:{line}", *MEASURED)
    laptop.run("sync")
    server = clones.clone()
    laptop.now, server.now = "2026-10-01T03:00:00Z", "2026-10-02T03:00:00Z"
    laptop.run("decay")
    server.run("decay")
    server.run("stamp", "ops.md:4", *MEASURED)
    meet(laptop, server)
    assert ["stale_since" in line for line in laptop.read("ops.md").splitlines()[2:]] == [
        True, False, False,
    ]  # fmt: skip
    assert server.json("decay")["commit"] is None


def test_settings_merge_key_by_key(clones):
    laptop, server = clones.pair()
    comments = [line for line in laptop.read(".doxa/config.yaml").splitlines() if line[:1] == "#"]
    for vault, name, days in [(laptop, "infrastructure", 7), (server, "project", 9)]:
        vault.run("config", f"half_lives.{name}", days)
        vault.run("config", "exclude", f"[drafts-{days}]")
    meet(laptop, server)
    assert laptop.run("config", "half_lives.infrastructure").stdout == "7\n"
    assert laptop.run("config", "half_lives.project").stdout == "9\n"
    assert all(f"drafts-{days}" in laptop.run("config", "exclude").stdout for days in [7, 9])
    assert set(comments) <= set(laptop.read(".doxa/config.yaml").splitlines())

    laptop.run("config", "half_lives.project", 10)
    server.run("config", "half_lives.project", 11)
    laptop.run("sync")
    assert "both sides changed 'half_lives.project'" in server.refuse("sync", code=3)
    server.run("sync", "--keep", "theirs")
    assert server.run("config", "half_lives.project").stdout == "10\n"


@pytest.mark.parametrize(
    ("keep", "times"), [("ours", ["05"]), ("theirs", ["04"]), ("both", ["04", "05"])]
)
def test_a_clash_stops_everything_until_a_side_is_chosen(clones, keep, times):
    laptop, server = clones.pair({"ops.md": OPS})
    edit(laptop, "ops.md", "02:00", "04:00")
    laptop.run("stamp", "ops.md:4", *MEASURED)
    laptop.run("sync")
    edit(server, "ops.md", "02:00", "05:00")
    server.run("commit")
    heads = server.git("rev-parse", "HEAD"), clones.remote.git("rev-parse", "HEAD")

    message = server.refuse("sync", code=3)
    assert f'ops.md: both sides edited "{BACKUPS}"' in message
    assert "--keep" in message
    assert heads == (server.git("rev-parse", "HEAD"), clones.remote.git("rev-parse", "HEAD"))
    server.assert_clean()
    assert "ops.md" in server.json("status")["jobs"][-1]["problem"]

    server.run("sync", "--keep", keep)
    assert texts_in(server, "ops.md")[:-2] == [f"Backups run at {time}:00." for time in times]
    assert server.show(ref_of(server, "Logs are kept for 30 days."))["verified"] == "measured"


def test_history_is_read_along_both_sides_of_a_merge(clones):
    laptop, server = clones.pair({"ops.md": OPS})
    server.now = "2026-07-03T12:00:00Z"
    server.add("The server said this.")
    laptop.now = "2026-07-05T12:00:00Z"
    laptop.write("typed.md", "The laptop typed this.\n")
    laptop.run("commit")
    laptop.add("The laptop said this.")
    laptop.now = server.now = "2026-08-20T12:00:00Z"
    meet(laptop, server)

    for vault in [laptop, server, clones.clone("third")]:
        vault.now = laptop.now
        vault.run("index")
        assert vault.show("typed.md")["dated"] == "2026-07-05"
        log = vault.run("log").stdout
        assert log.index("The laptop said") < log.index("The server said")
    assert "The server said" in server.run("undo").stdout
    assert "The laptop said" in laptop.run("undo").stdout
    meet(laptop, server)
    assert not [text for text in laptop.texts("list") if "said this" in text]


def test_words_that_both_sides_typed_get_one_age(clones):
    laptop, server = clones.pair()
    for vault, day in [(laptop, "05"), (server, "09")]:
        vault.now = f"2026-07-{day}T12:00:00Z"
        vault.write("typed.md", "Both typed this.\n")
        vault.run("commit")
        vault.run("index")
        vault.now = "2026-08-01T12:00:00Z"
    meet(laptop, server)
    assert laptop.show("typed.md") == server.show("typed.md")


def test_purged_words_do_not_come_back(clones):
    secret = "Quentin Quill lives at 9 Larch Row."
    laptop = clones.first({"ops.md": OPS})
    inline = laptop.add(secret, "--to", "ops.md")["id"]
    whole = laptop.add("Zelda Zorn owes 400 crowns.")["id"]
    laptop.run("sync")
    server = clones.clone()
    server.run("stamp", whole, "measured", "--evidence", "the loan book")
    server.run("supersede", inline, "He has moved away.")
    laptop.run("purge", inline, whole)
    meet(laptop, server)
    for vault in [laptop, server]:
        everything = b"".join(name.encode() + data for name, data in vault.snapshot().items())
        for word in [b"larch", b"zorn", b"loan book"]:
            assert word not in everything.lower()
    assert "He has moved away." in laptop.texts("list")


def test_burials_meet_across_notes(clones):
    laptop = clones.first({"ops.md": OPS, "a.md": "A is up.\n", "b.md": "A runs.\n"})
    backups = laptop.json("stamp", "ops.md:3", "claimed")["memory"]["id"]
    laptop.run("sync")
    server = clones.clone()
    line = server.read("ops.md").splitlines(keepends=True)[2]
    edit(server, "ops.md", line, "")
    server.write("backups.md", f"{line}- Restores are tested.\n")
    laptop.run("retract", backups)
    meet(laptop, server)
    assert BACKUPS not in laptop.texts("list")

    laptop.run("supersede", "a.md", "--by", "b.md")
    server.run("supersede", "b.md", "--by", "a.md")
    laptop.run("sync")
    assert "both are buried; take superseded_by" in server.run("sync").stdout
    server.write("b.md", re.sub(r"(?m)^(superseded_by|> ).*\n", "", server.read("b.md")))
    meet(server, laptop)
    assert laptop.show("b.md")["superseded_by"] is None
