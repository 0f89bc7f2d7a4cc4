"""usage: python server.py SEAT...

A stand-in for a contest server. It answers every GET with the seats that it was told of.
"""

import json
import sys
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


class Handler(BaseHTTPRequestHandler):
    def do_GET(self) -> None:
        self.send_response(200)
        self.send_header("Content-Type", "application/json")
        self.end_headers()
        self.wfile.write(json.dumps({"seats": sys.argv[1:]}).encode())


ThreadingHTTPServer(("", 8000), Handler).serve_forever()
