// The jury's pane of the desk: what waits for them, the queue of hand-ins, and the standings.

import { appealList } from "../jury/appeals.js";
import { inspect } from "../jury/attempts.js";
import { mark } from "../jury/marking.js";
import { ALL_ROUNDS, drawMedals, drawTable } from "../jury/standings.js";
import { atMostEvery } from "../shared/asking.js";
import { button, element, option, part, redraw, row } from "../shared/dom.js";
import { dotted, word } from "../shared/words.js";
import { act } from "./acting.js";
import { Copy, desk, inOrder } from "./copies.js";
import { orderButton } from "./orders.js";

/** @type {Copy<Standings>} */
const standings = new Copy();
let chosenRound = "";

export const followGrading = atMostEvery(3, refresh);

export const openAppeals = () => inOrder(standings.value.appeals).filter((each) => !each.answer);

async function refresh() {
  const round = chosenRound;
  const changes = await act("standings", { round, since: standings.version });
  if (round !== chosenRound) return;
  standings.take(changes);
  part("grading").hidden = !standings.value.rounds?.length;
  if (part("grading").hidden) return;
  const told = /** @type {Standings} */ (standings.value);
  const appeals = inOrder(told.appeals);
  redraw(part("piles"), told.piles, () => told.piles.map(pileCard));
  redraw(part("appeals"), appeals, () => appealList(appeals, open));
  drawOrders(told);
  drawQueue(told);
  drawMedals(part("medals"), told);
  drawTable(part("standings"), told, open);
}

const changed = () => refresh().catch(console.debug);

/** @param {Whose & { round: string }} whose */
const open = (whose) => inspect(whose, changed);

/** @param {Pile} pile */
function pileCard({ round, task, marked, left, unexamined, isOnPaper }) {
  const kind = left ? "main" : "";
  /** @param {string} name @param {boolean} isBlind */
  const opener = (name, isBlind, kind = "") => button(word(name), () => mark({ round, task }, isBlind, changed), kind);
  return element("article", [
    row([element("b", [`${round}/${task}`]), word("marked of", { marked, all: marked + left })]),
    element("progress", [], { max: marked + left || 1, value: marked }),
    unexamined > 0 && element("p", [word("unexamined", { count: unexamined })], { className: "quiet" }),
    marked + left > 0 &&
      row(
        isOnPaper
          ? [opener("enter marks", false, kind)]
          : [opener("mark blind", true, kind), opener("mark by seat", false)],
      ),
  ]);
}

/** @param {Standings} told */
function drawOrders({ round, rounds, hasTotal, isGrading }) {
  const isOver = round !== ALL_ROUNDS && !(desk().isRunning && round === desk().round);
  const order = isGrading ? "stop grading" : isOver ? "grade" : "";
  redraw(part("grading-orders"), [round, rounds, hasTotal, order], () => {
    const options = [...rounds.map((name) => option(name)), hasTotal && option(ALL_ROUNDS, word("all rounds"))];
    const which = element("select", options, { ariaLabel: word("round") });
    which.value = round;
    which.onchange = () => {
      chosenRound = which.value;
      changed();
    };
    return [rounds.length > 1 && which, orderButton(order, { round })];
  });
}

/** The total has no queue of its own. @param {Standings} told */
function drawQueue({ round, verdicts, holdup, running, faults, notTaken }) {
  /** @param {Whose} whose @param {string} text @param {string} kind */
  const opener = (whose, text, kind) => button(text, () => open({ ...whose, round }), kind);
  /** @param {HandInLine} each @param {string | null} what */
  const named = (each, what) => `${each.seat} ${each.task} ${word("number", each)}: ${what}`;
  const counts = Object.entries(verdicts).map(([verdict, count]) => `${word(`verdict ${verdict}`)}: ${count}`);
  part("grading-queue").hidden = round === ALL_ROUNDS;
  redraw(part("grading-queue"), [round, verdicts, holdup, running, faults, notTaken], () => [
    element("p", [dotted(...counts)]),
    holdup && element("p", [holdup], { className: "failed" }),
    row([
      ...faults.map((it) => opener(it, named(it, word("verdict fault")), "risky")),
      ...notTaken.map((it) => opener(it, `${it.seat} ${it.task}: ${word(`verdict ${it.found}`)}`, "risky")),
      ...running.map((it) => opener(it, named(it, dotted(it.worker, it.onExtra && word("extra slice"))), "")),
    ]),
  ]);
}
