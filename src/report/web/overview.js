// The overview, what is false, and the queue of claims that are due.

const COMPARED_DAYS = 28;

function movement(key) {
  const today = summary.trend.at(-1);
  const earlier = seconds(today.date) - COMPARED_DAYS * DAY;
  const then = summary.trend.find((day) => seconds(day.date) >= earlier);
  const change = today[key] - then[key];
  const since = `since ${dayName(seconds(then.date), false)}`;
  if (then === today) return "";
  return change ? `${change > 0 ? "+" : "−"}${number(Math.abs(change))} ${since}` : `same ${since}`;
}

function figure(key, href, meaning) {
  return el(
    `a.figure.${summary.status[key] ? key : "none"}`,
    { href },
    el("span.name", glyph(key), capital(key)),
    el("span.amount", el("b", summary.status[key]), sparkline(key)),
    el("span.meaning", meaning),
    el("span.movement", movement(key)),
  );
}

function figures() {
  const { measured, witnessed } = summary.status;
  const show = (name) => route("beliefs", null, { show: name });
  const by = `${number(witnessed)} by doxa, ${number(measured - witnessed)} self-reported`;
  return el(
    "div.figures",
    figure("measured", show("measured"), by),
    figure("stale", show("stale"), "Measured, but too long ago"),
    figure("disputed", show("disputed"), "An objection stands"),
    figure("due", route("due"), "Waiting to be looked at"),
  );
}

function notices() {
  const { jobs, unreadable, unknown_checks: stuck } = summary.status;
  const link = (section, text) => el("a", { href: route(section) }, text);
  const items = [
    sizeOf("certain") && link("conflicts", count(sizeOf("certain"), "certain conflict")),
    summary.waiting && link("trials", `${count(summary.waiting, "verdict")} to review`),
    ...jobs.map((job) => job.overdue && el("span", prose(`\`doxa ${job.name}\` is overdue`))),
    stuck.length && el("span", `${count(stuck.length, "check")} stuck at unknown`),
    unreadable && el("span", prose(`${count(unreadable, "unreadable note")}: see \`doxa lint\``)),
  ].filter(Boolean);
  return items.length > 0 && el("p.notices", items);
}

const NOTHING_DUE = [
  "Nothing is due.",
  "A claim falls due when its measurement goes stale, its evidence changes, or something disputes it.",
];

function remedy({ remedy: kind, a: card }) {
  const command = (verb) => el("code", `doxa ${verb} ${shellWord(refOf(card))}`);
  if (kind === "fix") return prose("`doxa audit --fix` corrects it.");
  if (kind === "violated") return "The rule is violated: change the code, or else the rule.";
  if (kind === "edit") return ["Edit or delete the line at ", placeOf(card), "."];
  return ["Correct the line, or have ", command("falsify"), " try it."];
}

function faultView(fault) {
  const { a: card, b: corrected } = fault;
  const text = markedWords(card.pieces ?? [shortened(card.text)]);
  const details = [
    fault.context && el("bdi", `Under ${fault.context}`),
    corrected && el("span.should", "Should read ", markedWords(corrected.pieces)),
    el("bdi.why", fault.reason),
    el("span.remedy", fault.remedy !== "edit" && [placeOf(card), " · "], remedy(fault)),
  ];
  return row(route("belief", refOf(card)), "disputed", text, details);
}

const faultList = (faults) => el("ul.rows.faults", faults.map(faultView));

function faultsHeadline() {
  const total = sizeOf("faults");
  return `${count(total, "line")} ${total === 1 ? "is" : "are"} false or disputed`;
}

function fixAdvice() {
  if (!summary.fixable) return "";
  const all = summary.fixable === 1 ? "it" : "them all";
  const which = summary.fixable === sizeOf("faults") ? all : `${number(summary.fixable)} of them`;
  return `\`doxa audit --fix\` corrects ${which}.`;
}

