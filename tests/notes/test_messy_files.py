"""Each reader of users' files gives the clean file's result for the file as people save it."""

import json
import re
import shutil
import subprocess
from pathlib import Path

import pytest

# name: the encoding, what ends each line, and what ends the last.
SAVED = {
    "bom": ("utf-8-sig", "\n", "\n"),
    "crlf": ("utf-8", "\r\n", "\r\n"),
    "cr": ("utf-8", "\r", "\r"),
    "utf-16": ("utf-16", "\r\n", "\r\n"),
    "trailing-space": ("utf-8", " \n", " \n\n\n"),
    "trailing-tab": ("utf-8", "\t\n", "\t\n"),
    "unended": ("utf-8", "\n", ""),
}
# These need a rule that names them.
UNMARKED = {
    "utf-16be": ("utf-16-be", "\n", "\n"),
    "windows-1252": ("cp1252", "\r\n", "\r\n"),
}
DATES = [
    "2026/07/01",
    "2026.7.1",
    "20260701",
    "01.07.2026",
    "1 July 2026",
    "1st of July, 2026",
    "01-JUL-2026",
    "July 1, 2026",
    "Wednesday, July 1, 2026 at 9:30 AM",
    "2026-07-01 09:30",
    "2026-07-01T09:30:00.123+02:00",
    "2026-06-30 11:30\u202fPM -0500",
    "Wed, 01 Jul 2026 09:30:00 GMT",
    "Wed Jul  1 09:30:00 UTC 2026",
    "Wed Jul 1 09:30:00 2026 +0200",
    "1782898200",
]
AMBIGUOUS = "03/04/2026"
# In Windows-1252, ß and É before a closing quote happen to be valid UTF-8.
WORDS = "The café is „groß“ and “FERMÉ”."


def saved(text, way):
    encoding, newline, last = (SAVED | UNMARKED)[way]
    return (text.removesuffix("\n").replace("\n", newline) + last).encode(encoding)


def curled(text):
    return re.sub(r"'([^'\n]*)'", r"‘\1’", re.sub(r'"([^"\n]*)"', r"“\1”", text))


