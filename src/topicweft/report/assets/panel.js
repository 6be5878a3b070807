// The panel that describes one topic.

const FIRST_TERMS = 10;
const SCORES = ["coherence", "exclusivity", "fidelity", "stability"];
const termsOf = (topic) => [...topic.terms, ...(topic.words ?? [])].map(([term]) => term);

function barList(kind, rows, full) {
  const items = rows.map(([label, value, figure]) => {
    const item = element("li", {}, label, element("span", { class: "figure" }, figure));
    item.style.setProperty("--length", `${(100 * value) / (full || 1)}%`);
    return item;
  });
  return element("ol", { class: `bars ${kind}` }, items);
}

function termPart(kind, terms, words) {
  const rows = terms.map(([term, weight]) => {
    return [element("span", { dir: "auto" }, withMatches(term, words)), weight, `${(100 * weight).toFixed(1)}%`];
  });
  const full = Math.max(...terms.map(([, weight]) => weight));
  const parts = [element("h3", {}, `Top ${kind}`), barList("term-list", rows.slice(0, FIRST_TERMS), full)];
  if (rows.some(([, weight], rank) => rank > 0 && weight > rows[rank - 1][1])) {
    parts.splice(1, 0, element("p", { class: "note" }, "The most telling first, each with its probability."));
  }
  if (rows.length > FIRST_TERMS) {
    const summary = element("summary", {}, `${rows.length - FIRST_TERMS} more`);
    const more = element("details", {}, summary, barList("term-list", rows.slice(FIRST_TERMS), full));
    more.open = more.querySelector("mark") !== null;
    parts.push(more);
  }
  return parts;
}

function neighbourPart(topic) {
  if (!topic.neighbours) return [];
  const rows = topic.neighbours.map(([other, value, ...ends]) => {
    const interval = ends.length ? ` (${ends.map((end) => end.toFixed(2)).join(" to ")})` : "";
    return [topicButton(other), value, value.toFixed(2) + interval];
  });
  return [
    element("h3", {}, data.structure ? "The next sentence's topic" : "Most correlated with"),
    rows.length ? barList("neighbours", rows, 1) : element("p", { class: "note" }, "No other topic clearly goes with it."),
  ];
}

function examplePart(topic) {
  if (!topic.examples) return [];
  const terms = termsOf(topic);
  const quotes = topic.examples.map((example) => {
    const text = element("p", { dir: "auto" }, marked(example.text, terms));
    const share = "share" in example ? ` · ${percent(example.share)} this topic` : "";
    const source = element("cite", {}, element("bdi", {}, example.id), share);
    if (example.text.length < 400) return element("blockquote", {}, text, source);
    const toggle = element("button", { class: "link-like", "aria-expanded": false }, "Show more");
    text.classList.add("clipped");
    toggle.addEventListener("click", () => {
      const clipped = text.classList.toggle("clipped");
      toggle.textContent = clipped ? "Show more" : "Show less";
      toggle.setAttribute("aria-expanded", !clipped);
    });
    return element("blockquote", {}, text, source, toggle);
  });
  return [
    element("h3", {}, data.structure ? "Typical sentences" : "Typical documents"),
    ...(quotes.length ? quotes : [element("p", { class: "note" }, "None in these documents.")]),
  ];
}

function describeTopic(number, words) {
  if (number === undefined) return one("#panel").replaceChildren(element("p", { class: "note empty" }, "No topic matches."));
  const topic = data.topics[number];
  const facts = [`${percent(topic.share)} of the text`];
  if ("start" in topic) facts.push(`opens a document with probability ${topic.start.toFixed(2)}`);
  if ("end" in topic) facts.push(`is followed by the end with probability ${topic.end.toFixed(2)}`);
  for (const score of SCORES) if (typeof topic[score] === "number") facts.push(`${score} ${topic[score].toFixed(2)}`);
  const mark = topic.mark ? [element("p", { class: "notice" }, element("b", {}, `Marked “${topic.mark}”:`), ` ${data.marks[topic.mark]}.`)] : [];
  const lists = [[data.termName, topic.terms], ...(topic.words ? [["words", topic.words]] : [])];
  const close = element("button", { id: "close", class: "plain" }, "Close");
  one("#panel").replaceChildren(
    element("div", { class: "title" }, element("h2", {}, badge(number), element("bdi", {}, withMatches(topic.name, words))), close),
    element("p", { class: "note" }, facts.join(" · ")),
    ...mark,
    element("div", { class: "lists" }, lists.map(([kind, terms]) => element("div", {}, termPart(kind, terms, words)))),
    ...neighbourPart(topic),
    ...examplePart(topic),
  );
  one("#panel").scrollTop = 0;
}
