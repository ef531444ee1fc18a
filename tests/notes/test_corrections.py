"""`supersede` and `retract` change one claim, and no other claim's text, context or rendering."""

import random
import re
import subprocess
from html.parser import HTMLParser

import pytest
from conftest import THOROUGH

TOKEN = re.compile(r"[a-z]\d+z")
MARK = re.compile(r"^(?:</?[a-z_]+>|!!! .*?)(?=\r?$)", re.MULTILINE)


class Page:
    """Writes a note in which each claim has one token of its own."""

    def __init__(self, seed):
        self.random = random.Random(seed)
        self.count = 0
        self.children = {}  # a token to those that stand under it

    def token(self):
        self.count += 1
        return f"w{self.count}z"

    def items(self, margin, depth, above):
        marker = self.random.choice(["-", "*", "1."])
        lines = []
        for number in range(1, self.random.randint(2, 4)):
            token, own = self.token(), marker.replace("1", str(number))
            for parent in above:
                self.children.setdefault(parent, set()).add(token)
            inner = margin + " " * (len(own) + 1)
            lines.append(f"{margin}{own} Service {token} is *small*")
            if self.random.random() < 0.3:
                lines.append(f"{inner}and was wrapped here")
            if depth < 2 and self.random.random() < 0.4:
                lines += self.items(inner, depth + 1, [*above, token])
        return lines

    def some(self, form):
        return [form.format(self.token()) for _ in range(self.random.randint(1, 4))]

    def enclosed(self, lines):
        tag = self.random.choice(["rules", "forbidden", "never_do", None])
        if tag:
            return [f"<{tag}>", *lines, f"</{tag}>"]
        return ['!!! warning "Never do this"', *("    " + line for line in lines)]

    def block(self):
        forms = {
            "list": lambda: self.items("", 0, []),
            "quoted list": lambda: ["> " + line for line in self.items("", 1, [])],
            "table": lambda: ["| Name | Port |", "|---|---|", *self.some("| {} | 80 |")],
            "fields": lambda: self.some("**Host:** {}"),
            "plain fields": lambda: self.some("Host: {}"),
            "sentences": lambda: self.some("The box {} is in Oslo."),
            "wrapped": lambda: [f"The box {self.token()} stands in a", "cellar in Oslo."],
            "shell": lambda: ["```sh", "# Build", *self.some("make {}  # quick"), "```"],
            "settings": lambda: ["```env", *self.some("HOST={}"), "```"],
            "tree": lambda: ["```", "src/", *self.some("├── {}.c"), "└── main.c", "```"],
        }
        name = self.random.choice(sorted(forms))
        lines = forms[name]()
        if self.random.random() < 0.4:
            lines = self.enclosed(lines)
        if self.random.random() < 0.4:
            lines = [self.random.choice(["Never touch these:", "**Staging**"]), "", *lines]
        if self.random.random() < 0.3:
            lines = [f"## Part {self.random.choice('ABCDEF')}", "", *lines]
        return "\n".join(lines)

    def text(self):
        return "\n\n".join(self.block() for _ in range(6)) + "\n"


class Places(HTMLParser):
    """For each token, the elements around it and the rendered line or row that holds it."""

    def __init__(self, markdown):
        super().__init__()
        self.open, self.found = [], {}
        command = ["cmark-gfm", "-e", "table"]
        html = subprocess.run(command, input=markdown, capture_output=True, text=True).stdout
        self.feed(re.sub(r"\s*<!--.*?-->", "", html))

    def handle_starttag(self, tag, attributes):
        if tag != "br":
            self.open.append(tag)

    def handle_endtag(self, tag):
        if tag != "br":
            assert self.open.pop() == tag

    def handle_data(self, data):
        for line in data.splitlines():
            for token in TOKEN.findall(line):
                # Whether a list is tight, and which entry ends a branch, are not the claim's.
                around = [tag for tag in self.open if tag != "p"]
                self.found[token] = (around, line.strip().replace("└", "├"))


