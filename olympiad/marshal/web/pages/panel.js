// The contestant's panel, beside JupyterLab or the waiting page: announcements, questions and calls.

import { setBanners, strip } from "./banners.js";
import { clock } from "./clock.js";
import { ask, attempt, button, choice, element, field, outcomeLine, redraw, timeOfDay, word } from "./dom.js";
import { followHandIns, handIns } from "./hand_ins.js";

const WARNING_MINUTES = [1, 5, 30];
const CALLS = ["fault", "toilet", "water"];

export const panel = element("aside", [], { id: "olympiad-panel" });
export const floor = element("div", [strip, panel], { id: "olympiad-floor" });

const [announcements, questions, calls] = [1, 2, 3].map(() => element("div"));
const about = choice([]);
let version, isBuilt;

export function section(name, children, open = false) {
  return element("details", [element("summary", [word(name)]), ...children], { open, id: `olympiad-${name}` });
}

// To be called whenever the gate has been heard. `more` gives the sections before and after these.
export async function followBoard(more = () => [[], []]) {
  if (!isBuilt) build(...more());
  handIns.parentNode.hidden = !followHandIns();
  if (version === clock.said.board) return;
  const wanted = (version = clock.said.board);
  try {
    draw(await ask("messages", null, 5));
  } catch {
    if (version === wanted) version = undefined;
  }
}

export function offerTasks(names) {
  redraw(about, names, () => [...choice([["", word("general")], ...names.map((n) => [n, n])]).children]);
}

export function warnOfTime() {
  const left = clock.phase === "running" ? clock.secondsLeft : Infinity;
  const minutes = WARNING_MINUTES.find((each) => left <= each * 60 && left > each * 60 - 30);
  setBanners("time", minutes ? [{ kind: "warning", text: word("minutes left", { minutes }) }] : []);
}

function build(before, after) {
  isBuilt = true;
  panel.ariaLabel = word("panel");
  offerTasks([]);
  panel.append(
    ...before,
    section("announcements", [announcements], true),
    section("ask", [questionForm(), questions]),
    section("call", [...callButtons(), calls]),
    section("hand-ins", [handIns], true),
    ...after,
  );
}

function questionForm() {
  const [text, outcome] = [element("textarea", [], { rows: 4, maxLength: 1000, required: true }), outcomeLine()];
  const send = element("button", [word("send")], { className: "main" });
  const form = element("form", [field(word("about"), about), field(word("question"), text), send, outcome]);
  form.onsubmit = (event) => {
    event.preventDefault();
    attempt(form, outcome, async () => {
      draw(await ask("messages", { text: text.value, task: about.value }, 15));
      text.value = "";
    });
  };
  return form;
}

function callButtons() {
  const [row, outcome] = [element("div", [], { className: "row" }), outcomeLine()];
  const call = (why) => attempt(row, outcome, async () => draw(await ask("messages", { call: why }, 15)));
  row.append(...CALLS.map((why) => button(word(`call ${why}`), () => call(why))));
  return [row, outcome];
}

function draw(board) {
  const told = board.announcements.toReversed();
  const of = (kind) => board.tickets.filter((each) => each.kind === kind).toReversed();
  const waiting = of("call").filter((each) => !each.answers.length);
  const note = (at, ...lines) => element("article", [element("time", [timeOfDay(at)]), ...lines.filter(Boolean).map((line) => element("p", [line]))]);
  redraw(announcements, told, () => told.length ? told.map((each) => note(each.at, textOf(each))) : [word("none yet")]);
  redraw(questions, of("question"), () =>
    of("question").map(({ at, text, answers }) =>
      note(at, text, ...(answers.length ? answers.map((one) => element("b", [textOf(one)])) : [element("i", [word("no answer yet")])])),
    ),
  );
  redraw(calls, waiting, () => waiting.map(({ at, why, claimed }) => note(at, `${word(`call ${why}`)}. ${word(claimed ? "coming" : "called")}`)));

  const news = told.map((each) => ({ ...each, title: word(each.personal ? "for you" : "announcement") }));
  for (const { text: question, answers } of board.tickets) {
    news.push(...answers.filter((one) => one.stock !== "done").map((one) => ({ ...one, question, title: word("for you") })));
  }
  news.sort((a, b) => b.at - a.at);
  setBanners("board", news.map((each) => ({ id: each.id, kind: "news", title: each.title, text: textOf(each) })));
}

function textOf({ text, stock, question, task }) {
  const said = stock ? word(`stock ${stock}`) : text;
  return question ? `${word("question")}${task ? ` (${task})` : ""}: ${question}\n${word("answer")}: ${said}` : said;
}
