"""The code that runs, judges and scores a hand-in, inside a grading pod.

The files are mounted side by side in the seats' image, so they import each other by bare names.
Each program takes its order as one argument of JSON, and writes its report as JSON to
/dev/termination-log. Every path here lies under $SEAT_MOUNTS, which is / in a pod.

run_hand_in.py runs the contestant's code. It needs the home, /tasks, /run/hand-in and /run/record.
  round, task   The task's place in /tasks.
  run           The notebook or script, or null if there is only a driver.
  output        A file's name, a list of names and globs, or null. They are removed before the run.
  seconds       The time limit. With a judge it is the judge that enforces it.
  driver        Whether the task's public/driver.py is run after the contestant's code.
  judged        Whether to connect to /run/judge/socket. That folder is mounted read-only.
  unjudged      Whether to load the code as for a judge, though there is none to call it.
  trial         Whether the data is public, so that `detail` may have the whole traceback.
  hidden        The files of the data to watch.
Its report has `verdict` (ran, error, timed out or out of memory), `error`, `cell`, `detail`,
`seconds`, `stalled`, `read_hidden` and `lacked_memory`. The contestant's code can forge all of it.

judge_hand_in.py calls judge.py. It needs what score_output.py needs but for /output, and listens on
/run/judge/socket. Either program may start first, and each ends soon after the other. Its order is
score_output.py's, with these keys:
  seconds        The limit on the contestant's time.
  call_seconds   The limit on each call, or null.
  judge_seconds  The limit on the judge's own time.
Its report can be trusted, and is the one that counts. `seconds` is the contestant's time, and
`stalled` is as above. `failures` lists how their code failed, even if the judge then gave a score:
`timed out`, `out of memory`, or the type of an exception. The report is one of these:
  - What score_output.py would report: scored, or fault, or a `rejection` for blame.py to decide.
    A fault has `is_overdue` if the judge's own time ran out.
  - A failure of the contestant's: `error` (with `error` and `cell`, which their code chose),
    `timed out`, `out of memory`, or `invalid output` with a `message` that they may see.
  - `interrupted`, if the other program never began. The step should be tried again.
"""

import fnmatch
from importlib.resources import files

_OF_A_SEAT = ("environment", "files", "starters", "usage")


def runner_files() -> dict[str, str]:
    """The text of each module of this package, by its file's name."""
    names = fnmatch.filter((each.name for each in files(__name__).iterdir()), "[a-z]*.py")
    return {name: (files(__name__) / name).read_text("utf-8") for name in sorted(names)}


def grading_programs() -> dict[str, str]:
    """The text of each file that grading runs, by its path in the folder that holds them all."""
    paths = *(f"seat_{name}.py" for name in _OF_A_SEAT), "site/sitecustomize.py"
    seat = {path: files("olympiad.seat") / path.rpartition("/")[2] for path in paths}
    return {path: file.read_text("utf-8") for path, file in seat.items()} | runner_files()
