// The round's tasks, inside JupyterLab: opening their statements, and telling of corrections.
// seat_tasks.py is the other end.

import { button, element, redraw } from "../../shared/dom.js";
import { word } from "../../shared/words.js";
import { setBanners, storageKey } from "../banners.js";
import { setTaskParts } from "../task_rows.js";
import { followRestored } from "./restored.js";
import { statementOf } from "./statements.js";
import { openWidgets } from "./widgets.js";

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
  const every = rounds.flatMap((round) => round.tasks.map((task) => ({ round, task })));
  const states = every.map(({ round, task }) => [round.corrections.length, task.stamp]);
  await Promise.all(every.map(({ round, task }, at) => statementOf(app, round, task).follow(states[at])));
  links = new Map(every.map(({ round, task }) => [task.name, linksOf(app, round, task)]));
  setTaskParts("links", links);
  if (!server) return;
  firstServer ??= server;
  followRestored(
    app,
    tasks.flatMap((task) => task.restored),
  );
  const own = rounds.filter((round) => round.isOwn);
  const starters = every.flatMap(({ round, task }) => newsOf(task, statementOf(app, round, task).current?.name));
  const translations = own.flatMap((round) => round.tasks.flatMap((task) => statementOf(app, round, task).news));
  setBanners("tasks", [...starters, ...own.flatMap(correctionsOf), ...translations]);

  // A task may bring a kernel, and JupyterLab asks for the list only once a minute.
  const news = JSON.stringify(rounds.map((round) => [round.name, round.corrections.length]));
  if (news !== kernelsAskedFor) app.serviceManager.kernelspecs.refreshSpecs();
  kernelsAskedFor = news;

  for (const round of own) {
    // A new server has forgotten what was open, but a page that has outlived the old one has not.
    if (server === firstServer && hasChanged(`opened/${round.name}`, server)) await openStatements(app, round);
    const { length } = round.corrections.filter((paths) => paths.length);
    if (hasChanged(`corrections/${round.name}`, `${length}`) && length) {
      for (const { context } of openWidgets(app)) {
        if (context?.path.startsWith(`tasks/${round.name}/`) && !context.model.dirty) context.revert();
      }
    }
  }
}

/** @param {Lab} app @param {SeatRound} round @param {SeatTask} task */
function linksOf(app, round, task) {
  const statement = statementOf(app, round, task);
  const whole = links.get(task.name) ?? element("div", [], { className: "links" });
  redraw(whole, [round.name, task.folder], () => [
    button(task.name, () => statement.open(), "link"),
    button(word("folder"), () => app.commands.execute("filebrowser:go-to-path", { path: task.folder }), "link"),
    statement.choice,
  ]);
  return whole;
}

/**
 * They open in the background. The first comes to the front only if there is no work there.
 * @param {Lab} app @param {SeatRound} round
 */
async function openStatements(app, round) {
  await app.commands.execute("filebrowser:refresh");
  /** @type {(OpenWidget | undefined)[]} */
  const statements = [];
  for (const task of round.tasks) {
    statements.push(await statementOf(app, round, task).open({ activate: false, ref: statements.at(-1)?.id }));
  }
  const front = /** @type {OpenWidget | null} */ (app.shell.currentWidget);
  const isAtWork = front?.context || front?.sessionContext || front?.content?.session;
  const first = statements.find(Boolean);
  if (first && !isAtWork && !document.activeElement?.matches("input, textarea")) app.shell.activateById(first.id);
}

/** @param {SeatTask} task @param {string} [version] The one that the contestant reads. @returns {Banner[]} */
function newsOf({ name, trouble, beside }, version) {
  if (trouble) return [{ text: word("no starter", { task: name, why: trouble }) }];
  // A notebook in another language is in the home too, and its corrections are no news.
  const news = beside.filter((file) => (file.match(/\/statement\.([^./]+)\.corrected-/)?.[1] ?? version) === version);
  return news.map((file) => ({ id: `beside/${file}`, kind: "news", text: word("new starter", { file }) }));
}

/** @param {SeatRound} round @returns {Banner[]} */
function correctionsOf({ name, corrections }) {
  return corrections.flatMap((all, number) => {
    if (!all.length) return []; // It changed only translations, of which their own readers are told.
    const paths = all.filter((path) => !path.endsWith("/.task.json"));
    const files = paths.slice(0, 5).join(", ") + (paths.length > 5 ? ", …" : "");
    return { id: `correction/${name}/${number}`, kind: "news", text: word("corrected", { files }) };
  });
}

/** Whether the value has changed since this browser last asked, in this home. @param {string} name @param {string} value */
function hasChanged(name, value) {
  const before = localStorage.getItem(storageKey(name));
  localStorage.setItem(storageKey(name), value);
  return before !== value;
}
