"""The `olympiad` command. Each command imports what it needs when it runs, so help is quick."""

import sys
from collections.abc import Callable
from io import TextIOWrapper
from typing import Any

import typer

from olympiad.cli.afterwards import evidence, grading, marks, results, rulings, similar, wipe
from olympiad.cli.day import (
    backup,
    check,
    messages,
    node,
    people,
    rehearse,
    restore,
    round,
    seat,
    shelter,
    staff,
    status,
    support,
)
from olympiad.cli.event_folder import with_folder_options
from olympiad.cli.setup import (
    bundle,
    demo,
    deploy,
    doctor,
    init,
    language,
    plan,
    push,
    render,
    slips,
    task_check,
)
from olympiad.errors import OlympiadError

app = typer.Typer(
    help="A hall of equal, isolated JupyterLab workstations for an onsite AI olympiad.",
    epilog="Start with `olympiad init DIR`. Exit status: 0 success, 1 failure, 2 bad input.",
    no_args_is_help=True,
    # Pretty exceptions would print local variables, which may hold secrets.
    pretty_exceptions_enable=False,
    rich_markup_mode=None,  # Importing Rich would double the time that help takes.
)
tasks = typer.Typer(help="Create a task, or test its grading.", no_args_is_help=True)
languages = typer.Typer(help="Translate the pages, or confirm translations.", no_args_is_help=True)
rounds = typer.Typer(help="Prepare, start, pause, extend or end a round.", no_args_is_help=True)
seats = typer.Typer(help="Restart, extend, move or suspend one seat.", no_args_is_help=True)
logins = typer.Typer(help="Manage the logins of the staff's web page.", no_args_is_help=True)
nodes = typer.Typer(help="Take a worker out of service, or put it back.", no_args_is_help=True)
backups = typer.Typer(help="Restore the share from its second copy.", no_args_is_help=True)


def _add(group: typer.Typer, command: Callable[..., None], *examples: str, **more: Any) -> None:
    lines = "".join(f"\n  olympiad {example}" for example in examples)
    group.command(epilog=f"\b\nExamples:{lines}", **more)(with_folder_options(command))


