// The strip across the top of a contestant's page. It pushes the work down and never takes the
// focus, so no key that was meant for a cell can answer it.

import { clock } from "../shared/clock.js";
import { button, element, redraw } from "../shared/dom.js";
import { word } from "../shared/words.js";

export const strip = element("div", [], { id: "olympiad-notices", role: "status" });

/** @type {Map<string, Banner[]>} */
const sources = new Map();

/** The key under which this browser remembers something for the present home. @param {string} name */
export const storageKey = (name) => `olympiad/${clock.said.home}/${name}`;

/** Replace the banners that `source` set before. @param {string} source @param {Banner[]} banners */
export function setBanners(source, banners) {
  sources.set(source, banners);
  const shown = [...sources.values()].flat().filter(({ id }) => !id || !localStorage.getItem(storageKey(id)));
  redraw(strip, shown, () => shown.map(draw));
}

/** @param {Banner} banner */
function draw({ id, kind = "alarm", title, text, choices = [] }) {
  const dismiss = () => {
    localStorage.setItem(storageKey(`${id}`), "read");
    setBanners("", []);
  };
  const said = element("p", [title && element("b", [`${title}: `]), text]);
  const buttons = [...choices.map((each) => button(...each)), id && button(word("got it"), dismiss)];
  return element("div", [said, ...buttons], { className: kind });
}
