import pytest

BASKET, BOX = "The marble is in the basket.", "The marble is in the box."


def holds(vault, chain, text, *flags):
    return vault.add(text, "--chain", chain, *flags)


@pytest.mark.parametrize(
    ("kind", "half_life_later", "still_held", "lapsed"),
    [
        ("intention", "2026-07-01T16:00:00Z", "2026-07-02T00:00:00Z", "2026-07-02T01:00:00Z"),
        ("desire", "2026-07-02T12:00:00Z", "2026-07-04T12:00:00Z", "2026-07-05T12:00:00Z"),
        ("belief", "2026-07-08T12:00:00Z", "2026-07-23T12:00:00Z", "2026-07-24T12:00:00Z"),
        ("preference", "2026-12-28T12:00:00Z", "2028-01-01T12:00:00Z", "2028-02-01T12:00:00Z"),
    ],
)
def test_a_state_halves_lapses_and_returns(kind, half_life_later, still_held, lapsed, vault):
    state = holds(vault, "bob", "A short review.", "--kind", kind)
    assert state["confidence"] == 0.9
    vault.now = half_life_later
    assert vault.show(state["id"])["confidence"] == 0.45
    vault.now = still_held
    assert vault.texts("mind", "show", "bob") == ["A short review."]
    vault.now = lapsed
    assert vault.items("mind", "show", "bob") == []
    assert vault.show(state["id"])["lapsed"]

    again = holds(vault, "bob", "A short review.", "--kind", kind)
    assert (again["id"], again["confidence"], again["entrenchment"]) == (state["id"], 0.9, 2)


def test_each_level_is_less_sure(vault):
    names = ["carol", "bob", "alice", "dana", "erin", "frank"]
    states = [holds(vault, ",".join(names[: level + 1]), BOX) for level in range(6)]
    assert [state["confidence"] for state in states] == [0.9, 0.8, 0.7, 0.6, 0.55, 0.5]
    assert {state["holder"] for state in states} == {"carol"}
    assert [
        state["level"] for state in vault.items("mind", "show", "carol", "--about", "alice")
    ] == [2, 3, 4, 5]
    assert "starts with its holder" in vault.refuse(
        "add", BOX, "--holder", "bob", "--chain", "alice,bob"
    )


def test_common_ground_and_the_numbers_are_settings(vault):
    grounds = [
        vault.add(f"Point {name}.", "--ground", name)
        for name in ("established", "pending", "disputed")
    ]
    assert [point["confidence"] for point in grounds] == [0.9, 0.5, 0.3]
    vault.run("config", "minds", "{ground: {pending: 0.4}, half_lives: {belief: 1h}}")
    vault.now = "2026-07-01T13:00:00Z"
    assert vault.show(grounds[1]["id"])["confidence"] == 0.2
    assert "minds.lapse" in vault.refuse("config", "minds.lapse", "2")


def test_states_are_never_due(vault):
    holds(vault, "bob", BOX, "--load-bearing")
    vault.add("Ship on Friday.", "--kind", "intention", "--load-bearing")
    vault.now = "2026-09-01"
    assert vault.items("due") == []


def test_aliases_name_one_mind(vault):
    vault.run("mind", "add", "Robert", "--alias", "Bob", "--interest", "databases")
    vault.write("minds/robert.md", vault.read("minds/robert.md").replace("name:", "# kept\nname:"))
    vault.run("mind", "add", "bob", "--alias", "Rob")
    assert "# kept" in vault.read("minds/robert.md")
    (mind,) = vault.items("mind", "list")
    assert (mind["name"], mind["aliases"], mind["interests"]) == (
        "robert",
        ["Bob", "Rob"],
        ["databases"],
    )
    assert vault.add(BOX, "--holder", "BOB")["holder"] == "robert"
    assert vault.texts("mind", "show", "Rob") == [BOX]
    assert "already means Robert" in vault.refuse("mind", "add", "Roberta", "--alias", "Rob")
    assert "no mind is called" in vault.refuse("mind", "show", "nobody")
    vault.assert_clean()


