// The waiting page. It gives way to JupyterLab once the gate is open and the seat answers.

import { clock, follow, serverStart } from "../shared/clock.js";
import { say } from "../shared/dom.js";
import { drawTime, setLanguageOf, word } from "../shared/words.js";
import { floor, followBoard, warn } from "./panel.js";

let away = false;
let leaving = false;

function draw() {
  if (!clock.said.phase || clock.loggedOut) return;
  drawTime();
  setLanguageOf(document.documentElement);
  warn();
  if (clock.isOpen && !away) return;
  const phase = clock.isOpen ? "away" : clock.phase;
  say("phase", word(phase));
  say("more", word(`${phase} more`));
}

/** Only once: a second call would make the browser give up a slow load. @param {() => void} go */
function leave(go) {
  if (!leaving) go();
  leaving = true;
}

document.body.append(floor);
setInterval(draw, 200);
follow("now", async () => {
  if (clock.loggedOut) return leave(() => location.assign("/_olympiad/wait"));
  followBoard();
  away = clock.isOpen && !(await serverStart());
  if (clock.isOpen && !away) leave(() => location.reload());
});
