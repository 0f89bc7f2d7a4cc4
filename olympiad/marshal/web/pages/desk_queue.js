// The desk's questions, calls and announcements.

import { clock, part, say } from "./clock.js";
import { act } from "./desk_orders.js";
import { attempt, button, choice, element, field, outcomeLine, redraw, timeOfDay, word } from "./dom.js";

const STOCK = ["yes", "no", "statement", "no comment", "unclear"];

// By ticket. A card stays while its ticket is open, and with it a half-written answer.
const cards = new Map();

export function drawQueue() {
  const { tickets } = clock.said;
  const open = tickets.filter((each) => !each.answers.length);
  for (const [name, card] of cards) {
    if (open.some((each) => each.ticket === name)) continue;
    card.whole.remove();
    cards.delete(name);
  }
  for (const ticket of open) {
    if (!cards.has(ticket.ticket)) addCard(ticket);
    cards.get(ticket.ticket).update(ticket);
  }
  say("quiet", open.length ? "" : word("nobody waits"));
  const answered = tickets.filter((each) => each.answers.length).toReversed();
  redraw(part("answered"), answered, () =>
    answered.map((ticket) => element("article", [...asked(ticket), ...ticket.answers.map(answerLine)])),
  );
}

// Calls come before questions, and each in the order of asking.
function addCard(ticket) {
  const isCall = ticket.kind === "call";
  const [whole, status, outcome] = [element("article", [], { className: ticket.kind }), element("div", [], { className: "row" }), outcomeLine()];
  const send = (action, given) => attempt(whole, outcome, async () => void (await act(action, { ticket: ticket.ticket, ...given })));
  const mayAnswer = isCall || clock.said.role !== "invigilator";
  whole.append(...asked(ticket), status, !isCall && mayAnswer ? answerForm(send) : "", outcome);
  part("open").insertBefore(whole, isCall ? part("open").querySelector(".question") : null);

  function update({ at, claimed }) {
    const minutes = Math.max(0, Math.floor((clock.said.now - at) / 60));
    redraw(status, [minutes, claimed], () => [
      mayAnswer && claimed !== clock.said.me && button(word(claimed ? "take over" : "take"), () => send("claim", { insteadOf: claimed })),
      isCall && button(word("stock done"), () => send("answer", { text: "done" }), "main"),
      element("span", [word("minutes ago", { minutes })], { className: "quiet" }),
      claimed && element("b", [word("taken by", { by: claimed })]),
    ]);
  }
  cards.set(ticket.ticket, { whole, update });
}

function answerForm(send) {
  const [text, toAll] = [element("textarea", [], { maxLength: 1000, required: true }), element("input", [], { type: "checkbox" })];
  const answer = (said) => send("answer", { text: said, to: toAll.checked ? "all" : "" });
  const stock = STOCK.map((name) => button(word(`stock ${name}`).split(". ")[0], () => answer(name)));
  const form = element("form", [
    element("label", [toAll, word("also to all")]),
    element("div", stock, { className: "row" }),
    field(word("answer"), text),
    element("div", [element("button", [word("send")], { className: "main" })], { className: "row" }),
  ]);
  form.onsubmit = (event) => (event.preventDefault(), answer(text.value));
  return form;
}

function asked({ ticket, seat, at, task, text, why }) {
  const heading = [timeOfDay(at), ticket, task].filter(Boolean).join(" · ");
  return [element("p", [element("b", [seat]), ` · ${heading}`]), element("p", [why ? word(`call ${why}`) : text])];
}

function answerLine({ by, text, stock, to_all: toAll }) {
  return element("p", [element("b", [`${by}${toAll ? `, ${word("to all")}` : ""}: `]), stock ? word(`stock ${stock}`) : text]);
}

export function drawAnnouncements() {
  const { announcements, may, places } = clock.said;
  redraw(part("announce"), [may, places], () => (may.includes("announce") ? [announceForm(places)] : []));
  redraw(part("announced"), announcements, () =>
    announcements.toReversed().map(({ at, by, seat, text }) =>
      element("article", [element("p", [`${timeOfDay(at)} · ${by} · ${seat ?? word("to all")}`], { className: "quiet" }), element("p", [text])]),
    ),
  );
}

function announceForm(places) {
  const [text, outcome] = [element("textarea", [], { maxLength: 1000, required: true }), outcomeLine()];
  const whom = choice([["", word("everyone")], ...places.map((seat) => [seat, seat])]);
  const send = element("div", [element("button", [word("announce")], { className: "main" })], { className: "row" });
  const form = element("form", [field(word("to whom"), whom), field(word("text"), text), send, outcome]);
  form.onsubmit = (event) => {
    event.preventDefault();
    attempt(form, outcome, async () => {
      await act("announce", { text: text.value, seat: whom.value });
      form.reset();
    });
  };
  return form;
}
