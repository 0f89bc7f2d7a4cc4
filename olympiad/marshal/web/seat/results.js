// What the panel shows of one hand-in or trial: its verdict, its parts, and its run on the public data.

import { ask, attempt, outcomeLine } from "../shared/asking.js";
import { showDialog } from "../shared/dialog.js";
import { button, element, fill, paragraphs, part } from "../shared/dom.js";
import { dotted, partOf, timeOfDay, verdictOf, word } from "../shared/words.js";

// biome-ignore lint/suspicious/noControlCharactersInRegex: These are a terminal's codes for colour.
const COLOURS = /\x1b\[[0-9;?]*[A-Za-z]/g;

const NOT_FAILURES = ["waiting", "running", "scored", "ran", "received", "live only", "fault"];

/** @param {Result} result */
export const hasFailed = ({ verdict }) => !NOT_FAILURES.includes(verdict);

/** @param {string} task @param {Attempt} made @param {number[]} finalists Of these, the best final score counts. */
export function handInLine(task, made, finalists) {
  const { number, at, sha256, undecided, public: onPublic } = made;
  const name = word("number", { number });
  const counts = finalists.includes(number) && word(finalists.length > 1 ? "may count" : "counts");
  const result = undecided ? word("verdict waiting") : resultOf(made);
  const lines = [
    element("time", [dotted(name, timeOfDay(at, "medium"), sha256.slice(0, 8))], { title: sha256 }),
    element("p", [result, counts && element("b", [` · ${counts}`])]),
    ...explanation(made),
    undecided && element("small", [word("undecided", { verdict: verdictOf({ ...made, verdict: undecided }) })]),
    made.on_extra && element("small", [word("on extra")]),
    onPublic && element("p", [word("on public data", { result: resultOf(onPublic) })]),
    onPublic?.is_unjudged && element("small", [word("not judged")]),
    onPublic && opener(task, name, onPublic, false),
  ];
  return element("article", lines, { className: counts ? "counts" : "" });
}

/** @param {string} task @param {PublicRun} trial */
export function trialLine(task, trial) {
  const name = word("trial", trial);
  const took = trial.seconds !== null && word("seconds", trial);
  const lines = [
    element("time", [dotted(name, timeOfDay(trial.at, "medium"), took)]),
    element("p", [resultOf(trial)]),
    ...explanation(trial),
    trial.is_unjudged && element("small", [word("not judged")]),
    trial.on_extra && element("small", [word("trial extra")]),
    opener(task, name, trial, true),
  ];
  return element("article", lines, { className: "trial" });
}

/** @param {Declined} declined */
export function refusalLine({ at, refusal }) {
  return element("article", [element("time", [timeOfDay(at, "medium")]), element("p", [refusal])]);
}

/** @param {Result} result */
function resultOf(result) {
  return result.live === null ? verdictOf(result) : word(result.parts.length ? "live points" : "live score", result);
}

/** @param {Result} result */
const explanation = ({ parts, message }) =>
  paragraphs([...parts.map((each) => partOf({ ...each, score: each.live })), message]);

/** @param {string} task @param {string} name @param {PublicRun} run @param {boolean} isTrial */
function opener(task, name, run, isTrial) {
  const open = () => showDetails(dotted(task, name), run, { log: task, number: run.number, trial: isTrial || "" });
  return (run.has_log || run.detail) && button(word(run.detail ? "details" : "printed"), open, "link");
}

/** The panel is too narrow for a traceback. @param {string} title @param {PublicRun} run @param {object} which */
async function showDetails(title, run, which) {
  const [log, outcome] = [element("div"), outcomeLine()];
  const dialog = element("dialog", [], { onclose: () => dialog.remove() });
  /** @param {string} text */
  const verbatim = (text) => element("pre", [text.replace(COLOURS, "")], { tabIndex: 0 });
  part("floor").append(dialog);
  showDialog(dialog, title, [
    element("p", [word("on public data", { result: resultOf(run) })]),
    ...explanation(run),
    run.detail && verbatim(run.detail),
    log,
    outcome,
  ]);
  if (!run.has_log) return;
  await attempt(log, outcome, async () => {
    /** @type {{ log: string }} */
    const told = await ask(`hand-ins?${new URLSearchParams({ ...which })}`, undefined, 30);
    const text = told.log && verbatim(told.log);
    fill(log, [element("p", [word(text ? "printed" : "printed nothing")]), text]);
    if (text) text.scrollTop = text.scrollHeight;
  });
}
