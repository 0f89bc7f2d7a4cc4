// The frame of every dialog: its title and a way out, which stay in sight while the rest scrolls.

import { button, element, fill, settle } from "./dom.js";
import { word } from "./words.js";

/** @param {HTMLDialogElement} dialog @param {string} title @param {Child[]} children */
export function showDialog(dialog, title, children) {
  const close = Object.assign(
    button("×", () => dialog.close()),
    { ariaLabel: word("close") },
  );
  // The title takes the focus unless a child asks for it, so that a second Enter presses nothing.
  fill(dialog, [element("header", [element("h2", [title], { tabIndex: -1 }), close]), ...children]);
  dialog.ariaLabel = title;
  settle();
  if (!dialog.open) dialog.showModal();
}
