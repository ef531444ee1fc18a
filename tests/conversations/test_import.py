"""Importing other tools' memories, and exporting claims for `add --batch`."""

import json
import os
from datetime import UTC, datetime

import pytest

GRAPH = (
    '{"type":"entity","name":"Ada_Byron","entityType":"person",'
    '"observations":["Speaks French","Ada Byron\'s desk is\\nby the door"," "]}\n'
    '{"type":"entity","name":"Acme","entityType":"organization","observations":[]}'
    '{"type":"entity","name":"東京","entityType":"city","observations":["東京は首都です"]}\n\n'
    '{"type":"relation","from":"Ada_Byron","to":"Acme","relationType":"works_at"}'
)
GRAPH_CLAIMS = [
    "Ada_Byron is of type person.",
    "Ada_Byron: Speaks French",
    "Ada Byron's desk is by the door",
    "Acme is of type organization.",
    "東京 is of type city.",
    "東京は首都です",
    "Ada_Byron works at Acme.",
]
TOKEN = "ghp_" + "a1B2c3D4e5" * 3 + "f6G7h8"


def item(text, when="2026-03-01T23:30:00.123456-08:00", number=1, **more):
    return {
        "id": f"3c90c3cc-0d44-4b50-8888-{number:012}",
        "memory": text,
        "created_at": "2026-01-01T00:00:00Z",
        "updated_at": when,
        "user_id": "ada",
        "metadata": None,
        **more,
    }


def take(vault, *items, flags=()):
    listing = json.dumps({"results": items}, indent=2)
    return vault.json("import", "-", *flags, stdin=listing)


def tally(result):
    return tuple(result[key] for key in ("added", "replaced", "known", "buried"))


def live(vault):
    return sorted(text for text in vault.texts("list") if text.startswith("ada"))


def test_the_memory_servers_file_becomes_claims_in_one_commit(vault, folder):
    path = folder.write("anything.txt", GRAPH)
    os.utime(path, (0, datetime(2026, 2, 3, tzinfo=UTC).timestamp()))
    before = vault.commits()
    result = vault.json("import", path)
    assert [memory["text"] for memory in result["items"]] == GRAPH_CLAIMS
    assert {(m["verified"], m["verified_date"], m["source"]) for m in result["items"]} == {
        ("claimed", "2026-02-03", "mcp-memory")
    }
    relation = result["items"][-1]
    assert (relation["entities"], relation["predicate"]) == (["Ada_Byron", "Acme"], "works at")
    assert relation["evidence"] == "mcp-memory:Ada_Byron"
    assert (vault.commits(), result["conflicts"]) == (before + 1, [])
    assert vault.texts("search", "ada french")[0] == "Ada_Byron: Speaks French"
    vault.run("lint")
    vault.assert_clean()


def test_like_observations_of_different_entities_are_not_rivals(vault):
    people = {"Ada": ("Paris", 31), "Bo": ("Rome", 45)}
    records = [
        {
            "name": name,
            "entityType": "person",
            "observations": [f"Lives in {at}", f"Is {age} years old"],
        }
        for name, (at, age) in people.items()
    ]
    relations = [{"from": "api", "to": to, "relationType": "dependsOn"} for to in ("db", "cache")]
    graph = json.dumps({"entities": records, "relations": relations})
    memories = vault.items("import", "-", stdin=graph)
    assert memories[-1]["text"] == "api depends on cache."
    assert [memory["text"] for memory in memories if memory["rivals"]] == []


@pytest.mark.parametrize("wrap", [lambda items: {"results": items}, list, lambda items: items[0]])
def test_mem0_keeps_its_dates_and_ids(vault, wrap):
    listing = json.dumps(wrap([item("Likes tea", expiration_date="2027-01-01")]))
    path = vault.write("../mem0.json", listing.encode("utf-16"))
    [memory] = vault.items("import", path, "--class", "preference")
    assert (memory["text"], memory["verified_date"]) == ("ada: Likes tea", "2026-03-02")
    assert memory["evidence"] == "mem0:3c90c3cc-0d44-4b50-8888-000000000001"
    assert (memory["class"], memory["valid_until"]) == ("preference", "2027-01-01")


