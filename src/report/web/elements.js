"use strict";
// What the pages are built from. Text only ever becomes text nodes, and every link is a route.

const summary = JSON.parse(document.getElementById("summary").textContent);
const DAY = 86400;
const NOW = Date.parse(summary.now) / 1000;
const PAGE_SIZE = 50;
const SHOWN_AT_FIRST = 6;
const ROW_LENGTH = 480;

// Control and direction characters could hide words or reorder them, so they are spelled out.
const UNSEEN = /[\0-\x08\x0b-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069]/g;
const visible = (text) =>
  text.replace(UNSEEN, (c) => `‹U+${c.charCodeAt(0).toString(16).toUpperCase().padStart(4, "0")}›`);

function fill(node, children) {
  for (const child of children.flat(Infinity)) {
    if (child instanceof Node) node.append(child);
    else if (typeof child === "number") node.append(number(child));
    else if (typeof child === "string") node.append(visible(child));
    else if (child?.constructor === Object)
      for (const [name, value] of Object.entries(child))
        if (value != null) node.setAttribute(name, value);
  }
  return node;
}

// el("p.lead", {id: "x"}, "text", node, [more]). Null, false and undefined are left out.
function el(selector, ...children) {
  const [tag, ...classes] = selector.split(".");
  const node = document.createElement(tag);
  if (classes.length) node.className = classes.join(" ");
  return fill(node, children);
}

const digits = new Intl.NumberFormat("en");
const number = (value) => digits.format(value);
const count = (value, one, many = `${one}s`) => `${number(value)} ${value === 1 ? one : many}`;
const capital = (text) => text.charAt(0).toUpperCase() + text.slice(1);
const spaced = (name) => name.replaceAll("_", " ");
const asText = (value) => (typeof value === "string" ? value : JSON.stringify(value));
const seconds = (iso) => Date.parse(iso) / 1000;
const newestFirst = (dateOf) => (a, b) => (dateOf(b) ?? "").localeCompare(dateOf(a) ?? "");
const joined = (items, separator = " · ") =>
  items.filter(Boolean).flatMap((item, index) => (index ? [separator, item] : [item]));

const MONTHS = "Jan Feb Mar Apr May Jun Jul Aug Sep Oct Nov Dec".split(" ");
function dayName(moment, withYear = true) {
  const date = new Date(moment * 1000);
  const name = `${date.getUTCDate()} ${MONTHS[date.getUTCMonth()]}`;
  return withYear ? `${name} ${date.getUTCFullYear()}` : name;
}
const clockName = (moment) => new Date(moment * 1000).toISOString().slice(11, 16);
const date = (iso) =>
  iso && (isNaN(seconds(iso)) ? iso : el("time", { datetime: iso }, dayName(seconds(iso))));

function route(section, name, query = {}) {
  const given = Object.entries(query).filter(([, value]) => value);
  const rest = given.length ? `?${new URLSearchParams(given)}` : "";
  return `#/${section}${name == null ? "" : `/${encodeURIComponent(name)}`}${rest}`;
}
const refOf = (card) => card.id ?? (card.whole ? card.path : `${card.path}:${card.line}`);
const placeOf = (card) => el("bdi.place", card.whole ? card.path : `${card.path}:${card.line}`);
const shellWord = (text) =>
  /^\w[\w/.:-]*$/.test(text) ? text : `'${text.replace(/^-/, "./-").replaceAll("'", "'\\''")}'`;

// doxa's own sentences put commands in backticks.
function prose(text) {
  if (typeof text !== "string") return text;
  return text.split("`").map((part, index) => (index % 2 ? el("code", part) : part));
}

