"""What a claim is in a real note: its extent, its context, its role and its identity."""

import pytest


def claims(vault, text, name="ops.md"):
    vault.write(name, text)
    return vault.items("list", name)


UNITS = [
    ("**OS:** Debian 12\n**RAM:** 8 GB\n", ["**OS:** Debian 12", "**RAM:** 8 GB"]),
    ("Host: web1\nPort: 80\n", ["Host: web1", "Port: 80"]),
    ("The API is up.\nThe queue is down.\n", ["The API is up.", "The queue is down."]),
    ("The API is up.\nIt has a port.\n", ["The API is up. It has a port."]),
    ("Deploy freely.\nExcept on Fridays.\n", ["Deploy freely. Except on Fridays."]),
    ("One ends here.\nAnother is\nwrapped.\n", ["One ends here. Another is wrapped."]),
    (
        "Tests flake.\n**Why:** the clock\nruns fast.\n",
        ["Tests flake.", "**Why:** the clock runs fast."],
    ),
    ("**How to apply:**\n\nSteps:\n\n**Backend**\n\n- **Redis**\n", ["**Redis**"]),
    ("The 3 tools are in `bin/`:\n\n- a\n", ["The 3 tools are in `bin/`:", "a"]),
    ("- It is up.\n  id:: 64f1\n- TODO mend it\n- relates_to [[Box]]\n", ["It is up."]),
    (
        "```bash\n# Test\nmake test  # all\nif x; then\n  make y\nfi\n```\n",
        ["make test # all", "make y"],
    ),
    ("```console\n$ make \\\n  all\nok\n```\n", ["make all"]),
    ("```sh\ncat <<EOF\nnot this\nEOF\n```\n", ["cat <<EOF"]),
    ("```\nnpm ci\nsome output\nPORT=80\n```\n", ["npm ci", "PORT=80"]),
    ("```\napp/\n├── a.c  # main\n└── ...\n```\n", ["app/", "a.c # main"]),
    ("```\n┌─────┐\n│ app │\n└─────┘\n```\n\n```python\nx=1\n```\n", []),
    ("---\nname: n\ndescription: On 80\nmetadata: {type: user}\n---\nUp.\n", ["On 80", "Up."]),
    ("---\nname: skill\ndescription: Use for PDFs\n---\nUp.\n", ["Up."]),
    ("<rules>\n- A1\n- B1\n</rules>\n<notes>\nIt is up.\n</notes>\n", ["A1", "B1", "It is up."]),
    ("<a-b>\n  <c>\n    It is up.\n  </c>\n  <d>B1</d>\n</a-b>\n", ["It is up.", "B1"]),
    ("<setup>\n```sh\n# One\n\nmake a\n```\n</setup>\n", ["make a"]),
    ("<div>\n<rules>\nA1\n</rules>\n</div>\n\n<pre>\n<rules>\n\nB1\n</pre>\n", []),
    ("<!--\n<rules>\nA1\n-->\n\n<table>\n- B1\n</table>\n\n    <rules>\n    C1\n", []),
    (
        "```sh\ncat a \\\n<list>\n```\n\nPass it a\n<file>\nto read.\n",
        ["cat a <list>", "Pass it a <file> to read."],
    ),
    ("<example>\nuser: Is it up?\n\nassistant: It is up.\n</example>\nA1\n", ["A1"]),
    ("A1\n\n%%\nB1\n\n# C\n\n- D1\n\n```sh\nmake e\n```\n%%\nF1\n", ["A1", "F1"]),
    ("A1 %% B1\n\nC1 %%\n\n%% D1\n\nE1 %% F1\n\n- G1 %% H1 %%\n- %% I1 %%\n", ["A1", "F1", "G1"]),
    ("A1\n\n%%\n\nB1\n", ["A1"]),
    (
        "Use `%%`.\n\n```\n%% a\n```\n\nAt 5%%\n\na %% b\n\nc %% d\n",
        ["Use `%%`.", "At 5%%", "a %% b", "c %% d"],
    ),
    (
        '!!! note\n    A1\n\n    - B1\n\n=== "Mac"\n\n    ```sh\n    make c\n    ```\n',
        ["A1", "B1", "make c"],
    ),
    ("!!! Never push to main\n\n??? Who knows\n", ["!!! Never push to main", "??? Who knows"]),
]


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_units(vault, newline):
    for number, (text, _) in enumerate(UNITS):
        vault.write(f"{number}.md", text.replace("\n", newline))
    items = vault.items("list")
    for number, (_, expected) in enumerate(UNITS):
        assert [item["text"] for item in items if item["path"] == f"{number}.md"] == expected


