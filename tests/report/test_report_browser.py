"""Headless Chromium opens the report from disk, as a reader would."""

import json
import shutil

import pytest
from conftest import SANITIZED
from report_support import MARKUP, ODD_NAME, copy_shop, fill_with_markup, report
from selenium import webdriver
from selenium.webdriver import ActionChains, Keys
from selenium.webdriver.common.by import By
from selenium.webdriver.support.wait import WebDriverWait

CHROMIUM, DRIVER = shutil.which("chromium"), shutil.which("chromedriver")
pytestmark = [
    pytest.mark.skipif(not (CHROMIUM and DRIVER), reason="chromium or chromedriver is missing"),
    pytest.mark.skipif(SANITIZED, reason="the sanitizers do not reach into the browser"),
]
NOT_FOUND = "That is not in this report"

# Clicks each link that has not been followed yet, on whichever page it was found.
CRAWL = """
const done = arguments[0], main = document.querySelector("main"), pages = {};
const drawn = () => new Promise((resolve) => {
  const watcher = new MutationObserver(() => {
    if (main.ariaBusy === "false") { watcher.disconnect(); resolve(); }
  });
  watcher.observe(main, {attributes: true});
});
async function visit(address) {
  pages[address] = {
    title: main.querySelector("h1").textContent,
    text: main.textContent,
    tags: [...new Set([...main.querySelectorAll("*")].map((node) => node.localName))],
    overflows: document.documentElement.scrollWidth > document.documentElement.clientWidth,
    broken: /NaN/.test(main.innerHTML),
  };
  const links = () => [...document.querySelectorAll("a:not(#skip)")];
  for (const href of links().map((link) => link.getAttribute("href"))) {
    if (href in pages) continue;
    if (!href.startsWith("#/")) throw new Error(href);
    if (location.hash !== address) { location.hash = address; await drawn(); }
    links().find((link) => link.getAttribute("href") === href).click();
    await drawn();
    await visit(href);
  }
}
visit("#/").then(() => done(pages), (error) => done(String(error)));
"""

# The least contrast between any text and what lies behind it, as WCAG defines it.
CONTRAST = """
const parts = (colour) => colour.match(/[\\d.]+/g).map(Number);
const light = (colour) => parts(colour).slice(0, 3).map((c) => c / 255)
  .map((c) => (c <= 0.04045 ? c / 12.92 : ((c + 0.055) / 1.055) ** 2.4))
  .reduce((sum, c, i) => sum + c * [0.2126, 0.7152, 0.0722][i], 0.05);
const behind = (node) => {
  const colour = getComputedStyle(node).backgroundColor;
  return parts(colour)[3] === 0 ? behind(node.parentElement) : colour;
};
return Math.min(...[...document.body.querySelectorAll(":not(script, noscript)")]
  .filter((node) => [...node.childNodes].some((child) => child.data?.trim()))
  .map((node) => light(getComputedStyle(node).color) / light(behind(node)))
  .map((ratio) => Math.max(ratio, 1 / ratio)));
"""


