// The sections of the panel that need JupyterLab: the tasks, the seat's use, saving and file history.

/** @import { OpenDocument } from "./documents.js" */

import { ask, atMostEvery, attempt, outcomeLine } from "../../shared/asking.js";
import { clock, plainFetch } from "../../shared/clock.js";
import { element, redraw } from "../../shared/dom.js";
import { historyView } from "../../shared/history.js";
import { meters, rounded } from "../../shared/usage.js";
import { gibibytes, timeOfDay, word } from "../../shared/words.js";
import { setBanners } from "../banners.js";
import { section } from "../panel.js";
import { showTasks, taskList } from "./tasks.js";
import { currentPath } from "./widgets.js";

const saved = element("p", [], { id: "olympiad-saved" });
const use = element("div");

export const seatSections = () => [
  [saved, section("tasks", [taskList], true)],
  [section("usage", [use], true), historySection()],
];

export const followSeat = atMostEvery(2, showSeat);

/** @param {Lab} app @param {string} server When the seat's server started. */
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
  await showTasks(app, rounds, server);
}

/** @param {OpenDocument[]} documents */
export function showSaving(documents) {
  const latest = Math.max(0, ...documents.map((file) => file.savedAt));
  if (latest) redraw(saved, timeOfDay(latest), () => [word("saved at", { time: timeOfDay(latest) })]);
  const files = documents.filter((file) => file.hasFailed).map((file) => file.path);
  setBanners("saving", files.length ? [{ text: word("save failed", { files: files.join(", ") }) }] : []);
}

/** @param {string} path @param {string} version @returns {Promise<Restored>} */
async function restore(path, version) {
  const told = await ask("history", { path, version });
  window.jupyterapp?.commands.execute("filebrowser:refresh");
  return told;
}

function historySection() {
  const [view, outcome] = [element("div"), outcomeLine()];
  const whole = section("history", [outcome, view]);
  const load = async () => view.replaceChildren(historyView((await ask("history")).files, restore, currentPath()));
  whole.ontoggle = () => whole.open && attempt(view, outcome, load);
  return whole;
}
