// The files that are open in JupyterLab: which hold unsaved edits, and saving them without ever
// writing over a newer version. Every save goes through here, JupyterLab's own and Ctrl+S too.

import { clock } from "./clock.js";
import { openWidgets } from "./widgets.js";

const known = new Map();

// To be called often. A file that opens between two calls can be saved before the second, so each
// is adopted as its view is made. Connecting to a signal again does nothing.
export function openDocuments(app) {
  for (const factory of app.docRegistry.widgetFactories()) factory.widgetCreated.connect(adoptNew);
  openWidgets(app).forEach(adopt);
  for (const context of known.keys()) if (context.isDisposed) known.delete(context);
  return [...known.values()].filter((file) => file.context.isReady);
}

const adoptNew = (factory, view) => adopt(view);

function adopt({ context, content }) {
  if (!context?.ready) return;
  const { contents } = window.jupyterapp.serviceManager;
  if (!known.has(context)) known.set(context, new OpenDocument(context, contents));
  known.get(context).views.add(content);
}

class OpenDocument {
  // Set while the file on disk is someone else's, or read-only. Its `copy` is where this tab's edits go.
  conflict = null;
  views = new Set();
  // When the last save ended, and whether it failed.
  triedAt = 0;
  failed = false;
  // By the cluster's time, when a save last succeeded. Until the next does, a failure is remembered.
  savedAt = 0;
  hasFailed = false;
  #isLocked = false;
  #wasEverOpen = false;
  // JupyterLab's own flag will not do: a save clears it for what was typed meanwhile, too.
  #changes = 0;
  #changesSaved = 0;
  // What had been typed when the file was last loaded or saved.
  #base;
  #overwrite = false;
  // The copy's time as this tab left it. The contestant may go on to edit the copy itself.
  #copiedAt;
  #queue;
  #queued = 0;

  constructor(context, contents) {
    Object.assign(this, { context, contents });
    this.#queue = context.ready.then(() => this.#countChanges());
    const [save, revert] = [context.save.bind(context), context.revert.bind(context)];
    context.save = () => this.#inTurn(() => this.#save(save));
    context.revert = () => this.#inTurn(() => this.#revert(revert));
    // This is what would ask "File Changed", with the focus on Overwrite.
    context._raiseConflict = (_, mine) => this.#meetNewerFile(mine);
  }

  get path() {
    return this.context.path;
  }

  get isReadOnly() {
    return !this.context.contentsModel.writable;
  }

  // A kernel that starts changes its notebook, even a task's that is read-only. That is no edit.
  get isUnsaved() {
    if (this.#changes <= this.#changesSaved) return false;
    if (this.isReadOnly && this.#typed() === this.#base) this.#changesSaved = this.#changes;
    return this.#changes > this.#changesSaved;
  }

  get isSaving() {
    return this.#queued > 0;
  }

  // JupyterLab itself shows why a save failed.
  save() {
    this.context.save().catch(() => {});
  }

  // In a review nothing can be saved, so nothing can be typed. To be called often: editors come late.
  lock(isLocked) {
    this.#wasEverOpen ||= !isLocked;
    // Opening a notebook may mend its metadata, which is no work of the contestant's.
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

  overwrite() {
    this.#overwrite = true;
    this.save();
  }

  #countChanges() {
    const { model } = this.context;
    if (model.dirty) this.#changes++;
    else this.#base = this.#typed();
    // Not every change is one to the file: a cell's [*] is not.
    model.contentChanged.connect(() => queueMicrotask(() => model.dirty && this.#changes++));
  }

  // Of two saves at once, each would take the other's write for someone else's.
  #inTurn(step) {
    this.#queued++;
    const done = this.#queue.then(step).finally(() => this.#queued--);
    this.#queue = done.catch(() => {});
    return done;
  }

  async #save(save) {
    if (this.#isLocked) throw new LeftAlone();
    const [changes, typed] = [this.#changes, this.#typed()];
    this.failed = false;
    try {
      await (this.isReadOnly ? this.#saveInTheHome() : save());
      [this.#changesSaved, this.#base] = [changes, typed];
      [this.savedAt, this.hasFailed] = [clock.now, false];
      if (this.isUnsaved) this.context.model.dirty = true;
      if (await this.#ownsTheCopy()) this.contents.delete(this.conflict.copy).catch(() => {});
      this.conflict = null;
    } catch (error) {
      if (error instanceof LeftAlone) this.#changesSaved = changes;
      else this.failed = this.hasFailed = true;
      this.context.saveState.emit("failed"); // Or the status bar stays at "Saving started".
      throw error;
    } finally {
      [this.triedAt, this.#overwrite] = [performance.now(), false];
    }
  }

  // What is typed into a file that cannot be written, such as a task's own, would be lost.
  async #saveInTheHome() {
    const { model, contentsModel: { type, format } } = this.context;
    if (this.isUnsaved) {
      const content = format === "json" ? model.toJSON() : model.toString();
      this.conflict = { copy: await this.#saveCopy({ type, format, content }) };
    }
    throw new LeftAlone();
  }

  async #saveCopy(mine) {
    const copy = (await this.#ownsTheCopy()) ? this.conflict.copy : await this.#freeName();
    this.#copiedAt = (await this.contents.save(copy, mine)).last_modified;
    return copy;
  }

  async #revert(revert) {
    await revert();
    [this.#changesSaved, this.#base, this.conflict] = [this.#changes, this.#typed(), null];
    this.context.model.dirty = false;
  }

  #typed() {
    const { model } = this.context;
    return model.sharedModel.cells ? sourcesOf(model.sharedModel.cells) : model.toString();
  }

  async #meetNewerFile(mine) {
    const { contents, path } = this;
    const typed = this.#typed();
    const wasEdited = typed !== this.#base;
    if (this.#overwrite || (wasEdited && (await this.#losesNoTyping(mine, typed)))) {
      await contents.save(path, mine);
      return contents.get(path, { content: false, hash: true });
    }
    const copy = wasEdited && this.isUnsaved ? await this.#saveCopy(mine) : this.conflict?.copy;
    this.conflict = { copy };
    throw new LeftAlone();
  }

  // Another tab may have saved this notebook for no more than a cell's output.
  async #losesNoTyping({ type }, typed) {
    if (type !== "notebook") return false;
    const theirs = await this.contents.get(this.path, { type, content: true }).catch(() => null);
    return theirs !== null && [this.#base, typed].includes(sourcesOf(theirs.content.cells));
  }

  async #ownsTheCopy() {
    const copy = this.conflict?.copy;
    return copy && (await this.#lookAt(copy))?.last_modified === this.#copiedAt;
  }

  #lookAt(path) {
    return this.contents.get(path, { content: false }).catch(() => null);
  }

  async #freeName() {
    const path = this.isReadOnly ? this.path.split("/").at(-1) : this.path;
    for (let number = 1; ; number++) {
      const name = path.replace(/(?<=[^/])(\.[^./]*)?$/, `.edited-${number}$1`);
      if (!(await this.#lookAt(name))) return name;
    }
  }
}

// By this name JupyterLab knows a save that was called off, and shows no error.
class LeftAlone extends Error {
  name = "ModalCancelError";
}

function sourcesOf(cells) {
  return JSON.stringify(cells.map(({ source }) => [source].flat().join("")));
}
