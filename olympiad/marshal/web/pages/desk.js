// The staff's desk. The gate decides what a role may do; this only leaves out what it may not.

import { clock, drawTime, follow, part, say } from "./clock.js";
import { followGrading } from "./desk_grading.js";
import { drawHall } from "./desk_hall.js";
import { confirmed } from "./desk_orders.js";
import { drawAnnouncements, drawQueue } from "./desk_queue.js";
import { button, redraw, timeOfDay, word } from "./dom.js";

function draw() {
  if (clock.loggedOut) return location.assign("/");
  const { me, role, round, tickets } = clock.said;
  const waiting = tickets.filter((each) => !each.answers.length).length;
  document.title = (waiting ? `(${waiting}) ` : "") + word("desk");
  say("me", `${me} (${word(`role ${role}`)})`);
  say("phase", [round, word(clock.said.phase)].filter(Boolean).join(" · "));
  drawOrders();
  drawQueue();
  drawAnnouncements();
  drawHall();
  followGrading();
}

function drawOrders() {
  const { may, next, rounds, given, isRunning, isPaused, isDue, canExtend, stopped } = clock.said;
  const offered = [
    !isRunning && next && ["start", { round: next.name, reset: next.resets ? "yes" : "" }],
    isPaused ? ["resume"] : (isRunning || isDue) && ["pause"],
    canExtend && ["extend"],
    isRunning && given > 0 && ["shorten"],
    !isRunning && rounds.length && ["review"],
    (isRunning || stopped.length) && ["end"],
  ].filter((each) => each && may.includes(each[0]));
  const warnings = (action) => action === "start" ? [next.resets && "sure reset"] : [];
  redraw(part("orders"), [offered, next], () =>
    offered.map(([action, given = {}]) => {
      const title = word(`do ${action}`, given);
      return button(title, () => confirmed(title, action, given, warnings(action)));
    }),
  );
}

function trouble() {
  const { seats, blackout, stopped, isRunning, notClosed } = clock.said;
  if (clock.isOutOfTouch) return word("out of touch");
  const time = (at) => timeOfDay(at, "medium");
  const lines = [
    blackout && word("blackout", { since: time(blackout.since), until: time(blackout.until) }),
    !isRunning && stopped.length && word("stopped clocks", { seats: stopped.join(", ") }),
    notClosed,
    !seats && word("no map"),
  ];
  return lines.filter(Boolean).join(" ");
}

setInterval(() => {
  if (!clock.said) return;
  drawTime();
  say("trouble", trouble());
}, 200);
follow(draw, "desk");
