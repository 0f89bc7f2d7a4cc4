// The sound and the vibration that tell the staff of a call or a question.

import { clock } from "../../shared/clock.js";
import { button, part, redraw } from "../../shared/dom.js";
import { word } from "../../shared/words.js";
import { keyOf, mayAnswer } from "../copies.js";

const MUTED = "olympiad-muted";
const REMINDER_SECONDS = 60;
const NOTE_SECONDS = 0.22;
/** The pitches in hertz, and the pulses and gaps in milliseconds. */
const RINGS = {
  call: { notes: [880, 1175, 880, 1175], pulses: [300, 100, 300] },
  question: { notes: [660, 880], pulses: [150] },
};

/** @type {AudioContext | undefined} A browser lets a page sound only once it has been touched. */
let speaker;
/** @type {Promise<WakeLockSentinel | undefined> | undefined} */
let awake;
let heard = new Set();
let rungAt = 0;

const isOn = () => speaker?.state === "running" && !localStorage.getItem(MUTED);

/** Also keeps the screen on, since a phone that sleeps runs no page. */
async function wake() {
  if (localStorage.getItem(MUTED)) return;
  speaker ??= new AudioContext();
  await speaker.resume();
  if ((await awake)?.released !== false) awake = navigator.wakeLock?.request("screen").catch(() => undefined);
  drawSwitch();
}

/** @param {keyof typeof RINGS} kind */
function ring(kind) {
  rungAt = clock.now;
  if (localStorage.getItem(MUTED)) return;
  navigator.vibrate?.(RINGS[kind].pulses);
  if (!speaker || !isOn()) return;
  for (const [index, frequency] of RINGS[kind].notes.entries()) {
    const [at, volume] = [speaker.currentTime + index * NOTE_SECONDS, new GainNode(speaker)];
    volume.gain.setValueAtTime(0.4, at).exponentialRampToValueAtTime(0.01, at + NOTE_SECONDS);
    const note = new OscillatorNode(speaker, { frequency });
    note.connect(volume).connect(speaker.destination);
    note.start(at);
    note.stop(at + NOTE_SECONDS);
  }
}

/** Ring for what is new, and again each minute while nobody has taken a call. @param {Ticket[]} open */
export function ringFor(open) {
  const untaken = open.filter((ticket) => !ticket.claimed && mayAnswer(ticket));
  const isDue = clock.now > rungAt + REMINDER_SECONDS;
  const ringing = untaken.filter((ticket) => !heard.has(keyOf(ticket)) || (isDue && ticket.kind === "call"));
  heard = new Set(open.map(keyOf));
  if (ringing.length) ring(ringing.some(({ kind }) => kind === "call") ? "call" : "question");
  drawSwitch();
}

function drawSwitch() {
  const was = isOn();
  async function toggle() {
    if (was) {
      localStorage.setItem(MUTED, "yes");
      (await awake)?.release();
    } else {
      localStorage.removeItem(MUTED);
      await wake();
      ring("question");
    }
    drawSwitch();
  }
  const title = word(was ? "sound on" : "sound off");
  redraw(part("bell"), was, () => [
    Object.assign(button("", toggle), { title, ariaLabel: word("sound"), ariaPressed: `${was}` }),
  ]);
}

for (const kind of ["click", "keydown", "visibilitychange"]) document.addEventListener(kind, wake);
wake();
