// Meters of a seat's memory, disk and GPU memory. The panel and the desk both show them.

import { element, field } from "./dom.js";
import { gibibytes, word } from "./words.js";

const NAMES = /** @type {const} */ (["memory", "disk", "gpu"]);

/** The figures as they are shown. The meters are drawn again only when these change. @param {Usage} usage */
export const rounded = (usage) => NAMES.map((name) => usage[name]?.map(gibibytes));

/** @param {Usage} usage */
export function meters(usage) {
  return NAMES.map((name) => {
    if (!usage[name]) return null;
    const [value, max] = usage[name];
    const bar = element("meter", [], { max, value, low: max * 0.75, high: max * 0.9, optimum: 0 });
    return field(`${word(name)}: ${word("of", { used: gibibytes(value), limit: gibibytes(max) })}`, bar);
  });
}
