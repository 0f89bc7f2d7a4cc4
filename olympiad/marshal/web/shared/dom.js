// Small tools for building pages. Text only ever becomes a text node, so nobody can type HTML.

import { clock } from "./clock.js";

/** @param {Child} child @returns {child is Node | string | number} */
const isShown = (child) => Boolean(child) || child === 0;

/** @param {Element} parent @param {Child[]} children Those that are false, null or empty are left out. */
export function fill(parent, children) {
  parent.replaceChildren(...children.filter(isShown).map((child) => (child instanceof Node ? child : `${child}`)));
}

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag @param {Child[]} children @param {Partial<HTMLElementTagNameMap[Tag]>} properties
 * @returns {HTMLElementTagNameMap[Tag]}
 */
export function element(tag, children = [], properties = {}) {
  const made = Object.assign(document.createElement(tag), properties);
  fill(made, children);
  return made;
}

/** Two presses that are closer together than this are a double tap, and mean one press. */
const DOUBLE_TAP_MILLISECONDS = 500;

/** @type {WeakMap<Element, ReturnType<typeof setTimeout>>} */
const settling = new WeakMap();

/**
 * Keep fingers off the buttons in `place` for a moment. Call it when they have appeared or moved,
 * since a tap that is already on its way was meant for whatever was there before.
 * @param {Element} place
 */
export function settle(place = document.documentElement, milliseconds = DOUBLE_TAP_MILLISECONDS) {
  clearTimeout(settling.get(place));
  place.classList.add("olympiad-settling");
  const release = () => place.classList.remove("olympiad-settling");
  settling.set(place, setTimeout(release, milliseconds));
}

/** Whether a tap has fallen through a button that is settling, onto what lies behind. @param {Event} event */
export function fellThrough(event) {
  const target = /** @type {Element} */ (event.target);
  return Boolean(target.closest(".olympiad-settling")) && !target.closest("input, select, textarea");
}

/**
 * Make a double tap, or a key that is struck twice, do `work` once. The second tap does not reach
 * a button that the first has brought under the finger, either.
 * @param {() => unknown} work
 */
function once(work) {
  let pressedAt = -Infinity;
  return () => {
    if (performance.now() - pressedAt < DOUBLE_TAP_MILLISECONDS) return;
    pressedAt = performance.now();
    settle();
    work();
  };
}

/**
 * @param {Child} text @param {() => unknown} onclick
 * @param {string} kind Its class. controls.css has "main" for the usual next step, "go" for what
 * opens, "caution" for what holds up, "risky" for what loses something, "danger" for what ends,
 * "grave" for what puts someone out, and "link".
 */
export const button = (text, onclick, kind = "") =>
  element("button", [text], { type: "button", onclick: once(onclick), className: kind });

/** A button that submits its form. @param {string} text */
export const mainButton = (text, kind = "main") => element("button", [text], { className: kind });

/**
 * What someone typed, with its line breaks and spaces. If a line is indented, it is shown as code.
 * @param {string} text
 */
export const written = (text) =>
  element("p", [text], { className: /^( {2}|\t)/m.test(text) ? "written code" : "written", dir: "auto" });

/** @param {Child[]} children */
export const row = (children = []) => element("div", children, { className: "row" });

/** One paragraph for each line that is not empty. @param {Child[]} lines */
export const paragraphs = (lines) => lines.filter(Boolean).map((line) => element("p", [line]));

/** @param {string} label @param {Node} input */
export const field = (label, input) => element("label", [element("span", [label]), input]);

/** @param {Child[]} children @param {() => unknown} submit */
export function form(children, submit) {
  const made = element("form", children);
  let send = once(submit);
  made.oninput = () => {
    send = once(submit); // Something has been changed, so the next press is no repeat.
  };
  made.onsubmit = (event) => {
    event.preventDefault();
    send();
  };
  return made;
}

/** @param {string} value */
export const option = (value, text = value) => element("option", [text], { value });

/** The element of the page's HTML that has this name. @param {string} name */
export const part = (name) => /** @type {HTMLElement} */ (document.getElementById(`olympiad-${name}`));

/** @param {string} name */
export const dialogPart = (name) => /** @type {HTMLDialogElement} */ (part(name));

/** @param {string} name @param {string} text */
export function say(name, text) {
  if (part(name).textContent !== text) part(name).textContent = text;
}

/** @type {WeakMap<Element, string>} */
const drawn = new WeakMap();

/**
 * Draw `parent` afresh, but only if `data` has changed, so that the focus and half-typed text stay.
 * @param {Element} parent @param {unknown} data @param {() => Child[]} draw
 */
export function redraw(parent, data, draw) {
  const key = JSON.stringify([data, clock.said.edition]);
  if (drawn.get(parent) === key) return;
  fill(parent, draw());
  drawn.set(parent, key);
}