_add(app, demo.demo, "demo --seats 6", "demo --down")
_add(app, init.init, "init final")
_add(app, init.settings, "settings", "settings --json >stack.schema.json")
_add(app, plan.plan, "plan --picture hall.svg", "plan --json")
app.add_typer(tasks, name="task")
_add(tasks, push.new, "task new day-1/spirals")
_add(tasks, task_check.check, "task check", "task check day-1/spirals")
app.add_typer(languages, name="language")
_add(languages, language.new, "language new pl")
_add(
    languages,
    language.confirm,
    "language confirm day-1/spirals",
    "language confirm day-1/spirals pl Mexico",
)
_add(app, render.render, "render out")
_add(app, doctor.doctor, "doctor --trust-new")
_add(app, bundle.bundle, "bundle", "bundle --check")
_add(app, deploy.preview, "preview")
_add(app, deploy.up, "up", "up --yes --json")
_add(app, push.push, "push --dry-run", "push --reason 'task 2 corrected'")
_add(
    app,
    slips.slips,
    "slips",
    "slips --staff",
    "slips --round day-2",
    "slips 7 12",
    "slips --door-list",
)
_add(app, check.check, "check", "check 7 12", "check --skip quota")
_add(
    app,
    rehearse.rehearse,
    "rehearse",
    "rehearse --for 30m --plot hall.svg",
    "rehearse --task practice/spirals",
)
_add(app, status.status, "status --watch")
app.add_typer(rounds, name="round")
_add(rounds, round.status, "round status")
_add(rounds, round.prepare, "round prepare", "round prepare day-2")
_add(rounds, round.start, "round start", "round start tiebreak --for 30m")
_add(rounds, round.pause, "round pause --reason 'power cut'")
_add(rounds, round.resume, "round resume")
_add(rounds, round.extend, "round extend 15m --reason 'task 2 corrected'")
_add(rounds, round.shorten, "round shorten 45m --reason 'meant 5m'")
_add(rounds, round.end, "round end")
_add(rounds, round.review, "round review 1h", "round review --round day-1", "round review 0s")
_add(rounds, round.reset, "round reset")
_add(
    app,
    messages.announce,
    "announce 'Task 2 is corrected'",
    "announce 'Come to us' --seat 7",
    "announce 'Lunch is at one' --in pl='Obiad o pierwszej'",
)
_add(app, messages.questions, "questions", "questions --all --json")
_add(app, messages.answer, "answer 7-1 yes", "answer 7-1 'Any library may be used' --all")
app.add_typer(seats, name="seat")
_add(seats, seat.restart, "seat restart 7")
_add(seats, seat.reset, "seat reset 7")
_add(
    seats,
    restore.restore,
    "seat restore 7",
    "seat restore 7 a.ipynb",
    "seat restore 7 a.ipynb 3fa9c1d2",
)
_add(seats, seat.reissue, "seat reissue 7 --reason 'lost the slip'")
_add(seats, seat.extend, "seat extend 7 10m --reason 'laptop replaced'")
_add(seats, seat.shorten, "seat shorten 7 45m --reason 'meant 5m'")
_add(seats, shelter.shelter, "seat shelter 7 8 9 --reason 'their worker died'")
_add(seats, shelter.unshelter, "seat unshelter 7")
_add(seats, people.move, "seat move 7 'spare 2'", "seat move 7 'spare 2' --ip 192.0.2.92")
_add(seats, people.suspend, "seat suspend 7 --stop-clock --reason 'with the doctor'")
_add(seats, people.resume, "seat resume 7")
_add(seats, people.disqualify, "seat disqualify 7 --reason 'a phone'")
_add(seats, people.reinstate, "seat reinstate 7 --reason 'appeal upheld'")
_add(seats, people.rename, "seat rename 7 'Ada Lovelace'")
app.add_typer(logins, name="staff")
_add(logins, staff.reissue, "staff reissue anna --reason 'the slip was photographed'")
app.add_typer(nodes, name="node")
_add(nodes, node.evacuate, "node evacuate 192.0.2.107 --reason 'GPU errors'")
_add(nodes, node.admit, "node admit 192.0.2.107")
app.add_typer(backups, name="backup")
_add(backups, backup.restore, "backup restore --reason 'the NFS server died'")
_add(
    app,
    evidence.collect,
    "collect day-1",
    "collect for-the-jury --anonymous",
    "collect appeal --seat 7",
)
_add(app, evidence.verify, "verify day-1")
_add(app, evidence.report, "report day-1")
_add(app, evidence.hand_back, "hand-back day-1 day-2")
_add(app, similar.similar, "similar day-1", "similar day-1 --pairs 30 -o alike.html")
_add(app, grading.grade, "grade", "grade --round day-1", "grade --stop")
_add(app, marks.marks, "marks essays.csv --by Ida", "marks essays.xlsx --dry-run")
_add(app, rulings.rerun, "rerun spirals --seat 7 --reason 'a slow worker'")
_add(
    app,
    rulings.count,
    "count 7 spirals 2 --reason 'appeal upheld'",
    "count 7 day-1/spirals frozen --reason 'the panel failed'",
)
_add(
    app,
    rulings.overrule,
    "overrule 7 spirals 0.91 --reason 'appeal upheld'",
    "overrule 7 day-1/loss -2.5 --reason 'appeal upheld'",
    # Otherwise a negative score would be taken for an option.
    context_settings={"ignore_unknown_options": True},
)
_add(app, rulings.annul, "annul day-1/spirals --reason 'its answers leaked'")
_add(
    app,
    results.results,
    "results final",
    "results day-1-ranks --round day-1 --anonymous",
    "results final --seal",
    "results again --from day-1 day-2",
    "results trial --scores scores.xlsx",
)
_add(app, support.support, "support")
_add(app, deploy.down, "down")
_add(app, wipe.wipe, "wipe", "wipe /media/stick/day-1")
_add(
    app,
    deploy.pulumi,
    "pulumi stack output authority >ca.pem",
    "pulumi config set --secret dnsSecret",
    context_settings={"allow_extra_args": True, "ignore_unknown_options": True},
)


def main() -> None:
    if isinstance(sys.stdout, TextIOWrapper):  # A terminal may not have every name's letters.
        sys.stdout.reconfigure(errors="replace")
    try:
        app(prog_name="olympiad")
    except OlympiadError as error:
        typer.echo(f"olympiad: {error}", err=True)
        sys.exit(error.exit_status)
