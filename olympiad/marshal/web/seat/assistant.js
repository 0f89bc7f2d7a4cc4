// The chat with the assistant, in a pane between JupyterLab and the panel.

import { ask, atMostEvery, outcomeLine } from "../shared/asking.js";
import { clock, plainFetch } from "../shared/clock.js";
import { button, element, fill, form, mainButton, row, written } from "../shared/dom.js";
import { Draft } from "../shared/drafts.js";
import { dotted, word } from "../shared/words.js";
import { showReply } from "./reply.js";

/** The proxy gives up after a minute in the queue and a minute of silence. */
const PATIENCE_SECONDS = 150;

export const chat = element("section", [], { id: "olympiad-assistant", hidden: true });
export const chatButton = element("button", [], { type: "button", id: "olympiad-chat", hidden: true });
const log = element("div", [], { className: "log", role: "log", tabIndex: 0 });
const [allowance, outcome] = [element("small"), outcomeLine()];

/** @type {{ draft: Draft, send: HTMLElement, stop: HTMLElement } | undefined} */
let controls;
/** @type {AbortController | undefined} It is set while a reply is being written. */
let asking;
let isOpen = false;
let continues = true;
/** The home, round and language that the pane was built for. */
let builtFor = "";

chatButton.onclick = () => {
  isOpen = !isOpen;
  followAssistant();
  controls?.draft.area.focus();
};

/** Call this whenever the gate has answered. The pane is shown only while the seat's clock runs. */
export function followAssistant() {
  const isAnswering = Boolean(clock.said.assistant) && ["open", "running"].includes(clock.phase);
  [chatButton.hidden, chat.hidden] = [!isAnswering, !(isAnswering && isOpen)];
  if (chatButton.textContent !== word("assistant")) chatButton.textContent = chat.ariaLabel = word("assistant");
  chatButton.ariaExpanded = `${!chat.hidden}`;
  if (!chat.hidden) (builtFor === whatFor() ? refreshSeldom : refreshSoon)();
}

const whatFor = () => dotted(clock.said.home, clock.said.round, clock.said.language);
const [refreshSoon, refreshSeldom] = [atMostEvery(2, refresh), atMostEvery(10, refresh)];

async function refresh() {
  const wanted = whatFor();
  /** @type {OwnAccount | void} */
  const told = await ask("assistant", undefined, 25).catch(console.debug);
  if (!told) {
    if (builtFor !== wanted) fill(chat, [element("p", [word("assistant away")], { className: "failed" })]);
    return;
  }
  if (builtFor !== wanted) build(told);
  builtFor = wanted;
  const { left, wait, limits } = told;
  const next = wait > 0 && word("assistant next", { minutes: Math.ceil(wait / 60) });
  allowance.textContent = dotted(word("assistant left", { left, messages: limits.messages }), next);
}

/** @param {OwnAccount} told */
function build({ chat: earlier, limits }) {
  const draft = new Draft(`assistant/${clock.said.home}`, word("assistant message"), limits.prompt);
  const [send, stop] = [mainButton(word("send")), button(word("assistant stop"), () => asking?.abort())];
  stop.hidden = true;
  [controls, continues] = [{ draft, send, stop }, true];
  const box = form([draft.whole, row([send, stop, button(word("assistant new"), beginAnew)]), outcome], submit);
  draft.area.onkeydown = (event) => {
    if (event.key !== "Enter" || event.shiftKey || event.isComposing) return;
    event.preventDefault();
    box.requestSubmit();
  };
  // Each note has lines of its own, or two English ones would be mixed up in a right-to-left page.
  const notes = [word("assistant recorded"), ...(limits.api ? [element("br"), word("assistant api")] : [])];
  fill(log, [element("p", notes, { className: "note" })]);
  for (const [number, each] of earlier.entries()) {
    if (number && !each.continues) log.append(element("hr"));
    const { whole, reply } = addExchange(each.text);
    showReply(reply, each.reply);
    noteEnding(whole, each.ending);
  }
  fill(chat, [log, box, allowance]);
  log.scrollTop = log.scrollHeight;
  draft.area.focus();
}

function beginAnew() {
  if (continues && !asking) log.append(element("hr"));
  continues &&= Boolean(asking);
  log.scrollTop = log.scrollHeight;
  controls?.draft.area.focus();
}

/** @param {string} text */
function addExchange(text) {
  const reply = element("div", [], { className: "reply" });
  const whole = element("article", [element("div", [written(text)], { className: "asked" }), reply]);
  log.append(whole);
  return { whole, reply };
}

/** @param {HTMLElement} exchange @param {string} ending */
function noteEnding(exchange, ending) {
  if (ending !== "whole") exchange.append(element("small", [word(`assistant ${ending}`)]));
}

async function submit() {
  if (asking || !controls?.draft.text.trim()) return;
  const [{ draft, send, stop }, text] = [controls, controls.draft.text.trimEnd()];
  const { whole, reply } = addExchange(text);
  const own = new AbortController();
  [asking, draft.text, outcome.textContent] = [own, "", ""];
  [send.hidden, stop.hidden, reply.ariaBusy, log.scrollTop] = [true, false, "true", log.scrollHeight];
  let [said, ending, error] = ["", "", ""];
  try {
    for await (const event of events({ text, continues: continues ? "yes" : "" }, own)) {
      const isAtTheEnd = log.scrollHeight - log.scrollTop - log.clientHeight < 40;
      said += event.text ?? "";
      showReply(reply, said);
      if (isAtTheEnd) log.scrollTop = log.scrollHeight;
      [ending, error] = [event.ending ?? "", event.error ?? ""];
    }
  } catch {
    if (own.signal.reason?.name === "AbortError") ending = "stopped";
  }
  [asking, send.hidden, stop.hidden, reply.ariaBusy] = [undefined, false, true, "false"];
  if ((ending && said) || ["whole", "too long"].includes(ending)) {
    continues = true;
    noteEnding(whole, ending);
    log.scrollTop = log.scrollHeight;
  } else {
    whole.remove();
    draft.text ||= text;
    // With no word from the proxy, the message may have counted, so the record is read again.
    if (!ending && !error && said) builtFor = "";
    outcome.className = "outcome failed";
    outcome.textContent = error || (ending ? "" : word(said ? "not through" : "assistant away"));
  }
  setTimeout(refresh, ending === "stopped" ? 500 : 0);
}

/**
 * Send a message, and give the events of its reply as they come.
 * @param {object} body @param {AbortController} control
 * @returns {AsyncGenerator<{ text?: string, ending?: string, error?: string }>}
 */
async function* events(body, control) {
  const giveUp = () => setTimeout(() => control.abort("silence"), PATIENCE_SECONDS * 1000);
  let [timer, rest] = [giveUp(), ""];
  try {
    const how = { method: "POST", body: JSON.stringify(body), signal: control.signal };
    const answer = await plainFetch("/_olympiad/assistant", how);
    if (!answer.ok || !answer.body) return;
    const reader = answer.body.pipeThrough(new TextDecoderStream()).getReader();
    for (let piece = await reader.read(); !piece.done; piece = await reader.read()) {
      clearTimeout(timer);
      const lines = (rest + piece.value).split("\n\n");
      [timer, rest] = [giveUp(), lines.pop() ?? ""];
      yield* lines.map((line) => JSON.parse(line.slice("data: ".length)));
    }
  } finally {
    clearTimeout(timer);
  }
}
