// The dialog in which the jury sees what is behind one score, and rules on it.

import { act } from "../desk/acting.js";
import { desk } from "../desk/copies.js";
import { attempt, outcomeLine } from "../shared/asking.js";
import { showDialog } from "../shared/dialog.js";
import {
  button,
  dialogPart,
  element,
  field,
  form,
  mainButton,
  option,
  paragraphs,
  redraw,
  row,
} from "../shared/dom.js";
import { dotted, verdictOf, word } from "../shared/words.js";
import { AppealCard } from "./appeals.js";
import { moment, partLine, scoreText, short } from "./figures.js";
import { mark } from "./marking.js";
import { decide, keepUp } from "./signing.js";

/** @param {Whose & { round: string }} whose @param {() => unknown} changed Called after each ruling. */
export const inspect = (whose, changed) => new Attempts(whose, changed).show();

class Attempts {
  #summary = element("div");
  #appeals = element("div");
  #list = element("div");
  #more = element("div");
  #outcome = outcomeLine();
  #reason = element("input", [], { required: true });
  #score = element("input", [], { required: true, autocomplete: "off" });
  #part = element("select");
  #partField = Object.assign(field(word("score of"), this.#part), { hidden: true });
  /** @type {Map<number, HTMLElement>} By number. A card is kept, so that a log that is open stays open. */
  #cards = new Map();
  /** @type {Map<string, AppealCard>} */
  #appealCards = new Map();
  /** @type {Case | undefined} */
  #told;
  /** @type {string | undefined} What the dialog showed when the juror began to write. */
  #seen;
  /** @type {string | undefined} A score that looks like a slip is only given when it is sent a second time. */
  #doubted;
  #turns = { asked: 0, shown: 0 };
  #title;
  #whose;
  #changed;

  /** @param {Whose & { round: string }} whose @param {() => unknown} changed */
  constructor({ round, seat, home, task }, changed) {
    // The gate is told the home, which stays theirs when someone else gets the seat.
    this.#whose = { round, seat: home, task };
    this.#title = `${seat}: ${round}/${task}`;
    this.#changed = changed;
  }

