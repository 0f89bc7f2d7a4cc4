import assert from "node:assert/strict";
import { test } from "node:test";
import { Tab, unreachable } from "./browser.js";

test("a copy takes patches in turn, and starts afresh when it is sent the whole", async (t) => {
  const copy = new (await new Tab(t).load("desk/copies.js")).Copy();
  copy.take({ since: "", version: "1", patches: [{ a: { down: true, near: ["disk"], seen: null }, b: {} }] });
  assert.deepEqual(copy.value, { a: { down: true, near: ["disk"] }, b: {} });
  copy.take({
    since: "1",
    version: "3",
    patches: [
      { a: { near: [] }, c: { lost: 1 } },
      { b: null, c: { lost: 2 } },
    ],
  });
  assert.deepEqual(copy.value, { a: { down: true, near: [] }, c: { lost: 2 } });
  copy.take({ since: "1", version: "2", patches: [{ c: { lost: 1 } }] });
  assert.deepEqual([copy.version, copy.value.c], ["3", { lost: 2 }]);
  copy.take({ since: "", version: "another steward's", patches: [{ d: {} }] });
  assert.deepEqual(copy.value, { d: {} });
});

async function ordering(t, ...answers) {
  const tab = new Tab(t);
  document.body.innerHTML = "<dialog id='olympiad-sure'></dialog>";
  tab.routes["/_olympiad/desk"] = () => (answers.length > 1 ? answers.shift() : answers[0])();
  (await tab.load("desk/orders.js")).confirmed("Go", "extend", { minutes: "5" });
  const send = () => {
    document.querySelector("form").dispatchEvent(new Event("submit"));
    return tab.pass(0.6);
  };
  await send();
  return { tab, send, dialog: document.querySelector("dialog") };
}

const [waiting, given] = [true, false].map((waiting) => () => ({ result: { waiting } }));

test("an order whose reply is lost is in doubt, and is the same order when sent again", async (t) => {
  const { tab, send, dialog } = await ordering(t, unreachable, given);
  assert.equal(tab.text(".outcome"), "in doubt");
  await send();
  assert.deepEqual([tab.sent[1].body, dialog.open], [tab.sent[0].body, false]);
});

test("a refusal is shown as it is", async (t) => {
  const { tab } = await ordering(t, () => Response.json({ error: "no round is running" }, { status: 409 }));
  assert.equal(tab.text(".outcome"), "no round is running");
});

test("an order that waits for seats is repeated until its dialog is closed", async (t) => {
  const { tab } = await ordering(t, waiting);
  tab.press("regardless");
  await tab.pass(1);
  tab.press("cancel");
  await tab.pass(5);
  const hurried = tab.sent.map(({ body }) => body.regardless);
  assert.deepEqual(hurried, [undefined, "yes"]);
});
