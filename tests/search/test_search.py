"""Search by keyword, and the index's freshness. test_embeddings.py has search by meaning."""

import sqlite3

import pytest
from search_support import adopt, paths


def test_any_query_is_just_text(folder):
    vault = adopt(folder, a="Keep the cache near the edge.")
    for query in "", " ", '"', "*", "-", "^", "(", "AND", "x:y", "'; DROP TABLE file; --", "\udcff":
        assert paths(vault, "--", query) == [], query
    for query in "NEAR", "-cache", '"cache', "cache*", "NOT edge", "text:edge", "edge " * 20000:
        assert paths(vault, "--", query) == ["a.md"], query


def test_headings_and_neighbours_are_context(folder):
    vault = adopt(
        folder,
        a="# Staging\n\n- The port is 8080.\n\n# Production\n\n- The port is 8443.",
        b="- Was it lunch?\n- It took an hour.\n- One.\n- Two.\n- Three.\n"
        "- How was the migration?\n- It took a whole hour.",
    )
    assert vault.texts("search", "--keyword", "production port")[0] == "The port is 8443."
    texts = vault.texts("search", "--keyword", "migration hour")
    assert texts.index("It took a whole hour.") < texts.index("It took an hour.")
    assert "Three." not in texts
    assert paths(vault, "--notes", "hour") == ["b.md"]


def test_code_and_tasks_are_found_at_their_lines(folder):
    vault = adopt(folder, a="One.\n\nTwo.\n\n```\nmake zebra\n```\n\n- [ ] feed the yak")
    for query, line in ("zebra", 6), ("yak", 9):
        (hit,) = vault.items("search", "--keyword", query)
        assert hit["line"] == hit["end_line"] == line and query in hit["text"]


def test_a_whole_note_is_the_same_from_the_index_as_from_its_file(folder):
    """A search as of a day reads each note."""
    task = "\n\n- [ ] feed the yak"
    notes = {"none": "", "one": "A fact.", "two": "A fact.\n\nMore.", "rules": "- Use a.\n- Use b."}
    vault = adopt(folder, **{name: text + task for name, text in notes.items()})
    vault.now = "2026-07-20"
    hits = vault.items("search", "--keyword", "yak")
    assert len(hits) == len(notes)
    assert hits == vault.items("search", "--keyword", "--as-of", "2026-07-20", "yak")


def test_synonyms_work_both_ways_and_weigh_less(folder):
    vault = adopt(folder, a="We use k8s here.", b="We use kubernetes.", c="We use the pod set.")
    vault.run("config", "search.synonyms.k8s", "[kubernetes]")
    vault.run("config", "search.related.k8s", "[pod sets]")
    assert paths(vault, "k8s") == ["a.md", "b.md", "c.md"]
    assert paths(vault, "kubernetes") == ["b.md", "a.md"]
    assert paths(vault, "pod set") == ["c.md", "a.md"]
    assert paths(vault, "pod") == ["c.md"]
    exact, synonym, related = (hit["score"] for hit in vault.items("search", "--keyword", "k8s"))
    assert (synonym / exact, related / exact) == pytest.approx((0.8, 0.6), abs=0.07)


def test_the_better_founded_of_like_matches_comes_first(folder):
    vault = adopt(folder, **{name: f"Service {name} listens on a port." for name in "bcdefg"})
    vault.run("stamp", "f.md", "measured", "--evidence", "ss -l")
    vault.run("stamp", "b.md", "inferred")
    found = paths(vault, "listens port")
    assert (found[0], found[-1]) == ("f.md", "b.md")
    assert paths(vault, "-n", "1", "listens port") == ["f.md"]
    assert paths(vault, "service b listens")[0] == "b.md"
    assert paths(vault, "--stamp", "inferred", "port") == ["b.md"]
    assert paths(vault, "--stamp", "none", "--status", "likely", "port") == found[1:-1]
    shown = vault.run("search", "--keyword", "--explain", "-n", "1", "port").stdout
    assert all(part in shown for part in ("measured today", "f.md:", "keyword", "foundation"))


