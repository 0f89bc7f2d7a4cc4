"""usage: ports.py listen PORT... | ports.py try ADDRESS PORT...

A port is written like `tcp/10250`. `try` prints those that answer.
"""

import socket
import sys
from concurrent.futures import ThreadPoolExecutor
from functools import partial

KINDS = {"tcp": socket.SOCK_STREAM, "udp": socket.SOCK_DGRAM}


def listen(port):
    protocol, number = port.split("/")
    server = socket.socket(socket.AF_INET6, KINDS[protocol])
    server.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
    server.bind(("::", int(number)))
    while protocol == "udp":
        server.sendto(*server.recvfrom(10))
    server.listen()
    while True:
        server.accept()[0].close()


def answers(address, port):
    protocol, number = port.split("/")
    with socket.socket(socket.AF_INET6 if ":" in address else socket.AF_INET, KINDS[protocol]) as s:
        s.settimeout(1.5)
        try:
            s.connect((address, int(number)))
            return protocol == "tcp" or bool(s.send(b"hello") and s.recv(10))
        except OSError:
            return False


with ThreadPoolExecutor(32) as threads:
    if sys.argv[1] == "listen":
        list(threads.map(listen, sys.argv[2:]))
    else:
        found = threads.map(partial(answers, sys.argv[2]), sys.argv[3:])
        print(*(port for port, yes in zip(sys.argv[3:], found, strict=True) if yes))