class Reader:
    def __init__(self, driver):
        self.driver, self.run = driver, driver.execute_script

    def until(self, condition):
        WebDriverWait(self.driver, 60, 0.02).until(lambda _: condition())

    def reach(self, title):
        script = "return main.ariaBusy === 'false' && main.querySelector('h1').textContent"
        self.until(lambda: title in (self.run(script) or ""))

    def open(self, site, route="", width=1200):
        self.driver.get("about:blank")
        size = {"width": width, "height": 800, "deviceScaleFactor": 1, "mobile": False}
        self.driver.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", size)
        self.driver.get(f"{site.page.as_uri()}#/{route}")
        self.until(lambda: self.run("return document.querySelector('[aria-busy=false]')"))

    def prefer(self, scheme):
        features = [{"name": "prefers-color-scheme", "value": scheme}]
        self.driver.execute_cdp_cmd("Emulation.setEmulatedMedia", {"features": features})

    def press(self, *keys):
        ActionChains(self.driver).send_keys(*keys).perform()

    def texts(self, selector):
        script = "return [...document.querySelectorAll(arguments[0])].map((n) => n.textContent)"
        return self.run(script, selector)

    def focused(self):
        return self.run("return document.activeElement.id || document.activeElement.textContent")

    def search(self, query):
        self.driver.find_element(By.ID, "search").send_keys(Keys.CONTROL, "a", Keys.NULL, query)
        self.reach(f"“{query}”")
        return self.texts(".row .words")

    def crawl(self):
        pages = self.driver.execute_async_script(CRAWL)
        assert isinstance(pages, dict), pages
        for address, page in pages.items():
            assert page["title"] != NOT_FOUND, address
            assert not page["overflows"] and not page["broken"], address
            assert "undefined" not in page["text"] and "null" not in page["text"], address
        return pages

    def complaints(self):
        return [entry["message"] for entry in self.driver.get_log("browser")]

    def requests(self):
        events = [json.loads(e["message"])["message"] for e in self.driver.get_log("performance")]
        sent = [event for event in events if event["method"] == "Network.requestWillBeSent"]
        return [event["params"]["request"]["url"] for event in sent]


@pytest.fixture(scope="module")
def driver(tmp_path_factory):
    home = tmp_path_factory.mktemp("browser")
    options = webdriver.ChromeOptions()
    options.binary_location = CHROMIUM
    for argument in "headless=new", "no-sandbox", "disable-gpu", "disable-dev-shm-usage":
        options.add_argument(f"--{argument}")
    # No name resolves, so that not even a fault in the report could reach a host.
    # The crawl follows links faster than Chromium lets a page navigate.
    options.add_argument("--disable-ipc-flooding-protection")
    options.add_argument("--host-resolver-rules=MAP * ~NOTFOUND")
    options.set_capability("goog:loggingPrefs", {"browser": "ALL", "performance": "ALL"})
    options.add_experimental_option("perfLoggingPrefs", {"enablePage": False})
    service = webdriver.ChromeService(DRIVER, env={"HOME": str(home), "PATH": "/usr/bin:/bin"})
    with webdriver.Chrome(options, service) as started:
        started.set_script_timeout(110)
        started.get("about:blank")
        Reader(started).requests()
        yield started


@pytest.fixture
def reader(driver):
    """Every test also asserts a silent console, and that only files were asked for."""
    made = Reader(driver)
    made.prefer("light")
    yield made
    complaints, requests = made.complaints(), made.requests()
    assert complaints == []
    assert {url.split(":")[0] for url in requests} == {"file"}


@pytest.fixture(scope="module")
def shop(tmp_path_factory):
    return copy_shop(tmp_path_factory)


@pytest.fixture(scope="module")
def site(shop):
    return report(shop)


def test_every_link_leads_to_a_page_that_fits_a_phone(reader, site):
    reader.open(site, width=360)
    pages = reader.crawl()
    assert {claim["text"] for claim in site.claims()} <= {page["title"] for page in pages.values()}
    assert {address.split("/")[1].split("?")[0] for address in pages} == {
        "", "false", "beliefs", "belief", "note", "due", "conflicts", "graveyard", "minds", "mind",
        "trials", "trial",
    }  # fmt: skip


