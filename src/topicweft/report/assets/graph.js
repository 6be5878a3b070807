// The graph's size: it fits the screen at first, and can be enlarged or saved.

const graph = one("#graph");
const frame = graph.parentElement;
const LEGIBLE = 1.08; // times its own size
let zoom = 1; // times the size that fits

function setZoom(factor) {
  const middle = [frame.scrollLeft + frame.clientWidth / 2, frame.scrollTop + frame.clientHeight / 2];
  const before = graph.getBoundingClientRect().width;
  zoom = Math.min(Math.max(factor, 1), 16);
  graph.style.width = `${100 * zoom}%`;
  graph.style.maxWidth = `${1.6 * zoom * graph.viewBox.baseVal.width}px`;
  frame.classList.toggle("zoomed", zoom > 1);
  frame.style.maxHeight = "";
  const grown = graph.getBoundingClientRect().width / before;
  frame.scrollTo(middle[0] * grown - frame.clientWidth / 2, middle[1] * grown - frame.clientHeight / 2);
}

// Enlarge the graph until its text can be read, and centre a card in the frame. The page itself stays where it is.
function bringIntoFrame(card) {
  const scale = graph.getBoundingClientRect().width / graph.viewBox.baseVal.width;
  if (scale < 0.8 * LEGIBLE) setZoom((zoom * LEGIBLE) / scale);
  frame.classList.add("zoomed");
  const top = frame.getBoundingClientRect().top;
  frame.style.maxHeight = top > 0 && top < innerHeight - 120 ? `${innerHeight - top}px` : ""; // so that all of it is seen
  const [box, around] = [card.getBoundingClientRect(), frame.getBoundingClientRect()];
  const seen = [Math.max(around.top, 0), Math.min(around.bottom, innerHeight)];
  const y = seen[1] - seen[0] > box.height ? (seen[0] + seen[1]) / 2 : around.top + box.height;
  frame.scrollBy(box.x + box.width / 2 - around.x - around.width / 2, box.y + box.height / 2 - y);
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

for (const button of all("[data-zoom]")) button.addEventListener("click", () => setZoom(zoom * Number(button.dataset.zoom)));
one("#save-graph").addEventListener("click", ({ target }) => (target.href = graphAsFile()));
setZoom(1);
