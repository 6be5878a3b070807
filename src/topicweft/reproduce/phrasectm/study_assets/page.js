// Text from topics and people reaches the page through textContent alone.
const NEIGHBOUR_TERMS = 5;
const byId = (id) => document.getElementById(id);

let log = null;
let unsaved = false;
let queue = []; // {part, topic} for each topic still to label, the current one first
let shownAt = null; // null while the clock is stopped
let milliseconds = 0; // spent on the current topic before its last pause

function show(id) {
  for (const section of document.querySelectorAll("section")) section.hidden = section.id !== id;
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

function download(name) {
  const file = new Blob([JSON.stringify(log, null, 2)], { type: "application/json" });
  const code = log.participant.replace(/[^\p{L}\p{N}-]+/gu, "_");
  Object.assign(element("a"), { href: URL.createObjectURL(file), download: `${name}-${code}.json` }).click();
  unsaved = false;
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
  byId("label").focus();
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
    const labelled = (task) => task.answers.filter(({ label }) => label).map((answer) => markingRow(task, answer));
    byId("marks").replaceChildren(...opened.tasks.flatMap(labelled));
    log = opened;
  } catch {
    return refuse("is not a log of this page");
  }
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
byId("skip").onclick = () => record("");
byId("pause").onclick = rest;
byId("resume").onclick = showTopic;
byId("stop").onclick = () => confirm("Stop for good? You cannot come back to the topics.") && show("finished");
byId("save").onclick = () => download("labels");
byId("log-file").onchange = ({ target }) => target.files.length && openLog(target.files[0]);
byId("accept").onclick = () => {
  log.accepted = true;
  download("accepted");
};
document.addEventListener("visibilitychange", () => document.hidden && shownAt !== null && rest());
window.addEventListener("beforeunload", (event) => unsaved && event.preventDefault());
