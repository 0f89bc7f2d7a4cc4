// Watching what cells print: gathering and cutting output that would freeze the page, and
// explaining an error.

/** @import { IOutput, IStream } from "@jupyterlab/nbformat" */
/** @import { IOutputAreaModel } from "@jupyterlab/outputarea" */

import { sleep } from "../../shared/clock.js";
import { word } from "../../shared/words.js";
import { setBanners } from "../banners.js";
import { openWidgets } from "./widgets.js";

const [MOST_LINES, MOST_CHARACTERS] = [4000, 400_000];
/** What PyTorch says when a MIG slice's memory is full. */
const MISLEADING = /NVML_SUCCESS == r INTERNAL ASSERT FAILED/;

/** Drawing an output takes longer the more it holds, so what is printed is drawn at most this often. */
const DRAW_MILLISECONDS = 250;

let isWatching = false;
/** @type {WeakMap<IOutputAreaModel, IStream[]>} What has been printed since it was last drawn, while that was just now. */
const gathered = new WeakMap();

/** Call this often. The first code cell gives the class that all outputs pass through. @param {Lab} app */
export function watchOutputs(app) {
  for (const { content } of isWatching ? [] : openWidgets(app)) {
    const outputs = content?.widgets?.find?.((cell) => cell.model?.outputs)?.model?.outputs;
    if (outputs) return wrap(Object.getPrototypeOf(outputs));
  }
}

/** @param {IOutputAreaModel} model */
function wrap(model) {
  const { add, clear } = model;
  isWatching = true;

  /** @param {IOutputAreaModel} area @param {IOutput} output */
  function print(area, output) {
    const last = area.length ? area.get(area.length - 1).toJSON() : null;
    const goesOn = last?.output_type === "stream" && last.name === output.name;
    const text = [goesOn ? last.text : "", output.text].flat().join("");
    if (text.length <= MOST_CHARACTERS && text.split("\n").length <= MOST_LINES) add.call(area, output);
    else if (goesOn) area.set(area.length - 1, { ...output, text: shortened(text) });
    else add.call(area, { ...output, text: shortened(text) });
  }

  /** Returns whether there was anything to draw. @param {IOutputAreaModel} area */
  function drawGathered(area) {
    const outputs = gathered.get(area)?.splice(0) ?? [];
    for (const output of area.isDisposed ? [] : outputs) print(area, output);
    return outputs.length > 0;
  }

  /** @param {IOutputAreaModel} area */
  async function gather(area) {
    const waiting = /** @type {IStream[]} */ ([]);
    gathered.set(area, waiting);
    do await sleep(DRAW_MILLISECONDS);
    while (gathered.get(area) === waiting && drawGathered(area));
    if (gathered.get(area) === waiting) gathered.delete(area);
  }

  model.add = function (output) {
    if (output.output_type === "error" && MISLEADING.test(`${output.evalue}`)) {
      setBanners("gpu", [{ id: `gpu/${Date.now()}`, text: word("gpu full") }]);
    }
    const [stream, waiting] = [/** @type {IStream} */ (output), gathered.get(this)];
    const last = waiting?.at(-1);
    if (output.output_type !== "stream") {
      drawGathered(this);
      add.call(this, output);
    } else if (!waiting) {
      print(this, output);
      gather(this);
    } else if (last?.name === stream.name) last.text = [last.text, stream.text].flat().join("");
    else waiting.push({ ...stream });
    return this.length;
  };

  model.clear = function (wait) {
    drawGathered(this);
    gathered.delete(this); // What follows may replace the outputs, and must not be seen to lag.
    clear.call(this, wait);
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
