// Small tools for building pages. Text only ever becomes a text node, so it stays text.

import { clock, plainFetch } from "./clock.js";

export function element(tag, children = [], properties = {}) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children.filter((child) => child || child === 0));
  return made;
}

export const button = (text, onclick, className = "") =>
  element("button", [text], { type: "button", onclick, className });

export const field = (label, input) => element("label", [element("span", [label]), input]);

export function choice(options, properties = {}) {
  const each = options.map(([value, text]) => element("option", [text], { value }));
  return element("select", each, properties);
}

export function word(name, values = {}) {
  return clock.said.words[name].replace(/{(\w+)}/g, (_, key) => values[key]);
}

// In the event's time zone, whatever the laptop's.
export function timeOfDay(at, timeStyle = "short") {
  const { timezone: timeZone } = clock.said;
  return new Date(at * 1000).toLocaleTimeString("en-GB", { timeZone, timeStyle });
}

export function verdictOf({ verdict, error, cell }) {
  return word(`verdict ${verdict}`) + (error ? `: ${error}` : "") + (cell ? ` ${word("in cell", { cell })}` : "");
}

export const gibibytes = (bytes) => (bytes / 2 ** 30).toFixed(1);

const drawn = new WeakMap();

// Only when `data` has changed, so that the focus, and what is being typed, stay.
export function redraw(parent, data, draw) {
  const key = JSON.stringify([data, clock.said.language]);
  if (drawn.get(parent) === key) return;
  drawn.set(parent, key);
  parent.replaceChildren(...draw().filter(Boolean));
}

// The gate's answer. A refusal is thrown, in the reader's words; `isSure` if the gate itself said no.
export async function ask(path, body, seconds = 90) {
  const how = body ? { method: "POST", body: JSON.stringify(body) } : {};
  let answer, told;
  try {
    answer = await plainFetch(`/_olympiad/${path}`, { ...how, signal: AbortSignal.timeout(seconds * 1000) });
    told = await answer.json();
  } catch {
    throw new Error(word("not through"));
  }
  if (answer.ok) return told;
  throw Object.assign(new Error(told.error), { isSure: answer.status < 500 });
}

// Runs `work` with the controls inside `place` switched off, and shows how it ended in `outcome`.
export async function attempt(place, outcome, work) {
  if (place.ariaBusy === "true") return;
  [place.ariaBusy, outcome.textContent, outcome.className] = ["true", "", "outcome"];
  try {
    outcome.textContent = (await work()) ?? "";
  } catch (error) {
    [outcome.textContent, outcome.className] = [error.message, "outcome failed"];
  } finally {
    place.ariaBusy = "false";
  }
}

export const outcomeLine = () => element("p", [], { className: "outcome", ariaLive: "polite" });
