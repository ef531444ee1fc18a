// The page of one belief: what `doxa why` and `doxa log` say of it.

const VERIFICATIONS = {
  empirical: "Measured within one half-life",
  authoritative: "Supported by an authority",
  consensus: "Corroborated independently",
  logical_inference: "Follows from premises",
  contradiction_check: "No rival or certain conflict",
  internal_consistency: "No objection or rewording",
  temporal_consistency: "Applies, and is not stale",
  confidence_threshold: "Confidence of 0.6 or more",
};

const three = (value) => value.toFixed(3);
const trialLink = (id) => id && el("a", { href: route("trial", id) }, "transcript");
const selfReported = (entry) =>
  entry.verified === "measured" && !entry.witnessed && tag("self-reported", "doubt");

function eventTone({ transition }) {
  if (["contradicted", "questioned", "weakened"].includes(transition)) return "down";
  return ["evolved", "abandoned", "refined"].includes(transition) ? "end" : "up";
}

// The card of a memory that `why` gives in full.
function cardOf(memory) {
  const measured = memory.verified === "measured" && !memory.words_changed;
  const how = !measured ? "" : memory.witnessed ? " by doxa" : ", self-reported";
  const mind = memory.holder !== "self" && `held by ${memory.holder}, `;
  return {
    ...memory,
    dead: ["superseded", "rejected"].includes(memory.status),
    stale: measured && memory.counts_as !== "measured",
    standing: [mind, measured ? "measured" : memory.counts_as, " ", date(memory.dated), how],
  };
}

function related(memory, label) {
  const card = cardOf(memory);
  return claimRow(card, { details: joined([el("b", label), card.standing]) });
}

const term = (value, name) => el("span.term", el("b", value), el("span", name));
const sign = (text) => el("span.sign", text);
const sum = (...parts) =>
  el(
    "p.sum",
    parts.map((part) => [part, " "]),
  );

function duration(total) {
  if (total % DAY === 0) return count(total / DAY, "day");
  return total % 3600 === 0 ? count(total / 3600, "hour") : count(total, "second");
}

function arithmetic({ why: { formula, memory }, state }) {
  const result = [term(three(memory.confidence), "confidence"), sign("=")];
  if (state) {
    const expressed = seconds(memory.expressed);
    return [
      sum(
        ...result,
        term(String(state.base), "base"),
        sign("× ½ for every"),
        term(duration(state.half_life), "half-life"),
        sign("since"),
        term(`${dayName(expressed, false)} ${clockName(expressed)}`, "last expressed"),
      ),
      el("p.aside", "This is how sure doxa is that the mind holds it now, not that it is true."),
    ];
  }
  return [
    sum(
      ...result,
      sign("sigmoid( logit"),
      term(String(formula.prior), "prior"),
      sign("+ 3 × ("),
      term(three(formula.support), "support"),
      sign("×"),
      term(String(formula.diversity), "diversity"),
      sign("−"),
      term(three(formula.opposition), "opposition"),
      sign("))"),
    ),
    el(
      "p.aside",
      "Each independent group counts once on each side, by its strongest entry. ",
      cardOf(memory).dead
        ? "Evidence goes on ageing on both sides, but a tombstone stays dead whatever this comes to."
        : "A high score can still be wrong.",
    ),
  ];
}

function premiseList(premises) {
  const item = ({ id, memory, support, derivations = [] }) => {
    if (!memory) return el("li.aside", `It needs ${id ?? "a claim"}, which is gone or reworded.`);
    return fill(related(memory, `premise, with support ${three(support)}`), [
      derivations.map(premiseList),
    ]);
  };
  return el("ul.rows.premises", premises.map(item));
}

// A state's confidence owes nothing to the strength of its entries.
function evidenceItem(entry, isWeighed) {
  const source = entry.witnessed ? "doxa" : entry.source;
  const factors = ["weight", "credibility", "reliability", "freshness"]
    .filter((name) => name === "weight" || entry[name] < 1)
    .map((name) => `${name} ${entry[name]}`);
  const how = entry.premises ? "Derived" : capital(entry.verified);
  const idle = entry.strength ? "its group already counts" : "it does not hold";
  return el(
    `li.entry.${entry.side}${entry.counts || !isWeighed ? "" : ".idle"}`,
    isWeighed && el("span.strength", el("b", three(entry.strength)), el("span", entry.side)),
    el(
      "div.body",
      el(
        "p",
        el("b", how),
        source && [" by ", el("bdi", source)],
        " on ",
        date(entry.date),
        " ",
        selfReported(entry),
      ),
      entry.evidence && el("p", el("code", entry.evidence)),
      entry.excerpt && el("pre", entry.excerpt),
      entry.reason && el("p", el("bdi", entry.reason)),
      isWeighed &&
        el(
          "p.details",
          joined([factors.join(" × "), `group ${entry.group}`, !entry.counts && idle]),
        ),
      entry.premises && premiseList(entry.premises),
    ),
  );
}

function evidence({ why: { entries }, state }) {
  const ordered = [...entries].reverse().sort((a, b) => b.counts - a.counts);
  if (!ordered.length) return empty("Nothing supports it.", "All of its evidence was withdrawn.");
  const items = ordered.map((entry) => evidenceItem(entry, !state));
  return folded(items, (some) => el("ul.entries", some));
}

function anchorList({ anchors }) {
  if (!anchors) return null;
  const tones = { holds: "measured", changed: "stale", broken: "disputed", unknown: "claimed" };
  const item = ([state, text]) => el("li", glyph(tones[state]), el("bdi", capital(text)));
  return section("Anchors", el("ul.anchors", anchors.map(item)));
}

