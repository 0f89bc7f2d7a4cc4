// The desk's map of the hall, and what can be done for one seat.

import { attempt, outcomeLine } from "../shared/asking.js";
import { button, dialogPart, element, paragraphs, part, redraw, row } from "../shared/dom.js";
import { historyView } from "../shared/history.js";
import { meters, rounded } from "../shared/usage.js";
import { dotted, timeOfDay, word } from "../shared/words.js";
import { desk, floor, roster } from "./copies.js";
import { act, confirmed } from "./orders.js";

/** The states in which a seat needs someone, the most urgent first. */
const NEEDY = ["calling", "shared", "suspended", "down", "near", "owed"];
const STATES = [...NEEDY, "sheltered", "disqualified", "working", "present", "absent"];
const MOST_NEEDY = 24;
/** @type {Record<string, string[]>} By someone's sanction, what can be done about them. */
const ABOUT_A_PERSON = {
  "": ["move", "suspend", "disqualify"],
  suspended: ["seat resume", "disqualify"],
  disqualified: ["reinstate"],
};

/** @type {Map<string, HTMLButtonElement>} */
const tiles = new Map();
const find = /** @type {HTMLInputElement} */ (part("find"));
/** The seats that have an open call. */
let callers = new Set();
let updateSeat = () => {};

const minutesOf = (seconds = 0) => Math.ceil(seconds / 60);
/** @param {string} seat */
const personAt = (seat) => roster.value.people?.[seat] ?? {};

/** The most urgent first. @param {string} seat */
function statesOf(seat) {
  const { down, near, owed, working, present, browsers } = floor.value[seat] ?? {};
  const { sanction, sheltered } = personAt(seat);
  const attendance = present ? (working ? "working" : "present") : present === false && "absent";
  const ofItsUse = [down && "down", near?.length && "near", owed && "owed", sheltered && "sheltered", attendance];
  const own = [callers.has(seat) && "calling", browsers?.length && "shared", ...(sanction ? [sanction] : ofItsUse)];
  return STATES.filter((state) => own.includes(state));
}

/** @param {string} seat */
function describe(seat) {
  const minutes = minutesOf(floor.value[seat]?.lost);
  const states = statesOf(seat).map((state) => word(`seat ${state}`));
  return [...states, ...(minutes ? [word("minutes lost", { minutes })] : [])].join(", ");
}

/** @param {Ticket[]} open */
export function drawHall(open) {
  const { places = [] } = roster.value;
  callers = new Set(open.filter((each) => each.kind === "call").map((each) => each.seat));
  redraw(part("map"), places, () => places.map(newTile));
  const seats = places.map((seat) => ({ seat, states: statesOf(seat), title: `${seat}: ${describe(seat)}` }));
  for (const { seat, states, title } of seats) {
    const tile = tiles.get(seat);
    if (tile && tile.title !== title) Object.assign(tile, { className: states[0] ?? "", title, ariaLabel: title });
  }
  /** @param {string} state */
  const having = (state) => seats.filter(({ states }) => states.includes(state));
  const counts = STATES.map((state) => having(state).length);
  redraw(part("counts"), counts, () =>
    STATES.map(
      (state, at) =>
        counts[at] > 0 && element("span", [`${word(`seat ${state}`)}: ${counts[at]}`], { className: state }),
    ),
  );
  const needy = [...new Set(NEEDY.flatMap(having))].slice(0, MOST_NEEDY);
  redraw(part("needy"), needy, () => needy.map((it) => button(it.title, () => openSeat(it.seat), it.states[0])));
  updateSeat();
}

/** @param {string} seat */
function newTile(seat) {
  const tile = button(seat.replace(/^seat-0?/, ""), () => openSeat(seat));
  tiles.set(seat, tile);
  return tile;
}

find.oninput = () => {
  const wanted = find.value.trim().toLowerCase();
  for (const [seat, tile] of tiles)
    tile.hidden = !`${seat} ${personAt(seat).details ?? ""}`.toLowerCase().includes(wanted);
};

/** @param {string} seat @returns {Child[]} */
function factsOf(seat) {
  const { worker, loggedIn, seen, saved, browsers, extra } = floor.value[seat] ?? {};
  const { details, why, location } = personAt(seat);
  const times = Object.entries({ "logged in at": loggedIn, "last seen": seen, "saved at": saved });
  return [
    details,
    [describe(seat), why].filter(Boolean).join(": "),
    location && word("moved to", { location }),
    browsers?.length && word("browsers at", { addresses: browsers.join(", ") }),
    extra && word("minutes extra", { minutes: minutesOf(extra) }),
    dotted(...times.map(([name, at]) => at && word(name, { time: timeOfDay(at) }))),
    worker,
  ];
}

/** @param {string} seat */
function openSeat(seat) {
  const [facts, actions, history, outcome] = [element("div"), row(), element("div"), outcomeLine()];
  const showHistory = async () => {
    const files = await act("history", { seat });
    history.replaceChildren(historyView(files, (path, version) => act("restore", { seat, path, version })));
  };
  /** @param {string} action @param {Given} given */
  const order = (action, title = word(`do ${action}`), given = {}) =>
    desk().may.includes(action) && button(title, () => confirmed(title, action, { seat, ...given }));

  updateSeat = () => {
    const { owed = 0, timed = true, usage = {}, down } = floor.value[seat] ?? {};
    const { sanction = "", given = 0, sheltered } = personAt(seat);
    const resizing = sheltered ? "unshelter" : down && roster.value.hasExtra && "shelter";
    const [lines, minutes, hasClock] = [factsOf(seat), `${minutesOf(owed)}`, timed && desk().canExtend];
    redraw(facts, [lines, rounded(usage)], () => [...paragraphs(lines), ...meters(usage)]);
    redraw(actions, [minutes, hasClock, timed, given, sanction, resizing], () => [
      resizing && order(resizing),
      owed > 0 && order("extend", word("do grant", { minutes }), { minutes }),
      hasClock && order("extend"),
      given > 0 && order("shorten"),
      order("restart"),
      order("reissue"),
      desk().may.includes("history") && button(word("history"), () => attempt(history, outcome, showHistory)),
      ...(timed ? ABOUT_A_PERSON[sanction] : []).map((action) => order(action)),
    ]);
  };
  updateSeat();
  const dialog = dialogPart("seat");
  const close = button(word("close"), () => dialog.close());
  dialog.replaceChildren(element("h2", [seat]), facts, actions, outcome, history, close);
  dialog.showModal();
}
