// The jury's part of the desk: the queue of hand-ins, the standings, and what is behind each score.

import { clock, part } from "./clock.js";
import { act, confirmed } from "./desk_orders.js";
import { attempt, button, choice, element, field, outcomeLine, redraw, timeOfDay, verdictOf, word } from "./dom.js";

const SECONDS_APART = 3;
let askAt = 0;
let chosenRound = "";

export async function followGrading() {
  if (!clock.said.may.includes("standings") || performance.now() < askAt) return;
  askAt = Infinity;
  try {
    draw(await act("standings", { round: chosenRound }));
  } catch {
    // The steward is away, which the desk says at its top.
  } finally {
    askAt = performance.now() + SECONDS_APART * 900;
  }
}

function draw(told) {
  const { round, rounds, tasks, isScaled, rows, verdicts, holdup, running, faults, notTaken, isGrading } = told;
  if ((part("grading").hidden = !rounds.length)) return;
  const { may, isRunning } = clock.said;
  const order = isGrading ? "stop grading" : !(isRunning && round === clock.said.round) && "grade";
  redraw(part("grading-orders"), [round, rounds, order], () => {
    const which = choice(rounds.map((name) => [name, name]), { ariaLabel: word("round") });
    which.value = round;
    which.onchange = () => ([chosenRound, askAt] = [which.value, 0]);
    const title = order && word(`do ${order}`, { round });
    return [rounds.length > 1 && which, may.includes(order) && button(title, () => confirmed(title, order, { round }))];
  });
  const opener = ({ seat, home, task }, text, className) => button(text, () => inspect(seat, { round, seat: home, task }), className);
  const named = (each, what) => `${each.seat} ${each.task} ${word("number", each)}: ${what}`;
  redraw(part("grading-queue"), [round, verdicts, holdup, running, faults, notTaken], () => [
    element("p", [Object.entries(verdicts).map(([verdict, count]) => `${word(`verdict ${verdict}`)}: ${count}`).join(" · ")]),
    holdup && element("p", [holdup], { className: "failed" }),
    element("div", [
      ...faults.map((each) => opener(each, named(each, word("verdict fault")), "down")),
      ...notTaken.map((each) => opener(each, `${each.seat} ${each.task}: ${word(`verdict ${each.found}`)}`, "down")),
      ...running.map((each) => opener(each, named(each, each.worker), "working")),
    ], { className: "row" }),
  ]);
  const cell = ({ seat, home }, [verdict, raw, points, flags], place) =>
    element("td", [
      opener({ seat, home, task: tasks[place] }, raw === null ? word(`verdict ${verdict}`) : points === null || !isScaled[place] ? short(raw) : `${points} (${short(raw)})`),
      element("small", [flags.map((flag) => word(`flag ${flag}`)).join(", ")]),
    ]);
  redraw(part("standings"), [round, tasks, rows], () => [
    element("tr", [word("rank"), word("seat"), ...tasks, ...(tasks.length > 1 ? [word("total")] : [])].map((text) => element("th", [text]))),
    ...rows.map((row) =>
      element("tr", [
        element("td", [row.unranked ? word(row.unranked === "absent" ? "verdict absent" : "seat disqualified") : row.rank]),
        element("th", [row.seat], { title: row.details }),
        ...row.marks.map((mark, place) => cell(row, mark, place)),
        tasks.length > 1 && element("td", [row.total]),
      ]),
    ),
  ]);
}

const short = (number) => Number(number.toPrecision(6));

// `whose` names the entrant by their home, which stays theirs when someone else gets the seat.
async function inspect(seat, whose) {
  const [dialog, list, outcome] = [part("marks"), element("div"), outcomeLine()];
  const [score, reason] = [element("input", [], { required: true }), element("input", [], { maxLength: 500, required: true })];
  const ruling = (heading, { by, reason }, undo) => element("p", [element("b", [`${heading}. `]), `${by}: ${reason} `, button(word("withdraw"), undo)]);
  const load = async () => {
    const { attempts, verdict, points, detail, overruled, counted } = await act("inspect", whose);
    const hasFrozen = attempts.some((each) => !each.number);
    const parts = [
      points !== null && element("p", [word("worth", { points })]),
      overruled && ruling(`${word("flag overruled")}: ${overruled.score}`, overruled, () => send("overrule", { score: "withdrawn" })),
      counted && ruling(word("flag jury's choice"), counted, () => send("count", { number: "withdrawn" })),
      ...attempts.toReversed().map((each) => card(each, (action) => send(action, { number: `${each.number}` }))),
      !attempts.length && element("p", [word(`verdict ${verdict}`), detail && `: ${detail}`]),
      !hasFrozen && element("p", [button(word("count frozen"), () => send("count", { number: "0" }))]),
    ];
    list.replaceChildren(...parts.filter(Boolean));
  };
  let doubted = null; // A score that looks like a slip is given when it is sent a second time.
  const send = (action, given) =>
    reason.reportValidity() &&
    attempt(dialog, outcome, async () => {
      const told = await act(action, { ...whose, ...given, reason: reason.value });
      doubted = told.doubted ? given.score : null;
      if (told.doubted) throw new Error(`${told.doubted} ${word("overrule again")}`);
      askAt = 0;
      await load();
      return word("stock done");
    });
  const buttons = [element("button", [word("overrule")], { className: "main" }), button(word("close"), () => dialog.close())];
  const form = element("form", [field(word("reason"), reason), field(word("raw score"), score), outcome, element("div", buttons, { className: "row" })]);
  form.onsubmit = (event) => (event.preventDefault(), send("overrule", { score: score.value, sure: score.value === doubted ? "yes" : "" }));
  dialog.replaceChildren(element("h2", [`${seat}: ${whose.round}/${whose.task}`]), list, form);
  dialog.showModal();
  await attempt(list, outcome, load);
}

function card(made, send) {
  const { number, at, sha256, counts, live, final, worker, seconds, limit, detail, log } = made;
  const heading = [number ? word("number", made) : word("flag frozen home"), timeOfDay(at, "medium"), sha256.slice(0, 8), counts && word("counts")];
  const facts = [verdictOf(made), final !== null && word("both scores", { live: live === null ? "-" : short(live), final: short(final) }), worker, seconds !== null && word("took", { seconds, limit })];
  return element("article", [
    element("p", [element("b", [heading.filter(Boolean).join(" · ")])]),
    element("p", [facts.filter(Boolean).join(" · ")]),
    detail && element("pre", [detail]),
    log && element("details", [element("summary", [word("log")]), element("pre", [log])]),
    element("div", [button(word("rerun"), () => send("rerun")), !counts && button(word("count this"), () => send("count"))], { className: "row" }),
  ]);
}
