// The desk's map of the hall, and what can be done for one seat.

import { clock, part } from "./clock.js";
import { act, confirmed } from "./desk_orders.js";
import { attempt, button, element, outcomeLine, redraw, timeOfDay, word } from "./dom.js";
import { historyView } from "./history.js";
import { meters, rounded } from "./usage.js";

// The most urgent first. The first four need someone.
const STATES = ["calling", "down", "near", "owed", "working", "present", "absent"];
const [NEEDY, MOST_NEEDY] = [4, 24];

const tiles = new Map();
let updateSeat = () => {};

const minutesOf = (seconds) => Math.ceil(seconds / 60);

function statesOf(seat) {
  const { down, near, owed, working, present } = clock.said.seats?.[seat] ?? {};
  const calling = clock.said.tickets.some((each) => each.seat === seat && each.kind === "call" && !each.answers.length);
  const holds = [calling, down, near?.length, owed, working && present, present && !working, present === false];
  return STATES.filter((_, index) => holds[index]);
}

function describe(seat, states) {
  const lost = clock.said.seats?.[seat]?.lost;
  return [...states.map((state) => word(`seat ${state}`)), ...(lost ? [word("minutes lost", { minutes: minutesOf(lost) })] : [])].join(", ");
}

export function drawHall() {
  const { places } = clock.said;
  const states = new Map(places.map((seat) => [seat, statesOf(seat)]));
  redraw(part("map"), places, () => places.map(newTile));
  for (const [seat, own] of states) {
    const [tile, label] = [tiles.get(seat), `${seat}: ${describe(seat, own)}`];
    if (tile.title !== label) Object.assign(tile, { className: own[0] ?? "", title: label, ariaLabel: label });
  }
  const having = (state) => places.filter((seat) => states.get(seat).includes(state));
  const counts = STATES.map((state) => [state, having(state).length]).filter(([, count]) => count);
  redraw(part("counts"), counts, () => counts.map(([state, count]) => element("span", [`${word(`seat ${state}`)}: ${count}`], { className: state })));
  const needy = [...new Set(STATES.slice(0, NEEDY).flatMap(having))].slice(0, MOST_NEEDY);
  redraw(part("needy"), needy.map((seat) => tiles.get(seat).title), () =>
    needy.map((seat) => button(tiles.get(seat).title, () => openSeat(seat), states.get(seat)[0])),
  );
  updateSeat();
}

function newTile(seat) {
  tiles.set(seat, button(seat.replace(/^seat-0?/, ""), () => openSeat(seat)));
  return tiles.get(seat);
}

part("find").oninput = ({ target }) => {
  for (const [seat, tile] of tiles) tile.hidden = !seat.includes(target.value.trim().toLowerCase());
};

function openSeat(seat) {
  const [dialog, facts, actions, history, outcome] = [part("seat"), element("div"), element("div", [], { className: "row" }), element("div"), outcomeLine()];
  const showHistory = () =>
    attempt(history, outcome, async () => {
      const restore = (path, version) => act("restore", { seat, path, version });
      history.replaceChildren(historyView(await act("history", { seat }), restore));
    });
  const order = (action, title, given = {}) => clock.said.may.includes(action) && button(title, () => confirmed(title, action, { seat, ...given }));

  updateSeat = () => {
    const { worker, seen, extra, owed, timed = true, usage = {} } = clock.said.seats?.[seat] ?? {};
    const lines = [describe(seat, statesOf(seat)), extra && word("minutes extra", { minutes: minutesOf(extra) }), seen && word("last seen", { time: timeOfDay(seen) }), worker];
    redraw(facts, [lines, rounded(usage)], () => [...lines.filter(Boolean).map((line) => element("p", [line])), ...meters(usage)]);
    const [minutes, hasClock] = [`${minutesOf(owed ?? 0)}`, timed && clock.said.round];
    redraw(actions, [minutes, hasClock], () => [
      owed > 0 && order("extend", word("do grant", { minutes }), { minutes }),
      hasClock && order("extend", word("do extend")),
      order("restart", word("do restart")),
      order("reissue", word("do reissue")),
      clock.said.may.includes("history") && button(word("history"), showHistory),
    ]);
  };
  updateSeat();
  dialog.replaceChildren(element("h2", [seat]), facts, actions, outcome, history, button(word("close"), () => dialog.close()));
  dialog.showModal();
}