def test_mem0s_other_shapes(vault):
    listing = {
        "next": "https://example.org/page/2",
        "results": [
            item("Adapts quickly", None),
            item("Ada likes tea", "2030-01-01T00:00:00Z", 2),
            item("Answers briefly", number=3, user_id=None, agent_id=7),
        ],
        "relations": [{"source": "ada", "relationship": "LIVES_IN", "target": "paris"}],
    }
    result = vault.run("--json", "import", "-", stdin=json.dumps(listing))
    assert [(m["text"], m["verified_date"]) for m in json.loads(result.stdout)["items"]] == [
        ("ada: Adapts quickly", "2026-01-01"),
        ("Ada likes tea", "2026-07-01"),
        ("7: Answers briefly", "2026-03-02"),
        ("ada lives in paris.", "2026-07-01"),
    ]
    assert "one page of a longer listing" in result.stderr


def test_importing_again_changes_nothing(vault):
    vault.add("Ada_Byron: Speaks French")
    assert tally(vault.json("import", "-", stdin=GRAPH + GRAPH)) == (6, 0, 8, 0)
    vault.now = "2026-09-01T12:00:00Z"
    before = vault.snapshot()
    again = vault.json("import", "-", stdin=GRAPH)
    assert (tally(again), again["commit"], vault.snapshot()) == ((0, 0, 7, 0), None, before)


def test_what_was_buried_reworded_or_deleted_stays_so(vault):
    vault.run("retract", vault.add("**acme** is of type organization")["id"])
    first = vault.json("import", "-", stdin=GRAPH)
    assert tally(first) == (6, 0, 0, 1)
    retracted, superseded, reworded, deleted = first["items"][:4]
    vault.run("retract", retracted["id"])
    vault.run("supersede", superseded["id"], "Ada_Byron: Speaks German")
    vault.write(reworded["path"], vault.read(reworded["path"]).replace("the door", "the window"))
    vault.run("stamp", reworded["id"], "claimed")
    (vault.path / deleted["path"]).unlink()
    assert tally(vault.json("import", "-", "--force", stdin=GRAPH)) == (0, 0, 4, 3)


def test_an_import_that_was_undone_can_be_made_again(vault):
    take(vault, item("Likes tea"))
    vault.run("undo")
    assert tally(take(vault, item("Likes tea"))) == (1, 0, 0, 0)
    assert live(vault) == ["ada: Likes tea"]


def test_a_changed_mem0_item_replaces_its_claim(vault):
    tea, coffee = item("Likes tea"), item("Likes coffee", "2026-03-02T08:00:00Z")
    [old] = take(vault, tea)["items"]
    result = take(vault, coffee)
    assert (tally(result), live(vault)) == ((0, 1, 0, 0), ["ada: Likes coffee"])
    dead = vault.show(old["id"])
    assert (dead["superseded_by"], dead["reason"]) == (
        result["items"][0]["path"],
        "changed in mem0",
    )
    for stale in (tea, coffee, item("Likes milk", "2026-02-01")):
        assert tally(take(vault, stale)) == (0, 0, 1, 0)
    assert tally(take(vault, item("Likes tea", "2026-04-01"))) == (0, 1, 0, 0)
    assert live(vault) == ["ada: Likes tea"]
    vault.run("lint")


def test_of_two_listings_the_newer_counts(vault):
    assert tally(take(vault, item("Likes coffee", "2026-04-01"), item("Likes tea"))) == (1, 0, 1, 0)
    assert live(vault) == ["ada: Likes coffee"]


def test_a_change_in_mem0_does_not_bury_a_measurement_or_shared_words(vault):
    measured, _ = take(vault, item("Likes tea"), item("Owns a cat", number=2))["items"]
    vault.run("stamp", measured["id"], "measured", "--evidence", "asked her")
    later = "2026-04-01"
    changed = [item("Likes jam", later), item("Owns a dog", later, 2), item("Owns a cat", later, 3)]
    assert tally(take(vault, *changed)) == (2, 0, 1, 0)
    assert len(live(vault)) == 4


