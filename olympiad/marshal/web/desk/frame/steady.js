// Other people's doings move the desk's buttons. A tap that lands on one which has only just moved,
// or only just appeared, was aimed at something else, so such a button takes no tap for a moment.

import { fellThrough, settle } from "../../shared/dom.js";

const REACTION_MILLISECONDS = 700;
/** One tile stands for the whole map, since they all move together. */
const GUARDED = [
  ":is(#olympiad-orders, #olympiad-queue, #olympiad-news, #olympiad-needy, dialog > :not(header)) button",
  "#olympiad-map > :first-child",
].join();

/** @type {WeakMap<Element, string>} */
const places = new WeakMap();

/** Where it is in its pane, however that is scrolled. It is empty if it is not shown. @param {HTMLElement} shown */
function placeOf(shown) {
  if (!shown.offsetParent) return "";
  let [x, y] = [0, 0];
  for (let it = shown; it; it = /** @type {HTMLElement} */ (it.offsetParent)) {
    [x, y] = [x + it.offsetLeft, y + it.offsetTop];
  }
  return `${x} ${y}`;
}

/** Note where each button is, and return those that were not there before. */
function moved() {
  const buttons = /** @type {HTMLElement[]} */ ([...document.querySelectorAll(GUARDED)]);
  return buttons.filter((button) => {
    const [before, now] = [places.get(button), placeOf(button)];
    places.set(button, now);
    return now && now !== before;
  });
}

export function guardButtons() {
  const guard = () => {
    for (const { parentElement } of moved()) settle(parentElement ?? undefined, REACTION_MILLISECONDS);
  };
  new MutationObserver(guard).observe(document.body, { subtree: true, childList: true, attributeFilter: ["hidden"] });
  addEventListener("mousedown", (event) => fellThrough(event) && event.preventDefault()); // It would select text.
  // What the reader moves on purpose is no surprise.
  for (const kind of ["input", "toggle", "resize"]) addEventListener(kind, moved, true);
  new MutationObserver(moved).observe(document.body, { attributeFilter: ["data-tab"] });
}
