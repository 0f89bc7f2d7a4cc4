// JupyterLab takes a refusal to mean that its kernel is dead, and a failure to be worth a dialog.
// So while the gate is shut or the seat is away its requests wait, as if they were slow.

import { clock, plainFetch, sleep } from "./clock.js";

const REPEATABLE = ["GET", "HEAD", "PUT"];
// While the seat answers others. By then the fault is the request's own, such as its size.
const MOST_TRIES = 5;

const underWay = new Set();

// `seat` has `failed()`, for each that does not get through, `isBack()` and `isClosing()`.
export function holdRequests(seat) {
  window.fetch = async (...given) => {
    const request = new Request(...given);
    if (!request.url.startsWith(`${location.origin}/`)) return plainFetch(request);
    // In a review no kernel can start. One that is slow to do so opens no dialog.
    const startsAKernel = request.method === "POST" && /\/api\/(sessions|kernels)\b/.test(request.url);
    while (startsAKernel && (!clock.said || clock.phase === "review")) await sleep(100);
    // Nor can a checkpoint be made, without which JupyterLab would say that a file failed to load.
    if (request.method === "POST" && /\/checkpoints\b/.test(request.url) && clock.phase === "review") {
      return Response.json({ id: "checkpoint", last_modified: new Date() }, { status: 201 });
    }
    const isLastSave = () => seat.isClosing() && request.url.includes("/api/contents/");
    for (let tries = 1; tries < MOST_TRIES; tries += seat.isBack() ? 1 : 0) {
      const answer = await unlessAbandoned(request);
      if (answer) return answer;
      seat.failed();
      do await sleep(100);
      while (!seat.isBack() && !isLastSave() && !request.signal.aborted);
    }
    return plainFetch(request);
  };
}

// For a new server. What was sent to a worker that died may hang for many minutes.
export function sendAgain() {
  for (const abandon of underWay) abandon(null);
  underWay.clear();
}

function unlessAbandoned(request) {
  return new Promise((settle, fail) => {
    if (REPEATABLE.includes(request.method)) underWay.add(settle);
    attempt(request).then(settle, fail).finally(() => underWay.delete(settle));
  });
}

// The answer for JupyterLab, or nothing if the request is to be sent again.
async function attempt(request) {
  const repeatable = REPEATABLE.includes(request.method);
  let answer;
  try {
    answer = await plainFetch(request.clone());
  } catch (error) {
    if (repeatable && !request.signal.aborted) return null;
    throw error;
  }
  // Traefik's own failure to reach a gate has no body.
  const gateIsAway = answer.status === 500 && !answer.headers.has("Content-Type");
  // Its own 404, as when it has just started and knows no routes, names no server.
  const hasNoRoute = answer.status === 404 && !answer.headers.has("Server");
  if (!gateIsAway && !hasNoRoute && !answer.headers.has("X-Olympiad-Gate")) return answer;
  if (answer.status === 423 && clock.phase === "review") return answer;
  const mayHaveArrived = answer.status === 502 || answer.status === 504;
  return mayHaveArrived && !repeatable ? answer : null;
}
