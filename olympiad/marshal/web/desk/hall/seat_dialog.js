// The dialog that shows one seat, and what can be done for it.

import { attempt, outcomeLine } from "../../shared/asking.js";
import { showDialog } from "../../shared/dialog.js";
import { button, dialogPart, element, paragraphs, redraw, row } from "../../shared/dom.js";
import { historyView } from "../../shared/history.js";
import { meters, rounded } from "../../shared/usage.js";
import { dotted, timeOfDay, word } from "../../shared/words.js";
import { act } from "../acting.js";
import { desk, floor, openTickets, roster } from "../copies.js";
import { orderButton } from "../orders.js";
import { latestOrders, orderList } from "../round/order_list.js";
import { clockOf, minutesOf, personAt, statesOf, whereabouts } from "./seats.js";

/** @type {Record<string, string[]>} By someone's sanction, what can be done about them. */
const ABOUT_A_PERSON = {
  "": ["move", "suspend", "disqualify"],
  suspended: ["seat resume", "disqualify"],
  disqualified: ["reinstate"],
};

let update = () => {};

export const drawOpenSeat = () => dialogPart("seat").open && update();

/** @param {string} seat */
export const seatLink = (seat) => button(seat, () => openSeat(seat), "link");

/** @param {string} seat */
export function openSeat(seat) {
  const [states, time] = [row(), element("p", [], { className: "own-clock" })];
  const [facts, actions, orders, history] = [element("div"), element("div"), element("div"), element("div")];
  const outcome = outcomeLine();
  const showHistory = async () => {
    const files = await act("history", { seat });
    history.replaceChildren(historyView(files, (path, version) => act("restore", { seat, path, version })));
    history.scrollIntoView({ block: "nearest" });
  };
  update = () => {
    const [now, lines, usage] = [statesOf(seat, openTickets()), factsOf(seat), floor.value[seat]?.usage ?? {}];
    const given = latestOrders().filter((order) => order.seat === seat);
    redraw(states, now, () => now.map((it) => element("span", [word(`seat ${it}`)], { className: `badge ${it}` })));
    time.textContent = clockOf(seat);
    redraw(facts, [lines, rounded(usage)], () => [
      ...paragraphs(lines),
      element("div", meters(usage), { className: "meters" }),
    ]);
    drawActions(actions, seat, () => attempt(history, outcome, showHistory));
    redraw(orders, given, () => (given.length ? [element("h3", [word("latest orders")]), orderList(given)] : []));
  };
  update();
  showDialog(dialogPart("seat"), seat, [states, time, facts, actions, outcome, history, orders]);
}

/** @param {string} seat @returns {Child[]} */
function factsOf(seat) {
  const { worker, loggedIn, seen, saved, browsers, extra, lost } = floor.value[seat] ?? {};
  const { details, why } = personAt(seat);
  const times = Object.entries({ "logged in at": loggedIn, "last seen": seen, "saved at": saved });
  const minutes = Object.entries({ "minutes extra": extra, "minutes lost": lost });
  return [
    dotted(whereabouts(seat), details),
    why,
    browsers?.length && word("browsers at", { addresses: browsers.join(", ") }),
    dotted(...minutes.map(([name, seconds]) => seconds && word(name, { minutes: minutesOf(seconds) }))),
    dotted(...times.map(([name, at]) => at && word(name, { time: timeOfDay(at) })), worker),
  ];
}

/** @param {HTMLElement} place @param {string} seat @param {() => unknown} showHistory */
function drawActions(place, seat, showHistory) {
  const { owed = 0, timed = true, down } = floor.value[seat] ?? {};
  const { sanction = "", given = 0, sheltered } = personAt(seat);
  const { may, canExtend } = desk();
  const resizing = sheltered ? "unshelter" : down && roster.value.hasExtra && "shelter";
  const minutes = `${minutesOf(owed)}`;
  /** @param {string} action */
  const order = (action) => orderButton(action, { seat });
  /** @param {string} name @param {Child[]} buttons */
  const group = (name, buttons) => (buttons.some(Boolean) ? [element("h3", [word(name)]), row(buttons)] : []);
  redraw(place, [may, minutes, canExtend, timed, given > 0, sanction, resizing], () => [
    ...group("its time", [
      owed > 0 && orderButton("extend", { seat, minutes }, word("do grant", { minutes })),
      timed && canExtend && order("extend"),
      given > 0 && order("shorten"),
    ]),
    ...group("its workstation", [
      may.includes("history") && button(word("history"), showHistory),
      resizing && order(resizing),
      order("restart"),
      order("reissue"),
    ]),
    ...group("its person", (timed ? ABOUT_A_PERSON[sanction] : []).map(order)),
  ]);
}
