// What the chief should look at before a round starts. It keeps itself up to date while it is shown.

import { Refusal } from "../../shared/asking.js";
import { sleep } from "../../shared/clock.js";
import { element, redraw } from "../../shared/dom.js";
import { word } from "../../shared/words.js";
import { act } from "../acting.js";

const MOST_NAMED = 6;

/** @param {string[]} names */
const some = (names) => names.slice(0, MOST_NAMED).join(", ") + (names.length > MOST_NAMED ? ", …" : "");

/** @param {Checklist} list @returns {[mark: "good" | "warn" | "bad", text: string][]} */
function checksOf({ prepared, uncollected, tasks, closed, seats, down, absent }) {
  /** @param {string} name @param {string[]} missing @returns {["good" | "warn", string]} */
  const counted = (name, missing) => {
    const count = word(name, { count: seats - missing.length, seats });
    const isFew = missing.length > 0 && missing.length < seats;
    return [
      missing.length ? "warn" : "good",
      isFew ? `${count} ${word("check but", { seats: some(missing) })}` : count,
    ];
  };
  /** @type {ReturnType<typeof checksOf>} */
  const checks = [
    uncollected.length
      ? ["bad", word("check not collected", { rounds: uncollected.join(", ") })]
      : ["good", word("check collected")],
    prepared ? ["good", word("check prepared")] : ["warn", word("check not prepared")],
  ];
  if (!closed) checks.push(["bad", word("check not closed")]);
  if (!tasks || !down || !absent) return [...checks, ["warn", word("check unknown")]];
  checks.push(tasks.length ? ["good", word("check tasks", { tasks: some(tasks) })] : ["bad", word("check no tasks")]);
  checks.push(counted("check up", down));
  return prepared ? [...checks, counted("check logged in", absent)] : checks; // A reset logs everyone out.
}

/** @param {string} round */
export function checklist(round) {
  const list = element("ul", [element("li", [word("check reading")], { className: "quiet" })], {
    className: "checklist",
  });
  async function follow() {
    do {
      /** @type {ReturnType<typeof checksOf>} */
      const checks = await act("checklist", { round }).then(checksOf, (error) => [
        ["warn", error instanceof Refusal ? error.message : word("out of touch")],
      ]);
      redraw(list, checks, () => checks.map(([className, text]) => element("li", [text], { className })));
      await sleep(2000);
    } while (list.isConnected && !list.closest("dialog:not([open])"));
  }
  follow();
  return list;
}
