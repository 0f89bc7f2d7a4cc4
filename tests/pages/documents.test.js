import assert from "node:assert/strict";
import { test } from "node:test";
import { never, Tab, unreachable } from "./browser.js";
import { JupyterLab, notebook } from "./jupyterlab.js";

async function opened(t, path = "a.txt", content = "old", writable = true) {
  const tab = new Tab(t);
  const lab = new JupyterLab(tab);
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
const SAVES = "/olympiad/notebook/a.ipynb";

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
  assert.deepEqual([await file.save(), file.isUnsaved, file.failure], [false, true, "HTTP 507"]);
  home.fails = () => {};
  assert.deepEqual([await file.save(), file.isUnsaved, file.failure], [true, false, ""]);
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
  assert.deepEqual([home.read("a.edited-2.txt"), file.failure], ["mine", ""]);
});

test("a notebook is written over another tab's outputs, but not over its typing", async (t) => {
  const { home, file, type } = await opened(t, "a.ipynb", notebook("x = 1"));
  home.write("a.ipynb", notebook("x = 1", ["output"]));
  await type(notebook("x = 2"));
  assert.equal(await file.save(), true);
  home.write("a.ipynb", notebook("theirs"));
  await type(notebook("x = 3"));
  await file.save();
  assert.deepEqual(contentsOf(home), { "a.ipynb": notebook("theirs"), "a.edited-1.ipynb": notebook("x = 3") });
});

test("a notebook's outputs are sent only when they have changed", async (t) => {
  const [first, second] = [["first"], ["second"]];
  const { tab, home, file, type } = await opened(t, "a.ipynb", notebook("x", first));
  for (const each of [notebook("y", first), notebook("y", second), notebook("z", second)]) {
    await type(each);
    await file.save();
    assert.deepEqual(home.read("a.ipynb"), each);
  }
  assert.deepEqual(
    tab.sentTo(SAVES).map(({ body }) => body.bulk[1]?.outputs),
    [undefined, second, undefined],
  );
});

test("in a hurry the text overtakes outputs that are on their way, and they follow", async (t) => {
  const { tab, home, file, type } = await opened(t, "a.ipynb", notebook("x", ["old"]));
  const [answer, outputs] = [tab.routes[SAVES], ["new"]];
  tab.routes[SAVES] = (given) => (given.hurry ? answer(given) : never());
  await type(notebook("y", outputs));
  const first = file.save();
  await type(notebook("z", outputs));
  file.hurry();
  assert.deepEqual([await first, home.read("a.ipynb")], [true, notebook("z", ["old"])]);
  assert.deepEqual([file.isEdited, file.isUnsaved], [false, true]);
  await tab.pass(0.01);
  assert.deepEqual(tab.sentTo(SAVES).at(-1).body.bulk[1].outputs, outputs);
});

test("a save whose answer was lost is not taken for someone else's by the next server", async (t) => {
  const { tab, home, file, type } = await opened(t, "a.ipynb", notebook("x"));
  const answer = tab.routes[SAVES];
  tab.routes[SAVES] = (given) => answer(given).then(unreachable);
  await type(notebook("y"));
  await file.save();
  home.restart();
  tab.routes[SAVES] = answer;
  await type(notebook("z"));
  await file.save();
  assert.deepEqual([contentsOf(home), file.conflict], [{ "a.ipynb": notebook("z") }, null]);
});

test("a notebook that was only run here is not written over a newer one", async (t) => {
  const { home, file, type } = await opened(t, "a.ipynb", notebook("x"));
  home.write("a.ipynb", notebook("x", ["theirs"]));
  await type(notebook("x", ["stale"]));
  for (const _ of [1, 2]) await file.save();
  assert.deepEqual(contentsOf(home), { "a.ipynb": notebook("x", ["theirs"]) });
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