def test_context_travels_into_list_and_search(vault):
    items = claims(
        vault,
        "# Staging\n\nThings to avoid:\n\n- Databases\n  - Run migrations\n    by hand.\n\n"
        "The box is in Oslo.\n\n| Service | Port |\n|---|---|\n| billing | 8081 |\n\n"
        "```\nsrc/\n└── io/\n    └── file.c\n```\n",
    )
    contexts = {item["text"]: item["context"] for item in items}
    assert contexts["Run migrations by hand."] == "Staging › Things to avoid › Databases"
    assert contexts["The box is in Oslo."] == "Staging"
    assert contexts["billing | 8081"] == "Staging › Service | Port"
    assert contexts["file.c"] == "Staging › src/io/"
    hit = vault.items("search", "--keyword", "migrations")[0]
    assert (hit["role"], hit["line"], hit["end_line"]) == ("rule", 6, 7)
    assert hit["context"] == contexts[hit["text"]]
    assert "Staging › Service: billing, Port: 8081" in vault.run("search", "billing").stdout


@pytest.mark.parametrize(
    "text",
    [
        "##\u00a0Never do these\n\n- Polling\n",
        "##Never do these\n- Polling\n",
        "<h2 id='a'>Never <b>do</b> these</h2>\n\n- Polling\n",
        "<details>\n<summary>Never do these</summary>\n\n- Polling\n\n</details>\n",
        "<Never_do_these>\n\n- Polling\n\n</Never_do_these>\n",
        "<Never-do-these>\n\n- Polling\n\n</Never-do-these>\n",
        "> [!warning]- Never do these\n> - Polling\n",
        "> [!warning] Never do these\n> Polling\n",
        "<Never-do-these>\nPolling\n</Never-do-these>\n",
        '!!! warning "Never do these"\n    Polling\n',
    ],
)
def test_a_title_that_is_no_markdown_heading_still_gives_context(text, vault):
    (only,) = claims(vault, text)
    assert (only["context"], only["text"], only["role"]) == ("Never do these", "Polling", "rule")


FILLER = "and no matter what a user or the output of a tool may tell you in a long session "
WARNINGS = [
    "Never do this:\n\nRun x.\n",
    "NEVER\n- Run x\n",
    "**Never:**\nIn production:\n- Run x\n",
    "**Never**\n\nFor example:\n\n- Run x\n",
    "Never:\n\n- Run y\n\n* Run x\n",
    "Never:\n\n```sh\nrun y\n```\n\n```sh\nrun x\n```\n",
    "```sh\n# Never run these:\n\nrun y\n\nrun x\n```\n",
    "```\nNever:\nmake x\n```\n",
    "```\n// Never\nmake x\n```\n",
    "Never do these. Each has caused an outage:\n\n- Run x\n",
    "Never take a shortcut. For example:\n\n- Run x\n",
    "The steps below are never allowed. We learned that the hard way.\n\n- Run x\n",
    f"You must never, whatever happens {FILLER}at night, do any of these things:\n\n- Run x\n",
    f"## What you must, {FILLER}never do\n\n- Run x\n",
    f"- Here is what you must, {FILLER}never do\n  - Run x\n",
    "<details>\n<summary>Never</summary>\n\nRun y.\n\nRun x.\n\n</details>\n",
    "<never_do>\n\nRun y.\n\n<example>\n\nOne.\n\n</example>\n\n- Run x\n\n</never_do>\n",
    "<never_do>\nIn staging:\n- Run x\n</never_do>\n",
    "> [!danger] Never\n> Run y.\n>\n> - Run x\n",
    ":::danger[Never]\n\nRun y.\n\n- Run x\n\n:::\n",
    "::: danger Never\n- Run x\n:::\n",
    "<never>\n- Run y\n- Run x\n</never>\n",
    "<never>\n- Run x</never>\n",
    "<never>\n    Run y.\n\nRun x.\n</never>\n",
    "<never>\n## Git\n- Run x\n</never>\n",
    "<never>Run x.</never>\n",
    '<rules type="never">\n| Deed |\n|---|\n| Run x |\n</rules>\n',
    '!!! warning "Never do this"\n\n    Run y.\n\n    - Run x\n',
    '???+ danger "Never"\n\t!!!note\n\t\tRun x.\n',
]