const MARKUP =
  /(`[^`]{1,400}`)|\[\[(?:[^\]|]{1,400}\|)?|\]\]|\*\*|!?\[(?=[^\]]{0,400}\]\()|\]\([^)]{0,800}\)/g;

// A claim exactly as it is written, with its markup dimmed and the `marks` ([start, end]) marked.
function words(text, marks = []) {
  const MARKED = 4;
  const looks = new Uint8Array(text.length);
  for (const { 0: found, 1: isCode, index } of text.matchAll(MARKUP)) {
    looks.fill(1, index, index + found.length);
    if (isCode) looks.fill(2, index + 1, index + found.length - 1);
  }
  for (const [start, end] of marks) for (let i = start; i < end; i++) looks[i] |= MARKED;
  const node = el("span.words", { dir: "auto" });
  for (let start = 0, end = 0; start < text.length; start = end) {
    while (looks[end] === looks[start]) end++;
    const piece = text.slice(start, end);
    const tag = [null, "span.markup", "code"][looks[start] & ~MARKED];
    const shown = tag ? el(tag, piece) : piece;
    fill(node, [looks[start] & MARKED ? el("mark", shown) : shown]);
  }
  return node;
}

function shortened(text, around = 0) {
  if (text.length <= ROW_LENGTH) return text;
  const start = around > ROW_LENGTH / 3 ? around - ROW_LENGTH / 8 : 0;
  const end = start + ROW_LENGTH;
  return `${start ? "…" : ""}${text.slice(start, end)}${end < text.length ? "…" : ""}`;
}

// Each has a shape as well as a colour.
function toneOf(card) {
  if (card.dead) return "dead";
  if (card.disputed) return "disputed";
  if (card.stale) return "stale";
  if (card.counts_as === "measured") return card.witnessed ? "measured" : "reported";
  return card.counts_as;
}
const glyph = (tone) => el(`span.glyph.${tone}`, { "aria-hidden": "true" });
const tag = (text, tone = "plain") => el(`span.tag.${tone}`, text);

const DUE_BECAUSE = {
  contested: "has a rival",
  evidence_changed: "its evidence changed",
  load_bearing: "load-bearing",
  anchor_changed: "what it names has changed",
  unbound_name: "a name is not found",
  source_changed: "its source has changed",
  rule_broken: "what it names is gone",
  repeats_buried: "it repeats a wrong value",
  premise_lost: "a premise is gone",
};

function tagsOf(card) {
  return [
    card.dead && tag(card.status),
    card.disputed && tag("disputed", "bad"),
    DUE_BECAUSE[card.why_due] && tag(`due: ${DUE_BECAUSE[card.why_due]}`, "doubt"),
    card.whole && tag("whole note"),
  ];
}

const score = (card) =>
  !card.dead && el("span.score", el("b", card.confidence.toFixed(2)), el("span", card.status));

function row(href, tone, title, details, aside) {
  const body = el("span.body", title, el("span.details", details));
  return el("li", el(`a.row.is-${tone}`, { href }, glyph(tone), body, aside));
}

function claimRow(card, { details, text = words(shortened(card.text)) } = {}) {
  const usual = joined([!card.dead && card.standing, placeOf(card)]);
  const href = route("belief", refOf(card));
  return row(href, toneOf(card), text, [tagsOf(card), details ?? usual], score(card));
}

const briefRow = (card) => claimRow(card, { details: card.standing });
const list = (rows) => el("ul.rows", rows);
const heading = (title, lead) => [el("h1", title), lead && el("p.lead", prose(lead))];
const empty = (title, advice) => el("div.empty", el("p", el("b", title)), el("p", prose(advice)));

function section(title, content, aside) {
  return el("section", el("div.title", el("h2", title), aside), content);
}

function folded(items, wrap) {
  if (items.length <= SHOWN_AT_FIRST + 1) return wrap(items);
  const rest = items.slice(SHOWN_AT_FIRST);
  return [
    wrap(items.slice(0, SHOWN_AT_FIRST)),
    el("details", el("summary", `${number(rest.length)} more`), wrap(rest)),
  ];
}

function facts(pairs) {
  const given = pairs.filter(([, value]) => value || value === 0);
  return el(
    "dl.facts",
    given.map(([name, value]) => el("div", el("dt", name), el("dd", value))),
  );
}

function choices(label, items) {
  const link = ({ name, total, href, chosen }) =>
    el("a", { href, "aria-current": chosen ? "true" : null }, name, " ", el("span.total", total));
  return el("nav.choices", { "aria-label": label }, items.map(link));
}

// Which of `total` items the address asks for, and the links to the others.
function paging(where, total) {
  const pages = Math.max(1, Math.ceil(total / PAGE_SIZE));
  const page = Math.min(pages, Math.max(1, parseInt(where.query.page, 10) || 1));
  const start = (page - 1) * PAGE_SIZE;
  const end = Math.min(total, start + PAGE_SIZE);
  const link = (name, to) =>
    to < 1 || to > pages
      ? el("span")
      : el("a", { href: route(where.section, where.name, { ...where.query, page: to }) }, name);
  const range = el("span", start + 1, "–", end, " of ", total);
  const links = [link("← Previous", page - 1), range, link("Next →", page + 1)];
  return { start, end, links: pages > 1 && el("nav.paging", { "aria-label": "Pages" }, links) };
}

function pagedList(where, items, makeRow) {
  const { start, end, links } = paging(where, items.length);
  return [list(items.slice(start, end).map((item) => makeRow(item))), links];
}
