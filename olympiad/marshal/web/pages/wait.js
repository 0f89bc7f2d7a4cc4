// The waiting page. It gives way to JupyterLab once the gate is open and the seat answers.

import { clock, drawTime, follow, say, serverStart } from "./clock.js";
import { floor, followBoard } from "./panel.js";

let away = false;
let leaving = false;

function draw() {
  if (!clock.said || clock.loggedOut) return;
  drawTime();
  if (clock.isOpen && !away) return;
  const phase = clock.isOpen ? "away" : clock.phase;
  say("phase", clock.said.words[phase]);
  say("more", clock.said.words[`${phase} more`]);
}

// Only once: asked again, the browser would give up a slow load and start afresh.
function leave(go) {
  if (!leaving) go();
  leaving = true;
}

document.body.append(floor);
setInterval(draw, 200);
follow(async () => {
  if (clock.loggedOut) return leave(() => location.assign("/_olympiad/wait"));
  followBoard();
  away = clock.isOpen && !(await serverStart());
  if (clock.isOpen && !away) leave(() => location.reload());
});
