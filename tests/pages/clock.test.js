import assert from "node:assert/strict";
import { test } from "node:test";
import { later, never, Tab, unreachable } from "./browser.js";

const NOW = "/_olympiad/now";

async function counting(t, deadline, heard = () => {}) {
  const tab = new Tab(t);
  const round = tab.serveRound(deadline);
  const { clock, follow } = await tab.load("shared/clock.js");
  follow("now", heard);
  await tab.pass(1);
  return { tab, round, clock };
}

const assertNear = (found, wanted) => assert.ok(Math.abs(found - wanted) < 0.05, `${found} is not ${wanted}`);

for (const [how, route] of Object.entries({ "refuses connections": unreachable, hangs: never })) {
  test(`the round ends on time while the gate ${how}`, async (t) => {
    const { tab, clock } = await counting(t, 20);
    tab.routes[NOW] = route;
    await tab.pass(18.9);
    assert.deepEqual([clock.phase, clock.isOutOfTouch], ["running", true]);
    await tab.pass(0.2);
    assert.equal(clock.phase, "over");
  });
}

test("a question that hangs is given up, and the next one hears of extra time", async (t) => {
  const { tab, round, clock } = await counting(t, 20);
  const answer = tab.routes[NOW];
  tab.routes[NOW] = never;
  await tab.pass(2);
  [tab.routes[NOW], round.deadline] = [answer, 80];
  await tab.pass(7);
  assertNear(clock.secondsLeft, 70);
});

test("slow answers neither add time nor take any", async (t) => {
  const { tab, clock } = await counting(t, 60);
  const answer = tab.routes[NOW];
  for (const slow of [() => later(3, answer()), () => later(3).then(answer)]) {
    tab.routes[NOW] = slow;
    await tab.pass(9);
    assertNear(clock.secondsLeft, 60 - tab.now);
  }
});

test("time that is taken away shows at the next answer", async (t) => {
  const { tab, round, clock } = await counting(t, 600);
  round.deadline = 30;
  await tab.pass(2);
  assertNear(clock.secondsLeft, 27);
});

test("a paused clock stands still, even past the old deadline", async (t) => {
  const { tab, round, clock } = await counting(t, 5);
  Object.assign(round, { phase: "paused", seconds: 4 });
  await tab.pass(10);
  assert.deepEqual([clock.phase, clock.secondsLeft], ["paused", 4]);
});

test("the gate is asked at zero, and not up to a second later", async (t) => {
  const { tab } = await counting(t, 2.5);
  await tab.pass(2);
  assertNear(tab.sentTo(NOW).at(-1).at, 2.52);
});

test("a page is logged out by a 403 alone, and is back after the next login", async (t) => {
  const { tab, clock } = await counting(t, 60);
  const answer = tab.routes[NOW];
  const phases = [];
  for (const route of [...[503, 403].map((status) => () => new Response("", { status })), answer]) {
    tab.routes[NOW] = route;
    await tab.pass(2);
    phases.push(clock.phase);
  }
  assert.deepEqual(phases, ["running", "out", "running"]);
});

test("the countdown rounds up, and counts hours past a day", async (t) => {
  const { tab } = await counting(t, 25 * 3600 + 61.5);
  document.body.innerHTML = "<p id='olympiad-time'></p>";
  (await tab.load("shared/words.js")).drawTime({ bare: true });
  assert.equal(tab.text("p"), "25:01:01");
});
