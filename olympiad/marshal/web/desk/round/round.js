// The orders for the whole hall, what comes before a round, the seats' own clocks and the latest orders.

import { element, part, redraw } from "../../shared/dom.js";
import { word } from "../../shared/words.js";
import { desk, roster } from "../copies.js";
import { seatLink } from "../hall/seat_dialog.js";
import { clockOf, hasOwnClock } from "../hall/seats.js";
import { orderButton } from "../orders.js";
import { checklist } from "./checklist.js";
import { latestOrders, orderList, tellOfNewOrders } from "./order_list.js";

/** A longer list of the seats' own clocks is folded, so that the latest orders stay in sight. */
const MOST_UNFOLDED = 3;

export function drawRound() {
  drawOrders();
  drawChecklist();
  drawOwnClocks();
  const orders = latestOrders();
  redraw(part("given"), orders, () => [
    orders.length ? orderList(orders) : element("p", [word("none yet")], { className: "quiet" }),
  ]);
  tellOfNewOrders();
}

function drawOrders() {
  const { may, next, rounds, given, isRunning, isPaused, isDue, canExtend, stopped, reopens } = desk();
  const isOffered = {
    prepare: !isRunning && next && (next.resets || !next.prepared),
    start: !isRunning && next && !next.resets,
    resume: isPaused,
    pause: !isPaused && (isRunning || isDue),
    extend: canExtend,
    shorten: isRunning && given > 0,
    review: !isRunning && rounds.length,
    end: isRunning || stopped.length,
  };
  const offered = Object.entries(isOffered).flatMap(([action, is]) => (is ? [action] : []));
  redraw(part("orders"), [may, offered, next?.name, reopens], () =>
    offered.map((action) => {
      if (action === "extend" && reopens) return orderButton(action, {}, word("do reopen", desk()));
      return orderButton(action, ["prepare", "start"].includes(action) ? { round: next?.name } : {});
    }),
  );
}

function drawChecklist() {
  const { may, next, isRunning } = desk();
  const round = !isRunning && may.includes("checklist") && next?.name;
  redraw(part("before"), round, () => (round ? [element("h2", [word("before", { round })]), checklist(round)] : []));
}

function drawOwnClocks() {
  const seats = (roster.value.places ?? []).filter(hasOwnClock);
  redraw(part("clocks"), seats, () => {
    const lines = seats.map((seat) => element("li", [seatLink(seat), element("span")]));
    Object.assign(part("clocks"), { hidden: !seats.length, open: seats.length <= MOST_UNFOLDED });
    return [element("summary", [`${word("own clocks")} (${seats.length})`]), element("ul", lines)];
  });
  for (const [at, shown] of part("clocks").querySelectorAll("span").entries()) shown.textContent = clockOf(seats[at]);
}
