// What the desk knows of one seat: its states, its clock and where its person sits.

import { clock } from "../../shared/clock.js";
import { countdown, dotted, timeOfDay, word } from "../../shared/words.js";
import { desk, floor, roster } from "../copies.js";

/** The states in which a seat needs someone, the most urgent first. */
export const NEEDY = ["calling", "shared", "suspended", "down", "near", "owed"];
export const STATES = [...NEEDY, "sheltered", "disqualified", "restarting", "working", "present", "absent"];

const RESTART_SECONDS = 3 * 60;

export const minutesOf = (seconds = 0) => Math.ceil(seconds / 60);
/** @param {string} seat */
export const personAt = (seat) => roster.value.people?.[seat] ?? {};

/** A seat restarts at its deadline, in a reset and for grading, which is no fault unless it takes long. @param {string} seat */
function isDueToRestart(seat) {
  if (!floor.value[seat]?.timed) return false;
  const resets = (roster.value.orders ?? []).filter(({ kind }) => kind === "reset").map(({ at }) => at);
  const causes = [personAt(seat).deadline ?? desk().deadline ?? 0, ...resets];
  return (
    desk().resetting ||
    floor.value[seat].givesWay ||
    causes.some((at) => at <= clock.now && clock.now < at + RESTART_SECONDS)
  );
}

/** The most urgent first. @param {string} seat @param {Ticket[]} open */
export function statesOf(seat, open) {
  const { down, near, owed, working, present, seen, browsers } = floor.value[seat] ?? {};
  const { sanction, sheltered } = personAt(seat);
  const isCalling = open.some((ticket) => ticket.seat === seat && ticket.kind === "call");
  // A reset logs everyone out, and forgets when they were seen.
  const attendance = present && seen ? (working ? "working" : "present") : present !== undefined && "absent";
  const away = down && (isDueToRestart(seat) ? "restarting" : "down");
  const ofItsUse = [away, near?.length && "near", owed && "owed", sheltered && "sheltered", attendance];
  const own = [isCalling && "calling", browsers?.length && "shared", ...(sanction ? [sanction] : ofItsUse)];
  return STATES.filter((state) => own.includes(state));
}

/** @param {string} seat @param {string[]} states */
export function describe(seat, states) {
  const minutes = minutesOf(floor.value[seat]?.lost);
  const named = states.map((state) => word(`seat ${state}`));
  return [...named, ...(minutes ? [word("minutes lost", { minutes })] : [])].join(", ");
}

/** Where to go, if that is not the seat's own location. @param {string} seat */
export function whereabouts(seat) {
  const { location } = personAt(seat);
  return location ? word("moved to", { location }) : "";
}

/** Whether the seat has time left, and not just the hall's. @param {string} seat */
export function hasOwnClock(seat) {
  const { stopped, deadline, left, sanction } = personAt(seat);
  if (sanction === "disqualified") return false;
  return Boolean(stopped) || (deadline ?? 0) > clock.now || (Boolean(left) && left !== desk().seconds);
}

/** The seat's deadline and the time that it has left, in words. @param {string} seat */
export function clockOf(seat) {
  const { phase, seconds, canExtend } = desk();
  const { stopped, deadline = desk().deadline, left = phase === "paused" ? seconds : null } = personAt(seat);
  if (!canExtend || floor.value[seat]?.timed === false || personAt(seat).sanction === "disqualified") return "";
  if (left !== null) return word(stopped ? "clock stopped" : "clock paused", { left: countdown(left) });
  if (!deadline) return "";
  const time = timeOfDay(deadline);
  if (deadline <= clock.now) return word("ended at", { time });
  return dotted(word("ends at", { time }), countdown(deadline - clock.now));
}