def typed(text):
    """The YAML or JSON as people type it, by the name of each habit."""
    return {
        "capitals": re.sub(
            r"(?<![\w/-])(verified|measured|class|infrastructure|load_bearing|commit|never|glob|text|file"
            r"|equals|half_lives|ingest|user|verified_date)\b",
            lambda word: word[0].title(),
            text,
        ),
        "dashes": re.sub(r"(verified|load|half)_", r"\1-", text),
        "yes": text.replace("true", '"yes"'),
        "True": text.replace("true", '"True"'),
        "tabs": re.sub(r"(?m)^(?:  )+", lambda run: "\t" * (len(run[0]) // 2), text),
        "tab-after-colon": re.sub(r'(?<=[a-z"]): (?!\(|twice|8443)', ":\t", text),
        "curly-quotes": curled(text),
    }


def variants(text, dated=False):
    """Each way to save and to type the text that changes it, as bytes."""
    made = {way: saved(text, way) for way in SAVED}
    made |= {habit: result.encode() for habit, result in typed(text).items()}
    if dated:
        made |= {date: text.replace("2026-07-01", date).encode() for date in DATES}
    return {name: content for name, content in made.items() if content != text.encode()}


def without(keys, items):
    return [{key: value for key, value in item.items() if key not in keys} for item in items]


FRONTMATTER = f"""---
metadata:
  verified: measured
  verified_date: "2026-07-01"
  evidence: "seen: twice"
  class: infrastructure
  load_bearing: true
  check: {{file: "api.yaml", capture: 'port: (\\d+)', equals: "8443"}}
---
{WORDS}
"""
COMMENT = f"""# Hours
- {WORDS} <!-- doxa {{verified: measured, verified_date: "2026-07-01", evidence: "seen", \
class: infrastructure, load_bearing: true, check: {{file: "api.yaml", equals: "port: 8443"}}}} -->
"""


@pytest.mark.parametrize("note", [FRONTMATTER, COMMENT], ids=["frontmatter", "comment"])
def test_notes(note, vault):
    made = {
        "clean": note.encode(),
        "two-boms": f"\ufeff\ufeff{note}".encode(),
        **variants(note, dated=True),
        **{way: saved(note, way) for way in UNMARKED},
    }
    names = {f"{number:02}.MD": name for number, name in enumerate(made)}
    rules = [{"glob": path, "encoding": name} for path, name in names.items() if name in UNMARKED]
    vault.run("config", "rules", json.dumps(rules))
    vault.write("api.yaml", "port: 8443\n")
    for path, name in names.items():
        vault.write(path, made[name])

    clean, *others = vault.items("list")
    assert (clean["text"], clean["counts_as"]) == (WORDS, "measured")
    assert (clean["class"], clean["due_date"]) == ("infrastructure", "2026-07-15")
    assert len(others) == len(made) - 1
    for memory in others:
        assert without({"path"}, [memory]) == without({"path"}, [clean]), names[memory["path"]]
    assert vault.items("lint") == []

    vault.now = "2026-07-20"
    assert [item["outcome"] for item in vault.items("check")] == ["pass"] * len(made)
    for path, name in names.items():
        if name in SAVED | UNMARKED:
            stamped = vault.json("stamp", path, "measured", "--evidence", "again")["memory"]
            assert (stamped["text"], stamped["verified_date"]) == (WORDS, "2026-07-20")
            assert_still_saved(name, (vault.path / path).read_bytes(), made[name], "2026-07-20")


def assert_still_saved(way, content, before, new_text):
    encoding, newline, _ = (SAVED | UNMARKED)[way]
    text = content.decode(encoding)
    assert content[:3] == before[:3], way
    assert new_text in text and "é" in text, way
    assert set(re.findall("\r\n|\r|\n", text)) == {newline.lstrip(" \t")}, way


def test_what_an_encoding_cannot_hold_is_refused(vault):
    vault.write("a.md", saved(f"{WORDS}\n", "windows-1252"))
    vault.run("config", "rules", "[{glob: a.md, encoding: windows-1252}]")
    assert "save the file as UTF-8" in vault.refuse("add", "--to", "a.md", "It is in 北京.")


@pytest.mark.parametrize("way", UNMARKED)
def test_an_encoding_that_nothing_declares_is_named(way, vault):
    assert "UTF-8" in vault.refuse("add", "--batch", vault.write("../batch", saved(BATCH, way)))
    vault.write(".doxa/config.yaml", saved(SETTINGS, way))
    assert "config.yaml" in vault.refuse("list") and "UTF-8" in vault.refuse("list")


SETTINGS = """# Café
format: 2
commit: "never"
exclude: ["drafts/"]
half_lives:
  infrastructure: 10
rules:
  - glob: "hosts/"
    class: infrastructure
    load_bearing: true
"""


def test_the_vaults_settings(vault):
    stamp = "---\nverified: measured\nverified_date: 2026-07-01\nevidence: seen\n---\n"
    vault.write("hosts/a.md", f"{stamp}One.\n")
    vault.write("drafts/b.md", "Two.\n")
    for name, content in variants(SETTINGS).items():
        path = vault.write(".doxa/config.yaml", content)
        (memory,) = [item for item in vault.items("list") if item["text"] in ("One.", "Two.")]
        assert (memory["load_bearing"], memory["due_date"]) == (True, "2026-07-11"), name

        assert vault.json("config", "half_lives.project", "45")["commit"] is None, name
        half_lives = vault.json("config")["vault"]["half_lives"]
        assert (half_lives["infrastructure"], half_lives["project"]) == (10, 45), name
        if name in SAVED:
            assert_still_saved(name, path.read_bytes(), content, "project: 45")


MACHINE = """# Café
ingest:
  user: "Renée"
vaults:
  "FOLDER":
    ingest:
      user: "Zoé"
"""


def test_the_machines_settings(vault, folder):
    folder.run("init")
    path = Path(vault.env["XDG_CONFIG_HOME"]) / "doxa/config.yaml"
    for name, content in variants(MACHINE.replace("FOLDER", str(folder.path))).items():
        vault.write(path, content)
        vault.run("config", "ingest.interval", "9m")
        for where, user in (vault, "Renée"), (folder, "Zoé"):
            assert where.json("config")["machine"]["ingest"] == {"user": user, "interval": "9m"}, (
                name
            )
        if name in SAVED:
            assert_still_saved(name, path.read_bytes(), content, '"9m"')


BATCH = """{"text": "The café opens at 7.", "verified": "measured", "verified_date": "2026-07-01", \
"evidence": "seen", "class": "infrastructure", "load_bearing": true}
{"text": "The door is blue.", "valid_from": "2026-07-01"}
"""


def test_batches(vault):
    def read(content):
        return vault.items("add", "--dry-run", "--batch", vault.write("../batch", content))

    vault.now = "2026-07-05"
    clean = read(BATCH)
    assert (clean[0]["due_date"], clean[1]["valid_from"]) == ("2026-07-15", "2026-07-01")
    for name, content in variants(BATCH, dated=True).items():
        assert read(content) == clean, name


SAID = ["I don't think the café is open.", "You want a bigger menu."]
TURNS = [
    {"role": role, "timestamp": "2026-07-01", "content": words}
    for role, words in zip(["Dana", "assistant"], SAID, strict=True)
]
TRANSCRIPTS = {
    "named": f"[2026-07-01] Dana: {SAID[0]}\n[2026-07-01] Assistant: {SAID[1]}\n",
    "lines": "".join(json.dumps(turn, ensure_ascii=False) + "\n" for turn in TURNS),
    "array": json.dumps(TURNS, indent=2, ensure_ascii=False) + "\n",
}


@pytest.mark.parametrize("form", TRANSCRIPTS)
def test_transcripts(form, vault):
    def read(content):
        items = vault.items("ingest", "--dry-run", vault.write("../chat", content))
        return [(item["holder"], item["text"], item["verified_date"]) for item in items]

    text = TRANSCRIPTS[form]
    made = variants(text, dated=True)
    # Programs write the JSON, and people the words in it.
    made["curly-quotes"] = text.replace("'", "’")
    made["no-break-spaces"] = re.sub(r"(?<=\w) (?=\w)|(?<=Dana:) ", "\u00a0", text)
    escape = "\x1b" if form == "named" else "\\u001b"
    made["colours"] = text.replace("You", f"{escape}[1;32mYou{escape}[0m")
    made["shouted"] = text.replace("Dana", "DANA").replace("ssistant", "SSISTANT")
    made["tab-after-colon"] = text.replace(": ", ":\t")
    vault.now = "2026-07-05"
    for name, content in {"clean": text, **made}.items():
        assert read(content) == [
            ("dana", "The café is not open.", "2026-07-01"),
            ("dana", "Dana wants a bigger menu.", "2026-07-01"),
        ], name


def test_ledgers(vault):
    memory_id = vault.add(WORDS, "--measured", "--evidence", "café")["id"]
    vault.run("evidence", memory_id, "--against", "--evidence", "The door is shut.")
    name = f".doxa/ledger/{memory_id[:2]}/{memory_id}.jsonl"
    text, clean = vault.read(name), vault.show(memory_id)
    assert clean["disputed"]

    first, second = text.splitlines(keepends=True)
    merged = saved(first, "windows-1252") + saved(second, "bom")
    for way, content in {
        "merged": merged,
        **{way: saved(text, way) for way in SAVED | UNMARKED},
    }.items():
        vault.write(name, content)
        assert vault.show(memory_id) == clean, way
        vault.run("evidence", memory_id, "--for", "--evidence", way)
        lines = [json.loads(line) for line in vault.read(name).splitlines() if line.strip()]
        assert lines[:2] == [json.loads(first), json.loads(second)] and len(lines) == 3, way


def test_what_cannot_be_read_as_meant_is_named(vault):
    assert "on each line" in vault.refuse("add", "--batch", "-", stdin=json.dumps(TURNS, indent=2))

    memory_id = vault.add(WORDS)["id"]
    name = f".doxa/ledger/{memory_id[:2]}/{memory_id}.jsonl"
    vault.write(name, vault.read(name).replace("T12:00:00Z", " 12:00"))
    assert f"{name}:1: a damaged entry" in vault.run("show", memory_id).stderr

    vault.write(".doxa/config.yaml", "half_lives:\n\tproject: 45\n  preference: 90\n")
    assert "config.yaml:2: found a tab" in vault.refuse("list")


@pytest.mark.parametrize("date", [AMBIGUOUS, "3-4-26", f"{AMBIGUOUS} 10:30"])
def test_an_ambiguous_date_is_named_wherever_it_is_given(date, vault):
    batch = json.dumps({"text": "One.", "verified_date": date})
    messages = [
        vault.refuse("add", "One.", "--valid-from", date),
        vault.refuse("add", "One.", "--valid-until", date),
        vault.refuse("add", "--batch", "-", stdin=batch),
        vault.refuse("list", "--as-of", date),
        vault.refuse("list", env={"DOXA_NOW": date}),
        vault.run("ingest", stdin=f"[{date}] Dana: I want tea.\n").stderr,
        vault.run("ingest", stdin=json.dumps({**TURNS[0], "timestamp": date})).stderr,
    ]
    for message in messages:
        assert f"'{date}' is ambiguous" in message


def test_an_ambiguous_date_in_a_note_fails_lint(vault):
    headers = [
        f"verified: claimed\nverified_date: {AMBIGUOUS}",
        f"valid_from: {AMBIGUOUS}",
        f"valid_until: {AMBIGUOUS}",
        f"verified: claimed\nretracted: {AMBIGUOUS}",
        f"verified: [{{by: a, at: {AMBIGUOUS}}}]",
    ]
    for number, header in enumerate(headers):
        vault.write(f"one-{number}.md", f"---\n{header}\n---\nOne.\n")
        vault.write(f"two-{number}.md", f"---\n{header}\n---\nOne.\n\nTwo.\n")
    vault.write("comment.md", f"One. <!-- doxa {{valid_until: {AMBIGUOUS}}} -->\n\nTwo.\n")
    named = [item["path"] for item in vault.items("lint", code=1) if "ambiguous" in item["message"]]
    assert named == sorted(path.name for path in vault.path.glob("[otc]*.md"))


def day_of_work(folder):
    """All that doxa prints and writes. Turkish has another lower-case I, German a decimal comma."""
    folder.now = "2026-07-01T23:30:00Z"
    folder.write(".doxa/config.yaml", "priors: {FACT: 0.6}\n")
    folder.write(
        "INDEX.MD", "---\nVERIFIED: CLAIMED\nVERIFIED_DATE: 1 APRIL 2026\n---\nIt is 1.5 GB.\n"
    )
    printed = [
        folder.run("--json", *arguments, stdin="[1 JULY 2026 23:00] IRIS: I LIKE TEA.\n").stdout
        for arguments in (
            ["init"],
            [
                "add",
                "ISTANBUL has 2.5 TB.",
                "--class",
                "INFRASTRUCTURE",
                "--valid-from",
                "2026/7/1",
            ],
            ["add", "Istanbul has 3.5 TB."],
            ["ingest"],
            ["decay"],
            ["search", "istanbul"],
            ["list", "--as-of", "2026-07-01"],
            ["conflicts"],
            ["log"],
        )
    ]
    return printed, folder.snapshot(), folder.git("rev-parse", "HEAD")


@pytest.mark.parametrize(
    ("name", "zone"),
    [("tr_TR.ISO-8859-9", "Pacific/Kiritimati"), ("de_DE.ISO-8859-1", "Pacific/Pago_Pago")],
)
def test_locale_and_time_zone_change_nothing(name, zone, make_folder, tmp_path):
    locale, charset = name.split(".")
    subprocess.run(["localedef", "-i", locale, "-f", charset, tmp_path / name], check=True)
    plain = make_folder("vault")
    expected = day_of_work(plain)
    shutil.rmtree(plain.path)

    abroad = make_folder("vault")
    abroad.env |= {"LOCPATH": str(tmp_path), "LC_ALL": name, "LANGUAGE": locale, "TZ": zone}
    shown = subprocess.run(
        ["date", "-d", "2026-07-01Z", "+%B %z"], env=abroad.env, capture_output=True
    )
    assert shown.stdout.decode().strip() in ("Temmuz +1400", "Juni -1100")
    assert day_of_work(abroad) == expected
