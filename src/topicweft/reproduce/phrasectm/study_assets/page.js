// Text from topics and people reaches the page through textContent alone.
const NEIGHBOUR_TERMS = 5;
const DOUBLE_TAP = 500; // milliseconds; not every phone counts two taps as a double click
const STORE = `topicweft-study-${study.id}`;
const byId = (id) => document.getElementById(id);

let log = null;
let unsaved = false;
let queue = []; // {part, topic} for each topic still to label, the current one first
let shownAt = null; // null while the clock is stopped
let milliseconds = 0; // spent on the current topic before its last pause
let skippedAt = -Infinity;
let stage = "welcome";
let isKept = true; // whether the browser's storage has all of this

function show(id) {
  stage = id;
  for (const section of document.querySelectorAll("section")) section.hidden = section.id !== id;
  scrollTo(0, 0);
  keep();
}

function keep() {
  const spent = milliseconds + (shownAt === null ? 0 : performance.now() - shownAt);
  try {
    localStorage.setItem(STORE, JSON.stringify({ log, unsaved, queue, stage, spent, draft: byId("label").value }));
    isKept = true;
  } catch {
    isKept = false;
  }
}

// Go on where a reload or a closed window broke off. Once a log is saved, the page is free for the next participant.
function restore() {
  let kept = null;
  try {
    kept = JSON.parse(localStorage.getItem(STORE));
  } catch {
    isKept = false;
  }
  if (!kept?.log) return;
  ({ log, unsaved, queue, spent: milliseconds } = kept);
  byId("label").value = kept.draft;
  if (kept.stage === "rest" || kept.stage === "labelling") rest();
  else if (unsaved && kept.stage === "marking") mark(log);
  else if (unsaved) show("finished");
  else byId("save-again").hidden = false;
}

function element(tag, text = "") {
  return Object.assign(document.createElement(tag), { textContent: text });
}

function shuffled(items) {
  return items.map((item) => [Math.random(), item]).sort((a, b) => a[0] - b[0]).map((pair) => pair[1]);
}

function topicsOf(task) {
  return study.tasks.find(({ corpus, model }) => corpus === task.corpus && model === task.model).topics;
}

function download() {
  const name = log.accepted ? "accepted" : "labels";
  const file = new Blob([JSON.stringify(log, null, 2)], { type: "application/json" });
  const code = log.participant.replace(/[^\p{L}\p{N}-]+/gu, "_");
  Object.assign(element("a"), { href: URL.createObjectURL(file), download: `${name}-${code}.json` }).click();
  unsaved = false;
  byId("saved").hidden = false;
  keep();
}

// Parts and topics come in a random order, so that practice and tiredness favour neither model.
function enrol() {
  const group = byId("group").value;
  const tasks = shuffled(study.tasks.filter((task) => task.group === group));
  log = {
    format: 1,
    study: study.id,
    target: study.target,
    participant: byId("participant").value.trim(),
    group,
    accepted: false,
    tasks: tasks.map(({ corpus, model }) => ({ corpus, model, answers: [] })),
  };
  queue = tasks.flatMap((task, part) => shuffled([...task.topics.keys()]).map((topic) => ({ part, topic })));
  [milliseconds, byId("label").value] = [0, ""];
  rest();
}

function partTitle(part) {
  return `Part ${part + 1} of ${log.tasks.length}: ${log.tasks[part].corpus}`;
}

function stopClock() {
  if (shownAt !== null) milliseconds += performance.now() - shownAt;
  shownAt = null;
}

function rest() {
  stopClock();
  byId("rest-title").textContent = partTitle(queue[0].part);
  const done = log.tasks.reduce((count, task) => count + task.answers.length, 0);
  byId("progress").textContent = `Participant ${log.participant} has done ${done} of ${done + queue.length} topics.`;
  show("rest");
  document.activeElement.blur();
}

