// Meters of a seat's memory, disk and GPU memory. The panel and the desk both show them.

import { element, gibibytes, word } from "./dom.js";

export const rounded = (usage) => ["memory", "disk", "gpu"].filter((name) => usage[name]).map((name) => [name, ...usage[name].map(gibibytes)]);

export function meters(usage) {
  return rounded(usage).map(([name, used, limit]) => {
    const [value, max] = usage[name];
    const bar = element("meter", [], { max, value, low: max * 0.75, high: max * 0.9, optimum: 0 });
    return element("label", [element("span", [`${word(name)}: ${word("of", { used, limit })}`]), bar]);
  });
}
