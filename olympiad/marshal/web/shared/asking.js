// Asking the gate for something, and showing the reader how that went.

import { plainFetch } from "./clock.js";
import { element } from "./dom.js";
import { word } from "./words.js";

/** The gate itself said no, so the request has certainly had no effect. */
export class Refusal extends Error {
  /** @param {{ error: string } & Record<string, any>} told The reason, and whatever the gate sent with it. */
  constructor(told) {
    super(told.error);
    this.told = told;
  }
}

/**
 * Ask the gate, and return its answer. A failure is thrown with a message in the reader's language.
 * @template T
 * @param {string} path @param {object} [body] @returns {Promise<T>}
 */
export async function ask(path, body, seconds = 90) {
  const how = body ? { method: "POST", body: JSON.stringify(body) } : {};
  const signal = AbortSignal.timeout(seconds * 1000);
  const answer = await plainFetch(`/_olympiad/${path}`, { ...how, signal }).catch(() => null);
  const told = await answer?.json().catch(() => null);
  if (!answer || !told) throw new Error(word("not through"));
  if (answer.ok) return told;
  throw answer.status < 500 ? new Refusal(told) : new Error(told.error);
}

/**
 * Run `work`, and show its result or its error in `outcome`. Meanwhile `place` ignores further presses.
 * @param {HTMLElement} place @param {HTMLElement} outcome @param {() => Promise<unknown>} work
 */
export async function attempt(place, outcome, work) {
  if (place.ariaBusy === "true") return;
  [place.ariaBusy, outcome.textContent, outcome.className] = ["true", "", "outcome"];
  try {
    outcome.textContent = `${(await work()) ?? ""}`;
  } catch (error) {
    [outcome.textContent, outcome.className] = [/** @type {Error} */ (error).message, "outcome failed"];
  } finally {
    place.ariaBusy = "false";
  }
}

export const outcomeLine = () => element("p", [], { className: "outcome", ariaLive: "polite" });

/**
 * Wrap `work` so that a call does nothing while an earlier one runs, or for `seconds` after it.
 * A failure is only logged: the page says elsewhere that the seat or the steward is away.
 * @template {unknown[]} Given
 * @param {number} seconds @param {(...given: Given) => Promise<unknown>} work
 */
export function atMostEvery(seconds, work) {
  let nextAt = 0;
  return async (/** @type {Given} */ ...given) => {
    if (performance.now() < nextAt) return;
    nextAt = Infinity;
    await work(...given).catch(console.debug);
    nextAt = performance.now() + seconds * 900; // The calls come about once a second.
  };
}
