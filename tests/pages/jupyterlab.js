// A stand-in for JupyterLab with a home in memory. It saves as JupyterLab's `Context` does: it looks
// at the file, calls `_raiseConflict` if that has changed, and clears `dirty` once it has written.
// The tests in tests/lab/page run the same pages in the real one.

import { later } from "./browser.js";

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

  write(path, content, writable = true) {
    const type = path.endsWith(".ipynb") ? "notebook" : "file";
    this.files.set(path, { type, content, writable, last_modified: `${++this.#stamps}` });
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

  async delete(path) {
    this.files.delete(path);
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
    const context = this;
    this.model = {
      dirty: false,
      contentChanged: { connect: (listener) => this.#listeners.push(listener) },
      toString: () => this.content,
      get sharedModel() {
        return { cells: context.content.cells };
      },
    };
  }

  type(content) {
    [this.content, this.model.dirty] = [content, true];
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

export class JupyterLab {
  home = new Home();
  widgets = [];
  shell = { widgets: (area) => (area === "main" ? this.widgets : []) };
  docRegistry = { widgetFactories: () => [] };
  commands = { execute() {} };

  constructor() {
    const manager = { refreshRunning() {} };
    this.serviceManager = { contents: this.home, sessions: manager, kernels: manager, terminals: manager };
    this.serviceManager.kernelspecs = { refreshSpecs() {} };
    window.jupyterapp = this;
  }

  /** Write a file, and open it in a tab. Returns its context. */
  open(path, content, writable) {
    this.home.write(path, content, writable);
    const options = {};
    const editor = { getOption: (name) => options[name], setOption: (name, to) => Reflect.set(options, name, to) };
    const context = Object.assign(new Context(this.home, path), { editor });
    this.widgets.push({ context, content: { editor }, node: { id: path }, title: { label: path } });
    return context;
  }
}
