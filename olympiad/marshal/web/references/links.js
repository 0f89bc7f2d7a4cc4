// The panel's links to the references.

import { clock } from "../shared/clock.js";
import { element, redraw } from "../shared/dom.js";
import { word } from "../shared/words.js";

export const references = element("div");

/** @returns {boolean} Whether there are any. */
export function followReferences() {
  const links = clock.said.references ?? [];
  redraw(references, links, () => [element("ul", links.map(item)), element("small", [word("references more")])]);
  return links.length > 0;
}

/** The new tab gets no hold on this one, and does not learn its address. @param {{title: string, url: string}} link */
function item({ title, url }) {
  return element("li", [
    element("a", [title], { href: url, target: "_blank", rel: "noopener noreferrer", dir: "auto" }),
  ]);
}
