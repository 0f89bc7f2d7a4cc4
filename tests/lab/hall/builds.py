"""A second build of the seats' image under the same name, as when a tag has moved."""

import json
import subprocess
from contextlib import contextmanager
from pathlib import Path

from olympiad.lab.supplies import debian
from olympiad.lab.supplies.images import SEAT_IMAGE
from tests.origin import archive, sha256


@contextmanager
def another_build(hall, supplies, folder):
    """A seat that starts meanwhile runs it."""
    sockets = hall.run_inside(
        "sh", "-c", "ls -v /proc/*/root/run/containerd/containerd.sock"
    ).split()
    # Each worker's, by way of its oldest process.
    inodes = {hall.run_inside("stat", "-c", "%d:%i", path): path for path in reversed(sockets)}

    def ctr(socket, *arguments):
        command = hall.inside("ctr", "-a", socket, "-n", "k8s.io", *arguments)
        return subprocess.check_output(command, env=debian.environment(supplies.debian), text=True)

    def blob(document, like):
        data = json.dumps(document).encode()
        contents[f"blobs/sha256/{sha256(data)}"] = data
        return like | {"digest": f"sha256:{sha256(data)}", "size": len(data)}

    any_worker = next(iter(inodes.values()))
    _, kind, digest, *_ = (
        ctr(any_worker, "images", "ls", f"name=={SEAT_IMAGE}").splitlines()[1].split()
    )
    manifest = json.loads(ctr(any_worker, "content", "get", digest))
    config = json.loads(ctr(any_worker, "content", "get", manifest["config"]["digest"]))
    contents = {"oci-layout": b'{"imageLayoutVersion": "1.0.0"}'}
    manifest["config"] = blob(config | {"author": "another"}, manifest["config"])
    entry = blob(
        manifest, {"mediaType": kind, "annotations": {"io.containerd.image.name": SEAT_IMAGE}}
    )
    contents["index.json"] = json.dumps({"schemaVersion": 2, "manifests": [entry]}).encode()
    (file := Path(folder, "image.tar")).write_bytes(archive(contents, "w"))

    for socket in inodes.values():
        ctr(socket, "images", "tag", "--force", SEAT_IMAGE, "lab.invalid/kept:1")
        ctr(socket, "images", "import", file)
    try:
        yield
    finally:
        for socket in inodes.values():
            ctr(socket, "images", "tag", "--force", "lab.invalid/kept:1", SEAT_IMAGE)
