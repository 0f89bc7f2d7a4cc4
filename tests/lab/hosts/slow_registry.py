"""A registry behind a slow uplink. Its one image is the lab's own with one more layer.

usage: python -m tests.lab.hosts.slow_registry BLOBS

`BLOBS` is that folder of containerd's store. It prints when each worker begins and ends the layer.
The first attempt fails, as one may on such an uplink.
"""

import json
import random
import sys
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.parse import urlsplit

from olympiad.lab.layout import VENUE_HOST
from tests.origin import archive, sha256

IMAGE = "registry.test/seat:2"
MIB, SIZE_MIB, FIRST_SECONDS, AWAY_SECONDS = 2**20, 80, 50, 3


def blobs_of(store):
    """The manifest, and the blobs that no worker has, by digest."""
    small = (path for path in store.iterdir() if path.stat().st_size < 10_000)
    documents = {f"sha256:{path.name}": json.loads(path.read_bytes()) for path in small}
    (manifest,) = (
        each
        for each in documents.values()
        if "layers" in each and "tini" in repr(documents[each["config"]["digest"]])
    )
    config, blobs = documents[manifest["config"]["digest"]], {}

    def added(data, like):
        blobs[digest := f"sha256:{sha256(data)}"] = data
        return like | {"digest": digest, "size": len(data)}

    ballast = archive({"ballast": random.Random(0).randbytes(SIZE_MIB * MIB)}, "w")
    manifest["layers"].append(layer := added(ballast, manifest["layers"][0]))
    config["rootfs"]["diff_ids"].append(layer["digest"])
    manifest["config"] = added(json.dumps(config).encode(), manifest["config"])
    return manifest, blobs


class Handler(BaseHTTPRequestHandler):
    pause = FIRST_SECONDS / SIZE_MIB
    first_asked = None

    def do_HEAD(self):
        Handler.first_asked = Handler.first_asked or time.monotonic()
        if time.monotonic() < Handler.first_asked + AWAY_SECONDS:
            self.send_error(404)
            return b""
        data = BLOBS.get(urlsplit(self.path).path.rpartition("/")[2], json.dumps(MANIFEST).encode())
        self.send_response(200)
        self.send_header("Content-Type", MANIFEST["mediaType"])
        self.send_header("Content-Length", len(data))
        self.send_header("Docker-Content-Digest", f"sha256:{sha256(data)}")
        self.end_headers()
        return data

    def do_GET(self):
        if len(data := self.do_HEAD()) < MIB:
            self.wfile.write(data)
            return
        print("begins", self.client_address[0], flush=True)
        for start in range(0, len(data), MIB):
            self.wfile.write(data[start : start + MIB])
            time.sleep(Handler.pause if start + MIB < len(data) else 0)
        Handler.pause = 0  # The lab's workers cannot take it from each other, as RKE2's do.
        print("ends", self.client_address[0], flush=True)


if __name__ == "__main__":
    MANIFEST, BLOBS = blobs_of(Path(sys.argv[1]))
    server = ThreadingHTTPServer((VENUE_HOST, 5000), Handler)
    print("listens", flush=True)
    server.serve_forever()
