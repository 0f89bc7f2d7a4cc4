// The desk's copies of what is too large to send every second. With each question the desk names
// the version that it has, and is sent what has changed since. changes.py is the other end.

import { clock } from "../shared/clock.js";

/** @template {object} T */
export class Copy {
  version = "";
  /** @type {Partial<T>} */
  value = {};

  /** Changes to a version that this copy no longer has are ignored. @param {Changes} changes */
  take({ since, version, patches }) {
    if (since && since !== this.version) return;
    if (!since) this.value = {};
    for (const patch of patches) this.value = patched(this.value, patch);
    this.version = version;
  }
}

/**
 * Apply a JSON merge patch (RFC 7386), in which null removes a key. `value` itself is not changed.
 * @param {unknown} value @param {unknown} patch @returns {any}
 */
function patched(value, patch) {
  if (!isObject(patch)) return patch;
  const result = new Map(isObject(value) ? Object.entries(value) : []);
  for (const [key, change] of Object.entries(patch)) {
    if (change === null) result.delete(key);
    else result.set(key, patched(result.get(key), change));
  }
  return Object.fromEntries(result);
}

/** @param {unknown} value @returns {value is object} */
const isObject = (value) => typeof value === "object" && value !== null && !Array.isArray(value);

/** @type {Copy<Roster>} */
export const roster = new Copy();
/** @type {Copy<StaffBoard>} */
export const board = new Copy();
/** @type {Copy<Record<string, SeatOnTheMap>>} */
export const floor = new Copy();

/** What the gate last said to the desk. */
export const desk = () => /** @type {SaidToDesk} */ (clock.said);

export const versions = () => ({ roster: roster.version, board: board.version, floor: floor.version });

export function takeChanges() {
  const { changes } = desk();
  roster.take(changes.roster);
  board.take(changes.board);
  floor.take(changes.floor ?? { since: "", version: "", patches: [] }); // The map is blank with no steward.
}

/** The oldest first. @template {{ at: number }} T @param {Record<string, T>} table */
export const inOrder = (table = {}) => Object.values(table).sort((a, b) => a.at - b.at);

export const openTickets = () => inOrder(board.value.tickets).filter((each) => !each.answers.length);

/** A ticket's name is used again after a reset, and this is not. @param {Ticket} ticket */
export const keyOf = ({ ticket, at }) => `${ticket}@${at}`;

/** An invigilator leaves questions to the jury. @param {Ticket} ticket */
export const mayAnswer = ({ kind }) => kind === "call" || desk().role !== "invigilator";