def as_meant(markdown):
    """The note with a rule for each tag and admonition, and the latter's body at the margin."""
    lines, is_indented = [], False
    for line in markdown.splitlines():
        is_indented &= not line or line.startswith("    ")
        lines.append("\n***\n" if MARK.match(line) else line[4 * is_indented :])
        is_indented |= line.startswith("!!!")
    return "\n".join(lines)


def state(vault, name):
    places = Places(as_meant(vault.read(name))).found
    claims = {}
    for claim in vault.items("list", name):
        for token in TOKEN.findall(claim["text"]):
            assert token not in claims
            claims[token] = (claim, (claim["text"], claim["context"], places[token]))
    return claims


@pytest.mark.parametrize("seed", range(200 if THOROUGH else 8))
def test_no_other_claim_changes(vault, seed):
    page = Page(seed)
    name = ["CLAUDE.md", "notes.md", "AGENTS.md"][seed % 3]
    newline = "\r\n" if seed % 4 == 3 else "\n"
    vault.run("config", "commit", "never")
    vault.write(name, page.text().replace("\n", newline))
    before = state(vault, name)
    assert len(before) == page.count
    marks = MARK.findall(vault.read(name))

    for token in page.random.sample(sorted(before), 6):
        claim = before.pop(token)[0]
        ref, new = f"{name}:{claim['line']}", token.replace("w", "n")
        text = claim["text"].replace(token, new)
        if claim["text"].startswith(("**Host", "The box")) and page.random.random() < 0.4:
            text = f"now just {new}"
        is_retracted = page.random.random() < 0.6
        vault.run(*(["retract", ref] if is_retracted else ["supersede", ref, text]))

        after = state(vault, name)
        assert MARK.findall(vault.read(name)) == marks
        assert set(after) == set(before) | (set() if is_retracted else {new})
        for other, (was, reading) in before.items():
            if other.replace("n", "w") in page.children.get(token, ()):
                assert after[other][0]["text"] == was["text"]
            else:
                assert after[other][1] == reading, vault.read(name)
        if not is_retracted:
            assert (after[new][0]["text"], after[new][0]["context"]) == (text, claim["context"])
        before = after
    assert name == "notes.md" or "Retracted" not in vault.read(name)
    assert newline == "\n" or "\n" not in vault.read(name).replace("\r\n", "")


def without_stamps(text):
    return re.sub(r" <!-- doxa \{.*?-->", "", text)


@pytest.mark.parametrize(
    ("before", "line", "after"),
    [
        (
            "- A is up.\n- B is up.\n  - C is up.\n- D is up.\n",
            2,
            "- A is up.\n- C is up.\n- D is up.\n",
        ),
        (
            "1. A is up.\n   - B is up.\n     - C is up.\n2. D is up.\n",
            1,
            "1. B is up.\n   - C is up.\n2. D is up.\n",
        ),
        ("A is up.\n\nB is up.\n\nC is up.\n", 3, "A is up.\n\nC is up.\n"),
        ("- **OS:** Debian\n  **RAM:** 8 GB\n", 1, "- **RAM:** 8 GB\n"),
        ("| A | B |\n|---|---|\n| x | 1 |\n| y | 2 |\n", 3, "| A | B |\n|---|---|\n| y | 2 |\n"),
        (
            "```sh\n# Test\nmake test\n\n# Lint\nmake lint\n```\n",
            3,
            "```sh\n# Lint\nmake lint\n```\n",
        ),
        ("A is up.\n\n```sh\nmake \\\n  all\n```\n", 5, "A is up.\n"),
        (
            "```\nsrc/\n├── a/\n│   └── x.c\n└── b.c\n```\n",
            5,
            "```\nsrc/\n└── a/\n    └── x.c\n```\n",
        ),
        ("<rules>\n- A is up.\n</rules>\n", 2, "<rules>\n</rules>\n"),
        ("<rules>\n- A is up.\n- B is up.</rules>\n", 3, "<rules>\n- A is up.\n</rules>\n"),
        ("<rule>A is up.</rule>\n<rule>B is up.</rule>\n", 1, "<rule>B is up.</rule>\n"),
        ("A is up. %% Or\n\nnot. %%\n", 1, "%% Or\n\nnot. %%\n"),
        ("%% Or\n\nnot. %% A is up.\n", 3, "%% Or\n\nnot. %% \n"),
        ("- A is up.\n  verified: claimed\n- B is up.\n", 1, "- B is up.\n"),
    ],
)
def test_a_retraction_leaves_nothing_in_a_file_that_an_agent_loads(vault, before, line, after):
    vault.write("CLAUDE.md", before)
    tombstone = vault.json("retract", f"CLAUDE.md:{line}")["tombstone"]
    assert vault.read("CLAUDE.md") == after
    assert tombstone["origin"] == "CLAUDE.md"


