import assert from "node:assert/strict";
import { test } from "node:test";
import { Tab } from "./browser.js";

/** A function that gives the blocks of code in a reply. */
async function finder(t) {
  const { blocksOf } = await new Tab(t).load("seat/reply.js");
  return (text) => blocksOf(text).flatMap((block) => (block.isCode ? [block.text] : []));
}

test("code keeps its indentation, less that of the list that it is in", async (t) => {
  const codeIn = await finder(t);
  assert.deepEqual(codeIn("1. Try:\n   ```python\n   if a:\n       b()\n   ```\nDone."), ["if a:\n    b()"]);
  assert.deepEqual(codeIn("```\r\n    b()\r\n```"), ["    b()"]);
});

test("a fence that is still open is code, and a shorter fence inside it is too", async (t) => {
  const codeIn = await finder(t);
  assert.deepEqual(codeIn("Here:\n```py\nprint("), ["print("]);
  assert.deepEqual(codeIn("````md\n```py\na\n```\n````\nNot ```code``` here."), ["```py\na\n```"]);
});
