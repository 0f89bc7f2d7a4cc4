// The round's tasks, inside JupyterLab: opening their statements, and telling of corrections.
// seat_tasks.py is the other end.

import { setBanners } from "./banners.js";
import { clock } from "./clock.js";
import { button, element, redraw, word } from "./dom.js";
import { offerTasks } from "./panel.js";
import { openWidgets } from "./widgets.js";

const VIEWERS = { md: "Markdown Preview", pdf: "PDF", html: "HTML Viewer", ipynb: "Notebook" };

export const taskList = element("ul");

// `server` is when the seat's server started: a new one has forgotten what was open.
export async function showTasks(app, rounds, server) {
  const tasks = rounds.flatMap((round) => round.tasks);
  const line = (task) =>
    element("li", [
      button(task.name, () => open(app, task), "link"),
      button(word("folder"), () => app.commands.execute("filebrowser:go-to-path", { path: task.folder }), "link"),
    ]);
  redraw(taskList, tasks, () => (tasks.length ? tasks.map(line) : [word("none yet")]));
  offerTasks(tasks.map((task) => task.name));
  const own = rounds.filter((round) => round.isOwn);
  setBanners("tasks", [...tasks.flatMap(newsOf), ...own.flatMap(correctionsOf)]);

  for (const round of own) {
    if (hasChanged(`opened/${round.name}`, server)) {
      await app.commands.execute("filebrowser:refresh");
      for (const task of round.tasks) await open(app, task);
      if (round.tasks.length > 1) await open(app, round.tasks[0]);
    }
    if (hasChanged(`corrections/${round.name}`, `${round.corrections.length}`) && round.corrections.length) {
      for (const { context } of openWidgets(app)) {
        if (context?.path.startsWith(`tasks/${round.name}/`) && !context.model.dirty) context.revert();
      }
    }
  }
}

function newsOf({ name, trouble, beside }) {
  if (trouble) return [{ text: word("no starter", { task: name, why: trouble }) }];
  return beside.map((file) => ({ id: `beside/${file}`, kind: "news", text: word("new starter", { file }) }));
}

function correctionsOf({ name, corrections }) {
  return corrections.map((paths, number) => {
    const files = paths.slice(0, 5).join(", ") + (paths.length > 5 ? ", …" : "");
    return { id: `correction/${name}/${number}`, kind: "news", text: word("corrected", { files }) };
  });
}

// The statement in the page's language, such as statement.ru.md, or else the one that names none.
function open(app, { statements }) {
  const language = (path) => path.split("/").at(-1).split(".").slice(1, -1).join();
  const inLanguage = (wanted) => statements.find((path) => language(path) === wanted);
  const path = inLanguage(clock.said.language) ?? inLanguage("") ?? statements[0];
  const factory = VIEWERS[path?.split(".").at(-1).toLowerCase()];
  return path && app.commands.execute("docmanager:open", { path, factory });
}

// To be called often, for what the contestant opens too.
export function dressStatements(app) {
  for (const { context, content, node, title } of openWidgets(app)) {
    if (!context?.path.startsWith("tasks/")) continue;
    // Every statement has the same name, and renaming a tab would rename its file.
    const tab = document.querySelector(`.lm-TabBar-tab[data-id="${CSS.escape(node.id)}"] .lm-TabBar-tabLabel`);
    if (tab && title.label.startsWith("statement.")) tab.dataset.task = context.path.split("/").at(-2);
    // JupyterLab shows HTML as if from nowhere, so the gate would refuse its pictures. A task's is
    // given the seat's origin instead, for as long as it may run no scripts.
    if (content.sandbox?.length === 0) {
      content.sandbox = ["allow-same-origin"];
      if (content.url) content.url = content.url; // Load it again.
    }
  }
}

// Since this browser last asked, in this home.
function hasChanged(what, value) {
  const key = `olympiad/${clock.said.home}/${what}`;
  const before = localStorage.getItem(key);
  localStorage.setItem(key, value);
  return before !== value;
}
