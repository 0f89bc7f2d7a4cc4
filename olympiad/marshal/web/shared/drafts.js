// A box for a message. What is typed in it is never cut short, and outlives a reload of its tab.

import { element, field } from "./dom.js";
import { word } from "./words.js";

/** In characters, as the board counts them. */
const LONGEST = 1000;
const PREFIX = "olympiad-draft:";

export class Draft {
  #key;
  #counter = element("small", [], { className: "counter" });
  area = element("textarea", [], { required: true, dir: "auto" });

  /** @param {string} name What the text is kept under. @param {string} label */
  constructor(name, label) {
    this.#key = PREFIX + name;
    this.whole = element("div", [field(label, this.area), this.#counter]);
    this.area.addEventListener("input", () => this.#keep());
    this.text = Draft.kept(name);
  }

  /** @param {string} name */
  static kept(name) {
    return globalThis.sessionStorage?.getItem(PREFIX + name) ?? "";
  }

  get text() {
    return this.area.value;
  }

  set text(text) {
    this.area.value = text;
    this.#keep();
  }

  /** Empty the box, unless something else has been typed since `sent` was taken from it. @param {string} sent */
  clear(sent) {
    if (this.text === sent) this.text = "";
  }

  #keep() {
    const { length } = [...this.text.trimEnd()];
    this.#counter.textContent = length > LONGEST * 0.8 ? `${length} / ${LONGEST}` : "";
    this.#counter.classList.toggle("failed", length > LONGEST);
    this.area.setCustomValidity(length > LONGEST ? word("too long") : "");
    if (this.text) globalThis.sessionStorage?.setItem(this.#key, this.text);
    else globalThis.sessionStorage?.removeItem(this.#key);
  }
}
