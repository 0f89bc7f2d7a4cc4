// Watching what cells print: cutting output that would freeze the page, and explaining an error.

/** @import { IOutputAreaModel } from "@jupyterlab/outputarea" */

import { word } from "../../shared/words.js";
import { setBanners } from "../banners.js";
import { openWidgets } from "./widgets.js";

const [MOST_LINES, MOST_CHARACTERS] = [4000, 400_000];
/** What PyTorch says when a MIG slice's memory is full. */
const MISLEADING = /NVML_SUCCESS == r INTERNAL ASSERT FAILED/;

let isWatching = false;

/** Call this often. The first code cell gives the class that all outputs pass through. @param {Lab} app */
export function watchOutputs(app) {
  for (const { content } of isWatching ? [] : openWidgets(app)) {
    const outputs = content?.widgets?.find?.((cell) => cell.model?.outputs)?.model?.outputs;
    if (outputs) return wrap(Object.getPrototypeOf(outputs));
  }
}

/** @param {IOutputAreaModel} model */
function wrap(model) {
  const { add } = model;
  isWatching = true;
  model.add = function (output) {
    if (output.output_type === "error" && MISLEADING.test(`${output.evalue}`)) {
      setBanners("gpu", [{ id: `gpu/${Date.now()}`, text: word("gpu full") }]);
    }
    if (output.output_type !== "stream") return add.call(this, output);
    const last = this.length ? this.get(this.length - 1).toJSON() : null;
    const goesOn = last?.output_type === "stream" && last.name === output.name;
    const text = [goesOn ? last.text : "", output.text].flat().join("");
    if (text.length <= MOST_CHARACTERS && text.split("\n").length <= MOST_LINES) return add.call(this, output);
    if (!goesOn) return add.call(this, { ...output, text: shortened(text) });
    this.set(this.length - 1, { ...output, text: shortened(text) });
    return this.length;
  };
}

/** The beginning and the end of a long text, with room for it to grow again. @param {string} text */
function shortened(text) {
  const [lines, characters] = [MOST_LINES / 8, MOST_CHARACTERS / 8];
  const head = text.slice(0, characters).split("\n").slice(0, lines).join("\n");
  const tail = text.slice(-characters).split("\n").slice(-lines).join("\n");
  const whole = `${head.split(`\n${word("output cut")}`)[0]}\n${word("output cut")}\n${tail}`;
  // A cut may leave half of an emoji, and the server cannot save a notebook that has one.
  return whole.replace(/\p{Surrogate}/gu, "");
}
