// The bar at the top of the desk: the state of the round, its countdown, and whatever is wrong.

import { clock } from "../../shared/clock.js";
import { part, say } from "../../shared/dom.js";
import { countdown, dotted, drawTime, timeOfDay, word } from "../../shared/words.js";
import { desk } from "../copies.js";
import { minutesIn } from "../round/order_list.js";

export function drawBar() {
  const { phase, round, overtime, deadline, given, seconds, isPaused, isRunning, next } = desk();
  const state = overtime ? (isPaused ? "paused" : "overtime") : phase;
  const isPrepared = !isRunning && next?.prepared && ["waiting", "over"].includes(state);
  part("bar").dataset.phase = clock.isOutOfTouch ? "lost" : state;
  say("phase", isPrepared ? dotted(next.name, word("state prepared")) : dotted(round, word(`state ${state}`)));
  const isDue = seconds !== null && ["waiting", "over"].includes(state);
  const about = [
    desk().resetting && word("being reset"),
    overtime && word("seats at work", overtime),
    state === "running" && deadline && word("ends at", { time: timeOfDay(deadline) }),
    isDue && word("starts at", { time: timeOfDay(desk().now + seconds) }),
    isRunning && !overtime && given > 0 && word("given to all", { minutes: minutesIn(given) }),
  ];
  say("ends", dotted(...about));
  if (overtime) say("time", countdown(overtime.seconds - (isPaused ? 0 : clock.now - desk().now)));
  else drawTime({ bare: true });
  say("trouble", trouble());
}

function trouble() {
  const { changes, blackout, stopped, isRunning, notClosed } = desk();
  if (clock.isOutOfTouch) return word("out of touch");
  const lines = [
    blackout &&
      word("blackout", { since: timeOfDay(blackout.since, "medium"), until: timeOfDay(blackout.until, "medium") }),
    !isRunning && stopped.length && word("stopped clocks", { seats: stopped.join(", ") }),
    notClosed && word("not closed"),
    !changes.floor && word("no map"),
  ];
  return lines.filter(Boolean).join("\n");
}
