// Texts, times and figures as the pages show them, in the reader's language.

import { clock } from "./clock.js";
import { part, say } from "./dom.js";

/** The letters of the scripts that are read from the right. */
export const RIGHT_TO_LEFT = /[\p{sc=Arab}\p{sc=Hebr}\p{sc=Thaa}\p{sc=Syrc}\p{sc=Nkoo}\p{sc=Adlm}]/gu;

/** @param {Child[]} parts */
export const dotted = (...parts) => parts.filter(Boolean).join(" · ");

/**
 * A text in the page's language, with its {blanks} filled in. After an upgrade, the gate may name
 * one that this page has not been sent. Its name is then shown.
 * @param {string} name @param {object} values
 */
export function word(name, values = {}) {
  const text = clock.said.words[name] ?? name;
  const filled = text.replace(/{(\w+)}/g, (_, key) => isolated(Reflect.get(values, key)));
  return text.match(RIGHT_TO_LEFT) ? filled : isolated(filled);
}

/** In a page that reads from the right, a file's name or an English text keeps its own order. @param {string} text */
const isolated = (text) => (clock.said.direction === "rtl" && text !== "" ? `\u2068${text}\u2069` : text);

/** Give a part of the page the reader's language and its direction. @param {HTMLElement} part */
export function setLanguageOf(part) {
  const { language, direction } = clock.said;
  if (part.lang !== language || part.dir !== direction) Object.assign(part, { lang: language, dir: direction });
}

/** What a language is called in the page's language, or in `inLanguage`. @param {string} code */
export function languageName(code, inLanguage = clock.said.language) {
  try {
    return (
      new Intl.DisplayNames([inLanguage, "en"], { type: "language", languageDisplay: "standard" }).of(code) ?? code
    );
  } catch {
    return code;
  }
}

/** In the event's time zone, whatever the laptop's. @param {number} at @param {"short" | "medium"} timeStyle */
export function timeOfDay(at, timeStyle = "short") {
  return new Date(at * 1000).toLocaleTimeString("en-GB", { timeZone: clock.said.timezone, timeStyle });
}

/** A length of time, as in 1:05:00. @param {number} seconds */
export function countdown(seconds) {
  const whole = Math.max(0, Math.ceil(seconds));
  return `${Math.floor(whole / 3600)}${new Date(whole * 1000).toISOString().slice(13, 19)}`;
}

/** Show the countdown. If `bare`, show its digits and no label. */
export function drawTime({ bare = false } = {}) {
  const { phase, round, isAppeal } = clock.said;
  const left = clock.secondsLeft;
  const counting = phase === "running" || phase === "paused";
  if (left === null) {
    say("time", phase === "review" && !bare ? dotted(isAppeal && round, word("review")) : "");
  } else {
    const label = bare ? "" : `${word(counting ? "left" : "starts in")} `;
    say("time", label + countdown(left));
  }
  part("time").classList.toggle("soon", counting && left !== null && left < 300);
}

/** @param {Ending} ending */
export function verdictOf({ verdict, error, cell }) {
  return word(`verdict ${verdict}`) + (error ? `: ${error}` : "") + (cell ? ` ${word("in cell", { cell })}` : "");
}

/** @param {number} bytes */
export const gibibytes = (bytes) => (bytes / 2 ** 30).toFixed(1);

/** One part of a score. @param {{ name: string, score: Child, points: number, most: number, invalid: string | null }} given */
export function partOf({ score, invalid, ...worth }) {
  const why = invalid === null ? score : invalid || word("verdict invalid output");
  return word("part", worth) + (why === null ? "" : ` (${why})`);
}
