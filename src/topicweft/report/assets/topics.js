// Choosing a topic, searching the topics, the slider and sorting.

const [panel, search, slider] = ["#panel", "#search", "#threshold"].map(one);
const MOST_RESULTS = 6;
const cards = all("#graph .card");
const links = all("#graph .link").map((node) => ({
  node,
  ends: [Number(node.dataset.source), Number(node.dataset.target)],
  value: Number(node.dataset.value),
}));
const currentQuery = () => search.value.trim();
const largest = data.topics.reduce((best, topic) => (topic.share > best.share ? topic : best)).number;
let chosen = null;
let sortKey = "number";
let opener = null; // where the keyboard returns to when the panel closes

// Each topic's texts with what a match in them is worth: the name most, and a term more the earlier it stands in its list.
const searchable = data.topics.map((topic) => {
  const byRank = (texts, worth) => texts.map((text, rank) => [folded(text), worth / (rank + 1) / Math.sqrt(wordsOf(text).length || 1)]);
  const lists = [topic.terms, topic.words ?? []].flatMap((terms) => byRank(terms.map(([term]) => term), 1));
  return [...byRank(topic.name.split(", "), 10), ...lists];
});

// The best match first. Words that stand together in one term count more than words that are spread over a topic.
function matchingTopics() {
  const [query, matchers] = [currentQuery(), matchersOf(search.value)];
  const score = (number) => {
    const worth = (matches) => searchable[number].reduce((sum, [text, value]) => sum + value * matches(text), 0);
    const together = (text) => Math.min(...matchers.map((matches) => matches(text)));
    if (String(number) === query) return Infinity;
    const least = matchers.length ? Math.min(...matchers.map(worth)) : 0;
    return least && least + 2 * worth(together);
  };
  const scored = data.topics.map((topic) => ({ ...topic, score: score(topic.number) })).filter((topic) => topic.score > 0);
  return scored.sort((a, b) => b.score - a.score || b.share - a.share).map((topic) => topic.number);
}

// Nothing here changes the height of anything on the page, which would move it under the reader.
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
    const standsOut = matches.has(number) || near.has(number) || (!searching && (chosen === null || !links.length));
    card.classList.toggle("match", matches.has(number));
    card.classList.toggle("faint", !standsOut);
    card.setAttribute("aria-pressed", number === chosen);
  });
  for (const row of all("[data-row]")) {
    row.classList.toggle("chosen", Number(row.dataset.row) === chosen);
    row.classList.toggle("match", matches.has(Number(row.dataset.row)));
  }
  if (slider) one("#edge-count").textContent = `${threshold.toFixed(2)} · ${counted(shown.length, "pair")}`;
  document.body.classList.toggle("searching", searching);
  panel.classList.toggle("open", chosen !== null);
}

// The panel and the graph show the chosen topic, or else the best match.
function follow() {
  const matches = matchingTopics();
  const number = chosen ?? (currentQuery() ? matches[0] : largest);
  describeTopic(number, matchersOf(search.value));
  one("#matches").textContent = currentQuery() ? counted(matches.length, "topic") : "";
  one("#results ol").replaceChildren(...matches.slice(0, MOST_RESULTS).map((match) => element("li", {}, topicButton(match))));
  refresh();
  if (graph && number !== undefined && (chosen !== null || currentQuery())) bringIntoFrame(cards[number]);
  else if (graph) setZoom(1);
}

function choose(number, control) {
  const [fromPanel, fromSearch] = [panel.contains(control), control.closest(".search") !== null];
  if (!fromPanel) opener = fromSearch ? search : control;
  chosen = number;
  describeTopic(number, matchersOf(search.value));
  refresh();
  remember(true);
  one("#announcer").textContent = `Showing topic ${number}: ${data.topics[number].name}`;
  if (fromPanel || (isNarrow() && fromSearch)) panel.focus({ preventScroll: true }); // which also closes a phone's keyboard
  if (fromSearch || (isNarrow() && cards.includes(control))) revealTopic(number);
  else if (fromPanel && graph) bringIntoFrame(cards[number]);
  else if (isNarrow() && !fromPanel) scrollBy(0, Math.max(0, control.getBoundingClientRect().bottom + 8 - panel.getBoundingClientRect().top));
  else if (control.closest("header")) one("main").scrollIntoView();
}

function revealTopic(number) {
  if (graph) revealCard(cards[number]);
  else one(`#topics [data-row="${number}"]`).scrollIntoView({ block: isNarrow() ? "start" : "nearest" });
}

function release() {
  if (panel.contains(document.activeElement)) opener?.focus({ preventScroll: true });
  chosen = null;
  refresh();
  remember(true);
}

function sortTopics(key) {
  const button = all("[data-sort]").find((one) => one.dataset.sort === key) ?? one("[data-sort]");
  sortKey = button.dataset.sort;
  const sign = sortKey === "number" ? 1 : -1;
  const value = (row) => data.topics[row.dataset.row][sortKey] ?? -1;
  one("#topics tbody").append(...all("#topics [data-row]").sort((a, b) => sign * (value(a) - value(b)) || a.dataset.row - b.dataset.row));
  for (const header of all("#topics [aria-sort]")) header.removeAttribute("aria-sort");
  button.parentElement.setAttribute("aria-sort", sign > 0 ? "ascending" : "descending");
}

document.addEventListener("click", (event) => {
  const { target } = event;
  const control = target.closest("[data-topic]");
  if (control) {
    event.preventDefault();
    choose(Number(control.dataset.topic), control);
  } else if (target.matches("[data-sort]")) {
    sortTopics(target.dataset.sort);
    remember(true);
  } else if (target === graph || target.id === "close") {
    release();
  }
});

document.addEventListener("keydown", (event) => {
  const { key, target } = event;
  if (key === "Escape") {
    release();
  } else if (key === "Enter" && target === search && matchingTopics().length) {
    const matches = matchingTopics();
    choose(matches[(matches.indexOf(chosen) + 1) % matches.length], search); // each Enter moves on to the next match
  } else if ((key === "Enter" || key === " ") && cards.includes(target)) {
    event.preventDefault();
    choose(Number(target.dataset.topic), target);
  }
});

search.addEventListener("input", () => {
  chosen = null;
  follow();
});
// The list is shown while the box has the focus, and Safari would take that away before the click.
one("#results").addEventListener("mousedown", (event) => event.preventDefault());
slider?.addEventListener("input", refresh);

// Paper cannot be unfolded.
let unfolded = [];
addEventListener("beforeprint", () => {
  unfolded = all(".rest details:not([open])");
  for (const details of unfolded) details.open = true;
});
addEventListener("afterprint", () => unfolded.forEach((details) => (details.open = false)));

for (const node of all("[data-row], [data-tint]")) tinted(node, Number(node.dataset.row ?? node.dataset.tint));
cards.forEach(tinted);
all(".arrow-keys").forEach(useArrowKeys);
