"""Stamping any claim changes only that stamp's bytes, and leaves the rendered page the same.

Adding words that the vault holds confirms them, so one batch stamps every claim. The page is
rendered by cmark-gfm, which doxa does not use, and the frontmatter is read by PyYAML.
"""

import json
import random
import re
import subprocess
import tarfile

import pytest
import yaml
from conftest import SANITIZED, THOROUGH

COMMENT = re.compile(r" <!-- doxa \{[^\n]*?\} -->")
STAMP_LINE = re.compile(r"^ *(doxa_id|verified|verified_date|evidence|words): [^\r\n]*\r?\n", re.M)
STAMP_FLOW = re.compile(
    r"(, )?doxa_id: \w+, verified: \w+, verified_date: [\d-]+, evidence: seen, words: \"?\w+\"?"
)
HEADER = re.compile(
    r"\A\ufeff?\s*?---[ \t]*\r?\n(.*?)^(?:---|\.\.\.)[ \t]*(?:\r?\n|\Z)", re.S | re.M
)


def without_stamps(text, original):
    text = STAMP_FLOW.sub("", STAMP_LINE.sub("", COMMENT.sub("", text)))
    if not HEADER.match(original):
        text = re.sub(r"\A(\ufeff?)---\r?\n---\r?\n", r"\1", text)
    return text


def page(text):
    command = ["cmark-gfm", "--unsafe", "-e", "table", "-e", "strikethrough", "-e", "tasklist"]
    body = HEADER.sub("", text).lstrip("\ufeff").encode()
    html = subprocess.run(command, input=body, capture_output=True, check=True).stdout.decode()
    return re.sub(r" ?<!-- doxa \{[^\n]*?\} -->", "", html)


def without_marks(text):
    return re.sub(r"[*_\\ ]|(?<=&)amp;", "", text)