function relations({ rivals, conflicts, alternatives, links }) {
  const rival = ({ support, counts }) =>
    `rival, with support ${three(support)}${counts ? "" : ", too low in standing to count"}`;
  const link = ({ relation, incoming }) => (incoming ? `${relation} this` : `this ${relation} it`);
  const rows = [
    ...rivals.map((item) => related(item.memory, rival(item))),
    ...conflicts.map((item) => related(item.b, `${item.level} conflict, not recorded`)),
    ...alternatives.map((item) => related(item.memory, `${item.state} alternative`)),
    ...links.map((item) => related(item.memory, link(item))),
  ];
  return rows.length > 0 && section("Rivals and links", folded(rows, list));
}

function lineage({ lineage: versions }, card) {
  const version = (other) => {
    const isThis = refOf(other) === refOf(card);
    return claimRow(other, {
      details: joined([isThis && el("b", "this one"), !other.dead && other.standing]),
    });
  };
  return versions.length > 0 && section("Lineage", el("ol.rows", versions.map(version)));
}

function eventItem(event) {
  const figures = [event.before, event.after].filter((value) => value != null).map(three);
  return el(
    `li.event${event.withdrawn ? ".idle" : ""}`,
    el("span.when", date(event.at)),
    el(
      "div.body",
      el(
        "p",
        event.transition && el(`b.${eventTone(event)}`, capital(event.transition), " "),
        el("bdi", event.transition ? event.summary : capital(event.summary)),
        " ",
        selfReported(event),
        event.withdrawn && tag("withdrawn"),
        " ",
        trialLink(event.trial),
      ),
    ),
    el("span.change", figures.join(" → ")),
  );
}

function historyOf({ events }, card) {
  if (events.length) return folded(events.map(eventItem).reverse(), (all) => el("ul.events", all));
  return empty("Nothing is recorded about it.", [
    el("code", `doxa falsify ${shellWord(refOf(card))}`),
    " tries it against your files.",
  ]);
}

function particulars({ memory, formula }, card) {
  const text = (value) => value != null && el("bdi", asText(value));
  const code = (value) => value != null && el("code", asText(value));
  const keyed = (value) =>
    value?.constructor === Object
      ? Object.entries(value).map(([key, part]) => el("p", code(`${key}: ${asText(part)}`)))
      : code(value);
  const ageing = formula.half_life ? `half-life ${count(formula.half_life, "day")}` : "never ages";
  const isState = "level" in memory;
  return facts([
    ["Note", el("a", { href: route("note", card.path) }, placeOf(card))],
    ["Id", code(memory.id)],
    ["Kind", joined([memory.kind, memory.load_bearing && "load-bearing"], ", ")],
    ["Class", !isState && `${memory.class}, ${ageing}`],
    ["Held by", isState && text([memory.chain].flat().map(asText).join(" → "))],
    ["Grade", `${formula.grade}, ${formula.stage}`],
    ["Due", date(memory.due_date)],
    ["Source", text(memory.source)],
    ["Category", text(memory.category)],
    ["Scope", keyed(memory.scope)],
    ["Valid from", text(memory.valid_from)],
    ["Valid until", text(memory.valid_until)],
    ["Check", keyed(memory.check)],
    ["In a terminal", code(`doxa why ${shellWord(refOf(card))}`)],
  ]);
}

function verification({ verification: results }) {
  const item = ([name, passed]) =>
    el(
      passed ? "li.passed" : "li",
      el(
        "span.tick",
        { role: "img", "aria-label": passed ? "Passed:" : "Not passed:" },
        passed ? "✓" : "–",
      ),
      VERIFICATIONS[name] ?? spaced(name),
    );
  return el("ul.verification", Object.entries(results).map(item));
}

function epitaph({ memory, live }) {
  const fate = memory.status === "superseded" ? "This was superseded." : "This was retracted.";
  return el(
    "div.epitaph",
    el("p", el("b", fate), " ", memory.reason != null && el("bdi", asText(memory.reason))),
    live && list([related(live, "what holds now")]),
  );
}

function verdict(card, { applies }) {
  return el(
    "p.verdict",
    glyph(toneOf(card)),
    el("b", `${capital(card.status)}, ${three(card.confidence)}`),
    el("span", card.standing),
    tagsOf(card),
    !applies && tag("does not apply now", "doubt"),
  );
}

async function beliefPage(where) {
  const card = await findCard(where.name ?? "");
  if (!card) return notePage(where);
  const dossier = await valueOf("dossiers", card.dossier);
  const { why } = dossier;
  const plot = confidenceChart(dossier);
  return [
    el(
      "p.kicker",
      card.dead ? "Tombstone" : "Belief",
      card.headings && el("bdi.context", "under ", card.headings.replaceAll(" > ", " › ")),
    ),
    el(`h1.claim${card.text.length > 160 ? ".long" : ""}`, words(card.text)),
    card.dead ? epitaph(why) : verdict(card, why.memory),
    el(
      "div.columns",
      el(
        "div",
        anchorList(dossier),
        plot && section("Confidence over time", plot),
        section("Arithmetic", arithmetic(dossier)),
        section("Evidence", evidence(dossier)),
        relations(why),
        lineage(dossier, card),
        section("History", historyOf(dossier, card)),
      ),
      el(
        "aside",
        section("Particulars", particulars(why, card)),
        !dossier.state && !card.dead && section("Verification", verification(why)),
      ),
    ),
  ];
}
