// The contestant's panel, beside JupyterLab or the waiting page: announcements, questions and calls.

import { ask, attempt, outcomeLine } from "../shared/asking.js";
import { clock } from "../shared/clock.js";
import { button, element, field, fill, form, mainButton, option, paragraphs, redraw, row } from "../shared/dom.js";
import { timeOfDay, word } from "../shared/words.js";
import { setBanners, strip } from "./banners.js";
import { followHandIns, handIns } from "./hand_ins.js";

const WARNING_MINUTES = [1, 5, 30];
const CALLS = ["fault", "toilet", "water"];

export const panel = element("aside", [], { id: "olympiad-panel" });
export const floor = element("div", [strip, panel], { id: "olympiad-floor" });

const [announcements, questions, calls] = [1, 2, 3].map(() => element("div"));
const about = element("select");
/** @type {string | undefined} The version of the board that was last asked for. */
let version;

/** @param {string} name @param {Child[]} children */
export function section(name, children, open = false) {
  return element("details", [element("summary", [word(name)]), ...children], { open, id: `olympiad-${name}` });
}

/**
 * Bring the panel up to date. Call this whenever the gate has answered.
 * @param {() => Child[][]} more Gives the sections that go before and after the board's.
 */
export async function followBoard(more = () => [[], []]) {
  if (!panel.hasChildNodes()) build(more());
  handIns.parentElement?.toggleAttribute("hidden", !followHandIns());
  const wanted = clock.said.board;
  if (version === wanted) return;
  version = wanted;
  try {
    const board = await ask("messages", undefined, 5);
    if (version === wanted) draw(board); // A slow answer must not replace a later one.
  } catch {
    if (version === wanted) version = undefined;
  }
}

/** Let a question be about one of these tasks. @param {string[]} names */
export function offerTasks(names) {
  redraw(about, names, () => [option("", word("general")), ...names.map((name) => option(name))]);
}

export function warnOfTime() {
  const left = (clock.phase === "running" && clock.secondsLeft) || Infinity;
  const minutes = WARNING_MINUTES.find((each) => left <= each * 60 && left > each * 60 - 30);
  setBanners("time", minutes ? [{ kind: "warning", text: word("minutes left", { minutes }) }] : []);
}

/** @param {Child[][]} sections */
function build([before, after]) {
  panel.ariaLabel = word("panel");
  offerTasks([]);
  fill(panel, [
    ...before,
    section("announcements", [announcements], true),
    section("ask", [questionForm(), questions]),
    section("call", [...callButtons(), calls]),
    section("hand-ins", [handIns], true),
    ...after,
  ]);
}

function questionForm() {
  const [text, outcome] = [element("textarea", [], { rows: 4, maxLength: 1000, required: true }), outcomeLine()];
  const send = async () => {
    draw(await ask("messages", { text: text.value, task: about.value }, 15));
    text.value = "";
  };
  const fields = [field(word("about"), about), field(word("question"), text), mainButton(word("send")), outcome];
  return form(fields, () => attempt(text, outcome, send));
}

function callButtons() {
  const [buttons, outcome] = [row(), outcomeLine()];
  /** @param {string} why */
  const call = (why) => attempt(buttons, outcome, async () => draw(await ask("messages", { call: why }, 15)));
  buttons.append(...CALLS.map((why) => button(word(`call ${why}`), () => call(why))));
  return [buttons, outcome];
}

/** @param {number} at @param {Child[]} lines */
const note = (at, ...lines) => element("article", [element("time", [timeOfDay(at)]), ...paragraphs(lines)]);

/** @param {OwnTicket} ticket */
function questionNote({ at, text, answers }) {
  const said = answers.map((each) => element("b", [textOf(each)]));
  return note(at, text, ...said, !said.length && element("i", [word("no answer yet")]));
}

/** @param {OwnTicket} ticket */
const callNote = ({ at, why, claimed }) => note(at, `${word(`call ${why}`)}. ${word(claimed ? "coming" : "called")}`);

/** @param {OwnBoard} board */
function draw(board) {
  const [told, tickets] = [board.announcements.toReversed(), board.tickets.toReversed()];
  const asked = tickets.filter((each) => each.kind === "question");
  const waiting = tickets.filter((each) => each.kind === "call" && !each.answers.length);
  redraw(announcements, told, () => [...told.map((it) => note(it.at, textOf(it))), !told.length && word("none yet")]);
  redraw(questions, asked, () => asked.map(questionNote));
  redraw(calls, waiting, () => waiting.map(callNote));

  const answers = tickets.flatMap(({ text, answers }) =>
    answers.map((it) => ({ ...it, question: text, personal: true })),
  );
  const news = [...told, ...answers.filter((each) => each.stock !== "done")].sort((a, b) => b.at - a.at);
  setBanners("board", news.map(bannerOf));
}

/** @param {Notice} notice @returns {Banner} */
function bannerOf(notice) {
  return {
    id: notice.id,
    kind: "news",
    title: word(notice.personal ? "for you" : "announcement"),
    text: textOf(notice),
  };
}

/** @param {Notice} notice */
function textOf({ text, stock, question, task }) {
  const said = stock ? word(`stock ${stock}`) : text;
  return question ? `${word("question")}${task ? ` (${task})` : ""}: ${question}\n${word("answer")}: ${said}` : said;
}
