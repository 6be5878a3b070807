// Choosing a topic, searching, the slider and sorting.

const [graph, panel, search, slider] = ["#graph", "#panel", "#search", "#threshold"].map(one);
const cards = all(".card", graph);
const links = all(".link", graph).map((node) => ({
  node,
  ends: [Number(node.dataset.source), Number(node.dataset.target)],
  value: Number(node.dataset.value),
}));
const searchable = data.topics.map((topic) => folded([topic.name, ...termsOf(topic)].join("\n")));
const currentQuery = () => folded(search.value.trim());
let chosen = null;
let described = data.topics.reduce((best, topic) => (topic.share > best.share ? topic : best)).number;
let opener = null; // where the keyboard returns to when the panel closes

function matchingTopics() {
  const query = currentQuery();
  const matches = (number) => String(number) === query || searchable[number].includes(query);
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
  describeTopic(number, currentQuery());
  refresh();
  one("#announcer").textContent = `Showing topic ${number}: ${data.topics[number].name}`;
  if (fromPanel) panel.focus({ preventScroll: true });
}

function release() {
  if (panel.contains(document.activeElement)) opener?.focus({ preventScroll: true });
  chosen = null;
  refresh();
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
    cards[number].scrollIntoView({ block: "nearest", inline: "nearest" });
  } else if ((key === "Enter" || key === " ") && cards.includes(target)) {
    event.preventDefault();
    choose(Number(target.dataset.topic), target);
  }
});

search.addEventListener("input", () => {
  chosen = null;
  describeTopic(described, currentQuery());
  refresh();
});
slider?.addEventListener("input", refresh);

// Text in the graph stays between these sizes; a narrower screen scrolls instead.
graph.style.minWidth = `${1.08 * graph.viewBox.baseVal.width}px`;
graph.style.maxWidth = `${1.6 * graph.viewBox.baseVal.width}px`;
const entrance = one(".terminal")?.getBoundingClientRect();
if (entrance) graph.parentElement.scrollLeft = entrance.x - graph.parentElement.clientWidth / 2;
for (const node of all("[data-row]")) tinted(node, Number(node.dataset.row));
cards.forEach(tinted);
all(".arrow-keys").forEach(useArrowKeys);
describeTopic(described, "");
refresh();
