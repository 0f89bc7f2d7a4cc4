import assert from "node:assert/strict";
import { test } from "node:test";
import { never, Tab, unreachable } from "./browser.js";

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

test("an action is sent three times at most, and a refusal only once", async (t) => {
  const tab = new Tab(t);
  const { insist } = await tab.load("desk/acting.js");
  const failure = async () => {
    const ended = insist("extend", { id: "1" }).catch((error) => error.message);
    await tab.pass(10);
    return [await ended, tab.sent.splice(0).length];
  };
  tab.routes["/_olympiad/desk"] = unreachable;
  assert.deepEqual(await failure(), ["in doubt", 3]);
  tab.routes["/_olympiad/desk"] = never;
  const hung = insist("extend", { id: "1" }, () => false).catch((error) => error.message);
  await tab.pass(22);
  assert.deepEqual([await hung, tab.sent.splice(0).length], ["in doubt", 1]);
  tab.routes["/_olympiad/desk"] = () => Response.json({ error: "No round is running." }, { status: 409 });
  assert.deepEqual(await failure(), ["No round is running.", 1]);
});

test("the search finds a seat by its number, its details, its new location and its worker", async (t) => {
  const tab = new Tab(t);
  const [{ roster, floor }, { clock }] = [await tab.load("desk/copies.js"), await tab.load("shared/clock.js")];
  const { found } = await tab.load("desk/hall/search.js");
  clock.said.words = { seat: "Место" };
  roster.value.people = { "seat-12": { location: "Spare desk 7" }, "seat-20": { details: "KAZ-3, École" } };
  floor.value = { "seat-12": { worker: "gpu-2" } };
  const finds = (query) => found(["seat-02", "seat-07", "seat-12", "seat-20", "jury-01"], query).join();
  for (const query of ["2", "02", "seat 2", "Seat-02", "seat2", "место №2", " #2 "])
    assert.equal(finds(query), "seat-02");
  for (const query of ["spare", "desk 7", "gpu-2"]) assert.equal(finds(query), "seat-12");
  for (const query of ["kaz3", "ecole"]) assert.equal(finds(query), "seat-20");
  assert.deepEqual(["7", "jury", "seat 3", "?"].map(finds), ["seat-07,seat-12", "jury-01", "", ""]);
});
