// The top of the panel: a row for each task, with its links and its Hand in button. A task goes by
// the name of its folder, here as in `submit`, its statement's tab and a question about it.

import { element, option, redraw } from "../shared/dom.js";
import { word } from "../shared/words.js";

export const taskRows = element("ul", [], { id: "olympiad-tasks" });
/** The choice of what a question is about. */
export const taskChoice = element("select");

/** @type {Record<"links" | "handIn", Map<string, HTMLElement>>} By task. JupyterLab gives the links. */
const parts = { links: new Map(), handIn: new Map() };

/** @param {keyof typeof parts} kind @param {Map<string, HTMLElement>} byTask A task's element must stay the same one. */
export function setTaskParts(kind, byTask) {
  parts[kind] = byTask;
  const [linked, handedIn] = [[...parts.links.keys()], [...parts.handIn.keys()]];
  const names = [...new Set([...linked, ...handedIn])].sort();
  /** @param {string} name */
  const rowOf = (name) => element("li", [parts.links.get(name) ?? element("b", [name]), parts.handIn.get(name)]);
  redraw(taskRows, [linked, handedIn], () => names.map(rowOf));
  const { value } = taskChoice;
  redraw(taskChoice, names, () => [option("", word("general")), ...names.map((name) => option(name))]);
  if (names.includes(value)) taskChoice.value = value;
}
