"use strict";
// Users' text reaches the page only as text nodes and attribute values, never as markup.

const data = JSON.parse(document.getElementById("data").textContent);
const one = (selector) => document.querySelector(selector);
const all = (selector, root = document) => [...root.querySelectorAll(selector)];
const percent = (share) => `${(100 * share).toFixed(share < 0.0995 ? 1 : 0)}%`;
const counted = (n, noun) => `${n.toLocaleString("en")} ${noun}${n === 1 ? "" : "s"}`;
const withParagraphs = (text) => text.replaceAll("\u2029", "\n\n");
const isNarrow = () => matchMedia("(max-width: 62rem)").matches;

// Tints of Okabe and Ito's and Paul Tol's palettes. They repeat, so a topic's number always goes with its colour.
const TINTS = [
  "#bfe0f5", "#f9dda4", "#b5e3d2", "#ecc9dd", "#f7f2ac", "#f3c4a5",
  "#c9c6ea", "#dcdcdc", "#d6e3a3", "#a9e6ee", "#e2cdb8", "#fbcfd2",
];

function element(tag, attributes = {}, ...children) {
  const made = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, value);
  made.append(...children.flat().filter((child) => child !== null));
  return made;
}

function tinted(node, number) {
  if (data.structure) node.style.setProperty("--tint", TINTS[number % TINTS.length]);
  return node;
}

const badge = (number) => tinted(element("span", { class: "badge" }, String(number)), number);

function topicButton(number) {
  const name = element("span", { dir: "auto" }, data.topics[number].name);
  return element("button", { class: "topic", "data-topic": number }, badge(number), " ", name);
}

// A group of topics is one stop for Tab, and the arrow keys move to the nearest topic in their direction.
function useArrowKeys(group) {
  const directions = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };
  const items = all("[data-topic]", group);
  const makeStop = (stop) => items.forEach((item) => item.setAttribute("tabindex", item === stop ? 0 : -1));
  const middle = (item) => {
    const box = item.getBoundingClientRect();
    return [box.x + box.width / 2, box.y + box.height / 2];
  };
  makeStop(items[0]);
  group.addEventListener("keydown", (event) => {
    if (!(event.key in directions) || !items.includes(event.target) || event.altKey) return;
    const [dx, dy] = directions[event.key];
    const [x, y] = middle(event.target);
    let [nearest, least] = [event.target, Infinity];
    for (const item of items) {
      const [u, v] = middle(item);
      const ahead = (u - x) * dx + (v - y) * dy;
      const distance = ahead + 3 * Math.abs((u - x) * dy + (v - y) * dx);
      if (ahead > 2 && distance < least) [nearest, least] = [item, distance];
    }
    event.preventDefault();
    makeStop(nearest);
    nearest.focus();
  });
}
