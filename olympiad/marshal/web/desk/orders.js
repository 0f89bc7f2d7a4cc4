// The dialog in which an order is confirmed, and which then sees it through.
//
// An order has one id for as long as its dialog is open, so that it counts once however often it is
// sent. It also says how many orders its sender had seen, so that the gate can refuse it if another
// has come in since.

import { attempt, outcomeLine, Refusal } from "../shared/asking.js";
import { sleep } from "../shared/clock.js";
import { showDialog } from "../shared/dialog.js";
import { button, dialogPart, element, field, fill, form, mainButton, row, settle } from "../shared/dom.js";
import { dotted, word } from "../shared/words.js";
import { act, insist, outdated } from "./acting.js";
import { desk, roster } from "./copies.js";
import { acknowledge } from "./frame/receipts.js";
import { checklist } from "./round/checklist.js";
import { fieldsOf, KINDS, valuesOf } from "./round/fields.js";
import { confirmReceipt, latestOrders, minutesIn, orderList, warnOf } from "./round/order_list.js";

export { act };

const ABOUT_TIME = ["extend", "shorten"];
/** These are no orders of the clock, so the gate cannot call them off. */
const BEYOND_RECALL = ["prepare", "restart", "grade", "stop grading"];

/** The reader knows their own order from its reply, a moment before the desk lists it. */
let seenByReply = 0;

/** @param {string} title @param {string} action @param {Given} given */
export const confirmed = (title, action, given) => new OrderDialog(title, action, given).open();

/** The button that opens an action's dialog, if this login may give it. @param {string} action @param {Given} given */
export const orderButton = (action, given, title = word(`do ${action}`, given)) =>
  desk().may.includes(action) && button(title, () => confirmed(title, action, given), KINDS[action]);

class OrderDialog {
  dialog = dialogPart("sure");
  inputs = element("fieldset");
  warning = element("div", [], { className: "note warn", hidden: true, tabIndex: -1 });
  outcome = outcomeLine();
  leave = button(word("cancel"), () => this.dialog.close());
  hurry = button(word("regardless"), () => Object.assign(this.order, { regardless: "yes" }), "risky");
  /** Whether the order has been sent, and it is not known what came of that. */
  isUnsettled = false;

  /** @param {string} title @param {string} action @param {Given} given */
  constructor(title, action, given) {
    const { seen, reopens } = desk();
    this.reopens = action === "extend" && !given.seat && reopens;
    this.action = action;
    this.title = dotted(given.seat ?? (ABOUT_TIME.includes(action) && word("everyone")), title);
    /** @type {Given} */
    this.order = {
      ...given,
      id: crypto.randomUUID(),
      seen: `${Math.max(seen, seenByReply)}`,
      reopen: this.reopens ? "yes" : "",
    };
    this.fields = fieldsOf(action, given);
    this.go = mainButton(this.reopens ? word("reopen") : title, this.reopens ? "caution" : KINDS[action]);
  }

  get isOpen() {
    return this.dialog.open && this.go.isConnected;
  }

  open() {
    const { dialog, fields, inputs } = this;
    const labelled = fields.map(([, label, control]) =>
      control.type === "checkbox" ? element("label", [control, word(label)]) : field(word(label), control),
    );
    fill(inputs, labelled);
    // Only a field that must be filled in brings up a phone's keyboard.
    const [, , first] = fields.find(([, , control]) => control.required && !control.value) ?? [];
    if (first) first.autofocus = true;
    this.hurry.hidden = true;
    const buttons = row([this.leave, this.hurry, this.go]);
    const parts = [...this.explanation(), inputs, this.warning, buttons, this.outcome];
    showDialog(dialog, this.title, [form(parts, () => this.press())]);
    dialog.addEventListener("close", () => this.callOff(), { once: true });
  }

  /** What the order will do, and what its sender should know first. */
  explanation() {
    const { action, order } = this;
    const soFar = order.seat ? roster.value.people?.[order.seat]?.given : desk().given;
    const given = ABOUT_TIME.includes(action) ? (soFar ?? 0) : 0;
    const earlier = latestOrders().filter(({ total, seat }) => total !== undefined && seat === order.seat);
    /** @param {string} text */
    const warn = (text) => element("p", [text], { className: "note warn" });
    return [
      this.reopens ? warn(word("sure reopen")) : element("p", [word(`sure ${action}`)]),
      action === "prepare" && desk().next?.resets && warn(word("sure reset")),
      ["prepare", "start"].includes(action) && checklist(order.round ?? ""),
      given > 0 && element("h3", [word("given so far", { minutes: minutesIn(given) })]),
      given > 0 && orderList(earlier.slice(0, 3)),
    ];
  }

