// The panel's hand-ins: each task's button, its trial, its attempts, and which of them count.

import { ask, attempt, outcomeLine } from "../shared/asking.js";
import { clock } from "../shared/clock.js";
import { button, element, redraw, row } from "../shared/dom.js";
import { dotted, word } from "../shared/words.js";
import { HandInButton } from "./hand_in_button.js";
import { handInLine, hasFailed, refusalLine, trialLine } from "./results.js";
import { submit } from "./submitting.js";
import { setTaskParts } from "./task_rows.js";

export const handIns = element("div");
/** How each task's last press of Hand in ended, the latest first. */
export const receipts = element("div", [], { id: "olympiad-receipts" });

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
  draw();
  return tasks.length > 0;
}

/** Get the list afresh. @param {object} [choice] The hand-ins that are to count. */
async function refresh(choice) {
  const turn = ++lastAsked;
  /** @type {{ tasks: TaskAttempts[] }} */
  const told = await ask("hand-ins", choice, 30);
  if (turn < lastShown) return; // A slow answer must not replace a later one.
  [tasks, lastShown] = [told.tasks, turn];
  for (const [name, card] of cards) {
    if (tasks.some((task) => task.name === name)) continue;
    card.whole.remove();
    card.handIn.outcome.remove();
    cards.delete(name);
  }
  draw();
}

function draw() {
  for (const task of tasks) (cards.get(task.name) ?? new Card(task.name)).draw(task);
  setTaskParts("handIn", new Map([...cards].map(([name, card]) => [name, card.handIn.whole])));
}

class Card {
  head = element("div");
  outcome = outcomeLine();
  trial = element("div");
  list = element("div");
  whole = element("div", [this.head, this.outcome, this.trial, this.list], { className: "task" });

  /** @param {string} name */
  constructor(name) {
    this.name = name;
    this.handIn = new HandInButton(name, receipts, () => refresh().catch(console.debug));
    cards.set(name, this);
    handIns.append(this.whole);
  }

  /** @param {TaskAttempts} task */
  draw(task) {
    const mayAct = clock.phase === "running" && Boolean(window.jupyterapp);
    const { title, files, best_live: best, trials_left } = task;
    const trying = () => button(word("try"), () => attempt(this.trial, this.outcome, () => this.#try()));
    this.handIn.draw(task.left, mayAct);
    redraw(this.head, [title, files, best, trials_left, mayAct], () => [
      element("b", [task.name]),
      element("small", [dotted(title !== task.name && title, files.join(", "))]),
      best && element("p", [word("best so far", { best })]),
      mayAct && Boolean(trials_left) && row([Object.assign(trying(), { title: word("try more", task) })]),
    ]);
    redraw(this.trial, task.trial, () => [task.trial && trialLine(task.name, task.trial)]);
    redraw(this.list, [task.attempts, task.declined, task.finalists, task.all_chosen, mayAct], () =>
      this.#lines(task, mayAct),
    );
  }

  /** @param {TaskAttempts} task @param {boolean} mayAct */
  #lines(task, mayAct) {
    const { attempts, declined, all_chosen: chosen, choose, finalists } = task;
    const mayChoose = mayAct && choose > 0 && (attempts.length > 1 || chosen.length > 0);
    /** @param {Attempt} made */
    const lineOf = (made) => {
      const line = handInLine(task.name, made, finalists);
      if (mayChoose) line.append(this.#choice(task, made.number));
      if (chosen.includes(made.number) && hasFailed(made)) {
        line.append(element("p", [word("chose a failure")], { className: "note bad", role: "alert" }));
      }
      return line;
    };
    const rule = choose > 1 ? "choose several" : choose ? "choose one" : `${task.rule} counts`;
    return [
      attempts.length > 1 && mayAct && element("small", [word(rule, task)]),
      ...[...attempts, ...declined]
        .sort((a, b) => b.at - a.at)
        .map((it) => ("refusal" in it ? refusalLine(it) : lineOf(it))),
    ];
  }

  /** Where only one may be chosen, ticking another moves the tick. @param {TaskAttempts} task @param {number} number */
  #choice({ all_chosen: chosen, choose }, number) {
    const checked = chosen.includes(number);
    const others = choose === 1 ? [] : chosen.filter((each) => each !== number);
    const numbers = checked ? others : [...others, number];
    const box = element("input", [], { type: "checkbox", checked, disabled: numbers.length > choose });
    box.onchange = async () => {
      await attempt(this.list, this.outcome, () => refresh({ task: this.name, number: numbers.join() }));
      box.checked = checked; // If the choice was taken, the list has been drawn again.
    };
    return element("label", [box, word("count number", { number })]);
  }

  async #try() {
    const told = await submit(crypto.randomUUID(), this.name, { trial: true });
    await refresh().catch(console.debug);
    if ("number" in told) return word("trial receipt", told);
    throw new Error("refusal" in told ? told.refusal : word("not through"));
  }
}
