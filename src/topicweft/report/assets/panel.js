// The panel that describes one topic.

const [FIRST_TERMS, FIRST_GROUPS] = [10, 12];
const SCORES = ["coherence", "exclusivity", "fidelity", "stability"];
const termsOf = (topic) => [...topic.terms, ...(topic.words ?? [])].map(([term]) => term);

function barList(kind, rows, full) {
  const items = rows.map(([label, value, figure]) => {
    const item = element("li", {}, label, " ", element("span", { class: "figure" }, figure));
    item.style.setProperty("--length", `${(100 * value) / (full || 1)}%`);
    return item;
  });
  return element("ol", { class: `bars ${kind}` }, items);
}

function termPart(kind, terms, matchers) {
  const rows = terms.map(([term, weight]) => {
    return [element("span", { dir: "auto" }, withMatches(term, matchers)), weight, `${(100 * weight).toFixed(1)}%`];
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
  const rows = topic.neighbours.map(([other, value, low, high]) => {
    const interval = low === undefined ? "" : high < 1 ? ` (${low.toFixed(2)} to ${high.toFixed(2)})` : ` (at least ${low.toFixed(2)})`;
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
    const text = element("p", { dir: "auto" }, marked(withParagraphs(example.text), terms));
    const share = "share" in example ? ` · ${percent(example.share)} this topic` : "";
    const look = { class: "link-like", "data-document": example.id, title: "Read the whole document" };
    const source = element("cite", {}, element("button", look, element("bdi", {}, example.title ?? example.id)), share);
    if (example.text.length < 400) return element("blockquote", {}, text, source);
    const toggle = element("button", { class: "link-like more", "aria-expanded": false }, "Show more");
    text.classList.add("clipped");
    toggle.addEventListener("click", () => {
      const clipped = text.classList.toggle("clipped");
      toggle.textContent = clipped ? "Show more" : "Show less";
      toggle.setAttribute("aria-expanded", !clipped);
    });
    return element("blockquote", {}, text, toggle, source);
  });
  return [
    element("h3", {}, data.structure ? "Typical sentences" : "Typical documents"),
    ...(quotes.length ? quotes : [element("p", { class: "note" }, "None in these documents.")]),
  ];
}

function groupParts(topic) {
  return data.groupings.flatMap(({ column, groups }, place) => {
    const cells = topic.groups[place].map((cell, group) => ({ ...cell, name: groups[group][0], size: groups[group][1] }));
    if (cells.length > FIRST_GROUPS) cells.sort((a, b) => b.sign - a.sign || b.share - a.share);
    const rows = cells.map(({ name, size, share, low, high, sign }) => {
      const interval = low === null ? "" : ` (${percent(low).slice(0, -1)} to ${percent(high).slice(0, -1)})`;
      const label = element("span", {}, element("bdi", {}, name), " ", element("small", { title: counted(size, "document") }, `n = ${size.toLocaleString("en")}`));
      return [label, share, `${["▼ ", "", "▲ "][sign + 1]}${percent(share)}${interval}`];
    });
    const wording = cells.filter((cell) => cell.wording).map((cell) => {
      return element("p", { class: "worded" }, element("b", {}, element("bdi", {}, cell.name), ":"), " ", element("bdi", {}, cell.wording));
    });
    const full = Math.max(...cells.map((cell) => cell.share));
    const parts = [element("h3", {}, `Share by ${column}`), barList("group-list", rows.slice(0, FIRST_GROUPS), full)];
    if (rows.length > FIRST_GROUPS) {
      const summary = element("summary", {}, `${rows.length - FIRST_GROUPS} more`);
      parts.push(element("details", {}, summary, barList("group-list", rows.slice(FIRST_GROUPS), full)));
    }
    return wording.length ? [...parts, element("h3", {}, `Wording by ${column}`), ...wording] : parts;
  });
}

function shape(tag, attributes, ...children) {
  const made = document.createElementNS(one("svg").namespaceURI, tag);
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, value);
  made.append(...children);
  return made;
}

// The fitted curve with its 95% band, over the observed means. It has gaps where documents are too few.
function trendChart({ curve, dots = [] }) {
  const [left, right, top, bottom] = [38, 296, 8, 100];
  const most = Math.ceil(100 * Math.max(0.01, ...curve.map((point) => point[3]), ...dots.map((dot) => dot[1]))) / 100;
  const at = (x, share) => [left + x * (right - left), bottom - (share / most) * (bottom - top)];
  const stretches = [[]];
  for (const point of curve) point[1] === null ? stretches.push([]) : stretches.at(-1).push(point);
  const line = (points, column) => points.map((point) => at(point[0], point[column])).join(" ");
  const label = (x, y, anchor, text) => shape("text", { x, y, "text-anchor": anchor }, text);
  return shape(
    "svg",
    { class: "trend", viewBox: "0 0 300 118", role: "img", "aria-label": `The share along ${data.trend.column}` },
    shape("path", { class: "axes", d: `M${left} ${top}V${bottom}H${right}` }),
    ...stretches.filter((points) => points.length).flatMap((points) => [
      shape("polygon", { points: `${line(points, 2)} ${line([...points].reverse(), 3)}` }),
      shape("polyline", { points: line(points, 1) }),
    ]),
    ...dots.map((dot) => shape("circle", { cx: at(...dot)[0], cy: at(...dot)[1], r: 1.8 })),
    label(left - 4, top + 4, "end", `${Math.round(100 * most)}%`),
    label(left - 4, bottom, "end", "0%"),
    label(left, bottom + 14, "start", data.trend.ends[0]),
    label(right, bottom + 14, "end", data.trend.ends[1]),
  );
}

function trendPart(topic) {
  if (!data.trend) return [];
  const said = (data.trend.said[topic.number] ?? ["No clear change."]).map((piece) => (piece === topic.number ? "this" : piece));
  const parts = [element("h3", {}, `Share by ${data.trend.column}`), element("p", { class: "worded" }, said)];
  const adjusted = data.trend.adjustedFor.length ? `, which allows for ${data.trend.adjustedFor.join(", ")}` : "";
  const note = element("p", { class: "note" }, `Dots are observed means. The line is the formula's fit${adjusted}.`);
  return topic.curve ? [...parts, trendChart(topic), note] : parts;
}

function describeTopic(number, matchers) {
  if (number === undefined) return one("#panel").replaceChildren(element("p", { class: "note empty" }, "No topic matches."));
  const topic = data.topics[number];
  const facts = [`${percent(topic.share)} of the average document`];
  if ("start" in topic) facts.push(`opens a document with probability ${topic.start.toFixed(2)}`);
  if ("end" in topic) facts.push(`is followed by the end with probability ${topic.end.toFixed(2)}`);
  for (const score of SCORES) if (typeof topic[score] === "number") facts.push(`${score} ${topic[score].toFixed(2)}`);
  const mark = topic.mark ? [element("p", { class: "notice" }, element("b", {}, `Marked “${topic.mark}”:`), ` ${data.marks[topic.mark]}.`)] : [];
  const lists = [[data.termName, topic.terms], ...(topic.words ? [["words", topic.words]] : [])];
  const close = element("button", { id: "close", class: "plain" }, "Close");
  one("#panel").replaceChildren(
    element("div", { class: "title" }, element("h2", {}, badge(number), " ", element("bdi", {}, withMatches(topic.name, matchers))), close),
    element("p", { class: "note" }, facts.join(" · ")),
    ...mark,
    element("div", { class: "lists" }, lists.filter(([, terms]) => terms.length).map(([kind, terms]) => element("div", {}, termPart(kind, terms, matchers)))),
    ...groupParts(topic),
    ...trendPart(topic),
    ...neighbourPart(topic),
    ...examplePart(topic),
  );
  one("#panel").scrollTop = 0;
}
