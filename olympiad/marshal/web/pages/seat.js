// The parts of the panel that need JupyterLab: the tasks, the seat's use, saving and file history.

import { setBanners } from "./banners.js";
import { plainFetch } from "./clock.js";
import { ask, attempt, element, gibibytes, outcomeLine, redraw, timeOfDay, word } from "./dom.js";
import { historyView } from "./history.js";
import { section } from "./panel.js";
import { showTasks, taskList } from "./tasks.js";
import { meters, rounded } from "./usage.js";

const SECONDS_APART = 2;

const saved = element("p", [], { id: "olympiad-saved" });
const use = element("div");
let askAt = 0;

export const seatSections = () => [
  [saved, section("tasks", [taskList], true)],
  [section("usage", [use], true), historySection()],
];

// `server` is when the seat's server started.
export async function followSeat(app, server) {
  if (performance.now() < askAt) return;
  askAt = Infinity;
  try {
    await app.restored;
    const answer = await plainFetch("/olympiad/seat", { signal: AbortSignal.timeout(5000) });
    const { rounds, usage } = await answer.json();
    redraw(use, rounded(usage), () => meters(usage));
    const limit = usage.memory ? gibibytes(usage.memory[1]) : "?";
    const killed = { id: `killed/${server}/${usage.memoryKills}`, text: word("killed", { limit }) };
    setBanners("memory", usage.memoryKills ? [killed] : []);
    await showTasks(app, rounds, server);
  } catch {
    // The seat is away, or has just been shut. It is asked again.
  } finally {
    askAt = performance.now() + SECONDS_APART * 900;
  }
}

export function showSaving(documents) {
  const latest = Math.max(0, ...documents.map((file) => file.savedAt));
  if (latest) redraw(saved, timeOfDay(latest), () => [word("saved at", { time: timeOfDay(latest) })]);
  const files = documents.filter((file) => file.hasFailed).map((file) => file.path).join(", ");
  setBanners("saving", files ? [{ text: word("save failed", { files }) }] : []);
}

function historySection() {
  const [view, outcome] = [element("div"), outcomeLine()];
  const whole = section("history", [outcome, view]);
  const restore = async (path, version) => {
    const told = await ask("history", { path, version });
    window.jupyterapp.commands.execute("filebrowser:refresh");
    return told;
  };
  whole.ontoggle = () =>
    whole.open &&
    attempt(view, outcome, async () => {
      const current = window.jupyterapp?.shell.currentWidget?.context?.path;
      view.replaceChildren(historyView((await ask("history")).files, restore, current));
    });
  return whole;
}