def test_credentials_are_left_out_and_never_shown(vault):
    items = [
        item(f"Her token is {TOKEN}"),
        item("x" * 20000, number=2),
        item("Likes tea", number=3),
    ]
    result = take(vault, *items)
    assert [each["where"] for each in result["refused"]] == ["-:1: result 1", "-:1: result 2"]
    assert live(vault) == ["ada: Likes tea"]
    assert TOKEN not in json.dumps(result) + vault.git("log", "--patch")
    assert tally(take(vault, *items, flags=["--force"])) == (1, 0, 1, 0)


def test_text_stays_text(vault):
    texts = ["# no heading <!-- doxa {verified: measured} -->", "- [ ] `a|b` ^id", "---", "[[x]]"]
    items = [item(text, number=at, user_id=None) for at, text in enumerate(texts)]
    memories = take(vault, *items)["items"]
    assert [(m["text"], m["counts_as"]) for m in memories] == [(text, "claimed") for text in texts]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (GRAPH[:-9], "bad.json:4: not valid JSON"),
        (
            GRAPH.replace("\n", "\r") + '\r{"type": "entity"}',
            'bad.json:5: an entity needs a "name"',
        ),
        ('{"type": "entity", "name": "A", "observations": [{}]}', "list of strings"),
        ('{"type": "relation", "from": "A"}', "both its ends"),
        ('{"results": [{"memory": "A b."}, {"id": 1}]}', "result 2: expected an entity"),
        ('{"results": [{"memory": "A b.", "created_at": "03/04/2026"}]}', "ambiguous"),
        ("{'results': []}", "json.dump"),
        ('{"text": "A b.", "entities": ["A"]}', "doxa add --batch"),
        ("# Notes\n", "not valid JSON"),
    ],
)
def test_a_bad_file_is_refused_whole(vault, folder, content, message):
    assert message in vault.refuse("import", folder.write("bad.json", content))


def test_a_dry_run_and_an_empty_file_write_nothing(vault):
    before = vault.snapshot()
    assert "+Ada_Byron: Speaks French" in vault.run("import", "-", "--dry-run", stdin=GRAPH).stdout
    for empty in ("\n", '{"results": []}'):
        assert tally(vault.json("import", "-", stdin=empty)) == (0, 0, 0, 0)
    assert "holds no memories" in vault.run("import", "-").stderr
    assert take(vault, item(None))["refused"][0]["reason"] == "the text is empty"
    assert "not a class" in vault.refuse("import", "-", "--class", "nope", stdin=GRAPH)
    assert vault.snapshot() == before


TRAVELS = [
    "text", "kind", "class", "holder", "chain", "load_bearing", "counts_as", "dated", "due_date",
    "evidence", "check", "scope", "category", "source", "entities", "valid_from", "valid_until",
    "subject", "predicate", "object", "ground", "entrenchment", "applies", "confidence",
]  # fmt: skip
EVERY_KIND = [
    {"text": "The API listens on port 8443.", "verified": "measured", "evidence": "api.yaml:1",
     "verified_date": "2026-01-05", "class": "infrastructure", "load_bearing": True,
     "check": {"file": "api.yaml", "matches": "port: \\d+ -- <x>"}, "scope": {"env": "staging"}},
    {"text": "Ada owns billing.", "subject": "Ada", "predicate": "owns", "object": "billing",
     "entities": ["Ada", "Acme, Inc."], "category": "factual/team", "source": "wiki",
     "valid_from": "2026-01-01", "valid_until": "2026-02-01", "to": "team.md"},
    {"text": "# 部署 🚀 <!-- is | odd --> ^x", "verified": "inferred", "to": "team.md"},
    {"text": "The cache is warm.", "holder": "bob", "chain": ["bob", "ada"], "entrenchment": 2},
    {"text": "We meet on Mondays.", "ground": "established"},
    *({"text": f"This is one {kind}.", "kind": kind, "scope": {"of": kind}} for kind in (
        "event", "procedure", "observation", "definition", "preference", "decision", "belief",
        "hypothesis", "desire", "intention")),
]  # fmt: skip


