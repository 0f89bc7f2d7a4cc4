import assert from "node:assert/strict";
import { test } from "node:test";
import { never, ORIGIN, Tab, unreachable } from "./browser.js";

const FILE = "/api/contents/a.txt";
const fromTheGate = (status) => () => new Response("{}", { status, headers: { "X-Olympiad-Gate": "away" } });
const FAILURES = {
  "a shut gate": fromTheGate(423),
  "a seat that is away": fromTheGate(503),
  "a gate that is away": () => new Response(null, { status: 500 }),
  "a Traefik with no routes": () => new Response(null, { status: 404 }),
};

/** Send one request that meets `route`. Its `status` is set when JupyterLab has an answer. */
async function sending(t, method, route, path = FILE) {
  const tab = new Tab(t);
  const seat = { back: false, closing: false, failed() {}, isBack: () => seat.back, isClosing: () => seat.closing };
  const { holdRequests, sendAgain } = await tab.load("seat/lab/requests.js");
  const [request, controller] = [{}, new AbortController()];
  holdRequests(seat);
  tab.routes[path] = route;
  fetch(`${ORIGIN}${path}`, { method, body: '"work"', signal: controller.signal }).then(
    ({ status }) => Object.assign(request, { status }),
    () => Object.assign(request, { status: "failed" }),
  );
  await tab.pass(5);
  return { tab, seat, request, controller, sendAgain };
}

for (const [name, route] of Object.entries({ ...FAILURES, "a lost connection": unreachable })) {
  test(`a save waits out ${name}, and is sent again whole`, async (t) => {
    const { tab, seat, request } = await sending(t, "PUT", route);
    assert.deepEqual([request.status, tab.sent.length], [undefined, 1]);
    [tab.routes[FILE], seat.back] = [() => ({}), true];
    await tab.pass(0.2);
    assert.deepEqual([request.status, tab.sent.map((each) => each.body)], [200, ["work", "work"]]);
  });
}

for (const [status, route] of Object.entries({ 502: fromTheGate(502), 504: fromTheGate(504), failed: unreachable })) {
  test(`a POST that may have arrived is not sent twice (${status})`, async (t) => {
    const { tab, request } = await sending(t, "POST", route);
    assert.deepEqual([`${request.status}`, tab.sent.length], [status, 1]);
  });
}

test("the seat's own errors reach JupyterLab", async (t) => {
  const { request } = await sending(t, "PUT", () => Response.json({}, { status: 500 }));
  assert.equal(request.status, 500);
});

test("a request that keeps failing while the seat answers others is given up", async (t) => {
  const { tab, seat, request } = await sending(t, "PUT", unreachable);
  seat.back = true;
  await tab.pass(5);
  assert.deepEqual([request.status, tab.sent.length], ["failed", 5]);
});

test("while the gate still takes saves, only a save is tried again", async (t) => {
  const { tab, seat } = await sending(t, "PUT", unreachable);
  fetch(`${ORIGIN}/api/kernels`);
  seat.closing = true;
  await tab.pass(1.8);
  assert.ok(tab.sentTo(FILE).length > 10);
  assert.equal(tab.sentTo("/api/kernels").length, 1);
});

test("a save that hangs on a dead worker is sent to the new server", async (t) => {
  const { tab, seat, request, sendAgain } = await sending(t, "PUT", never);
  [tab.routes[FILE], seat.back] = [() => ({}), true];
  sendAgain();
  await tab.pass(0.2);
  assert.equal(request.status, 200);
});

test("a request that JupyterLab has given up is not sent again", async (t) => {
  const { tab, request, controller } = await sending(t, "PUT", unreachable);
  controller.abort();
  await tab.pass(0.2);
  assert.deepEqual([request.status, tab.sent.length], ["failed", 1]);
});
