// Asking a member of staff whether they are sure of an action, and then carrying it out.

import { ask, attempt, outcomeLine, Refusal } from "../shared/asking.js";
import { sleep } from "../shared/clock.js";
import { button, dialogPart, element, field, form, mainButton, option, paragraphs, row } from "../shared/dom.js";
import { word } from "../shared/words.js";
import { desk, roster } from "./copies.js";

const LONGEST_SECONDS = 15 * 60;
const NEED_A_REASON = ["suspend", "disqualify", "reinstate"];

/** @typedef {[name: string, label: string, control: HTMLInputElement | HTMLSelectElement]} Field */

/** What an action asks for besides its reason. @param {string} action @param {Given} given @returns {Field[]} */
function fieldsOf(action, given) {
  /** @param {Partial<HTMLInputElement>} [properties] */
  const input = (properties) => element("input", [], { required: true, ...properties });
  const checkbox = () => element("input", [], { type: "checkbox" });
  /** @param {string} min @returns {Field} */
  const minutes = (min, value = "") => ["minutes", "minutes", input({ type: "number", min, max: "1440", value })];
  switch (action) {
    case "extend":
    case "shorten":
      return [minutes("1", given.minutes)];
    case "review": {
      const rounds = desk().rounds.map((name) => option(name));
      return [["round", "round", element("select", rounds.toReversed())], minutes("0", "60")];
    }
    case "suspend":
      return [["stopClock", "stop its clock", checkbox()]];
    case "end":
      return desk().stopped.length ? [["discardTime", "discard time", checkbox()]] : [];
    case "move": {
      /** @type {Field[]} */
      const address = roster.value.people?.[given.seat ?? ""]?.ip ? [["ip", "new address", input()]] : [];
      return [["location", "new location", input({ maxLength: 60 })], ...address];
    }
    default:
      return [];
  }
}

/** @template T @param {string} action @param {Given} given @returns {Promise<T>} */
export const act = async (action, given) => (await ask("desk", { action, ...given }, LONGEST_SECONDS)).result;

/** Open the dialog that confirms an action. @param {string} title @param {string} action @param {Given} given */
export function confirmed(title, action, given) {
  /** @type {Given} The id stays while this dialog is open, so that a second press gives no second order. */
  const order = { ...given, id: crypto.randomUUID() };
  const [dialog, outcome] = [dialogPart("sure"), outcomeLine()];
  const reason = element("input", [], { maxLength: 500, required: NEED_A_REASON.includes(action) });
  /** @type {Field[]} */
  const fields = [...fieldsOf(action, given), ["reason", "reason", reason]];
  const [go, leave] = [mainButton(title), button(word("cancel"), () => dialog.close())];
  const hurry = button(word("regardless"), () => Object.assign(order, { regardless: "yes" }));
  hurry.hidden = true;

  /** Give the order, again and again while the gate says that it is waiting for seats. */
  async function carryOut() {
    for (const [name, , control] of fields) {
      order[name] = control.matches("[type=checkbox]:not(:checked)") ? "" : control.value;
    }
    do {
      /** @type {{ waiting?: boolean, password?: string } | null} */
      const result = await act(action, order).catch((error) => {
        throw error instanceof Refusal || action === "restart" ? error : new Error(word("in doubt"));
      });
      if (result?.password) {
        [go.hidden, leave.textContent] = [true, word("close")];
        return word("new password", { ...given, ...result });
      }
      if (!result?.waiting) break;
      [outcome.textContent, hurry.hidden] = [word("awaiting seats"), false];
      await sleep(1000);
    } while (dialog.open && go.isConnected);
    if (go.isConnected) dialog.close();
  }

  const parts = [
    element("h2", [given.seat ? `${given.seat}: ${title}` : title]),
    ...paragraphs([word(`sure ${action}`), given.reset && word("sure reset")]),
    ...fields.map(([, label, control]) => field(word(label), control)),
    outcome,
    row([go, hurry, leave]),
  ];
  dialog.replaceChildren(form(parts, () => attempt(go, outcome, carryOut)));
  dialog.showModal();
}