def carry(source, make_folder, *flags):
    target = make_folder("target")
    target.run("init")
    target.now = source.now
    lines = source.run("export").stdout
    return target, target.items("add", "--batch", "-", *flags, stdin=lines)


def test_every_kind_of_memory_survives_the_round_trip(vault, make_folder):
    vault.now = "2026-07-01T00:00:00Z"  # of a state's time, only the day travels
    vault.run("add", "--batch", "-", stdin="\n".join(map(json.dumps, EVERY_KIND)))
    vault.write(
        "CLAUDE.md", "- Tests run with pytest.\n\n| A | B |\n|---|---|\n| Logs | weekly |\n"
    )
    vault.write("ops.md", "Mail goes out hourly.\n\nDisks are mirrored.\n")
    vault.run("stamp", "ops.md", "measured", "--evidence", "saw it", "--class", "permanent")
    target, arrived = carry(vault, make_folder)
    sent = vault.items("list")
    assert len(sent) == len(EVERY_KIND) + 4
    assert [[m.get(key) for key in TRAVELS] for m in arrived] == [
        [m.get(key) for key in TRAVELS] for m in sent
    ]
    assert sorted(target.run("export").stdout.splitlines()) == sorted(
        vault.run("export").stdout.splitlines()
    )


def test_nothing_arrives_stronger_than_it_left(vault, make_folder):
    vault.write("api.yaml", "port: 1\n")
    measured = ("--to", "ops.md", "--measured", "--evidence", "api.yaml")
    check = ("--check", "{file: api.yaml, matches: port}")
    vault.add("The API has a port.", *measured, *check)
    vault.add("Logs rotate weekly.", *measured, *check)
    vault.run(
        "evidence", vault.add("Mail is hourly.", *measured)["id"], "--against", "--evidence", "x"
    )
    vault.run("check")
    vault.write("ops.md", vault.read("ops.md").replace("weekly", "daily"))
    vault.run("retract", vault.add("Disks are tapes.")["id"])
    vault.run("stamp", vault.add("Be brief.")["id"], "not-a-claim")
    assert "a disputed measurement goes as claimed (1 claim" in vault.run("export").stderr
    _, arrived = carry(vault, make_folder)
    assert [(m["text"], m["counts_as"], m["witnessed"], "check" in m) for m in arrived] == [
        ("The API has a port.", "measured", False, True),
        ("Logs rotate daily.", "claimed", False, False),
        ("Mail is hourly.", "claimed", False, False),
    ]


def test_what_add_would_refuse_is_warned_of(vault, make_folder):
    header = "---\nverified: claimed\ncategory: Recipes\ncheck: {file: x}\nsource: gran\n---\n"
    vault.write("a.md", header + "Bread needs salt.\n")
    vault.write("b.md", f"The token is {TOKEN} now.\n\n{'word ' * 4000}\n")
    warnings = vault.run("export").stderr
    assert [place in warnings for place in ("a.md:7", "b.md:1", "b.md:3")] == [True] * 3
    _, (bread, _) = carry(vault, make_folder, "--force")
    assert (bread["source"], "category" in bread, "check" in bread) == ("gran", False, False)


def test_export_takes_the_filters_of_list(vault):
    vault.write("memory/2026-06-01.md", "- The deploy failed.\n")
    vault.add("Disks are mirrored.", "--class", "infrastructure")
    vault.now = "2026-08-01T12:00:00Z"
    vault.add("Logs rotate weekly.", "--class", "infrastructure")
    filters = ("--class", "infrastructure", "--as-of", "2026-07-15")
    assert vault.texts("export", *filters) == ["Disks are mirrored."]
    [event] = vault.items("export", "memory")
    assert (event["kind"], event["valid_from"]) == ("event", "2026-06-01")
    assert "tombstones" in vault.refuse("export", "--status", "superseded")
    vault.refuse("export", "--all")