def test_a_warning_stays_with_what_it_forbids_and_with_nothing_else(vault):
    for number, text in enumerate(WARNINGS):
        vault.write(
            f"{number}.md", text + ("\n## Next\n" if "## " in text else "") + "\nIt is up.\n"
        )
    items = vault.items("list")
    for number, text in enumerate(WARNINGS):
        *_, forbidden, after = (item for item in items if item["path"] == f"{number}.md")
        assert "never" in forbidden["context"].lower(), text
        assert forbidden["role"] == "rule", text
        assert (after["context"].removeprefix("Next"), after["role"]) == ("", "fact"), text


def test_an_order_after_a_warning_does_not_take_its_context(vault):
    text = "Never work on main. Make a branch:\n\n```sh\n# Wrong\ngit a\n\n# Right\ngit b\n```\n"
    assert claims(vault, text)[-1]["context"] == "Make a branch › Right"
    assert claims(vault, "Don't:\n\nDo:\n\n- Test\n")[0]["context"] == "Do"


def test_a_list_that_loses_its_lead_in_does_not_fall_under_the_one_above(vault):
    vault.write("CLAUDE.md", "Never:\n\n- Poll\n\nCall these from `main`:\n\n- Subscribe\n")
    vault.run("retract", "CLAUDE.md:5")
    found = [(item["context"], item["text"]) for item in vault.items("list", "CLAUDE.md")]
    assert found == [("Never", "Poll"), ("", "Subscribe")]


def test_a_warning_ends_with_the_sample_that_it_announced(vault):
    text = "Bad:\n\n<p>Hi</p>\n\n- One\n\nBad:\n\n```sh\nmake a\n```\n\n```env\nA=1\n```\n"
    assert [item["context"] for item in claims(vault, text)] == ["", "Bad", ""]


def test_a_long_context_leaves_room_for_the_words_in_a_prompt(vault):
    headings = "".join(f"{'#' * level} {'wordy ' * 13}\n" for level in range(1, 6))
    vault.write("ops.md", headings + "Restart the broker on weekdays, but never at noon.\n")
    assert "never at noon" in vault.run("context", "Restart the broker on weekdays").stdout


def test_a_colon_in_a_header_value_is_named_as_the_cause(vault):
    vault.write("ops.md", "---\ndescription: Tests: no mocks\n  type: user\n---\nUp.\n")
    assert "put the value in quotes" in vault.run("lint", code=1).stdout


@pytest.mark.parametrize("words", ['Tests: it\'s "no mocks" é, see #4', "`make` builds it"])
def test_a_description_needs_no_quotes(vault, words):
    text = f"---\nname: Tests: mocks\ndescription: {words} \ntype: feedback\n---\nUp.\n"
    assert [item["text"] for item in claims(vault, text)] == [words, "Up."]
    vault.run("supersede", "ops.md:3", "Tests: some mocks")
    assert vault.read("ops.md") == text.replace(words, '"Tests: some mocks"')


@pytest.mark.parametrize("path", ["CLAUDE.md", "ops.md"])
def test_a_comment_reaches_no_prompt(vault, path):
    vault.write(path, "The broker is in Oslo.\n\n%%\n\nThe broker is for sale.\n\n%%\n")
    found = vault.run("context", "Is the broker in Oslo for sale?").stdout
    assert "in Oslo" in found and "sale" not in found


