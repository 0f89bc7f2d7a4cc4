// Making announcements, and withdrawing them.

import { attempt, outcomeLine } from "../../shared/asking.js";
import { showDialog } from "../../shared/dialog.js";
import {
  button,
  dialogPart,
  element,
  field,
  fill,
  form,
  mainButton,
  option,
  part,
  redraw,
  row,
  written,
} from "../../shared/dom.js";
import { Draft } from "../../shared/drafts.js";
import { dotted, timeOfDay, word } from "../../shared/words.js";
import { insist, outdated } from "../acting.js";
import { board, desk, roster } from "../copies.js";
import { acknowledge } from "../frame/receipts.js";
import { Versions, versionList } from "./versions.js";

const KEPT_AS = "olympiad-announcing";

/** By key, the newest first. */
const announcements = () => Object.entries(board.value.announcements ?? {}).sort(([, a], [, b]) => b.at - a.at);

/** @type {Announcer | undefined} */
let announcer;

export function drawAnnouncements() {
  const [{ may }, all] = [desk(), announcements()];
  if (may.includes("announce")) announcer ??= new Announcer();
  part("announce").hidden = !may.includes("announce");
  announcer?.update();
  redraw(part("announced"), [all, may], () => [
    !all.length && element("p", [word("none yet")], { className: "quiet" }),
    ...all.map(([key, each]) => {
      const mayWithdraw = may.includes("withdraw") && !each.withdrawn;
      return card(each, mayWithdraw && button(word("do withdraw"), () => confirmWithdrawal(key, each), "link"));
    }),
  ]);
}

/** @param {Announcement} announcement @param {Child} [action] */
function card({ at, by, seat, text, versions, withdrawn }, action) {
  const about = element("span", [dotted(timeOfDay(at), by, seat ?? word("to all"))], { className: "quiet" });
  const last = withdrawn ? element("span", [word("withdrawn by", withdrawn)], { className: "badge" }) : action;
  const header = element("header", [about, last || element("span")]);
  return element("article", [header, written(text), versionList(versions)], {
    className: withdrawn ? "withdrawn" : "",
  });
}

/** @param {string} key @param {Announcement} announcement */
function confirmWithdrawal(key, announcement) {
  const [dialog, outcome, go] = [dialogPart("sure"), outcomeLine(), mainButton(word("do withdraw"))];
  async function withdraw() {
    await insist("withdraw", { announcement: key });
    if (go.isConnected) dialog.close();
    acknowledge(word("announcement withdrawn"));
  }
  const buttons = row([button(word("cancel"), () => dialog.close()), go]);
  const parts = [card(announcement), element("p", [word("sure withdraw")]), buttons, outcome];
  showDialog(dialog, word("do withdraw"), [form(parts, () => attempt(go, outcome, withdraw))]);
}

/** The form. Whom its draft is for and the draft's id outlive a reload, as its text does. */
class Announcer {
  draft = new Draft("announcement", word("text"), desk().longest);
  versions = new Versions();
  whom = element("select");
  warning = element("div", [], { className: "note warn", hidden: true });
  go = mainButton(word("announce"));
  outcome = outcomeLine();
  /** @type {{ id?: string, seen?: string, seat?: string }} */
  kept = JSON.parse(sessionStorage.getItem(KEPT_AS) ?? "{}");

  constructor() {
    const parts = [
      this.draft.whole,
      this.versions.whole,
      this.warning,
      row([field(word("to whom"), this.whom), this.go]),
      this.outcome,
    ];
    part("announce").append(form(parts, () => attempt(this.go, this.outcome, () => this.send())));
    this.whom.onchange = () => this.keep({ seat: this.whom.value });
  }

  /** @param {Announcer["kept"]} changes */
  keep(changes) {
    sessionStorage.setItem(KEPT_AS, JSON.stringify(Object.assign(this.kept, changes)));
  }

  update() {
    const { places = [], languages = [] } = roster.value;
    this.versions.offer(languages);
    redraw(this.whom, places, () => [option("", word("everyone")), ...places.map((seat) => option(seat))]);
    if (document.activeElement !== this.whom) this.whom.value = this.kept.seat ?? "";
    // Until they begin to write, the reader is taken to have seen whatever is listed.
    if (!this.draft.text) this.keep({ seen: `${Math.max(0, ...announcements().map(([, it]) => it.number))}` });
    const { id } = this.kept;
    const [, arrived] = announcements().find(([, each]) => id && each.request?.endsWith(id)) ?? [];
    if (arrived && this.go.ariaBusy !== "true") this.finish(arrived);
  }

  async send() {
    this.keep({ id: this.kept.id ?? crypto.randomUUID() });
    const [{ text }, versions] = [this.draft, this.versions.toSend()];
    try {
      /** @type {{ announcement: Announcement }} */
      const { announcement } = await insist("announce", { ...this.kept, text, versions });
      if (this.versions.are(versions)) this.draft.clear(text);
      this.finish(announcement);
    } catch (error) {
      const missed = outdated(error);
      if (!missed?.announcement) throw error;
      if (missed.outdated === "announced otherwise") return this.finish(missed.announcement);
      this.keep({ seen: `${missed.seen}` });
      this.warn(missed.error, missed.announcement);
    }
  }

  /** The announcement with this form's id stands. Other text in the form is kept. @param {Announcement} stands */
  finish(stands) {
    const isTheDraft = stands.text.trim() === this.draft.text.trim() && (stands.seat ?? "") === this.whom.value;
    if (isTheDraft && this.versions.are(stands.versions)) this.draft.text = "";
    this.keep({ id: undefined, seen: `${stands.number}` });
    [this.outcome.textContent, this.go.textContent, this.warning.hidden] = ["", word("announce"), true];
    if (this.draft.text) return this.warn(word("earlier text stands"), stands);
    this.versions.clear();
    this.keep({ seat: "" });
    this.whom.value = "";
    acknowledge(word("announcement made", { whom: stands.seat ?? word("to all") }));
  }

  /** @param {string} why @param {Announcement} other */
  warn(why, other) {
    const discard = () => {
      this.versions.clear();
      [this.draft.text, this.go.textContent, this.warning.hidden] = ["", word("announce"), true];
    };
    fill(this.warning, [element("p", [why]), card(other), row([button(word("discard draft"), discard)])]);
    [this.go.textContent, this.warning.hidden] = [word("announce as well"), false];
  }
}
