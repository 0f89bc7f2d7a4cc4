"""The gate's only page on the references' host: their list, with whatever is wrong."""

from tornado import web

from olympiad.marshal.references.model.catalogue import HOST, LIST_PAGE
from olympiad.marshal.references.model.readers import may_read
from olympiad.marshal.web.handler import Page


def links(page: Page) -> list[dict[str, str]]:
    """The title and the address of each reference."""
    origin = page.state.spec.url(HOST)
    return [{"title": it.title, "url": origin + it.path} for it in page.gate.view.references]


class ReferenceList(Page):
    """It answers whatever is asked of the gate on that host, where a manual's scripts run.

    Traefik asks for /away when the references' server does not answer.
    """

    def get(self) -> None:
        if self.request.path not in (LIST_PAGE, "/away"):
            raise web.HTTPError(404)
        if not may_read(self.asked.address, self.state, self.now):
            self.show("shared/outside.html", 403, address=self.asked.address)
        elif self.request.path == "/away":
            self.show("references/away.html", 503)
        else:
            is_missing = bool(self.get_argument("missing", ""))
            status = 404 if is_missing else 200
            self.show("references/list.html", status, is_missing=is_missing, links=links(self))
