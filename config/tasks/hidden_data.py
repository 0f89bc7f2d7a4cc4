"""Whether a task's hidden data is laid out so that runs get what its author meant."""

from collections.abc import Iterator

from olympiad.config.tasks.task_layout import with_folders
from olympiad.marshal.tasks.model.data_sets import ANSWERS, DATA, TWO_SETS, DataSet
from olympiad.marshal.tasks.model.pushed import folder_of, within
from olympiad.marshal.tasks.model.task_rules import SETTINGS, TaskRules
from olympiad.prose import listed


def hidden_data_problems(place: str, rules: TaskRules, inside: set[str]) -> Iterator[str]:
    """Yield each definite mistake in a task's hidden data. `inside` are the task's paths."""
    overlays, public = _overlays(rules, inside), {*within(DATA, inside)}
    folders = {name: with_folders(map(folder_of, files)) for name, files in overlays.items()}
    for key, names in {"replace": rules.replace, "merge": rules.merge}.items():
        for name in names:
            lacking = [f"{it}/{name}" for it in folders if name not in folders[it]]
            if len(lacking) == len(folders) or (lacking and key == "replace"):
                yield (
                    f"{place}/{SETTINGS}: {key}: the task has no folder "
                    f"{listed(lacking or [f'{rules.final_set.overlay}/{name}'])}. Name a folder "
                    "by its path inside the hidden data, which is also its path inside data/"
                )
    kept = with_folders(it for it in public if not _is_in(folder_of(it), rules.replace))
    by_letters = {path.casefold(): path for path in kept}
    for overlay, files in overlays.items():
        if any(path.startswith(f"starter/{rules.data_name}/") for path in inside):
            yield f"{place}: {overlay} is laid over data, so move starter/{rules.data_name} there"
        for own in sorted(with_folders(files)):
            other = own if own in kept else by_letters.get(own.casefold())
            if other and (other != own or (other in public) != (own in files)):
                yield (
                    f"{place}/{overlay}/{own} would not take the place of data/{other} in a run, "
                    "so the public data would be marked against the hidden answers. Both must be "
                    "files, or both folders, with the same name in the same letter case"
                )


def open_questions(place: str, rules: TaskRules, inside: set[str]) -> Iterator[str]:
    """What can be read in two ways, so that the author must say which is meant.

    A task that is on the share already goes on being graded as it has been.
    """
    yield from _of_the_sets(place, inside)
    public, named = within(DATA, inside), (*rules.replace, *rules.merge)
    settled = with_folders(named)
    for overlay, files in _overlays(rules, inside).items():
        folders = with_folders(map(folder_of, files))
        for left in (it for it in public if it not in files and not _is_in(it, named)):
            above = (it for it in with_folders([folder_of(left)]) - settled if it in folders)
            if name := min(above, key=len, default=None):
                yield (
                    f"{place}: {overlay}/{name} lacks files that data/{name} has, such as "
                    f"data/{left}. Should a run get those too? If so, write `merge: [{name}]` in "
                    f"{SETTINGS}. If the hidden folder is to replace the public one whole, write "
                    f"`replace: [{name}]`"
                )


def _of_the_sets(place: str, inside: set[str]) -> Iterator[str]:
    entries = with_folders(path for path in inside if path.startswith("jury/"))
    wanted = {it: {f"{it.folder}/{DATA}", f"{it.folder}/{ANSWERS}"} for it in DataSet}
    apart = wanted[DataSet.LIVE] | wanted[DataSet.FINAL]
    for path in sorted(it for it in entries - apart if it.lower() in apart):
        yield f"{place}/{path} must be called {path.lower()}, in lower case"
    one, live, final = (wanted[it] & entries for it in (DataSet.HIDDEN, *TWO_SETS))
    if one and (live or final):
        yield (
            f"{place} has both {min(one)} and {min(live | final)}. A task has one hidden set, or "
            "a live and a final one. Move what both sets need into each of them, or rename "
            f"{folder_of(min(live | final))} if it is not a set"
        )
    for kind in (ANSWERS, DATA):  # A live set with no data of its own is run on the public data.
        own, other = (f"{each.folder}/{kind}" for each in TWO_SETS)
        if own in live and other not in final:
            yield f"{place} has {own} but no {other}; add that"
        elif other in final and own not in live and (kind == ANSWERS or not live):
            yield f"{place} has {other} but no {own}; add that, or move it to jury/{kind}"


def _overlays(rules: TaskRules, inside: set[str]) -> dict[str, set[str]]:
    """The files of each hidden set that has data, by the set's data folder."""
    folders = filter(None, (each.overlay for each in rules.hidden_sets))
    return {folder: files for folder in folders if (files := {*within(folder, inside)})}


def _is_in(path: str, folders: tuple[str, ...]) -> bool:
    return any(f"{path}/".startswith(f"{each}/") for each in folders)
