// Routes, the keyboard and the colours.

const main = document.getElementById("main");
const search = document.getElementById("search");

// Each page, and the section of the menu that it belongs to.
const PAGES = {
  "": [overviewPage, ""],
  false: [faultsPage, "false"],
  beliefs: [beliefsPage, "beliefs"],
  belief: [beliefPage, "beliefs"],
  note: [notePage, "beliefs"],
  due: [duePage, "due"],
  conflicts: [conflictsPage, "conflicts"],
  graveyard: [graveyardPage, "graveyard"],
  minds: [mindsPage, "minds"],
  mind: [mindPage, "minds"],
  trials: [trialsPage, "trials"],
  trial: [trialPage, "trials"],
};

const MENU = [
  ["", 0],
  ["false", sizeOf("faults")],
  ["beliefs", summary.status.claims],
  ["due", sizeOf("due")],
  ["conflicts", sizeOf("certain") + sizeOf("possible")],
  ["graveyard", sizeOf("graves")],
  ["minds", sizeOf("minds")],
  ["trials", sizeOf("trials")],
];

function missingPage() {
  return [
    heading("That is not in this report"),
    empty(
      "It may have moved.",
      "A claim without an id is known by its line. Press `/` to search for its words.",
    ),
  ];
}

function outdatedPage() {
  return [
    heading("A part of this report is missing"),
    empty(
      "Reload the page.",
      "It may have been written again since you opened it. If you copied it, copy the folder `doxa-parts` too.",
    ),
  ];
}

function whereNow() {
  const [, section, name, query] = location.hash.match(/^#?\/?([^/?]*)(?:\/([^?]*))?\??(.*)$/s);
  try {
    return {
      section,
      name: name ? decodeURIComponent(name) : null,
      query: Object.fromEntries(new URLSearchParams(query)),
    };
  } catch {
    return { section: "missing", query: {} };
  }
}

function drawMenu(current) {
  const link = ([name, total]) =>
    el(
      "a",
      { href: route(name), "aria-current": name === current ? "page" : null },
      capital(name || "overview"),
      total > 0 && [" ", el("span.total", total)],
    );
  const menu = document.getElementById("sections");
  menu.replaceChildren(...MENU.map(link));
}

const rowsShown = () =>
  [...main.querySelectorAll("a.row")].filter((a) => !a.closest("details:not([open])"));

// Going back returns to the same row.
const leftAt = new Map();
let visit = null;
let drawings = 0;

function arrive(title) {
  const isFirst = visit === null;
  if (!history.state) history.replaceState(Math.random(), "");
  visit = history.state;
  const { scroll = 0, focused = -1 } = leftAt.get(visit) ?? {};
  title.tabIndex = -1;
  if (document.activeElement === search)
    document.getElementById("announcer").textContent = title.textContent;
  else if (!isFirst) (rowsShown()[focused] ?? title).focus({ preventScroll: true });
  scrollTo(0, scroll);
}

async function draw() {
  const drawing = ++drawings;
  const where = whereNow();
  const [page, current] = Object.hasOwn(PAGES, where.section)
    ? PAGES[where.section]
    : [missingPage];
  leftAt.set(visit, { scroll: scrollY, focused: rowsShown().indexOf(document.activeElement) });
  main.setAttribute("aria-busy", "true");
  let content;
  try {
    content = await page(where);
  } catch (error) {
    if (!(error instanceof MissingPart)) throw error;
    content = outdatedPage();
  }
  if (drawing !== drawings) return;
  main.replaceChildren();
  fill(main, [content]);
  drawMenu(current);
  const title = main.querySelector("h1");
  document.title = `${title.textContent.slice(0, 80)} · ${summary.vault} · doxa`;
  arrive(title);
  main.setAttribute("aria-busy", "false");
}

// One search is one step of the browser's history, however many keys it took.
let searching = Promise.resolve();
function searchAsTyped() {
  const { section, query } = whereNow();
  const address = route("beliefs", null, {
    q: search.value,
    show: section === "beliefs" && query.show,
  });
  if (section === "beliefs") history.replaceState(null, "", address);
  else history.pushState(null, "", address);
  searching = drawUnlessOvertaken();
}

// Keys that are typed while the claims load make one search between them.
async function drawUnlessOvertaken() {
  const drawing = ++drawings;
  main.setAttribute("aria-busy", "true");
  await Promise.allSettled([valuesOf("notes"), new Promise((resolve) => setTimeout(resolve))]);
  if (drawing === drawings) await draw();
}

function follow() {
  search.value = whereNow().query.q ?? "";
  draw();
}

function moveInRows(step) {
  const rows = rowsShown();
  const to = rows.indexOf(document.activeElement) + step;
  if (to === -1 && search.value) search.focus();
  else rows[Math.max(0, Math.min(rows.length - 1, to))]?.focus();
}

async function onSearchKey(event) {
  if (event.key === "Escape" && !search.value) search.blur();
  if (event.key !== "Enter" && event.key !== "ArrowDown") return;
  event.preventDefault();
  await searching;
  moveInRows(1);
}

function onKey(event) {
  if (event.ctrlKey || event.metaKey || event.altKey || event.isComposing) return;
  if (event.target === search) return onSearchKey(event);
  const arrows = event.target.matches?.("a.row") ? { ArrowDown: 1, ArrowUp: -1 } : {};
  const step = { j: 1, k: -1, ...arrows }[event.key];
  if (event.key === "/") {
    search.focus();
    search.select();
  } else if (step) moveInRows(step);
  else return;
  event.preventDefault();
}

// A browser may refuse storage to a page on disk; the choice then lasts until it is closed.
function stored(use) {
  try {
    return use(localStorage);
  } catch {
    return null;
  }
}

function offerThemes() {
  const button = document.getElementById("theme");
  const system = matchMedia("(prefers-color-scheme: dark)");
  let choice = stored((storage) => storage.getItem("doxa-theme"));
  const isDark = () => (choice ? choice === "dark" : system.matches);
  const apply = () => {
    document.documentElement.className = isDark() ? "dark" : "light";
    button.setAttribute("aria-pressed", isDark());
  };
  button.onclick = () => {
    choice = isDark() === system.matches ? (isDark() ? "light" : "dark") : "";
    stored((storage) => storage.setItem("doxa-theme", choice));
    apply();
  };
  system.onchange = apply;
  apply();
}

function sayWhenWritten() {
  const age = Math.floor((Date.now() / 1000 - NOW) / DAY);
  const advice = age > 0 ? `, ${count(age, "day")} ago. \`doxa report\` writes it again.` : ".";
  fill(
    document.getElementById("written"),
    prose(`As of ${dayName(NOW)}, ${clockName(NOW)} UTC${advice}`),
  );
}

document.getElementById("skip").onclick = (event) => {
  event.preventDefault();
  main.querySelector("h1")?.focus();
};
fill(document.getElementById("vault"), [summary.vault]);
history.scrollRestoration = "manual";
search.oninput = (event) => event.isComposing || searchAsTyped();
search.addEventListener("compositionend", searchAsTyped);
addEventListener("keydown", onKey);
addEventListener("hashchange", follow);
offerThemes();
sayWhenWritten();
follow();
