// The panel's hand-ins: a button for each task, the attempts, and which of them counts.

import { clock, plainFetch, sleep } from "./clock.js";
import { ask, attempt, button, choice, element, field, outcomeLine, redraw, timeOfDay, verdictOf, word } from "./dom.js";

export const handIns = element("div");

// By task. Each stays, and with it what was last said of a hand-in.
const cards = new Map();
let version, tasks = [];

// To be called whenever the gate has been heard. Returns whether there is anything to hand in.
export function followHandIns() {
  if (clock.said.handIns && version !== clock.said.handIns) {
    version = clock.said.handIns;
    refresh().catch(() => (version = undefined));
  }
  tasks.forEach(draw);
  return tasks.length > 0;
}

async function refresh(change) {
  ({ tasks } = await ask("hand-ins", change, 30));
  for (const [name, { whole }] of cards) if (!tasks.some((task) => task.name === name)) cards.delete(name), whole.remove();
  tasks.forEach(draw);
}

function draw(task) {
  if (!cards.has(task.name)) addCard(task.name);
  const { head, list, counts, whole, outcome } = cards.get(task.name);
  const mayAct = clock.phase === "running" && Boolean(window.jupyterapp);
  const handIn = () => attempt(whole, outcome, () => submit(task.name));
  redraw(head, [task.title, task.files, task.left, mayAct], () => [
    element("p", [element("b", [task.title || task.name])]),
    element("p", [task.files.join(", ")]),
    mayAct && element("div", [task.left > 0 && button(word("hand in"), handIn, "main"), word("attempts left", task)], { className: "row" }),
  ]);
  redraw(counts, [task.attempts.length, task.chosen, mayAct], () => {
    if (!mayAct || task.attempts.length < 2) return [];
    const which = choice([["", word("the best")], ...task.attempts.map(({ number }) => [number, word("number", { number })])]);
    which.value = task.chosen ?? "";
    which.onchange = async () => {
      await attempt(counts, outcome, () => refresh({ task: task.name, number: which.value }));
      which.value = tasks.find(({ name }) => name === task.name)?.chosen ?? "";
    };
    return [field(word("what counts"), which)];
  });
  redraw(list, [task.attempts, task.counts], () => task.attempts.toReversed().map((each) => line(each, task.counts)));
}

function addCard(name) {
  const [head, counts, list, outcome] = [element("div"), element("div"), element("div"), outcomeLine()];
  const whole = element("div", [head, outcome, counts, list], { className: "task" });
  handIns.append(whole);
  cards.set(name, { whole, head, counts, list, outcome });
}

function line(made, counts) {
  const { number, at, sha256, live, message } = made;
  return element("article", [
    element("time", [`${word("number", { number })} · ${timeOfDay(at, "medium")} · ${sha256.slice(0, 8)}`], { title: sha256 }),
    element("p", [live === null ? verdictOf(made) : word("live score", { live }), number === counts && element("b", [` · ${word("counts")}`])]),
    message && element("p", [message]),
  ]);
}

// By way of the seat, as `submit` in a terminal goes, so that every tab saves first.
async function submit(task) {
  const body = JSON.stringify({ task, language: clock.said.language });
  const answer = await plainFetch("/olympiad/submit", { method: "POST", body }).catch(() => null);
  const told = answer?.ok ? await answer.json() : { refusal: word("hand-in in doubt") };
  await refresh().catch(() => {});
  if (told.refusal) throw new Error(told.refusal);
  return word("receipt", { number: told.number, time: timeOfDay(told.at, "medium"), hash: told.sha256.slice(0, 8) });
}

// For as long as the page is open, saves `documents()` whenever the seat is about to hand in.
export async function saveOnRequest(documents) {
  const tab = crypto.randomUUID();
  for (let done = {}; ; ) {
    try {
      if (clock.phase !== "running") throw new Error("shut");
      const answer = await plainFetch("/olympiad/saves", { method: "POST", body: JSON.stringify({ tab, ...done }) });
      const { wanted } = await answer.json();
      if (!answer.ok) throw new Error(answer.statusText);
      done = wanted ? { saved: wanted, unsaved: await saveAll(documents()) } : {};
    } catch {
      await sleep(500);
    }
  }
}

async function saveAll(documents) {
  const failures = documents.map(async (file) => {
    const hasFailed = (file.isUnsaved || file.isSaving) && (await file.context.save().then(() => false, () => true));
    return hasFailed || file.conflict?.copy ? [file.path] : [];
  });
  return (await Promise.all(failures)).flat();
}
