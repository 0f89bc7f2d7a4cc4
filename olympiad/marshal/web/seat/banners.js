// The strip across the top of a contestant's page. It pushes the work down and never takes the
// focus, so no key that was meant for a cell can answer it.

import { clock } from "../shared/clock.js";
import { button, element, fellThrough, redraw, written } from "../shared/dom.js";
import { word } from "../shared/words.js";

export const strip = element("div", [], { id: "olympiad-notices", role: "status" });

/** @type {Map<string, Banner[]>} */
const sources = new Map();

/** The key under which this browser remembers something for the present home. @param {string} name */
export const storageKey = (name) => `olympiad/${clock.said.home}/${name}`;

/** Replace the banners that `source` set before. @param {string} source @param {Banner[]} banners */
export function setBanners(source, banners) {
  sources.set(source, banners);
  const unread = [...sources.values()].flat().filter(({ id }) => !id || !localStorage.getItem(storageKey(id)));
  // What is wrong now comes first, so that no pile of news can push it out of sight.
  const shown = unread.sort((a, b) => Number(Boolean(a.id)) - Number(Boolean(b.id)));
  redraw(strip, shown, () => shown.map(draw));
}

/**
 * Let a click on a button in `place` leave the keyboard where it is. Otherwise the next keys would go
 * nowhere, and a space would press the button again.
 * @param {HTMLElement} place
 */
export function keepFocus(place) {
  place.addEventListener("mousedown", (event) => {
    if (/** @type {Element} */ (event.target).closest("button") || fellThrough(event)) event.preventDefault();
  });
}

/** @param {Banner} banner */
function draw({ id, kind = "alarm", title, text, choices = [] }) {
  const dismiss = () => {
    localStorage.setItem(storageKey(`${id}`), "read");
    setBanners("", []);
  };
  const lines = written(text);
  lines.classList.toggle("lines", text.includes("\n"));
  const said = element("div", [title && element("b", [`${title}: `]), lines]);
  const buttons = [...choices.map((each) => button(...each)), id && button(word("got it"), dismiss)];
  return element("div", [said, ...buttons], { className: kind });
}