def test_the_figures_on_screen_are_those_of_the_commands(reader, shop, site):
    status, names = shop.json("status"), ["measured", "stale", "disputed", "due"]
    reader.open(site)
    assert reader.texts(".amount b") == [str(status[name]) for name in names]
    for number, name in enumerate(names):
        reader.open(site)
        reader.driver.find_elements(By.CLASS_NAME, "figure")[number].click()
        reader.reach("Due" if name == "due" else "Beliefs")
        assert len(reader.texts(".row")) == status[name]

    (peak,) = [claim["id"] for claim in site.claims() if "peaks" in claim["text"]]
    why = shop.json("why", peak)
    terms = ["confidence", "prior", "support", "diversity", "opposition"]
    reader.open(site, f"belief/{peak}")
    assert list(map(float, reader.texts(".term b"))) == [why["formula"][term] for term in terms]
    assert sorted(map(float, reader.texts(".strength b"))) == sorted(
        entry["strength"] for entry in why["entries"]
    )
    assert reader.texts(".entry .tag") == ["self-reported"] * 2
    assert len(reader.texts(".dot:not(.today)")) == len(shop.items("log", peak))

    reader.open(site, "belief/handbook%2Fon-call.md:5")
    assert reader.texts(".context") == ["under On call"]
    reader.open(site, "conflicts")
    assert reader.texts("mark") == ["not", "12 hours", "30 days"]


def test_the_keyboard_alone_is_enough(reader, site):
    reader.open(site)
    reader.press(Keys.TAB)
    assert reader.focused() == "skip"
    reader.press(Keys.ENTER, Keys.TAB)
    assert reader.focused().startswith("A backup job runs every night.")
    reader.press("/", "cookies")
    reader.reach("2 claims with “cookies”")
    reader.press(Keys.DOWN)
    reader.until(lambda: "12 hours" in reader.focused())
    reader.press(Keys.UP)
    assert reader.focused() == "search"
    reader.press(Keys.ENTER)
    reader.until(lambda: "12 hours" in reader.focused())
    reader.press(Keys.DOWN, Keys.ENTER)
    reader.reach("Session cookies expire after 30 days.")
    assert reader.focused() == "Session cookies expire after 30 days."

    reader.press(Keys.TAB)
    assert reader.texts(".readout")[0].endswith("now")
    reader.press(Keys.RIGHT)
    assert reader.texts(".readout")[0].endswith("if nothing is added")
    reader.driver.back()
    reader.reach("2 claims")
    assert "30 days" in reader.focused()
    reader.driver.back()
    reader.reach("false or disputed")


def test_search_finds_any_script_and_identifiers(reader, vault):
    claims = [
        "注文は東京の倉庫から発送される。",
        "The client sets `max_retries` in config/api.yaml.",
        "The Café serves C++ people (mostly).",
        "Imports are supported.",
        "The port of worker-1 is closed.",
    ]
    vault.write("handbook.md", "\n\n".join(claims))
    vault.run("retract", vault.add("Faxes are read.")["id"], "--reason", "No more.")
    reader.open(report(vault))
    for query, found, marked in [
        ("東京", [0], ["東京"]),
        ("maxRetries", [1], ["max_retries"]),
        ("api.yaml CLIENT", [1], ["client", "api.yaml"]),
        ("cafe c++ (", [2], ["Café", "C++", "("]),
        ("port", [4, 3], ["port", "port", "port"]),
        ('"port of" handbook', [4], ["port of"]),
        ("worker-2", [], []),
    ]:
        assert reader.search(query) == [claims[number] for number in found]
        assert reader.texts("mark") == marked
    assert reader.search("faxes") == ["Faxes are read."]
    assert reader.texts("h1") == ["1 buried claim with “faxes”"]


def test_users_text_shows_as_text(reader, project, make_folder):
    site = report(fill_with_markup(project, make_folder))
    reader.open(site, width=360)
    pages = reader.crawl()
    assert set(MARKUP) <= {page["title"] for page in pages.values()}
    shown = {address.split("/")[1]: "" for address in pages}
    for address, page in pages.items():
        shown[address.split("/")[1]] += page["text"]
        assert not {"script", "img", "style", "i", "u"} & set(page["tags"])
    assert ODD_NAME in shown["note"]
    assert MARKUP[0] in shown["graveyard"] and MARKUP[3] in shown["mind"]
    assert "<script>window.ran = 1</script>" in shown["trial"] and MARKUP[3] in shown["trial"]
    assert "changed nothing" in shown["trials"]
    assert "__proto__: <i>" in shown["belief"] and "third ‹U+202E›turned" in shown["belief"]
    reader.open(site)
    assert reader.texts("#vault") == ["<i>memory"]
    assert reader.search("<img src=x onerror") == [MARKUP[3]]
    assert reader.run("return window.ran") is None


