"""What `doxa report` costs to write, beside `doxa list --json`, and to open in Chromium."""

import json
import shutil
import statistics
from datetime import date, timedelta
from pathlib import Path
from typing import Any

from .harness import Bench, Cost, Phrases, interleave, need_module, need_program, table

NOTES, CLAIMS, ROUNDS = 10_000, 12, 3
TODAY = date(2026, 7, 1)
FIRST_COMMIT = 1_720_000_000

# Milliseconds from going to an address until its page has been drawn. A first visit counts from the
# start of loading.
DRAWN = """
const [address, done] = arguments, main = document.querySelector("main");
const start = address ? performance.now() : 0;
const finish = () => requestAnimationFrame(() => done(performance.now() - start));
if (!address && main.ariaBusy === "false") finish();
new MutationObserver(() => main.ariaBusy === "false" && finish()).observe(main, {attributes: true});
if (address) location.hash = address;
"""


def add_over_a_year(bench: Bench, vault: Path, count: int) -> None:
    """Each in a note of its own, and every second one measured."""
    phrase, seen = Phrases(3), {"verified": "measured", "evidence": "seen"}
    for months in range(12, 0, -1):
        share = range(months - 1, count, 12)
        lines = ({"text": f"{phrase(9)}.", **(seen if n % 24 < 12 else {})} for n in share)
        text = "".join(json.dumps(line) + "\n" for line in lines)
        now = str(TODAY - timedelta(30 * months))
        bench.ask(vault, "add", "--batch", "-", text=text, DOXA_NOW=now, **bench.without_model)


def written_by_hand(bench: Bench) -> Path:
    """Ten notes in a commit, and 900 commits over two years."""
    vault = bench.work / "report-by-hand"
    if vault.exists():
        return vault
    phrase, stream = Phrases(4), []
    for number in range(NOTES * 9 // 10):
        if number % 10 == 0:
            who = f"bench <bench@example.org> {FIRST_COMMIT + number * 6900} +0000"
            stream.append(f"commit refs/heads/main\ncommitter {who}\ndata 5\nNotes\n")
        text = f"# {phrase(3)}\n\n" + "".join(f"- {phrase(14)}.\n" for _ in range(CLAIMS))
        stream.append(f"M 644 inline {number % 100}/{number}.md\ndata {len(text)}\n{text}\n")
    vault.mkdir(parents=True)
    bench.output(vault, ["git", "init", "--quiet", "--initial-branch", "main"])
    bench.output(vault, ["git", "fast-import", "--quiet"], "".join(stream))
    bench.output(vault, ["git", "reset", "--quiet", "--hard"])
    bench.ask(vault, "init", DOXA_NOW=str(TODAY), **bench.without_model)
    add_over_a_year(bench, vault, NOTES // 10)
    return vault


def all_recorded(bench: Bench) -> Path:
    vault = bench.work / "report-recorded"
    if not vault.exists():
        vault.mkdir(parents=True)
        bench.ask(vault, "init", **bench.without_model)
        add_over_a_year(bench, vault, NOTES)
    return vault


def writing(bench: Bench, vault: Path) -> tuple[str, list[object]]:
    """With the conflicts already found, as the daily job leaves them."""
    env = {"DOXA_NOW": str(TODAY), **bench.without_model}
    written = bench.ask(vault, "report", **env)
    out = bench.work / "report"

    def afresh(_: int) -> Cost:
        shutil.rmtree(out, ignore_errors=True)
        return bench.cost(vault, [bench.doxa, "report", "--out", out], **env)

    report, listing = interleave(
        ROUNDS, afresh, lambda _: bench.cost(vault, [bench.doxa, "list", "--json"], **env)
    )
    return written["url"], [
        f"{bench.ask(vault, 'status', **env)['claims']:,}",
        f"{written['files']} files, {written['bytes'] / 2**20:.1f} MiB",
        f"{report.cpu_seconds:.2f} s",
        f"{listing.cpu_seconds:.2f} s",
        f"{report.cpu_seconds / listing.cpu_seconds:.2f}",
    ]


def opening(browser: Any, url: str) -> list[str]:
    def visit() -> list[float]:
        browser.get("about:blank")
        browser.get(url)
        overview = browser.execute_async_script(DRAWN, "")
        link = browser.execute_script("return main.querySelector('a.row').getAttribute('href')")
        steps = [link, "#/beliefs?q=ba", "#/beliefs?q=bak"]
        return [overview, *(browser.execute_async_script(DRAWN, step) for step in steps)]

    visits = [visit() for _ in range(ROUNDS)]
    return [f"{statistics.median(times):,.0f} ms" for times in zip(*visits, strict=True)]


def write_and_open(bench: Bench) -> None:
    vaults = {"A tenth recorded": written_by_hand(bench), "All recorded": all_recorded(bench)}
    written = {name: writing(bench, vault) for name, vault in vaults.items()}
    table(
        [f"{NOTES:,} notes", "Claims", "Report", "`report`", "`list --json`", "Ratio"],
        *([name, *figures] for name, (_, figures) in written.items()),
    )
    print()
    webdriver = need_module("selenium.webdriver")
    options = webdriver.ChromeOptions()
    options.binary_location = need_program("chromium")
    for argument in "--headless=new", "--no-sandbox", "--disable-gpu":
        options.add_argument(argument)
    with webdriver.Chrome(
        options, webdriver.ChromeService(need_program("chromedriver"))
    ) as browser:
        table(
            ["In Chromium", "The overview", "A belief", "A first search", "The next"],
            *([name, *opening(browser, url)] for name, (url, _) in written.items()),
        )
