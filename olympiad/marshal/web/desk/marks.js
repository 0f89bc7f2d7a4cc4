// The dialog in which the jury sees what is behind one score, and rules on it.

import { attempt, outcomeLine } from "../shared/asking.js";
import { button, dialogPart, element, field, fill, form, mainButton, option, paragraphs, row } from "../shared/dom.js";
import { dotted, partOf, timeOfDay, verdictOf, word } from "../shared/words.js";
import { act } from "./orders.js";

/** @param {number} number */
export const short = (number) => Number(number.toPrecision(6));

/** @param {PartScore} given */
const partLine = ([name, raw, points, most, invalid]) =>
  partOf({ name, score: raw === null ? null : short(raw), points, most, invalid });

/**
 * @param {string} round
 * @param {Whose} whose The gate is told the home, which stays theirs when someone else gets the seat.
 * @param {() => unknown} changed Called after each ruling.
 */
export async function inspect(round, { seat, home, task }, changed) {
  const whose = { round, seat: home, task };
  const [dialog, list, outcome] = [dialogPart("marks"), element("div"), outcomeLine()];
  const score = element("input", [], { required: true });
  const [which, chooser] = [element("select"), element("div")];
  const reason = element("input", [], { maxLength: 500, required: true });
  /** @type {string | undefined} A score that looks like a slip is only given when it is sent a second time. */
  let doubted;

  /** @param {string} action @param {Given} given */
  const send = (action, given) =>
    reason.reportValidity() &&
    attempt(dialog, outcome, async () => {
      /** @type {{ doubted: string | null } | null} */
      const told = await act(action, { ...whose, ...given, reason: reason.value });
      doubted = told?.doubted ? `${given.part}/${given.score}` : undefined;
      if (told?.doubted) throw new Error(`${told.doubted} ${word("overrule again")}`);
      changed();
      await load();
      return word("stock done");
    });

  async function load() {
    /** @type {Inspection} */
    const told = await act("inspect", whose);
    const { attempts, verdict, points, detail, overruled, counted, parts } = told;
    if (parts.length && !which.length) {
      which.append(...parts.map(([name]) => option(name)), option("", word("whole task")));
      chooser.append(field(word("score of"), which));
    }
    const hasFrozen = attempts.some((each) => !each.number);
    fill(list, [
      points !== null && element("p", [word("worth", { points })]),
      ...paragraphs(parts.map(partLine)),
      ...Object.entries(told.overruledParts).map(([part, ruled]) =>
        ruling(`${word("flag overruled")}: ${part} ${ruled.score}`, ruled, () =>
          send("overrule", { part, score: "withdrawn" }),
        ),
      ),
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
  const isSure = () => `${which.value}/${score.value}` === doubted;
  const overrule = () => send("overrule", { part: which.value, score: score.value, sure: isSure() ? "yes" : "" });
  const overruling = form(
    [field(word("reason"), reason), chooser, field(word("raw score"), score), outcome, buttons],
    overrule,
  );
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
  const shown = { live: live === null ? "-" : short(live), final: final === null ? "-" : short(final) };
  const scores = (live ?? final) !== null && word(final === null ? "live only" : "both scores", shown);
  const where = dotted(
    made.dataSet !== "hidden" && word(`set ${made.dataSet}`),
    worker,
    made.onExtra && word("extra slice"),
  );
  /** @param {string} name @param {PartScore[]} parts */
  const partsLine = (name, parts) => parts.length > 0 && `${word(name)}: ${dotted(...parts.map(partLine))}`;
  return element("article", [
    element("p", [element("b", [heading])]),
    element("p", [dotted(verdictOf(made), scores, where, seconds !== null && word("took", { seconds, limit }))]),
    ...paragraphs([partsLine("live parts", made.liveParts), partsLine("final parts", made.finalParts)]),
    detail && element("pre", [detail]),
    log && element("details", [element("summary", [word("log")]), element("pre", [log])]),
    row([button(word("rerun"), () => send("rerun")), !counts && button(word("count this"), () => send("count"))]),
  ]);
}
