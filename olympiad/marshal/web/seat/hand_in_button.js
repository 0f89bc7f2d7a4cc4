// One task's Hand in button. Attempts are few, so a press that is only repeated must never use another:
// not a double tap, and not a second press after the answer was lost.

import { attempt, outcomeLine } from "../shared/asking.js";
import { sleep } from "../shared/clock.js";
import { button, element, redraw } from "../shared/dom.js";
import { timeOfDay, word } from "../shared/words.js";
import { storageKey } from "./banners.js";
import { awaitReceipt, submit } from "./submitting.js";

/** The button rests for this long after an answer, since a press by then was made without reading it. */
const REST_MILLISECONDS = 1500;

export class HandInButton {
  outcome = outcomeLine();
  #button = button(word("hand in"), () => this.#press(), "main");
  #left = element("small");
  whole = element("div", [this.#button, this.#left], { className: "hand-in" });
  /** The id of the press whose receipt is waited for. */
  #awaited = "";
  #task;
  #receipts;
  #refresh;

  /** @param {string} task @param {HTMLElement} receipts Where outcomes are shown. @param {() => Promise<unknown>} refresh */
  constructor(task, receipts, refresh) {
    this.#task = task;
    this.#receipts = receipts;
    this.#refresh = refresh;
    this.outcome.dataset.task = task;
    receipts.append(this.outcome);
    if (this.#unanswered) this.#await(this.#unanswered, false);
  }

  /** @param {number} left @param {boolean} mayAct */
  draw(left, mayAct) {
    this.whole.hidden = !mayAct;
    this.#button.hidden = left <= 0;
    redraw(this.#left, left, () => [word("attempts left", { left })]);
  }

  /** The id of a press that has had no answer. The browser keeps it, for other tabs and a reload. */
  get #unanswered() {
    return localStorage.getItem(storageKey(`press/${this.#task}`));
  }

  set #unanswered(id) {
    const key = storageKey(`press/${this.#task}`);
    if (id) localStorage.setItem(key, id);
    else localStorage.removeItem(key);
  }

  async #press() {
    if (this.#button.ariaDisabled === "true") return;
    this.#button.ariaDisabled = "true"; // A click on one that is `disabled` would take the keyboard from the editor.
    this.#receipts.prepend(this.outcome);
    this.#receipts.scrollTop = 0;
    await attempt(this.whole, this.outcome, () => this.#handIn());
    await sleep(REST_MILLISECONDS);
    this.#button.ariaDisabled = "false";
  }

  /** The seat and the steward each take one id once, so an unanswered press is sent again as itself. */
  async #handIn() {
    const id = this.#unanswered ?? crypto.randomUUID();
    [this.#unanswered, this.#awaited] = [id, ""];
    this.outcome.textContent = word("hand-in awaited");
    const told = await submit(id, this.#task);
    if (!("waiting" in told)) return this.#receipt(id, told);
    if (!told.inDoubt) this.#unanswered = null;
    this.#await(id, Boolean(told.inDoubt));
    return told.inDoubt ? word("hand-in awaited") : told.waiting;
  }

  /** @param {string} id @param {boolean} isInDoubt */
  async #await(id, isInDoubt) {
    this.#awaited = id;
    const isWanted = () => this.#awaited === id && this.outcome.isConnected;
    const doubt = () => isInDoubt && this.outcome.replaceChildren(word("hand-in in doubt"));
    await sleep(0); // The button may be so new that it is not in the page yet.
    const late = await awaitReceipt(id, isWanted, doubt);
    if (late) await attempt(this.whole, this.outcome, () => this.#receipt(id, late));
  }

  /** @param {string} id @param {Attempt | Declined} told */
  async #receipt(id, told) {
    if (this.#unanswered === id) this.#unanswered = null;
    await this.#refresh();
    if ("refusal" in told) throw new Error(told.refusal);
    const [time, hash] = [timeOfDay(told.at, "medium"), told.sha256.slice(0, 8)];
    const without = told.copies?.length && word("receipt without", { copies: told.copies.join(", ") });
    return [word("receipt", { number: told.number, time, hash }), without].filter(Boolean).join(" ");
  }
}
