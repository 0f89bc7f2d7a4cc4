// Asking a member of staff whether they are sure, and then carrying it out.

import { part, sleep } from "./clock.js";
import { ask, attempt, button, element, field, outcomeLine, word } from "./dom.js";

const LONGEST_SECONDS = 15 * 60;

export const act = async (action, given) => (await ask("desk", { action, ...given }, LONGEST_SECONDS)).result;

export function confirmed(title, action, given, warnings = []) {
  // One id for as long as this dialog is open, so that a second press gives no second order.
  const order = { ...given, id: crypto.randomUUID() };
  const [dialog, outcome] = [part("sure"), outcomeLine()];
  const reason = element("input", [], { maxLength: 500 });
  const minutes = action === "extend" && element("input", [], { type: "number", min: 1, max: 1440, required: true, value: given.minutes ?? "" });
  const [go, leave] = [element("button", [title], { className: "main" }), button(word("cancel"), () => dialog.close())];
  const hurry = Object.assign(button(word("regardless"), () => (order.regardless = "yes")), { hidden: true });
  const form = element("form", [
    element("h2", [given.seat ? `${given.seat}: ${title}` : title]),
    ...[`sure ${action}`, ...warnings].filter(Boolean).map((name) => element("p", [word(name)])),
    minutes && field(word("minutes"), minutes),
    field(word("reason"), reason),
    outcome,
    element("div", [go, hurry, leave], { className: "row" }),
  ]);

  async function carryOut() {
    Object.assign(order, { reason: reason.value, minutes: minutes ? minutes.value : "" });
    for (;;) {
      const result = await act(action, order).catch((error) => {
        throw error.isSure || action === "restart" ? error : new Error(word("in doubt"));
      });
      if (!result?.waiting) return result;
      [outcome.textContent, hurry.hidden] = [word("awaiting seats"), false];
      await sleep(1000);
      if (!dialog.open || !form.isConnected) return null;
    }
  }

  form.onsubmit = (event) => {
    event.preventDefault();
    attempt(go, outcome, async () => {
      const password = (await carryOut())?.password;
      if (!password) return form.isConnected ? dialog.close() : undefined;
      [go.hidden, leave.textContent] = [true, word("close")];
      return word("new password", { seat: given.seat, password });
    });
  };
  dialog.replaceChildren(form);
  dialog.showModal();
}
