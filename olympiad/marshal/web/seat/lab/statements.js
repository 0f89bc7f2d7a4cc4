// A task's statement and its translations: which one opens, picking another, and how they are shown.
// seat_statements.py is the other end.

import { clock, plainFetch } from "../../shared/clock.js";
import { element, option, redraw } from "../../shared/dom.js";
import { languageName, RIGHT_TO_LEFT, word } from "../../shared/words.js";
import { storageKey } from "../banners.js";
import { openWidgets } from "./widgets.js";

/** @type {Record<string, string>} */
const VIEWERS = { md: "Markdown Preview", pdf: "PDF", html: "HTML Viewer", ipynb: "Notebook" };
/** Formulas and the names of libraries are in Latin letters in any statement, so a minority decides. */
const RIGHT_TO_LEFT_SHARE = 0.25;

/** @type {Map<string, Statement>} By round and task. */
const statements = new Map();

/** @param {Lab} app @param {SeatRound} round @param {SeatTask} task */
export function statementOf(app, round, task) {
  const key = `${round.name}/${task.name}`;
  const statement = statements.get(key) ?? new Statement(app, round.name, task.name);
  statements.set(key, statement);
  return statement;
}

class Statement {
  /** @type {StatementVersions} */
  #versions = { all: [], own: null };
  #askedAfter = "";
  #app;
  #names;
  /** The list from which another version is picked. It is hidden if there is only one. */
  choice = element("select", [], { hidden: true });

  /** @param {Lab} app @param {string} round @param {string} task */
  constructor(app, round, task) {
    this.#app = app;
    this.#names = { round, task };
    this.choice.onchange = () => this.pick(this.choice.value);
  }

