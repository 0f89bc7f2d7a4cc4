// A browser tab for unit tests: a document, a clock that the test moves, and a network that it answers.

import { readFileSync } from "node:fs";
import { registerHooks } from "node:module";
import { Window } from "happy-dom";

const WEB = new URL("../../olympiad/marshal/web/", import.meta.url);
const WORDS = JSON.parse(readFileSync(new URL("languages/en.json", WEB), "utf8"));
const GLOBALS = ["document", "localStorage", "Node", "HTMLElement", "ResizeObserver", "Event", "CSS"];
const STEP_MILLISECONDS = 10;
export const ORIGIN = "https://seat-01.hall.test";

// A page's modules keep state, so each tab loads its own copies of them.
let tabs = 0;
registerHooks({
  resolve(specifier, context, next) {
    const found = next(specifier, context);
    return found.url.startsWith(WEB.href) ? { ...found, url: `${found.url}?tab=${tabs}` } : found;
  },
});

export const never = () => new Promise(() => {});
export const later = (seconds, value) => new Promise((done) => setTimeout(done, seconds * 1000, value));
export const unreachable = () => Promise.reject(new TypeError("Failed to fetch"));

export class Tab {
  /** By path, a function that is given the request's JSON and URL. It returns JSON or a Response. */
  routes = {};
  /** Each request that was sent, as `{ method, path, body, at }`. */
  sent = [];
  /** Each address that the page went to. */
  visited = [];

  constructor(test) {
    tabs++;
    this.timers = test.mock.timers;
    this.timers.enable({ apis: ["setTimeout", "setInterval", "Date"] });
    test.mock.method(performance, "now", () => Date.now());
    test.mock.method(console, "debug", () => {});
    test.mock.method(AbortSignal, "timeout", (milliseconds) => {
      const controller = new AbortController();
      setTimeout(() => controller.abort(), milliseconds);
      return controller.signal;
    });
    const window = new Window({ url: ORIGIN, settings: { disableCSSFileLoading: true } });
    Object.defineProperties(globalThis, {
      ...Object.fromEntries(GLOBALS.map((name) => [name, { value: window[name], configurable: true }])),
    });
    window.console.error = () => {};
    Object.assign(globalThis, {
      window: globalThis,
      jupyterapp: undefined,
      location: { origin: ORIGIN, assign: (address) => this.visited.push(address) },
      addEventListener: window.addEventListener.bind(window),
      dispatchEvent: window.dispatchEvent.bind(window),
      fetch: (...given) => this.#answer(...given),
    });
  }

  /** The seconds since the tab was opened. */
  get now() {
    return Date.now() / 1000;
  }

  load(path) {
    return import(new URL(path, WEB));
  }

  /** Let time pass, and with it whatever was waiting for a timer or a promise. */
  async pass(seconds) {
    for (let left = seconds * 1000; left > 0; left -= STEP_MILLISECONDS) {
      await new Promise(setImmediate);
      this.timers.tick(STEP_MILLISECONDS);
    }
    await new Promise(setImmediate);
  }

  /** A gate with a round that ends at `round.deadline`. The test may change the round as it goes. */
  serveRound(deadline, path = "/_olympiad/now") {
    const round = { deadline, phase: "running", round: "final", home: "home/0", board: "0.0" };
    this.routes[path] = () => {
      const isOver = round.phase === "running" && this.now >= round.deadline;
      const clock = isOver ? { phase: round.after ?? "over", seconds: null } : {};
      const constant = { now: 1e9 + this.now, timezone: "UTC", language: "en", words: WORDS };
      return { seconds: round.deadline - this.now, ...round, ...clock, ...constant };
    };
    return round;
  }

  sentTo(path) {
    return this.sent.filter((each) => each.path === path);
  }

  text(selector) {
    return document.querySelector(selector).textContent;
  }

  press(label) {
    [...document.querySelectorAll("button")].find((each) => each.textContent === label).click();
  }

  async #answer(given, options) {
    const request = new Request(typeof given === "string" ? new URL(given, ORIGIN) : given, options);
    const [url, text] = [new URL(request.url), await request.text()];
    const body = text ? JSON.parse(text) : undefined;
    request.signal.throwIfAborted();
    this.sent.push({ method: request.method, path: url.pathname, body, at: this.now });
    const signal = options?.signal ?? request.signal;
    const aborted = new Promise((_, fail) => signal.addEventListener("abort", () => fail(signal.reason)));
    const answer = await Promise.race([(this.routes[url.pathname] ?? unreachable)(body, url), aborted]);
    return answer instanceof Response ? answer : Response.json(answer);
  }
}
