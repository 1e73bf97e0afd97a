// Notes and replies enter the page only as text nodes.
const [system, kind, chosenNote, chosenPair, view] =
  ["system", "kind", "document", "pair", "case"].map((id) => document.getElementById(id));
let note, latest;

function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

// Only the answer to the latest request is used.
function load(name, use) {
  const script = (latest = element("script", {
    src: `systems/${encodeURIComponent(system.value)}/${name}.js`,
    give: (value) => script === latest && use(value),
    onload: () => script.remove(),
    onerror: () => view.replaceChildren("The folder 'systems' must lie beside this page."),
  }));
  document.head.append(script);
}

function showNotes(notes) {
  for (const option of kind.options) {
    const total = notes.reduce((sum, each) => sum + (each.counts[option.value] ?? 0), 0);
    option.text = `${option.dataset.title} (${total.toLocaleString("en")})`;
  }
  const before = chosenNote.value;
  chosenNote.replaceChildren();
  chosenPair.replaceChildren();
  notes.forEach(({ id, counts }, number) => {
    const count = counts[kind.value];
    if (count) chosenNote.add(new Option(`${id} (${count})`, number, false, `${number}` === before));
  });
  if (chosenNote.length) load(chosenNote.value, showPairs);
  else view.replaceChildren(element("p", {}, "No pair of this system is of that kind."));
}

function showPairs(loaded) {
  note = { ...loaded, characters: Array.from(loaded.text) }; // Offsets count code points.
  chosenPair.replaceChildren();
  note.pairs.forEach((pair, number) => {
    if (pair.kinds.includes(kind.value))
      chosenPair.add(new Option(`${words(pair.source)} → ${words(pair.target)}`, number));
  });
  chosenPair.selectedIndex = 0;
  showCase();
}

function words(id) {
  const parts = note.mentions[id].map((span) => note.characters.slice(...span).join(""));
  return note.text ? parts.join(" … ") : id;
}

function marked(pair) {
  const ends = ["source", "target"];
  const cuts = [0, note.characters.length, ...ends.flatMap((end) => note.mentions[pair[end]].flat())];
  return cuts.sort((a, b) => a - b).slice(1).map((stop, place) => {
    const start = cuts[place], text = note.characters.slice(start, stop).join("");
    const own = ends.filter((end) => note.mentions[pair[end]].some(([a, b]) => a <= start && start < b));
    return own.length && text ? element("mark", { className: own.join(" ") }, text) : text;
  });
}

function showCase() {
  const pair = note.pairs[chosenPair.value], listed = (names) => names.join(", ") || "none";
  const row = (...cells) => element("tr", {}, ...cells.map((cell) => element("td", {}, cell)));
  const text = element("div", { id: "note" }, ...marked(pair));
  view.replaceChildren(
    element("h2", {}, element("mark", { className: "source" }, words(pair.source)), " → ",
      element("mark", { className: "target" }, words(pair.target))),
    element("table", {}, row("Gold", listed(pair.gold)), row("Predicted", listed(pair.said)),
      ...Object.entries(pair.answers).map(([name, [answer, p]]) =>
        row(`${name}?`, p === null ? answer : `${answer} (${p.toFixed(3)})`))),
    element("h2", {}, "The note"), text,
  );
  if (pair.broken) {
    const shown = pair.triangles.length < pair.broken ? `, of which the first ${pair.triangles.length}` : "";
    view.append(element("h2", {}, `Violated triangles: ${pair.broken}${shown}`),
      ...pair.triangles.map((sides) => element("pre", { className: "triangle" },
        sides.map(([a, b, names]) => `${words(a)} → ${words(b)}: ${listed(names)}`).join("\n"))));
  }
  const samples = pair.samples.map((number) => note.conversations[number]);
  if (samples.length) view.append(element("h2", {}, "Prompts and raw replies"));
  samples.forEach((turns, sample) => {
    if (samples.length > 1) view.append(element("h3", {}, `Sample ${sample + 1} of ${samples.length}`));
    turns.forEach(({ message, reply, end }, turn) => view.append(
      element("pre", { className: "prompt" }, (turn ? "" : note.opening) + message),
      element("pre", { className: "reply" }, reply),
      end === "end" ? "" : element("i", {}, `It ended with: ${end}`),
    ));
  });
  text.scrollTop = (text.querySelector("mark")?.offsetTop ?? 0) - 40;
}

system.onchange = kind.onchange = () => load("index", showNotes);
chosenNote.onchange = () => load(chosenNote.value, showPairs);
chosenPair.onchange = showCase;
if (system.length) system.onchange();
