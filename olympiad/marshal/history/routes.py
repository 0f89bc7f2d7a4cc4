"""Which function answers each request about the homes and their history."""

import json

from olympiad.marshal.api.model.request import Route
from olympiad.marshal.hall.steward_view import View
from olympiad.marshal.history import appeal, entrants, export, reset, restore
from olympiad.marshal.history.model import requests

ROUTES = [
    requests.ExportWork.handled_by(export.export_work),
    requests.ListChangedSeats.handled_by(lambda it: restore.changed_since(it.since)),
    requests.ListRecentFiles.handled_by(lambda it: restore.recent_files(it.seat, it.since)),
    requests.ListVersions.handled_by(lambda it: restore.versions(it.seat)),
    requests.RestoreFile.handled_by(restore.restore),
]


def steward_routes(view: View, recorded: entrants.Recorded) -> list[Route]:
    """The requests that need the running steward's memory."""

    def read_frozen(it: requests.ReadFrozen) -> str | None:
        model = appeal.model_of(view.state, **vars(it))
        return json.dumps(model) if model else None

    return [
        requests.ClearHomes.handled_by(
            lambda it: reset.reset(it.discard, recorded, it.resets, by=it.by, reason=it.reason)
        ),
        requests.ListEntrants.handled_by(lambda _: entrants.list_entrants(recorded)),
        requests.ReadFrozen.handled_by(read_frozen),
    ]
