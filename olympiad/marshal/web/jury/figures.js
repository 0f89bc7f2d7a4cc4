// Scores and times as the jury's pages show them.

import { clock } from "../shared/clock.js";
import { partOf, timeOfDay, word } from "../shared/words.js";

/** @param {number} number */
export const short = (number) => Number(number.toPrecision(6));

/** @param {PartScore} given */
export const partLine = ([name, raw, points, most, invalid]) =>
  partOf({ name, score: raw === null ? null : short(raw), points, most, invalid });

/** A number, or a word that the jury gave in the place of one. @param {number | string} score */
export const scoreText = (score) => (typeof score === "number" ? `${score}` : word(`score ${score}`));

/** With its date, since an appeal may come days later. @param {number} at */
export function moment(at) {
  const { language, timezone: timeZone } = clock.said;
  const day = new Date(at * 1000).toLocaleDateString(language, { timeZone, day: "numeric", month: "short" });
  return `${day}, ${timeOfDay(at, "medium")}`;
}
