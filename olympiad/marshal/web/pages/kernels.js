// Bringing JupyterLab's kernels and terminals back without a reload, which would lose its tabs
// and whatever is not saved.

import { openWidgets } from "./widgets.js";

const hadKernel = new WeakMap();

// To be called often: once a kernel is gone, its notebook no longer says which it was.
export function noteKernels(app) {
  for (const session of sessionsOf(app)) {
    if (session.session?.kernel) hadKernel.set(session, session.session.kernel.name);
  }
}

// A terminal stops trying after a while, and a kernel shows as unknown until it is asked.
export function reconnect(app) {
  for (const { session } of sessionsOf(app)) {
    if (session?.kernel?.connectionStatus === "disconnected") session.kernel.reconnect();
    session?.kernel?.requestKernelInfo();
  }
  for (const widget of openWidgets(app)) widget.content?.session?.reconnect?.();
}

// For a new server, which has none of the old one's.
export async function startAgain(app) {
  const { sessions, kernels, terminals } = app.serviceManager;
  await Promise.all([sessions, kernels, terminals].map((each) => each.refreshRunning()));
  for (const session of sessionsOf(app)) {
    const name = hadKernel.get(session);
    if (name && !session.session?.kernel) session.changeKernel({ name });
  }
}

function sessionsOf(app) {
  const all = openWidgets(app).map((widget) => widget.sessionContext);
  return new Set(all.filter(Boolean));
}
