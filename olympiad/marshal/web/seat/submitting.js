// The requests that make a hand-in or a trial. It goes by way of the seat, as `submit` in a terminal does, so
// that every open tab saves first. seat_hand_in.py is the other end.

import { ask } from "../shared/asking.js";
import { clock, plainFetch, sleep } from "../shared/clock.js";
import { word } from "../shared/words.js";

const DOUBT_AFTER_TRIES = 20;
const tab = crypto.randomUUID();

let toThisServer = new AbortController();

/** Call this when the seat is back. A request to a worker that died, or on a network that did, may hang for minutes. */
export function forgetServer() {
  toThisServer.abort();
  toThisServer = new AbortController();
}

/** @param {string} path @param {object} given @param {AbortSignal[]} ends */
function post(path, given, ...ends) {
  const body = JSON.stringify({ tab, language: clock.said.language, ...given });
  const signal = AbortSignal.any([toThisServer.signal, ...ends]);
  return plainFetch(`/olympiad/${path}`, { method: "POST", body, signal });
}

/** @param {string} id @param {string} task @returns {Promise<Attempt | Declined | Delayed>} */
export async function submit(id, task, { trial = false } = {}) {
  const answer = await post("submit", { id, task, trial, hurry: true }, AbortSignal.timeout(60_000)).catch(() => null);
  if (answer?.status === 423) return { at: clock.now, refusal: word("hand-in closed") };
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
 * @param {() => Promise<SavedForHandIn>} saveAll @param {() => boolean} hasEdits
 */
export async function saveOnRequest(saveAll, hasEdits) {
  // A tab that the browser puts to sleep cannot answer. With nothing to save, it must not be waited for.
  let awake = new AbortController();
  document.addEventListener("freeze", () => hasEdits() || awake.abort());
  document.addEventListener("resume", () => {
    awake = new AbortController();
  });
  // `submit` in a terminal speaks the page's language, and a seat has only English of its own.
  let editionSent = "";
  for (let done = {}; ; ) {
    try {
      if (clock.phase !== "running") throw new Error("shut");
      const { edition, words } = clock.said;
      const answer = await post("saves", edition === editionSent ? done : { ...done, words }, awake.signal);
      editionSent = edition;
      const { wanted } = await answer.json();
      if (!answer.ok) throw new Error(answer.statusText);
      done = wanted ? { saved: wanted, isInUse: document.hasFocus(), ...(await saveAll()) } : {};
    } catch {
      editionSent = "";
      await sleep(500);
    }
  }
}