  press() {
    return attempt(this.go, this.outcome, async () => {
      Object.assign(this.order, valuesOf(this.fields));
      const wasUnsettled = this.isUnsettled;
      this.inputs.disabled = true; // What is shown must be what is on its way.
      try {
        await this.send();
      } catch (error) {
        // A refusal says nothing of an earlier try that is still on its way.
        if (error instanceof Refusal) this.isUnsettled = wasUnsettled;
        else this.awaitNews();
        if (!this.isOpen) return this.tellOfFailure(/** @type {Error} */ (error));
        const missed = outdated(error);
        if (missed) this.reconsider(missed);
        else throw error;
      } finally {
        [this.inputs.disabled, this.hurry.hidden] = [false, true];
      }
    });
  }

  /** Give the order, again and again while the gate says that it is waiting for seats. */
  async send() {
    this.isUnsettled = true;
    if (BEYOND_RECALL.includes(this.action)) this.leave.textContent = word("close");
    this.outcome.textContent = word(this.action === "prepare" ? "preparing" : "sending");
    do {
      /** @type {Obeyed | null} */
      const result = await insist(this.action, this.order, () => this.isOpen);
      if (!result?.waiting) return this.succeed(result);
      [this.outcome.textContent, this.hurry.hidden] = [word("awaiting seats"), false];
      await sleep(1000);
    } while (this.isOpen);
  }

  /** @param {Obeyed | null} result */
  succeed(result) {
    this.isUnsettled = false;
    if (result?.seen === Number(this.order.seen) + 1) seenByReply = result.seen;
    if (!this.isOpen && !BEYOND_RECALL.includes(this.action)) return; // `callOff` tells of it.
    if (result?.password) return this.showPassword(result.password);
    if (this.isOpen) this.dialog.close();
    settle();
    if (result?.order) confirmReceipt(result.order, result.deadline);
    else acknowledge(`${word("stock done")} ${this.title}`);
  }

  /** @param {string} password */
  showPassword(password) {
    const shown = element("p", [password], { className: "password", tabIndex: -1 });
    const close = button(word("password noted"), () => this.dialog.close(), "main");
    showDialog(this.dialog, this.title, [element("p", [word("pass it on", this.order)]), shown, row([close])]);
    shown.focus();
  }

  /** Show what the sender had missed. The next press says that they have seen it. @param {Outdated} missed */
  reconsider({ outdated, error, orders, seen }) {
    if (outdated === "no tasks") this.order.noTasks = "yes";
    else if (outdated === "reopens") this.order.reopen = "yes";
    else Object.assign(this.order, { seen: `${seen}`, again: "yes" });
    if (outdated === "differs") [this.order.id, this.isUnsettled] = [crypto.randomUUID(), false];
    fill(this.warning, [element("b", [error]), orders && orderList(orders)]);
    const label = { "no tasks": "start without tasks", reopens: "reopen" }[outdated] ?? "give as well";
    Object.assign(this.go, { textContent: word(label), className: "risky" });
    Object.assign(this.leave, { className: "main", textContent: word(orders ? "leave it" : "cancel") });
    this.warning.hidden = false;
    this.warning.focus();
    settle();
  }

  /** With no reply, the list of orders may still show that this one stands. The gate then says what stands. */
  async awaitNews() {
    const { id = "" } = this.order;
    while (this.isOpen && this.isUnsettled) {
      await sleep(500);
      if (this.isOpen && this.isUnsettled && latestOrders().some((each) => each.id.endsWith(id))) return this.press();
    }
  }

  /** @param {Error} error */
  tellOfFailure(error) {
    if (BEYOND_RECALL.includes(this.action)) acknowledge(`${this.title}: ${error.message}`, "warn");
  }

  /** The dialog has been left. Make sure that an unsettled order never takes effect, or say that it has. */
  async callOff() {
    if (!this.isUnsettled || BEYOND_RECALL.includes(this.action)) return;
    try {
      /** @type {{ order: Order | null }} */
      const { order } = await insist("cancel", { id: this.order.id });
      if (order) warnOf(order);
      else acknowledge(`${this.title}: ${word("called off")}`, "news");
    } catch {
      acknowledge(`${this.title}: ${word("not called off")}`, "warn");
    }
  }
}
