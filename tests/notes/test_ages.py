"""Dating reads few old versions in full. Its shortcuts must see through these edits."""

import pytest

CLAIM = "The cache & the queue share port 6379."
OLD, NEW = "2026-05-01", "2026-05-21"


@pytest.mark.parametrize(
    ("before", "dated"),
    [
        ({"a.md": "The cache & the queue\nshare port 6379.\n"}, OLD),
        ({"a.md": "> The **cache** &amp; the queue share port 6379.\r\n"}, OLD),
        ({"a.md": f"{CLAIM}\n".encode("utf-16")}, OLD),
        ({"a.md": "Other.\n", "b.md": "- The cache \\& the *queue* share port 6379.\n"}, OLD),
        ({"a.md": "The cache & the queue share port 6380.\n"}, NEW),
        ({"a.md": "The cache, the queue share port 63.79!\n"}, NEW),
        ({"a.md": f"It is false that: {CLAIM}\n"}, NEW),
    ],
    ids=["wrapped", "marked up", "utf-16", "moved", "reworded", "same letters", "a part"],
)
def test_only_other_words_make_a_claim_younger(before, dated, folder):
    folder.git("init", "--quiet")
    folder.now = OLD
    for name, text in before.items():
        folder.write(name, text)
    folder.commit()
    (folder.path / "b.md").unlink(missing_ok=True)
    for day, text in (NEW, f"{CLAIM}\n"), ("2026-06-01", f"{CLAIM}\n\nLater.\n"):
        folder.now = day
        folder.write("a.md", text)
        folder.commit()
    folder.run("init")
    assert [item["dated"] for item in folder.items("list")] == [dated, "2026-06-01"]
