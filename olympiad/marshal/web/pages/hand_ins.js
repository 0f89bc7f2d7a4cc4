// The panel's hand-ins: a button for each task, the attempts, and which of them counts.

import { clock, plainFetch, sleep } from "./clock.js";
import { ask, attempt, button, choice, element, field, outcomeLine, redraw, timeOfDay, verdictOf, word } from "./dom.js";

export const handIns = element("div");

const DOUBT_AFTER = 20;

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
  redraw(list, [task.attempts, task.declined, task.counts], () => {
    const every = [...task.attempts, ...task.declined].sort((a, b) => b.at - a.at);
    return every.map((each) => (each.refusal ? refusalLine(each) : line(each, task.counts)));
  });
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

function refusalLine({ at, refusal }) {
  return element("article", [element("time", [timeOfDay(at, "medium")]), element("p", [refusal])]);
}

// By way of the seat, as `submit` in a terminal goes, so that every tab saves first.
async function submit(task) {
  const card = cards.get(task);
  const id = (card.press = crypto.randomUUID());
  const body = JSON.stringify({ id, task, language: clock.said.language, hurry: true });
  const answer = await plainFetch("/olympiad/submit", { method: "POST", body }).catch(() => null);
  if (answer?.status === 423) throw new Error(word("hand-in closed"));
  const told = (answer?.ok && (await answer.json().catch(() => null))) || { inDoubt: true };
  if (told.number || told.refusal) return receipt(told);
  awaitReceipt(card, id, told.inDoubt);
  return told.inDoubt ? word("hand-in awaited") : told.waiting;
}

async function receipt(told) {
  await refresh().catch(() => {});
  if (told.refusal) throw new Error(told.refusal);
  return word("receipt", { number: told.number, time: timeOfDay(told.at, "medium"), hash: told.sha256.slice(0, 8) });
}

// From the gate, because a seat stops at its deadline. If `inDoubt`, no gate is known to have the hand-in.
async function awaitReceipt(card, id, inDoubt) {
  const isWanted = () => card.press === id && card.whole.isConnected;
  for (let tries = 1; isWanted(); tries++) {
    await sleep(tries < DOUBT_AFTER ? 1000 : 5000);
    const told = await ask(`hand-ins?press=${id}`, null, 15).catch(() => ({}));
    if (!isWanted()) return;
    if (told.number || told.refusal) return attempt(card.whole, card.outcome, () => receipt(told));
    if (inDoubt && tries === DOUBT_AFTER) card.outcome.textContent = word("hand-in in doubt");
  }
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