def stamp_everything(folder):
    """Stamps each distinct claim, checks every note, and returns how many notes changed. Of a large
    vault's claims, only the long run takes all."""
    before = folder.snapshot()
    folder.run("init")
    folder.run("commit", "--allow-secrets")
    claims = folder.items("list")
    texts = sorted({claim["text"] for claim in claims if len(claim["text"].encode()) < 16000})
    if not THOROUGH:
        texts = texts[:: 1 + len(texts) // 2500]
    batch = "".join(json.dumps({"text": text}) + "\n" for text in texts)
    folder.run("add", "--batch", "-", "--measured", "--evidence", "seen", "--force", stdin=batch)

    stamped = folder.items("list")
    assert [(c["path"], c["text"]) for c in stamped] == [(c["path"], c["text"]) for c in claims]
    # Of the texts that render alike, one is stamped.
    measured = {c["text"] for c in stamped if c["counts_as"] == "measured"}
    assert set(map(without_marks, measured)) == set(map(without_marks, texts))
    after = folder.snapshot()
    changed = [name for name in before if after[name] != before[name]]
    for name in changed:
        old, new = before[name].decode(), after[name].decode()
        assert without_stamps(new, old) == old, name
        assert page(new) == page(old), name
    folder.assert_clean()
    return len(changed)


@pytest.mark.parametrize("name", ["kepano"] + ["foam", "dendron"] * (not SANITIZED))
def test_real_vaults(name, data, make_folder, tmp_path):
    with tarfile.open(data / "vaults" / f"{name}.tar.gz") as archive:
        archive.extractall(tmp_path)
    folder = make_folder(name)
    before = folder.snapshot()
    notes = [path for path in before if path.endswith(".md")]

    adopted = folder.json("init")
    assert (adopted["situation"], adopted["notes"]) == ("notes", len(notes))
    assert before.items() <= folder.snapshot().items()
    for path in random.Random(1).sample(notes, 12):
        title = path.rsplit("/", 1)[-1].removesuffix(".md")
        hits = folder.items("search", "--notes", "-n", len(notes), "--path", path, "--", title)
        assert path in [hit["path"] for hit in hits]
    assert stamp_everything(folder) > 5


def test_commonmark_examples(data, folder):
    examples = json.loads((data / "conformance" / "commonmark-examples.json").read_text())
    for example in examples:
        # Each example gets words of its own, and a second claim so that its stamps are inline.
        number = example["example"]
        text = re.sub(r"\b(foo|Foo|bar|aaa)\b", rf"\g<1>{number}", example["markdown"])
        folder.write(f"{number}.md", f"Example {number}.\n\n{text}")
    assert stamp_everything(folder) == len(examples)


def read_as_text(header):
    """PyYAML's reading with every scalar as text, or None where it has none."""
    try:
        return yaml.load(header, yaml.BaseLoader)
    except (yaml.YAMLError, TypeError):
        return None


def test_yaml_suite_as_frontmatter(data, folder):
    """Each case is stamped with all else as it was, or is left untouched with the cause named."""
    lines = (data / "conformance" / "yaml-test-suite.jsonl").read_text().split("\n")
    notes = {}
    for number, line in enumerate(filter(None, lines)):
        header = re.sub(r"\A--- *\n", "", json.loads(line)["yaml"]).removesuffix("\n")
        notes[f"{number}.md"] = f"---\n{header}\n---\n\nCase {number} holds.\n"
        folder.write(f"{number}.md", notes[f"{number}.md"])
    assert len(notes) == 402
    folder.run("init")
    batch = "".join(json.dumps({"text": f"Case {n} holds."}) + "\n" for n in range(len(notes)))
    added = folder.run("add", "--batch", "-", "--measured", "--evidence", "seen", stdin=batch)

    measured = [item["path"] for item in folder.items("list") if item["counts_as"] == "measured"]
    assert sorted(measured) == sorted(notes)
    untouched = 0
    for name, old in notes.items():
        new = folder.read(name)
        if new == old:
            untouched += 1
            assert re.search(
                rf" {name}:\d+: .+ \(.+\), so the stamp is kept in the ledger", added.stderr
            ), old
            continue
        assert without_stamps(new, old) == old
        before = read_as_text(HEADER.match(old)[1])
        if isinstance(before, dict):
            assert before.items() <= read_as_text(HEADER.match(new)[1]).items()
    assert 100 < untouched < len(notes) - 100
    folder.assert_clean()


def generated_note(rng):
    def words():
        pieces = [
            "*it*",
            "`a|b`",
            "é",
            "数据",
            "[l](u)",
            "\\",
            "<b>",
            "**",
            "`",
            '<a href="',
            "[x",
            "🙂",
            "<!--",
        ]
        return f"w{rng.randrange(10**9)} " + " ".join(rng.choices(pieces, k=rng.randrange(4)))

    def block():
        return rng.choice([
            f"{words()}\n{words()}",
            f"{words()}  ",
            f"- {words()}\n  - {words()} ^id{rng.randrange(99)}\n\t{words()}",
            f"1) {words()}\n\n   {words()}",
            f"> {words()}\n{words()}",
            f"> [!tip] {words()}\n> - {words()}",
            f"| a | b |\n|---|:-:|\n| {words()} | {words()} |\n{words()} | x\n| {words()} ||",
            f"{words()}\n===",
            f"```\n{words()}\n```",
            f"[ref]: /url\n{words()}",
            f"- [ ] {words()}\n- {words()} <!-- importance: 7 -->",
        ])  # fmt: skip

    header = rng.choice(
        ["", "---\n---\n", "\n--- \n# why\ntitle: é #1\ntags:\n- a\n-\n---\n", "---\na: @b\n---\n"]
    )
    text = header + "\n\n".join(block() for _ in range(rng.randint(1, 5))) + rng.choice(["", "\n"])
    return rng.choice(["", "\ufeff"]) + text.replace("\n", rng.choice(["\n", "\r\n"]))


def test_generated_notes(folder):
    rng = random.Random(2026)
    for number in range(300):
        folder.write(f"{number}.md", generated_note(rng))
    assert stamp_everything(folder) > 150


@pytest.mark.parametrize(
    "evidence", ["yes", "null", "12", "a: b # c", "--> `x` | <b>", '\\d "q" \x1b \x85 é']
)
def test_a_value_stays_text(evidence, vault):
    vault.write("two.md", "| a |\n|---|\n| One |\n| Two |\n")
    own = vault.add("A note of its own.", "--measured", "--evidence", evidence)
    row = vault.json("stamp", "two.md:3", "measured", "--evidence", evidence)["memory"]

    assert own["evidence"] == row["evidence"] == evidence
    assert yaml.safe_load(HEADER.match(vault.read(own["path"]))[1])["evidence"] == evidence
    comment = COMMENT.search(vault.read("two.md"))[0][len(" <!-- doxa ") : -len(" -->")]
    assert yaml.safe_load(comment)["evidence"] == evidence
    assert not re.search(r"--|[|`<>]", comment)


@pytest.mark.parametrize("encoding", ["utf-16", "utf-16-be", "cp1252", "utf-8-sig"])
def test_a_note_keeps_its_encoding_and_mode(encoding, vault):
    path = vault.write("café.md", "Le café ouvre à 7h.\r\n\r\nIl ferme tôt.\r\n".encode(encoding))
    path.chmod(0o640)
    if encoding in ("utf-16-be", "cp1252"):
        vault.run(
            "config", "rules", f"[{{glob: café.md, encoding: {encoding.replace('-be', 'be')}}}]"
        )
    assert vault.json("stamp", "café.md:1", "claimed")["memory"]["text"] == "Le café ouvre à 7h."
    assert (
        COMMENT.sub("", path.read_bytes().decode(encoding))
        == "Le café ouvre à 7h.\r\n\r\nIl ferme tôt.\r\n"
    )
    assert "<!-- doxa" in path.read_bytes().decode(encoding)
    assert path.stat().st_mode & 0o777 == 0o640
