// The files that are open in JupyterLab: which hold unsaved edits, and saving them without ever
// writing over a newer version. Every save goes through here, JupyterLab's own and Ctrl+S too.

/** @import { Contents } from "@jupyterlab/services" */

import { clock } from "../../shared/clock.js";
import { freeName, lookAt } from "./copies.js";
import { NotebookSaver } from "./notebook_saver.js";
import { openWidgets } from "./widgets.js";

/** @type {Map<DocumentContext, OpenDocument>} */
const known = new Map();

/**
 * The open files that have loaded. Call this often. A file that opens between two calls can be saved
 * before the second, so each is also adopted as its view is made. Connecting again does nothing.
 * @param {Lab} app
 */
export function openDocuments(app) {
  for (const factory of app.docRegistry.widgetFactories()) factory.widgetCreated.connect(adoptNew);
  openWidgets(app).forEach(adopt);
  for (const context of known.keys()) if (context.isDisposed) known.delete(context);
  return [...known.values()].filter((file) => file.context.isReady);
}

/** @param {unknown} _factory @param {OpenWidget} view */
const adoptNew = (_factory, view) => adopt(view);

/** @param {OpenWidget} widget */
function adopt({ context, content }) {
  if (!context?.ready || !content || !window.jupyterapp) return;
  const file = known.get(context) ?? new OpenDocument(context, window.jupyterapp.serviceManager.contents);
  known.set(context, file);
  file.views.add(content);
}

export class OpenDocument {
  /**
   * Set while the file on disk is someone else's, or read-only. This tab's edits then go to `copy`.
   * @type {{ copy?: string } | null}
   */
  conflict = null;
  /** @type {Set<Content>} */
  views = new Set();
  /** When the last save ended, by `performance.now()`. */
  triedAt = 0;
  /** When a save last succeeded, by the cluster's time. */
  savedAt = 0;
  /** Why a save has failed since then, if one has. */
  failure = "";
  #isLocked = false;
  #wasEverOpen = false;
  // Changes are counted here, since a save clears JupyterLab's own flag even for what was typed meanwhile.
  #changes = 0;
  #changesSaved = 0;
  /** @type {string | undefined} What had been typed when the file was last loaded or saved. */
  #base;
  /** @type {string | undefined} The same, or what has been saved in the copy since. */
  #kept;
  /** @type {Set<string>} What has been sent since the last whole save, and so may be in the file. */
  #maybeSaved = new Set();
  #lastTyped = { changes: -1, text: "" };
  #overwrite = false;
  /** Whether the next or present save is of the text alone. */
  #isHurried = false;
  /** @type {NotebookSaver | undefined} */
  #notebook;
  /** @type {string | undefined} The copy's time as this tab left it. The contestant may edit the copy too. */
  #copiedAt;
  #queue;
  #queued = 0;
  #isWriting = false;
  #plainSave;

  /** @param {DocumentContext} context @param {Contents.IManager} contents */
  constructor(context, contents) {
    this.context = context;
    this.contents = contents;
    const couldBeTypedIn = context.isReady;
    this.#queue = context.ready.then(() => this.#begin(couldBeTypedIn));
    this.#plainSave = context.save.bind(context);
    const [revert, showError] = [context.revert.bind(context), this.#internals._handleError.bind(context)];
    context.save = () => this.#inTurn(() => this.#save(false));
    context.revert = () => this.#inTurn(() => this.#revert(revert));
    // JupyterLab's own would ask "File Changed", with the focus on Overwrite.
    this.#internals._raiseConflict = (_, mine) => this.#meetNewerFile(mine);
    // Its "File Save Error" would take the keyboard too. A banner shows the `failure` instead.
    this.#internals._handleError = async (...error) => (this.#isWriting ? undefined : showError(...error));
  }

  /** The parts of the context that are not JupyterLab's public interface. `olympiad check` looks for them. */
  get #internals() {
    return /** @type {ContextInternals} */ (/** @type {unknown} */ (this.context));
  }

  get path() {
    return this.context.path;
  }

  get isReadOnly() {
    return !this.context.contentsModel?.writable;
  }

