// The filters. A chosen note or pair stays chosen when the other filters no longer match it.
const [systemList, kindList, noteList, pairList, meaning, view] =
  ["system", "kind", "document", "pair", "meaning", "case"].map((id) => document.getElementById(id));

// The URL ends up in the browser's history, so it names notes and mentions only by their position.
let chosen;
const loaded = { index: {}, note: {} };
let latestUpdate = 0;

function readUrl() {
  const stated = new URLSearchParams(location.hash.slice(1));
  const known = (list, value) => ([...list.options].find((each) => each.value === value) ?? list.options[0]).value;
  chosen = {
    system: known(systemList, stated.get("system")),
    kind: known(kindList, stated.get("kind")),
    note: stated.get("note") ?? "",
    pair: stated.get("pair") ?? "",
  };
  update();
}

function choose(changes, options) {
  Object.assign(chosen, changes);
  update(options);
}

// Keeps the last file of each sort, so that moving through a note's pairs loads nothing.
function load(sort, name, prepare = (data) => data) {
  const src = `systems/${encodeURIComponent(chosen.system)}/${name}.js`;
  if (loaded[sort].src !== src) {
    const data = new Promise((give, onerror) => {
      const script = element("script", { src, give, onerror, onload: () => script.remove() });
      document.head.append(script);
    });
    loaded[sort] = { src, data: data.then(prepare) };
  }
  return loaded[sort].data;
}

function prepareNote(note) {
  const positions = new Map(Object.keys(note.mentions).map((id, position) => [id, position]));
  for (const pair of note.pairs) pair.key = `${positions.get(pair.source)}-${positions.get(pair.target)}`;
  return { ...note, characters: Array.from(note.text) }; // Offsets count code points.
}

async function update({ preferKind = false } = {}) {
  const thisUpdate = ++latestUpdate;
  view.ariaBusy = "true";
  let notes, note;
  try {
    notes = await load("index", "index");
    if (thisUpdate !== latestUpdate) return;
    if (!Object.keys(notes).includes(chosen.note)) chosen.note = `${Math.max(0, firstNoteOfKind(notes))}`;
    note = await load("note", chosen.note, prepareNote);
  } catch {
    view.replaceChildren("The folder 'systems' must lie beside this page.");
    view.ariaBusy = "false";
    return;
  }
  if (thisUpdate !== latestUpdate) return;

  const pair = pairToShow(note, preferKind);
  chosen.pair = pair?.key ?? "";
  history.replaceState(null, "", `#${new URLSearchParams(chosen)}`);
  showFilters(notes);
  showPairs(note, pair);
  view.replaceChildren(...mismatch(notes, pair));
  if (pair) showCase(view, note, pair);
  view.ariaBusy = "false";
}

function isOfKind(pair) {
  return pair.kinds.includes(chosen.kind);
}

function firstNoteOfKind(notes) {
  return notes.findIndex(({ counts }) => counts[chosen.kind]);
}

function pairToShow(note, preferKind) {
  const kept = note.pairs.find((pair) => pair.key === chosen.pair);
  if (kept && (isOfKind(kept) || !preferKind)) return kept;
  return note.pairs.find(isOfKind) ?? kept ?? note.pairs[0];
}

function showFilters(notes) {
  systemList.value = chosen.system;
  kindList.value = chosen.kind;
  for (const option of kindList.options) {
    const total = notes.reduce((sum, { counts }) => sum + (counts[option.value] ?? 0), 0);
    option.text = `${option.dataset.title} (${total.toLocaleString("en")})`;
  }
  const kind = kindList.selectedOptions[0].dataset;
  meaning.textContent = `${kind.title}: ${kind.meaning}`;

  noteList.replaceChildren();
  notes.forEach(({ id, counts }, number) => {
    noteList.add(new Option(`${id} (${counts[chosen.kind] ?? 0})`, number));
  });
  noteList.value = chosen.note;
}

function showPairs(note, shown) {
  const listsAll = !note.pairs.some(isOfKind);
  const options = note.pairs.filter((pair) => listsAll || isOfKind(pair) || pair === shown).map((pair) => {
    const remark = isOfKind(pair) ? "" : "(Another kind) ";
    return new Option(`${remark}${words(note, pair.source)} → ${words(note, pair.target)}`, pair.key);
  });
  // Replacing the options would lose the list's scroll position.
  const scrolled = pairList.scrollTop;
  pairList.replaceChildren();
  for (const option of options) pairList.add(option);
  pairList.scrollTop = scrolled;
  pairList.value = chosen.pair;
  pairList.selectedOptions[0]?.scrollIntoView({ block: "nearest" });
}

function mismatch(notes, pair) {
  if (pair && isOfKind(pair)) return [];
  const first = firstNoteOfKind(notes);
  const notice = element("p", { className: "warning", id: "mismatch" });
  if (first < 0) notice.append("No pair of this system is of that kind. ");
  else if (notes[chosen.note].counts[chosen.kind]) notice.append("This note has other pairs of that kind. ");
  else {
    const onclick = () => choose({ note: `${first}`, pair: "" });
    notice.append("No pair of this note is of that kind. ", element("button", { onclick }, "Go to a note that has one"), " ");
  }
  if (pair) notice.append("The pair below is of another kind.");
  return [notice];
}

if (systemList.length) {
  systemList.onchange = () => choose({ system: systemList.value });
  kindList.onchange = () => choose({ kind: kindList.value }, { preferKind: true });
  noteList.onchange = () => choose({ note: noteList.value, pair: "" });
  pairList.onchange = () => choose({ pair: pairList.value });
  window.onhashchange = readUrl;
  readUrl();
}
