// The panel's hand-ins: the buttons of each task, its trial, its attempts, and which of them counts.

import { ask, attempt, outcomeLine } from "../shared/asking.js";
import { clock } from "../shared/clock.js";
import { button, element, field, option, paragraphs, redraw, row } from "../shared/dom.js";
import { timeOfDay, word } from "../shared/words.js";
import { handInLine, refusalLine, trialLine } from "./results.js";
import { awaitReceipt, submit } from "./submitting.js";

export const handIns = element("div");

/** @type {Map<string, Card>} By task. A card is kept, and with it the last receipt or refusal. */
const cards = new Map();
/** @type {string | undefined} The version of the list that was last asked for. */
let version;
/** @type {TaskAttempts[]} */
let tasks = [];
let [lastAsked, lastShown] = [0, 0];

/** Call this whenever the gate has answered. Returns whether there is anything to hand in. */
export function followHandIns() {
  if (clock.said.handIns && version !== clock.said.handIns) {
    version = clock.said.handIns;
    refresh().catch(() => {
      version = undefined;
    });
  }
  for (const task of tasks) cards.get(task.name)?.draw(task);
  return tasks.length > 0;
}

/** Get the list afresh. @param {object} [choice] A hand-in that is to count. */
async function refresh(choice) {
  const turn = ++lastAsked;
  /** @type {{ tasks: TaskAttempts[] }} */
  const told = await ask("hand-ins", choice, 30);
  if (turn < lastShown) return; // A slow answer must not replace a later one.
  [tasks, lastShown] = [told.tasks, turn];
  for (const [name, card] of cards) {
    if (tasks.some((task) => task.name === name)) continue;
    card.whole.remove();
    cards.delete(name);
  }
  for (const task of tasks) (cards.get(task.name) ?? new Card(task.name)).draw(task);
}

class Card {
  head = element("div");
  outcome = outcomeLine();
  counts = element("div");
  trial = element("div");
  list = element("div");
  whole = element("div", [this.head, this.outcome, this.trial, this.counts, this.list], { className: "task" });
  /** The id of the latest press of its button. */
  press = "";

  /** @param {string} name */
  constructor(name) {
    this.name = name;
    cards.set(name, this);
    handIns.append(this.whole);
  }

  /** @param {TaskAttempts} task */
  draw(task) {
    const mayAct = clock.phase === "running" && Boolean(window.jupyterapp);
    const handIn = () => attempt(this.whole, this.outcome, () => this.#handIn());
    // Its own place is busy, so that a slow trial never makes the panel ignore a hand-in.
    const onclick = () => attempt(this.trial, this.outcome, () => this.#try());
    redraw(this.head, [task.title, task.files, task.left, task.trials_left, mayAct], () => [
      ...paragraphs([element("b", [task.title || task.name]), task.files.join(", ")]),
      mayAct && row([task.left > 0 && button(word("hand in"), handIn, "main"), word("attempts left", task)]),
      mayAct &&
        Boolean(task.trials_left) &&
        row([element("button", [word("try")], { type: "button", title: word("try more", task), onclick })]),
    ]);
    redraw(this.trial, task.trial, () => [task.trial && trialLine(task.name, task.trial)]);
    redraw(this.counts, [task.attempts.length, task.chosen, mayAct], () => [
      mayAct && task.attempts.length > 1 && this.#chooser(task),
    ]);
    redraw(this.list, [task.attempts, task.declined, task.counts], () => {
      const every = [...task.attempts, ...task.declined].sort((a, b) => b.at - a.at);
      return every.map((each) => ("refusal" in each ? refusalLine(each) : handInLine(task.name, each, task.counts)));
    });
  }

  /** @param {TaskAttempts} task */
  #chooser({ attempts, chosen }) {
    const numbers = attempts.map(({ number }) => option(`${number}`, word("number", { number })));
    const which = element("select", [option("", word("the best")), ...numbers]);
    which.value = `${chosen ?? ""}`;
    which.onchange = async () => {
      await attempt(this.counts, this.outcome, () => refresh({ task: this.name, number: which.value }));
      which.value = `${tasks.find(({ name }) => name === this.name)?.chosen ?? ""}`;
    };
    return field(word("what counts"), which);
  }

  async #try() {
    const told = await submit(crypto.randomUUID(), this.name, { trial: true });
    await refresh().catch(console.debug);
    if ("number" in told) return word("trial receipt", told);
    throw new Error("refusal" in told ? told.refusal : word("not through"));
  }

  async #handIn() {
    const id = crypto.randomUUID();
    this.press = id;
    const told = await submit(id, this.name);
    if (!("waiting" in told)) return receipt(told);
    const isWanted = () => this.press === id && this.whole.isConnected;
    const doubt = () => told.inDoubt && this.outcome.replaceChildren(word("hand-in in doubt"));
    awaitReceipt(id, isWanted, doubt).then((late) => late && attempt(this.whole, this.outcome, () => receipt(late)));
    return told.inDoubt ? word("hand-in awaited") : told.waiting;
  }
}

/** @param {Attempt | Declined} told */
async function receipt(told) {
  await refresh().catch(console.debug);
  if ("refusal" in told) throw new Error(told.refusal);
  return word("receipt", { number: told.number, time: timeOfDay(told.at, "medium"), hash: told.sha256.slice(0, 8) });
}
