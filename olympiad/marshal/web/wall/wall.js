// The wall's clock. A click or Enter gives it the whole screen.

import { clock, follow } from "../shared/clock.js";
import { part, redraw, say, written } from "../shared/dom.js";
import { dotted, drawTime, timeOfDay, word } from "../shared/words.js";

/** Below this share of the screen's height, a word or a line of code is broken rather than made smaller. */
const SMALLEST_UNBROKEN = 0.04;
const LARGEST = 0.25;

function draw() {
  const { phase, seconds, round, announcement } = clock.said;
  if (!phase) return;
  const isCountingDown = seconds !== null && ["waiting", "over"].includes(phase);
  document.body.dataset.state = clock.isOutOfTouch ? "lost" : clock.phase;
  say("trouble", clock.isOutOfTouch ? word("out of touch") : "");
  say("phase", isCountingDown ? word("starts in") : dotted(round, word(clock.phase)));
  drawTime({ bare: true });
  say("said-at", announcement ? dotted(word("announcement"), timeOfDay(announcement.at)) : "");
  redraw(part("news"), announcement, () => [announcement && written(announcement.text)]);
  part("notice").hidden = !announcement;
  document.body.classList.toggle("with-news", Boolean(announcement));
}

/** Give the announcement the largest text at which all of it shows. */
function fitNews() {
  const [news, notice] = [part("news"), part("notice")];
  const room = getComputedStyle(notice);
  const height = notice.clientHeight - 2 * Number.parseFloat(room.paddingTop);
  const width = notice.clientWidth - 2 * Number.parseFloat(room.paddingLeft);
  const setSize = (/** @type {number} */ size) => {
    news.style.fontSize = `${size}px`;
    news.classList.toggle("breakable", size < innerHeight * SMALLEST_UNBROKEN);
  };
  let [fits, tooLarge] = [1, innerHeight * LARGEST];
  while (tooLarge - fits > 0.5) {
    const size = (fits + tooLarge) / 2;
    setSize(size);
    if (news.offsetHeight <= height && news.offsetWidth <= width + 1) fits = size;
    else tooLarge = size;
  }
  setSize(fits);
}

const fillTheScreen = () => document.documentElement.requestFullscreen();
document.querySelector("main")?.addEventListener("click", fillTheScreen);
addEventListener("keydown", (event) => event.key === "Enter" && event.target === document.body && fillTheScreen());
new ResizeObserver(fitNews).observe(part("notice"));
new MutationObserver(fitNews).observe(part("news"), { childList: true });
setInterval(draw, 200);
follow("wall", draw);
