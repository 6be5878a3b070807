// The address holds the view, so that Back, a reload and a link all bring it back.

const controls = Object.entries({
  search,
  threshold: slider,
  find: documentSearch,
  holding: documentTopic,
  ...Object.fromEntries(columnSelects.map((select, column) => [`column${column}`, select])),
}).filter(([, control]) => control);
const lists = Object.entries({ page: documentList, unusual: unusualList }).filter(([, list]) => list);
let section = null;
let isPlaced = false; // until then, scrolling is the page's own doing

// Choosing, sorting and turning a page are steps that Back undoes. Typing and sliding only change the present step.
function remember(isStep) {
  const pairs = [
    ["topic", chosen, null],
    ["section", section, null],
    ["sort", sortKey, "number"],
    ...controls.map(([name, control]) => [name, control.value, control.defaultValue ?? ""]),
    ...lists.map(([name, list]) => [name, list.page, 1]),
  ];
  const address = `#${new URLSearchParams(pairs.filter(([, value, usual]) => value !== usual).map((pair) => pair.slice(0, 2)))}`;
  if (address !== (location.hash || "#")) isStep ? pushStep(address) : history.replaceState({ place: scrollY }, "", address);
}

function pushStep(address) {
  savePlace();
  history.pushState({ place: scrollY }, "", address);
}

const savePlace = () => history.replaceState({ place: scrollY }, "");

function goToSection(name) {
  const before = location.hash;
  section = name;
  remember(true);
  if (location.hash === before) pushStep(before);
  document.getElementById(name).scrollIntoView();
  savePlace();
}

function recall() {
  const address = location.hash.slice(1);
  const state = new URLSearchParams(address.includes("=") ? address : { section: address });
  for (const [name, control] of controls) {
    control.value = state.get(name) ?? control.defaultValue ?? "";
    if (control.selectedIndex < 0) control.value = "";
  }
  for (const [name, list] of lists) list.page = Number.parseInt(state.get(name)) || 1;
  chosen = data.topics.find((topic) => String(topic.number) === state.get("topic"))?.number ?? null;
  section = all("section").find((one) => one.id === state.get("section"))?.id ?? null;
  sortTopics(state.get("sort"));
  follow();
  recallDocuments();
  recallPlace();
}

function recallDocuments() {
  filterDocuments();
  showUnusual();
}

// A link from elsewhere has no place of its own, and goes to what it names.
function recallPlace() {
  if (history.state) scrollTo(0, history.state.place);
  else if (section) document.getElementById(section).scrollIntoView();
  else if (documentList && (documentList.page > 1 || documentSearch.value)) one("#documents").scrollIntoView();
  else if (chosen !== null) revealTopic(chosen);
  else scrollTo(0, 0);
}

// The browser would scroll before the documents are unpacked, when the page is still too short.
history.scrollRestoration = "manual";
let saving;
addEventListener("scroll", () => {
  clearTimeout(saving);
  if (isPlaced) saving = setTimeout(savePlace, 150);
});
addEventListener("beforeunload", () => isPlaced && savePlace());
addEventListener("popstate", recall);
document.addEventListener("input", () => remember(false));
for (const link of all("nav a")) {
  link.addEventListener("click", (event) => {
    event.preventDefault(); // or the section's name would replace what the address holds
    goToSection(link.hash.slice(1));
  });
}

recall();
const firstPlace = scrollY;
addEventListener("DOMContentLoaded", async () => {
  try {
    await loadDocuments();
    isLoaded = true;
  } catch (error) {
    for (const [, list] of lists) list.status.textContent = `The documents cannot be opened: the file is damaged, or the browser is too old (${error.message}).`;
  }
  const hasMoved = scrollY !== firstPlace;
  recallDocuments();
  if (!hasMoved) recallPlace();
  isPlaced = true;
});
