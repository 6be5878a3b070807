// Documents with each sentence coloured and numbered by its topic.

const PAGE_SIZE = 5;

function documentCard(item, words) {
  const text = element("p", { dir: "auto" });
  let run = text;
  item.sentences.forEach((sentence, place) => {
    const number = item.topics[place];
    if (data.structure && number !== item.topics[place - 1]) {
      const title = `${number} · ${data.topics[number].name}`;
      run = tinted(element("span", { class: "run", title }, badge(number)), number);
      text.append(run, " ");
    }
    const look = place === item.misplaced ? { class: "misplaced", title: "The sentence most out of place" } : {};
    run.append(data.structure && run.childNodes.length === 1 ? "\u00a0" : " ", element("span", look, withMatches(sentence, words)));
  });
  const facts = [counted(item.length, "sentence")];
  if (item.sentences.length < item.length) facts.push(`the first ${item.sentences.length} are shown`);
  item.levels?.forEach((level, column) => level >= 0 && column < 4 && facts.push(`${data.filters[column].name}: ${data.filters[column].levels[level]}`));
  if ("score" in item) facts.push(`score ${item.score.toFixed(2)}`);
  return element(
    "article",
    {},
    element("h3", {}, element("bdi", {}, withMatches(item.id, words)), element("small", {}, facts.join(" · "))),
    text,
    element("div", { class: "legend" }, [...new Set(item.topics)].map(topicButton)),
  );
}

// Fill a container with pages of documents. Returns the function that sets which documents they are.
function pagedList(container, scope = "") {
  const previous = element("button", { class: "plain" }, "Previous");
  const next = element("button", { class: "plain" }, "Next");
  const status = element("output");
  const list = element("div");
  let [items, first, words] = [[], 0, []];

  function turnTo(start) {
    if (start < 0 || (start > 0 && start >= items.length)) return;
    first = start;
    const shown = items.slice(first, first + PAGE_SIZE);
    list.replaceChildren(...shown.map((item) => documentCard(item, words)));
    const range = `${first + 1} to ${first + shown.length} of ${counted(items.length, "document")}`;
    status.textContent = (items.length ? range : "No document matches") + scope;
    // Not `disabled`, which would take the keyboard's focus away on the last page.
    previous.setAttribute("aria-disabled", first === 0);
    next.setAttribute("aria-disabled", first + PAGE_SIZE >= items.length);
  }

  previous.addEventListener("click", () => turnTo(first - PAGE_SIZE));
  next.addEventListener("click", () => turnTo(first + PAGE_SIZE));
  container.append(element("p", { class: "controls" }, previous, next, status), list);
  return (chosen, sought = []) => {
    [items, words] = [chosen, sought];
    turnTo(0);
  };
}

if (data.unusual.length) pagedList(one("#unusual-list"))(data.unusual);

let filterDocuments = () => {};
if (data.documents.length) {
  const held = data.documents.length < data.known ? `${data.documents.length.toLocaleString("en")} of the` : "all";
  const show = pagedList(one("#document-list"), ` · searched ${held} ${counted(data.known, "document")}`);
  const [search, topic, columns] = [one("#document-search"), one("#document-topic"), all("[data-column]")];
  const texts = [];
  const textOf = (item, index) => (texts[index] ??= spaced(`${item.id} ${item.sentences.join(" ")}`));
  filterDocuments = () => {
    const [query, words] = [search.value.trim(), wordsOf(search.value)];
    const isKept = (item, index) =>
      (topic.value === "" || item.topics.includes(Number(topic.value))) &&
      columns.every((select, column) => select.value === "" || item.levels[column] === Number(select.value)) &&
      (!query || item.id === query || (words.length > 0 && holdsAll(textOf(item, index), words)));
    show(data.documents.filter(isKept).sort((a, b) => (b.id === query) - (a.id === query)), words);
  };
  one("#documents .controls").addEventListener("input", filterDocuments);
}
