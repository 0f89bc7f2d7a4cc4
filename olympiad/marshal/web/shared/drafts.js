// A box for a message. What is typed in it is never cut short, and outlives a reload of its tab.

import { element, field } from "./dom.js";
import { word } from "./words.js";

const PREFIX = "olympiad-draft:";

export class Draft {
  #key;
  #longest;
  #counter = element("small", [], { className: "counter" });
  area = element("textarea", [], { required: true, dir: "auto" });

  /** @param {string} name What the text is kept under. @param {string} label @param {number} longest In characters. */
  constructor(name, label, longest = 1000) {
    this.#longest = longest;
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
    const [{ length }, longest] = [[...this.text.trimEnd()], this.#longest];
    this.#counter.textContent = length > longest * 0.8 ? `${length} / ${longest}` : "";
    this.#counter.classList.toggle("failed", length > longest);
    this.area.setCustomValidity(length > longest ? word("over the limit", { length, most: longest }) : "");
    if (this.text) globalThis.sessionStorage?.setItem(this.#key, this.text);
    else globalThis.sessionStorage?.removeItem(this.#key);
  }
}
