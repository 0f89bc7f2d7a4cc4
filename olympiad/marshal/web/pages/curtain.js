// What is drawn round JupyterLab: the clock, the panel, and the curtain. A curtain, not another
// page: what is not yet saved must survive it.

import { setBanners, strip } from "./banners.js";
import { clock, drawTime, part, say } from "./clock.js";
import { button, element, word } from "./dom.js";
import { floor, panel, warnOfTime } from "./panel.js";

document.body.insertAdjacentHTML("beforeend", `
  <link rel="stylesheet" href="/_olympiad/panel.css">
  <link rel="stylesheet" href="/_olympiad/lab.css">
  <dialog id="olympiad-curtain" aria-labelledby="olympiad-phase" closedby="none">
    <h1 id="olympiad-phase" tabindex="-1" autofocus></h1>
    <p id="olympiad-more"></p>
    <p id="olympiad-warning" role="alert"></p>
    <a id="olympiad-login" href="/_olympiad/wait" target="_blank"></a>
  </dialog>`);
const toggle = Object.assign(button("", () => (panel.hidden = !panel.hidden)), { id: "olympiad-toggle", accessKey: "o" });
floor.prepend(element("header", [element("p", [], { id: "olympiad-time", role: "timer" }), toggle]));
document.body.append(floor);
// Or JupyterLab's shortcuts would go on working behind them. From the panel, Ctrl+S still saves.
const isSave = (event) => (event.ctrlKey || event.metaKey) && event.code === "KeyS";
part("curtain").addEventListener("keydown", (event) => event.stopPropagation());
floor.addEventListener("keydown", (event) => isSave(event) || event.stopPropagation());

// JupyterLab gives way, so that nothing of it is covered.
const sizes = new ResizeObserver(() => {
  document.body.style.setProperty("--olympiad-top", `${strip.offsetHeight}px`);
  document.body.style.setProperty("--olympiad-right", `${panel.offsetWidth}px`);
  dispatchEvent(new Event("resize"));
});
for (const each of [strip, panel]) sizes.observe(each);

// `shut` is why the curtain is down, if it is. While `saving`, the gate still takes saves.
export function draw({ shut, saving, away, documents }) {
  drawTime();
  warnOfTime();
  say("toggle", word(panel.hidden ? "panel" : "hide panel"));
  const unsaved = documents.filter((each) => each.isUnsaved).map((each) => each.path);
  const conflicts = documents.filter((each) => each.conflict);
  const isTooLate = shut === "over" || clock.phase === "review";
  const warning = word(isTooLate ? "unsaved" : "not saved yet", { files: unsaved.join(", ") });
  const warnings = unsaved.length && !saving ? [warning] : [];
  // While the curtain is down, nothing outside it can be used.
  const owner = shut ? part("curtain") : document.body;
  if (floor.parentNode !== owner) owner.append(floor);
  if (shut) {
    // Nothing is called kept until the seat has said that it is saved.
    const more = unsaved.length && isTooLate ? "" : word(`${shut} more`);
    say("phase", word(shut));
    say("more", unsaved.length && saving ? word("saving") : more);
    say("warning", [...warnings, ...conflicts.map(describe)].join("\n"));
    say("login", shut === "out" ? word("log in") : "");
    setBanners("work", []);
    if (!part("curtain").open) part("curtain").showModal();
  } else {
    part("curtain").close();
    const texts = [...(away ? [word("no answer")] : []), ...(isTooLate ? warnings : [])];
    setBanners("work", [...texts.map((text) => ({ text })), ...conflicts.map(bannerOf)]);
  }
}

function bannerOf(file) {
  const choices = [[word("load"), () => file.context.revert()], [word("replace"), () => file.overwrite()]];
  return { text: describe(file), choices: file.isReadOnly ? [] : choices };
}

function describe({ path, isReadOnly, conflict: { copy } }) {
  const what = word(isReadOnly ? "read-only" : "changed", { file: path });
  return copy ? `${what} ${word("copied", { copy })}` : what;
}
