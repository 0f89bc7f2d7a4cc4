// The files that are open in JupyterLab: which hold unsaved edits, and saving them without ever
// writing over a newer version. Every save goes through here, JupyterLab's own and Ctrl+S too.

/** @import { Contents } from "@jupyterlab/services" */

import { clock } from "../../shared/clock.js";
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
  /** Whether a save has failed since then. */
  hasFailed = false;
  #isLocked = false;
  #wasEverOpen = false;
  // Changes are counted here, since a save clears JupyterLab's own flag even for what was typed meanwhile.
  #changes = 0;
  #changesSaved = 0;
  /** @type {string | undefined} What had been typed when the file was last loaded or saved. */
  #base;
  #overwrite = false;
  /** @type {string | undefined} The copy's time as this tab left it. The contestant may edit the copy too. */
  #copiedAt;
  #queue;
  #queued = 0;
  #plainSave;

  /** @param {DocumentContext} context @param {Contents.IManager} contents */
  constructor(context, contents) {
    this.context = context;
    this.contents = contents;
    this.#queue = context.ready.then(() => this.#countChanges());
    this.#plainSave = context.save.bind(context);
    const revert = context.revert.bind(context);
    context.save = () => this.#inTurn(() => this.#save(false));
    context.revert = () => this.#inTurn(() => this.#revert(revert));
    // JupyterLab's own would ask "File Changed", with the focus on Overwrite.
    this.#internals._raiseConflict = (_, mine) => this.#meetNewerFile(mine);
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

  get isSaving() {
    return this.#queued > 0;
  }

  /** Returns whether the file itself was written. JupyterLab shows why a save failed. */
  save() {
    return this.context.save().then(
      () => true,
      () => false,
    );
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

  #countChanges() {
    const { model } = this.context;
    if (model.dirty) this.#changes++;
    else this.#base = this.#typed();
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
    if (this.#isLocked) throw new LeftAlone();
    const [changes, typed] = [this.#changes, this.#typed()];
    this.#overwrite = overwrite;
    try {
      await (this.isReadOnly ? this.#saveInTheHome() : this.#plainSave());
      [this.#changesSaved, this.#base] = [changes, typed];
      [this.savedAt, this.hasFailed] = [clock.now, false];
      if (this.isUnsaved) this.context.model.dirty = true;
      const copy = await this.#ownCopy().catch(console.debug);
      if (copy) this.contents.delete(copy).catch(console.debug);
      this.conflict = null;
    } catch (error) {
      this.hasFailed = !(error instanceof LeftAlone);
      if (!this.hasFailed) this.#changesSaved = changes;
      this.#internals.saveState.emit("failed"); // Otherwise the status bar stays at "Saving started".
      throw error;
    } finally {
      this.triedAt = performance.now();
    }
  }

  /** What is typed into a read-only file, such as a task's own notebook, is saved as a copy in the home. */
  async #saveInTheHome() {
    const { model, contentsModel } = this.context;
    if (this.isUnsaved && contentsModel) {
      const { type, format } = contentsModel;
      const content = format === "json" ? model.toJSON() : model.toString();
      this.conflict = { copy: await this.#saveCopy({ type, format, content }) };
    }
    throw new LeftAlone();
  }

  /** @param {Partial<Contents.IModel>} mine */
  async #saveCopy(mine) {
    const copy = (await this.#ownCopy()) ?? (await this.#freeName());
    this.#copiedAt = (await this.contents.save(copy, mine)).last_modified;
    return copy;
  }

  /** @param {() => Promise<void>} revert */
  async #revert(revert) {
    await revert();
    [this.#changesSaved, this.#base, this.conflict] = [this.#changes, this.#typed(), null];
    [this.context.model.dirty, this.hasFailed] = [false, false];
  }

  #typed() {
    const { model } = this.context;
    return model.sharedModel.cells ? sourcesOf(model.sharedModel.cells) : model.toString();
  }

  /** @param {Partial<Contents.IModel>} mine */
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

  /**
   * Whether the newer file differs only in its outputs, as when another tab has run a cell.
   * @param {Partial<Contents.IModel>} mine @param {string} typed
   */
  async #losesNoTyping({ type }, typed) {
    if (type !== "notebook") return false;
    const theirs = await this.contents.get(this.path, { type, content: true }).catch(() => null);
    return theirs !== null && [this.#base, typed].includes(sourcesOf(theirs.content.cells));
  }

  /** The path of this tab's copy, unless someone has changed that since. */
  async #ownCopy() {
    const copy = this.conflict?.copy;
    return copy && (await this.#lookAt(copy))?.last_modified === this.#copiedAt ? copy : undefined;
  }

  /** Only a 404 shows that there is no such file. After any other failure, it must not be written over. @param {string} path */
  #lookAt(path) {
    return this.contents.get(path, { content: false }).catch((error) => {
      if (error.response?.status !== 404) throw error;
    });
  }

  async #freeName() {
    const path = this.isReadOnly ? this.path.replace(/.*\//, "") : this.path;
    for (let number = 1; ; number++) {
      const name = path.replace(/(?<=[^/])(\.[^./]*)?$/, `.edited-${number}$1`);
      if (!(await this.#lookAt(name))) return name;
    }
  }
}

/** JupyterLab takes an error of this name to mean that a save was called off, and shows no dialog. */
class LeftAlone extends Error {
  name = "ModalCancelError";
}

/** @param {readonly { source: string | string[] }[]} cells */
function sourcesOf(cells) {
  return JSON.stringify(cells.map(({ source }) => [source].flat().join("")));
}