  /**
   * Ask the seat for the versions, if they may have changed. An open one that has changed is read again.
   * @param {unknown} state It changes whenever the task's files may have.
   */
  async follow(state) {
    const after = JSON.stringify([state, clock.said.reads, clock.said.home]);
    if (after !== this.#askedAfter) {
      const reads = clock.said.reads.map((code) => ["reads", code]);
      const query = new URLSearchParams([...Object.entries(this.#names), ...reads]);
      const answer = await plainFetch(`/olympiad/statements?${query}`, { signal: AbortSignal.timeout(10_000) });
      if (!answer.ok) throw new Error(answer.statusText);
      const before = this.#versions.all;
      [this.#versions, this.#askedAfter] = [await answer.json(), after];
      for (const { context } of openWidgets(this.#app)) {
        const [was, is] = [before.find(({ path }) => path === context?.path), this.at(context?.path)];
        if (was && is && was.stamp !== is.stamp && !is.isOfficial && !context?.model.dirty) context?.revert();
      }
    }
    this.#drawChoice();
  }

  /** The version that the contestant last picked, or else the one for their language. */
  get current() {
    return this.at(localStorage.getItem(this.#key("picked"))) ?? this.at(this.#versions.own);
  }

  /** @param {string | null} [path] */
  at(path) {
    return this.#versions.all.find((each) => each.path === path);
  }

  /** @returns {Promise<OpenWidget> | undefined} */
  open(options = {}, path = this.current?.path) {
    if (!path) return;
    const factory = VIEWERS[path.replace(/.*\./, "").toLowerCase()];
    // A kernel would write its name into a notebook that cannot be saved.
    const kernel = path.startsWith("tasks/") ? { kernelPreference: { shouldStart: false, canStart: false } } : {};
    return this.#app.commands.execute("docmanager:open", { path, factory, options, ...kernel });
  }

  /** @param {string} path */
  pick(path) {
    localStorage.setItem(this.#key("picked"), path);
    this.#noteSeen(this.current, true);
    this.open();
  }

  /** Word that the contestant's own translation is behind, or has arrived or changed since they began. @returns {Banner[]} */
  get news() {
    const { current } = this;
    const [path, stamp] = this.#noteSeen(current, false);
    if (current?.isBehind) {
      const [id, title] = [`behind/${current.path}/${current.stamp}`, this.#names.task];
      return [{ id, kind: "news", title, text: word("translation behind") }];
    }
    if (!current || current.isOfficial || (path === current.path && stamp === current.stamp)) return [];
    const text = word(path === current.path ? "translation updated" : "translation arrived", this.#names);
    const choices = /** @type {Banner["choices"]} */ ([[word("open translation"), () => this.pick(current.path)]]);
    return [{ id: `translation/${current.path}/${current.stamp}`, kind: "news", text, choices }];
  }

  /**
   * The path and stamp of the version that the contestant began with, or last picked.
   * @param {StatementVersion | undefined} version @param {boolean} anew @returns {string[]}
   */
  #noteSeen(version, anew) {
    const key = this.#key("seen");
    if (version && (anew || !localStorage.getItem(key))) {
      localStorage.setItem(key, JSON.stringify([version.path, version.stamp]));
    }
    return JSON.parse(localStorage.getItem(key) ?? "[]");
  }

  #drawChoice() {
    const { all } = this.#versions;
    this.choice.hidden = all.every((each) => each.isOfficial);
    redraw(this.choice, all, () => {
      this.choice.ariaLabel = word("which statement");
      const labels = all.map(labelOf);
      const options = all.map(({ path }, at) => {
        const isShared = labels.indexOf(labels[at]) !== labels.lastIndexOf(labels[at]);
        return option(path, isShared ? `${labels[at]} (${path.replace(/.*\//, "")})` : labels[at]);
      });
      const translations = options.splice(all.filter((each) => each.isOfficial).length);
      return [...options, ...translations.sort((a, b) => a.text.localeCompare(b.text))];
    });
    if (document.activeElement !== this.choice) this.choice.value = this.current?.path ?? "";
  }

  /** @param {string} what */
  #key(what) {
    return storageKey(`${what}/${this.#names.round}/${this.#names.task}`);
  }
}

/** A language goes by its name for itself, and a delegation by its folder's. @param {StatementVersion} version */
function labelOf({ name, language, isOfficial }) {
  if (isOfficial) return `★ ${word("official")}`;
  return name.replace("_", "-").toLowerCase() === language.toLowerCase() ? languageName(language, language) : name;
}

/** Call this often, since the contestant opens statements too. @param {Lab} app */
export function dressStatements(app) {
  for (const { context, content, node, title } of openWidgets(app)) {
    const version = [...statements.values()].map((each) => each.at(context?.path)).find(Boolean);
    if (version) dressText(node, version);
    if (!context?.path.startsWith("tasks/")) continue;
    // Every statement has the same name, so lab.css adds its task's. Renaming the tab would rename the file.
    const tab = document.querySelector(`.lm-TabBar-tab[data-id="${CSS.escape(node.id)}"] .lm-TabBar-tabLabel`);
    if (tab instanceof HTMLElement && title.label.startsWith("statement.")) {
      const [, , task, , translation] = context.path.split("/");
      tab.dataset.task = version && translation ? `${task} (${translation})` : task;
    }
    // JupyterLab shows HTML with no origin, so the gate would refuse its pictures. A task's HTML is
    // given the seat's origin instead, for as long as it may run no scripts.
    if (content?.sandbox?.length === 0) {
      const { url } = content;
      content.sandbox = ["allow-same-origin"];
      if (url) content.url = url; // Setting it loads the page again.
    }
  }
}

/** @type {WeakSet<Element>} The first element of each text that has been given its direction. */
const directed = new WeakSet();

/** Give a statement the direction of its script. lab.css shows the note. @param {HTMLElement} node @param {StatementVersion} version */
function dressText(node, { language, isOfficial, isBehind }) {
  const note = isOfficial ? "" : word(isBehind ? "translation behind" : "translation");
  const top = node.querySelector(".jp-RenderedMarkdown");
  if (top instanceof HTMLElement && (top.dataset.note ?? "") !== note) top.dataset.note = note;
  top?.classList.toggle("olympiad-behind", isBehind);
  const framed = node.querySelector("iframe")?.contentDocument;
  const page = framed?.readyState === "loading" ? null : framed?.body;
  for (const text of [...node.querySelectorAll(".jp-RenderedMarkdown"), ...(page ? [page] : [])]) {
    const first = text.firstElementChild;
    if (!first || directed.has(first) || (text === page && page.closest("[dir]"))) continue;
    directed.add(first);
    text.setAttribute("dir", directionOf(text));
    // The language decides which of Chinese, Japanese and Korean a font draws.
    if (!isOfficial && text !== page) text.setAttribute("lang", language);
  }
}

/** @param {Element} text */
function directionOf(text) {
  const nodes = text.ownerDocument.createTreeWalker(text, NodeFilter.SHOW_TEXT);
  let prose = "";
  while (nodes.nextNode()) {
    if (!nodes.currentNode.parentElement?.closest("code, pre, script, style")) prose += nodes.currentNode.textContent;
  }
  const count = (/** @type {RegExp} */ letters) => prose.match(letters)?.length ?? 0;
  return count(RIGHT_TO_LEFT) > RIGHT_TO_LEFT_SHARE * count(/\p{L}/gu) ? "rtl" : "ltr";
}
