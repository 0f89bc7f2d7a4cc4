import assert from "node:assert/strict";
import { test } from "node:test";
import { Tab } from "./browser.js";
import { JupyterLab } from "./jupyterlab.js";

/** A cell's outputs. As in JupyterLab, text that follows on the same stream joins the last output. */
async function cell(t) {
  class Outputs extends Array {
    get = (index) => ({ toJSON: () => this[index] });
    set = (index, output) => this.splice(index, 1, output);
    adds = 0;
    clear() {
      this.length = 0;
    }
    add(output) {
      this.adds++;
      const last = this.at(-1);
      if (output.name && last?.name === output.name) last.text += output.text;
      else this.push({ ...output });
    }
  }
  const [tab, lab, outputs] = [new Tab(t), new JupyterLab(), new Outputs()];
  (await tab.load("shared/clock.js")).clock.said.words = { "output cut": "[cut]", "gpu full": "The GPU is full." };
  lab.widgets.push({ content: { widgets: [{ model: { outputs } }] } });
  (await tab.load("seat/lab/outputs.js")).watchOutputs(lab);
  const print = (text, name = "stdout") => outputs.add({ output_type: "stream", name, text });
  return { tab, outputs, print };
}

test("output within the limits is left as it is", async (t) => {
  const { tab, outputs, print } = await cell(t);
  print("x\n".repeat(3999));
  print("warning", "stderr");
  await tab.pass(0.3);
  assert.deepEqual([outputs[0].text, outputs[1].text], ["x\n".repeat(3999), "warning"]);
});

test("a flood keeps its first and its latest lines, with one mark between them", async (t) => {
  const { tab, outputs, print } = await cell(t);
  for (let line = 0; line < 20_000; line += 100) {
    print(Array.from({ length: 100 }, (_, n) => `${line + n}\n`).join(""));
    await tab.pass(0.01);
  }
  await tab.pass(0.3);
  assert.ok(outputs.adds < 10);
  const [head, tail, ...more] = outputs[0].text.split("\n[cut]\n").map((part) => part.trim().split("\n").map(Number));
  assert.deepEqual([head[0], tail.at(-1), more, outputs.length], [0, 19_999, [], 1]);
  assert.ok([head, tail].every((part) => part.every((line, n) => line === part[0] + n)));
  assert.ok(head.length + tail.length < 4000);
});

test("what was gathered keeps its place before a picture, and does not outlive a clearing", async (t) => {
  const { tab, outputs, print } = await cell(t);
  for (const text of "ab") print(text);
  outputs.add({ output_type: "display_data" });
  assert.deepEqual([outputs[0].text, outputs[1].output_type], ["ab", "display_data"]);
  print("c");
  outputs.clear();
  await tab.pass(1);
  assert.equal(outputs.length, 0);
});

test("one endless line is cut, and never inside an emoji, which could not be saved", async (t) => {
  const { outputs, print } = await cell(t);
  print(`a${"😀".repeat(300_000)}z`);
  assert.ok(outputs[0].text.length < 101_000);
  assert.ok(outputs[0].text.isWellFormed());
});

test("PyTorch's error for a full slice is kept, and explained", async (t) => {
  const { tab, outputs } = await cell(t);
  outputs.add({ output_type: "error", evalue: "NVML_SUCCESS == r INTERNAL ASSERT FAILED at CUDACachingAllocator" });
  assert.equal(outputs.length, 1);
  assert.match((await tab.load("seat/banners.js")).strip.textContent, /The GPU is full/);
});
