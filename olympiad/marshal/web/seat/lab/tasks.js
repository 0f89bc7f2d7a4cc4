// The round's tasks, inside JupyterLab: opening their statements, and telling of corrections.
// seat_tasks.py is the other end.

import { clock } from "../../shared/clock.js";
import { button, element, redraw } from "../../shared/dom.js";
import { word } from "../../shared/words.js";
import { setBanners, storageKey } from "../banners.js";
import { setTaskParts } from "../task_rows.js";
import { followRestored } from "./restored.js";
import { openWidgets } from "./widgets.js";

/** @type {Record<string, string>} */
const VIEWERS = { md: "Markdown Preview", pdf: "PDF", html: "HTML Viewer", ipynb: "Notebook" };

/** @type {Map<string, HTMLElement>} */
let links = new Map();
let kernelsAskedFor = "[]";
/** @type {string | undefined} The server that this page was loaded from. */
let firstServer;

/**
 * @param {Lab} app @param {SeatRound[]} rounds
 * @param {string} [server] When the seat's server started. In a review there is none, and tasks are only listed.
 */
export async function showTasks(app, rounds, server) {
  const tasks = rounds.flatMap((round) => round.tasks);
  links = new Map(tasks.map((task) => [task.name, linksOf(app, task)]));
  setTaskParts("links", links);
  if (!server) return;
  firstServer ??= server;
  followRestored(
    app,
    tasks.flatMap((task) => task.restored),
  );
  const own = rounds.filter((round) => round.isOwn);
  setBanners("tasks", [...tasks.flatMap(newsOf), ...own.flatMap(correctionsOf)]);

  // A task may bring a kernel, and JupyterLab asks for the list only once a minute.
  const news = JSON.stringify(rounds.map((round) => [round.name, round.corrections.length]));
  if (news !== kernelsAskedFor) app.serviceManager.kernelspecs.refreshSpecs();
  kernelsAskedFor = news;

  for (const round of own) {
    // A new server has forgotten what was open, but a page that has outlived the old one has not.
    if (server === firstServer && hasChanged(`opened/${round.name}`, server)) await openStatements(app, round.tasks);
    if (hasChanged(`corrections/${round.name}`, `${round.corrections.length}`) && round.corrections.length) {
      for (const { context } of openWidgets(app)) {
        if (context?.path.startsWith(`tasks/${round.name}/`) && !context.model.dirty) context.revert();
      }
    }
  }
}

/** @param {Lab} app @param {SeatTask} task */
function linksOf(app, task) {
  const whole = links.get(task.name) ?? element("div", [], { className: "links" });
  redraw(whole, task, () => [
    button(task.name, () => open(app, task), "link"),
    button(word("folder"), () => app.commands.execute("filebrowser:go-to-path", { path: task.folder }), "link"),
  ]);
  return whole;
}

/**
 * They open in the background. The first comes to the front only if there is no work there.
 * @param {Lab} app @param {SeatTask[]} tasks
 */
async function openStatements(app, tasks) {
  await app.commands.execute("filebrowser:refresh");
  /** @type {(OpenWidget | undefined)[]} */
  const statements = [];
  for (const task of tasks) statements.push(await open(app, task, { activate: false, ref: statements.at(-1)?.id }));
  const front = /** @type {OpenWidget | null} */ (app.shell.currentWidget);
  const isAtWork = front?.context || front?.sessionContext || front?.content?.session;
  const first = statements.find(Boolean);
  if (first && !isAtWork && !document.activeElement?.matches("input, textarea")) app.shell.activateById(first.id);
}

/** @param {SeatTask} task @returns {Banner[]} */
function newsOf({ name, trouble, beside }) {
  if (trouble) return [{ text: word("no starter", { task: name, why: trouble }) }];
  return beside.map((file) => ({ id: `beside/${file}`, kind: "news", text: word("new starter", { file }) }));
}

/** @param {SeatRound} round @returns {Banner[]} */
function correctionsOf({ name, corrections }) {
  return corrections.map((all, number) => {
    const paths = all.filter((path) => !path.endsWith("/.task.json"));
    const files = paths.slice(0, 5).join(", ") + (paths.length > 5 ? ", …" : "");
    return { id: `correction/${name}/${number}`, kind: "news", text: word("corrected", { files }) };
  });
}

/**
 * Open the statement in the page's language, such as statement.ru.md, or else the one that names none.
 * @param {Lab} app @param {SeatTask} task @returns {Promise<OpenWidget> | undefined}
 */
function open(app, { statements }, options = {}) {
  /** @param {string} wanted */
  const inLanguage = (wanted) => statements.find((path) => languageOf(path) === wanted);
  const path = inLanguage(clock.said.language) ?? inLanguage("") ?? statements.at(0);
  if (!path) return;
  const factory = VIEWERS[path.replace(/.*\./, "").toLowerCase()];
  return app.commands.execute("docmanager:open", { path, factory, options });
}

/** @param {string} path */
const languageOf = (path) => path.replace(/.*\//, "").split(".").slice(1, -1).join();

/** Call this often, since the contestant opens statements too. @param {Lab} app */
export function dressStatements(app) {
  for (const { context, content, node, title } of openWidgets(app)) {
    if (!context?.path.startsWith("tasks/")) continue;
    // Every statement has the same name, so lab.css adds its task's. Renaming the tab would rename the file.
    const tab = document.querySelector(`.lm-TabBar-tab[data-id="${CSS.escape(node.id)}"] .lm-TabBar-tabLabel`);
    if (tab instanceof HTMLElement && title.label.startsWith("statement.")) {
      tab.dataset.task = context.path.split("/").at(-2);
    }
    // JupyterLab shows HTML with no origin, so the gate would refuse its pictures. A task's HTML is
    // given the seat's origin instead, for as long as it may run no scripts.
    if (content?.sandbox?.length === 0) {
      const { url } = content;
      content.sandbox = ["allow-same-origin"];
      if (url) content.url = url; // Setting it loads the page again.
    }
  }
}

/** Whether the value has changed since this browser last asked, in this home. @param {string} name @param {string} value */
function hasChanged(name, value) {
  const before = localStorage.getItem(storageKey(name));
  localStorage.setItem(storageKey(name), value);
  return before !== value;
}