  /** A kernel that starts changes its notebook, even a task's that is read-only. That is not an edit. */
  get isUnsaved() {
    if (this.#changes <= this.#changesSaved) return false;
    if (this.isReadOnly && this.#typed() === this.#base) this.#changesSaved = this.#changes;
    return this.#changes > this.#changesSaved;
  }

  /** Whether anything that the contestant typed is unsaved. New outputs alone do not count. */
  get isEdited() {
    if (!this.isUnsaved) return false;
    if (this.#lastTyped.changes !== this.#changes) this.#lastTyped = { changes: this.#changes, text: this.#typed() };
    return this.#lastTyped.text !== this.#kept;
  }

  get isSaving() {
    return this.#queued > 0;
  }

  /** Returns whether the file itself was written. */
  save() {
    return this.context.save().then(
      () => true,
      () => false,
    );
  }

  /** Save what was typed at once, ahead of any outputs that are on their way. */
  hurry() {
    if (this.#isHurried) return;
    this.#isHurried = true;
    this.#notebook?.abandon();
    this.save();
  }

  /** Save even over a newer file. */
  overwrite() {
    return this.#inTurn(() => this.#save(true)).catch(console.debug);
  }

  /**
   * In a review nothing can be saved, so typing is switched off. Call this often: editors are made late.
   * @param {boolean} isLocked
   */
  lock(isLocked) {
    this.#wasEverOpen ||= !isLocked;
    // Opening a notebook may mend its metadata, which is not the contestant's work.
    if (!this.#wasEverOpen) [this.#changesSaved, this.context.model.dirty] = [this.#changes, false];
    if (!isLocked && !this.#isLocked) return;
    this.#isLocked = isLocked;
    for (const view of this.views) {
      if (view.isDisposed) this.views.delete(view);
      for (const { editor } of view.isDisposed ? [] : (view.widgets ?? [view])) {
        if (editor && editor.getOption("readOnly") !== isLocked) editor.setOption("readOnly", isLocked);
      }
    }
  }

  /** @param {boolean} couldBeTypedIn Whether the file had loaded before it was adopted. */
  #begin(couldBeTypedIn) {
    const { model } = this.context;
    // Loading a notebook may mend its metadata. A task's would then seem edited, and miss its corrections.
    if (this.isReadOnly && !couldBeTypedIn) model.dirty = false;
    if (model.dirty) this.#changes++;
    else this.#base = this.#kept = this.#typed();
    if (model.sharedModel.cells) this.#notebook = new NotebookSaver(this.context);
    // Not every change is a change to the file. A running cell's [*] is not.
    model.contentChanged.connect(() => queueMicrotask(() => model.dirty && this.#changes++));
  }

  /**
   * Run `step` after the earlier ones. Of two saves at once, each would take the other for someone else's.
   * @param {() => Promise<void>} step
   */
  #inTurn(step) {
    this.#queued++;
    const done = this.#queue.then(step).finally(() => this.#queued--);
    this.#queue = done.catch(() => {});
    return done;
  }

  /** @param {boolean} overwrite */
  async #save(overwrite) {
    [this.#overwrite, this.#isWriting] = [overwrite, true];
    try {
      if (this.#isLocked) throw new LeftAlone();
      if (this.isReadOnly) await this.#saveInTheHome();
      await (this.#notebook ? this.#saveNotebook(this.#notebook) : this.#saveText());
      [this.savedAt, this.failure, this.context.model.dirty] = [clock.now, "", this.isUnsaved];
      const copy = await this.#ownCopy().catch(console.debug);
      if (copy) this.contents.delete(copy).catch(console.debug);
      this.conflict = null;
    } catch (error) {
      this.failure = error instanceof LeftAlone ? "" : `${/** @type {Error} */ (error).message || error}`;
      this.#internals.saveState.emit("failed"); // Otherwise the status bar stays at "Saving started".
      throw new LeftAlone();
    } finally {
      [this.triedAt, this.#isWriting, this.#isHurried] = [performance.now(), false, false];
    }
  }

  async #saveText() {
    const [changes, typed] = [this.#changes, this.#typed()];
    await this.#plainSave();
    [this.#changesSaved, this.#base, this.#kept] = [changes, typed, typed];
  }

  /** @param {NotebookSaver} notebook */
  async #saveNotebook(notebook) {
    this.#internals.saveState.emit("started");
    for (;;) {
      const [changes, typed, isHurried] = [this.#changes, this.#typed(), this.#isHurried];
      const isInDoubt = this.#maybeSaved.size > 0;
      this.#maybeSaved.add(typed);
      const { saved, newer } = await notebook.send(isHurried);
      if (newer && !isInDoubt) this.#maybeSaved.clear();
      if (newer) await this.#meetNewerNotebook(notebook, newer);
      if (!saved) continue;
      this.#kept = typed;
      if (!isHurried) [this.#changesSaved, this.#base, this.#maybeSaved] = [changes, typed, new Set()];
      this.#internals._updateContentsModel(saved);
      return this.#internals.saveState.emit("completed");
    }
  }

  /**
   * A newer notebook is replaced if that loses no typing, as when another tab has only run a cell,
   * or when the answer to this tab's own save was lost.
   * @param {NotebookSaver} notebook @param {NewerNotebook} newer
   */
  async #meetNewerNotebook(notebook, newer) {
    const [theirs, typed] = [newer.cells ? textOf(newer.cells) : "", this.#typed()];
    const isOwn = newer.hash === this.context.contentsModel?.hash || this.#maybeSaved.has(theirs);
    const losesNothing = typed !== this.#base && [this.#base, typed].includes(theirs);
    if (this.#overwrite || isOwn || losesNothing) return notebook.replace(newer, theirs === this.#base);
    this.#maybeSaved.clear();
    await this.#leaveAlone();
  }

  /** @param {Partial<Contents.IModel>} mine @returns {Promise<Contents.IModel>} */
  async #meetNewerFile(mine) {
    if (!this.#overwrite) await this.#leaveAlone(mine);
    await this.contents.save(this.path, mine);
    return this.contents.get(this.path, { content: false, hash: true });
  }

  /** What is typed into a read-only file, such as a task's own notebook, is saved as a copy in the home. */
  async #saveInTheHome() {
    if (this.isUnsaved) await this.#leaveAlone();
    throw new LeftAlone();
  }

  /** End a save without writing the file. If anything was typed, it goes into a copy. @param {object} [mine] */
  async #leaveAlone(mine) {
    const [changes, typed] = [this.#changes, this.#typed()];
    let copy = this.conflict?.copy;
    if (typed !== this.#base && this.isUnsaved) {
      mine ??= this.#content();
      const path = this.isReadOnly ? this.path.replace(/.*\//, "") : this.path;
      copy = (await this.#ownCopy()) ?? (await freeName(this.contents, path, "edited"));
      this.#copiedAt = (await this.contents.save(copy, mine)).last_modified;
    }
    [this.conflict, this.#changesSaved, this.#kept] = [{ copy }, changes, typed];
    throw new LeftAlone();
  }

  #content() {
    const { model, contentsModel } = this.context;
    if (!this.#notebook) return { type: contentsModel?.type, format: contentsModel?.format, content: model.toString() };
    const content = this.#isHurried ? this.#notebook.withoutOutputs() : model.toJSON();
    return { type: "notebook", format: "json", content };
  }

  /** @param {() => Promise<void>} revert */
  async #revert(revert) {
    await revert();
    [this.#changesSaved, this.conflict, this.failure] = [this.#changes, null, ""];
    this.#base = this.#kept = this.#typed();
    this.context.model.dirty = false;
    this.#maybeSaved.clear();
    this.#notebook?.noteLoaded();
  }

  #typed() {
    const { model } = this.context;
    return model.sharedModel.cells ? textOf(model.sharedModel.cells) : model.toString();
  }

  /** The path of this tab's copy, unless someone has changed that since. */
  async #ownCopy() {
    const copy = this.conflict?.copy;
    return copy && (await lookAt(this.contents, copy))?.last_modified === this.#copiedAt ? copy : undefined;
  }
}

/** JupyterLab takes an error of this name to mean that a save was called off, and shows no dialog. */
class LeftAlone extends Error {
  name = "ModalCancelError";
}

/** @param {readonly { cell_type: string, source: string }[]} cells */
function textOf(cells) {
  return JSON.stringify(cells.map(({ cell_type, source }) => [cell_type, source]));
}
