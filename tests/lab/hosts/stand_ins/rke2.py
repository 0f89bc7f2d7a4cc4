#!/usr/bin/python3
"""Stands in for RKE2 on a test host, with the lab's real API server behind it.

Like RKE2 it merges its config files, founds a cluster unless it has a `server` or has one already,
checks tokens and node passwords, registers its Node only as it starts, and tells systemd when it
is ready. Unlike RKE2 it refuses unknown settings.

The files /etc/hold, /etc/delay and /etc/fatal make it hang, take that many seconds, and fail.
"""

import json
import os
import socket
import ssl
import subprocess
import sys
import threading
import time
import urllib.request
import uuid
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import yaml

VERSION = "@VERSION@"
ETC, DATA, LAB = Path("/etc/rancher/rke2"), Path("/var/lib/rancher/rke2"), Path("/opt/lab")
API = ("10.40.0.1", 6443)


def fatal(message):
    sys.exit(f'time="{time.ctime()}" level=fatal msg="{message}"')


def record(event):
    with Path("/var/log/rke2-events").open("a") as log:
        print(json.dumps({"event": event, "version": VERSION, "at": time.time()}), file=log)


def read_config(role):
    config = {}
    for path in (ETC / "config.yaml", *sorted(ETC.glob("config.yaml.d/*.yaml"))):
        config |= yaml.safe_load(path.read_text())
    lists = Path("/usr/local/share/rke2/keys.txt").read_text().partition("\n")[2].split("\n\n")
    if unknown := config.keys() - set(lists[role == "server"].split()):
        fatal(f"unknown settings for a {role}: {sorted(unknown)}")
    return config


def kubectl(*arguments, stdin=None):
    command = [LAB / "kubectl", "--kubeconfig", LAB / "admin.conf", *arguments]
    return subprocess.run(command, input=stdin, capture_output=True, text=True).stdout


def find_cluster(role, config):
    if (known := DATA / "cluster").exists():
        return known.read_text()
    if "server" not in config:
        return uuid.uuid4().hex if role == "server" else fatal("--server is required")
    unverified = ssl._create_unverified_context()
    try:
        url = f"{config['server']}/{role}/{config['token']}"
        return urllib.request.urlopen(url, context=unverified, timeout=10).read().decode()
    except OSError as error:
        fatal(f"failed to join {config['server']}: {error}")


def register(name):
    password, secret = Path("/etc/rancher/node/password").read_text().strip(), f"{name}.password"
    kubectl("create", "secret", "generic", secret, "--from-file=p=/dev/stdin", stdin=password)
    if kubectl("get", "secret", secret, "-o", "go-template={{base64decode .data.p}}") != password:
        fatal("Node password rejected")
    metadata = {"name": name, "labels": {"kubernetes.io/hostname": name}}
    kubectl(
        "create",
        "-f",
        "-",
        stdin=json.dumps({"apiVersion": "v1", "kind": "Node", "metadata": metadata}),
    )


def supervise(cluster, config):
    answers = {"/ping": "pong"}
    answers |= {f"/server/{config['token']}": cluster, f"/agent/{config['agent-token']}": cluster}

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            self.send_response(200 if self.path in answers else 401)
            self.end_headers()
            self.wfile.write(answers.get(self.path, "").encode())

        def log_message(self, *_):
            pass

    server, tls = ThreadingHTTPServer(("", 9345), Handler), ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain(LAB / "tls.pem", LAB / "tls.key")
    server.socket = tls.wrap_socket(server.socket, server_side=True, do_handshake_on_connect=False)
    server.serve_forever()


def pass_on_the_api():
    def copy(source, sink):
        with suppress(OSError):
            while data := source.recv(65536):
                sink.sendall(data)
            sink.shutdown(socket.SHUT_WR)

    with socket.create_server(("", 6443)) as listener:
        while True:
            client, api = listener.accept()[0], socket.create_connection(API)
            for ends in ((client, api), (api, client)):
                threading.Thread(target=copy, args=ends).start()


def write_login(name, admin, user, *groups):
    """A kubeconfig with the rights that Kubernetes gives that user, and no more."""
    login = yaml.safe_load(admin)
    login["users"][0]["user"] |= {"as": user, "as-groups": list(groups)}
    (DATA / f"agent/{name}.kubeconfig").write_text(yaml.safe_dump(login))


def main(role):
    record("start")
    config = read_config(role)
    if Path("/etc/fatal").exists():
        print('level=info msg="nothing to see"', flush=True)
        fatal(f"{Path('/etc/fatal').read_text()} {config['token']}")
    with suppress(FileNotFoundError):
        time.sleep(float(Path("/etc/delay").read_text()))
    while Path("/etc/hold").exists():
        time.sleep(0.2)
    cluster = find_cluster(role, config)
    register(config["node-name"])
    (DATA / "bin").mkdir(exist_ok=True)
    (DATA / "cluster").write_text(cluster)
    with suppress(FileExistsError):
        (DATA / "bin/kubectl").symlink_to(LAB / "kubectl")
    admin = (LAB / "admin.conf").read_text()
    if role == "server":
        (ETC / "rke2.yaml").write_text(admin.replace(API[0], "127.0.0.1"))
        threading.Thread(target=supervise, args=(cluster, config)).start()
        threading.Thread(target=pass_on_the_api).start()
    else:
        write_login("kubelet", admin, f"system:node:{config['node-name']}", "system:nodes")
    write_login("kubeproxy", admin, "system:kube-proxy")
    record("ready")
    socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM).sendto(b"READY=1", os.environ["NOTIFY_SOCKET"])
    threading.Event().wait()


if sys.argv[1] == "--version":
    print(f"rke2 version {VERSION} (stand-in)\ngo version go1")
else:
    main(sys.argv[1])
