// What the gate last said of this seat's round, and the countdown. It only shows: the gate decides.

const OPEN = ["open", "running", "review"];

// JupyterLab's requests go through requests.js. Ours must not wait as they do.
export const plainFetch = window.fetch.bind(window);
export const sleep = (milliseconds) => new Promise((done) => setTimeout(done, milliseconds));
export const part = (name) => document.getElementById(`olympiad-${name}`);

export const clock = {
  said: null,
  loggedOut: false,
  // When the countdown reaches zero, by performance.now(). The laptop's own date does not matter.
  zeroAt: 0,
  heardAt: 0,

  get secondsLeft() {
    const { phase, seconds } = this.said;
    if (seconds === null || phase === "paused") return seconds;
    return Math.max(0, this.zeroAt - performance.now()) / 1000;
  },

  // A deadline does not wait for the gate's next answer.
  get phase() {
    if (this.loggedOut) return "out";
    return this.said?.phase === "running" && this.secondsLeft === 0 ? "over" : this.said?.phase;
  },

  get isOutOfTouch() {
    return performance.now() - this.heardAt > 10_000;
  },

  // The cluster's time.
  get now() {
    return this.said.now + (performance.now() - this.heardAt) / 1000;
  },

  get isOpen() {
    return OPEN.includes(this.phase);
  },
};

// Asks the gate every second, and once more at zero. Nothing ends this but leaving the page.
export async function follow(heard, source = "now") {
  for (;;) {
    try {
      await ask(source);
      heard();
    } catch {
      // The gate is away for a moment. Go on counting.
    }
    const left = clock.said?.phase === "paused" ? 0 : clock.zeroAt - performance.now();
    await sleep(left > 0 ? Math.min(1000, left + 20) : 1000);
  }
}

async function ask(source) {
  const askedAt = performance.now();
  const path = `/_olympiad/${source}?words=${clock.said?.language ?? ""}`;
  const answer = await plainFetch(path, { signal: AbortSignal.timeout(5000) });
  if (answer.status === 403 || answer.status === 421) {
    clock.loggedOut = true;
    return;
  }
  if (!answer.ok) throw new Error(answer.statusText);
  const said = { words: clock.said?.words, ...(await answer.json()) };
  // The gate looked at its watch between the question and the answer. So a slow answer, which
  // allows what was known before, moves nothing.
  const [earliest, latest] = [askedAt, performance.now()].map((at) => at + said.seconds * 1000);
  const zeroAt = Math.min(Math.max(clock.zeroAt, earliest), latest);
  Object.assign(clock, { said, zeroAt, loggedOut: false, heardAt: performance.now() });
}

// When the seat's server started, or nothing if it does not answer.
export async function serverStart() {
  try {
    const answer = await plainFetch("/api/status", { signal: AbortSignal.timeout(5000) });
    return (await answer.json()).started;
  } catch {
    return undefined;
  }
}

export function say(name, text) {
  if (part(name).textContent !== text) part(name).textContent = text;
}

// If `bare`, the digits alone.
export function drawTime({ bare } = {}) {
  const { phase, words, round, isAppeal } = clock.said;
  const left = clock.secondsLeft;
  const counting = phase === "running" || phase === "paused";
  if (left === null) {
    say("time", phase === "review" && !bare ? `${isAppeal ? `${round} · ` : ""}${words.review}` : "");
  } else {
    const whole = Math.ceil(left);
    const rest = new Date(whole * 1000).toISOString().slice(13, 19);
    const label = bare ? "" : `${words[counting ? "left" : "starts in"]} `;
    say("time", `${label}${Math.floor(whole / 3600)}${rest}`);
  }
  part("time").classList.toggle("soon", counting && left < 300);
}
