"""Kubernetes' API, from inside a pod."""

import json
import logging
import os
import ssl
import threading
import time
import urllib.request
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from http import HTTPStatus
from http.client import HTTPResponse
from pathlib import Path
from typing import Any
from urllib.error import HTTPError

from olympiad.marshal.hall.model.kube_objects import Object

ONLY_METADATA = "application/json;as=PartialObjectMetadataList;g=meta.k8s.io;v=v1"
_ACCOUNT = Path("/var/run/secrets/kubernetes.io/serviceaccount")
_WATCH_SECONDS = 20


def call(
    method: str, path: str, body: Object | None = None, timeout: float = 5, accept: str = "*/*"
) -> Any:
    """Make one request. Any failure is an OSError; a refusal is an HTTPError, with a `code`."""
    with _open(method, path, body, timeout, accept) as answer:
        return json.load(answer)


def apply(path: str, body: Object, manager: str) -> None:
    """Apply an object on the server's side as that field manager, over any other's fields."""
    kind = "application/apply-patch+yaml"
    _open("PATCH", f"{path}?fieldManager={manager}&force=true", body, 5, kind=kind).close()


def follow(
    path: str, heard: Callable[[dict[str, Object]], None], labels: str = "", fields: str = ""
) -> None:
    """From now on, call `heard` with all such objects by name, whenever one changes.

    It is also called every 20 s while the API server is well, so a longer silence means that the
    server is away. Each call has a dict of its own. The objects are shared: do not change them.
    """
    keep_doing(_Watch(path, f"labelSelector={labels}&fieldSelector={fields}", heard).run, pause=0)


class _Watch:
    """A list of some objects, kept up to date by one watch after another."""

    def __init__(self, path: str, chosen: str, heard: Callable[[dict[str, Object]], None]) -> None:
        self._path, self._chosen, self._heard = path, chosen, heard
        self._items: dict[str, Object] = {}
        self._version: str | None = None
        """The resourceVersion at which to resume. None if the objects must be listed."""

    def run(self) -> None:
        """Watch for 20 s. After any failure the next run lists again, as the server may since have
        been restored from a backup, and would then never tell of what that undid."""
        version, self._version = self._version, None
        if version is None or not self._can_resume(version):
            listing = call("GET", f"{self._path}?{self._chosen}")
            self._items = {item["metadata"]["name"]: _slim(item) for item in listing["items"]}
            version = listing["metadata"]["resourceVersion"]
        self._heard(dict(self._items))
        self._version = self._watch(version)

    def _can_resume(self, version: str) -> bool:
        """Whether the cluster's store has got as far as that version. A restored one has not.

        A server that has lost its store goes on serving watches from its cache, with no news. This
        list, which selects nothing, then fails, so that the silence is not taken for calm.
        """
        nothing = call("GET", f"{self._path}?fieldSelector=metadata.name=-")
        return int(nothing["metadata"]["resourceVersion"]) >= int(version)

    def _watch(self, version: str) -> str | None:
        """Apply the changes after that version. Returns the last, or None if it was too old."""
        query = f"watch=1&allowWatchBookmarks=true&timeoutSeconds={_WATCH_SECONDS}"
        path = f"{self._path}?{self._chosen}&{query}&resourceVersion={version}"
        with _open("GET", path, None, _WATCH_SECONDS + 5) as changes:
            for change in map(json.loads, changes):
                kind, item = change["type"], change["object"]
                if kind == "ERROR":
                    if item["code"] == HTTPStatus.GONE:
                        return None
                    raise OSError(item["message"])
                version = item["metadata"]["resourceVersion"]
                if kind != "BOOKMARK":
                    self._items[name := item["metadata"]["name"]] = _slim(item)
                    if kind == "DELETED":
                        del self._items[name]
                    self._heard(dict(self._items))
        return version


def _slim(item: Object) -> Object:
    """The object without its list of who set which field, which is half of a pod."""
    item["metadata"].pop("managedFields", None)
    return item


def keep_doing(work: Callable[[], object], pause: float) -> None:
    """Repeat some work for ever, with `pause` seconds between, and log its failures.

    It has a thread of its own, so that a share or an API server that hangs holds up nothing else.
    """

    def forever() -> None:
        while True:
            try:
                work()
            except Exception as error:
                logging.warning("%s: %r", work, error, exc_info=not isinstance(error, OSError))
                time.sleep(1)
            time.sleep(pause)

    threading.Thread(target=forever, daemon=True).start()


def delete_pod(collection: str, metadata: Object, grace: int) -> None:
    """Delete that pod, but not a later one of the same name.

    With a `grace` of 0, Kubernetes forgets the pod at once, without waiting for its worker.
    """
    how = {"gracePeriodSeconds": grace, "preconditions": {"uid": metadata["uid"]}}
    with suppress(HTTPError):  # It is gone already.
        call("DELETE", f"{collection}/{metadata['name']}", how)


def _open(
    method: str, path: str, body: Object | None, timeout: float, accept: str = "*/*", kind: str = ""
) -> HTTPResponse:
    token = (_ACCOUNT / "token").read_text()  # The kubelet renews it.
    kind = kind or ("application/merge-patch+json" if method == "PATCH" else "application/json")
    headers = {"Accept": accept, "Authorization": f"Bearer {token}", "Content-Type": kind}
    data = json.dumps(body).encode() if body else None
    request = urllib.request.Request(_server() + path, data, headers, method=method)
    answer: HTTPResponse = _opener().open(request, timeout=timeout)
    return answer


def _server() -> str:
    return "https://{KUBERNETES_SERVICE_HOST}:{KUBERNETES_SERVICE_PORT}".format(**os.environ)


@cache
def _opener() -> urllib.request.OpenerDirector:
    trust = ssl.create_default_context(cafile=_ACCOUNT / "ca.crt")
    direct = urllib.request.ProxyHandler({})
    return urllib.request.build_opener(direct, urllib.request.HTTPSHandler(context=trust))
