// The files of a hand-in, for a juror to read. Nothing in them is ever run, or taken for HTML.

import { attempt, outcomeLine } from "../shared/asking.js";
import { plainFetch } from "../shared/clock.js";
import { element, fill } from "../shared/dom.js";
import { word } from "../shared/words.js";

/** Larger files are only offered for download. */
const MOST_BYTES = 32 * 2 ** 20;
const MOST_CHARACTERS = 200_000;
/** The first few files are shown at once, and the others when they are opened. */
const OPEN_AT_ONCE = 5;
/** @type {Record<string, string>} */
const PICTURES = { gif: "gif", jpeg: "jpeg", jpg: "jpeg", png: "png", svg: "svg+xml", webp: "webp" };

/** @param {string} handIn @param {Record<string, number>} sizes By path. */
export function filesOf(handIn, sizes) {
  return Object.entries(sizes).map(([path, size], place) => {
    const address = `/_olympiad/desk/handed-in?${new URLSearchParams({ handIn, path })}`;
    const [content, outcome] = [element("div"), outcomeLine()];
    const link = element("a", [word("open file")], { href: address, target: "_blank" });
    const name = element("summary", [element("b", [path]), ` ${word("bytes", { size })} `, link]);
    const file = element("details", [name, content, outcome], { open: place < OPEN_AT_ONCE });
    file.ontoggle = () => {
      if (!file.open || content.hasChildNodes()) return;
      attempt(content, outcome, async () => fill(content, await shown(address, path, size)));
    };
    return file;
  });
}

/** @param {string} address @param {string} path @param {number} size @returns {Promise<Child[]>} */
async function shown(address, path, size) {
  const suffix = path.toLowerCase().split(".").at(-1) ?? "";
  if (suffix === "pdf") {
    return [navigator.pdfViewerEnabled ? element("iframe", [], { src: address, title: path }) : notShown()];
  }
  if (size > MOST_BYTES) return [notShown()];
  const answer = await plainFetch(address).catch(() => null);
  const blob = answer?.ok && (await answer.blob().catch(() => null));
  if (!blob || blob.size !== size) throw new Error(word("file not through"));
  if (Object.hasOwn(PICTURES, suffix)) return [picture(await dataAddress(blob, `image/${PICTURES[suffix]}`), path)];
  const text = await blob.text();
  if (text.includes("\0")) return [notShown()];
  return (suffix === "ipynb" && notebook(text)) || [verbatim(text, /^(md|txt|rst)$/.test(suffix) ? "prose" : "")];
}

const notShown = () => element("p", [word("file not shown")], { className: "note" });

/** @param {string} src @param {string} alt */
const picture = (src, alt) => element("img", [], { src, alt });

/** The desk's pages take pictures from no other kind of address. @param {Blob} blob @param {string} type */
function dataAddress(blob, type) {
  return new Promise((resolve) => {
    const reader = new FileReader();
    reader.onload = () => resolve(reader.result);
    reader.readAsDataURL(new Blob([blob], { type }));
  });
}

/** @param {unknown} lines A notebook may keep a text as a list of lines. @param {string} className */
function verbatim(lines, className) {
  const text = [lines ?? ""].flat().join("");
  const cut = text.length > MOST_CHARACTERS && element("span", [word("file cut")], { className: "failed" });
  return element("pre", [text.slice(0, MOST_CHARACTERS), cut], {
    className,
    dir: className === "prose" ? "auto" : "ltr",
  });
}

/** Its cells, or null if it is damaged. @param {string} text @returns {Child[] | null} */
function notebook(text) {
  try {
    /** @type {NotebookCell[]} */
    const cells = JSON.parse(text).cells;
    return cells.flatMap(({ cell_type, source, outputs = [], attachments = {} }) => [
      verbatim(source, cell_type === "code" ? "code" : "prose"),
      ...Object.values(attachments).map(bundle),
      ...outputs.map((it) => (it.data ? bundle(it.data) : verbatim(it.text ?? `${it.ename}: ${it.evalue}`, "output"))),
    ]);
  } catch {
    return null;
  }
}

/** An output, which has its content in several forms. @param {Record<string, string | string[]>} forms */
function bundle(forms) {
  const type = Object.keys(forms).find((each) => /^image\/(png|jpeg|gif|webp|svg\+xml)$/.test(each));
  if (!type) return verbatim(forms["text/markdown"] ?? forms["text/plain"] ?? word("file not shown"), "output");
  const data = [forms[type]].flat().join("");
  return picture(type.includes("svg") ? `data:${type},${encodeURIComponent(data)}` : `data:${type};base64,${data}`, "");
}
