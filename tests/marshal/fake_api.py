"""A small Kubernetes API on loopback: any kind of object, versions, selectors and watches.

It has no controllers, so a test plays their part with `put` and `remove`.
"""

import copy
import json
import re
import threading
import time
import uuid
from contextlib import suppress
from datetime import UTC, datetime
from functools import reduce
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlsplit

from olympiad.marshal.hall.model.isolation import CLOSED, NETWORK
from olympiad.marshal.hall.model.kube_objects import CONFIG_MAPS, SEAT_PODS
from olympiad.marshal.hall.model.state import HALL_SPEC, LABEL, RECORD

_PATH = re.compile(r"(/(?:api|apis/[^/]+)/[^/]+(?:/namespaces/[^/]+)?/[^/]+)(?:/([^/]+))?")
_TERM = re.compile(r"([^,=! ]+)(?:(!?=)([^,]*)| in \(([^)]*)\))?")


class FakeApi(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.closed = threading.Event()
        self.answering = threading.Event()
        """While it is cleared, requests hang."""
        self.answering.set()
        self.failing = None
        """A status to give to every request."""
        self.requests = []
        self.listings = 0
        """How often a collection was listed, other than for one name."""
        self.watch_seconds = 15
        self.compacted = 0
        """A watch from a version before this one is told that it is too old."""
        self.has_a_store = True
        """Without one it serves nothing but watches, as a real server does from its cache."""
        self.changed = threading.Condition()
        self.changes = []
        """(type, collection, object). An object's version is its place here."""
        self._objects = {}
        threading.Thread(target=self.serve_forever, args=[0.02], daemon=True).start()

    def close(self):
        self.closed.set()
        self.answering.set()
        with self.changed:
            self.changed.notify_all()
        self.shutdown()
        self.server_close()

    def get(self, collection, name):
        return copy.deepcopy(self._objects.get((collection, name)))

    def items(self, collection, labels="", fields=""):
        with self.changed:
            every = (self.get(*key) for key in self._objects if _within(key[0], collection))
            return [item for item in every if _matches(item, labels, fields)]

    def put(self, collection, item):
        """Create or replace it, whatever its version."""
        with self.changed:
            item, name = copy.deepcopy(item), item["metadata"]["name"]
            old = self.get(collection, name)
            born = {"uid": uuid.uuid4().hex, "creationTimestamp": timestamp(time.time())}
            kept = {key: old["metadata"][key] for key in born} if old else born
            item["metadata"] = kept | item["metadata"]
            self._objects[collection, name] = item
            return self._announce("MODIFIED" if old else "ADDED", collection, item)

    def remove(self, collection, name):
        with self.changed:
            return self._announce("DELETED", collection, self._objects.pop((collection, name)))

    def restore(self, version):
        """Go back to that version with no word to any watcher, as a restored backup does."""
        with self.changed:
            del self.changes[version:]
            self._objects = {}
            for kind, collection, item in self.changes:
                self._objects[key := (collection, item["metadata"]["name"])] = item
                if kind == "DELETED":
                    del self._objects[key]

    def deploy(self, spec, orders=()):
        """The roll and the record. With `orders=None`, the record is left as it is."""
        texts = {HALL_SPEC: spec.dumps()} | (
            {} if orders is None else {RECORD: json.dumps([*orders])}
        )
        for name, text in texts.items():
            metadata = {"name": name, "labels": {LABEL: "state"}}
            self.put(CONFIG_MAPS, {"metadata": metadata, "data": {name: text}})

    def seat(self, seat, ready=True, born=None, worker="worker-1", address="127.0.0.1"):
        """Give it a new pod."""
        item = pod(f"{seat}-0", "workstation", ready, born, worker, address)
        return self.put(SEAT_PODS, item)

    @property
    def orders(self):
        return json.loads(self.get(CONFIG_MAPS, RECORD)["data"][RECORD])

    @property
    def entries(self):
        """Those that wait for the steward."""
        waiting = self.items(CONFIG_MAPS, f"{LABEL}=entry")
        return [json.loads(item["data"]["entry"]) for item in waiting]

    def _announce(self, kind, collection, item):
        item["metadata"]["resourceVersion"] = str(len(self.changes) + 1)
        self.changes.append((kind, collection, copy.deepcopy(item)))
        self.changed.notify_all()
        return copy.deepcopy(item)


def timestamp(seconds):
    return f"{datetime.fromtimestamp(seconds, UTC):%Y-%m-%dT%H:%M:%SZ}"


def pod(name, app, ready=True, born=None, worker="worker-1", address="127.0.0.1"):
    since = timestamp(time.time() if born is None else born)
    return {
        "metadata": {
            "name": name,
            "uid": uuid.uuid4().hex,
            "creationTimestamp": since,
            "labels": {"app.kubernetes.io/name": app},
            "annotations": {NETWORK: CLOSED},
        },
        "spec": {"nodeName": worker},
        "status": {
            "podIP": address,
            "conditions": [{"type": "Ready", "status": str(ready), "lastTransitionTime": since}],
            "containerStatuses": [{"ready": ready, "restartCount": 0}],
        },
    }


class _Handler(BaseHTTPRequestHandler):
    def handle_any(self):
        server, url = self.server, urlsplit(self.path)
        body = json.loads(self.rfile.read(int(self.headers.get("Content-Length", 0))) or "{}")
        server.requests.append((self.command, url.path))
        server.answering.wait()
        (collection, name), query = _PATH.fullmatch(url.path).groups(), dict(parse_qsl(url.query))
        chosen = query.get("labelSelector", ""), query.get("fieldSelector", "")
        with suppress(ConnectionError):
            if server.failing:
                return self._send(server.failing, {})
            if "watch" in query:
                return self._watch(collection, chosen, int(query["resourceVersion"]))
            if not server.has_a_store:
                return self._send(504, {})
            with server.changed:
                answer = self._answer(collection, name, chosen, body)
            return self._send(*answer)

    do_GET = do_POST = do_PUT = do_PATCH = do_DELETE = handle_any

    def _answer(self, collection, name, chosen, body):
        server, given = self.server, body.get("metadata", {})
        if self.command == "POST":
            taken = server.get(collection, given["name"])
            return (409, {}) if taken else (201, server.put(collection, body))
        if not name:
            server.listings += "metadata.name=" not in chosen[1]
            metadata = {"resourceVersion": str(len(server.changes))}
            return 200, {"metadata": metadata, "items": server.items(collection, *chosen)}
        if not (old := server.get(collection, name)):
            return 404, {}
        expected = body.get("preconditions", given)
        if any(expected[k] != old["metadata"][k] for k in expected.keys() & _IDENTITY):
            return 409, {}
        match self.command:
            case "PUT":
                return 200, server.put(collection, body)
            case "PATCH":
                return 200, server.put(collection, _merged(old, body))
            case "DELETE":
                return 200, server.remove(collection, name)
        return 200, old

    def _watch(self, collection, chosen, seen):
        server, end = self.server, time.monotonic() + self.server.watch_seconds
        self.send_response(200)
        self.end_headers()
        if seen < server.compacted:
            return self._tell("ERROR", {"kind": "Status", "metadata": {}, "code": 410})
        while not server.closed.is_set():
            with server.changed:
                if not (new := server.changes[seen:]):
                    if not server.changed.wait(end - time.monotonic()):
                        return self._tell("BOOKMARK", {"metadata": {"resourceVersion": str(seen)}})
                    continue
            seen += len(new)
            server.answering.wait()
            for kind, where, item in new:
                if _within(where, collection) and _matches(item, *chosen):
                    self._tell(kind, item)
        return None

    def _tell(self, kind, item):
        self.wfile.write(json.dumps({"type": kind, "object": item}).encode() + b"\n")

    def _send(self, status, body):
        self.send_response(status)
        self.end_headers()
        self.wfile.write(json.dumps(body).encode())

    def log_message(self, *_):
        pass


_IDENTITY = {"uid", "resourceVersion"}


def _within(where, collection):
    return collection in (where, re.sub(r"/namespaces/[^/]+", "", where))


def _matches(item, labels, fields):
    def field(path):
        return reduce(lambda part, key: (part or {}).get(key), path.split("."), item)

    return _selects(labels, item["metadata"].get("labels", {}).get) and _selects(fields, field)


def _selects(selector, value_of):
    def holds(key, sign, value, among):
        if sign:
            return (value_of(key) == value) == (sign == "=")
        return value_of(key) in among.split(",") if among else value_of(key) is not None

    return all(holds(*term) for term in _TERM.findall(selector))


def _merged(old, patch):
    """RFC 7386."""
    if not isinstance(patch, dict):
        return patch
    old = old if isinstance(old, dict) else {}
    both = old | {key: _merged(old.get(key), value) for key, value in patch.items()}
    return {key: value for key, value in both.items() if value is not None}
