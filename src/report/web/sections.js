// Conflicts, the graveyard, minds and trials.

const PAIR_KINDS = {
  certain: ["Certain", "The rules found that both cannot hold."],
  possible: ["Possible", "These look alike and may clash. They change no score."],
  echoes: ["Echoes", "A live claim repeats one that was buried."],
  duplicates: ["Duplicates", "The same thing is said twice."],
};

const RULES = {
  negation: "One denies the other",
  opposite: "Opposites",
  number: "Another number",
  version: "Another version",
  date: "Another date",
  value: "Another value",
  predicate: "Against a predicate’s rule",
  similar: "Alike in meaning",
  linked: "Linked as contradicting",
  echo: "Repeats a buried claim",
  identical: "The same words",
  reworded: "The same, reworded",
};

// Every second piece is marked.
function markedWords(pieces) {
  const marks = [];
  let text = "";
  pieces.forEach((piece, index) => {
    if (index % 2) marks.push([text.length, text.length + piece.length]);
    text += piece;
  });
  return words(text, marks);
}

function side(card) {
  const text = markedWords(card.pieces ?? [card.text]);
  const standing = !card.dead && [tagsOf(card), card.standing, el("br")];
  const place = joined(
    [placeOf(card), card.headings && el("bdi", card.headings.replaceAll(" > ", " › "))],
    " › ",
  );
  const details = [card.dead && el("span.unseen", "Buried: "), standing, place];
  return row(route("belief", refOf(card)), toneOf(card), text, details, score(card));
}

function pairView(pair, title = RULES[pair.rule] ?? pair.rule) {
  return el(
    "article.pair",
    el("p.caption", el("b", title), " ", pair.recorded && tag("recorded as rivals")),
    el("ul.rows.sides", side(pair.a), side(pair.b)),
    pair.judged_by && el("p.aside", `Judged by ${pair.judged_by}: `, el("bdi", pair.reason)),
    pair.next &&
      el("p.aside", `${pair.a.path}${pair.b.path}`.includes("`") ? pair.next : prose(pair.next)),
  );
}

async function conflictsPage(where) {
  const kinds = Object.keys(PAIR_KINDS);
  const kind = kinds.includes(where.name) ? where.name : (kinds.find(sizeOf) ?? kinds[0]);
  const { start, end, links } = paging(where, sizeOf(kind));
  const pairs = await valuesOf(kind, start, end);
  const choice = (name) => ({
    name: PAIR_KINDS[name][0],
    total: sizeOf(name),
    href: route("conflicts", name),
    chosen: name === kind,
  });
  const leftOut = joined(
    [
      summary.dismissed && `${count(summary.dismissed, "pair")} dismissed by a person`,
      summary.cleared && `${count(summary.cleared, "pair")} cleared by a model`,
    ],
    ", and ",
  );
  return [
    heading("Conflicts", PAIR_KINDS[kind][1]),
    choices("Kind of pair", kinds.map(choice)),
    pairs.length
      ? [pairs.map((pair) => pairView(pair)), links]
      : empty(
          "None was found.",
          "Claims clash only with the same holder and scope, at the same time.",
        ),
    leftOut.length > 0 && el("p.aside", "Left out: ", leftOut, "."),
  ];
}

function graveView({ a: card, b: live, reason, date: day, trial }) {
  const gone = el("li.aside.unreplaced", "Nothing replaces it.");
  return el(
    "article.pair",
    el(
      "p.caption",
      el(
        "b",
        card.status === "superseded" ? "Superseded" : "Retracted",
        day && [" on ", date(day)],
      ),
      " ",
      el("bdi", reason),
      " ",
      trialLink(trial),
    ),
    el("ul.rows.sides.succession", side(card), live ? side(live) : gone),
  );
}

async function graveyardPage(where) {
  const graves = (await valuesOf("graves")).sort(newestFirst((grave) => grave.date));
  const { start, end, links } = paging(where, graves.length);
  return [
    heading("Graveyard", "A wrong belief stays, marked dead, beside what holds now."),
    graves.length
      ? [graves.slice(start, end).map(graveView), links]
      : empty(
          "Nothing is buried.",
          "`doxa supersede` corrects a claim, and `doxa retract` rejects one.",
        ),
  ];
}

async function readingSections(name) {
  const [mistaken, accurate] = await valuesOf("readings");
  const view = (title, pairs, verb) => {
    const own = pairs.filter(({ chain }) => !name || chain.slice(0, 2).includes(name));
    const caption = ({ chain, level }) =>
      `${capital(chain[0])} ${level === "possible" ? "may be wrong" : verb} about ${capital(chain[1])}`;
    return (
      own.length > 0 &&
      section(
        title,
        own.map((pair) => pairView(pair, caption(pair))),
      )
    );
  };
  return [view("Misreadings", mistaken, "is wrong"), view("Read rightly", accurate, "is right")];
}

async function mindsPage() {
  const minds = await valuesOf("minds");
  const item = (mind) =>
    row(
      route("mind", mind.name),
      "mind",
      words(mind.title),
      joined([
        ...mind.relationships,
        mind.aliases.length && `also called ${mind.aliases.join(", ")}`,
      ]),
      el("span.score", el("b", mind.states.length), el("span", "held now")),
    );
  return [
    heading(
      "Minds",
      "Who believes, wants and intends what. A state fades until it is expressed again.",
    ),
    minds.length
      ? [list(minds.map(item)), await readingSections()]
      : empty(
          "No mind is known.",
          "`doxa ingest` learns of them from a conversation, and `doxa mind add` names one.",
        ),
  ];
}

