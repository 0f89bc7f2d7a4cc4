"""Runs inside a pod, and tries to connect."""

import json
import socket
from concurrent.futures import ThreadPoolExecutor

QUERY = b"\x00\x01\x01\x00\x00\x01" + bytes(6) + b"\x05venue\x04test\x00\x00\x01\x00\x01"


def reaches(target):
    kind, host, port = target
    try:
        with socket.socket(type=socket.SOCK_DGRAM if kind == "dns" else socket.SOCK_STREAM) as link:
            link.settimeout(4)
            link.connect((host, port))
            if kind == "dns":
                link.send(QUERY)
                link.recv(512)
    except OSError:
        return False
    return True


def report(targets):
    with ThreadPoolExecutor(len(targets)) as threads:
        print(json.dumps(dict(zip(targets, threads.map(reaches, targets.values()), strict=True))))
