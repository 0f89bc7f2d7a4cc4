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


def follow(
    path: str, heard: Callable[[dict[str, Object]], None], labels: str = "", fields: str = ""
) -> None:
    """From now on, call `heard` with all such objects by name, whenever one changes."""

    chosen = f"{path}?labelSelector={labels}&fieldSelector={fields}"

    def watch() -> None:
        listing = call("GET", chosen)
        items = {item["metadata"]["name"]: item for item in listing["items"]}
        heard(dict(items))
        since = f"resourceVersion={listing['metadata']['resourceVersion']}"
        query = f"watch=1&timeoutSeconds={_WATCH_SECONDS}&{since}"
        with _open("GET", f"{chosen}&{query}", None, _WATCH_SECONDS + 5) as changes:
            for change in map(json.loads, changes):
                items[name := change["object"]["metadata"]["name"]] = change["object"]
                if change["type"] == "DELETED":
                    del items[name]
                heard(dict(items))

    keep_doing(watch, pause=0)


def keep_doing(work: Callable[[], object], pause: float) -> None:
    """Repeat some work in a thread of its own, so that a share or an API server that hangs holds up
    nothing else.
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
    """A later pod of that name is left alone. With no grace, its worker is not waited for."""
    how = {"gracePeriodSeconds": grace, "preconditions": {"uid": metadata["uid"]}}
    with suppress(HTTPError):  # It is gone already.
        call("DELETE", f"{collection}/{metadata['name']}", how)


def _open(
    method: str, path: str, body: Object | None, timeout: float, accept: str = "*/*"
) -> HTTPResponse:
    token = (_ACCOUNT / "token").read_text()  # The kubelet renews it.
    kind = "application/merge-patch+json" if method == "PATCH" else "application/json"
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
