// Bringing JupyterLab's kernels and terminals back without a reload, which would lose its tabs
// and whatever is not saved.

import { openWidgets } from "./widgets.js";

/** @type {WeakMap<object, string>} */
const hadKernel = new WeakMap();

/** Call this often: once a kernel is gone, its notebook no longer says which it was. @param {Lab} app */
export function noteKernels(app) {
  for (const session of sessionsOf(app)) {
    if (session.session?.kernel) hadKernel.set(session, session.session.kernel.name);
  }
}

/** A terminal stops trying after a while, and a kernel shows as unknown until it is asked. @param {Lab} app */
export function reconnect(app) {
  for (const { session } of sessionsOf(app)) {
    if (session?.kernel?.connectionStatus === "disconnected") session.kernel.reconnect();
    session?.kernel?.requestKernelInfo();
  }
  for (const widget of openWidgets(app)) widget.content?.session?.reconnect?.();
}

/** Start each notebook's kernel on a new server, which has none of the old one's. @param {Lab} app */
export async function startAgain(app) {
  const { sessions, kernels, terminals } = app.serviceManager;
  await Promise.all([sessions, kernels, terminals].map((each) => each.refreshRunning()));
  for (const session of sessionsOf(app)) {
    const name = hadKernel.get(session);
    if (name && !session.session?.kernel) session.changeKernel({ name });
  }
}

/** @param {Lab} app */
function sessionsOf(app) {
  return new Set(openWidgets(app).flatMap((widget) => widget.sessionContext ?? []));
}
