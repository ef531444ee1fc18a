// Charts over time. They only place figures that doxa worked out.

function shape(name, attributes, ...children) {
  const node = document.createElementNS("http://www.w3.org/2000/svg", name);
  return fill(node, [attributes, children]);
}

// Places are percentages, so that a chart fits any width without being drawn again.
function canvas(...shapes) {
  const box = { viewBox: "0 0 100 100", preserveAspectRatio: "none", "aria-hidden": "true" };
  return shape("svg", box, shapes);
}

const trace = (points) => points.map(([x, y]) => `${x.toFixed(2)},${y.toFixed(2)}`).join(" ");
const line = (name, points) => shape("polyline", { class: name, points: trace(points) });
const area = (name, points) =>
  shape("polygon", {
    class: name,
    points: trace([[points[0][0], 100], ...points, [points.at(-1)[0], 100]]),
  });

function placed(node, x, y) {
  if (x != null) node.style.left = `${x}%`;
  if (y != null) node.style.top = `${y}%`;
  return node;
}

function scales(first, last, top) {
  return {
    x: (moment) => (last > first ? ((moment - first) / (last - first)) * 100 : 50),
    y: (value) => 100 - (value / top) * 100,
  };
}

function roundTop(most) {
  const unit = 10 ** Math.max(0, Math.floor(Math.log10(most)) - 1);
  return [2, 4, 6, 8, 10, 12, 16, 20, 30, 40, 50, 60, 80, 100].find((n) => n * unit >= most) * unit;
}

function timeLabels(first, last) {
  const span = last - first;
  const byHour = span < 4 * DAY && first % DAY !== 0;
  const name = (moment) =>
    byHour && span
      ? `${dayName(moment, false)} ${clockName(moment)}`
      : dayName(moment, span > 300 * DAY);
  const shares = !span ? [0.5] : span < 4 * DAY && !byHour ? [0, 1] : [0, 0.25, 0.5, 0.75, 1];
  const label = (share) => placed(el("span", name(first + span * share)), share * 100);
  return el("div.times", { "aria-hidden": "true" }, shares.map(label));
}

// `stops` are [x, what to say there]. The pointer and the arrow keys move between them.
function chart({ label, first, last, levels, drawing, stops, rest }) {
  const cursor = el("span.cursor");
  const readout = el("div.readout", { "aria-live": "polite" });
  const grid = levels.map(([y, name]) => placed(el("span.level", el("span", name)), null, y));
  const role = {
    tabindex: 0,
    role: "img",
    "aria-label": `${label} Use the arrow keys to read it.`,
  };
  const plot = el("div.plot", role, grid, drawing, cursor);
  let chosen;
  const choose = (index) => {
    const within = Math.max(0, Math.min(stops.length - 1, index));
    if (within === chosen) return;
    chosen = within;
    placed(cursor, stops[chosen][0]);
    readout.replaceChildren();
    fill(readout, [stops[chosen][1]()]);
  };
  plot.onpointermove = plot.onpointerdown = (event) => {
    const box = plot.getBoundingClientRect();
    const x = ((event.clientX - box.left) / box.width) * 100;
    const distances = stops.map(([at]) => Math.abs(at - x));
    choose(distances.lastIndexOf(Math.min(...distances)));
  };
  plot.onpointerleave = plot.onblur = () => choose(rest);
  plot.onkeydown = (event) => {
    const to = { ArrowLeft: chosen - 1, ArrowRight: chosen + 1, Home: 0, End: Infinity }[event.key];
    if (to === undefined || event.altKey || event.metaKey) return;
    event.preventDefault();
    choose(to);
  };
  choose(rest);
  return el("figure.chart", readout, plot, timeLabels(first, last));
}

// From the bottom up.
const LAYERS = [
  ["measured", "measured by doxa", (day) => day.witnessed],
  ["reported", "self-reported", (day) => day.measured - day.witnessed],
  ["stale", "stale", (day) => day.stale],
  ["claimed", "only claimed", (day) => day.claimed - day.stale],
  ["inferred", "inferred", (day) => day.inferred],
];

