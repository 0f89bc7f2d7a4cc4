// A round, inside JupyterLab: saving as it closes, and carrying on when it opens again.

/** @import { OpenDocument } from "./documents.js" */

import { clock, follow, serverStart } from "../../shared/clock.js";
import { followBoard } from "../panel.js";
import { forgetServer, saveOnRequest } from "../submitting.js";
import { draw } from "./curtain.js";
import { openDocuments } from "./documents.js";
import { noteKernels, reconnect, startAgain } from "./kernels.js";
import { translateJupyterLab } from "./language.js";
import { watchOutputs } from "./outputs.js";
import { holdRequests, sendAgain } from "./requests.js";
import { followSeat, seatSections, showSaving } from "./sections.js";
import { dressStatements } from "./statements.js";

const LAST_SECONDS = 15;
const PROBE_SECONDS = 5;
const RETRY_SECONDS = 0.5;
/** JupyterLab saves as often by itself, but after a save that was held up it waits ten times as long as that took. */
const SAVE_SECONDS = 10;
/** @type {Record<string, number>} By phase, for how long the gate still takes saves. See door.py. */
const SAVING_SECONDS = { over: 1.8, paused: 10 };

/** The gate's phase, except that a review begins only once the last save has had its time. */
let phase = "";
let phaseAt = 0;
/** Whether the seat is known to answer. */
let inTouch = false;
/** How many times in a row the seat has not answered. */
let silences = 0;
/** Whether the laptop has been without its network since the seat last answered. */
let wasCutOff = false;
let probedAt = 0;
/** @type {Said | undefined} The gate's first answer, with the home and round that this page's files belong to. */
let first;
/** @type {string | undefined} When the server started that this page's kernels belong to. */
let server;
let leaving = false;

/** @param {number} time */
const secondsSince = (time) => (performance.now() - time) / 1000;
const isOpen = () => clock.isOpen && phase === clock.phase;
const isClosing = () => secondsSince(phaseAt) < (SAVING_SECONDS[phase] ?? 0);
const isWorking = () => inTouch && phase !== "review";
const documents = () => (window.jupyterapp ? openDocuments(window.jupyterapp) : []);

function tick() {
  const files = documents(); // This comes first, since it is what guards their saves.
  if (!clock.said.phase || leaving) return;
  const hasJustEnded = ["running", "paused"].includes(phase) || isClosing();
  const next = clock.phase === "review" && hasJustEnded ? "over" : clock.phase;
  if (next !== phase) [phase, phaseAt, inTouch] = [next, performance.now(), false];
  if (clock.isCutOff) [inTouch, wasCutOff] = [false, true];
  // The saves come before all that is only drawn, so that no fault there can prevent them. They
  // begin once this function has returned, when the curtain is down and nothing more can be typed.
  if (isClosing()) saveLast(files);
  else if (phase === "running" && Number(clock.secondsLeft) < LAST_SECONDS) saveEdits(files, 1);
  else if (isWorking()) saveEdits(files, SAVE_SECONDS);
  for (const file of files) file.lock(clock.phase === "review" && !isClosing());
  const away = silences > 1 && !clock.isCutOff;
  draw({ shut: isOpen() ? "" : phase, saving: isClosing(), away, documents: files });
  showSaving(files, { isOpen: isOpen() && phase !== "review", isAway: away || clock.isCutOff });
  if (!window.jupyterapp) return;
  if (inTouch) noteKernels(window.jupyterapp);
  watchOutputs(window.jupyterapp);
  dressStatements(window.jupyterapp);
}

/** Save the edited files, each at most every `seconds`. @param {OpenDocument[]} files @param {number} seconds */
function saveEdits(files, seconds) {
  for (const file of files) {
    if (file.isUnsaved && !file.isSaving && secondsSince(file.triedAt) >= seconds) file.save();
  }
}

/** First what was typed, in all the files, and only then the outputs. @param {OpenDocument[]} files */
function saveLast(files) {
  const due = files.filter((file) => !file.failure || secondsSince(file.triedAt) >= RETRY_SECONDS);
  const edited = due.filter((file) => file.isEdited);
  for (const file of edited) file.hurry();
  if (!edited.length) saveEdits(due, 0);
}

/** Save for a hand-in. @returns {Promise<SavedForHandIn>} */
async function saveAll() {
  const files = documents();
  await Promise.all(files.map((file) => (file.isUnsaved || file.isSaving) && file.save()));
  return {
    unsaved: files.filter((file) => file.failure && file.isEdited).map((file) => file.path),
    copies: Object.fromEntries(files.flatMap(({ path, conflict }) => (conflict?.copy ? [[path, conflict.copy]] : []))),
  };
}

async function heard() {
  if (clock.loggedOut) {
    if (!documents().some((file) => file.isEdited)) leave();
    return tick();
  }
  // A page that was opened before any round takes the first one that starts as its own.
  if (!first || (!first.round && first.home === clock.said.home)) first = clock.said;
  if (first.home !== clock.said.home || first.round !== clock.said.round) return leave();
  tick();
  followBoard(seatSections);
  if (isOpen() && (!inTouch || secondsSince(probedAt) > PROBE_SECONDS)) await probe();
  if (inTouch && window.jupyterapp) followSeat(window.jupyterapp, phase === "review" ? undefined : server);
}

/** Ask whether the seat answers, even while all seems well: requests to a dead worker hang, and do not fail. */
async function probe() {
  probedAt = performance.now();
  const started = await serverStart();
  silences = started ? 0 : silences + 1;
  if (!started) inTouch = false;
  else if (isOpen() && (!inTouch || started !== server)) carryOn(started);
}

/** @param {string} started When the server that has answered started. */
function carryOn(started) {
  const [app, before] = [window.jupyterapp, server];
  if (wasCutOff || (before && started !== before && phase !== "review")) {
    sendAgain();
    forgetServer();
  }
  [inTouch, wasCutOff] = [true, false];
  if (phase === "review") return;
  server = started;
  if (!before) translateJupyterLab().then((changed) => changed && leave());
  if (!app || !before) return;
  saveEdits(documents(), 0);
  if (started === before) reconnect(app);
  else startAgain(app);
}

/** Leave without asking. Whatever is unsaved belongs to a round that is gone, or the page has only just opened. */
function leave() {
  if (leaving) return;
  leaving = true;
  location.assign("/_olympiad/wait");
}

addEventListener("beforeunload", (event) => leaving && event.stopImmediatePropagation(), true);
// A tab that is out of sight may be forgotten, or put to sleep by the browser.
document.addEventListener("visibilitychange", () => isWorking() && saveEdits(documents(), 0));
holdRequests({
  failed() {
    inTouch = false;
  },
  isBack: () => inTouch && !leaving,
  isClosing: () => isClosing() && !leaving,
});
setInterval(tick, 100);
follow("now", heard);
saveOnRequest(saveAll, () => documents().some((file) => file.isEdited));
