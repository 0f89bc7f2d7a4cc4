// What is drawn over JupyterLab: the clock, the curtain and notices. A curtain, not another page:
// what is not yet saved must survive it.

import { clock, drawTime, part, say } from "./clock.js";

document.body.insertAdjacentHTML("beforeend", `
  <link rel="stylesheet" href="/_olympiad/lab.css">
  <p id="olympiad-time" role="timer"></p>
  <div id="olympiad-notices" role="status"></div>
  <dialog id="olympiad-curtain" aria-labelledby="olympiad-phase" closedby="none">
    <h1 id="olympiad-phase"></h1>
    <p id="olympiad-more"></p>
    <p id="olympiad-warning" role="alert"></p>
    <a id="olympiad-login" href="/_olympiad/wait" target="_blank"></a>
  </dialog>`);
// Or JupyterLab's shortcuts would go on working behind it.
part("curtain").addEventListener("keydown", (event) => event.stopPropagation());

let drawnNotices = "";

// `shut` is why the curtain is down, if it is. While `saving`, the gate still takes saves.
export function draw({ shut, saving, away, documents }) {
  drawTime();
  const { words } = clock.said;
  const unsaved = documents.filter((each) => each.isUnsaved).map((each) => each.path);
  const conflicts = documents.filter((each) => each.conflict);
  const isTooLate = shut === "over" || clock.phase === "review";
  const warning = words[isTooLate ? "unsaved" : "not saved yet"];
  const warnings = unsaved.length && !saving ? [fill(warning, { files: unsaved.join(", ") })] : [];
  if (shut) {
    // Nothing is called kept until the seat has said that it is saved.
    const more = unsaved.length && isTooLate ? "" : words[`${shut} more`];
    say("phase", words[shut]);
    say("more", unsaved.length && saving ? words.saving : more);
    say("warning", [...warnings, ...conflicts.map(describe)].join("\n"));
    say("login", shut === "out" ? words["log in"] : "");
    if (!part("curtain").open) part("curtain").showModal();
  } else {
    part("curtain").close();
    drawNotices([...(away ? [words["no answer"]] : []), ...(isTooLate ? warnings : [])], conflicts);
  }
}

// They never take the focus, so no key that was meant for a cell can answer one.
function drawNotices(texts, conflicts) {
  const all = JSON.stringify([texts, conflicts.map(describe)]);
  if (all === drawnNotices) return;
  drawnNotices = all;
  const { words } = clock.said;
  const choices = (file) => file.isReadOnly ? [] : [
    element("button", [words.load], { onclick: () => file.context.revert() }),
    element("button", [words.replace], { onclick: () => file.overwrite() }),
  ];
  part("notices").replaceChildren(
    ...texts.map((text) => element("p", [text])),
    ...conflicts.map((file) => element("p", [describe(file), element("span", choices(file))])),
  );
}

function describe({ path, isReadOnly, conflict: { copy } }) {
  const { copied, [isReadOnly ? "read-only" : "changed"]: changed } = clock.said.words;
  return fill(copy ? `${changed} ${copied}` : changed, { file: path, copy });
}

export function fill(text, values) {
  return text.replace(/{(\w+)}/g, (_, name) => values[name]);
}

function element(tag, children, properties = {}) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}
