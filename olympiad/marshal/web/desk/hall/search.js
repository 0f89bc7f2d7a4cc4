// Finding seats by what the staff would type: a number, a code, a location or a worker.

import { word } from "../../shared/words.js";
import { floor } from "../copies.js";
import { personAt } from "./seats.js";

/** Its words and numbers, with no case, accents or leading zeros. @param {string} text */
function termsOf(text) {
  const plain = text.normalize("NFKD").replace(/\p{M}/gu, "").toLowerCase();
  return (plain.match(/\p{L}+|\d+/gu) ?? []).map((term) => term.replace(/^0+(?=\d)/, ""));
}

/**
 * Whether `wanted` comes in `text`, in that order. A word may be only begun, but a number must be
 * whole, so that 2 does not find 12 and 20.
 * @param {string} text @param {string[]} wanted
 */
function holds(text, wanted) {
  const terms = termsOf(text);
  /** @param {string} sought @param {string} [term] */
  const fits = (sought, term) => (/\d/.test(sought) ? term === sought : term?.startsWith(sought));
  return wanted.length > 0 && terms.some((_, start) => wanted.every((sought, at) => fits(sought, terms[start + at])));
}

/** @param {string[]} seats @param {string} query */
export function found(seats, query) {
  const wanted = termsOf(query.replace(/[№#]/g, " "));
  return seats.filter((seat) => {
    const { details = "", location = "" } = personAt(seat);
    // A bare number means a seat or a location, and not a worker with all of its seats.
    const worker = /\p{L}/u.test(query) ? (floor.value[seat]?.worker ?? "") : "";
    const names = [seat, seat.replace(/^seat/, word("seat")), details, location, worker];
    return names.some((name) => holds(name, wanted));
  });
}
