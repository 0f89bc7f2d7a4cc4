// An announcement's versions in other languages.

import { element, option, redraw, written } from "../../shared/dom.js";
import { Draft } from "../../shared/drafts.js";
import { languageName, word } from "../../shared/words.js";
import { desk } from "../copies.js";

/** @param {string} code */
const draftName = (code) => `announcement/${code}`;

/** @param {Record<string, string>} versions */
export function versionList(versions = {}) {
  const all = Object.entries(versions);
  const shown = all.flatMap(([code, text]) => [element("small", [languageName(code)]), written(text)]);
  const summary = element("summary", [word("other versions", { count: all.length })]);
  return all.length > 0 && element("details", [summary, ...shown], { className: "versions" });
}

/** The form's boxes for them. A box that is left empty is not sent. */
export class Versions {
  /** @type {Map<string, Draft>} By language. */
  #drafts = new Map();
  #boxes = element("div");
  #more = element("select", [], { hidden: true });
  whole = element("div", [this.#boxes, this.#more]);

  constructor() {
    this.#more.onchange = () => {
      this.#add(this.#more.value).area.focus();
      this.#more.value = "";
    };
  }

  /** @param {string[]} languages The hall's. */
  offer(languages) {
    this.#more.hidden = !languages.length;
    redraw(this.#more, languages, () => {
      for (const code of languages) if (Draft.kept(draftName(code))) this.#add(code);
      this.#more.ariaLabel = word("add version");
      const options = languages.map((code) => option(code, languageName(code)));
      return [option("", word("add version")), ...options.sort((a, b) => a.text.localeCompare(b.text))];
    });
  }

  /** The texts by language. It throws if they are too long for the gate to read. */
  toSend() {
    const [length, most] = [[...Object.values(this.#texts).join("")].length, desk().longestVersions];
    if (length > most) throw new Error(word("over the limit", { length, most }));
    return this.#texts;
  }

  /** Whether the boxes hold just these. @param {Record<string, string>} versions */
  are(versions = {}) {
    const codes = Object.keys({ ...this.#texts, ...versions });
    return codes.every((code) => this.#texts[code]?.trim() === versions[code]?.trim());
  }

  clear() {
    for (const draft of this.#drafts.values()) draft.text = "";
    this.#drafts.clear();
    this.#boxes.replaceChildren();
  }

  get #texts() {
    const filled = [...this.#drafts].filter(([, draft]) => draft.text.trim());
    return Object.fromEntries(filled.map(([code, draft]) => [code, draft.text]));
  }

  /** @param {string} code */
  #add(code) {
    const draft = this.#drafts.get(code) ?? new Draft(draftName(code), languageName(code), desk().longest);
    Object.assign(draft.area, { required: false, lang: code });
    if (!this.#drafts.has(code)) this.#boxes.append(draft.whole);
    this.#drafts.set(code, draft);
    return draft;
  }
}