  async show() {
    const score = row([this.#partField, field(word("raw score"), this.#score), mainButton(word("overrule"), "risky")]);
    const ruling = form([field(word("reason"), this.#reason), score, this.#outcome], () => this.#overrule());
    ruling.addEventListener("input", () => {
      this.#seen ??= this.#told?.seen;
    });
    showDialog(dialogPart("marks"), this.#title, [this.#summary, this.#appeals, ruling, this.#list, this.#more]);
    await attempt(this.#summary, this.#outcome, () => this.#load());
    keepUp(this.#list, () => this.#load());
  }

  async #load() {
    const turn = ++this.#turns.asked;
    /** @type {Case | null} */
    const told = await act("inspect", { ...this.#whose, since: this.#told?.version ?? "" });
    if (!told || turn < this.#turns.shown) return; // A slow answer must not replace a later one.
    [this.#told, this.#turns.shown] = [told, turn];
    this.#draw(told);
  }

  #overrule() {
    const [part, score] = [this.#part.value, this.#score.value];
    return this.#rule("overrule", { part, score, sure: `${part}/${score}` === this.#doubted ? "yes" : "" });
  }

  /** @param {string} action @param {Given} given */
  async #rule(action, given) {
    if (!this.#told || !this.#reason.reportValidity()) return;
    this.#seen ??= this.#told.seen;
    const [reason, seen] = [this.#reason.value, this.#seen];
    await attempt(this.#list, this.#outcome, async () => {
      /** @type {{ doubt?: [string, object] } | null} */
      const told = await decide(action, { ...this.#whose, seen, ...given, reason }, async () => {
        await this.#load();
        this.#seen = this.#told?.seen;
      });
      this.#doubted = told?.doubt && `${given.part}/${given.score}`;
      if (told?.doubt) throw new Error(`${word(...told.doubt)} ${word("overrule again")}`);
      if (this.#reason.value === reason) this.#reason.value = "";
      if (this.#score.value === given.score) this.#score.value = "";
      this.#changed();
      await this.#load().catch(console.debug);
      this.#seen = undefined;
      return word("ruled", { by: desk().me });
    });
    this.#outcome.scrollIntoView({ block: "nearest" });
  }

  /** @param {Case} told */
  #draw(told) {
    const { attempts, parts, appeals, rulings, takesHandIns } = told;
    const names = parts.map(([name]) => name);
    this.#partField.hidden = !names.length;
    redraw(this.#part, names, () => [...names.map((name) => option(name)), option("", word("whole task"))]);
    redraw(this.#summary, { ...told, attempts: attempts.length, version: "" }, () => this.#standing(told));

    for (const appeal of appeals) {
      const card =
        this.#appealCards.get(appeal.id) ?? new AppealCard(appeal, () => Promise.all([this.#changed(), this.#load()]));
      if (!this.#appealCards.has(appeal.id)) this.#appeals.append(card.whole);
      this.#appealCards.set(appeal.id, card);
      card.draw(appeal);
    }
    const cards = attempts.toReversed().map((made) => {
      const card = this.#cards.get(made.number) ?? element("article");
      this.#cards.set(made.number, card);
      card.classList.toggle("counts", made.counts);
      redraw(card, made, () =>
        handIn(made, !told.script, (action) => this.#rule(action, { number: `${made.number}` })),
      );
      return card;
    });
    redraw(
      this.#list,
      attempts.map(({ number }) => number),
      () => cards,
    );

    const mayCountFrozen = takesHandIns && attempts.every((each) => each.number);
    const writeDown = () => this.#rule("appeal", { seen: `${appeals.length}` });
    redraw(this.#more, [rulings, mayCountFrozen, appeals.length], () => [
      row([
        mayCountFrozen && button(word("count frozen"), () => this.#rule("count", { number: "0" })),
        button(word("write down appeal"), writeDown),
      ]),
      rulings.length > 0 && element("h3", [word("rulings")]),
      element("ul", rulings.map(rulingLine), { className: "rulings" }),
    ]);
  }

  /** The points, and the rulings that they rest on. @param {Case} told */
  #standing({ attempts, verdict, points, detail, overruled, overruledParts, counted, parts, script }) {
    const worth = points !== null && element("b", [word("worth", { points })]);
    const { round, task } = this.#whose;
    /** @param {string} heading @param {Ruling} ruled @param {string} action @param {Given} given */
    const stands = (heading, { by, reason }, action, given) =>
      element(
        "p",
        [
          element("b", [`${heading}. `]),
          `${by}: ${reason} `,
          button(word("withdraw"), () => this.#rule(action, given)),
        ],
        { className: "note warn" },
      );
    const flag = word("flag overruled");
    return [
      row([
        worth,
        element("span", [word(`verdict ${verdict}`)], { className: "badge" }),
        script && button(word("read and mark"), () => mark({ round, task, script }, false, this.#changed), "main"),
      ]),
      ...paragraphs([!attempts.length && detail, ...parts.map(partLine)]),
      ...Object.entries(overruledParts).map(([part, ruled]) =>
        stands(`${flag}: ${part} ${ruled.score}`, ruled, "overrule", { part, score: "withdrawn" }),
      ),
      overruled && stands(`${flag}: ${overruled.score}`, overruled, "overrule", { score: "withdrawn" }),
      counted && stands(word("flag jury's choice"), counted, "count", { number: "withdrawn" }),
    ];
  }
}

/** @param {RulingLine} ruling */
function rulingLine({ at, by, reason, kind, what, part }) {
  const which = () => (what ? word("number", { number: what }) : word("flag frozen home"));
  const isAHandIn = typeof what === "number" && (kind === "count" || kind === "rerun");
  const said = word(`ruling ${kind}`, { what: dotted(part, isAHandIn ? which() : scoreText(what)) });
  return element("li", [element("time", [dotted(moment(at), by)], { className: "quiet" }), " ", dotted(said, reason)]);
}

/** @param {InspectedHandIn} made @param {boolean} isGraded @param {(action: string) => unknown} send */
function handIn(made, isGraded, send) {
  const { number, at, sha256, counts, live, final, worker, seconds, limit, detail, log } = made;
  const name = element("b", [number ? word("number", made) : word("flag frozen home")]);
  const receipt = element("span", [dotted(moment(at), sha256.slice(0, 8))], { className: "quiet" });
  const shown = { live: live === null ? "-" : short(live), final: final === null ? "-" : short(final) };
  const scores = (live ?? final) !== null && word(final === null ? "live only" : "both scores", shown);
  const where = dotted(
    made.dataSet !== "hidden" && word(`set ${made.dataSet}`),
    worker,
    made.onExtra && word("extra slice"),
  );
  /** @param {string} name @param {PartScore[]} parts */
  const partsLine = (name, parts) => parts.length > 0 && `${word(name)}: ${dotted(...parts.map(partLine))}`;
  return [
    row([name, counts && element("span", [word("counts")], { className: "badge good" }), receipt]),
    element("p", [dotted(verdictOf(made), scores, where, seconds !== null && word("took", { seconds, limit }))]),
    ...paragraphs([partsLine("live parts", made.liveParts), partsLine("final parts", made.finalParts)]),
    detail && element("pre", [detail], { tabIndex: 0 }),
    log && element("details", [element("summary", [word("log")]), element("pre", [log], { tabIndex: 0 })]),
    row([
      isGraded && button(word("rerun"), () => send("rerun")),
      !counts && button(word("count this"), () => send("count")),
    ]),
  ];
}
