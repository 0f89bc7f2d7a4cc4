// In review, the panel shows a contestant their own results, and lets them appeal a task.

import { ask, atMostEvery, attempt, outcomeLine, Refusal } from "../shared/asking.js";
import { clock } from "../shared/clock.js";
import { element, form, mainButton, paragraphs, redraw, row, written } from "../shared/dom.js";
import { Draft } from "../shared/drafts.js";
import { dotted, timeOfDay, word } from "../shared/words.js";

const [total, tasks] = [element("p"), element("div")];
export const ownResults = element("div", [total, tasks]);

/** @type {Map<string, Card>} By round and task. A card is kept, and with it what was typed. */
const cards = new Map();
/** @type {OwnResults | undefined} */
let results;
/** @type {string | null | undefined} */
let version;
let [lastAsked, lastShown] = [0, 0];
const follow = atMostEvery(15, refresh);

/** Call this whenever the gate has answered. Returns whether there are results to show. */
export function followOwnResults() {
  if (clock.phase !== "review") return false;
  // Marks and others' scores do not change the version, so those are asked for now and then.
  if (results && version !== clock.said.handIns) refresh().catch(console.debug);
  else follow();
  version = clock.said.handIns;
  if (results?.round !== clock.said.round) return false;
  if (results) draw(results);
  return Boolean(results?.tasks.length);
}

/** @param {object} [appeal] */
async function refresh(appeal) {
  const turn = ++lastAsked;
  /** @type {OwnResults} */
  const told = await ask("results", appeal, 30);
  if (turn < lastShown) return; // A slow answer must not replace a later one.
  [results, lastShown] = [told, turn];
  draw(told);
}

/** @param {Phrase[]} line */
const said = (line) => dotted(...line.map((each) => word(each.word, each.values)));

/** @param {OwnResults} told */
function draw(told) {
  redraw(total, told.total, () => [element("b", [said(told.total)])]);
  const keys = told.tasks.map(({ name }) => `${told.round}/${name}`);
  const shown = told.tasks.map((task, at) => {
    const card = cards.get(keys[at]) ?? new Card(told.round, task.name);
    cards.set(keys[at], card);
    card.draw(task);
    return card.whole;
  });
  redraw(tasks, keys, () => shown);
}

class Card {
  #result = element("div");
  #attempts = element("details");
  #appeals = element("div");
  #outcome = outcomeLine();
  #form;
  /** How many appeals there were before the one that is being written. */
  #seen = 0;

  /** @param {string} round @param {string} task */
  constructor(round, task) {
    this.draft = new Draft(`appeal ${clock.said.home}/${round}/${task}`, word("appeal text"));
    const send = form([this.draft.whole, row([mainButton(word("send appeal"))])], () =>
      attempt(send, this.#outcome, () => this.#appeal(round, task)),
    );
    const summary = element("summary", [word("appeal this task")]);
    this.#form = element("details", [summary, send], { open: Boolean(this.draft.text) });
    const parts = [this.#result, this.#attempts, this.#appeals, this.#form, this.#outcome];
    this.whole = element("div", parts, { className: "task" });
  }

  /** @param {OwnTask} task */
  draw({ name, title, result, how, attempts, appeals, mayAppeal }) {
    redraw(this.#result, [title, result, how], () => [
      element("p", [element("b", [title && title !== name ? `${title} (${name})` : name])]),
      element("p", [said(result)], { className: "note" }),
      ...how.map((line) => written(said(line))),
    ]);
    this.#attempts.hidden = !attempts.length;
    redraw(this.#attempts, attempts, () => [
      element("summary", [`${word("hand-ins")}: ${attempts.length}`]),
      ...attempts.map(attemptNote),
    ]);
    redraw(this.#appeals, appeals, () => appeals.map(appealNote));
    if (appeals.at(-1)?.text === this.draft.text.trim()) this.#sent(this.draft.text); // Its reply was lost.
    this.#form.hidden = !mayAppeal && !this.draft.text;
    if (mayAppeal) this.#seen = appeals.length;
  }

  /** @param {string} round @param {string} task */
  async #appeal(round, task) {
    const { text } = this.draft;
    await refresh({ round, task, text, seen: `${this.#seen}` }).catch(async (error) => {
      if (!(error instanceof Refusal)) throw new Error(word("appeal in doubt"));
      await refresh().catch(console.debug);
      throw error;
    });
    this.#sent(text);
  }

  /** @param {string} text */
  #sent(text) {
    this.draft.clear(text);
    [this.#form.open, this.#outcome.textContent] = [false, ""];
  }
}

/** @param {OwnAttempt} made */
function attemptNote({ at, heading, counts, lines }) {
  const head = [dotted(said(heading), timeOfDay(at, "medium")), counts && element("b", [` · ${word("counts")}`])];
  return element("article", [element("time", head), ...paragraphs(lines.map(said))]);
}

/** @param {OwnAppeal} appeal */
function appealNote({ at, text, outcome, answer }) {
  return element("article", [
    element("time", [dotted(word("appeal"), timeOfDay(at))]),
    written(text),
    element("p", [outcome ? element("b", [word(`appeal ${outcome}`)]) : element("i", [word("appeal received")])]),
    answer && written(answer),
  ]);
}