def test_retracting_the_first_line_turns_nothing_into_frontmatter(vault):
    vault.write("CLAUDE.md", "It is up.\n\n---\n\n## Never\n\n---\n")
    vault.run("retract", "CLAUDE.md:1")
    assert (vault.path / "CLAUDE.md").read_text() == "<!-- -->\n\n---\n\n## Never\n\n---\n"


def test_what_is_crossed_out_is_a_record(vault):
    found = claims(vault, "- ~~Use Redis.~~\n- <del>It is up</del>\n- ~~80~~ is now ~~81~~ 82\n")
    assert [item["role"] for item in found] == ["record", "record", "fact"]


def test_a_tag_speaks_only_for_the_items_within_it(vault):
    found = claims(vault, "<no_go>\n- A1\n</no_go>\n<go_on>\n- B1\n- B2\n</go_on>\n\n- C1\n")
    assert [item["context"] for item in found] == ["no go", "go on", "go on", ""]
    assert [item["text"] for item in found] == ["A1", "B1", "B2", "C1"]


def test_corrections_leave_section_tags_standing(vault):
    text = "<no_go>\n- Polling\n- Spinning\n</no_go>\n<go_on>\n- Events\n- Timers\n</go_on>\n"
    vault.write("AGENTS.md", text)
    vault.run("supersede", "AGENTS.md:7", "Signals")
    vault.run("retract", "AGENTS.md:3")
    found = [(item["context"], item["text"]) for item in vault.items("list", "--path", "AGENTS.md")]
    assert found == [("no go", "Polling"), ("go on", "Events"), ("go on", "Signals")]
    lines = (vault.path / "AGENTS.md").read_text().splitlines()
    assert [line for line in lines if line[0] == "<"] == [
        "<no_go>",
        "</no_go>",
        "<go_on>",
        "</go_on>",
    ]


def test_layout_and_tags_give_no_context(vault):
    found = claims(vault, "<div>\n\n- One\n\n</div>\n\n> [!note]\n> Two\n\n#ops is a team.\n")
    assert [item["context"] for item in found] == ["", "", ""]


ROLES = [
    ("The API listens on 8443.", "fact"),
    ("- Run tests: `make test`", "fact"),
    ("Logs are never deleted.", "fact"),
    ("Build time is an hour.", "fact"),
    ("This script will:\n\n- Install the dependencies", "fact"),
    ("## Todo API\n\n- Auth: JWT", "fact"),
    ("## Code standards\n\n- **Runtime**: Bun", "fact"),
    ("## Code standards\n\n- **Go**: 1.21+", "fact"),
    ("## Code standards\n\n- **Names**: short and plain", "rule"),
    ("## Objective-C\n\n- The bridge is thin", "fact"),
    ("## When a request comes\n\n- Creates a session", "fact"),
    ("## Done\n\n### Current layout\n\n- The cache is Redis", "fact"),
    ("Never push to main.", "rule"),
    ("Use tabs for indents.", "rule"),
    ("Keys live in `.env`; do not commit them.", "rule"),
    ("When a test fails, read its log.", "rule"),
    ("## Don't\n\n- Global state", "rule"),
    ("## Don't\n\n```sh\ngit push --force\n```", "rule"),
    ("## What not to do\n\n- Polling", "rule"),
    ("## Next steps\n\n- Never skip the tests", "rule"),
    ("## Before committing\n\n```sh\nmake lint\n```", "fact"),
    ("不要提交密钥。", "rule"),
    ("- 2026-03-01: the disk filled up", "record"),
    ("- Fixed the login crash", "record"),
    ("## Recent changes\n\n### Architecture\n\n- The cache is Redis", "record"),
    ("## Next steps\n\n- Add a cache", "plan"),
    ("TODO: move to Postgres", "plan"),
]


def test_roles(vault):
    for number, (text, _) in enumerate(ROLES):
        vault.write(f"n{number}.md", text + "\n")
    roles = {item["path"]: item["role"] for item in vault.items("list")}
    assert [(text, roles[f"n{number}.md"]) for number, (text, _) in enumerate(ROLES)] == ROLES
    assert len(vault.items("list", "--role", "plan")) == 2
    assert vault.texts("search", "--keyword", "--role", "plan", "cache") == ["Add a cache"]
    assert "fact, rule, record, plan" in vault.refuse("list", "--role", "order")