const STATE_TITLES = {
  belief: "Believes",
  desire: "Wants",
  intention: "Intends",
  preference: "Prefers",
};

async function mindPage(where) {
  const mind = (await valuesOf("minds")).find(({ name }) => name === where.name);
  if (!mind) return missingPage();
  const states = (title, accepts) => {
    const rows = mind.states.filter(accepts).map(briefRow);
    return rows.length > 0 && section(title, list(rows));
  };
  const named = (key) => mind[key].join(", ");
  const about = facts([
    ["Also called", named("aliases")],
    ["Relationships", named("relationships")],
    ["Interests", named("interests")],
    ["Does not know", named("gaps")],
  ]);
  const patterns = ["held", "strengthened", "contradicted", "abandoned"];
  const contradictions = mind.contradictions.map((pair) => pairView(pair));
  return [
    el("p.kicker", "Mind"),
    el("h1", el("bdi", mind.title)),
    el("p.lead", "Each score is how sure doxa is that they hold it now."),
    el(
      "div.columns",
      el(
        "div",
        Object.entries(STATE_TITLES).map(([kind, title]) =>
          states(title, (card) => !card.level && card.kind === kind),
        ),
        states("Thinks of others", (card) => card.level),
        !mind.states.length &&
          empty(
            "Nothing is held now.",
            "A state that has lapsed returns when it is expressed again.",
          ),
      ),
      el(
        "aside",
        about.hasChildNodes() && section("About", about),
        section(
          `${count(mind.beliefs, "belief")} so far`,
          facts(patterns.map((name) => [capital(name), mind[name]])),
        ),
      ),
    ),
    contradictions.length > 0 && section("Own contradictions", contradictions),
    await readingSections(mind.name),
  ];
}

const OUTCOME_TONES = new Map([
  ["survived", "measured"],
  ["refuted", "disputed"],
]);
const outcomeOf = (trial) => spaced(trial.record.outcome ?? "unknown");
// What a model concluded counts only as far as the gate let it.
const hadNoEffect = (trial) => trial.record.effect?.startsWith("none");
const trialTone = (trial) =>
  (!hadNoEffect(trial) && OUTCOME_TONES.get(trial.record.outcome)) || "claimed";
const effectTag = (trial) =>
  trial.waiting ? tag("waits for review", "doubt") : hadNoEffect(trial) && tag("changed nothing");

async function trialsPage(where) {
  const trials = (await valuesOf("trials"))
    .sort(newestFirst((trial) => trial.record.date))
    .sort((a, b) => b.waiting - a.waiting);
  const item = (trial) =>
    row(
      route("trial", trial.trial),
      trialTone(trial),
      words(shortened(trial.claim ?? trial.trial)),
      [
        effectTag(trial),
        joined([date(trial.record.date), trial.record.by && `by ${trial.record.by}`]),
      ],
      el("span.score", el(`b.${trialTone(trial)}`, outcomeOf(trial))),
    );
  return [
    heading(
      "Trials",
      "Attempts to prove a claim wrong. A model reasons; doxa runs the probes and keeps the gate.",
    ),
    trials.length
      ? pagedList(where, trials, item)
      : empty(
          "No claim has been tried.",
          "`doxa falsify` tries those that are due, once a model is set.",
        ),
  ];
}

// A verdict is JSON on one line, unless it was cut short.
function verdictView(text) {
  try {
    const { citations, ...rest } = JSON.parse(text);
    const plain = (value) => el(typeof value === "string" ? "bdi" : "code", asText(value));
    const quote = ({ observation, quote }) => [
      `Quote from ${asText(observation)}`,
      el("code", asText(quote) || "(nothing was found)"),
    ];
    const fields = Object.entries(rest).map(([name, value]) => [
      capital(spaced(name)),
      plain(value),
    ]);
    return facts([...fields, ...(citations ?? []).map(quote)]);
  } catch {
    return el("pre", text);
  }
}

function stepView({ label, text }) {
  const isProse = !label || /^(Claim|Tried|The gate|Inconclusive)/.test(label);
  const content = label === "Verdict" ? verdictView(text) : el(isProse ? "p" : "pre", text);
  return el("li", label && el("h3", label), content);
}

async function trialPage(where) {
  const trials = await valuesOf("trials");
  const index = trials.findIndex(({ trial }) => trial === where.name);
  if (index < 0) return missingPage();
  const trial = trials[index];
  const { record, card } = trial;
  const steps = (await valueOf("steps", index)).filter(({ label }, at) => at || label !== "Claim");
  const id = shellWord(trial.trial);
  return [
    el("p.kicker", "Trial"),
    el(`h1.claim${trial.claim?.length > 160 ? ".long" : ""}`, words(trial.claim ?? trial.trial)),
    el(
      "p.verdict",
      glyph(trialTone(trial)),
      el("b", capital(outcomeOf(trial))),
      el("span", date(record.date)),
      effectTag(trial),
    ),
    el(
      "div.columns",
      el(
        "div",
        section("Transcript", el("ol.steps", steps.map(stepView))),
        card && section("The claim today", list([claimRow(card)])),
      ),
      el(
        "aside",
        section(
          "Record",
          facts([
            ["Reasoner", record.by],
            ["Effect", record.effect && spaced(record.effect)],
            ["Note", record.note],
            ["File", trial.transcript],
            ["To accept", trial.waiting && el("code", `doxa review --accept ${id}`)],
            ["To decline", trial.waiting && el("code", `doxa review --decline ${id}`)],
          ]),
        ),
      ),
    ),
  ];
}
