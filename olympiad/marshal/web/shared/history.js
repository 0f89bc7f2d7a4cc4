// A home's history, with a button to restore a version. The panel and the desk both show it.

import { attempt, outcomeLine } from "./asking.js";
import { button, element, field, fill, option } from "./dom.js";
import { timeOfDay, word } from "./words.js";

/**
 * @param {FileHistory[]} files
 * @param {(path: string, version: string) => Promise<Restored>} restore
 * @param {string} [preferred] The file to show first.
 */
export function historyView(files, restore, preferred) {
  if (!files.length) return element("p", [word("none yet")]);
  const options = files.map(({ path, versions }) =>
    option(path, versions[0].deleted ? `${path} (${word("deleted")})` : path),
  );
  const [which, list, outcome] = [element("select", options), element("ul"), outcomeLine()];

  /** @param {Version} version */
  function line({ id, saved, size, blank }) {
    const bringBack = async () => {
      const { copy, late } = await restore(which.value, id);
      return `${word("restored", { copy })} ${late ? word("restored late") : ""}`;
    };
    const restoring = button(word("restore"), () => attempt(list, outcome, bringBack));
    const mark = (blank || !size) && element("span", [word("blank version")], { className: "badge warn" });
    const about = element("span", [`${timeOfDay(saved, "medium")}, ${word("bytes", { size })} `, mark]);
    return element("li", [about, restoring]);
  }

  const showVersions = () => fill(list, files[which.selectedIndex].versions.map(line));
  which.onchange = showVersions;
  if (preferred && files.some((file) => file.path === preferred)) which.value = preferred;
  showVersions();
  return element("div", [field(word("file"), which), outcome, list], { className: "history" });
}
