// The documents: unpacking them, finding them, and showing them a page at a time.

const PAGE_SIZE = 5;
const [SHORT_TEXT, SHORT_LINES] = [900, 14]; // a longer document is cut until the reader asks for all of it
const BEFORE_MATCH = 150;
const NO_TOPIC = { empty: "It is empty.", "unknown-words": "The model knows none of its words.", "no-topic": "No topic fits it." };
const documents = [];

async function unpack(pack) {
  const letters = atob(pack.textContent);
  const bytes = new Uint8Array(letters.length);
  for (let place = 0; place < bytes.length; place++) bytes[place] = letters.charCodeAt(place);
  return new Response(new Response(bytes).body.pipeThrough(new DecompressionStream("deflate"))).json();
}

async function loadDocuments() {
  for (const pack of all(".pack")) {
    for (const item of await unpack(pack)) documents.push(item);
    pack.remove();
  }
}

// Where a long document is cut, so that what was sought or is out of place is seen.
function shownSpan(item, matchers) {
  const text = item.pieces.join("");
  let start = "misplaced" in item ? item.pieces.slice(0, item.misplaced).join("").length : 0;
  if (matchers.length) {
    for (const word of text.matchAll(WORD)) {
      if (!matchers.some((matches) => matches(folded(word[0])))) continue;
      start = word.index + Math.max(0, word[0].indexOf(matchers[0].unspaced));
      break;
    }
  }
  const reach = (from) => from + text.substr(from, SHORT_TEXT).split(/[\n\u2029]/, SHORT_LINES).join(" ").length;
  const wordStart = (place) => (place >= text.length ? place : place + text.substr(place, 30).search(/\s|$/));
  if (start + BEFORE_MATCH < reach(0) || reach(0) >= text.length) return [0, wordStart(reach(0))];
  const lines = text.slice(Math.max(0, start - BEFORE_MATCH), start).split(/[\n\u2029]/);
  start = Math.min(start, wordStart(start - lines.slice(-2).join(" ").length));
  return [start, wordStart(reach(start))];
}

function documentText(item, matchers, [start, end]) {
  const text = element("p", { dir: "auto" }, start > 0 ? "[…] " : "");
  let [run, previous, offset] = [text, -1, 0];
  item.pieces.forEach((piece, place) => {
    const seen = withParagraphs(piece.slice(Math.max(0, start - offset), Math.max(0, end - offset)));
    offset += piece.length;
    if (!seen.trim()) return;
    const number = data.structure ? (item.topics[place] ?? -1) : -1;
    if (number !== previous) {
      const title = number < 0 ? "" : `${number} · ${data.topics[number].name}`;
      run = number < 0 ? text : tinted(element("span", { class: "run", title }, badge(number), "\u00a0"), number);
      if (run !== text) text.append(run);
    }
    const look = place === item.misplaced ? { class: "misplaced", title: "The sentence most out of place" } : {};
    const sentence = element("span", look);
    for (const node of withMatches(seen.trimEnd(), matchers)) sentence.append(node);
    run.append(sentence);
    (item.topics[place + 1] === number ? run : text).append(seen.slice(seen.trimEnd().length));
    previous = number;
  });
  if (end < offset) text.append(" […]");
  return text;
}

function documentCard(item, matchers, isWhole) {
  const whole = [0, item.pieces.reduce((length, piece) => length + piece.length, 0)];
  const short = shownSpan(item, matchers);
  const facts = item.title ? [element("bdi", { class: "id" }, withMatches(item.id, matchers))] : [];
  item.levels?.forEach((level, column) => level >= 0 && column < 4 && facts.push(`${data.filters[column].name}: ${data.filters[column].levels[level]}`));
  if ("score" in item) facts.push(`unusual order, score ${item.score.toFixed(2)}`);
  const name = element("bdi", { class: item.title ? "title" : "id" }, withMatches(item.title ?? item.id, matchers));
  const topics = [...new Set(item.topics)].filter((number) => number >= 0).flatMap((number) => [topicButton(number), " "]);
  const card = element(
    "article",
    {},
    element("h3", {}, name, " ", element("small", {}, facts.flatMap((fact) => [" · ", fact]).slice(1))),
    documentText(item, matchers, isWhole ? whole : short),
    element("div", { class: "legend" }, item.status ? element("small", {}, NO_TOPIC[item.status]) : topics),
  );
  if (short[0] > 0 || short[1] < whole[1]) {
    const toggle = element("button", { class: "link-like more", "aria-expanded": isWhole }, isWhole ? "Show less" : "Read it whole");
    toggle.addEventListener("click", () => {
      const other = documentCard(item, matchers, !isWhole);
      card.replaceWith(other);
      other.querySelector(".more").focus({ preventScroll: true });
      if (other.getBoundingClientRect().top < 0) other.scrollIntoView();
    });
    card.lastChild.before(toggle);
  }
  return card;
}