def test_the_policy_stops_markup_that_got_in(reader, vault):
    site = report(vault)
    added = '<script>window.ran = 1</script><img src="picture.png"></main>'
    site.page.write_text(site.page.read_text("utf-8").replace("</main>", added), "utf-8")
    reader.open(site)
    assert reader.run("return window.ran") is None
    assert reader.run("try { main.innerHTML = '<b>' } catch (e) { return e.name }") == "TypeError"
    complaints = " ".join(reader.complaints())
    assert "script-src" in complaints and "picture.png" in complaints


def test_both_colour_schemes_can_be_read(reader, site):
    disputed = site.summary["due"][0]["id"]
    for scheme in "light", "dark":
        reader.prefer(scheme)
        for route in "", "conflicts", f"belief/{disputed}", "trials":
            reader.open(site, route)
            assert reader.run("return document.documentElement.className") == scheme
            assert reader.run(CONTRAST) >= 4.5
    for chosen in "light", "dark":
        reader.driver.find_element(By.ID, "theme").send_keys(Keys.SPACE)
        reader.open(site)
        assert reader.run("return document.documentElement.className") == chosen


def test_an_empty_vault_says_what_to_do(reader, vault):
    site = report(vault)
    reader.open(site)
    pages = reader.crawl()
    assert all(
        "doxa " in pages[f"#/{name}"]["text"] for name in ("", "graveyard", "minds", "trials")
    )
    for route in "nowhere", "belief/constructor", "belief/%", "belief", "trial/x", "mind/x":
        reader.open(site, route)
        assert reader.texts("h1") == [NOT_FOUND]


def test_a_large_vault_loads_only_what_a_page_needs(reader, vault):
    for note in range(40):
        claims = (f"- Shelf s{note}x{n} holds {'spare boxes ' * 40}.\n" for n in range(30))
        vault.write(f"{note:02}.md", "".join(claims))
    site = report(vault)
    parts = [name for name, _ in site.summary["piles"]["notes"]["parts"]]
    reader.open(site, "belief/39.md:30")
    assert reader.texts("h1")[0].startswith("Shelf s39x29")
    requests = " ".join(reader.requests())
    assert [name in requests for name in parts] == [False, False, True]

    reader.open(site, "beliefs?page=23")
    reader.driver.find_element(By.PARTIAL_LINK_TEXT, "Next").click()
    reader.until(lambda: reader.texts(".row .words")[-1].startswith("Shelf s39x29"))

    reader.open(site)
    vault.write("00.md", "The shelves are gone.\n")
    vault.run("report")
    reader.press("/", "s")
    reader.reach("A part of this report is missing")
    assert "ERR_FILE_NOT_FOUND" in " ".join(reader.complaints())


def test_it_opens_with_what_is_false_and_what_to_do(reader, project):
    project.write("src/limits.py", "MAX_ITEMS = 50\n")
    project.write("CLAUDE.md", "- `MAX_ITEMS` is 50.\n- The server is `src/main.py`.\n")
    project.commit()
    project.run("init")
    reader.open(report(project))
    assert reader.texts("h1") == ["Nothing is known to be false"]
    project.write("src/limits.py", "MAX_ITEMS = 75\n")
    project.git("rm", "-q", "src/main.py")
    project.commit()
    shutil.rmtree(project.path / ".doxa/cache")
    reader.open(report(project))
    assert reader.texts("h1") == ["2 lines are false or disputed"]
    assert reader.texts(".faults mark") == ["50", "75"]
    fix, edit = reader.texts(".remedy")
    assert "doxa audit --fix" in fix and "CLAUDE.md:2" in edit
    assert "Broken: src/main.py" in reader.crawl()["#/belief/CLAUDE.md%3A2"]["text"]
