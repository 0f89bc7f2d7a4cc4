// What the gate last said about the round, and the countdown that runs between its answers.
// The page only shows the time. The gate decides who is let in.

const OPEN = ["open", "running", "review"];

/** The browser's own `fetch`. In JupyterLab, requests.js replaces the global one with one that waits. */
export const plainFetch = window.fetch.bind(window);

/** @type {Map<number, (value?: unknown) => void>} */
const sleepers = new Map();
let sleeps = 0;
const alarmClock = window.Worker && new Worker("/_olympiad/shared/alarm_clock.js");
alarmClock?.addEventListener("message", ({ data }) => sleepers.get(data)?.());

/** It keeps time in a tab that is out of sight, too. @param {number} milliseconds */
export function sleep(milliseconds) {
  const id = sleeps++;
  alarmClock?.postMessage([id, milliseconds]);
  return new Promise((done) => {
    sleepers.set(id, done);
    setTimeout(done, milliseconds); // The worker may have failed to load.
  }).finally(() => sleepers.delete(id));
}

export const clock = {
  /** @type {Said} Its phase is empty until the gate has answered once. */
  said: {
    phase: "",
    seconds: null,
    round: null,
    isAppeal: false,
    now: 0,
    timezone: "UTC",
    language: "",
    edition: "",
    direction: "ltr",
    reads: [],
    words: {},
  },
  loggedOut: false,
  /** When the countdown reaches zero, by `performance.now()`. The laptop's own date does not matter. */
  zeroAt: 0,
  heardAt: 0,
  failedAt: 0,

  get secondsLeft() {
    const { phase, seconds } = this.said;
    if (seconds === null || phase === "paused") return seconds;
    return Math.max(0, this.zeroAt - performance.now()) / 1000;
  },

  /** The phase is "over" as soon as the countdown ends, without waiting for the gate's next answer. */
  get phase() {
    if (this.loggedOut) return "out";
    return this.said.phase === "running" && this.secondsLeft === 0 ? "over" : this.said.phase;
  },

  get isOutOfTouch() {
    return performance.now() - this.heardAt > 10_000;
  },

  /** Whether questions have failed for some seconds. A page that was only busy or asleep is not cut off. */
  get isCutOff() {
    return this.failedAt - this.heardAt > 3000;
  },

  /** The cluster's time, in seconds since 1970. */
  get now() {
    return this.said.now + (performance.now() - this.heardAt) / 1000;
  },

  get isOpen() {
    return OPEN.includes(this.phase);
  },
};

/**
 * Ask the gate every second, and once more at zero, for as long as the page is open.
 * @param {string} source The address to ask, below /_olympiad/.
 * @param {() => unknown} heard Called after each answer.
 * @param {() => Record<string, string>} query More arguments for each question.
 */
export async function follow(source, heard, query = () => ({})) {
  for (;;) {
    const given = new URLSearchParams({ words: clock.said.edition, ...query() });
    // While the gate is away, the countdown goes on. A fault in `heard` is logged, and ends nothing.
    await ask(`/_olympiad/${source}?${given}`).then(() => queueMicrotask(heard), noteFailure);
    const left = clock.said.phase === "paused" ? 0 : clock.zeroAt - performance.now();
    await sleep(left > 0 ? Math.min(1000, left + 20) : 1000);
  }
}

/** @param {unknown} error */
function noteFailure(error) {
  console.debug(error);
  clock.failedAt = performance.now();
}

/** @param {string} path */
async function ask(path) {
  const askedAt = performance.now();
  const answer = await plainFetch(path, { signal: AbortSignal.timeout(5000) });
  if (answer.status === 403 || answer.status === 421) {
    Object.assign(clock, { loggedOut: true, failedAt: 0 });
    return;
  }
  if (!answer.ok) throw new Error(answer.statusText);
  /** @type {Said} */
  const said = { words: clock.said.words, ...(await answer.json()) };
  // The gate read its clock at some time between the question and the answer. If the countdown
  // that we had fits that span it is kept, so that a slow answer does not make it jump.
  const [earliest, latest] = [askedAt, performance.now()].map((at) => at + (said.seconds ?? 0) * 1000);
  const zeroAt = Math.min(Math.max(clock.zeroAt, earliest), latest);
  Object.assign(clock, { said, zeroAt, loggedOut: false, heardAt: performance.now() });
}

/** @returns {Promise<string | undefined>} When the seat's server started, or nothing if it does not answer. */
export async function serverStart() {
  try {
    const answer = await plainFetch("/api/status", { signal: AbortSignal.timeout(5000) });
    return (await answer.json()).started;
  } catch {
    return undefined;
  }
}
