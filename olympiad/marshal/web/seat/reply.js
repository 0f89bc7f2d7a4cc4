// Showing a model's reply. Of its Markdown, only code and bold type are set apart. All of it is put
// into text nodes, so a reply can never hold a link, a picture or a script.

import { element, redraw } from "../shared/dom.js";
import { word } from "../shared/words.js";

/**
 * Split a reply into prose and fenced code. Code whose fence is not yet closed runs to the end.
 * @param {string} text @returns {{ isCode: boolean, text: string }[]}
 */
export function blocksOf(text) {
  /** @type {{ fence: string, indent: number, lines: string[] }[]} */
  const blocks = [{ fence: "", indent: 0, lines: [] }];
  for (const line of text.split(/\r?\n/)) {
    const last = blocks[blocks.length - 1];
    const [, indent = "", fence, rest] = line.match(/^( *)(`{3,})([^`]*)$/) ?? [];
    if (fence && !last.fence) blocks.push({ fence, indent: indent.length, lines: [] });
    else if (fence?.startsWith(last.fence) && !rest.trim()) blocks.push({ fence: "", indent: 0, lines: [] });
    else last.lines.push(line.replace(new RegExp(`^ {0,${last.indent}}`), "")); // Code may be inside a list.
  }
  return blocks
    .map(({ fence, lines }) => ({ isCode: Boolean(fence), text: lines.join("\n").replace(/^\n+|\s+$/g, "") }))
    .filter((block) => block.text);
}

/**
 * Bring `place` up to date with a reply that grows. Finished blocks stay, and so does a selection.
 * @param {HTMLElement} place @param {string} text
 */
export function showReply(place, text) {
  const blocks = blocksOf(text);
  while (place.children.length > blocks.length) place.lastElementChild?.remove();
  for (const [number, block] of blocks.entries()) {
    const own = place.children[number] ?? place.appendChild(element("div"));
    redraw(own, block, () => (block.isCode ? code(block.text) : [prose(block.text)]));
  }
}

/** @param {string} text */
function prose(text) {
  const pieces = text.split(/(`[^`\n]+`|(?<!\w)\*\*[^*\s][^*\n]*(?<!\s)\*\*(?!\w))/).map((piece, number) => {
    if (number % 2 === 0) return piece;
    if (piece[0] === "`") return element("code", [piece.slice(1, -1)], { dir: "ltr" });
    return element("b", [piece.slice(2, -2)]);
  });
  return element("p", pieces, { className: "written", dir: "auto" });
}

/** @param {string} text */
function code(text) {
  const copy = element("button", [word("copy code")], { type: "button", className: "link" });
  copy.onclick = async () => {
    await navigator.clipboard.writeText(text);
    copy.textContent = word("code copied");
    setTimeout(() => copy.replaceChildren(word("copy code")), 2000);
  };
  return [copy, element("pre", [text], { dir: "ltr" })];
}
