"""Files that the staff restored too late to count. Pure."""

from olympiad.marshal.journal.model.entries import FileRestored
from olympiad.marshal.journal.model.journal import Entry
from olympiad.marshal.journal.model.timeline import Timeline
from olympiad.staff.collect.names import legible


def late_restores(timeline: Timeline) -> list[Entry]:
    restores = filter(FileRestored.matches, timeline.entries)
    return [entry for entry in restores if entry["at"] > timeline.deadline]


def restore_flag(entry: Entry) -> str:
    restored = FileRestored.read(entry)
    copy = f", as {restored.copy}" if restored.copy else ""
    said = f"version {restored.version} was restored after the deadline{copy}"
    return legible(f"{restored.path}: {said}, so it is not in the work")
