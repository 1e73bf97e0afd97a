// Shows one pair of a note. Notes and replies enter the page only as text nodes.
const ENDS = ["source", "target"];

function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

function showCase(view, note, pair) {
  const [source, target] = ENDS.map((end) => element("mark", { className: end }, words(note, pair[end])));
  const text = noteWithMarks(note, pair);
  view.append(
    element("h2", {}, source, " → ", target),
    table([["Gold", listed(pair.gold)], ["Predicted", listed(pair.said)]]),
    element("p", { id: "verdict" }, `${verdict(pair)} ${mergedRelations(note, pair)}`),
    element("h2", {}, "The note"),
    note.text ? text : element("p", {}, "The corpus does not have the text of this note."),
    ...answers(pair),
    ...triangles(note, pair),
    ...conversations(note, pair),
  );
  view.scrollTop = 0;
  if (note.text) revealMarks(text);
}

function words(note, id) {
  const parts = note.mentions[id].map((span) => note.characters.slice(...span).join(""));
  return note.text ? parts.join(" … ") : id;
}

function listed(names) {
  return names.join(", ") || "none";
}

function table(rows) {
  const row = (cells) => element("tr", {}, ...cells.map((cell) => element("td", {}, cell)));
  return element("table", {}, ...rows.map(row));
}

function verdict(pair) {
  const verdicts = {
    right: "This counts as right.",
    wrong: "This counts as wrong.",
    several: "The gold label is among several predicted ones. F1 gives that partial credit, and strict F1 gives none.",
    none: "This counts as an error, because the system predicted no relation.",
    unlabelled: "The corpus gives this pair no label, so no answer counts as right.",
  };
  return verdicts[pair.kinds.find((kind) => kind in verdicts)];
}

// Relations that differ can still count as the same, which would look like a mistake in the scoring.
function mergedRelations(note, pair) {
  const names = [...new Set([...pair.gold, ...pair.said])];
  const merged = names.filter((name) => note.labels[name] === "overlap");
  if (merged.length < 2) return "";
  const finer = merged.filter((name) => name !== "overlap");
  const subject = new Intl.ListFormat("en-GB").format(finer);
  const verb = ["counts", "both count", "all count"][finer.length - 1];
  return `Scores use only the labels before, after and overlap. For them, ${subject} ${verb} as overlap.`;
}

function noteWithMarks(note, pair) {
  const spans = ENDS.flatMap((end) => note.mentions[pair[end]]);
  const cuts = [...new Set([0, note.characters.length, ...spans.flat()])].sort((a, b) => a - b);
  const pieces = cuts.slice(1).map((stop, place) => {
    const start = cuts[place];
    const piece = note.characters.slice(start, stop).join("");
    const ends = ENDS.filter((end) => note.mentions[pair[end]].some(([from, to]) => from <= start && start < to));
    return ends.length ? element("mark", { className: ends.join(" ") }, piece) : piece;
  });
  return element("div", { className: "note" }, ...pieces);
}

// Mentions that lie too far apart for one box get a box each.
function revealMarks(box) {
  const marks = [...box.querySelectorAll("mark")];
  if (!marks.length || centre(box, marks)) return;
  box.classList.add("half");
  const second = box.cloneNode(true);
  box.after(element("p", { className: "help" }, "The same note, at the other mention:"), second);
  for (const [half, end] of [[box, "source"], [second, "target"]]) {
    const own = [...half.querySelectorAll(`mark.${end}`)];
    if (own.length && !centre(half, own)) half.scrollTop = own[0].offsetTop;
  }
}

// Returns whether the marks fit into the box together.
function centre(box, marks) {
  const top = marks[0].offsetTop;
  const bottom = marks.at(-1).offsetTop + marks.at(-1).offsetHeight;
  box.scrollTop = (top + bottom - box.clientHeight) / 2;
  return bottom - top < box.clientHeight;
}

function answers(pair) {
  const rows = Object.entries(pair.answers).map(([relation, [answer, probability]]) => [
    `${relation}?`,
    probability === null ? answer : `${answer} (probability of this relation: ${probability.toFixed(3)})`,
  ]);
  if (!rows.length) return [];
  return [
    element("h2", {}, "The answer for each relation"),
    element("p", { className: "help" }, "Only yes predicts a relation. Unparsed means that no answer could be read in the reply."),
    table(rows),
  ];
}

function triangles(note, pair) {
  if (!pair.broken) return [];
  const shown = pair.triangles.length < pair.broken ? `, of which the first ${pair.triangles.length} are shown` : "";
  const side = ([from, to, relations]) => `${words(note, from)} → ${words(note, to)}: ${listed(relations)}`;
  return [
    element("h2", {}, `Broken triangles: ${pair.broken}${shown}`),
    element("p", { className: "help" }, "A triangle is three mentions whose three pairs all have a predicted relation. It is broken if those relations cannot all be true."),
    ...pair.triangles.map((sides) => element("pre", { className: "triangle" }, sides.map(side).join("\n"))),
  ];
}

function prompt(text) {
  return element("pre", { className: "prompt" }, text);
}

// Marks or tags can change the note's last words. Then the whole message counts as the note.
function splitAfterNote(note, message) {
  const ending = note.text.trim().slice(-40);
  const found = message.lastIndexOf(ending);
  const cut = found < 0 ? message.length : found + ending.length;
  return [message.slice(0, cut), message.slice(cut).trimStart()];
}

function conversations(note, pair) {
  const samples = pair.samples.map((number) => note.conversations[number]);
  const parts = samples.length ? [element("h2", {}, "Prompts and raw replies")] : [];
  samples.forEach((turns, sample) => {
    if (samples.length > 1) parts.push(element("h3", {}, `Conversation ${sample + 1} of ${samples.length}`));
    turns.forEach(({ message, reply, end }, turn) => {
      const [withNote, question] = turn ? ["", message] : splitAfterNote(note, note.opening + message);
      parts.push(element("h4", {}, "Prompt"));
      if (withNote) parts.push(element("details", {}, element("summary", {}, "The part with the note"), prompt(withNote)));
      if (question) parts.push(prompt(question));
      parts.push(element("h4", {}, "Reply"), element("pre", { className: "reply" }, reply));
      if (end !== "end") parts.push(element("i", {}, `The reply ended with: ${end}`));
    });
  });
  return parts;
}