function faultsFirst() {
  const more = sizeOf("faults") > summary.faults.length;
  const link = el("a", { href: route("false") }, `All ${number(sizeOf("faults"))} →`);
  return [faultList(summary.faults), more && el("p.aside", link)];
}

async function faultsPage(where) {
  const { start, end, links } = paging(where, sizeOf("faults"));
  const faults = await valuesOf("faults", start, end);
  if (faults.length) return [heading(faultsHeadline(), fixAdvice()), faultList(faults), links];
  return [
    heading("Nothing is known to be false"),
    empty("No anchor is broken, and nothing is disputed.", "`doxa decay` looks again each day."),
  ];
}

function dueFirst() {
  const more = sizeOf("due") > summary.due.length;
  return section(
    "Look at these first",
    summary.due.length ? list(summary.due.map(briefRow)) : empty(...NOTHING_DUE),
    more && el("a", { href: route("due") }, `All ${number(sizeOf("due"))} →`),
  );
}

function lately() {
  const item = ({ card, at, transition }) => {
    const deed = transition && el("b", `${transition} ${dayName(seconds(at), false)}`);
    return claimRow(card, { details: joined([deed, !card.dead && card.standing]) });
  };
  return section(
    "Lately",
    summary.recent.length
      ? list(summary.recent.map(item))
      : empty(
          "Nothing is recorded yet.",
          "`doxa audit` finds lines that are false, and `doxa falsify` tries claims against your files.",
        ),
  );
}

function upkeep() {
  const { jobs, checks, unstamped, unknown_checks: stuck } = summary.status;
  const describe = (job) => el(job.overdue ? "span.bad" : "span", capital(job.summary));
  const stuckRow = ({ ref, since, why }) =>
    row(route("belief", ref), "stale", el("span", why), joined([ref, ["since ", date(since)]]));
  return section("Upkeep", [
    facts([
      ...jobs.map((job) => [el("code", `doxa ${job.name}`), describe(job)]),
      ["With a check", count(checks, "claim")],
      ["Unstamped", count(unstamped, "claim")],
    ]),
    stuck.length > 0 && [el("h3", "Checks stuck at unknown"), folded(stuck.map(stuckRow), list)],
  ]);
}

function firstDay() {
  const { claimed, inferred } = summary.status;
  return empty(
    `Its history starts today, with ${number(claimed)} claimed and ${number(inferred)} inferred.`,
    "To measure a claim, give it a `--check` for `doxa check`, or let `doxa falsify` try it.",
  );
}

function overviewPage() {
  const { claims, notes, tombstones, measured } = summary.status;
  if (!claims && !tombstones)
    return [
      heading("This vault holds no claims yet"),
      empty(
        "Add the first.",
        'Try `doxa add "The API listens on port 8443."`, then `doxa report`.',
      ),
    ];
  const verb = measured === 1 ? "is" : "are";
  const headline = measured
    ? `${number(measured)} of ${count(claims, "claim")} ${verb} measured`
    : `${count(claims, "claim")}, none measured`;
  const buried = tombstones ? `, beside ${count(tombstones, "tombstone")}` : "";
  const lead = `Among ${count(claims, "claim")} in ${count(notes, "note")}${buried}, on ${dayName(NOW)}.`;
  const opening = sizeOf("faults")
    ? [heading(faultsHeadline(), `${lead} ${fixAdvice()}`), faultsFirst()]
    : heading("Nothing is known to be false", lead);
  return [
    opening,
    section(headline, figures()),
    notices(),
    section("How it has moved", summary.trend.length > 1 ? trendChart() : firstDay()),
    el("div.columns.even", dueFirst(), lately()),
    upkeep(),
  ];
}

async function duePage(where) {
  const { start, end, links } = paging(where, sizeOf("due"));
  const cards = await valuesOf("due", start, end);
  return [
    heading(
      "Due",
      "Disputed claims first, then those that matter most. `doxa falsify` tries them.",
    ),
    cards.length ? [list(cards.map((card) => claimRow(card))), links] : empty(...NOTHING_DUE),
  ];
}
