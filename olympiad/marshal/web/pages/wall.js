// The wall's clock. A click or Enter gives it the whole screen.

import { clock, drawTime, follow, part, say } from "./clock.js";
import { timeOfDay, word } from "./dom.js";

function draw() {
  if (!clock.said) return;
  const { round, announcement } = clock.said;
  const isCountingDown = clock.said.seconds !== null && ["waiting", "over"].includes(clock.said.phase);
  say("phase", isCountingDown ? word("starts in") : [round, word(clock.phase)].filter(Boolean).join(" · "));
  drawTime({ bare: true });
  say("news", announcement ? `${timeOfDay(announcement.at)} · ${announcement.text}` : "");
  part("news").classList.toggle("long", announcement?.text.length > 200);
  say("trouble", clock.isOutOfTouch ? word("out of touch") : "");
}

const fill = () => document.documentElement.requestFullscreen();
document.querySelector("main").onclick = fill;
addEventListener("keydown", (event) => event.key === "Enter" && event.target === document.body && fill());
setInterval(draw, 200);
follow(draw, "wall");
