// What is drawn round JupyterLab: the clock, the panel, and the curtain that covers JupyterLab while
// the gate is shut. Going to another page instead would lose whatever is not yet saved.

/** @import { OpenDocument } from "./documents.js" */

import { clock } from "../../shared/clock.js";
import { button, dialogPart, element, say } from "../../shared/dom.js";
import { drawTime, setLanguageOf, word } from "../../shared/words.js";
import { setBanners } from "../banners.js";
import { floor, panel, warn } from "../panel.js";

document.body.insertAdjacentHTML(
  "beforeend",
  `<link rel="stylesheet" href="/_olympiad/shared/controls.css">
  <link rel="stylesheet" href="/_olympiad/seat/panel.css">
  <link rel="stylesheet" href="/_olympiad/seat/lab/lab.css">
  <dialog id="olympiad-curtain" class="olympiad" aria-labelledby="olympiad-phase" closedby="none">
    <h1 id="olympiad-phase" tabindex="-1" autofocus></h1>
    <p id="olympiad-more"></p>
    <p id="olympiad-warning" role="alert"></p>
    <a id="olympiad-login" href="/_olympiad/wait" target="_blank"></a>
  </dialog>`,
);
const curtain = dialogPart("curtain");
const toggle = button("", () => panel.toggleAttribute("hidden"));
Object.assign(toggle, { id: "olympiad-toggle", accessKey: "o" });
floor.prepend(element("header", [element("p", [], { id: "olympiad-time", role: "timer" }), toggle]));
document.body.append(floor);

// Keys that are pressed in the curtain or the panel must not reach JupyterLab's shortcuts, but for Ctrl+S.
/** @param {KeyboardEvent} event */
const isSave = (event) => (event.ctrlKey || event.metaKey) && event.code === "KeyS";
curtain.addEventListener("keydown", (event) => event.stopPropagation());
floor.addEventListener("keydown", (event) => isSave(event) || event.stopPropagation());

/**
 * `shut` is the phase for which the curtain is down, if it is. While `saving`, the gate still takes saves.
 * @param {{ shut: string, saving: boolean, away: boolean, documents: OpenDocument[] }} state
 */
export function draw({ shut, saving, away, documents }) {
  drawTime();
  for (const each of [floor, curtain]) setLanguageOf(each);
  warn();
  say("toggle", word(panel.hidden ? "panel" : "hide panel"));
  const unsaved = documents.filter((each) => each.isEdited).map((each) => each.path);
  const conflicts = documents.filter((each) => each.conflict);
  const isTooLate = shut === "over" || clock.phase === "review";
  const warning = word(isTooLate ? "unsaved" : "not saved yet", { files: unsaved.join(", ") });
  const warnings = unsaved.length && !saving ? [warning] : [];
  // While the curtain is down, nothing outside it can be used, so the panel moves inside.
  const owner = shut ? curtain : document.body;
  const moves = floor.parentNode !== owner;
  const typingIn = moves && floor.querySelector("textarea:focus");
  if (moves) owner.append(floor);
  if (shut) {
    // The curtain says that the work is kept only once the seat has said that it is saved.
    const more = unsaved.length && isTooLate ? "" : word(`${shut} more`);
    say("phase", word(shut));
    say("more", unsaved.length && saving ? word("saving") : more);
    say("warning", [...warnings, ...conflicts.map(describe)].join("\n"));
    say("login", shut === "out" ? word("log in") : "");
    setBanners("work", []);
    if (!curtain.open) curtain.showModal();
  } else {
    curtain.close();
    const texts = [...(away ? [word("no answer")] : []), ...(isTooLate ? warnings : [])];
    setBanners("work", [...texts.map((text) => ({ text })), ...conflicts.map(bannerOf)]);
  }
  if (typingIn instanceof HTMLElement) typingIn.focus();
}

/** @param {OpenDocument} file @returns {Banner} */
function bannerOf(file) {
  /** @type {Banner["choices"]} */
  const choices = [
    [word("load"), () => file.context.revert()],
    [word("replace"), () => file.overwrite()],
  ];
  return { text: describe(file), choices: file.isReadOnly ? [] : choices };
}

/** @param {OpenDocument} file */
function describe({ path, isReadOnly, conflict }) {
  const what = word(isReadOnly ? "read-only" : "changed", { file: path });
  return conflict?.copy ? `${what} ${word("copied", conflict)}` : what;
}