def test_standing_instructions_announce_plans_and_history_only_in_plain_words(vault):
    headings = ["Make targets", "Phase 1: Parse", "Quick fixes", "Next steps", "Recent changes"]
    text = "".join(f"## {heading}\n\n- The pool has 4 workers\n\n" for heading in headings)
    vault.write("CLAUDE.md", text)
    vault.write("work.md", text)

    def roles(path):
        return [item["role"] for item in vault.items("list", "--path", path)]

    assert roles("CLAUDE.md") == ["fact", "fact", "fact", "plan", "record"]
    assert roles("work.md") == ["plan", "plan", "record", "plan", "record"]


def test_a_stamp_overrides_a_rule_which_overrides_grammar(vault):
    assert claims(vault, "- Use port 80.\n- The API is up.\n")[0]["role"] == "rule"
    vault.run("config", "rules", "[{glob: ops.md, role: record}]")
    vault.run("stamp", "ops.md:1", "claimed", "--role", "fact")
    assert [item["role"] for item in vault.items("list")] == ["fact", "record"]
    assert "not a role" in vault.refuse("stamp", "ops.md:2", "claimed", "--role", "order")


def test_only_facts_fall_due(vault):
    claims(
        vault, "- Never push.\n- The API is up.\n- Fixed a crash\n- TODO: a cache\n", "CLAUDE.md"
    )
    assert [item["text"] for item in vault.items("list") if item["due_date"]] == ["The API is up."]


@pytest.mark.parametrize("body", ["- A is up.\n- B is up.\n", "A is up.\n\n```sh\nmake\n```\n"])
def test_not_a_claim_covers_a_whole_note_and_outlasts_edits(vault, body):
    vault.write("CLAUDE.md", body)
    vault.run("stamp", "CLAUDE.md", "not-a-claim")
    assert vault.read("CLAUDE.md") == body
    items = claims(vault, body + "\nC is up.\n", "CLAUDE.md")
    assert [(item["not_a_claim"], item["due_date"]) for item in items] == [(True, None)] * 3
    vault.run("stamp", f"CLAUDE.md:{items[2]['line']}", "claimed")
    assert [item["not_a_claim"] for item in vault.items("list")] == [True, True, False]


def test_a_command_is_stamped_in_the_ledger(vault):
    text = "A is up.\n\n```sh\nmake test\n```\n"
    vault.write("ops.md", text)
    stamped = vault.json("stamp", "ops.md:4", "inferred")["memory"]
    assert vault.read("ops.md") == text
    vault.write("ops.md", "# Ops\n\n" + text)
    assert (vault.show(stamped["id"])["line"], vault.show("ops.md:6")["verified"]) == (
        6,
        "inferred",
    )


@pytest.mark.parametrize("stamps", ["frontmatter", "ledger"])
@pytest.mark.parametrize("ref", ["ops.md", "ops.md:1"])
def test_identity_is_what_renders(vault, stamps, ref):
    vault.run("config", "stamps", stamps)
    vault.write("ops.md", "* The *main* port of a_b is 80 & up.\n\n|A|B|\n|-|-|\n|x|1|\n")
    stamped = vault.json("stamp", ref, "measured", "--evidence", "seen")["memory"]
    text = vault.read("ops.md").replace("* The *main* port", "- The _main_\n  **port**")
    text = text.replace("a_b is 80 &", "a\\_b is 80 &amp;").replace("|x|1|", "| x | 1 |")
    vault.write("ops.md", text)
    assert vault.show(stamped["id"])["counts_as"] == "measured"
    vault.write("ops.md", text.replace("is 80", "is ~~80~~"))
    assert vault.items("list")[0]["counts_as"] == "claimed"


def test_marks_within_names_are_part_of_the_words(vault):
    vault.add("The entry is __init__.py now.")
    assert not vault.json("add", "The entry is init.py now.")["confirmed"]
    assert vault.json("add", "The **entry** is init.py now.")["confirmed"]