function showTopic() {
  const { part, topic } = queue[0];
  const task = log.tasks[part];
  const topics = topicsOf(task);
  const related = topics[topic].neighbours.map((other) => topics[other].terms.slice(0, NEIGHBOUR_TERMS).join(", "));
  byId("position").textContent = `${partTitle(part)}, topic ${task.answers.length + 1} of ${topics.length}`;
  byId("terms").replaceChildren(...topics[topic].terms.map((term) => element("li", term)));
  byId("neighbours").replaceChildren(...(related.length ? related : ["None"]).map((text) => element("li", text)));
  show("labelling");
  byId("label").focus({ preventScroll: true });
  shownAt = performance.now();
}

function record(label) {
  stopClock();
  const { part, topic } = queue.shift();
  log.tasks[part].answers.push({ topic, label, seconds: Math.round(milliseconds) / 1000, accurate: null });
  unsaved = true;
  milliseconds = 0;
  byId("label").value = "";
  if (!queue.length) show("finished");
  else if (queue[0].part !== part) rest();
  else showTopic();
}

function markingRow(task, answer) {
  const box = Object.assign(element("input"), { type: "checkbox", checked: answer.accurate === true });
  box.setAttribute("aria-label", `${answer.label} is accurate`);
  answer.accurate = box.checked;
  box.onchange = () => {
    answer.accurate = box.checked;
    unsaved = true;
    keep();
  };
  const row = element("tr");
  row.append(element("td", topicsOf(task)[answer.topic].terms.join(", ")), element("td", answer.label), element("td"));
  row.lastChild.append(box);
  return row;
}

async function openLog(file) {
  const refuse = (reason) => (byId("log-problem").textContent = `${file.name} ${reason}.`);
  try {
    const opened = JSON.parse(await file.text());
    if (opened.tasks && opened.study !== study.id) return refuse("comes from a page with other topics");
    mark(opened);
  } catch {
    refuse("is not a log of this page");
  }
}

function mark(opened) {
  const labelled = (task) => task.answers.filter(({ label }) => label).map((answer) => markingRow(task, answer));
  byId("marks").replaceChildren(...opened.tasks.flatMap(labelled));
  log = opened;
  byId("marking-title").textContent = `The labels of ${log.participant}`;
  show("marking");
}

function onSubmit(id, action) {
  byId(id).onsubmit = (event) => {
    event.preventDefault();
    action();
  };
}

onSubmit("enrol", enrol);
onSubmit("answer", () => record(byId("label").value.trim()));
byId("label").oninput = keep;
byId("skip").onclick = () => {
  if (performance.now() - skippedAt < DOUBLE_TAP) return;
  skippedAt = performance.now();
  record("");
};
byId("pause").onclick = rest;
byId("resume").onclick = showTopic;
byId("stop").onclick = () => confirm("Stop for good? You cannot come back to the topics.") && show("finished");
byId("save").onclick = byId("save-again").onclick = download;
byId("leave").onclick = () => {
  if (unsaved && !confirm("Close this log, and lose the marks that are not saved?")) return;
  [log, unsaved, byId("log-file").value, byId("save-again").hidden] = [null, false, "", true];
  show("welcome");
};
byId("log-file").onchange = ({ target }) => target.files.length && openLog(target.files[0]);
byId("accept").onclick = () => {
  log.accepted = true;
  download();
};
document.addEventListener("visibilitychange", () => document.hidden && shownAt !== null && rest());
window.addEventListener("pagehide", () => shownAt !== null && rest());
window.addEventListener("beforeunload", (event) => unsaved && !isKept && event.preventDefault());

// The second click of a double click would land on whatever the first one brought up, which nobody has seen yet.
function dropSecondClick(event) {
  if (event.detail < 2 || !event.target.matches("button")) return;
  event.stopPropagation();
  event.preventDefault();
}
for (const kind of ["mousedown", "click"]) document.addEventListener(kind, dropSecondClick, true);
restore();
