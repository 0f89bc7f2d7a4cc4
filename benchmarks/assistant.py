"""What the proxy adds to a reply's first token, and what one seat's flood does to another seat.

usage: sudo .venv/bin/python -m benchmarks.assistant

The hall is real. The model is a stand-in that writes at a fixed pace, at an address that seats may
also reach directly, so that both ways can be timed.
"""

import json
import subprocess
import sys
import time
from collections.abc import Callable
from functools import partial
from statistics import median, quantiles

from benchmarks.rig import OLYMPIAD, await_answer, cost, logins, new_event
from olympiad.lab.faults import inside
from olympiad.lab.layout import VENUE_HOST
from olympiad.staff.client.visit import Kernel, Visit

PORT, REPLY_SECONDS = 8080, 0.5
_MODEL = f"""
import json, time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
class Model(BaseHTTPRequestHandler):
    disable_nagle_algorithm = True
    def log_message(*_): pass
    def do_POST(self):
        is_long = b"long" in self.rfile.read(int(self.headers["Content-Length"]))
        self.send_response(200); self.end_headers()
        for choice in ({{"delta": {{"content": "word"}}}}, {{"finish_reason": "stop"}}):
            self.wfile.write(f"data: {{json.dumps({{'choices': [choice]}})}}\\n\\n".encode())
            time.sleep({REPLY_SECONDS} * is_long * ("delta" in choice))
ThreadingHTTPServer(("{VENUE_HOST}", {PORT}), Model).serve_forever()
"""
_CLIENT = """
import json, os, threading, time
from urllib.request import Request, urlopen
def first_token(base, text):
    body = json.dumps({"messages": [{"role": "user", "content": text}], "stream": True}).encode()
    key = {"Authorization": "Bearer " + os.environ["OPENAI_API_KEY"]}
    start = time.perf_counter()
    with urlopen(Request(base + "/chat/completions", body, key)) as it:
        it.readline()
        took = time.perf_counter() - start
        it.read()
    return took
PROXY = os.environ["OPENAI_BASE_URL"]
def flood():
    while True:
        try: first_token(PROXY, "long")
        except OSError: time.sleep(0.05)
"""


def from_code(kernel: Kernel, base: str) -> float:
    return float(kernel.run(f"print(first_token({base}, 'short'))"))


def from_the_chat(visit: Visit) -> float:
    start, tls = time.perf_counter(), {"sni_hostname": visit.http.headers["Host"].split(":")[0]}
    body = {"text": "short"}
    with visit.http.stream("POST", "/_olympiad/assistant", json=body, extensions=tls) as answer:
        first, took = next(lines := answer.iter_lines()), time.perf_counter() - start
        list(lines)
    assert json.loads(first.removeprefix("data: ")) == {"text": "word"}, first
    return took


def tell(what: str, measure: Callable[[], float], times: int = 300, pause: float = 0.02) -> None:
    measure()
    taken = []
    for _ in range(times):
        time.sleep(pause)
        taken.append(measure() * 1000)
    high = quantiles(taken, n=20)[-1]
    print(
        f"{what}: median {median(taken):.1f} ms, 95th percentile {high:.1f}, most {max(taken):.1f}"
    )


def main() -> None:
    url = f"http://{VENUE_HOST}:{PORT}/v1"
    with new_event(2) as event:
        event.pulumi.run("config", "set", "--secret", "assistantSecret", stdin="none")
        event.set(
            assistant={"url": url, "atOnce": 1, "limits": {"messages": "99999/h", "api": True}},
            network={"allow": [{"name": "direct", "cidr": VENUE_HOST, "ports": PORT}]},
        )
        cost(event, [*OLYMPIAD, "up", "--yes"])
        one, other = (await_answer(event, each) for each in logins(event).values())
        serve = inside(event.lab, "setpriv", "--pdeathsig", "KILL", sys.executable, "-c", _MODEL)
        with subprocess.Popen(serve) as model, one.kernel() as own, other.kernel() as flooder:
            try:
                for kernel in (own, flooder):
                    kernel.run(_CLIENT)
                time.sleep(10)
                tell("from code, straight to the model", partial(from_code, own, repr(url)))
                tell("from code, by the proxy", partial(from_code, own, "PROXY"))
                tell("from the chat, by Traefik and the proxy", partial(from_the_chat, one))
                flooder.run("for _ in range(40): threading.Thread(target=flood).start()")
                beside = f"beside a flood of replies of {REPLY_SECONDS} s, with room for one"
                tell(beside, partial(from_the_chat, one), times=40, pause=0.07)
            finally:
                model.kill()


if __name__ == "__main__":
    main()
