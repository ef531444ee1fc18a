// Loading the parts that a page needs. Each is a script that calls receivePart.

class MissingPart extends Error {}

const partPolicy = { createScriptURL: (name) => `doxa-parts/${encodeURIComponent(name)}` };
const partAddresses = window.trustedTypes?.createPolicy("parts", partPolicy) ?? partPolicy;
const loadedParts = new Map();

function receivePart(json) {
  document.currentScript.received = JSON.parse(json);
}

function loadPart(name) {
  const load = (resolve, reject) => {
    const script = document.createElement("script");
    script.onload = script.onerror = () => {
      script.remove();
      if (script.received) return resolve(script.received);
      loadedParts.delete(name);
      reject(new MissingPart(name));
    };
    script.src = partAddresses.createScriptURL(name);
    document.head.append(script);
  };
  if (!loadedParts.has(name)) loadedParts.set(name, new Promise(load));
  return loadedParts.get(name);
}

const sizeOf = (pile) => summary.piles[pile].count;

async function valuesOf(pile, start = 0, end = sizeOf(pile)) {
  const parts = summary.piles[pile].parts.filter(
    ([, first], index, all) => first < end && (all[index + 1]?.[1] ?? Infinity) > start,
  );
  const values = (await Promise.all(parts.map(([name]) => loadPart(name)))).flat();
  const first = parts[0]?.[1] ?? 0;
  return values.slice(start - first, end - first);
}

const valueOf = async (pile, index) => (await valuesOf(pile, index, index + 1))[0];

// Claims in a row share one card. Headings are given where they change.
function claimsOf({ path, runs }) {
  let headings = "";
  return runs.flatMap(({ card, claims }) =>
    (card.whole ? [[card.line, card.text]] : claims).map(([line, text, above = headings]) => {
      headings = above;
      return { card, path, line, text, headings, folded: null };
    }),
  );
}

const ownCard = ({ card, ...claim }) => ({ ...card, ...claim });
const cardsOf = (note) => claimsOf(note).map(ownCard);

async function findNote(path) {
  const index = (await valueOf("places", 0)).paths.indexOf(path);
  return index < 0 ? null : valueOf("notes", index);
}

// By id, path or path:line, as on the command line.
async function findCard(ref) {
  const { ids } = await valueOf("places", 0);
  if (Object.hasOwn(ids, ref))
    return cardsOf(await valueOf("notes", ids[ref])).find((card) => card.id === ref);
  const [, path, line] = ref.match(/^(.*?)(?::(\d+))?$/s);
  const note = await findNote(path);
  const cards = note ? cardsOf(note) : [];
  return cards.find((card) => (line ? !card.whole && card.line === Number(line) : card.whole));
}
