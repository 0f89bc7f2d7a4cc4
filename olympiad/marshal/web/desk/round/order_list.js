// Orders in words: who gave each, what it did, and how much extra time there is in all.

import { clock } from "../../shared/clock.js";
import { element } from "../../shared/dom.js";
import { dotted, timeOfDay, word } from "../../shared/words.js";
import { desk, roster } from "../copies.js";
import { acknowledge } from "../frame/receipts.js";

/** @param {number} seconds */
export const minutesIn = (seconds) => (seconds / 60).toLocaleString(clock.said.language || "en");

/** @param {Order} order */
function inWords({ kind, seat, seconds = 0, total, ...rest }) {
  const name = kind === "review" && !seconds ? "end review" : kind;
  const what = word(`order ${name}`, { round: "", ...rest, minutes: minutesIn(seconds) }).trim();
  if (total === undefined) return seat ? `${seat}: ${what}` : what;
  const inAll = total !== seconds || kind !== "extend" ? word("in all", { minutes: minutesIn(total) }) : "";
  return dotted(`${seat ?? word("everyone")}: ${what}`, inAll);
}

/** @param {Order} order */
const giver = ({ by }) => (by === "the schedule" ? word("the schedule") : by);

/** @param {Order[]} orders */
export function orderList(orders) {
  const lines = orders.map((order) =>
    element("li", [
      element("time", [timeOfDay(order.at)]),
      element("span", [inWords(order)]),
      element("small", [dotted(giver(order), order.reason)]),
    ]),
  );
  return element("ul", lines, { className: "orders" });
}

/** The newest first. */
export const latestOrders = () => roster.value.orders ?? [];

/** @type {Set<string> | undefined} The orders that the reader has been told of. */
let told;

/** Tell the reader that their order stands. @param {Order} order @param {number | null} [deadline] */
export function confirmReceipt(order, deadline) {
  told?.add(order.id);
  const movesTheEnd = ["start", "resume", "extend", "shorten", "seat resume"].includes(order.kind);
  const ends = movesTheEnd && deadline && word("ends at", { time: timeOfDay(deadline) });
  acknowledge(`${word("stock done")} ${dotted(inWords(order), ends)}`);
}

/** Tell the reader that an order which they gave up stands all the same. @param {Order} order */
export function warnOf(order) {
  told?.add(order.id);
  acknowledge(`${word("stands already")} ${inWords(order)}`, "warn");
}

/** Tell the reader of the newest order that has come in since the page was opened. */
export function tellOfNewOrders() {
  const fresh = latestOrders().filter(({ id }) => told && !told.has(id));
  told ??= new Set();
  for (const { id } of latestOrders()) told.add(id);
  const isForMe = (/** @type {Order} */ { seat }) => !seat || desk().role === "chief";
  const order = fresh.find(isForMe);
  if (order) acknowledge(dotted(giver(order), inWords(order)), order.by === desk().me ? "good" : "news");
}