@pytest.mark.parametrize("stamps", ["frontmatter", "ledger"])
def test_a_hit_is_the_memory_that_list_shows(folder, stamps):
    vault = adopt(
        folder,
        plain="- A fox.\n- A fox.\n- A red fox.",
        classed="---\nclass: permanent\n---\nOne fox.\n\nTwo foxes.",
        claim="- Fox three.\n- Fox four.",
        whole="Fox five.\n\nFox six.",
        **{"2026-06-01": "Saw a fox.", "CLAUDE": "Mind the fox."},
    )
    vault.run("config", "stamps", stamps)
    vault.run("stamp", "claim.md:2", "measured", "--evidence", "seen")
    vault.run("stamp", "whole.md", "measured", "--evidence", "seen")
    vault.now = "2026-07-20"
    for moved in None, "claim.md", "whole.md":
        if moved:
            (vault.path / moved).rename(vault.path / f"moved-{moved}")
        hits = vault.items("search", "--keyword", "-n", "50", "fox")
        for hit in hits:
            del hit["score"]
        hits.sort(key=lambda hit: (hit["path"], hit["line"]))
        assert hits == vault.items("list")


def test_as_of_leaves_out_what_came_later(folder):
    vault = adopt(folder, a="An early fox.")
    vault.now = "2026-08-01"
    vault.write("b.md", "A late fox.\n")
    vault.commit()
    vault.run("index", "--keyword")
    assert paths(vault, "--as-of", "2026-07-15", "fox") == ["a.md"]
    assert sorted(paths(vault, "--as-of", "2026-08-01", "fox")) == ["a.md", "b.md"]


def test_a_tombstone_gives_its_replacement(folder):
    vault = adopt(folder, a="The office is in Oslo.")
    vault.run("supersede", "a.md", "We moved to Lyon.", "--reason", "moved")
    (hit,) = vault.items("search", "--keyword", "Oslo")
    assert (hit["text"], hit["replaces"]["text"]) == ("We moved to Lyon.", "The office is in Oslo.")
    assert "a.md" in paths(vault, "--all", "Oslo")


def test_rivals_are_returned_together(vault):
    vault.add("The office is in Oslo.")
    vault.add("The API listens on port 8443.")
    vault.add("The API listens on port 9000.")
    both = ["The API listens on port 8443.", "The API listens on port 9000."]
    assert vault.texts("search", "--keyword", "-n", "1", "8443") == both
    assert vault.texts("search", "--keyword", "API port") == both


def test_a_scope_prefers_its_exceptions(vault):
    vault.add("Logs are kept a month.")
    vault.add("Logs are only kept a day.", "--scope", "{env: staging}")
    vault.add("Logs are kept a year.", "--scope", "{env: audit}")
    assert vault.texts("search", "--keyword", "-n", "1", "--scope", "env=staging", "logs") == [
        "Logs are only kept a day."
    ]
    assert vault.texts("search", "--keyword", "--scope", "env=qa", "logs") == [
        "Logs are kept a month."
    ]


def test_bad_weights_are_named(folder):
    vault = adopt(folder, a="One.")
    vault.write(".doxa/config.yaml", "search: {meaning: lots}\n")
    assert "search.meaning must be a number" in vault.refuse("search", "one")


def test_many_notes_with_odd_names_are_all_found(folder):
    vault = adopt(folder, a="Start.")
    names = ["🦊.md", "-x.md", "a\nb.md", "*.md", "e\u0301.md"]
    names += [f"{number % 3}/{number}.md" for number in range(1100)]
    for name in names:
        vault.write(name, "A common line.\n")
    vault.write("1/binary.md", b"\0\1\2\xff" * 9)
    assert sorted(paths(vault, "-n", "9999", "common")) == sorted(names)


@pytest.mark.parametrize("damage", ["garbage", "cut", "pages", "outline"])
def test_a_damaged_index_is_built_again(folder, damage):
    vault = adopt(folder, a="The office is in Oslo.", b="Oslo is cold.")
    vault.run("index", "--keyword")
    right = paths(vault, "Oslo")
    index = vault.path / ".doxa/cache/index.db"
    whole = index.read_bytes()
    if damage == "outline":
        database = sqlite3.connect(index, isolation_level=None)
        database.execute("UPDATE outline SET entries = substr(entries, 1, 8)")
        database.close()
    else:
        kept = {"garbage": 0, "cut": len(whole) // 2, "pages": 3 * 4096}[damage]
        index.write_bytes(whole[:kept] + (b"" if damage == "cut" else b"?" * (len(whole) - kept)))
    assert paths(vault, "Oslo") == right and len(right) == 2


def test_search_works_where_the_cache_cannot_be_written(folder):
    vault = adopt(folder, a="Some words.")
    (vault.path / ".doxa/cache").rename(vault.path.parent / "away")
    vault.write(".doxa/cache", "a file, which stops even root")
    assert vault.texts("search", "words") == ["Some words."]
