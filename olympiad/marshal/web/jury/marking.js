// The dialog in which a juror reads one script after another, and gives each its marks.

import { act } from "../desk/acting.js";
import { desk } from "../desk/copies.js";
import { attempt, outcomeLine } from "../shared/asking.js";
import { showDialog } from "../shared/dialog.js";
import { button, element, field, fill, form, mainButton, option, redraw, row } from "../shared/dom.js";
import { dotted, word } from "../shared/words.js";
import { scoreText } from "./figures.js";
import { filesOf } from "./handed_in.js";
import { MarkField } from "./mark_field.js";
import { decide, keepUp } from "./signing.js";

/** It outlives a reload, so that a juror is not taken for someone else who has their script open. */
const VIEWER = sessionStorage.getItem("olympiad-viewer") ?? crypto.randomUUID();
sessionStorage.setItem("olympiad-viewer", VIEWER);

/**
 * @param {{ round: string, task: string, script?: string }} which With no script, the next that is to be marked.
 * @param {boolean} isBlind @param {() => unknown} changed Called after each mark.
 */
export const mark = ({ round, task, script = "" }, isBlind, changed) =>
  new Marking({ round, task, blind: isBlind ? "yes" : "" }, changed).show(script);

/** @param {ScriptLine} line */
const nameOf = ({ seat, number }) => seat ?? word("script", { number });

class Marking {
  #picker = element("select", [], { ariaLabel: word("which script") });
  #about = element("div");
  #work = element("div", [], { className: "work", tabIndex: 0 });
  #marks = element("div");
  #reason = element("input");
  #reasonField = Object.assign(field(word("reason"), this.#reason), { hidden: true });
  #noPaper = button(word("no paper"), () => this.#giveNoPaper());
  #outcome = outcomeLine();
  #form = form([], () => this.#save());
  /** @type {MarkField[]} */
  #fields = [];
  /** @type {Script | undefined} */
  #script;
  /** Goes up whenever an answer that is on its way would be out of date. */
  #turn = 0;
  #task;
  #changed;

  /** @param {{ round: string, task: string, blind: string }} task @param {() => unknown} changed */
  constructor(task, changed) {
    this.#task = task;
    this.#changed = changed;
  }

