from typing import Annotated

import typer

from olympiad.cli.event_folder import EventFolder
from olympiad.errors import BadInput
from olympiad.prose import listed


def new(
    event_folder: EventFolder,
    language: Annotated[str, typer.Argument(metavar="LANGUAGE", help="Like pl, pt-BR or Polish.")],
) -> None:
    """Write languages/CODE.json, with the texts of the pages and slips for you to translate.

    A file that exists keeps its translations, and gains the texts that it lacks.
    """
    from olympiad.config.languages.language_files import write_for_translating
    from olympiad.config.languages.language_names import language_called

    if not any(event_folder.path.glob("Pulumi.*.yaml")):
        raise BadInput(f"{event_folder.path.absolute()} is not an event; point --cwd at one")
    if not (code := language_called(language)):
        raise BadInput(f"'{language}' is not a language; give a code like pl or pt-BR")
    file, in_english, every = write_for_translating(event_folder.path, code)
    typer.echo(
        f"Wrote {file}. {in_english} of its {every} texts are in English. Translate what follows "
        "each colon, keep the {blanks} as they are, and run `olympiad up`."
    )


def confirm(
    event_folder: EventFolder,
    task: Annotated[str, typer.Argument(metavar="ROUND/TASK", help="Like day-1/spirals.")],
    names: Annotated[
        list[str] | None,
        typer.Argument(metavar="[TRANSLATION]...", help="As `plan` names them. By default, all."),
    ] = None,
) -> None:
    """Record that a task's translations need no change after a correction of its statement."""
    from olympiad.config.languages.translation_record import Standing, TranslationRecord
    from olympiad.config.languages.translations import read_statements
    from olympiad.config.tasks.task_folders import task_files

    event, folder = event_folder.plan().event, event_folder.path
    every = read_statements(event.about, folder, task_files(event, folder))
    translated = {each.label: each for each in every if each.translations}
    if not (statement := translated.get(task.removeprefix("tasks/").strip("/"))):
        others = f"; these have: {listed(translated, most=20)}" * bool(translated)
        raise BadInput(f"there is no task {task} that has translations{others}")
    known = dict.fromkeys(each.name for each in statement.translations)
    for name in (each for each in names or () if each not in known):
        raise BadInput(f"{task} has no translation called {name}; it has {listed(known, most=100)}")
    chosen = [
        each
        for each in statement.translations
        if each.standing is not Standing.CURRENT and each.name in (names or known)
    ]
    if not chosen:
        return typer.echo("None of them is behind.")
    (record := TranslationRecord(folder)).confirm(statement.label, (it.path for it in chosen))
    record.save()
    confirmed = listed(dict.fromkeys(each.name for each in chosen))
    return typer.echo(f"Confirmed {confirmed}. `olympiad push` tells the seats.")
