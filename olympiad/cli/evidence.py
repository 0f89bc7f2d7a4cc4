from pathlib import Path
from typing import Annotated

import typer

from olympiad.cli.options import (
    Cwd,
    Json,
    Stack,
    chosen_cluster,
    chosen_workspace,
    counting,
    print_json,
)
from olympiad.prose import counted

Folder = Annotated[Path, typer.Argument(metavar="DIR", help="The collection's folder.")]
_MOST_FLAGS = 5


def collect(
    folder: Folder,
    round: Annotated[str | None, typer.Option(help="By default, the latest.")] = None,
    anonymous: Annotated[
        bool, typer.Option("--anonymous", help="Ids for seats; the key goes beside DIR.")
    ] = False,
    stack: Stack = None,
    cwd: Cwd = Path(),
    as_json: Json = False,
) -> None:
    """Fetch each seat's work as of its deadline, with checksums and the journal."""
    import asyncio

    from olympiad.evidence.collect import collect, key_file

    plan, access = chosen_cluster(cwd, stack)
    keyring = chosen_workspace(cwd, stack).keyring() if anonymous else None
    with counting("Collecting", sum(seat.terms.timed for seat in plan.seats)) as advance:
        done = asyncio.run(collect(plan, access, folder.absolute(), round, keyring, advance))
    entrants = done.manifest.entrants
    errors = {name: each.error for name, each in entrants.items() if each.error}
    flags = {name: each.flags for name, each in entrants.items() if each.flags}
    if as_json:
        print_json(
            {
                "round": done.manifest.round,
                "receipt": done.receipt,
                "flags": flags,
                "errors": errors,
            }
        )
    else:
        for name, lines in flags.items():
            rest = [f"and {len(lines) - _MOST_FLAGS} more, in the manifest"] * (
                len(lines) > _MOST_FLAGS
            )
            typer.echo("\n  ".join([name, *lines[:_MOST_FLAGS], *rest]))
        for name, error in errors.items():
            typer.echo(f"{name} FAILED: {error}")
        typer.echo(f"Collected {len(entrants) - len(errors)} of {counted(len(entrants), 'seat')}")
        if anonymous:
            typer.echo(f"Keep {key_file(folder)} from the jury.")
        typer.echo(f"Keep its receipt elsewhere: {done.receipt}")
    raise typer.Exit(bool(errors))


def verify(
    folder: Folder,
    receipt: Annotated[str | None, typer.Option(help="The one that `collect` printed.")] = None,
    as_json: Json = False,
) -> None:
    """Check that a collection is as it was collected. Needs no cluster."""
    from dataclasses import asdict

    from olympiad.evidence.verify import verify

    checked = verify(folder, receipt)
    if as_json:
        print_json({"ok": not checked.faults, **asdict(checked)})
    else:
        whole = f"All {checked.files} files are as collected. The receipt is {checked.receipt}"
        typer.echo("\n".join(checked.faults) or whole)
    raise typer.Exit(bool(checked.faults))


def report(
    folder: Folder,
    output: Annotated[
        Path | None, typer.Option("--output", "-o", help="By default, DIR-report.")
    ] = None,
    as_json: Json = False,
) -> None:
    """Write a page for the hall and for each seat. Needs no cluster."""
    from olympiad.evidence.report import write_report

    output = output or Path(f"{folder.resolve()}-report")
    lost = write_report(folder, output)
    if as_json:
        print_json({"index": str(output / "index.html"), "secondsLost": lost})
    else:
        typer.echo(f"Wrote {output / 'index.html'} and {counted(len(lost), 'page')} for seats")
