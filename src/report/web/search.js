// The list of beliefs, which is also where a search lands, and the claims of one note.

const FILTERS = {
  live: (card) => !card.dead,
  measured: (card) => !card.dead && card.counts_as === "measured",
  "self-reported": (card) => FILTERS.measured(card) && !card.witnessed,
  claimed: (card) => !card.dead && card.counts_as === "claimed",
  inferred: (card) => !card.dead && card.counts_as === "inferred",
  stale: (card) => !card.dead && card.stale,
  disputed: (card) => card.disputed,
  contested: (card) => card.status === "contested",
  buried: (card) => card.dead,
};

// Without accents, and with wide and narrow forms alike.
const fold = (text) =>
  /[^\0-\x7f]/.test(text) ? text.normalize("NFKD").replace(/[\u0300-\u036f]/g, "") : text;

// Matching within words is what finds CJK. `maxRetries`, `max_retries` and `max-retries` are alike.
function termsOf(query) {
  const escape = (text) => text.replace(/[\\^$.*+?()[\]{}|/]/g, "\\$&");
  const source = (term) =>
    escape(term)
      .replace(/\s+/g, "\\s+")
      .replace(/(\p{L})[-_](?=\p{L})|(\p{Ll})(?=\p{Lu})/gu, "$1$2[-_ ]?");
  return [...fold(query).matchAll(/"([^"]+)"|[^\s"]+/g)].map(([whole, phrase]) => {
    const pattern = source(phrase ?? whole);
    return {
      anywhere: new RegExp(pattern, "iu"),
      asWord: new RegExp(`(?<![a-z0-9])${pattern}(?![a-z0-9])`, "iu"),
    };
  });
}

// 0 for no match. Whole words beat parts of words, which beat the note's name.
function fit(terms, text, inNote) {
  let least = 3;
  for (let i = 0; least && i < terms.length; i++) {
    if (!terms[i].anywhere.test(text)) least = inNote[i] ? 1 : 0;
    else if (least > 2 && !terms[i].asWord.test(text)) least = 2;
  }
  return least;
}

function matching(notes, query) {
  const terms = termsOf(query);
  const ranks = [[], [], [], []];
  for (const note of notes) {
    note.name ??= fold(`${note.path} ${note.title ?? ""}`);
    const inNote = terms.map((term) => term.anywhere.test(note.name));
    for (const claim of (note.claims ??= claimsOf(note))) {
      if (claim.card.id === query) ranks[3].unshift(claim);
      else if (!claim.card.whole) {
        const rank = terms.length ? fit(terms, (claim.folded ??= fold(claim.text)), inNote) : 3;
        if (rank) ranks[rank].push(claim);
      }
    }
  }
  return [].concat(...ranks.reverse());
}

// How many of the claims each filter accepts.
function totalsOf(claims) {
  const byCard = new Map();
  for (const { card } of claims) byCard.set(card, (byCard.get(card) ?? 0) + 1);
  const total = (accepts) =>
    [...byCard].reduce((sum, [card, times]) => sum + (accepts(card) ? times : 0), 0);
  return Object.fromEntries(
    Object.entries(FILTERS).map(([name, accepts]) => [name, total(accepts)]),
  );
}

// Folding can change a text's length, so each folded character remembers where it came from.
function matchesIn(text, terms) {
  const origins = [];
  let folded = "";
  for (const { 0: character, index } of text.matchAll(/./gsu)) {
    folded += fold(character);
    while (origins.length < folded.length) origins.push([index, index + character.length]);
  }
  return terms.flatMap(({ anywhere }) =>
    [...folded.matchAll(new RegExp(anywhere, "giu"))]
      .filter(([found]) => found)
      .map(({ 0: found, index }) => [origins[index][0], origins[index + found.length - 1][1]]),
  );
}

function hitRow(card, terms) {
  const text = shortened(card.text, terms.length ? card.text.search(terms[0].anywhere) : 0);
  return claimRow(card, { text: words(text, terms.length ? matchesIn(text, terms) : []) });
}

function nothingFound(query, show, others) {
  if (others) return empty(`None is ${show}.`, "Choose another filter above.");
  return query
    ? empty(
        "No claim has all of those words.",
        "Try fewer. `doxa search` also finds by meaning, and in headings and code.",
      )
    : empty("There are no claims yet.", "`doxa add` remembers one.");
}

async function beliefsPage(where) {
  const query = (where.query.q ?? "").trim();
  const found = matching(await valuesOf("notes"), query);
  const totals = totalsOf(found);
  const usual = totals.buried && !totals.live ? "buried" : "live";
  const show = Object.hasOwn(FILTERS, where.query.show) ? where.query.show : usual;
  const shown = found.filter(({ card }) => FILTERS[show](card));
  const filters = Object.entries(totals).map(([name, total]) => ({
    name: capital(name),
    total,
    href: route("beliefs", null, { q: query, show: name !== usual && name }),
    chosen: name === show,
  }));
  const terms = termsOf(query);
  return [
    query
      ? el(
          "h1",
          `${count(shown.length, show === "live" ? "claim" : `${show} claim`)} with “`,
          el("bdi", query),
          "”",
        )
      : heading("Beliefs", "Every claim in the vault, note by note, and what it counts as today."),
    found.length > 0 &&
      choices(
        "Filter",
        filters.filter(({ total, chosen }) => total || chosen),
      ),
    shown.length
      ? pagedList(where, shown, (claim) => hitRow(ownCard(claim), terms))
      : nothingFound(query, show, found.length),
  ];
}

async function notePage(where) {
  const note = await findNote(where.name);
  if (!note) return missingPage();
  const cards = cardsOf(note);
  const claim = (card) => claimRow(card, { details: `${card.standing} · line ${card.line}` });
  return [
    el("p.kicker", "Note"),
    el("h1", el("bdi", note.title ?? note.path.split("/").at(-1))),
    el("p.lead", el("bdi", note.path)),
    cards.length
      ? pagedList(where, cards, claim)
      : empty("This note claims nothing.", "Headings, code, tasks and links are only context."),
  ];
}
