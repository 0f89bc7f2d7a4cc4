// JupyterLab takes a refusal to mean that its kernel is dead, and a failure to be worth a dialog.
// So while the gate is shut or the seat is away, its requests wait as if they were slow.

import { clock, plainFetch, sleep } from "../../shared/clock.js";

const REPEATABLE = ["GET", "HEAD", "PUT"];
/** After so many failures while the seat answers others, the fault is the request's own, such as its size. */
const MOST_TRIES = 5;

/** @type {Set<(answer: null) => void>} */
const underWay = new Set();

/**
 * Replace the page's `fetch`. `seat.failed` is called for each request that does not get through.
 * @param {{ failed(): void, isBack(): boolean, isClosing(): boolean }} seat
 */
export function holdRequests(seat) {
  window.fetch = async (...given) => {
    const request = new Request(...given);
    if (!request.url.startsWith(`${location.origin}/`)) return plainFetch(request);
    // In a review no kernel can start. The request is held, since a slow start opens no dialog.
    const startsAKernel = request.method === "POST" && /\/api\/(sessions|kernels)\b/.test(request.url);
    while (startsAKernel && (!clock.said.phase || clock.phase === "review")) await sleep(100);
    // Nor can a checkpoint be made, and without one JupyterLab would say that the file failed to load.
    if (request.method === "POST" && /\/checkpoints\b/.test(request.url) && clock.phase === "review") {
      return Response.json({ id: "checkpoint", last_modified: new Date() }, { status: 201 });
    }
    const isLastSave = () => seat.isClosing() && /\/(api\/contents|olympiad\/notebook)\//.test(request.url);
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

/** Call this when the seat is back. A request to a worker that died, or on a network that did, may hang for minutes. */
export function sendAgain() {
  for (const abandon of underWay) abandon(null);
  underWay.clear();
}

/** @param {Request} request @returns {Promise<Response | null>} */
function unlessAbandoned(request) {
  return new Promise((settle, fail) => {
    if (REPEATABLE.includes(request.method)) underWay.add(settle);
    attempt(request)
      .then(settle, fail)
      .finally(() => underWay.delete(settle));
  });
}

/** The answer for JupyterLab, or null if the request is to be sent again. @param {Request} request */
async function attempt(request) {
  const repeatable = REPEATABLE.includes(request.method);
  const answer = await plainFetch(request.clone()).catch((error) => {
    if (!repeatable || request.signal.aborted) throw error;
  });
  if (!answer) return null;
  // When Traefik cannot reach a gate, its answer has no body.
  const gateIsAway = answer.status === 500 && !answer.headers.has("Content-Type");
  // When Traefik has just started and knows no routes, its 404 names no server.
  const hasNoRoute = answer.status === 404 && !answer.headers.has("Server");
  if (!gateIsAway && !hasNoRoute && !answer.headers.has("X-Olympiad-Gate")) return answer;
  if (answer.status === 423 && clock.phase === "review") return answer;
  const mayHaveArrived = answer.status === 502 || answer.status === 504;
  return mayHaveArrived && !repeatable ? answer : null;
}
