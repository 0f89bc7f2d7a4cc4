// Asking a member of staff whether they are sure, and then carrying it out.

import { clock, part, sleep } from "./clock.js";
import { ask, attempt, button, choice, element, field, outcomeLine, word } from "./dom.js";

const LONGEST_SECONDS = 15 * 60;
const GRAVE = ["suspend", "disqualify", "reinstate"];

// What an action asks for besides its reason: each field's name, its label's word and its control.
function fieldsOf(action, given) {
  const input = (properties) => element("input", [], { required: true, ...properties });
  const minutes = (min, value) => ["minutes", "minutes", input({ type: "number", min, max: 1440, value })];
  switch (action) {
    case "extend":
    case "shorten":
      return [minutes(1, given.minutes ?? "")];
    case "review":
      return [["round", "round", choice(clock.said.rounds.toReversed().map((name) => [name, name]))], minutes(0, 60)];
    case "suspend":
      return [["stopClock", "stop its clock", input({ type: "checkbox", required: false })]];
    case "end":
      return clock.said.stopped.length ? [["discardTime", "discard time", input({ type: "checkbox", required: false })]] : [];
    case "move":
      return [["desk", "new desk", input({ maxLength: 60 })], ...(clock.said.people[given.seat]?.ip ? [["ip", "new address", input()]] : [])];
    default:
      return [];
  }
}

const valueOf = (control) => (control.type !== "checkbox" || control.checked ? control.value : "");

export const act = async (action, given) => (await ask("desk", { action, ...given }, LONGEST_SECONDS)).result;

export function confirmed(title, action, given, warnings = []) {
  // One id for as long as this dialog is open, so that a second press gives no second order.
  const order = { ...given, id: crypto.randomUUID() };
  const [dialog, outcome] = [part("sure"), outcomeLine()];
  const reason = element("input", [], { maxLength: 500, required: GRAVE.includes(action) });
  const fields = [...fieldsOf(action, given), ["reason", "reason", reason]];
  const [go, leave] = [element("button", [title], { className: "main" }), button(word("cancel"), () => dialog.close())];
  const hurry = Object.assign(button(word("regardless"), () => (order.regardless = "yes")), { hidden: true });
  const form = element("form", [
    element("h2", [given.seat ? `${given.seat}: ${title}` : title]),
    ...[`sure ${action}`, ...warnings].filter(Boolean).map((name) => element("p", [word(name)])),
    ...fields.map(([, label, control]) => field(word(label), control)),
    outcome,
    element("div", [go, hurry, leave], { className: "row" }),
  ]);

  async function carryOut() {
    for (const [name, , control] of fields) order[name] = valueOf(control);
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