  /** @param {string} script */
  async show(script) {
    const dialog = element("dialog", [], { id: "olympiad-marking", onclose: () => dialog.remove() });
    const skip = button(word("skip"), () => this.#busy(() => this.#open({ after: this.#script?.id ?? "" })));
    this.#picker.onchange = async () => {
      await this.#busy(() => this.#open({ script: this.#picker.value }));
      this.#picker.value = this.#script?.id ?? "";
    };
    this.#form.addEventListener("input", () => this.#noteChanges());
    this.#form.hidden = true;
    fill(this.#form, [
      this.#picker,
      this.#about,
      this.#marks,
      this.#reasonField,
      row([mainButton(word("save and next")), skip, this.#noPaper]),
    ]);
    const { round, task, blind } = this.#task;
    const sides = [this.#work, element("div", [this.#form, this.#outcome], { className: "marks" })];
    document.body.append(dialog);
    showDialog(dialog, dotted(`${round}/${task}`, blind && word("blind")), [
      element("div", sides, { className: "sides" }),
    ]);
    await this.#busy(() => this.#open({ script: script || (sessionStorage.getItem(this.#unsavedKey) ?? "") }));
    keepUp(this.#form, async () => this.#form.ariaBusy === "true" || this.#reload());
  }

  /** @param {() => Promise<unknown>} work */
  async #busy(work) {
    await attempt(this.#form, this.#outcome, work);
    // On a phone, a refusal would cover the button that is to be pressed again.
    if (this.#outcome.matches(".failed")) this.#outcome.parentElement?.scrollBy(0, this.#form.scrollHeight);
  }

  /** Returns what to say if there is no other script to go on to. @param {Given} which */
  async #open(which) {
    const turn = ++this.#turn;
    /** @type {Script | null} */
    const script = await act("script", { ...this.#task, ...which, viewer: VIEWER });
    if (turn !== this.#turn) return;
    if (script) return this.#draw(script);
    await this.#reload();
    return word("nothing more to mark");
  }

  #reload = async () => this.#script && this.#open({ script: this.#script.id });

  #giveNoPaper() {
    for (const each of this.#fields) each.type("absent");
    this.#save();
  }

  #save() {
    const [script, fields] = [this.#script, this.#fields];
    if (!script) return;
    const { round, task, blind } = this.#task;
    const marks = fields.flatMap((each) => each.change ?? []);
    return this.#busy(async () => {
      if (!marks.length) throw new Error(word("no mark typed"));
      this.#turn++;
      const whole = marks.map((each) => ({ ...each, round, task, script: script.id }));
      const given = { marks: JSON.stringify(whole), blind, reason: this.#reason.value };
      /** @type {(number | string)[]} */
      const scores = await decide("mark", given, async () => {
        await this.#reload();
        for (const each of this.#fields) each.acceptWhatIsShown();
      });
      for (const each of fields) each.forget(marks);
      this.#reason.value = "";
      this.#changed();
      const saved = marks.map(({ part }, at) => `${part} ${scoreText(scores[at])}`.trim()).join(", ");
      const next = await this.#open({ after: script.id }).catch(() => word("not through"));
      return [word("marks saved", { script: nameOf(script), saved }), next].join(" ");
    });
  }

  /** @param {Script} script */
  #draw(script) {
    const { id, pile, details, alsoOpen, handIn, files, parts, isOnPaper, isOverruled } = script;
    const isAnother = id !== this.#script?.id;
    this.#script = script;
    [this.#form.hidden, this.#noPaper.hidden] = [false, !isOnPaper];
    // Its list must not change under a juror who is choosing from it.
    if (isAnother || document.activeElement !== this.#picker) {
      redraw(this.#picker, pile, () => pile.map((it) => option(it.id, nameOf(it) + (it.isMarked ? " ✓" : ""))));
      this.#picker.value = id;
    }
    const marked = pile.filter((each) => each.isMarked).length;
    redraw(this.#about, [details, marked, pile.length, alsoOpen, isOverruled], () => [
      isOverruled && element("p", [word("script overruled")], { className: "note warn" }),
      element("p", [dotted(details, word("marked of", { marked, all: pile.length }))], { className: "quiet" }),
      alsoOpen.length > 0 && element("p", [word("also open", { by: alsoOpen.join(", ") })], { className: "note warn" }),
    ]);
    this.#work.classList.toggle("none", !handIn);
    redraw(this.#work, [id, handIn], () => {
      const why = isOnPaper ? "on paper" : handIn ? "files lost" : "verdict nothing";
      return handIn && Object.keys(files).length
        ? filesOf(handIn, files)
        : [element("p", [word(why)], { className: "note" })];
    });
    redraw(this.#marks, [id, parts.map(({ name }) => name)], () => {
      this.#fields = parts.map((part) => new MarkField(id, part));
      return this.#fields.map((each) => each.whole);
    });
    for (const [at, part] of parts.entries()) this.#fields[at].draw(part);
    this.#noteChanges();
    if (!isAnother) return;
    [this.#work.scrollTop, this.#reason.value] = [0, ""];
    // On a phone, the keyboard would cover the work.
    if (matchMedia("(pointer: fine)").matches) this.#fields.find((each) => each.isEmpty)?.focus();
  }

  /** Under this key the tab keeps which script has something unsaved, in order to come back to it. */
  get #unsavedKey() {
    return `olympiad-unsaved:${this.#task.round}/${this.#task.task}`;
  }

  #noteChanges() {
    const isUnsaved = this.#fields.some((each) => each.change);
    sessionStorage.setItem(this.#unsavedKey, (isUnsaved && this.#script?.id) || "");
    const isAnothers = this.#fields.some((each) => each.change && each.givenBy && each.givenBy !== desk().me);
    this.#reason.required = isAnothers || Boolean(this.#script?.isSealed);
    this.#reasonField.hidden = !this.#reason.required;
  }
}
