// One call or question in the queue. Its parts are made once, so that what is typed in it stays.

import { attempt, outcomeLine } from "../../shared/asking.js";
import { clock } from "../../shared/clock.js";
import { button, element, form, mainButton, redraw, row, written } from "../../shared/dom.js";
import { Draft } from "../../shared/drafts.js";
import { dotted, languageName, timeOfDay, word } from "../../shared/words.js";
import { insist, outdated } from "../acting.js";
import { desk, keyOf, mayAnswer } from "../copies.js";
import { seatLink } from "../hall/seat_dialog.js";
import { whereabouts } from "../hall/seats.js";

const STOCK = ["yes", "no", "statement", "no comment", "unclear"];
/** For this long an answered card stays in its place, and shows the answer. */
const LINGER_MILLISECONDS = 3000;
const LONG_WAIT_MINUTES = 5;

/** The first sentence of a stock answer. @param {string} name */
const labelOf = (name) => word(`stock ${name}`).split(".")[0];

/** @param {Ticket} ticket @param {Child} last */
export function heading({ ticket, seat, at, task, language }, last) {
  const about = element("span", [dotted(timeOfDay(at), ticket, task)], { className: "quiet" });
  const speaks = language && element("span", [languageName(language)], { className: "badge" });
  return element("header", [seatLink(seat), speaks, about, last || element("span")]);
}

/** @param {Ticket} ticket */
export const askedLine = ({ why, text = "" }) =>
  why ? element("p", [word(`call ${why}`)], { className: "why" }) : written(text);

/** @param {Ticket} ticket */
export const answerLines = ({ answers }) =>
  answers.map(({ by, text, stock, to_all: toAll, replaced }) => {
    const who = element("b", [dotted(by, toAll && word("to all"), replaced && word("answer replaced"))]);
    const className = replaced ? "answer note replaced" : "answer note good";
    return element("div", [who, written(stock ? word(`stock ${stock}`) : text)], { className });
  });

export class Card {
  #ticket;
  #draft;
  #age = element("span");
  #where = element("p", [], { className: "note warn" });
  #answers = element("div");
  #holder = row();
  #stock = element("div", [], { className: "row stock" });
  #toAll = element("input", [], { type: "checkbox" });
  #buttons = row();
  #form;
  #outcome = outcomeLine();
  #isCorrecting = false;
  /** Whether a reset has taken the ticket off the board. */
  #isGone = false;
  #closedAt = Infinity;

