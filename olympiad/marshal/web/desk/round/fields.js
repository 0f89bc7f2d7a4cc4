// What each order looks like, and what its dialog asks for.

import { element, option } from "../../shared/dom.js";
import { desk, roster } from "../copies.js";

const NEED_A_REASON = ["suspend", "disqualify", "reinstate"];

/** @type {Record<string, string>} The kind of button of each action that is not a plain one. */
export const KINDS = {
  prepare: "main",
  start: "go",
  resume: "go",
  "seat resume": "go",
  pause: "caution",
  suspend: "caution",
  restart: "risky",
  reissue: "risky",
  end: "danger",
  disqualify: "grave",
};

/** @typedef {[name: string, label: string, control: HTMLInputElement | HTMLSelectElement]} Field */

/** No field has a `maxLength`, which would cut a paste short. @param {Partial<HTMLInputElement>} [properties] */
const input = (properties) => element("input", [], { required: true, autocomplete: "off", ...properties });
const checkbox = () => element("input", [], { type: "checkbox" });
/** It is not of the type "number", which refuses a decimal comma. @returns {Field} */
const minutes = (value = "") => ["minutes", "minutes", input({ inputMode: "decimal", value })];

/** @param {string} action @param {Given} given @returns {Field[]} */
export const fieldsOf = (action, given) => [
  ...ownFields(action, given),
  ["reason", "reason", input({ required: NEED_A_REASON.includes(action) })],
];

/** @param {string} action @param {Given} given @returns {Field[]} */
function ownFields(action, given) {
  switch (action) {
    case "extend":
    case "shorten":
      return given.minutes ? [] : [minutes()]; // A grant's button names its minutes.
    case "review": {
      const rounds = desk().rounds.map((name) => option(name));
      return [["round", "round", element("select", rounds.toReversed())], minutes("60")];
    }
    case "suspend":
      return [["stopClock", "stop its clock", checkbox()]];
    case "end":
      return desk().stopped.length ? [["discardTime", "discard time", checkbox()]] : [];
    case "move": {
      /** @type {Field[]} */
      const address = roster.value.people?.[given.seat ?? ""]?.ip ? [["ip", "new address", input()]] : [];
      return [["location", "new location", input()], ...address];
    }
    default:
      return [];
  }
}

/** @param {Field[]} fields @returns {Given} */
export const valuesOf = (fields) =>
  Object.fromEntries(fields.map(([name, , it]) => [name, it.matches("[type=checkbox]:not(:checked)") ? "" : it.value]));
