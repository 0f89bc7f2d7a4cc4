// A home's history, with a button to restore a version. The panel and the desk both show it.

import { attempt, button, choice, element, field, outcomeLine, timeOfDay, word } from "./dom.js";

// `restore(path, version)` gives the gate's answer.
export function historyView(files, restore, preferred) {
  if (!files.length) return element("p", [word("none yet")]);
  const label = ({ path, versions }) => (versions[0].deleted ? `${path} (${word("deleted")})` : path);
  const [which, list, outcome] = [choice(files.map((file) => [file.path, label(file)])), element("ul"), outcomeLine()];
  const bringBack = (id) =>
    attempt(list, outcome, async () => {
      const { copy, late } = await restore(which.value, id);
      return `${word("restored", { copy })} ${late ? word("restored late") : ""}`;
    });
  const line = ({ id, saved, size }) =>
    element("li", [`${timeOfDay(saved, "medium")}, ${word("bytes", { size })}`, button(word("restore"), () => bringBack(id))]);
  which.onchange = () => list.replaceChildren(...files[which.selectedIndex].versions.map(line));
  if (files.some((file) => file.path === preferred)) which.value = preferred;
  which.onchange();
  return element("div", [field(word("file"), which), outcome, list], { className: "history" });
}
