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

/** @param {Child} text @param {() => unknown} onclick */
export const button = (text, onclick, className = "") =>
  element("button", [text], { type: "button", onclick, className });

/** A button that submits its form. @param {string} text */
export const mainButton = (text) => element("button", [text], { className: "main" });

/** @param {Child[]} children */
export const row = (children = []) => element("div", children, { className: "row" });

/** One paragraph for each line that is not empty. @param {Child[]} lines */
export const paragraphs = (lines) => lines.filter(Boolean).map((line) => element("p", [line]));

/** @param {string} label @param {Node} input */
export const field = (label, input) => element("label", [element("span", [label]), input]);

/** @param {Child[]} children @param {() => unknown} submit */
export function form(children, submit) {
  const made = element("form", children);
  made.onsubmit = (event) => {
    event.preventDefault();
    submit();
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
  const key = JSON.stringify([data, clock.said.language]);
  if (drawn.get(parent) === key) return;
  fill(parent, draw());
  drawn.set(parent, key);
}
