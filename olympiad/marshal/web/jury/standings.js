// The table of one round, or of all rounds together, with its medals.

import { button, element, redraw, row } from "../shared/dom.js";
import { dotted, word } from "../shared/words.js";
import { short } from "./figures.js";

export const ALL_ROUNDS = "*";
const METALS = ["gold", "silver", "bronze"];

/** @typedef {(whose: Whose & { round: string }) => unknown} Opener */

/** @type {Map<string, HTMLElement>} By home. Each row is kept, so that one new score draws one row. */
const lines = new Map();

/** @param {HTMLElement} table @param {Standings} told @param {Opener} open */
export function drawTable(table, told, open) {
  const { round, tasks, isScaled, decimals, order, rows } = told;
  const hasTotal = tasks.length > 1;
  const shape = [round, tasks, isScaled, decimals];
  const shown = order.map((home) => {
    const line = lines.get(home) ?? element("tr");
    lines.set(home, line);
    redraw(line, [shape, rows[home]], () => cellsOf(rows[home], told, open));
    return line;
  });
  const divisions = order.map((home) => rows[home].division);
  redraw(table, [shape, order, divisions], () => {
    const headings = [word("rank"), word("seat"), ...(hasTotal ? [word("total")] : []), ...tasks];
    const head = element(
      "tr",
      headings.map((text) => element("th", [text], { scope: "col" })),
    );
    const body = shown.flatMap((line, at) => {
      const isFirst = divisions.some(Boolean) && divisions[at] !== divisions[at - 1];
      const heading = () => element("th", [divisions[at] || "–"], { colSpan: headings.length, className: "division" });
      return [isFirst && element("tr", [heading()]), line];
    });
    return [element("thead", [head]), element("tbody", body)];
  });
}

/**
 * Say where each medal ends, whether the table is sealed, and which rules it follows.
 * @param {HTMLElement} place @param {Standings} told
 */
export function drawMedals(place, { order, rows, rules, sealed, hasChanged, decimals, isScaled }) {
  /** @type {Map<string, { medal: string, division: string, count: number, total: string }>} */
  const reaches = new Map();
  for (const { medal, division, total, marks } of order.map((home) => rows[home])) {
    if (!medal) continue;
    const count = (reaches.get(`${division}/${medal}`)?.count ?? 0) + 1;
    const lowest = isScaled.includes(true) ? total?.toFixed(decimals) : scoreOf(marks[0], false, decimals);
    reaches.set(`${division}/${medal}`, { medal, division, count, total: lowest ?? "–" });
  }
  const cutOffs = [...reaches.values()];
  redraw(place, [cutOffs, rules, sealed, hasChanged], () => {
    const seal = word(hasChanged ? "sealed changed" : "sealed", { version: sealed });
    return [
      row([
        Boolean(sealed) && element("span", [seal], { className: hasChanged ? "badge bad" : "badge good" }),
        ...cutOffs.map((it) => element("span", [medalBadge(it.medal, it.division), ` ${word("medal reach", it)}`])),
      ]),
      element("details", [element("summary", [word("rules")]), element("p", [rules], { lang: "en" })]),
    ];
  });
}

/** @param {string} medal The organiser's own name for it. */
function medalBadge(medal, division = "") {
  const isMetal = METALS.includes(medal);
  const name = dotted(division, isMetal ? word(`medal ${medal}`) : medal);
  return element("span", [name], { className: `badge ${isMetal ? medal : "good"}` });
}

/** @param {StandingsRow} entrant @param {Standings} told @param {Opener} open */
function cellsOf({ seat, home, rank, unranked, medal, details, marks, total }, told, open) {
  const cells = marks.map((mark, at) => {
    const [verdict, raw, , flags, , parts] = mark;
    const [round, task] = told.round === ALL_ROUNDS ? told.tasks[at].split("/") : [told.round, told.tasks[at]];
    const text = scoreOf(mark, told.isScaled[at], told.decimals);
    const each = raw === null ? [] : parts.map(([name, , points]) => `${name} ${points}`);
    return element("td", [
      verdict === "not entered" ? text : button(text, () => open({ round, seat, home, task }), "link"),
      element("small", [dotted(...each)], { className: "quiet" }),
      element("small", [flags.map((flag) => word(`flag ${flag}`)).join(", ")], { className: "flags" }),
    ]);
  });
  const why = unranked && element("small", [word(`unranked ${unranked}`)], { className: "quiet" });
  return [
    element("td", [why || rank, medal && " ", medal && medalBadge(medal)]),
    element("th", [seat], { title: details, scope: "row" }),
    marks.length > 1 && element("td", [total?.toFixed(told.decimals)], { className: "total" }),
    ...cells,
  ];
}

/** @param {Mark} mark @param {boolean} isScaled @param {number} decimals */
function scoreOf([verdict, raw, points, , live], isScaled, decimals) {
  if (raw === null) return live === null ? word(`verdict ${verdict}`) : word("live only", { live: short(live) });
  if (points === null || !isScaled) return `${short(raw)}`;
  return points.toFixed(decimals) + (raw === points ? "" : ` (${short(raw)})`);
}
