// The tabs that choose a pane. desk.css decides which panes a wide screen shows side by side.

import { element, part } from "../../shared/dom.js";
import { word } from "../../shared/words.js";

const KEPT_AS = "olympiad-tab";

const tabs = ["queue", "hall", "news", "round", "grading"].map((name) => {
  const [label, count] = [element("span"), element("span", [], { className: "badge" })];
  // Not `button`: a tab changes nothing, so it need never wait out a double tap.
  const tab = element("button", [label, count], { className: name, hidden: true, onclick: () => show(name) });
  part("tabs").append(tab);
  return { name, tab, label, count };
});

/** @param {string} wanted */
function show(wanted) {
  document.body.dataset.tab = wanted;
  sessionStorage.setItem(KEPT_AS, wanted);
  for (const { name, tab } of tabs) tab.ariaCurrent = `${name === wanted}`;
}

/** @param {Record<string, number>} counts How many things wait in each pane. */
export function drawTabs(counts) {
  for (const { name, tab, label, count } of tabs) {
    tab.hidden = part(name).hidden;
    label.textContent ||= word(`tab ${name}`);
    count.textContent = `${counts[name] || ""}`;
  }
}

// The standings are hidden until they have been read, and for ever from a login that may not see them.
const kept = sessionStorage.getItem(KEPT_AS);
show(kept && !part(kept).hidden ? kept : "queue");
