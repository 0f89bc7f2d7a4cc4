// The staff's desk. The gate decides what a role may do. This page only leaves out what it may not.

import { clock, follow } from "../shared/clock.js";
import { button, part, redraw, say } from "../shared/dom.js";
import { dotted, drawTime, timeOfDay, word } from "../shared/words.js";
import { desk, openTickets, takeChanges, versions } from "./copies.js";
import { followGrading } from "./grading.js";
import { drawHall } from "./hall.js";
import { confirmed } from "./orders.js";
import { drawAnnouncements, drawQueue } from "./queue.js";

function draw() {
  if (clock.loggedOut) return location.assign("/");
  takeChanges();
  const { me, role, round, phase, may } = desk();
  const waiting = openTickets();
  document.title = (waiting.length ? `(${waiting.length}) ` : "") + word("desk");
  say("me", `${me} (${word(`role ${role}`)})`);
  say("phase", dotted(round, word(phase)));
  drawOrders();
  drawQueue(waiting);
  drawAnnouncements();
  drawHall(waiting);
  if (may.includes("standings")) followGrading();
}

function drawOrders() {
  const { may, next, rounds, given, isRunning, isPaused, isDue, canExtend, stopped } = desk();
  const isOffered = {
    start: !isRunning && next,
    resume: isPaused,
    pause: !isPaused && (isRunning || isDue),
    extend: canExtend,
    shorten: isRunning && given > 0,
    review: !isRunning && rounds.length,
    end: isRunning || stopped.length,
  };
  const offered = Object.entries(isOffered).flatMap(([action, is]) => (is && may.includes(action) ? [action] : []));
  redraw(part("orders"), [offered, next], () =>
    offered.map((action) => {
      const given = action === "start" && next ? { round: next.name, reset: next.resets ? "yes" : "" } : {};
      const title = word(`do ${action}`, given);
      return button(title, () => confirmed(title, action, given));
    }),
  );
}

function trouble() {
  const { changes, blackout, stopped, isRunning, notClosed } = desk();
  if (clock.isOutOfTouch) return word("out of touch");
  const lines = [
    blackout &&
      word("blackout", { since: timeOfDay(blackout.since, "medium"), until: timeOfDay(blackout.until, "medium") }),
    !isRunning && stopped.length && word("stopped clocks", { seats: stopped.join(", ") }),
    notClosed,
    !changes.floor && word("no map"),
  ];
  return lines.filter(Boolean).join(" ");
}

setInterval(() => {
  if (!clock.said.phase) return;
  drawTime();
  say("trouble", trouble());
}, 200);
follow("desk/now", draw, versions);
