// Saving a notebook in one request, which holds the text of all cells and only the outputs that have
// changed. JupyterLab's own save sends the whole file. seat_notebooks.py is the other end.

/** @import { Contents } from "@jupyterlab/services" */

export class NotebookSaver {
  #editor = "";
  #serial = 0;
  /** @type {{ hash?: string, keys: string[] }} A file that this tab has seen, and the keys of its cells. */
  #base = { keys: [] };
  /** @type {WeakMap<SharedCell, number>} How often each cell's bulk, its outputs or attachments, has changed. */
  #changes = new WeakMap();
  /** @type {Map<string, [SharedCell, number]>} By key, the bulk that the seat has. */
  #sent = new Map();
  #underWay = new AbortController();
  #context;

  /** @param {DocumentContext} context */
  constructor(context) {
    this.#context = context;
    this.noteLoaded();
  }

  /** The notebook has just been read from its file. */
  noteLoaded() {
    const cells = this.#context.model.dirty ? [] : [...this.#cells()];
    this.#editor = crypto.randomUUID();
    this.#base = { hash: this.#context.contentsModel?.hash, keys: cells.map(([key]) => key) };
    this.#sent = new Map(cells.map(([key, cell]) => [key, [cell, this.#changesOf(cell)]]));
  }

  /**
   * Let the next save replace a newer file.
   * @param {NewerNotebook} newer @param {boolean} hasOurCells Whether its cells are those last loaded or saved.
   */
  replace({ hash }, hasOurCells) {
    this.#base = { hash, keys: hasOurCells ? this.#base.keys : [] };
    this.#sent.clear();
  }

  /** Give up the request that is under way. The seat may have carried it out. */
  abandon() {
    this.#underWay.abort();
  }

  /** The notebook as a file holds it, but for its bulk. */
  withoutOutputs() {
    const { cells, ...rest } = this.#text();
    const notRun = { outputs: [], execution_count: null };
    return {
      ...rest,
      nbformat_minor: 5,
      cells: cells.map((it) => (it.cell_type === "code" ? { ...it, ...notRun } : it)),
    };
  }

  #text() {
    const { metadata, nbformat, nbformat_minor, cells = [] } = this.#context.model.sharedModel;
    const bare = cells.map(({ id, cell_type, source, metadata }) => ({ id, cell_type, source, metadata }));
    return { metadata, nbformat, nbformat_minor, cells: bare };
  }

  /**
   * Send one request. If it brings neither `saved` nor `newer`, another is needed.
   * @param {boolean} hurry Whether to send the text alone. The file then keeps the outputs that it has.
   * @returns {Promise<{ saved?: Contents.IModel, newer?: NewerNotebook }>}
   */
  async send(hurry) {
    const cells = this.#cells();
    const [keys, state] = [[...cells.keys()], /** @type {Map<string, [SharedCell, number]>} */ (new Map())];
    /** @type {Record<string, object>} */
    const bulk = {};
    for (const [key, cell] of hurry ? [] : cells) {
      const [sent, changes] = this.#sent.get(key) ?? [];
      state.set(key, [cell, this.#changesOf(cell)]);
      if (sent !== cell || changes !== this.#changesOf(cell)) bulk[key] = cell.toJSON();
    }
    const given = { editor: this.#editor, serial: ++this.#serial, base: this.#base, hurry, keys, bulk };
    const told = await this.#put({ ...given, notebook: this.#text() });
    if (hurry || told.newer) return told;
    if (told.saved) this.#base = { hash: told.saved.hash, keys };
    if (told.saved || told.lacking) this.#sent = state;
    for (const key of told.lacking ?? []) this.#sent.delete(key);
    return told;
  }

  /** @param {object} given */
  async #put(given) {
    this.#underWay = new AbortController();
    const { signal } = this.#underWay;
    const path = this.#context.path.split("/").map(encodeURIComponent).join("/");
    try {
      const answer = await fetch(`/olympiad/notebook/${path}`, { method: "PUT", body: JSON.stringify(given), signal });
      if (answer.ok) return await answer.json();
      throw new Error((await answer.json().catch(() => null))?.message ?? `HTTP ${answer.status}`);
    } catch (error) {
      if (signal.aborted) return {};
      throw error;
    }
  }

  /** The cells by their keys. A key is a cell's id, which a pasted cell may share with another. */
  #cells() {
    /** @type {Map<string, SharedCell>} */
    const cells = new Map();
    for (const cell of this.#context.model.sharedModel.cells ?? []) {
      cells.set(cells.has(cell.id) ? `${cell.id}/${cells.size}` : cell.id, cell);
    }
    return cells;
  }

  /** @param {SharedCell} cell */
  #changesOf(cell) {
    if (!this.#changes.has(cell)) {
      this.#changes.set(cell, 0);
      cell.changed.connect((_, change) => {
        const isTyping = change.sourceChange && Object.keys(change).length === 1;
        if (!isTyping) this.#changes.set(cell, this.#changesOf(cell) + 1);
      });
    }
    return this.#changes.get(cell) ?? 0;
  }
}
