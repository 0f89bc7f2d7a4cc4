// The round's tasks, inside JupyterLab: opening their statements, and telling of corrections.
// seat_tasks.py is the other end.

import { clock, plainFetch } from "./clock.js";
import { fill } from "./curtain.js";

const VIEWERS = { md: "Markdown Preview", pdf: "PDF", html: "HTML Viewer", ipynb: "Notebook" };

let asking = false;
const troubles = new Set();

// `server` is when the seat's server started: a new one has forgotten what was open.
export async function followTasks(app, server) {
  if (asking) return;
  asking = true;
  try {
    await app.restored;
    const answer = await plainFetch("/olympiad/tasks", { signal: AbortSignal.timeout(5000) });
    for (const round of (await answer.json()).rounds) await show(app, round, server);
  } catch {
    // The seat is away, or has just been shut. It is asked again.
  } finally {
    asking = false;
  }
}

async function show(app, round, server) {
  const { words } = clock.said;
  const notify = (message, type) =>
    app.commands.execute("apputils:notify", { message, type, options: { autoClose: false } });
  for (const { name, trouble } of round.tasks) {
    if (trouble && troubles.size < troubles.add(name).size) {
      notify(fill(words["no starter"], { task: name, why: trouble }), "error");
    }
  }
  if (!round.isOwn) return;
  if (isNews(`opened/${round.name}`, server)) {
    await app.commands.execute("filebrowser:refresh");
    for (const task of round.tasks.toReversed()) await open(app, task.statements);
  }
  for (const [number, paths] of round.corrections.entries()) {
    if (!isNews(`correction/${round.name}/${number}`)) continue;
    notify(fill(words.corrected, { files: paths.join(", ") }), "warning");
    for (const { context } of app.shell.widgets("main")) {
      if (context?.path.startsWith(`tasks/${round.name}/`) && !context.model.dirty) context.revert();
    }
  }
  for (const path of round.tasks.flatMap((task) => task.beside)) {
    if (isNews(`beside/${path}`)) notify(fill(words["new starter"], { file: path }), "warning");
  }
}

// That in the page's language, such as statement.ru.md, or else the one that names none.
function open(app, statements) {
  const language = (path) => path.split("/").at(-1).split(".").slice(1, -1).join();
  const inLanguage = (wanted) => statements.find((path) => language(path) === wanted);
  const path = inLanguage(clock.said.language) ?? inLanguage("") ?? statements[0];
  const factory = VIEWERS[path?.split(".").at(-1).toLowerCase()];
  return path && app.commands.execute("docmanager:open", { path, factory });
}

// JupyterLab shows HTML as if from nowhere, so the gate would refuse its pictures. A task's is given
// the seat's origin instead, for as long as it may run no scripts.
export function showPictures(app) {
  for (const { context, content } of app.shell.widgets("main")) {
    if (context?.path.startsWith("tasks/") && content.sandbox?.length === 0) {
      content.sandbox = ["allow-same-origin"];
      if (content.url) content.url = content.url; // Load it again.
    }
  }
}

// Whether this browser has yet to act on it, in this home.
function isNews(what, value = "told") {
  const key = `olympiad/${clock.said.home}/${what}`;
  if (localStorage.getItem(key) === value) return false;
  localStorage.setItem(key, value);
  return true;
}
