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
  const { round, rounds, tasks, rows, verdicts, holdup, running, faults, isGrading } = told;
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
  const opener = ({ seat, task }, text, className) => button(text, () => inspect({ round, seat, task }), className);
  const named = (each, what) => `${each.seat} ${each.task} ${word("number", each)}: ${what}`;
  redraw(part("grading-queue"), [verdicts, holdup, running, faults], () => [
    element("p", [Object.entries(verdicts).map(([verdict, count]) => `${word(`verdict ${verdict}`)}: ${count}`).join(" · ")]),
    holdup && element("p", [holdup], { className: "failed" }),
    element("div", [
      ...faults.map((each) => opener(each, named(each, word("verdict fault")), "down")),
      ...running.map((each) => opener(each, named(each, each.worker), "working")),
    ], { className: "row" }),
  ]);
  const cell = (seat, [verdict, raw, points, flags], place) =>
    element("td", [
      opener({ seat, task: tasks[place] }, raw === null ? word(`verdict ${verdict}`) : points === raw ? points : `${points} (${short(raw)})`),
      element("small", [flags.map((flag) => word(`flag ${flag}`)).join(", ")]),
    ]);
  redraw(part("standings"), [round, tasks, rows], () => [
    element("tr", [word("rank"), word("seat"), ...tasks, word("total")].map((text) => element("th", [text]))),
    ...rows.map(({ rank, seat, marks, total }) =>
      element("tr", [element("td", [rank ?? word("seat disqualified")]), element("th", [seat], { title: clock.said.people[seat]?.details ?? "" }), ...marks.map((mark, place) => cell(seat, mark, place)), element("td", [total])]),
    ),
  ]);
}

const short = (number) => Number(number.toPrecision(6));

async function inspect(whose) {
  const [dialog, list, outcome] = [part("marks"), element("div"), outcomeLine()];
  const [score, reason] = [element("input", [], { inputMode: "decimal", required: true }), element("input", [], { maxLength: 500, required: true })];
  const load = async () => {
    const { attempts, overruled } = await act("inspect", whose);
    const withdraw = button(word("withdraw"), () => send("overrule", { score: "withdrawn" }));
    list.replaceChildren(
      overruled ? element("p", [element("b", [`${word("flag overruled")}: ${overruled.score}. `]), `${overruled.by}: ${overruled.reason} `, withdraw]) : "",
      ...attempts.toReversed().map((each) => card(each, () => send("rerun", { number: `${each.number}` }))),
      attempts.length ? "" : word("verdict nothing"),
    );
  };
  const send = (action, given) =>
    reason.reportValidity() &&
    attempt(dialog, outcome, async () => {
      await act(action, { ...whose, ...given, reason: reason.value });
      askAt = 0;
      await load();
      return word("stock done");
    });
  const buttons = [element("button", [word("overrule")], { className: "main" }), button(word("close"), () => dialog.close())];
  const form = element("form", [field(word("reason"), reason), field(word("raw score"), score), outcome, element("div", buttons, { className: "row" })]);
  form.onsubmit = (event) => (event.preventDefault(), send("overrule", { score: score.value }));
  dialog.replaceChildren(element("h2", [`${whose.seat}: ${whose.task}`]), list, form);
  dialog.showModal();
  await attempt(list, outcome, load);
}

function card(made, rerun) {
  const { number, at, sha256, counts, live, final, worker, seconds, limit, detail, log } = made;
  const heading = [number ? word("number", made) : word("flag frozen home"), timeOfDay(at, "medium"), sha256.slice(0, 8), counts && word("counts")];
  const facts = [verdictOf(made), final !== null && word("both scores", { live: live === null ? "-" : short(live), final: short(final) }), worker, seconds !== null && word("took", { seconds, limit })];
  return element("article", [
    element("p", [element("b", [heading.filter(Boolean).join(" · ")])]),
    element("p", [facts.filter(Boolean).join(" · ")]),
    detail && element("pre", [detail]),
    log && element("details", [element("summary", [word("log")]), element("pre", [log])]),
    button(word("rerun"), rerun),
  ]);
}
