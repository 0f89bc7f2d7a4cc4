import assert from "node:assert/strict";
import { test } from "node:test";
import { Tab } from "./browser.js";
import { JupyterLab } from "./jupyterlab.js";

async function opened(t, path = "a.txt", content = "old", writable = true) {
  const [tab, lab] = [new Tab(t), new JupyterLab()];
  const context = lab.open(path, content, writable);
  const [file] = (await tab.load("seat/lab/documents.js")).openDocuments(lab);
  await tab.pass(0.01);
  const type = (text) => {
    context.type(text);
    return tab.pass(0.01);
  };
  return { tab, home: lab.home, context, file, type };
}

const contentsOf = (home) => Object.fromEntries([...home.files].map(([path, { content }]) => [path, content]));
const notebook = (source, outputs = []) => ({ cells: [{ source, outputs }] });

test("what is typed during a save is still unsaved after it", async (t) => {
  const { tab, home, context, file, type } = await opened(t);
  home.seconds = 1;
  await type("first");
  file.save();
  await tab.pass(0.5);
  await type("second");
  await tab.pass(1);
  assert.deepEqual([home.read("a.txt"), file.isUnsaved, context.model.dirty], ["first", true, true]);
});

test("two saves at once do not take each other for someone else", async (t) => {
  const { tab, home, file, type } = await opened(t);
  home.seconds = 1;
  await type("first");
  file.save();
  await type("second");
  file.save();
  await tab.pass(3);
  assert.deepEqual([contentsOf(home), file.conflict, file.isUnsaved], [{ "a.txt": "second" }, null, false]);
});

test("a save that fails leaves the edits unsaved, until one succeeds", async (t) => {
  const { home, file, type } = await opened(t);
  await type("new");
  home.fails = (method) => (method === "save" ? 507 : undefined);
  assert.deepEqual([await file.save(), file.isUnsaved, file.hasFailed], [false, true, true]);
  home.fails = () => {};
  assert.deepEqual([await file.save(), file.isUnsaved, file.hasFailed], [true, false, false]);
});

test("a file that was only looked at is neither written over a newer one nor copied", async (t) => {
  const { home, file } = await opened(t);
  home.write("a.txt", "theirs");
  await file.save();
  assert.deepEqual(contentsOf(home), { "a.txt": "theirs" });
});

test("edits that meet a newer file go to one copy, which an overwrite removes", async (t) => {
  const { home, file, type } = await opened(t);
  home.write("a.txt", "theirs");
  for (const text of ["mine", "mine again"]) {
    await type(text);
    await file.save();
    assert.deepEqual(contentsOf(home), { "a.txt": "theirs", "a.edited-1.txt": text });
  }
  await file.overwrite();
  assert.deepEqual([contentsOf(home), file.conflict], [{ "a.txt": "mine again" }, null]);
});

test("an overwrite that is asked for during another save is carried out", async (t) => {
  const { tab, home, file, type } = await opened(t);
  home.write("a.txt", "theirs");
  home.seconds = 1;
  await type("mine");
  file.save();
  await tab.pass(0.5);
  file.overwrite();
  await tab.pass(3);
  assert.deepEqual(contentsOf(home), { "a.txt": "mine" });
});

test("a copy that the contestant has edited is neither written over nor removed", async (t) => {
  const { home, file, type } = await opened(t);
  home.write("a.txt", "theirs");
  await type("mine");
  await file.save();
  home.write("a.edited-1.txt", "by hand");
  await type("mine again");
  await file.save();
  assert.equal(home.read("a.edited-2.txt"), "mine again");
  await file.overwrite();
  assert.deepEqual(contentsOf(home), { "a.txt": "mine again", "a.edited-1.txt": "by hand" });
});

test("an earlier copy is not taken to be absent because looking at it failed", async (t) => {
  const { home, file, type } = await opened(t);
  home.write("a.edited-1.txt", "an hour's work");
  home.write("a.txt", "theirs");
  home.fails = (method, path) => (method === "get" && path.includes("edited") ? 500 : undefined);
  await type("mine");
  await file.save();
  assert.deepEqual([home.read("a.edited-1.txt"), file.isUnsaved], ["an hour's work", true]);
  home.fails = () => {};
  await file.save();
  assert.deepEqual([home.read("a.edited-2.txt"), file.hasFailed], ["mine", false]);
});

test("a notebook is written over another tab's outputs, but not over its typing", async (t) => {
  const { home, file, type } = await opened(t, "a.ipynb", notebook("x = 1"));
  home.write("a.ipynb", notebook(["x = ", "1"], ["output"]));
  await type(notebook("x = 2"));
  assert.equal(await file.save(), true);
  home.write("a.ipynb", notebook("theirs"));
  await type(notebook("x = 3"));
  await file.save();
  assert.deepEqual(contentsOf(home), { "a.ipynb": notebook("theirs"), "a.edited-1.ipynb": notebook("x = 3") });
});

test("what is typed into a read-only file is saved in the home", async (t) => {
  const { home, file, type } = await opened(t, "tasks/final/a.txt", "old", false);
  await type("old");
  assert.equal(file.isUnsaved, false);
  await type("mine");
  await file.save();
  assert.deepEqual(contentsOf(home), { "tasks/final/a.txt": "old", "a.edited-1.txt": "mine" });
});

test("loading the newer version keeps the copy", async (t) => {
  const { home, context, file, type } = await opened(t);
  home.write("a.txt", "theirs");
  await type("mine");
  await file.save();
  await context.revert();
  await type("theirs, and more");
  await file.save();
  assert.deepEqual(contentsOf(home), { "a.txt": "theirs, and more", "a.edited-1.txt": "mine" });
});
