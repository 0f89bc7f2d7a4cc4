// Contestants' appeals on the desk: the list of them, and the card in which one is answered.

import { attempt, outcomeLine } from "../shared/asking.js";
import { button, element, redraw, row, written } from "../shared/dom.js";
import { Draft } from "../shared/drafts.js";
import { dotted, word } from "../shared/words.js";
import { moment } from "./figures.js";
import { decide } from "./signing.js";

/**
 * The open ones, the oldest first. Each is answered in the dialog that has the work beside it.
 * @param {AppealLine[]} appeals @param {(appeal: AppealLine) => unknown} open
 */
export function appealList(appeals, open) {
  /** @param {AppealLine} appeal */
  const line = (appeal) => {
    const name = `${appeal.seat}: ${appeal.round}/${appeal.task}`;
    const head = row([button(name, () => open(appeal), appeal.answer ? "" : "main"), whenAndHow(appeal)]);
    return element("article", [head, written(appeal.text)], { className: "appeal" });
  };
  const [waiting, answered] = [appeals.filter((it) => !it.answer), appeals.filter((it) => it.answer).toReversed()];
  return [
    appeals.length > 0 && element("h3", [word("open appeals", { count: waiting.length })]),
    ...waiting.map(line),
    answered.length > 0 && element("details", [element("summary", [word("answered")]), ...answered.map(line)]),
  ];
}

/** @param {AppealLine} appeal */
function whenAndHow({ at, by, answer }) {
  const said = dotted(moment(at), by && word("written down by", { by }), answer && word(`appeal ${answer.outcome}`));
  return element("span", [said], { className: "quiet" });
}

export class AppealCard {
  #shown = element("div");
  #outcome = outcomeLine();
  #appeal;
  #draft;
  #form;
  #reload;
  /** The id of the answer that the juror saw before they began theirs. */
  #seen = "";

  /** @param {AppealLine} appeal @param {() => Promise<unknown>} reload It draws this card again. */
  constructor(appeal, reload) {
    this.#appeal = appeal;
    this.#reload = reload;
    this.#draft = new Draft(`appeal ${appeal.id}`, word("answer to appeal"));
    const buttons = ["upheld", "rejected"].map((outcome) => button(word(`do ${outcome}`), () => this.#answer(outcome)));
    const hint = element("small", [word("answer gives no points")], { className: "quiet" });
    this.#form = element("div", [this.#draft.whole, row(buttons), hint]);
    this.whole = element("article", [this.#shown, this.#form, this.#outcome], { className: "appeal" });
  }

  /** @param {AppealLine} appeal */
  draw(appeal) {
    const { text, answer } = appeal;
    const isCorrecting = Boolean(answer) && answer?.id === this.#seen;
    this.#appeal = appeal;
    this.#form.hidden = Boolean(answer) && !isCorrecting && !this.#draft.text;
    const correct = () => {
      this.#seen = answer?.id ?? "";
      this.draw(appeal);
      this.#draft.area.focus();
    };
    redraw(this.#shown, [appeal, this.#form.hidden], () => [
      row([element("b", [word("appeal")]), whenAndHow({ ...appeal, answer: null })]),
      written(text),
      answer &&
        row([
          element("b", [word(`appeal ${answer.outcome}`)]),
          element("span", [dotted(moment(answer.at), answer.by)], { className: "quiet" }),
        ]),
      answer && written(answer.text),
      this.#form.hidden && button(word("correct appeal answer"), correct, "link"),
    ]);
  }

  /** @param {string} outcome */
  #answer(outcome) {
    const { text } = this.#draft;
    if (!this.#draft.area.reportValidity()) return;
    attempt(this.#form, this.#outcome, async () => {
      await decide("answer appeal", { appeal: this.#appeal.id, outcome, text, seen: this.#seen }, async () => {
        await this.#reload();
        this.#seen = this.#appeal.answer?.id ?? "";
      });
      this.#draft.clear(text);
      await this.#reload().catch(console.debug);
      this.draw(this.#appeal);
      return word("appeal answer sent");
    });
  }
}
