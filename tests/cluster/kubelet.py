"""The far end of a port-forward, as a request handler. The lab tests the real one."""

import struct
import zlib
from contextlib import suppress
from http.server import BaseHTTPRequestHandler

ERRORS, DATA, OPEN, OPENED, PING = 1, 3, 0x80030001, 0x80030002, 0x80030006


class Kubelet(BaseHTTPRequestHandler):
    """Once both streams are open, it calls `converse`."""

    def do_POST(self):
        self.send_response(101)
        self.send_header("Connection", "Upgrade")
        self.send_header("Upgrade", self.headers["Upgrade"])
        self.end_headers()
        headers, self.streams = zlib.decompressobj(), []
        for _ in range(2):
            _, content = self.frame()
            self.streams.append(headers.decompress(content[10:]))
            self.send(OPENED, content[:4])
        with suppress(ConnectionError, struct.error):
            self.converse()

    def frame(self):
        kind, length = struct.unpack("!II", self.rfile.read(8))
        return kind, self.rfile.read(length)

    def send(self, kind, content, last=False):
        self.wfile.write(struct.pack("!II", kind, len(content) | last << 24) + content)

    def log_message(self, *_):
        pass
