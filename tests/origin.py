"""Local stand-ins for the places that software is downloaded from."""

import hashlib
import io
import json
import random
import re
import socket
import subprocess
import tarfile
import threading
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from importlib.resources import files
from urllib.parse import unquote

import httpx2
import yaml

from olympiad.config.stack.sections.versions import Versions
from olympiad.config.stack.values.images import Reference
from olympiad.deploy.downloads.bundle import RKE2_IMAGES, RKE2_PROGRAM, plugin_entries
from tests.waiting import eventually

PINS = Versions()
NEXT_RKE2 = "v1.37.0+rke2r1"
RKE2_RUNTIME = f"rancher/rke2-runtime:{PINS.rke2.replace('+', '-')}"
CHART_IMAGES = [
    "images.invalid/nvidia/gpu-operator:v26.7.0",
    "images.invalid/nfd/discovery:v0.19.0",
]


def sha256(data):
    return hashlib.sha256(data).hexdigest()


def archive(contents, mode="w:gz"):
    buffer = io.BytesIO()
    with tarfile.open(fileobj=buffer, mode=mode) as tar:
        for name, data in contents.items():
            entry = tarfile.TarInfo(name)
            entry.size, entry.mode = len(data), 0o755
            tar.addfile(entry, io.BytesIO(data))
    return buffer.getvalue()


def publish(folder):
    """RKE2's releases, a Helm repository and Pulumi's plugins, laid out as their makers do."""
    published = {}
    stand_ins = files("tests.lab.hosts") / "stand_ins"
    unit = (stand_ins / "rke2.service").read_bytes()
    for version in (PINS.rke2, NEXT_RKE2):
        program = (stand_ins / "rke2.py").read_bytes().replace(b"@VERSION@", version.encode())
        units = {
            f"lib/systemd/system/rke2-{role}.service": unit.replace(b"@ROLE@", role.encode())
            for role in ("agent", "server")
        }
        keys = {"share/rke2/keys.txt": (stand_ins / "keys.txt").read_bytes()}
        uninstall = {"bin/rke2-uninstall.sh": (stand_ins / "rke2-uninstall.sh").read_bytes()}
        release = {
            RKE2_PROGRAM: archive({"bin/rke2": program, **uninstall, **units, **keys}),
            RKE2_IMAGES: random.Random(version).randbytes(2**20),
        }
        sums = "".join(f"{sha256(data)}  {name}\n" for name, data in release.items())
        release["sha256sum-amd64.txt"] = sums.encode()
        published |= {f"rke2/{version}/{name}": data for name, data in release.items()}

    chart = {"apiVersion": "v2", "name": "gpu-operator", "version": PINS.gpu_operator}
    published["charts/gpu.tgz"] = package = _chart_that_records_its_values(chart)
    entry = chart | {"urls": ["gpu.tgz"], "digest": sha256(package)}
    index = {"apiVersion": "v1", "entries": {"gpu-operator": [entry]}}
    published["charts/index.yaml"] = yaml.safe_dump(index).encode()
    published |= dict.fromkeys(plugin_entries().values(), archive({"plugin": bytes(1000)}))
    for name, data in published.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(data)
    return folder


def list_images(folder, *images):
    """Have a server of that folder answer as a registry does when it is asked for those images."""
    for image in map(Reference.parse, images):
        (manifests := folder / "v2" / image.repository / "manifests").mkdir(parents=True)
        (manifests / image.version).touch()


def sources(url):
    return {"rke2": f"{url}/rke2", "gpuOperator": f"{url}/charts", "plugins": f"{url}/plugins"}


def _chart_that_records_its_values(chart):
    documents = {"Chart.yaml": chart | {"appVersion": chart["version"]}}
    contents = {name: yaml.safe_dump(document) for name, document in documents.items()}
    contents["templates/values.yaml"] = (
        "{apiVersion: v1, kind: ConfigMap, metadata: {name: values}, "
        "data: {values: {{ toJson .Values | quote }} } }"
    )
    containers = [{"name": f"c{n}", "image": image} for n, image in enumerate(CHART_IMAGES)]
    contents["templates/pod.yaml"] = yaml.safe_dump(
        {"apiVersion": "v1", "kind": "PodTemplate", "metadata": {"name": "runs-nothing"}}
        | {"template": {"spec": {"containers": containers}}}
    )
    return archive({f"gpu-operator/{name}": text.encode() for name, text in contents.items()})


@contextmanager
def serve_files(folder):
    """It logs each request's path and first byte. A name in `cut` breaks off half way."""

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            path = folder / unquote(self.path).lstrip("/")
            start = int(re.sub(r"\D", "", self.headers.get("Range", "0")))
            server.log.append((path.name, start))
            if not path.is_file():
                return self.send_error(404)
            data = path.read_bytes()[start:]
            self.send_response(206 if start else 200)
            self.send_header("Content-Length", str(len(data)))
            self.end_headers()
            return self.wfile.write(data[: len(data) // 2] if path.name in server.cut else data)

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.log, server.cut, server.url = [], set(), f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        try:
            yield server
        finally:
            server.shutdown()


@contextmanager
def serve_registry(program, folder, htpasswd=None):
    """`htpasswd` is the one login that it asks for, if any."""
    with socket.create_server(("127.0.0.1", 0)) as free:
        address = f"127.0.0.1:{free.getsockname()[1]}"
    storage = {"filesystem": {"rootdirectory": str(folder)}}
    config = {"version": "0.1", "storage": storage, "http": {"addr": address}}
    if htpasswd:
        (folder / "htpasswd").write_text(htpasswd)
        config["auth"] = {"htpasswd": {"realm": "test", "path": str(folder / "htpasswd")}}
    (folder / "config.yml").write_text(yaml.safe_dump(config))

    def answers():
        with suppress(httpx2.TransportError):
            return httpx2.get(f"http://{address}/v2/")

    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    with subprocess.Popen([program, "serve", folder / "config.yml"], **quiet) as server:
        try:
            eventually(answers)
            yield f"http://{address}"
        finally:
            server.terminate()


def push(registry, image):
    """An index of two builds, each with a file /built-for. Returns the index's digest."""
    repository, tag = image.partition("/")[2].split(":")
    url, oci = f"{registry}/v2/{repository}", "application/vnd.oci.image"

    def describe(kind, data):
        return {"mediaType": f"{oci}.{kind}", "digest": f"sha256:{sha256(data)}", "size": len(data)}

    def blob(kind, data):
        upload = httpx2.post(f"{url}/blobs/uploads/").headers["Location"]
        httpx2.put(f"{upload}&digest=sha256:{sha256(data)}", content=data).raise_for_status()
        return describe(kind, data)

    def manifest(kind, name, **body):
        data = json.dumps({"schemaVersion": 2, "mediaType": f"{oci}.{kind}", **body}).encode()
        at, headers = name or f"sha256:{sha256(data)}", {"Content-Type": f"{oci}.{kind}"}
        httpx2.put(f"{url}/manifests/{at}", content=data, headers=headers).raise_for_status()
        return describe(kind, data)

    def build(processor):
        layer, platform = (
            archive({"built-for": processor.encode()}, "w"),
            {"os": "linux", "architecture": processor},
        )
        config = platform | {"rootfs": {"type": "layers", "diff_ids": [f"sha256:{sha256(layer)}"]}}
        parts = {
            "config": blob("config.v1+json", json.dumps(config).encode()),
            "layers": [blob("layer.v1.tar", layer)],
        }
        return manifest("manifest.v1+json", None, **parts) | {"platform": platform}

    return manifest("index.v1+json", tag, manifests=[build("arm64"), build("amd64")])["digest"]