def test_what_a_mind_newly_states_replaces_what_it_held(vault):
    own = vault.add("The office is in Oslo.")
    old = holds(vault, "bob", "The office is in Oslo.")
    wish = holds(vault, "bob", "The office is in Oslo.", "--kind", "desire")
    other = holds(vault, "bob", "The queue is durable.")
    new = holds(vault, "bob", "The office is in Lyon.")

    assert vault.json("show", old["id"])["live"]["id"] == new["id"]
    assert [vault.show(kept["id"]) for kept in (own, wish, other)] == [own, wish, other]
    back = holds(vault, "bob", "The office is in Oslo.")
    assert vault.json("show", old["id"])["live"]["id"] == back["id"]
    assert vault.json("mind", "patterns", "bob") == {
        "beliefs": 4,
        "held": 2,
        "strengthened": 0,
        "contradicted": 2,
        "abandoned": 2,
        "volatility": 1.5,
    }
    vault.assert_clean()


@pytest.mark.parametrize(
    ("entrenchments", "second_route", "given_up"),
    [((1, 5, 9), False, 0), ((5, 1, 9), False, 1), ((3, 3, 9), False, 0), ((9, 1, 1), True, 0)],
    ids=["least entrenched", "the other one", "oldest", "fewest"],
)
def test_revision_gives_up_as_little_as_it_can(entrenchments, second_route, given_up, vault):
    premises = []
    texts = ["Tweety has wings.", "Wings give lift.", "Tweety left."]
    for hour, (text, entrenchment) in enumerate(zip(texts, entrenchments, strict=True)):
        vault.now = f"2026-07-01T0{hour}:00:00Z"
        premises.append(holds(vault, "bob", text, "--entrenchment", entrenchment)["id"])
    conclusion = holds(
        vault, "bob", "Tweety can fly.", "--from", premises[0], "--from", premises[1]
    )
    if second_route:
        vault.run(
            "evidence", conclusion["id"], "--for", "--from", premises[0], "--from", premises[2]
        )
    before = [vault.show(premise) for premise in premises]

    holds(vault, "bob", "Tweety cannot fly.")
    after = [vault.show(premise) for premise in premises]
    assert vault.show(conclusion["id"])["status"] == "superseded"
    assert after.pop(given_up)["status"] == "rejected"
    assert after == before[:given_up] + before[given_up + 1 :]


def test_misreadings_name_who_is_wrong_about_whom(vault):
    holds(vault, "bob,alice", BASKET)
    holds(vault, "carol,alice", BOX)
    holds(vault, "alice", BOX)
    readings = vault.json("mind", "misreadings")
    assert [
        (r["reader"], r["about"], r["a"]["text"], r["b"]["text"]) for r in readings["items"]
    ] == [("bob", "alice", BASKET, BOX)]
    assert [reading["reader"] for reading in readings["accurate"]] == ["carol"]
    assert vault.items("mind", "misreadings", "carol") == []


def test_a_mind_written_by_hand_shows_its_contradictions(vault):
    vault.write(
        "bob.md",
        "---\nverified: claimed\nverified_date: 2026-07-01\nholder: Bob\n---\n"
        "- The cache is enabled.\n- The cache is not enabled.\n- Lunch is at noon.\n",
    )
    assert len(vault.json("mind", "show", "bob")["contradictions"]) == 1
    assert vault.texts("mind", "show", "bob", "--topic", "lunch") == ["Lunch is at noon."]


def test_a_projection_gives_conditions_for_a_planner(vault):
    holds(
        vault,
        "bob",
        "The API is on 8443.",
        "--subject",
        "api",
        "--predicate",
        "port",
        "--object",
        "8443",
    )
    holds(vault, "bob", "Ship it.", "--kind", "intention")
    conditions = [
        (c["key"], c["value"], c["dimension"]) for c in vault.items("mind", "project", "bob")
    ]
    assert conditions == [
        ("bob.intention.ship-it", True, "intention"),
        ("bob.belief.api.port", "8443", "belief"),
    ]
    vault.now = "2026-07-01T16:00:00Z"
    assert len(vault.items("mind", "project", "bob")) == 1
    assert len(vault.items("mind", "project", "bob", "--min", "0.4")) == 2


def test_an_older_statement_does_not_replace_a_newer(vault):
    holds(vault, "bob", "The office is in Lyon.")
    older = holds(vault, "bob", "The office is in Oslo.", "--verified-date", "2026-06-29")
    assert older["status"] == "superseded"
    assert vault.texts("mind", "show", "bob") == ["The office is in Lyon."]
