// The whole of the page that runs inside JupyterLab, through a round.

import assert from "node:assert/strict";
import { test } from "node:test";
import { later, never, Tab, unreachable } from "./browser.js";
import { JupyterLab, notebook } from "./jupyterlab.js";

const RECEIPT = { number: 1, at: 0, sha256: "abcdef0123", verdict: "waiting", live: null };
const TASK = { name: "a", files: ["a.txt"], left: 5, all_chosen: [], finalists: [], attempts: [], declined: [] };

async function inARound(t, deadline = 3600, saves = never) {
  const tab = new Tab(t);
  const lab = new JupyterLab(tab);
  const round = Object.assign(tab.serveRound(deadline), { handIns: "1" });
  Object.assign(tab.routes, {
    "/api/status": () => ({ started: "first" }),
    "/olympiad/saves": saves,
    "/_olympiad/messages": () => ({ announcements: [], tickets: [] }),
    "/_olympiad/hand-ins": (_, url) => (url.search ? {} : { tasks: [TASK] }),
  });
  const context = lab.open("a/a.txt", "old");
  await tab.load("seat/lab/lab.js");
  await tab.pass(2);
  return { tab, lab, round, context, home: lab.home };
}

const isCurtainDown = () => document.querySelector("#olympiad-curtain").open;

async function moveTheSeat(tab) {
  tab.routes["/api/status"] = () => ({ started: "second" });
  await tab.pass(8);
}

test("the last keystroke is saved, even while the gate does not answer", async (t) => {
  const { tab, context, home } = await inARound(t, 10);
  tab.routes["/_olympiad/now"] = never;
  for (let key = 0; key < 1000 && !isCurtainDown(); key++) {
    context.type(`key ${key}`);
    await tab.pass(0.03);
  }
  await tab.pass(0.2);
  assert.equal(home.read("a/a.txt"), context.content);
  assert.ok(home.writes.at(-1)[1] < 10.3 && home.writes.length <= 10, `${home.writes}`);
});

test("a fault in drawing does not prevent the last save", async (t) => {
  const { tab, context, home } = await inARound(t, 3);
  document.querySelector("#olympiad-time").remove();
  context.type("new");
  await assert.rejects(tab.pass(0.2), TypeError);
  await tab.pass(0);
  assert.equal(home.read("a/a.txt"), "new");
});

test("edits are saved within ten seconds if JupyterLab does not save them, and nothing else is", async (t) => {
  const { tab, lab, context, home } = await inARound(t);
  lab.open("looked-at.txt", "old");
  context.type("new");
  await tab.pass(10);
  assert.deepEqual([home.read("a/a.txt"), home.writes.length], ["new", 1]);
});

test("a JupyterLab that cannot list its lower area is saved too", async (t) => {
  const { tab, lab, context, home } = await inARound(t, 3);
  const { widgets } = lab.shell;
  lab.shell.widgets = (area) => (area === "down" ? assert.fail("Invalid area: down") : widgets(area));
  context.type("new");
  await tab.pass(1.2);
  assert.deepEqual([isCurtainDown(), home.read("a/a.txt")], [true, "new"]);
});

test("a pause saves at once", async (t) => {
  const { tab, round, context, home } = await inARound(t);
  context.type("new");
  round.phase = "paused";
  await tab.pass(1.2);
  assert.deepEqual([isCurtainDown(), home.read("a/a.txt")], [true, "new"]);
});

test("a review waits for the last save, and then locks the editors", async (t) => {
  const { tab, round, context, home } = await inARound(t);
  context.type("new");
  round.phase = "review";
  await tab.pass(1.2);
  assert.deepEqual([isCurtainDown(), home.read("a/a.txt")], [true, "new"]);
  await tab.pass(2);
  assert.deepEqual([isCurtainDown(), context.editor.getOption("readOnly")], [false, true]);
});

test("a last save that fails is tried again, and the curtain names the file", async (t) => {
  const { tab, context, home } = await inARound(t, 3);
  home.fails = (method) => (method === "save" ? 507 : undefined);
  context.type("new");
  await tab.pass(5);
  assert.ok(home.writes.some(([, at]) => at > 3));
  assert.match(tab.text("#olympiad-warning"), /a\/a\.txt/);
  assert.equal(tab.text("#olympiad-more"), "");
});

test("the curtain does not warn of outputs, only of typing", async (t) => {
  const { tab, lab } = await inARound(t, 3);
  const running = lab.open("a/b.ipynb", notebook("x"));
  await tab.pass(0.2);
  tab.routes["/olympiad/notebook/a/b.ipynb"] = never;
  running.type(notebook("x", ["printed"]));
  await tab.pass(4);
  assert.deepEqual([tab.text("#olympiad-warning"), tab.text("#olympiad-more")], ["", "Your saved work has been kept."]);
});

test("a second press soon after the receipt is no second hand-in, and a later one is", async (t) => {
  const { tab } = await inARound(t);
  tab.routes["/olympiad/submit"] = () => RECEIPT;
  for (const seconds of [1, 1, 1]) {
    tab.press("Hand in");
    await tab.pass(seconds);
  }
  assert.deepEqual(
    tab.sentTo("/olympiad/submit").map(({ at }) => Math.round(at)),
    [2, 4],
  );
});

