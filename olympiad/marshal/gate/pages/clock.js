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

  get isOpen() {
    return OPEN.includes(this.phase);
  },
};

// Asks the gate every second, and once more at zero. Nothing ends this but leaving the page.
export async function follow(heard) {
  for (;;) {
    try {
      await ask();
      heard();
    } catch {
      // The gate is away for a moment. Go on counting.
    }
    const left = clock.said?.phase === "paused" ? 0 : clock.zeroAt - performance.now();
    await sleep(left > 0 ? Math.min(1000, left + 20) : 1000);
  }
}

async function ask() {
  const askedAt = performance.now();
  const answer = await plainFetch("/_olympiad/now", { signal: AbortSignal.timeout(5000) });
  if (answer.status === 403 || answer.status === 421) {
    clock.loggedOut = true;
    return;
  }
  const said = await answer.json();
  // The gate looked at its watch between the question and the answer. So a slow answer, which
  // allows what was known before, moves nothing.
  const [earliest, latest] = [askedAt, performance.now()].map((at) => at + said.seconds * 1000);
  const zeroAt = Math.min(Math.max(clock.zeroAt, earliest), latest);
  Object.assign(clock, { said, zeroAt, loggedOut: false });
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

export function drawTime() {
  const { phase, words } = clock.said;
  const left = clock.secondsLeft;
  const counting = phase === "running" || phase === "paused";
  if (left === null) {
    say("time", phase === "review" ? words.review : "");
  } else {
    const whole = Math.ceil(left);
    const rest = new Date(whole * 1000).toISOString().slice(13, 19);
    say("time", `${words[counting ? "left" : "starts in"]} ${Math.floor(whole / 3600)}${rest}`);
  }
  part("time").classList.toggle("soon", counting && left < 300);
}
