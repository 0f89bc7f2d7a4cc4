// The queue of calls and questions, and the list of those that have been answered.

import { button, element, part, redraw, say } from "../../shared/dom.js";
import { Draft } from "../../shared/drafts.js";
import { word } from "../../shared/words.js";
import { board, inOrder, keyOf, mayAnswer, openTickets } from "../copies.js";
import { answerLines, askedLine, Card, heading } from "./card.js";

/** A card that is done with stays until the queue has not been touched for this long. */
const CALM_MILLISECONDS = 2000;

/** @type {Map<string, Card>} */
const cards = new Map();
let touchedAt = -Infinity;

export function drawQueue() {
  const tickets = new Map(inOrder(board.value.tickets).map((ticket) => [keyOf(ticket), ticket]));
  for (const [key, ticket] of tickets) if (!ticket.answers.length || Draft.kept(key)) cardOf(ticket);
  const isCalm = performance.now() - touchedAt > CALM_MILLISECONDS;
  for (const [key, card] of cards) {
    card.update(tickets.get(key));
    if (!isCalm || !card.isDoneWith) continue;
    card.whole.remove();
    cards.delete(key);
  }
  say("quiet", openTickets().length ? "" : word("nobody waits"));
  drawAnswered([...tickets.values()].filter(({ answers }) => answers.length).toReversed());
}

/** The ticket's card, which is added if need be. Calls come before questions. @param {Ticket} ticket */
function cardOf(ticket) {
  const card = cards.get(keyOf(ticket)) ?? new Card(ticket);
  const next = ticket.kind === "call" ? part("open").querySelector(".question") : null;
  if (!card.whole.isConnected) part("open").insertBefore(card.whole, next);
  cards.set(keyOf(ticket), card);
  return card;
}

/** @param {Ticket[]} answered */
function drawAnswered(answered) {
  say("answered-title", `${word("answered")} (${answered.length})`);
  /** @param {Ticket} ticket */
  const entry = (ticket) => {
    const mayCorrect = ticket.kind === "question" && mayAnswer(ticket);
    const correct = mayCorrect && button(word("correct"), () => cardOf(ticket).startCorrecting(), "link");
    return element("article", [heading(ticket, correct), askedLine(ticket), ...answerLines(ticket)]);
  };
  // There may be thousands, so they are drawn only for someone who looks.
  const shown = list.open ? answered : [];
  redraw(part("answered"), shown, () => shown.map(entry));
}

const list = /** @type {HTMLDetailsElement} */ (part("answered").parentElement);
list.ontoggle = drawQueue;
for (const kind of ["pointerdown", "pointermove", "keydown", "scroll"]) {
  part("queue").addEventListener(kind, () => {
    touchedAt = performance.now();
  });
}