test("a tab that is put to sleep with nothing to save is not waited for", async (t) => {
  const { tab } = await inARound(t);
  const before = tab.sentTo("/olympiad/saves").length;
  for (const event of ["freeze", "resume"]) {
    document.dispatchEvent(new Event(event));
    await tab.pass(2);
    assert.equal(tab.sentTo("/olympiad/saves").length, before + (event === "resume"));
  }
});

test("two hand-ins can be chosen, and no third", async (t) => {
  const { tab, round } = await inARound(t);
  const attempts = [1, 2, 3].map((number) => ({ ...RECEIPT, number, at: number, parts: [] }));
  const task = { ...TASK, attempts, choose: 2, all_chosen: [1], finalists: [1, 3], best_live: "0.93" };
  tab.routes["/_olympiad/hand-ins"] = (choice) => ({
    tasks: [{ ...task, ...(choice && { all_chosen: choice.number.split(",").map(Number) }) }],
  });
  round.handIns = "2";
  await tab.pass(1.2);
  const boxes = () => [...document.querySelectorAll(".task input")].reverse();
  boxes()[1].click();
  await tab.pass(0.2);
  assert.deepEqual(
    boxes().map((box) => [box.checked, box.disabled]),
    [
      [true, false],
      [true, false],
      [false, true],
    ],
  );
  assert.match(tab.text(".task"), /Best live score in the hall: 0\.93.*may count/);
});

test("a page that is logged out stays for as long as it holds unsaved edits", async (t) => {
  const { tab, context, home } = await inARound(t);
  const answer = tab.routes["/_olympiad/now"];
  tab.routes["/_olympiad/now"] = () => new Response("", { status: 403 });
  context.type("new");
  await tab.pass(3);
  assert.deepEqual([isCurtainDown(), tab.visited], [true, []]);
  tab.routes["/_olympiad/now"] = answer;
  await tab.pass(3);
  assert.deepEqual([isCurtainDown(), home.read("a/a.txt")], [false, "new"]);
});

for (const change of [{ home: "home/1" }, { round: "second" }]) {
  test(`a page saves nothing into another ${Object.keys(change)}`, async (t) => {
    const { tab, round, context, home } = await inARound(t);
    context.type("of the first round");
    Object.assign(round, change, { deadline: 10 });
    await tab.pass(10);
    assert.deepEqual([tab.visited, home.writes], [["/_olympiad/wait"], []]);
  });
}

test("a tab saves for a hand-in, and says which edits went into a copy", async (t) => {
  const saves = ({ saved }) => (saved ? never() : later(3, { wanted: "next" }));
  const { tab, lab, context, home } = await inARound(t, 3600, saves);
  const other = lab.open("a/b.txt", "old");
  await tab.pass(0.2);
  home.write("a/b.txt", "theirs");
  for (const each of [context, other]) each.type("new");
  await tab.pass(1.5);
  const { saved, unsaved, copies } = tab.sentTo("/olympiad/saves").at(-1).body;
  assert.deepEqual([saved, unsaved, home.read("a/a.txt")], ["next", [], "new"]);
  assert.deepEqual(copies, { "a/b.txt": "a/b.edited-1.txt" });
});

test("a tab makes itself known to a new server, although its request to the old one hangs", async (t) => {
  const { tab } = await inARound(t);
  const before = tab.sentTo("/olympiad/saves").length;
  await moveTheSeat(tab);
  assert.equal(tab.sentTo("/olympiad/saves").length, before + 1);
});

test("a hand-in that hangs on a dead worker can be made again on the next", async (t) => {
  const { tab } = await inARound(t);
  tab.routes["/olympiad/submit"] = never;
  for (const _ of [1, 2]) tab.press("Hand in");
  await moveTheSeat(tab);
  assert.equal(tab.sentTo("/olympiad/submit").length, 1);
  tab.routes["/olympiad/submit"] = () => RECEIPT;
  tab.press("Hand in");
  await tab.pass(1);
  assert.equal(new Set(tab.sentTo("/olympiad/submit").map(({ body }) => body.id)).size, 1);
  assert.match(tab.text("#olympiad-receipts"), /abcdef01/);
});

test("a receipt that the seat could not give comes from the gate, after a warning", async (t) => {
  const { tab } = await inARound(t);
  tab.routes["/olympiad/submit"] = unreachable;
  tab.press("Hand in");
  await tab.pass(25);
  assert.match(tab.text("#olympiad-receipts"), /No receipt came/);
  const [{ body }] = tab.sentTo("/olympiad/submit");
  tab.routes["/_olympiad/hand-ins"] = (_, url) => (url.search === `?press=${body.id}` ? RECEIPT : { tasks: [TASK] });
  await tab.pass(6);
  assert.match(tab.text("#olympiad-receipts"), /abcdef01/);
  assert.equal(tab.sentTo("/olympiad/submit").length, 1);
});

test("slow lists of hand-ins and of messages do not replace later ones", async (t) => {
  const { tab, round } = await inARound(t);
  for (const [text, seconds] of Object.entries({ earlier: 3, latest: 0 })) {
    const board = { announcements: [{ id: text, at: 0, text }], tickets: [] };
    tab.routes["/_olympiad/hand-ins"] = () => later(seconds, { tasks: [{ ...TASK, files: [text] }] });
    tab.routes["/_olympiad/messages"] = () => later(seconds, board);
    round.handIns = round.board = text;
    await tab.pass(1.1);
  }
  await tab.pass(3);
  assert.deepEqual([tab.text(".task small"), tab.text("#olympiad-announcements p")], ["latest", "latest"]);
});
