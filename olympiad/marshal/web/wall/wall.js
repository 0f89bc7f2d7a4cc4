// The wall's clock. A click or Enter gives it the whole screen.

import { clock, follow } from "../shared/clock.js";
import { part, say } from "../shared/dom.js";
import { dotted, drawTime, timeOfDay, word } from "../shared/words.js";

function draw() {
  const { phase, seconds, round, announcement } = clock.said;
  if (!phase) return;
  const isCountingDown = seconds !== null && ["waiting", "over"].includes(phase);
  say("phase", isCountingDown ? word("starts in") : dotted(round, word(clock.phase)));
  drawTime({ bare: true });
  say("news", announcement ? dotted(timeOfDay(announcement.at), announcement.text) : "");
  part("news").classList.toggle("long", (announcement?.text.length ?? 0) > 200);
  say("trouble", clock.isOutOfTouch ? word("out of touch") : "");
}

const fillTheScreen = () => document.documentElement.requestFullscreen();
document.querySelector("main")?.addEventListener("click", fillTheScreen);
addEventListener("keydown", (event) => event.key === "Enter" && event.target === document.body && fillTheScreen());
setInterval(draw, 200);
follow("wall", draw);
