// The strip across the top of a contestant's page. It pushes the work down and never takes the
// focus, so no key that was meant for a cell can answer it.

import { clock } from "./clock.js";
import { button, element, redraw, word } from "./dom.js";

export const strip = element("div", [], { id: "olympiad-notices", role: "status" });

const sources = new Map();
const keyOf = (id) => `olympiad/${clock.said.home}/${id}`;

// A banner has a `text`, and may have a `kind`, a `title` and `choices` of [label, action]. One with
// an `id` stays until it is dismissed, and this browser then remembers that.
export function setBanners(source, banners) {
  sources.set(source, banners);
  const shown = [...sources.values()].flat().filter(({ id }) => !id || !localStorage.getItem(keyOf(id)));
  redraw(strip, shown, () => shown.map(draw));
}

function draw({ id, kind = "alarm", title, text, choices = [] }) {
  const dismiss = () => {
    localStorage.setItem(keyOf(id), "read");
    setBanners("", []);
  };
  const buttons = [...choices, ...(id ? [[word("got it"), dismiss]] : [])];
  const said = element("p", [title && element("b", [`${title}: `]), text]);
  return element("div", [said, ...buttons.map((each) => button(...each))], { className: kind });
}