// Pages of documents in a container, with Previous and Next above and below them.
class PagedList {
  page = 1;
  items = null;

  constructor(container) {
    this.container = container;
    this.status = element("output", {}, "Opening the documents…");
    this.list = element("div");
    this.buttons = [-1, 1, -1, 1].map((step) => {
      const button = element("button", { class: "plain", "data-step": step }, step < 0 ? "Previous" : "Next");
      button.addEventListener("click", () => this.turn(step));
      return button;
    });
    const controls = (...children) => element("p", { class: "controls" }, children.flatMap((child) => [child, " "]));
    container.append(controls(...this.buttons.slice(0, 2), this.status), this.list, controls(...this.buttons.slice(2)));
  }

  has(page) {
    return page === 1 || (page > 1 && (page - 1) * PAGE_SIZE < this.items?.length);
  }

  turn(step) {
    if (!this.has(this.page + step)) return;
    this.page += step;
    remember(true);
    this.draw();
    if (this.container.getBoundingClientRect().top < 0) this.container.scrollIntoView();
  }

  // A document that was asked for by its `id` is shown whole.
  show(items, { matchers = [], id = null, scope = "" } = {}) {
    Object.assign(this, { items, matchers, id, scope });
    this.container.removeAttribute("aria-busy");
    this.draw();
  }

  draw() {
    if (!this.has(this.page)) this.page = 1;
    const first = (this.page - 1) * PAGE_SIZE;
    const shown = this.items.slice(first, first + PAGE_SIZE);
    this.list.replaceChildren(...shown.map((item) => documentCard(item, this.matchers, item.id === this.id)));
    const range = `${(first + 1).toLocaleString("en")} to ${(first + shown.length).toLocaleString("en")} of ${counted(this.items.length, "document")}`;
    this.status.textContent = (shown.length ? range : "No document matches") + this.scope;
    // Not `disabled`, which would take the keyboard's focus away on the last page.
    for (const button of this.buttons) button.setAttribute("aria-disabled", !this.has(this.page + Number(button.dataset.step)));
    this.container.lastChild.hidden = this.items.length <= PAGE_SIZE;
  }
}

const [documentList, unusualList] = ["#document-list", "#unusual-list"].map((name) => one(name) && new PagedList(one(name)));
const [documentSearch, documentTopic, columnSelects] = [one("#document-search"), one("#document-topic"), all("[data-column]")];
let isLoaded = false;

function hasTopic(item, wanted) {
  if (wanted === "none") return "status" in item;
  return wanted.startsWith("route") ? `route${item.route}` === wanted : item.topics.includes(Number(wanted));
}

function filterDocuments() {
  if (!isLoaded || !documentList) return;
  const [query, topic] = [documentSearch.value.trim(), documentTopic.value];
  const matchers = matchersOf(query);
  const levels = columnSelects.flatMap((select, column) => (select.value === "" ? [] : [[column, Number(select.value)]]));
  const [named, found] = [[], []];
  for (const item of documents) {
    if ((topic !== "" && !hasTopic(item, topic)) || levels.some(([column, level]) => item.levels[column] !== level)) continue;
    if (!query) {
      found.push(item);
    } else if (item.id.trim() === query) {
      named.push(item);
    } else {
      item.folded ??= folded(`${item.id}\n${item.title ?? ""}\n${item.pieces.join("")}`);
      if (matchers.length ? matchers.every((matches) => matches(item.folded)) : item.folded.includes(folded(query))) found.push(item);
    }
  }
  const { held, total } = data.counts;
  const chosen = [documentTopic, ...columnSelects].filter((select) => select.value !== "").map((select) => select.selectedOptions[0].text);
  const searched = `searched ${held < total ? `${held.toLocaleString("en")} of the` : "all"} ${counted(total, "document")}`;
  const scope = [...(query ? [`${searched} for “${query}”`] : []), ...chosen].map((part) => ` · ${part}`).join("");
  documentList.show(named.concat(found), { matchers, id: named[0]?.id, scope });
}

function showUnusual() {
  if (isLoaded) unusualList?.show(documents.filter((item) => "score" in item).sort((a, b) => b.score - a.score));
}

// Go to the list with one of its controls set, and the others cleared.
function listDocuments(control, value) {
  for (const other of [documentSearch, documentTopic, ...columnSelects]) other.value = other === control ? value : "";
  documentList.page = 1;
  if (isNarrow()) chosen = null; // or its sheet would cover them
  goToSection("documents");
  refresh();
  filterDocuments();
}

one("#documents .controls")?.addEventListener("input", () => {
  documentList.page = 1;
  filterDocuments();
});
document.addEventListener("click", ({ target }) => {
  const { document: id, route } = target.closest("[data-document], [data-route]")?.dataset ?? {};
  if (id !== undefined) listDocuments(documentSearch, id);
  if (route !== undefined) listDocuments(documentTopic, `route${route}`);
});
