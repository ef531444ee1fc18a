"""What the tests of the report share: vaults to report on, and a reader of what it wrote."""

import functools
import json
import re
import shutil
import sys
from datetime import date
from pathlib import Path

from conftest import DOXA, PROJECT, Folder, isolated_environment

sys.dont_write_bytecode = True
sys.path.insert(0, str(PROJECT / "scripts" / "report"))
import shop  # noqa: E402

END = date(2026, 7, 1)
# Each would act, or end what holds it, if it were ever taken for markup or code.
MARKUP = [
    "Before <script>window.ran = 1</script> and after.",
    "Follow [this](javascript:window.ran=1) or <a href='javascript:window.ran=1'>that</a> now.",
    "Open [this page](data:text/html,hello) for more.",
    "See ![a picture](https://images.invalid/a.png) and <img src=x onerror=window.ran=1> here.",
    "It ends in </script><!--<script> and `</style>` and {{script}} too.",
    "Quotes like ');window.ran=1;// and \\' and \\u0027 and \" stay, as do &lt; and __proto__.",
]
ODD_NAME = "odd/<img src=x> #1 100%?&'`q\\:7.md"
SEPARATED = "One line\u2028and a second\u2029and a third \u202eturned."


class Site:
    """Reads a report as its page does."""

    def __init__(self, page):
        self.page = Path(page)
        html = self.page.read_text(encoding="utf-8")
        self.summary = json.loads(re.search(r'<script id="summary"[^>]*>(.*?)</script>', html)[1])

    def pile(self, name):
        values = []
        for part, first in self.summary["piles"][name]["parts"]:
            script = (self.page.parent / "doxa-parts" / part).read_text(encoding="utf-8")
            quoted = re.fullmatch(r"receivePart\('([^']*)'\)", script)[1]
            assert first == len(values)
            values += json.loads(quoted.replace("\\\\", "\\"))
        assert len(values) == self.summary["piles"][name]["count"]
        return values

    def claims(self):
        return [
            {**run["card"], "path": note["path"], "line": line, "text": text}
            for note in self.pile("notes")
            for run in note["runs"]
            for line, text, *_ in run["claims"]
        ]

    def assert_whole(self):
        for name in self.summary["piles"]:
            self.pile(name)


def report(vault, *flags):
    return Site(vault.json("report", *flags)["path"])


def files_in(folder):
    return {
        path.relative_to(folder): path.read_bytes() for path in folder.rglob("*") if path.is_file()
    }


@functools.cache
def made_shop(session_folder):
    environment = isolated_environment(session_folder / "report-home")
    return shop.build(DOXA, session_folder / "report-shop", environment, END)


def copy_shop(tmp_path_factory):
    made = made_shop(tmp_path_factory.getbasetemp())
    project = shutil.copytree(made.project, tmp_path_factory.mktemp("shop") / "shop")
    vault = Folder(project / "memory", made.env)
    vault.now = made.now
    return vault


def fill_with_markup(project, make_folder):
    """A vault with markup wherever a user's text can stand."""
    project.write("page.html", "<script>window.ran = 1</script>\n```\n")
    project.commit()
    vault = make_folder("project/<i>memory")
    vault.run("init")
    vault.write(ODD_NAME, f"# {MARKUP[0]}\n\n" + "".join(f"- {text}\n" for text in MARKUP))
    vault.write("separated.md", f"{SEPARATED}\n")
    vault.commit()
    told = ["--source", "<b>ops</b>", "--evidence", MARKUP[1], "--scope", '{"__proto__": "<i>"}']
    first = vault.add("The <script>x</script> pool has 4 workers.", "--measured", *told)["id"]
    vault.add("The <script>x</script> pool has 8 workers.", *told)
    vault.run("evidence", first, "--against", "--reason", MARKUP[3], "--excerpt", MARKUP[4])
    vault.run(
        "supersede", vault.add("It is <u>old</u>.")["id"], "It is new.", "--reason", MARKUP[0]
    )
    vault.run("mind", "add", "Buyer", "--relationship", MARKUP[3])
    vault.add(MARKUP[2], "--holder", "buyer")
    trial = vault.json("trial", "open", first)["trial"]
    vault.run("trial", "probe", trial, "grep", '{"pattern": "<script>window.ran = 1</script>"}')
    vault.run(
        "trial", "verdict", trial, json.dumps({"outcome": "inconclusive", "reason": MARKUP[3]})
    )
    return vault
