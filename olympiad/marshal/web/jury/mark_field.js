// The mark for one part of a script. What is typed stays until it is saved, even over a reload.

import { element, field, redraw } from "../shared/dom.js";
import { dotted, word } from "../shared/words.js";
import { moment, scoreText } from "./figures.js";

export class MarkField {
  #score = element("input", [], { autocomplete: "off" });
  #comment = element("textarea", [], {
    rows: 1,
    dir: "auto",
    placeholder: word("comment"),
    ariaLabel: word("comment"),
  });
  #stands = element("div");
  #key;
  #part;
  /** @type {string | undefined} While there is something unsaved, what the juror saw before they typed it. */
  #seen;

  /** @param {string} script @param {PartMark} part */
  constructor(script, part) {
    this.#key = `olympiad-mark:${script}/${part.name}`;
    this.#part = part;
    const range = word(part.most === null ? "mark from" : "mark from to", part);
    // A phone's keypad for decimals has no minus sign.
    this.#score.inputMode = part.least < 0 ? "text" : "decimal";
    const label = `${part.name || word("mark")} (${range})`;
    this.whole = element("div", [field(label, this.#score), this.#comment, this.#stands], { className: "mark" });
    this.whole.addEventListener("input", () => this.#keep());
    const kept = sessionStorage.getItem(this.#key);
    if (kept) [this.#score.value, this.#comment.value, this.#seen] = JSON.parse(kept);
  }

  get isEmpty() {
    return !this.#score.value.trim();
  }

  get givenBy() {
    return this.#part.by;
  }

  /** What to send, or undefined if the field has what is saved. @returns {TypedMark | undefined} */
  get change() {
    const { name, score, comment } = this.#part;
    const typed = this.#score.value.trim();
    const isSame = typed === `${score ?? ""}` || (typed && Number(typed.replace(",", ".")) === score);
    if (this.#seen === undefined || (isSame && this.#comment.value.trim() === comment)) return undefined;
    const isWithdrawn = !typed && score !== null;
    return { part: name, score: isWithdrawn ? "withdrawn" : typed, comment: this.#comment.value, seen: this.#seen };
  }

  focus() {
    this.#score.focus({ preventScroll: true });
  }

  /** @param {string} score */
  type(score) {
    this.#score.value = score;
    this.#score.dispatchEvent(new Event("input", { bubbles: true }));
  }

  /** @param {PartMark} part */
  draw(part) {
    const { score, comment, by, at } = part;
    this.#part = part;
    const isOvertaken = this.#seen !== undefined && this.#seen !== part.seen && Boolean(this.change);
    if (this.#seen === undefined) [this.#score.value, this.#comment.value] = [`${score ?? ""}`, comment];
    else if (!this.change && this.#seen !== part.seen) this.#drop();
    redraw(this.#stands, [part, isOvertaken], () => [
      score !== null &&
        at !== null &&
        element("p", [dotted(word("marked by", { by, score: scoreText(score) }), moment(at), isOvertaken && comment)], {
          className: isOvertaken ? "note warn" : "quiet",
        }),
    ]);
  }

  /** The juror has been told that the mark changed while they typed, so their next press may replace it. */
  acceptWhatIsShown() {
    if (this.#seen === undefined) return;
    this.#seen = this.#part.seen;
    this.#keep();
  }

  /** These have been saved. Whatever was typed since they were sent is kept. @param {TypedMark[]} sent */
  forget(sent) {
    const { change } = this;
    if (!change || sent.some((each) => JSON.stringify(each) === JSON.stringify(change))) this.#drop();
  }

  #keep() {
    this.#seen ??= this.#part.seen;
    sessionStorage.setItem(this.#key, JSON.stringify([this.#score.value, this.#comment.value, this.#seen]));
  }

  #drop() {
    this.#seen = undefined;
    sessionStorage.removeItem(this.#key);
  }
}
