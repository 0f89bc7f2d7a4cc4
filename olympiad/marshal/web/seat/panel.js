// The contestant's panel, beside JupyterLab or the waiting page. Only its middle scrolls: handing in
// stays at its top, and asking and calling at its bottom.

import { followReferences, references } from "../references/links.js";
import { clock } from "../shared/clock.js";
import { element, fill, settle } from "../shared/dom.js";
import { word } from "../shared/words.js";
import { chat, chatButton, followAssistant } from "./assistant.js";
import { keepFocus, setBanners, strip } from "./banners.js";
import { followHandIns, handIns, receipts } from "./hand_ins.js";
import { announcements, callButtons, calls, followMessages, questionForm, questions } from "./messages.js";
import { followOwnResults, ownResults } from "./own_results.js";
import { taskRows } from "./task_rows.js";

const WARNING_MINUTES = [1, 5, 30];

export const panel = element("aside", [], { id: "olympiad-panel" });
export const floor = element("div", [strip, chat, panel], { id: "olympiad-floor", className: "olympiad" });

// The page beside them shrinks to make room for the banners and the panel, so that they cover none of it.
const sizes = new ResizeObserver(() => {
  document.body.style.setProperty("--olympiad-top", `${strip.offsetHeight}px`);
  document.body.style.setProperty("--olympiad-right", `${panel.offsetWidth + chat.offsetWidth}px`);
  dispatchEvent(new Event("resize"));
});
for (const each of [strip, chat, panel]) sizes.observe(each);

/** @param {string} name @param {Child[]} children */
export function section(name, children, open = false) {
  return element("details", [element("summary", [word(name)]), ...children], { open, id: `olympiad-${name}` });
}

/**
 * Bring the panel up to date. Call this whenever the gate has answered.
 * @param {() => Child[][]} more Gives what goes at the very top, and the last of the sections that scroll.
 */
export function followBoard(more = () => [[], []]) {
  if (!panel.hasChildNodes()) build(more());
  const hasResults = followOwnResults();
  ownResults.parentElement?.toggleAttribute("hidden", !hasResults);
  handIns.parentElement?.toggleAttribute("hidden", !followHandIns() || hasResults);
  references.parentElement?.toggleAttribute("hidden", !followReferences());
  followAssistant();
  return followMessages();
}

/** Warn that time is short, or that the laptop has lost its network. Call this often. */
export function warn() {
  const left = (clock.phase === "running" && clock.secondsLeft) || Infinity;
  const minutes = WARNING_MINUTES.find((each) => left <= each * 60 && left > each * 60 - 30);
  setBanners("time", minutes ? [{ kind: "warning", text: word("minutes left", { minutes }) }] : []);
  setBanners("network", clock.isCutOff ? [{ text: word("cut off") }] : []);
}

/** @param {Child[][]} sections */
function build([first, last]) {
  const help = [section("ask", [questionForm(), questions]), section("call", [...callButtons(), calls])];
  for (const each of help) {
    each.name = "olympiad-help"; // Opening one closes the other.
    each.ontoggle = () => settle(each); // It opens upwards, and so brings its buttons under the finger.
  }
  const middle = [
    section("results", [ownResults], true),
    section("announcements", [announcements], true),
    section("hand-ins", [handIns], true),
    section("references", [references], true),
    ...last,
  ];
  panel.ariaLabel = word("panel");
  fill(panel, [
    element("div", [...first, taskRows, receipts, chatButton], { className: "top" }),
    element("div", middle, { className: "middle" }),
    element("div", help, { className: "bottom" }),
  ]);
  keepFocus(floor);
}
