// The overview, and the queue of claims that are due.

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
          "`doxa audit` looks for dead references, and `doxa falsify` tries claims against your files.",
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
  const lead = `In ${count(notes, "note")}${buried}, on ${dayName(NOW)}.`;
  return [
    heading(headline, lead),
    figures(),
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
