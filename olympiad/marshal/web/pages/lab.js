// A round, inside JupyterLab: saving as it closes, and carrying on when it opens again.

import { clock, follow, serverStart } from "./clock.js";
import { draw } from "./curtain.js";
import { openDocuments } from "./documents.js";
import { saveOnRequest } from "./hand_ins.js";
import { noteKernels, reconnect, startAgain } from "./kernels.js";
import { translateJupyterLab } from "./language.js";
import { watchOutputs } from "./outputs.js";
import { followBoard } from "./panel.js";
import { holdRequests, sendAgain } from "./requests.js";
import { followSeat, seatSections, showSaving } from "./seat.js";
import { dressStatements } from "./tasks.js";

const LAST_SECONDS = 15;
const PROBE_SECONDS = 5;
// JupyterLab saves every 10 s, but after a save that was held up it waits ten times that long.
const BACKSTOP_SECONDS = 30;
// For how long the gate takes saves after it shuts. See door.py.
const SAVING_SECONDS = { over: 1.8, paused: 10 };

// The gate's phase, but a review begins only once the last save has had its time.
let phase;
let phaseAt = 0;
// Whether the seat is known to answer, and how many times in a row it has not.
let inTouch = false;
let silences = 0;
let probedAt = 0;
// The home, round and server that this page's files and kernels belong to.
let home, round, server;
let leaving = false;

const secondsSince = (time) => (performance.now() - time) / 1000;
const isOpen = () => clock.isOpen && phase === clock.phase;
const isClosing = () => secondsSince(phaseAt) < SAVING_SECONDS[phase];
const isWorking = () => inTouch && phase !== "review";
const documents = () => (window.jupyterapp ? openDocuments(window.jupyterapp) : []);

function tick() {
  const files = documents(); // First of all, since this is what guards their saves.
  if (!clock.said || leaving) return;
  const hasJustEnded = ["running", "paused"].includes(phase) || isClosing();
  const next = clock.phase === "review" && hasJustEnded ? "over" : clock.phase;
  if (next !== phase) [phase, phaseAt, inTouch] = [next, performance.now(), false];
  if (inTouch && window.jupyterapp) noteKernels(window.jupyterapp);
  if (window.jupyterapp) for (const tend of [dressStatements, watchOutputs]) tend(window.jupyterapp);
  for (const file of files) file.lock(clock.phase === "review" && !isClosing());
  showSaving(files);
  // The curtain first, so that nothing can be typed after the save has begun.
  const shut = isOpen() ? null : phase;
  draw({ shut, saving: isClosing(), away: silences > 1, documents: files });
  if (isClosing()) saveEdits(files, 0);
  else if (phase === "running" && clock.secondsLeft < LAST_SECONDS) saveEdits(files, 1);
  else if (isWorking()) saveEdits(files, BACKSTOP_SECONDS);
}

// Only what was edited, and no more often than every `seconds`.
function saveEdits(files, seconds) {
  for (const file of files) {
    // Each failure opens a dialog.
    const pause = file.failed ? (isClosing() ? 1 : Math.max(10, seconds)) : seconds;
    if (file.isUnsaved && !file.isSaving && secondsSince(file.triedAt) >= pause) file.save();
  }
}

async function heard() {
  if (clock.loggedOut) {
    if (!documents().some((file) => file.isUnsaved)) leave();
    return tick();
  }
  const { said } = clock;
  if ((home ??= said.home) !== said.home || (round ??= said.round) !== said.round) return leave();
  tick();
  followBoard(seatSections);
  if (isOpen() && (!inTouch || secondsSince(probedAt) > PROBE_SECONDS)) await probe();
  if (isWorking() && server && window.jupyterapp) followSeat(window.jupyterapp, server);
}

// Also while all seems well: requests to a worker that has died do not fail, but hang.
async function probe() {
  probedAt = performance.now();
  const started = await serverStart();
  silences = started ? 0 : silences + 1;
  if (!started) inTouch = false;
  else if (isOpen() && (!inTouch || started !== server)) carryOn(started);
}

function carryOn(started) {
  const [app, before] = [window.jupyterapp, server];
  inTouch = true;
  if (phase === "review") return;
  server = started;
  if (!before) translateJupyterLab().then((changed) => changed && leave());
  if (!app || !before) return;
  saveEdits(documents(), 0);
  if (started === before) return reconnect(app);
  sendAgain();
  startAgain(app);
}

// Whatever is unsaved here belongs to a round that is gone, or the page has only just opened.
function leave() {
  if (leaving) return;
  leaving = true;
  location.assign("/_olympiad/wait");
}

addEventListener("beforeunload", (event) => leaving && event.stopImmediatePropagation(), true);
// A tab that is out of sight may be forgotten, and the browser slows its timers.
document.addEventListener("visibilitychange", () => isWorking() && saveEdits(documents(), 0));
holdRequests({
  failed: () => (inTouch = false),
  isBack: () => inTouch && !leaving,
  isClosing: () => isClosing() && !leaving,
});
setInterval(tick, 100);
follow(heard);
saveOnRequest(documents);
