// The desk's questions, calls and announcements.

import { attempt, outcomeLine } from "../shared/asking.js";
import { clock } from "../shared/clock.js";
import { button, element, field, form, mainButton, option, paragraphs, part, redraw, row, say } from "../shared/dom.js";
import { dotted, timeOfDay, word } from "../shared/words.js";
import { board, desk, inOrder, roster } from "./copies.js";
import { act } from "./orders.js";

const STOCK = ["yes", "no", "statement", "no comment", "unclear"];

/**
 * By ticket. A card is kept while its ticket is open, and with it a half-written answer.
 * @type {Map<string, ReturnType<typeof newCard>>}
 */
const cards = new Map();

/** @param {Ticket[]} open */
export function drawQueue(open) {
  const names = new Set(open.map((each) => each.ticket));
  for (const [name, card] of cards) {
    if (names.has(name)) continue;
    card.whole.remove();
    cards.delete(name);
  }
  for (const ticket of open) (cards.get(ticket.ticket) ?? newCard(ticket)).update(ticket);
  say("quiet", open.length ? "" : word("nobody waits"));
  const answered = inOrder(board.value.tickets).filter((each) => each.answers.length);
  redraw(part("answered"), answered, () =>
    answered.toReversed().map((ticket) => element("article", [...asked(ticket), ...ticket.answers.map(answerLine)])),
  );
}

/**
 * Add a ticket's card to the queue, in which calls come before questions.
 * @param {Ticket} ticket @returns {{ whole: HTMLElement, update(ticket: Ticket): void }}
 */
function newCard(ticket) {
  const isCall = ticket.kind === "call";
  const [whole, status, outcome] = [element("article", [], { className: ticket.kind }), row(), outcomeLine()];
  /** @param {string} action @param {Given} given */
  const send = (action, given) => attempt(whole, outcome, () => act(action, { ticket: ticket.ticket, ...given }));
  const mayAnswer = isCall || desk().role !== "invigilator";
  whole.append(...asked(ticket), status, !isCall && mayAnswer ? answerForm(send) : "", outcome);
  part("open").insertBefore(whole, isCall ? part("open").querySelector(".question") : null);

  /** @param {Ticket} ticket */
  function update({ at, claimed }) {
    const minutes = Math.max(0, Math.floor((clock.said.now - at) / 60));
    const claim = () => send("claim", { insteadOf: claimed });
    redraw(status, [minutes, claimed], () => [
      mayAnswer && claimed !== desk().me && button(word(claimed ? "take over" : "take"), claim),
      isCall && button(word("stock done"), () => send("answer", { text: "done" }), "main"),
      element("span", [word("minutes ago", { minutes })], { className: "quiet" }),
      claimed && element("b", [word("taken by", { by: claimed })]),
    ]);
  }
  cards.set(ticket.ticket, { whole, update });
  return { whole, update };
}

const textArea = () => element("textarea", [], { maxLength: 1000, required: true });

/** @param {(action: string, given: Given) => unknown} send */
function answerForm(send) {
  const [text, toAll] = [textArea(), element("input", [], { type: "checkbox" })];
  /** @param {string} said */
  const answer = (said) => send("answer", { text: said, to: toAll.checked ? "all" : "" });
  const parts = [
    element("label", [toAll, word("also to all")]),
    row(STOCK.map((name) => button(word(`stock ${name}`).split(". ")[0], () => answer(name)))),
    field(word("answer"), text),
    row([mainButton(word("send"))]),
  ];
  return form(parts, () => answer(text.value));
}

/** @param {Ticket} ticket */
function asked({ ticket, seat, at, task, text, why }) {
  const heading = element("p", [element("b", [seat]), ` · ${dotted(timeOfDay(at), ticket, task)}`]);
  return [heading, element("p", [why ? word(`call ${why}`) : text])];
}

/** @param {StaffAnswer} answer */
function answerLine({ by, text, stock, to_all: toAll }) {
  const who = element("b", [`${by}${toAll ? `, ${word("to all")}` : ""}: `]);
  return element("p", [who, stock ? word(`stock ${stock}`) : text]);
}

export function drawAnnouncements() {
  const [{ may }, { places = [] }] = [desk(), roster.value];
  const announcements = inOrder(board.value.announcements).toReversed();
  redraw(part("announce"), [may, places], () => [may.includes("announce") && announceForm(places)]);
  redraw(part("announced"), announcements, () =>
    announcements.map(({ at, by, seat, text }) => {
      const heading = element("p", [dotted(timeOfDay(at), by, seat ?? word("to all"))], { className: "quiet" });
      return element("article", [heading, ...paragraphs([text])]);
    }),
  );
}

/** @param {string[]} places */
function announceForm(places) {
  const [text, outcome] = [textArea(), outcomeLine()];
  const whom = element("select", [option("", word("everyone")), ...places.map((seat) => option(seat))]);
  const announce = async () => {
    await act("announce", { text: text.value, seat: whom.value });
    [text.value, whom.value] = ["", ""];
  };
  const parts = [field(word("to whom"), whom), field(word("text"), text), row([mainButton(word("announce"))]), outcome];
  return form(parts, () => attempt(text, outcome, announce));
}
