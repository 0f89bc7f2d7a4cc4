// The requests that make a hand-in or a trial. It goes by way of the seat, as `submit` in a terminal does, so
// that every open tab saves first. seat_hand_in.py is the other end.

import { ask } from "../shared/asking.js";
import { clock, plainFetch, sleep } from "../shared/clock.js";
import { word } from "../shared/words.js";

const DOUBT_AFTER_TRIES = 20;

let toThisServer = new AbortController();

/** Call this when the seat has a new server. A request to a worker that died may hang for many minutes. */
export function forgetServer() {
  toThisServer.abort();
  toThisServer = new AbortController();
}

/** @param {string} path @param {object} given */
function post(path, given) {
  return plainFetch(`/olympiad/${path}`, { method: "POST", body: JSON.stringify(given), signal: toThisServer.signal });
}

/** @param {string} id @param {string} task @returns {Promise<Attempt | Declined | Delayed>} */
export async function submit(id, task, { trial = false } = {}) {
  const answer = await post("submit", { id, task, trial, language: clock.said.language, hurry: true }).catch(
    () => null,
  );
  if (answer?.status === 423) throw new Error(word("hand-in closed"));
  return (answer?.ok && (await answer.json().catch(() => null))) || { waiting: "", inDoubt: true };
}

/**
 * Ask the gate how a press ended, until it knows. The seat cannot be asked: it stops at its deadline.
 * @param {string} id @param {() => boolean} isWanted
 * @param {() => void} doubt Called once, if the receipt is long in coming.
 * @returns {Promise<Attempt | Declined | undefined>}
 */
export async function awaitReceipt(id, isWanted, doubt) {
  for (let tries = 1; isWanted(); tries++) {
    await sleep(tries < DOUBT_AFTER_TRIES ? 1000 : 5000);
    const told = await ask(`hand-ins?press=${id}`, undefined, 15).catch(() => ({}));
    if (!isWanted()) return;
    if (told.number || told.refusal) return told;
    if (tries === DOUBT_AFTER_TRIES) doubt();
  }
}

/**
 * For as long as the page is open, save whenever the seat is about to hand in.
 * @param {() => Promise<string[]>} saveAll Returns the paths that could not be saved.
 */
export async function saveOnRequest(saveAll) {
  const tab = crypto.randomUUID();
  for (let done = {}; ; ) {
    try {
      if (clock.phase !== "running") throw new Error("shut");
      const answer = await post("saves", { tab, ...done });
      const { wanted } = await answer.json();
      if (!answer.ok) throw new Error(answer.statusText);
      done = wanted ? { saved: wanted, unsaved: await saveAll() } : {};
    } catch {
      await sleep(500);
    }
  }
}