@pytest.mark.parametrize(
    ("before", "line", "text", "after"),
    [
        (
            "> The API is\n> on port 80 of\n> the box.\n\nB is up.\n",
            1,
            "The API is on port 90 of the box.",
            "> The API is\n> on port 90 of\n> the box.\n\nB is up.\n",
        ),
        (
            "```sh\n$ make old     # all\n```\n",
            2,
            "$ make new # all",
            "```sh\n$ make new     # all\n```\n",
        ),
        ("<rule>A is up.</rule>\nB1\n", 1, "A is down.", "<rule>A is down.</rule>\nB1\n"),
        ("<c>\nA is up.</c>\nB1\n", 2, "A is down.", "<c>\nA is down.</c>\nB1\n"),
        ("A is up. %% Why? %%\nB is up.\n", 1, "A is down.", "A is down. %% Why? %%\nB is up.\n"),
        ("```sh\nmake \\\n  PORT=80\n```\n", 2, "make PORT=90", "```sh\nmake \\\n  PORT=90\n```\n"),
        (
            "```\nsrc/\n└── a.c   # main\n```\n",
            3,
            "└── b.c # main",
            "```\nsrc/\n└── b.c   # main\n```\n",
        ),
        (
            "- It has 8 GB.\n  id:: 64f1\n- B is up.\n",
            1,
            "It has 16 GB.",
            "- It has 16 GB.\n  id:: 64f1\n- B is up.\n",
        ),
        (
            "- A is up. <!-- doxa ignore -->\n- B is up.\n",
            1,
            "A is down.",
            "- A is down. <!-- doxa ignore -->\n- B is up.\n",
        ),
        (
            "Never do these:\n\n- Push to main.\n",
            3,
            "Push to prod.",
            "Never do these:\n\n- Push to prod.\n",
        ),
        (
            "---\nname: a\ndescription: On 80\ntype: project\n---\nA is up.\n",
            3,
            "On 90",
            "---\nname: a\ndescription: On 90\ntype: project\n---\nA is up.\n",
        ),
    ],
)
def test_only_the_differing_bytes_are_replaced(vault, before, line, text, after):
    vault.write("ops.md", before)
    vault.run("supersede", f"ops.md:{line}", text)
    assert without_stamps(vault.read("ops.md")) == after


def test_a_retracted_row_keeps_its_cells_in_a_note_for_people(vault):
    vault.write("ops.md", "| A | B | C |\n|---|---|---|\n| x | 1 | 2 |\n| y | 3 | 4 |\n")
    vault.run("retract", "ops.md:3")
    assert re.fullmatch(r"\| \[Retracted\]\(\S+\) \| \| \|", vault.read("ops.md").split("\n")[2])


def test_what_would_change_a_neighbour_is_refused(vault):
    vault.write("CLAUDE.md", "```\nsrc/\n├── a.c\n└── b.c\n```\n")
    assert "retract those first" in vault.refuse("retract", "CLAUDE.md:2")
    assert "give one name" in vault.refuse("supersede", "CLAUDE.md:3", "It has moved away.")


def test_a_tombstone_keeps_the_context_and_the_role(vault):
    vault.write("CLAUDE.md", "# Production\n\n## Never\n\n- Push to main.\n- Drop tables.\n")
    tombstone = vault.json("retract", "CLAUDE.md:5")["tombstone"]
    assert (tombstone["context"], tombstone["role"]) == ("Production › Never", "rule")
