// The jury's part of the desk: the queue of hand-ins, and the standings.

import { atMostEvery } from "../shared/asking.js";
import { button, element, option, part, redraw, row } from "../shared/dom.js";
import { dotted, word } from "../shared/words.js";
import { Copy, desk } from "./copies.js";
import { inspect, short } from "./marks.js";
import { act, confirmed } from "./orders.js";

/** @type {Copy<Standings>} */
const standings = new Copy();
let chosenRound = "";

export const followGrading = atMostEvery(3, refresh);

async function refresh() {
  const round = chosenRound;
  const changes = await act("standings", { round, since: standings.version });
  if (round !== chosenRound) return;
  standings.take(changes);
  part("grading").hidden = !standings.value.rounds?.length;
  if (part("grading").hidden) return;
  const told = /** @type {Standings} */ (standings.value);
  drawOrders(told);
  drawQueue(told);
  redraw(part("standings"), [told.round, told.tasks, told.order, told.rows], () => table(told));
}

/** @param {Standings} told */
function drawOrders({ round, rounds, isGrading }) {
  const order = isGrading ? "stop grading" : desk().isRunning && round === desk().round ? "" : "grade";
  redraw(part("grading-orders"), [round, rounds, order], () => {
    const options = rounds.map((name) => option(name));
    const which = element("select", options, { ariaLabel: word("round") });
    which.value = round;
    which.onchange = () => {
      chosenRound = which.value;
      refresh();
    };
    const title = word(`do ${order}`, { round });
    const give = desk().may.includes(order) && button(title, () => confirmed(title, order, { round }));
    return [rounds.length > 1 && which, give];
  });
}

/** A button that shows someone's hand-ins of a task. @param {string} round @param {Whose} whose @param {Child} text */
const opener = (round, whose, text, className = "") => button(text, () => inspect(round, whose, refresh), className);

/** @param {Standings} told */
function drawQueue({ round, verdicts, holdup, running, faults, notTaken }) {
  /** @param {HandInLine} each @param {string | null} what */
  const named = (each, what) => `${each.seat} ${each.task} ${word("number", each)}: ${what}`;
  const counts = Object.entries(verdicts).map(([verdict, count]) => `${word(`verdict ${verdict}`)}: ${count}`);
  redraw(part("grading-queue"), [round, verdicts, holdup, running, faults, notTaken], () => [
    element("p", [dotted(...counts)]),
    holdup && element("p", [holdup], { className: "failed" }),
    row([
      ...faults.map((it) => opener(round, it, named(it, word("verdict fault")), "down")),
      ...notTaken.map((it) => opener(round, it, `${it.seat} ${it.task}: ${word(`verdict ${it.found}`)}`, "down")),
      ...running.map((it) =>
        opener(round, it, named(it, dotted(it.worker, it.onExtra && word("extra slice"))), "working"),
      ),
    ]),
  ]);
}

/** @param {Mark} mark @param {boolean} isScaled */
function scoreOf([verdict, raw, points, , live, parts], isScaled) {
  if (raw === null) return live === null ? word(`verdict ${verdict}`) : word("live only", { live: short(live) });
  if (parts.length) return `${points}`;
  return points === null || !isScaled ? short(raw) : `${points} (${short(raw)})`;
}

/** @param {Standings} told */
function table({ round, tasks, isScaled, order, rows }) {
  /** @param {StandingsRow} entrant */
  function line({ seat, home, rank, unranked, details, marks, total }) {
    const cells = marks.map((mark, at) => {
      const flags = element("small", [mark[3].map((flag) => word(`flag ${flag}`)).join(", ")]);
      const each = mark[1] === null ? [] : mark[5].map(([name, , points]) => `${name} ${points}`);
      const parts = element("div", [dotted(...each)], { className: "quiet" });
      const whose = { seat, home, task: tasks[at] };
      return element("td", [opener(round, whose, scoreOf(mark, isScaled[at])), parts, flags]);
    });
    return element("tr", [
      element("td", [unranked ? word(unranked === "absent" ? "verdict absent" : "seat disqualified") : rank]),
      element("th", [seat], { title: details }),
      ...cells,
      tasks.length > 1 && element("td", [total]),
    ]);
  }
  const headings = [word("rank"), word("seat"), ...tasks, ...(tasks.length > 1 ? [word("total")] : [])];
  const head = headings.map((text) => element("th", [text]));
  return [element("tr", head), ...order.map((home) => line(rows[home]))];
}
