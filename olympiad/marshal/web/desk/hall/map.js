// The desk's map of the hall, with the seats that need someone above it.

import { button, element, part, redraw } from "../../shared/dom.js";
import { dotted, word } from "../../shared/words.js";
import { floor, openTickets, roster } from "../copies.js";
import { found } from "./search.js";
import { drawOpenSeat, openSeat } from "./seat_dialog.js";
import { describe, hasOwnClock, minutesOf, NEEDY, personAt, STATES, statesOf, whereabouts } from "./seats.js";

const MOST_LISTED = 6;
/** A hall with more seats than this has smaller tiles. */
const LARGE = 120;

/** @typedef {{ seat: string, states: string[], title: string }} Seat */

/** @type {Map<string, HTMLButtonElement>} */
const tiles = new Map();
const find = /** @type {HTMLInputElement} */ (part("find"));
/** If it is set, only the seats in this state are shown. */
let onlyState = "";
/** @type {Seat[]} */
let shown = [];

/** Returns how many seats need someone, other than by a call. */
export function drawHall() {
  const [{ places = [] }, open] = [roster.value, openTickets()];
  const seats = places.map((seat) => {
    const states = statesOf(seat, open);
    return { seat, states, title: dotted(`${seat}: ${describe(seat, states)}`, whereabouts(seat)) };
  });
  /** @param {string} state */
  const having = (state) => seats.filter(({ states }) => states.includes(state));
  const isSearching = Boolean(find.value.trim());
  const wanted = new Set(isSearching ? found(places, find.value) : places);
  if (isSearching || !having(onlyState).length) onlyState = "";
  shown = (onlyState ? having(onlyState) : seats).filter(({ seat }) => wanted.has(seat));
  const needy = [...new Set(NEEDY.flatMap(having))];
  const isListed = isSearching && shown.length <= MOST_LISTED;
  drawCounts(STATES.map((state) => having(state).length));
  drawNeedy(isSearching || onlyState ? [] : needy);
  drawFound(isListed ? shown : undefined);
  drawTiles(seats, new Set(isListed ? [] : shown));
  drawOpenSeat();
  return needy.filter(({ states }) => states.some((state) => state !== "calling" && NEEDY.includes(state))).length;
}

/** @param {Seat[]} seats @param {Set<Seat>} visible */
function drawTiles(seats, visible) {
  const places = seats.map(({ seat }) => seat);
  redraw(part("map"), places, () => places.map(newTile));
  part("map").classList.toggle("large", places.length > LARGE);
  for (const each of seats) {
    const { seat, states, title } = each;
    const tile = /** @type {HTMLButtonElement} */ (tiles.get(seat));
    const className = `${states[0] ?? ""}${seat.startsWith("seat-") ? "" : " named"}`;
    if (tile.title !== title) Object.assign(tile, { className, title, ariaLabel: title });
    if (tile.hidden === visible.has(each)) tile.hidden = !tile.hidden;
    const minutes = minutesOf(floor.value[seat]?.extra);
    const mark = personAt(seat).stopped ? word("tile stopped") : `+${minutes}`;
    if (!hasOwnClock(seat)) delete tile.dataset.clock;
    else if (tile.dataset.clock !== mark) tile.dataset.clock = mark;
  }
}

/** @param {string} seat */
function newTile(seat) {
  const tile = button(seat.replace(/^seat-0?/, ""), () => openSeat(seat));
  tiles.set(seat, tile);
  return tile;
}

/** The key to the colours. Each entry also shows only its seats. @param {number[]} counts */
function drawCounts(counts) {
  /** @param {string} state @param {number} count */
  function entry(state, count) {
    const toggle = () => {
      [onlyState, find.value] = [onlyState === state ? "" : state, ""];
      drawHall();
    };
    const made = button(`${word(`seat ${state}`)}: ${count}`, toggle, state);
    return Object.assign(made, { ariaPressed: `${state === onlyState}` });
  }
  redraw(part("counts"), [counts, onlyState], () => STATES.map((it, at) => counts[at] > 0 && entry(it, counts[at])));
}

/** @param {Seat[]} needy */
function drawNeedy(needy) {
  const [listed, count] = [needy.slice(0, MOST_LISTED), needy.length - MOST_LISTED];
  /** @param {Seat} each */
  const line = ({ seat, states }) => dotted(`${seat}: ${describe(seat, states.slice(0, 1))}`, personAt(seat).location);
  redraw(part("needy"), [listed.map(line), count], () => [
    ...listed.map((each) => button(line(each), () => openSeat(each.seat), each.states[0])),
    count > 0 && element("span", [word("and more", { count })], { className: "quiet" }),
  ]);
}

/** @param {Seat[]} [seats] */
function drawFound(seats) {
  redraw(part("found"), [seats, seats && find.value], () => [
    seats?.length === 0 && element("p", [word("nothing found", { query: find.value.trim() })], { className: "empty" }),
    ...(seats ?? []).map(({ seat, states, title }) =>
      button(dotted(title, personAt(seat).details), () => openSeat(seat), states[0]),
    ),
  ]);
}

find.oninput = drawHall;
part("search").onsubmit = (event) => {
  event.preventDefault();
  if (shown.length === 1) openSeat(shown[0].seat);
};
