// The staff's desk. The gate decides what a role may do. This page only leaves out what it may not.

import { clock, follow } from "../shared/clock.js";
import { say } from "../shared/dom.js";
import { word } from "../shared/words.js";
import { desk, openTickets, takeChanges, versions } from "./copies.js";
import { drawBar } from "./frame/bar.js";
import { ringFor } from "./frame/bell.js";
import { guardButtons } from "./frame/steady.js";
import { drawTabs } from "./frame/tabs.js";
import { followGrading, openAppeals } from "./grading.js";
import { drawHall } from "./hall/map.js";
import { drawAnnouncements } from "./messages/announcements.js";
import { drawQueue } from "./messages/queue.js";
import { drawRound } from "./round/round.js";

function draw() {
  if (clock.loggedOut) return location.assign("/");
  takeChanges();
  const { me, role, may } = desk();
  const waiting = openTickets();
  document.title = (waiting.length ? `(${waiting.length}) ` : "") + word("desk");
  say("me", `${me} (${word(`role ${role}`)})`);
  drawBar();
  drawRound();
  drawQueue();
  drawAnnouncements();
  drawTabs({ queue: waiting.length, hall: drawHall(), grading: openAppeals().length });
  ringFor(waiting);
  if (may.includes("standings")) followGrading();
}

guardButtons();
setInterval(() => clock.said.phase && drawBar(), 200);
follow("desk/now", draw, versions);
