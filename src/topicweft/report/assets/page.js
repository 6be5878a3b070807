// Choosing a topic, searching, the slider and sorting, and keeping them in the address.

const [panel, search, slider] = ["#panel", "#search", "#threshold"].map(one);
const cards = all(".card", graph);
const links = all(".link", graph).map((node) => ({
  node,
  ends: [Number(node.dataset.source), Number(node.dataset.target)],
  value: Number(node.dataset.value),
}));
const searchable = data.topics.map((topic) => spaced([topic.name, ...termsOf(topic)].join(" ")));
const currentQuery = () => search.value.trim();
let chosen = null;
const largest = data.topics.reduce((best, topic) => (topic.share > best.share ? topic : best)).number;
let described = largest;
let opener = null; // where the keyboard returns to when the panel closes

function matchingTopics() {
  const [query, words] = [currentQuery(), wordsOf(search.value)];
  const matches = (number) => !query || String(number) === query || (words.length > 0 && holdsAll(searchable[number], words));
  return data.topics.map((topic) => topic.number).filter(matches);
}

function refresh() {
  const threshold = slider ? Number(slider.value) : -Infinity;
  const shown = links.filter((link) => link.value > threshold);
  const near = new Set([chosen, ...shown.filter((link) => link.ends.includes(chosen)).flatMap((link) => link.ends)]);
  const [matches, searching] = [new Set(matchingTopics()), currentQuery() !== ""];
  for (const { node, ends, value } of links) {
    node.classList.toggle("under", value <= threshold);
    node.classList.toggle("near", ends.includes(chosen));
    node.classList.toggle("faint", chosen === null ? searching : !ends.includes(chosen));
  }
  cards.forEach((card, number) => {
    const isMatch = searching && matches.has(number);
    const standsOut = isMatch || near.has(number) || (!searching && (chosen === null || !links.length));
    card.classList.toggle("match", isMatch);
    card.classList.toggle("faint", !standsOut);
    card.setAttribute("aria-pressed", number === chosen);
  });
  for (const row of all("[data-row]")) row.classList.toggle("chosen", Number(row.dataset.row) === chosen);
  for (const row of all("#topics [data-row]")) row.hidden = !matches.has(Number(row.dataset.row));
  keepTabStop();
  one("#matches").textContent = searching ? counted(matches.size, "topic") : "";
  if (slider) one("#edge-count").textContent = `${threshold.toFixed(2)} · ${counted(shown.length, "pair")}`;
  document.body.classList.toggle("searching", searching);
  panel.classList.toggle("open", chosen !== null);
}

// The table's one stop for Tab must be a row that the search has left.
function keepTabStop() {
  const visible = all("#topics tr:not([hidden]) [data-topic]");
  if (visible.length && !visible.some((button) => button.tabIndex === 0)) visible[0].tabIndex = 0;
}

function choose(number, control) {
  const fromPanel = panel.contains(control);
  if (!fromPanel) opener = control;
  chosen = described = number;
  describeTopic(number, wordsOf(search.value));
  refresh();
  remember(true);
  one("#announcer").textContent = `Showing topic ${number}: ${data.topics[number].name}`;
  if (fromPanel) panel.focus({ preventScroll: true });
}

function release() {
  if (panel.contains(document.activeElement)) opener?.focus({ preventScroll: true });
  chosen = null;
  refresh();
  remember(true);
}

function sortTopics(button) {
  const key = button.dataset.sort;
  const sign = key === "number" ? 1 : -1;
  const value = (row) => data.topics[row.dataset.row][key] ?? -1;
  one("#topics tbody").append(...all("#topics [data-row]").sort((a, b) => sign * (value(a) - value(b))));
  for (const header of all("#topics [aria-sort]")) header.removeAttribute("aria-sort");
  button.parentElement.setAttribute("aria-sort", sign > 0 ? "ascending" : "descending");
}

document.addEventListener("click", ({ target }) => {
  const control = target.closest("[data-topic]");
  if (control) choose(Number(control.dataset.topic), control);
  else if (target.matches("[data-sort]")) sortTopics(target);
  else if (target === graph || target.id === "close") release();
});

document.addEventListener("keydown", (event) => {
  const { key, target } = event;
  if (key === "Escape") {
    release();
  } else if (key === "Enter" && target === search && currentQuery() && matchingTopics().length) {
    // Each Enter moves on to the next match.
    const matches = matchingTopics();
    const exact = matches.find((number) => String(number) === currentQuery());
    const number = chosen === null && exact !== undefined ? exact : matches[(matches.indexOf(chosen) + 1) % matches.length];
    choose(number, search);
    frame.scrollIntoView({ block: "nearest" });
    bringIntoFrame(cards[number]);
  } else if ((key === "Enter" || key === " ") && cards.includes(target)) {
    event.preventDefault();
    choose(Number(target.dataset.topic), target);
  }
});

// The panel and the graph show the chosen topic, or else one that matches.
function follow() {
  const matches = matchingTopics();
  const number = chosen ?? (matches.includes(described) ? described : matches[0]);
  described = number ?? described;
  describeTopic(number, wordsOf(search.value));
  refresh();
  if (number !== undefined && (chosen !== null || currentQuery())) bringIntoFrame(cards[number]);
  else setZoom(1);
}

const remembered = Object.entries({
  search,
  threshold: slider,
  find: one("#document-search"),
  holding: one("#document-topic"),
  ...Object.fromEntries(all("[data-column]").map((select, column) => [`column${column}`, select])),
}).filter(([, control]) => control);

// Choosing a topic is a step that Back undoes. Typing and sliding only change the present step.
function remember(isStep) {
  const changed = remembered.filter(([, control]) => control.value !== (control.defaultValue ?? ""));
  const pairs = [...(chosen === null ? [] : [["topic", chosen]]), ...changed.map(([name, control]) => [name, control.value])];
  const address = `#${new URLSearchParams(pairs)}`;
  if (address !== (location.hash || "#")) history[isStep ? "pushState" : "replaceState"](null, "", address);
}

function recall() {
  const state = new URLSearchParams(location.hash.slice(1));
  for (const [name, control] of remembered) control.value = state.get(name) ?? control.defaultValue ?? "";
  chosen = data.topics.find((topic) => String(topic.number) === state.get("topic"))?.number ?? null;
  described = chosen ?? largest;
  follow();
  filterDocuments();
}

search.addEventListener("input", () => {
  chosen = null;
  follow();
});
slider?.addEventListener("input", refresh);
document.addEventListener("input", () => remember(false));
addEventListener("popstate", recall);
for (const link of all("nav a")) {
  link.addEventListener("click", (event) => {
    event.preventDefault(); // or the section's name would replace what the address holds
    one(link.getAttribute("href")).scrollIntoView();
  });
}

for (const node of all("[data-row]")) tinted(node, Number(node.dataset.row));
cards.forEach(tinted);
all(".arrow-keys").forEach(useArrowKeys);
recall();
