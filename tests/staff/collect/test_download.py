import asyncio
import errno
import io
import json
from urllib.parse import parse_qs, urlsplit

import pytest
from websockets.asyncio.server import serve

from olympiad.cluster.kube import Access, ClusterAway
from olympiad.errors import OlympiadError
from olympiad.staff.collect.download import download
from tests.marshal.fake_api import pod

SUCCESS = b'\3{"status": "Success"}'
FAILURE = b'\3{"status": "Failure", "message": "exit code 137"}'


def run(into, *messages):
    """From an API server that sends those and hangs up. Returns the request for the `exec`."""
    requests = []

    def list_pods(connection, request):
        if "/exec?" not in request.path:
            return connection.respond(200, json.dumps({"items": [pod("steward-x", "steward")]}))
        return requests.append(request)

    async def send(socket):
        for message in messages:
            await socket.send(message)

    async def main():
        how = {"process_request": list_pods, "subprotocols": ["v4.channel.k8s.io"]}
        async with serve(send, "127.0.0.1", 0, **how) as server:
            address = f"http://127.0.0.1:{server.sockets[0].getsockname()[1]}"
            kubeconfig = {
                "clusters": [{"name": "c", "cluster": {"server": address}}],
                "users": [{"name": "u", "user": {"token": "the-token"}}],
                "contexts": [{"name": "hall", "context": {"cluster": "c", "user": "u"}}],
                "current-context": "hall",
            }
            await download(Access.from_text(json.dumps(kubeconfig)), into, seat="a&b c")

    asyncio.run(main())
    return requests[0]


def test_it_logs_in_as_the_kubeconfig_says_and_passes_on_standard_output_alone():
    request = run(into := io.BytesIO(), b"\1", b"\3", b"\1ab", b"\2warning", b"\1\3c", SUCCESS)
    assert (into.getvalue(), request.headers["Authorization"]) == (b"ab\3c", "Bearer the-token")
    assert parse_qs(urlsplit(request.path).query)["command"][-2:] == ["export", '{"seat": "a&b c"}']


@pytest.mark.parametrize(
    ("messages", "kind", "words"),
    [
        ([b"\2it had no ", b"\2part\n", FAILURE], OlympiadError, "^it had no part$"),
        ([FAILURE[:9], b"\3" + FAILURE[9:]], OlympiadError, "exit code 137"),
        ([b"\1half"], ClusterAway, "connection to the steward failed"),
    ],
)
def test_a_failure_is_told_in_the_stewards_words(messages, kind, words):
    with pytest.raises(kind, match=words):
        run(io.BytesIO(), *messages)


def test_a_full_disk_is_not_taken_for_the_clusters_fault():
    class Full:
        def write(self, data):
            raise OSError(errno.ENOSPC, "No space left on device")

    with pytest.raises(OSError, match="No space"):
        run(Full(), b"\1data", SUCCESS)
