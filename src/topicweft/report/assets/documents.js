// Documents with each sentence coloured and numbered by its topic.

const PAGE_SIZE = 5;

function documentCard(item) {
  const text = element("p", { dir: "auto" });
  let run;
  item.sentences.forEach((sentence, place) => {
    const number = item.topics[place];
    if (number !== item.topics[place - 1]) {
      const title = `${number} · ${data.topics[number].name}`;
      run = tinted(element("span", { class: "run", title }, badge(number)), number);
      text.append(run, " ");
    }
    run.append(run.childNodes.length > 1 ? " " : "\u00a0", sentence);
  });
  const facts = [counted(item.length, "sentence")];
  if (item.sentences.length < item.length) facts.push(`the first ${item.sentences.length} are shown`);
  if ("score" in item) facts.push(`score ${item.score.toFixed(2)}`);
  return element(
    "article",
    {},
    element("h3", {}, element("bdi", {}, item.id), element("small", {}, facts.join(" · "))),
    text,
    element("div", { class: "legend" }, [...new Set(item.topics)].map(topicButton)),
  );
}

// Fill a container with pages of documents. Returns the function that sets which documents they are.
function pagedList(container) {
  const previous = element("button", { class: "plain" }, "Previous");
  const next = element("button", { class: "plain" }, "Next");
  const status = element("output");
  const list = element("div");
  let [items, first] = [[], 0];

  function turnTo(start) {
    if (start < 0 || (start > 0 && start >= items.length)) return;
    first = start;
    const shown = items.slice(first, first + PAGE_SIZE);
    list.replaceChildren(...shown.map(documentCard));
    const range = `${first + 1} to ${first + shown.length} of ${counted(items.length, "document")}`;
    status.textContent = items.length ? range : "No document matches";
    // Not `disabled`, which would take the keyboard's focus away on the last page.
    previous.setAttribute("aria-disabled", first === 0);
    next.setAttribute("aria-disabled", first + PAGE_SIZE >= items.length);
  }

  previous.addEventListener("click", () => turnTo(first - PAGE_SIZE));
  next.addEventListener("click", () => turnTo(first + PAGE_SIZE));
  container.append(element("p", { class: "controls" }, previous, next, status), list);
  return (chosen) => {
    items = chosen;
    turnTo(0);
  };
}

if (data.unusual.length) pagedList(one("#unusual-list"))(data.unusual);

if (data.documents.length) {
  const show = pagedList(one("#document-list"));
  const [search, topic] = [one("#document-search"), one("#document-topic")];
  const texts = data.documents.map((item) => folded(`${item.id} ${item.sentences.join(" ")}`));
  const filter = () => {
    const query = folded(search.value.trim());
    const holdsTopic = (item) => topic.value === "" || item.topics.includes(Number(topic.value));
    show(data.documents.filter((item, index) => holdsTopic(item) && texts[index].includes(query)));
  };
  search.addEventListener("input", filter);
  topic.addEventListener("change", filter);
  filter();
}
