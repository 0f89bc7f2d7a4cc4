"""sources.sh is run on this machine, against a stand-in for Docker Hub on the loopback."""

import subprocess
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from olympiad.config.plan.charts import Chart
from olympiad.deploy.doctor import sources
from olympiad.deploy.doctor.sources import Answer, Source
from tests.events import event

SERVER, WORKER, NFS = "192.0.2.10", "192.0.2.101", "192.0.2.20"


class Hub(BaseHTTPRequestHandler):
    def do_HEAD(self):
        path, base = self.path.partition("?")[0], f"http://{self.headers['Host']}"
        if path == "/moved":
            self.answer(302, Location="/index.yaml")
        elif not path.startswith("/v2/"):
            self.answer(200 if path.endswith("/index.yaml") and "wrong" not in path else 404)
        elif self.headers["Authorization"] != "Bearer s3cret" or "private" in path:
            challenge = f'Bearer realm="{base}/token",service="hub",scope="repository:a/b:pull"'
            self.answer(401, **{"WWW-Authenticate": challenge})
        else:
            limit = {"RateLimit-Remaining": "76;w=21600", "Docker-RateLimit-Source": "203.0.113.8"}
            self.answer({"1": 200, "spent": 429}.get(path.rpartition("/")[2], 404), **limit)

    def do_GET(self):
        self.server.fetched.append(self.path.partition("?")[0])
        if self.path.lower() == "/token?service=hub&scope=repository%3aa%2fb%3apull":
            self.answer(200)
            self.wfile.write(b'{"token": "s3cret", "expires_in": 300}')
        else:
            self.do_HEAD()

    def answer(self, status, **headers):
        self.send_response(status)
        for name, value in headers.items():
            self.send_header(name, value)
        self.end_headers()

    def log_message(self, *_):
        pass


@pytest.fixture
def hub():
    with ThreadingHTTPServer(("127.0.0.1", 0), Hub) as server:
        server.url, server.fetched = f"http://127.0.0.1:{server.server_port}", []
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        yield server
        server.shutdown()


def tried(wanted, changes=None):
    script = sources.script_for(event(changes), WORKER, wanted).text
    done = subprocess.run(["/bin/bash", "-s"], input=script, env={}, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return sources.answers_in(done.stdout, wanted)


def test_each_source_is_tried_and_nothing_is_pulled(hub):
    image, dead = f"{hub.url}/v2/a/b/manifests", "http://127.0.0.1:1/v2/"
    urls = {
        "release": (f"{hub.url}/moved",),
        "registry": (f"{hub.url}/v2/",),
        "past a dead mirror": (dead, f"{image}/1"),
        "from a mirror": (f"{image}/1", dead),
        "dead": (dead,),
        "typo": (f"{image}/2",),
        "private": (f"{hub.url}/v2/private/manifests/1",),
        "spent": (f"{image}/spent",),
    }
    answers = tried([Source(*each) for each in urls.items()])
    (finding,) = sources.judge_sources(WORKER, answers, joined=False)
    assert finding.failed
    assert finding.problem == (
        "cannot download dead (no answer), typo (not found), private (refused), "
        "spent (too many pulls)"
    )
    assert (answers[2].pulls_left, answers[2].counted_as) == (76, "203.0.113.8")
    assert set(hub.fetched) == {"/token"}
    assert not any(each.failed for each in sources.judge_sources(WORKER, answers, joined=True))


def test_a_host_without_curl_is_not_passed_in_silence():
    (finding,) = sources.untried(event(), WORKER, ["tar"])
    assert (finding.problem, finding.failed) == (
        "has no curl, so its download sources were not tried",
        False,
    )
    assert not list(sources.untried(event(), WORKER, ["curl"]))
    assert not list(sources.untried(event(), "192.0.2.20", []))  # The NFS server downloads nothing.


def test_a_host_asks_through_the_proxy(hub):
    proxied = {"sources.proxy": hub.url, "sources.noProxy": "192.0.2.0/24"}
    (answer,) = tried([Source("far", ("http://far.invalid/index.yaml",))], proxied)
    assert answer.status == 200


def test_a_charts_repository_is_tried_from_this_machine(hub):
    def problem(url):
        return sources.chart_repository(Chart("cert-manager", "v1.0.0", url))[0].problem

    assert problem(hub.url) is None
    assert problem(f"{hub.url}/wrong").endswith("/wrong (HTTP 404)")
    assert problem("http://127.0.0.1:1").startswith("this machine cannot read")


def test_the_sources_are_what_the_host_will_use():
    def urls(host, changes=None):
        return {each.name: each.urls for each in sources.sources_of(event(changes), host)}

    seat = event().seats.image
    assert urls(WORKER).keys() - urls(SERVER).keys() == {seat}
    assert {"nvcr.io", "registry.k8s.io", "quay.io"} < urls(SERVER).keys()
    assert seat not in urls(WORKER, {"sources.registryUser": "team"})
    assert not urls(NFS)
    assert not urls(WORKER, {"sources.bundle": "bundle", "pools.a100.gpu.driver": "host"})
    mirrors = {"docker.io": ["https://a.invalid", "https://b.invalid/v2/hub"]}
    runtime = urls(SERVER, {"sources.mirrors": mirrors})["rancher/rke2-runtime:v1.36.3-rke2r1"]
    assert [url.partition("/rancher/")[0] for url in runtime] == [
        "https://a.invalid/v2",
        "https://b.invalid/v2/hub",
        "https://registry-1.docker.io/v2",
    ]


@pytest.mark.parametrize(
    ("left", "addresses", "outcome"),
    [(171, 1, "ok"), (100, 1, "warn"), (28, 1, "fail"), (100, 23, "ok"), (None, 1, None)],
)
def test_the_hosts_behind_one_address_share_docker_hubs_limit(left, addresses, outcome):
    def answer(host):
        return Answer(Source("runtime", ()), 200, left, f"203.0.113.{host % addresses}")

    found = list(sources.judge_pulls({f"gpu{host}": [answer(host)] for host in range(23)}))
    words = ["fail" if each.failed else "warn" if each.warning else "ok" for each in found]
    assert words == ([outcome] * 23 if outcome else [])
