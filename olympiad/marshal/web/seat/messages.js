// The panel's messages: announcements, questions to the jury, and calls to an invigilator.

import { ask, attempt, outcomeLine } from "../shared/asking.js";
import { clock } from "../shared/clock.js";
import { button, element, field, form, mainButton, redraw, row, written } from "../shared/dom.js";
import { Draft } from "../shared/drafts.js";
import { dotted, timeOfDay, word } from "../shared/words.js";
import { setBanners } from "./banners.js";
import { taskChoice } from "./task_rows.js";

const CALLS = ["fault", "toilet", "water"];
/** So many announcements are shown. The earlier ones are folded away. */
const LATEST = 2;

export const [announcements, questions, calls] = [1, 2, 3].map(() => element("div"));
/** @type {string | undefined} The version of the board that was last asked for, and in which languages. */
let version;

/** Call this whenever the gate has answered. */
export async function followMessages() {
  const wanted = `${clock.said.board} ${clock.said.reads}`;
  if (version === wanted) return;
  version = wanted;
  try {
    const board = await ask("messages", undefined, 5);
    if (version === wanted) draw(board); // A slow answer must not replace a later one.
  } catch {
    if (version === wanted) version = undefined;
  }
}

export function questionForm() {
  const [draft, outcome] = [new Draft(`question/${clock.said.home}`, word("question")), outcomeLine()];
  const send = async () => {
    const { text } = draft;
    draw(await ask("messages", { text, task: taskChoice.value }, 15));
    draft.clear(text);
  };
  const fields = [field(word("about"), taskChoice), draft.whole, row([mainButton(word("send"))]), outcome];
  return form(fields, () => attempt(draft.area, outcome, send));
}

export function callButtons() {
  const [buttons, outcome] = [row(), outcomeLine()];
  /** @param {string} why */
  const call = (why) => attempt(buttons, outcome, async () => draw(await ask("messages", { call: why }, 15)));
  buttons.append(...CALLS.map((why) => button(word(`call ${why}`), () => call(why))));
  return [buttons, outcome];
}

/** @param {OwnBoard} board */
function draw(board) {
  const [told, tickets] = [board.announcements.toReversed(), board.tickets.toReversed()];
  const asked = tickets.filter((each) => each.kind === "question");
  const waiting = tickets.filter((each) => each.kind === "call" && !each.answers.length);
  redraw(announcements, told, () => announcementNotes(told));
  redraw(questions, asked, () => asked.map(questionNote));
  redraw(calls, waiting, () => waiting.map(callNote));

  const answers = tickets.flatMap(({ text, answers }) =>
    answers.map((it) => ({ ...it, question: text, personal: true })),
  );
  const news = [...told, ...answers].filter((each) => each.stock !== "done" && !each.replaced);
  setBanners("board", news.sort((a, b) => b.at - a.at).map(bannerOf));
}

/** @param {Child} heading @param {Child[]} lines */
const note = (heading, ...lines) => element("article", [element("time", [heading]), ...lines]);

/** @param {Notice[]} told The latest first. */
function announcementNotes(told) {
  const notes = told.map((it) =>
    note(dotted(timeOfDay(it.at), remarkOn(it)), struckIfReplaced(it, textOf(it)), originalOf(it)),
  );
  const earlier = notes.splice(LATEST);
  const summary = element("summary", [word("earlier announcements", { count: earlier.length })]);
  return [...notes, earlier.length > 0 && element("details", [summary, ...earlier]), !told.length && word("none yet")];
}

/** @param {Notice} notice */
const originalOf = ({ original }) =>
  original && element("details", [element("summary", [word("original")], { className: "quiet" }), written(original)]);

/** @param {OwnTicket} ticket */
function questionNote({ at, task, text = "", answers }) {
  const said = answers.map((it) => [
    remarkOn(it) && element("small", [remarkOn(it)]),
    struckIfReplaced(it, textOf(it)),
  ]);
  const answer = said.length ? element("div", said.flat(), { className: "answers" }) : word("no answer yet");
  return note(dotted(timeOfDay(at), task), written(text), answer);
}

/** @param {OwnTicket} ticket */
function callNote({ at, why, claimed }) {
  return note(timeOfDay(at), element("p", [`${word(`call ${why}`)}. ${word(claimed ? "coming" : "called")}`]));
}

/** @param {Notice} notice */
const remarkOn = ({ corrects }) => corrects && word("answer corrected");

/** @param {Notice} notice @param {string} text */
const struckIfReplaced = ({ replaced }, text) => (replaced ? element("del", [written(text)]) : written(text));

/** @param {Notice} notice @returns {Banner} */
function bannerOf(notice) {
  const title = word(notice.corrects ? "answer corrected" : notice.personal ? "for you" : "announcement");
  return { id: notice.id, kind: "news", title, text: textOf(notice) };
}

/** @param {Notice} notice */
function textOf({ text, stock, question, task }) {
  const said = stock ? word(`stock ${stock}`) : text;
  if (!question) return said;
  // A text of several lines begins on a line of its own, so that its indentation lines up.
  const labelled = (/** @type {string} */ label, it = "") => `${label}:${it.includes("\n") ? "\n" : " "}${it}`;
  return `${labelled(word("question") + (task ? ` (${task})` : ""), question)}\n${labelled(word("answer"), said)}`;
}
