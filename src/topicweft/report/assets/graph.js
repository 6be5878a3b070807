// The graph's size. Its frame never changes, so that zooming moves nothing else on the page. There may be no graph.

const graph = one("#graph");
const frame = graph?.parentElement;
const LEGIBLE = 1.08; // times its own size
let zoom = 1; // times the size that fits

function setZoom(factor) {
  const middle = [frame.scrollLeft + frame.clientWidth / 2, frame.scrollTop + frame.clientHeight / 2];
  const before = graph.getBoundingClientRect().width;
  zoom = Math.min(Math.max(factor, 1), 32);
  frame.style.setProperty("--zoom", zoom);
  frame.classList.toggle("zoomed", zoom > 1);
  const grown = graph.getBoundingClientRect().width / before;
  frame.scrollTo(middle[0] * grown - frame.clientWidth / 2, middle[1] * grown - frame.clientHeight / 2);
}

// Enlarge the graph until its text can be read, and centre a card in the frame. The page itself stays where it is.
function bringIntoFrame(card) {
  const scale = graph.getBoundingClientRect().width / graph.viewBox.baseVal.width;
  if (scale < 0.8 * LEGIBLE) setZoom((zoom * LEGIBLE) / scale);
  const [box, around] = [card.getBoundingClientRect(), frame.getBoundingClientRect()];
  frame.scrollBy(box.x + box.width / 2 - around.x - around.width / 2, box.y + box.height / 2 - around.y - around.height / 2);
}

// Move the page so that a card is seen. On a narrow screen the whole frame goes above the topic's sheet.
function revealCard(card) {
  bringIntoFrame(card);
  if (isNarrow()) scrollBy(0, frame.getBoundingClientRect().top - 4);
  else card.scrollIntoView({ block: "nearest" });
}

// A copy with its styles written in, since it leaves the page's style sheet behind.
function graphAsFile() {
  const copy = graph.cloneNode(true);
  const kept = ["display", "fill", "stroke", "stroke-width", "stroke-dasharray", "paint-order", "font-family", "font-size", "font-weight", "text-anchor"];
  const copies = all("*", copy);
  all("*", graph).forEach((node, index) => {
    const style = getComputedStyle(node);
    for (const name of kept) copies[index].setAttribute(name, style.getPropertyValue(name).replace("currentcolor", style.color));
  });
  for (const node of [copy, ...copies]) node.removeAttribute("style");
  return `data:image/svg+xml,${encodeURIComponent(new XMLSerializer().serializeToString(copy))}`;
}

if (graph) {
  const { width, height } = graph.viewBox.baseVal;
  frame.style.setProperty("--shape", width / height);
  frame.style.setProperty("--widest", `${1.6 * width}px`);
  for (const button of all("[data-zoom]")) button.addEventListener("click", () => setZoom(zoom * Number(button.dataset.zoom)));
  one("#save-graph").addEventListener("click", ({ target }) => (target.href = graphAsFile()));
}