function trendScales(top) {
  const [first, last] = [summary.trend[0], summary.trend.at(-1)].map((day) => seconds(day.date));
  return { first, last, ...scales(first, last, top) };
}

function trendChart() {
  const days = summary.trend;
  const top = roundTop(Math.max(1, ...days.map((day) => day.claims)));
  const { first, last, x, y } = trendScales(top);
  const height = (day, layer) => LAYERS.slice(0, layer + 1).reduce((sum, l) => sum + l[2](day), 0);
  const outline = (layer) => days.map((day) => [x(seconds(day.date)), y(height(day, layer))]);
  const areas = LAYERS.map(([tone], layer) => area(`layer ${tone}`, outline(layer)));
  const legend = (day) => [
    el("b", date(day.date)),
    LAYERS.map(([tone, name, value]) =>
      el("span", el(`span.swatch.${tone}`), el("b", value(day)), ` ${name}`),
    ),
  ];
  return chart({
    label: "Live claims over time, by what they counted as.",
    first,
    last,
    levels: [0, top / 2, top].map((value) => [y(value), value]),
    drawing: canvas(areas.reverse()),
    stops: days.map((day) => [x(seconds(day.date)), () => legend(day)]),
    rest: days.length - 1,
  });
}

function sparkline(key) {
  if (summary.trend.length < 2) return null;
  const { x, y } = trendScales(Math.max(1, ...summary.trend.map((day) => day[key])));
  const points = summary.trend.map((day) => [x(seconds(day.date)), y(day[key])]);
  return el("span.spark", canvas(area("wash", points), line("curve", points)));
}

// The figures that the ledger recorded, joined through those worked out for the days between.
function confidencePoints({ events, course }) {
  const recorded = events
    .filter((event) => event.after != null)
    .flatMap((event) => [
      ...(event.before == null ? [] : [{ at: seconds(event.at), value: event.before, skip: true }]),
      { at: seconds(event.at), value: event.after, event },
    ]);
  const worked = course.map(([at, value]) => ({ at, value }));
  return [...recorded, ...worked].sort((a, b) => a.at - b.at);
}

function confidenceReadout({ at, value, event }, withClock) {
  const when = withClock ? `${dayName(at)} ${clockName(at)}` : dayName(at);
  const later = at > NOW && "if nothing is added";
  const note = event ? (event.transition ?? event.type) : at === NOW ? "now" : later;
  return [el("b", when), el("span", el("b", value.toFixed(3)), note && ` ${note}`)];
}

function confidenceChart(dossier) {
  const all = confidencePoints(dossier);
  if (!all.length) return null;
  // The days to come take less room than the past, once there is some.
  const horizon = NOW + Math.max(28 * DAY, (NOW - all[0].at) / 3);
  const points = all.filter((point) => point.event || point.at <= horizon || dossier.state);
  const [first, last] = [points[0].at, points.at(-1).at];
  const { x, y } = scales(first, last, 1);
  const spots = (some) => some.map(({ at, value }) => [x(at), y(value)]);
  const past = spots(points.filter(({ at }) => at <= NOW));
  const dot = ({ at, value, event }) =>
    placed(el(`span.dot.${event ? eventTone(event) : "today"}`), x(at), y(value));
  const stops = points.filter((point) => !point.skip);
  const today = stops.findLastIndex(({ at }) => at <= NOW);
  return chart({
    label: "Confidence over time.",
    first,
    last,
    levels: [0, 0.25, 0.5, 0.75, 1].map((value) => [y(value), String(value)]),
    drawing: [
      canvas(
        past.length > 0 && [area("wash", past), line("curve", past)],
        line("curve ahead", spots(points.filter(({ at }) => at >= NOW))),
      ),
      stops.filter(({ at, event }) => event || at === NOW).map(dot),
    ],
    stops: stops.map((point) => [x(point.at), () => confidenceReadout(point, dossier.state)]),
    rest: today,
  });
}
