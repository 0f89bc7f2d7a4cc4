// Sending what a juror has decided, over a network that may lose the reply.

import { insist, outdated } from "../desk/acting.js";

/**
 * `given` must name what the juror saw. The steward then carries it out once, however often it is sent.
 * @template T
 * @param {string} action @param {Given} given
 * @param {() => Promise<unknown>} catchUp Called if what they saw is out of date, to show them what is new.
 * @returns {Promise<T>}
 */
export async function decide(action, given, catchUp) {
  try {
    return await insist(action, given);
  } catch (error) {
    if (outdated(error)) await catchUp();
    throw error;
  }
}

/**
 * Call `work` every few seconds, for as long as `place` is in an open dialog.
 * @param {HTMLElement} place @param {() => Promise<unknown>} work
 */
export function keepUp(place, work) {
  setTimeout(async () => {
    if (!place.closest("dialog")?.open) return;
    await work().catch(console.debug); // The desk itself says when it is out of touch.
    keepUp(place, work);
  }, 2000);
}