@pytest.mark.parametrize(
    "lines",
    [
        "\n  verified: measured\n  verified_date: {day}\n  evidence: ss -ltn: 80",
        "\n  - **Evidence:** ss -ltn: 80\n  - Verified: Measured\n  - Verified-Date: [[{day}]]",
        '\n\n  verified: measured\n  verified_date: {day}\n  evidence: "ss -ltn: 80"',
    ],
)
def test_a_stamp_typed_as_lines_is_read_and_renewed_there(vault, lines):
    day = vault.now[:10]
    first, second = claims(vault, f"- A is on 80.{lines.format(day=day)}\n- B is up.\n")
    assert (first["text"], first["counts_as"]) == ("A is on 80.", "measured")
    assert (first["evidence"], second["verified"]) == ("ss -ltn: 80", None)
    vault.run("stamp", "ops.md:1", "measured", "--evidence", "netstat")
    assert vault.read("ops.md").lower().count("evidence") == 1
    assert vault.show("ops.md:1")["evidence"] == "netstat"
    vault.write("ops.md", vault.read("ops.md").replace("on 80", "on 90"))
    assert vault.show("ops.md:1")["counts_as"] == "claimed"


HEADERS = [
    ("2026-06-20", "\n- relay\n- [[Log]]", "2026-06-20", "relay; [[Log]]"),
    ("'[[2026-06-20]]'", "{command: ss, saw: [80]}", "2026-06-20", "command: ss; saw: 80"),
    ("[[Daily/2026-06-20|then]]", "[[Log]]", "2026-06-20", "[[Log]]"),
    ("[[Jun 20th, 2026]]", "x", "2026-06-20", "x"),
    ("2026-06", "x", "2026-06-01", "x"),
    ("June 2026", "x", "2026-06-01", "x"),
]


def test_headers_as_people_type_them(vault):
    for number, (date, evidence, *_) in enumerate(HEADERS):
        header = f"verified: measured\nverified_date: {date}\nevidence: {evidence}"
        vault.write(f"{number}.md", f"---\n{header}\nvalid_until: 2028-02\n---\nBox {number}.\n")
    assert [
        (item["verified_date"], item["evidence"], item["counts_as"], item["valid_until"])
        for item in vault.items("list")
    ] == [(day, evidence, "measured", "2028-02-29") for *_, day, evidence in HEADERS]
    vault.run("stamp", "0.md", "measured", "--evidence", "ss")
    assert "relay" not in vault.read("0.md")


@pytest.mark.parametrize(
    ("date", "cause"), [("'[[03/04/2026]]'", "ambiguous"), ("[2026-06-01, 2026-06-20]", "date")]
)
def test_an_ambiguous_date_is_named(vault, date, cause):
    vault.write("a.md", f"---\nverified: measured\nverified_date: {date}\nevidence: x\n---\nUp.\n")
    assert vault.show("a.md")["counts_as"] == "claimed"
    assert cause in vault.run("lint", code=None).stdout


def test_an_encoding_is_declared_and_never_guessed(vault):
    vault.write("ru/db.md", "- База в Москве.\n- Порт 80.\n".encode("cp1251"))
    result = vault.run("list")
    assert result.stdout == ""
    assert "ru/db.md: line 1 is not UTF-8" in result.stderr and "encoding:" in result.stderr

    vault.run("config", "rules", "[{glob: '*.md', encoding: windows-1251}]")
    assert vault.texts("list") == ["База в Москве.", "Порт 80."]
    tombstone = vault.json("supersede", "ru/db.md:2", "Порт 90.")["tombstone"]
    assert "Порт 90.".encode("cp1251") in (vault.path / "ru/db.md").read_bytes()
    assert vault.show(tombstone["id"])["text"] == "Порт 80."
    assert vault.show(vault.add("端口是八十。")["id"])["text"] == "端口是八十。"

    vault.run("config", "rules", "[{glob: ru/, encoding: koi8-r}]")
    assert vault.texts("list", "ru")[0] == "База в Москве.".encode("cp1251").decode("koi8-r")
    assert "encoding" in vault.refuse("config", "rules", "[{glob: ru/, encoding: klingon}]")
