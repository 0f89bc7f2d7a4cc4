// A stand-in for JupyterLab with a home in memory. It saves as JupyterLab's `Context` does: it looks
// at the file, calls `_raiseConflict` if that has changed, and clears `dirty` once it has written.
// For notebooks it stands in for seat_notebooks.py too, which has tests of its own.
// The tests in tests/lab/page run the same pages in the real one.

import { later } from "./browser.js";

const hashOf = (content) => JSON.stringify(content);
const failure = (status) => Object.assign(new Error(`HTTP ${status}`), { response: { status } });

class Home {
  files = new Map();
  /** Each write through JupyterLab, as `[path, seconds]`. */
  writes = [];
  /** How long a write takes. */
  seconds = 0;
  /** Given a method and a path, it may return an HTTP status with which that request fails. */
  fails = () => {};
  #stamps = 0;
  #ownHash;

  write(path, content, writable = true) {
    const type = path.endsWith(".ipynb") ? "notebook" : "file";
    this.files.set(path, { type, content, writable, hash: hashOf(content), last_modified: `${++this.#stamps}` });
  }

  read(path) {
    return this.files.get(path)?.content;
  }

  async get(path) {
    const status = this.fails("get", path) ?? (this.files.has(path) ? 0 : 404);
    if (status) throw failure(status);
    return this.files.get(path);
  }

  async save(path, { content }) {
    this.writes.push([path, Date.now() / 1000]);
    if (this.seconds) await later(this.seconds);
    if (this.fails("save", path)) throw failure(this.fails("save", path));
    this.write(path, content);
    return this.files.get(path);
  }

  /** The seat's answer to a notebook's save. */
  async saveNotebook(path, { base, notebook, keys, bulk }) {
    const { hash, content } = this.files.get(path);
    if (hash !== base.hash && hash !== this.#ownHash) return { newer: { hash, cells: content.cells } };
    const kept = (key) => content.cells.find(({ id }) => id === key)?.outputs;
    const cells = notebook.cells.map((cell, n) => ({ ...cell, outputs: bulk[keys[n]]?.outputs ?? kept(keys[n]) }));
    const saved = await this.save(path, { content: { cells } });
    this.#ownHash = saved.hash;
    return { saved };
  }

  /** A new server remembers no tab. */
  restart() {
    this.#ownHash = undefined;
  }

  async delete(path) {
    this.files.delete(path);
  }
}

class Cell {
  #listeners = [];
  changed = { connect: (listener) => this.#listeners.push(listener) };

  constructor(given) {
    Object.assign(this, given);
  }

  become({ source, outputs }) {
    const change = outputs === this.outputs ? { sourceChange: [] } : { outputsChange: [] };
    Object.assign(this, { source, outputs });
    for (const listener of this.#listeners) listener(this, change);
  }

  toJSON() {
    const { id, cell_type, source, outputs } = this;
    return { id, cell_type, source, outputs };
  }
}

class Context {
  ready = Promise.resolve();
  isReady = true;
  saveState = { emit() {} };
  #listeners = [];

  constructor(home, path) {
    Object.assign(this, { home, path, contentsModel: home.files.get(path) });
    this.content = this.contentsModel.content;
    this.cells = this.content.cells?.map((cell) => new Cell(cell));
    this.model = {
      dirty: false,
      contentChanged: { connect: (listener) => this.#listeners.push(listener) },
      toString: () => this.content,
      toJSON: () => this.content,
      sharedModel: { cells: this.cells },
    };
  }

  _handleError() {}

  _updateContentsModel(model) {
    this.contentsModel = model;
  }

  type(content) {
    [this.content, this.model.dirty] = [content, true];
    for (const [n, cell] of (this.cells ?? []).entries()) cell.become(content.cells[n]);
    for (const listener of this.#listeners) listener();
  }

  async save() {
    const mine = { type: this.contentsModel.type, content: this.content };
    const theirs = await this.home.get(this.path);
    const isNewer = theirs.last_modified !== this.contentsModel.last_modified;
    this.contentsModel = await (isNewer ? this._raiseConflict(theirs, mine) : this.home.save(this.path, mine));
    this.model.dirty = false;
  }

  async revert() {
    this.contentsModel = await this.home.get(this.path);
    this.content = this.contentsModel.content;
  }
}

const NO_OUTPUTS = [];

/** A notebook of one cell. */
export const notebook = (source, outputs = NO_OUTPUTS) => ({
  cells: [{ id: "1", cell_type: "code", source, outputs }],
});

export class JupyterLab {
  home = new Home();
  widgets = [];
  shell = { widgets: (area) => (area === "main" ? this.widgets : []) };
  docRegistry = { widgetFactories: () => [] };
  commands = { execute() {} };

  /** @param tab The tab whose requests to save a notebook are to reach this home. */
  constructor(tab) {
    this.routes = tab?.routes ?? {};
    const manager = { refreshRunning() {} };
    this.serviceManager = { contents: this.home, sessions: manager, kernels: manager, terminals: manager };
    this.serviceManager.kernelspecs = { refreshSpecs() {} };
    window.jupyterapp = this;
  }

  /** Write a file, and open it in a tab. Returns its context. */
  open(path, content, writable) {
    this.home.write(path, content, writable);
    this.routes[`/olympiad/notebook/${path}`] = (given) => this.home.saveNotebook(path, given);
    const options = {};
    const editor = { getOption: (name) => options[name], setOption: (name, to) => Reflect.set(options, name, to) };
    const context = Object.assign(new Context(this.home, path), { editor });
    this.widgets.push({ context, content: { editor }, node: { id: path }, title: { label: path } });
    return context;
  }
}
