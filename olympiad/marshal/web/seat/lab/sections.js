// The sections of the panel that need JupyterLab: the tasks, the seat's use, saving and file history.

/** @import { OpenDocument } from "./documents.js" */

import { ask, atMostEvery, attempt, outcomeLine } from "../../shared/asking.js";
import { clock, plainFetch } from "../../shared/clock.js";
import { element, redraw } from "../../shared/dom.js";
import { historyView } from "../../shared/history.js";
import { meters, rounded } from "../../shared/usage.js";
import { dotted, gibibytes, timeOfDay, word } from "../../shared/words.js";
import { setBanners } from "../banners.js";
import { section } from "../panel.js";
import { offerRestored } from "./restored.js";
import { showTasks } from "./tasks.js";
import { currentPath } from "./widgets.js";

const saved = element("p", [], { id: "olympiad-saved" });
const use = element("div");

export const seatSections = () => [[saved], [section("usage", [use], true), historySection()]];

export const followSeat = atMostEvery(2, showSeat);

/** @param {Lab} app @param {string} [server] When the seat's server started, unless this is a review. */
async function showSeat(app, server) {
  await app.restored;
  const answer = await plainFetch("/olympiad/seat", { signal: AbortSignal.timeout(5000) });
  /** @type {{ rounds: SeatRound[], usage: Usage }} */
  const { rounds, usage } = await answer.json();
  redraw(use, rounded(usage), () => meters(usage));
  const limit = usage.memory ? gibibytes(usage.memory[1]) : "?";
  const killed = { id: `killed/${server}/${usage.memoryKills}`, text: word("killed", { limit }) };
  setBanners("memory", usage.memoryKills ? [killed] : []);
  const percent = clock.said.slowedTo;
  setBanners("slowed", percent ? [{ id: `slowed/${server}`, kind: "warning", text: word("slowed", { percent }) }] : []);
  await showTasks(app, clock.said.isAppeal ? [] : rounds, server);
}

/**
 * The line is green only while all that was typed is saved, and the seat answers.
 * @param {OpenDocument[]} documents @param {{ isOpen: boolean, isAway: boolean }} seat
 */
export function showSaving(documents, { isOpen, isAway }) {
  const latest = Math.max(0, ...documents.map((file) => file.savedAt));
  const failed = documents.filter((file) => file.failure && isOpen);
  const isEdited = documents.some((file) => file.isEdited);
  const isBroken = isOpen && (isAway || failed.length > 0);
  const time = latest ? timeOfDay(latest, "medium") : "";
  const state = isBroken ? word("not saving") : isEdited ? word("not all saved") : "";
  const text = state ? dotted(state, time && word("last saved at", { time })) : time && word("saved at", { time });
  saved.className = isBroken ? "bad" : isEdited ? "" : "good";
  redraw(saved, text, () => [text || "\u00a0"]);
  const [files, why] = [failed.map((file) => file.path).join(", "), failed[0]?.failure];
  setBanners("saving", why ? [{ text: `${word("save failed", { files })} (${why})` }] : []);
}

/** @param {string} path @param {string} version @returns {Promise<Restored>} */
async function restore(path, version) {
  const told = await ask("history", { path, version });
  window.jupyterapp?.commands.execute("filebrowser:refresh");
  if (window.jupyterapp) offerRestored(window.jupyterapp, told.copy, path);
  return told;
}

function historySection() {
  const [view, outcome] = [element("div"), outcomeLine()];
  const whole = section("history", [outcome, view]);
  const load = async () => view.replaceChildren(historyView((await ask("history")).files, restore, currentPath()));
  whole.ontoggle = () => whole.open && attempt(view, outcome, load);
  return whole;
}