  /** @param {Ticket} ticket */
  constructor(ticket) {
    this.#ticket = ticket;
    const draft = new Draft(keyOf(ticket), word("answer"), desk().longest);
    this.#draft = draft;
    const stock = STOCK.map((name) => button(labelOf(name), () => this.#answer(name)));
    this.#stock.append(...stock);
    const toAll = element("label", [this.#toAll, word("also to all")]);
    this.#form = form([toAll, this.#stock, draft.whole, this.#buttons], () => this.#answer(draft.text));
    const asked = [heading(ticket, this.#age), this.#where, askedLine(ticket)];
    const answering = [this.#answers, this.#holder, ticket.kind === "question" && this.#form, this.#outcome];
    this.whole = element("article", [...asked, ...answering], { className: ticket.kind });
  }

  get isDoneWith() {
    return performance.now() - this.#closedAt > LINGER_MILLISECONDS;
  }

  startCorrecting() {
    this.#isCorrecting = true;
    this.#draw();
    this.whole.scrollIntoView({ block: "nearest" });
  }

  /** @param {Ticket} [ticket] As the board has it. That can be older than the reply to a press. */
  update(ticket) {
    this.#isGone = !ticket;
    const known = this.#ticket;
    if (ticket && ticket.answers.length >= known.answers.length) {
      this.#ticket = { ...ticket, claimed: ticket.claimed ?? known.claimed };
    }
    if (this.#ticket.claimed === desk().me && known.claimed !== desk().me) this.#outcome.textContent = "";
    const latest = this.#ticket.answers.at(-1);
    if (latest?.by === desk().me && this.#ticket.answers.length > known.answers.length) {
      // The reader's answer has arrived, whether or not its reply has.
      if (latest.text.trim() === this.#draft.text.trim()) this.#draft.text = "";
      [this.#isCorrecting, this.#outcome.textContent] = [false, ""];
    }
    this.#draw();
  }

  #draw() {
    const ticket = this.#ticket;
    const isOpen = !ticket.answers.length && !this.#isGone;
    const isWriting = Boolean(this.#draft.text) || this.#isCorrecting;
    const isClosed = !isOpen && !isWriting;
    // It keeps its height, or the next card's buttons would come under the finger.
    if (isClosed !== this.whole.classList.contains("closed")) {
      this.whole.style.minHeight = isClosed ? `${this.whole.offsetHeight}px` : "";
      this.whole.classList.toggle("closed", isClosed);
      this.#closedAt = isClosed ? performance.now() : Infinity;
    }
    const minutes = Math.max(0, Math.floor((clock.said.now - ticket.at) / 60));
    this.#age.textContent = isOpen ? word("minutes ago", { minutes }) : "";
    this.#age.className = minutes >= LONG_WAIT_MINUTES && isOpen ? "badge bad" : "quiet";
    this.#where.textContent = whereabouts(ticket.seat);
    const isStranded = !isOpen && Boolean(this.#draft.text) && !this.#isCorrecting;
    redraw(this.#answers, [ticket.answers, isStranded, this.#isGone], () => [
      ...answerLines(ticket),
      isStranded && element("p", [word(this.#isGone ? "ticket gone" : "draft kept")], { className: "note warn" }),
    ]);
    this.#drawHolder(isOpen);
    this.#drawForm(isOpen, isClosed, isStranded);
  }

  /** A call's buttons keep their places when it is taken. @param {boolean} isOpen */
  #drawHolder(isOpen) {
    const { claimed, kind } = this.#ticket;
    const [isMine, may] = [claimed === desk().me, mayAnswer(this.#ticket)];
    this.#holder.hidden = !isOpen || (isMine && kind === "question");
    redraw(this.#holder, [claimed, may], () => {
      const label = word(isMine ? "taken by you" : claimed ? "take over" : "take");
      const take = Object.assign(
        button(label, () => this.#send("claim", { insteadOf: claimed }), claimed ? "" : "main"),
        { disabled: isMine },
      );
      const status = claimed ? !isMine && word("taken by", { by: claimed }) : !may && word("for the jury");
      return [
        may && take,
        kind === "call" && button(labelOf("done"), () => this.#answer("done"), isMine ? "main" : ""),
        status && element("b", [status]),
      ];
    });
  }

  /**
   * A question must be taken before it is answered, so that two jurors do not write at once.
   * @param {boolean} isOpen @param {boolean} isClosed @param {boolean} isStranded
   */
  #drawForm(isOpen, isClosed, isStranded) {
    const { claimed } = this.#ticket;
    const isNotMine = isOpen && claimed !== desk().me;
    this.#form.hidden = isClosed || !mayAnswer(this.#ticket) || (isNotMine && !this.#draft.text);
    // Those who were shown an answer are shown its correction.
    if (this.#ticket.answers.some((each) => each.to_all)) Object.assign(this.#toAll, { checked: true, disabled: true });
    this.#stock.hidden = isStranded || isNotMine;
    const discard = () => {
      [this.#draft.text, this.#isCorrecting] = ["", false];
      this.#draw();
    };
    redraw(this.#buttons, [isOpen, isNotMine, isStranded, this.#isGone], () => [
      !this.#isGone && Object.assign(mainButton(word(isOpen ? "send" : "send correction")), { disabled: isNotMine }),
      !isOpen && button(word(isStranded ? "discard draft" : "cancel"), discard),
    ]);
  }

  /** @param {string} text A stock answer's name, or the draft. */
  async #answer(text) {
    const given = { text, to: this.#toAll.checked ? "all" : "", seen: `${this.#ticket.answers.length}` };
    await this.#send("answer", given, () => {
      this.#draft.clear(text);
      this.#isCorrecting = false;
    });
  }

  /** @param {string} action @param {Given} given */
  #send(action, given, succeeded = () => {}) {
    return attempt(this.whole, this.#outcome, async () => {
      try {
        /** @type {{ ticket: Ticket }} */
        const { ticket } = await insist(action, { ticket: this.#ticket.ticket, ...given });
        succeeded();
        this.update(ticket);
      } catch (error) {
        this.update(outdated(error)?.ticket ?? this.#ticket);
        // Whoever pressed must have the time to read that it was not sent.
        if (this.#closedAt < Infinity) this.#closedAt = performance.now() + 3 * LINGER_MILLISECONDS;
        throw error;
      }
    });
  }
}
