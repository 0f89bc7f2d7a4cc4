// The note that says for a few seconds what has just been done, over whatever is open.

import { element, part, settle } from "../../shared/dom.js";

const SECONDS = { good: 8, news: 8, warn: 30 };

/** @param {string} text @param {keyof typeof SECONDS} kind */
export function acknowledge(text, kind = "good") {
  const [box, note] = [part("receipt"), element("p", [text], { className: `note ${kind}` })];
  const remove = () => {
    note.remove();
    if (!box.hasChildNodes()) box.togglePopover?.(false);
  };
  note.onclick = () => {
    settle();
    remove();
  };
  setTimeout(remove, SECONDS[kind] * 1000);
  box.replaceChildren(...box.querySelectorAll(".warn"), note);
  for (const isShown of [false, true]) box.togglePopover?.(isShown); // This puts it above a newer dialog.
}
