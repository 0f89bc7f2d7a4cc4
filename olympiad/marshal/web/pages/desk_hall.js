// The desk's map of the hall, and what can be done for one seat.

import { clock, part } from "./clock.js";
import { act, confirmed } from "./desk_orders.js";
import { attempt, button, element, outcomeLine, redraw, timeOfDay, word } from "./dom.js";
import { historyView } from "./history.js";
import { meters, rounded } from "./usage.js";

// The most urgent first. The first six need someone.
const STATES = ["calling", "shared", "suspended", "down", "near", "owed", "disqualified", "working", "present", "absent"];
const [NEEDY, MOST_NEEDY] = [6, 24];

const tiles = new Map();
let updateSeat = () => {};

const minutesOf = (seconds) => Math.ceil(seconds / 60);
const personAt = (seat) => clock.said.people[seat] ?? {};

function statesOf(seat) {
  const { down, near, owed, working, present, browsers } = clock.said.seats?.[seat] ?? {};
  const { sanction } = personAt(seat);
  const calling = clock.said.tickets.some((each) => each.seat === seat && each.kind === "call" && !each.answers.length);
  const ofItsUse = { down, near: near?.length, owed, working: working && present, present: present && !working, absent: present === false };
  const holds = { calling, shared: browsers?.length, ...(sanction ? { [sanction]: true } : ofItsUse) };
  return STATES.filter((state) => holds[state]);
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
  for (const [seat, tile] of tiles) tile.hidden = !`${seat} ${personAt(seat).details ?? ""}`.toLowerCase().includes(target.value.trim().toLowerCase());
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
    const { worker, loggedIn, seen, saved, browsers, extra, owed, timed = true, usage = {} } = clock.said.seats?.[seat] ?? {};
    const { details, sanction, why, desk, given } = personAt(seat);
    const times = Object.entries({ "logged in at": loggedIn, "last seen": seen, "saved at": saved }).filter(([, at]) => at);
    const lines = [
      details,
      [describe(seat, statesOf(seat)), why].filter(Boolean).join(": "),
      desk && word("moved to", { desk }),
      browsers?.length && word("browsers at", { addresses: browsers.join(", ") }),
      extra && word("minutes extra", { minutes: minutesOf(extra) }),
      times.map(([name, at]) => word(name, { time: timeOfDay(at) })).join(" · "),
      worker,
    ];
    redraw(facts, [lines, rounded(usage)], () => [...lines.filter(Boolean).map((line) => element("p", [line])), ...meters(usage)]);
    const [minutes, hasClock] = [`${minutesOf(owed ?? 0)}`, timed && clock.said.canExtend];
    const ofItsPerson = { suspended: ["seat resume", "disqualify"], disqualified: ["reinstate"] }[sanction] ?? ["move", "suspend", "disqualify"];
    redraw(actions, [minutes, hasClock, timed, given, sanction], () => [
      owed > 0 && order("extend", word("do grant", { minutes }), { minutes }),
      hasClock && order("extend", word("do extend")),
      given > 0 && order("shorten", word("do shorten")),
      order("restart", word("do restart")),
      order("reissue", word("do reissue")),
      clock.said.may.includes("history") && button(word("history"), showHistory),
      ...(timed ? ofItsPerson : []).map((action) => order(action, word(`do ${action}`))),
    ]);
  };
  updateSeat();
  dialog.replaceChildren(element("h2", [seat]), facts, actions, outcome, history, button(word("close"), () => dialog.close()));
  dialog.showModal();
}
