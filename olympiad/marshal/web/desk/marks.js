// The dialog in which the jury sees what is behind one score, and rules on it.

import { attempt, outcomeLine } from "../shared/asking.js";
import { button, dialogPart, element, field, fill, form, mainButton, row } from "../shared/dom.js";
import { dotted, timeOfDay, verdictOf, word } from "../shared/words.js";
import { act } from "./orders.js";

/** @param {number} number */
export const short = (number) => Number(number.toPrecision(6));

/**
 * @param {string} round
 * @param {Whose} whose The gate is told the home, which stays theirs when someone else gets the seat.
 * @param {() => unknown} changed Called after each ruling.
 */
export async function inspect(round, { seat, home, task }, changed) {
  const whose = { round, seat: home, task };
  const [dialog, list, outcome] = [dialogPart("marks"), element("div"), outcomeLine()];
  const score = element("input", [], { required: true });
  const reason = element("input", [], { maxLength: 500, required: true });
  /** @type {string | undefined} A score that looks like a slip is only given when it is sent a second time. */
  let doubted;

  /** @param {string} action @param {Given} given */
  const send = (action, given) =>
    reason.reportValidity() &&
    attempt(dialog, outcome, async () => {
      /** @type {{ doubted: string | null } | null} */
      const told = await act(action, { ...whose, ...given, reason: reason.value });
      doubted = told?.doubted ? given.score : undefined;
      if (told?.doubted) throw new Error(`${told.doubted} ${word("overrule again")}`);
      changed();
      await load();
      return word("stock done");
    });

  async function load() {
    /** @type {Inspection} */
    const { attempts, verdict, points, detail, overruled, counted } = await act("inspect", whose);
    const hasFrozen = attempts.some((each) => !each.number);
    fill(list, [
      points !== null && element("p", [word("worth", { points })]),
      overruled &&
        ruling(`${word("flag overruled")}: ${overruled.score}`, overruled, () =>
          send("overrule", { score: "withdrawn" }),
        ),
      counted && ruling(word("flag jury's choice"), counted, () => send("count", { number: "withdrawn" })),
      ...attempts.toReversed().map((each) => card(each, (action) => send(action, { number: `${each.number}` }))),
      !attempts.length && element("p", [word(`verdict ${verdict}`), detail && `: ${detail}`]),
      !hasFrozen && element("p", [button(word("count frozen"), () => send("count", { number: "0" }))]),
    ]);
  }

  const buttons = row([mainButton(word("overrule")), button(word("close"), () => dialog.close())]);
  const overrule = () => send("overrule", { score: score.value, sure: score.value === doubted ? "yes" : "" });
  const overruling = form([field(word("reason"), reason), field(word("raw score"), score), outcome, buttons], overrule);
  dialog.replaceChildren(element("h2", [`${seat}: ${round}/${task}`]), list, overruling);
  dialog.showModal();
  await attempt(list, outcome, load);
}

/** @param {string} heading @param {Ruling} ruled @param {() => unknown} undo */
function ruling(heading, { by, reason }, undo) {
  return element("p", [element("b", [`${heading}. `]), `${by}: ${reason} `, button(word("withdraw"), undo)]);
}

/** @param {InspectedHandIn} made @param {(action: string) => unknown} send */
function card(made, send) {
  const { number, at, sha256, counts, live, final, worker, seconds, limit, detail, log } = made;
  const name = number ? word("number", made) : word("flag frozen home");
  const heading = dotted(name, timeOfDay(at, "medium"), sha256.slice(0, 8), counts && word("counts"));
  const scores =
    final !== null && word("both scores", { live: live === null ? "-" : short(live), final: short(final) });
  return element("article", [
    element("p", [element("b", [heading])]),
    element("p", [dotted(verdictOf(made), scores, worker, seconds !== null && word("took", { seconds, limit }))]),
    detail && element("pre", [detail]),
    log && element("details", [element("summary", [word("log")]), element("pre", [log])]),
    row([button(word("rerun"), () => send("rerun")), !counts && button(word("count this"), () => send("count"))]),
  ]);
}
