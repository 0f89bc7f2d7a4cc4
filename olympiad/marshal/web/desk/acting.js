// Sending one of the actions of actions.py, over a network that may lose the request or its reply.

import { ask, Refusal } from "../shared/asking.js";
import { sleep } from "../shared/clock.js";
import { word } from "../shared/words.js";

/** The pause before each try after the first. */
const PAUSES = [250, 1000];
const [USUAL_SECONDS, LONGEST_SECONDS] = [20, 15 * 60];
/** These may work on the share for minutes. */
const SLOW = ["prepare", "history", "restore", "rerun", "grade", "stop grading"];

/** Send an action once. @template T @param {string} action @param {object} given @returns {Promise<T>} */
export async function act(action, given) {
  try {
    return (await ask("desk", { action, ...given }, SLOW.includes(action) ? LONGEST_SECONDS : USUAL_SECONDS)).result;
  } catch (error) {
    throw error instanceof Refusal ? error : new Error(word("no reply"));
  }
}

/**
 * Send an action that counts once however often it arrives, and repeat it if there is no reply.
 * It stops after a few tries, since an order that got through minutes later would be a surprise.
 * @template T
 * @param {string} action @param {object} given @param {() => boolean} isWanted Asked after each failure.
 * @returns {Promise<T>}
 */
export async function insist(action, given, isWanted = () => true) {
  for (const pause of [...PAUSES, 0]) {
    try {
      return await act(action, given);
    } catch (error) {
      if (error instanceof Refusal) throw error;
    }
    await sleep(pause);
    if (!isWanted()) break;
  }
  throw new Error(word("in doubt"));
}

/** What the gate sent with a refusal, if its sender had missed something. @param {unknown} error */
export const outdated = (error) =>
  error instanceof Refusal && error.told.outdated ? /** @type {Outdated} */ (error.told) : undefined;
