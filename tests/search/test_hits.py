"""A hit that is assessed from the index says what a reading of its note would."""

import pytest

LINE = "- `MAX_BASKET_ITEMS` is 50.\n"


@pytest.mark.parametrize(
    ("note", "disputed"),
    [
        (LINE, True),
        ("<!-- doxa ignore -->\n" + LINE, False),
        (LINE.rstrip() + " <!-- doxa ignore -->\n", False),
    ],
)
def test_a_silenced_anchor_disputes_nothing_in_recall(project, note, disputed):
    project.write("src/limits.py", "MAX_BASKET_ITEMS = 50\n")
    project.write("CLAUDE.md", LINE + "- Deploys happen on Tuesdays.\n")
    project.commit()
    project.write("src/limits.py", "MAX_BASKET_ITEMS = 200\n")
    project.commit()
    project.run("init")
    project.write("CLAUDE.md", note + "- Deploys happen on Tuesdays.\n")

    hit = project.items("search", "--keyword", "basket")[0]
    assert hit["disputed"] is disputed
    listed = project.items("list")[0]
    assert {key: hit[key] for key in listed} == listed
    assert ("DO NOT RELY" in project.run("context", "What is MAX_BASKET_ITEMS?").stdout) is disputed
