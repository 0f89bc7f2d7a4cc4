"""The real client against the real server, on the loopback."""

import asyncio
import fcntl
import hashlib
import io
import os
import signal
import socket
import subprocess
import sys
import tarfile
import threading
import time
from dataclasses import dataclass, replace
from typing import NamedTuple

import pytest

from olympiad.marshal.api.client import Client, Link
from olympiad.marshal.api.model.request import (
    Download,
    HandlerFailed,
    HeavyRequest,
    NoAnswer,
    Request,
    Upload,
)
from olympiad.marshal.api.server import Api, ApiServer
from olympiad.marshal.errors import Refused
from tests.marshal.served import listening
from tests.waiting import eventually

MIB = 2**20


class Mark(NamedTuple):
    seat: str
    score: float | None


@dataclass(frozen=True)
class Sheet:
    marks: dict[str, list[Mark]]
    seal: bytes


class CopySheet(Request[Sheet | None]):
    sheet: Sheet | None = None


class Send(Upload[str]):
    pass


class Fetch(Download):
    pass


def client_of(port, source="127.0.0.1"):
    async def connect(_):
        return Link(socket.create_connection(("127.0.0.1", port), source_address=(source, 0)))

    return Client(connect)


@pytest.fixture
def api():
    with listening(ApiServer(api := Api())) as (port,):
        api.client, api.port = client_of(port), port
        yield api


def fails_with(error):
    def fail(*_):
        raise error

    return fail


def test_a_request_and_its_reply_arrive_as_the_values_that_were_sent(api):
    api.add([CopySheet.handled_by(lambda request: request.sheet)])
    sheet = Sheet({"é\udcff\n": [Mark("a", None), Mark("b", float("inf"))]}, bytes(range(256)))
    assert (back := asyncio.run(api.client.ask(CopySheet(sheet=sheet)))) == sheet
    assert back.marks["é\udcff\n"][0].seat == "a"
    assert asyncio.run(api.client.ask(CopySheet())) is None
    assert CopySheet.wire_name == "copy_sheet"


@pytest.mark.parametrize(
    ("raised", "told", "words"),
    [
        (Refused("not now"), Refused, "^not now$"),
        (OSError(28, "No space left"), HandlerFailed, "No space left"),
        (KeyError("bug"), HandlerFailed, "KeyError"),
    ],
)
def test_a_refusal_is_told_from_a_failure(api, raised, told, words):
    api.add([kind.handled_by(fails_with(raised)) for kind in (CopySheet, Send, Fetch)])
    for asking in (
        api.client.ask(CopySheet()),
        api.client.upload(Send(), lambda body: body.write(b"x")),
        api.client.download(Fetch(), lambda stream: stream.read()),
    ):
        with pytest.raises(told, match=words):
            asyncio.run(asking)


def test_a_request_of_another_release_is_not_obeyed_in_part(api):
    class Later(Request[None]):
        dry_run: bool

    with pytest.raises(NoAnswer, match="run `olympiad up`"):
        asyncio.run(api.client.ask(Later(dry_run=True)))
    api.add([CopySheet.handled_by(fails_with(AssertionError()))])
    Later.wire_name = CopySheet.wire_name
    with pytest.raises(Refused, match=r"dry_run.*run `olympiad up`"):
        asyncio.run(api.client.ask(Later(dry_run=True)))


def test_handlers_that_hang_hold_up_no_other_and_end_by_themselves(api):
    share_is_back, begun, ended = threading.Event(), [], []

    def hang(request):
        if request.sheet:
            begun.append(request)
            ended.append(share_is_back.wait(60))

    async def ask_while_many_hang():
        slow = CopySheet(sheet=Sheet({}, b""))
        hanging = [asyncio.create_task(api.client.ask(slow)) for _ in range(50)]
        await asyncio.to_thread(eventually, lambda: len(begun) == len(hanging), 30, 0.01)
        assert await api.client.ask(replace(slow, sheet=None), 30) is None
        with pytest.raises(NoAnswer, match="no answer within"):
            await api.client.ask(slow, 0.05)

    api.add([CopySheet.handled_by(hang)])
    asyncio.run(ask_while_many_hang())
    share_is_back.set()
    eventually(lambda: ended == [True] * len(begun), 30, 0.01)


def test_tarfile_works_on_both_ends_of_both_streams(api):
    content = os.urandom(3 * MIB + 7)

    def pack(file):
        with tarfile.open(fileobj=file, mode="w|") as tar:
            (member := tarfile.TarInfo("a")).size = len(content)
            tar.addfile(member, io.BytesIO(content))

    def digest(file):
        with tarfile.open(fileobj=file, mode="r|") as tar:
            return hashlib.sha256(tar.extractfile(tar.next()).read()).hexdigest()

    api.add([Send.handled_by(lambda _, body: digest(body))])
    api.add([Fetch.handled_by(lambda _, out: pack(out))])
    assert asyncio.run(api.client.upload(Send(), pack)) == hashlib.sha256(content).hexdigest()
    assert asyncio.run(api.client.download(Fetch(), digest)) == hashlib.sha256(content).hexdigest()


class Endless:
    """Writes until it is stopped, and counts."""

    sent, error = 0, None

    def __call__(self, file):
        try:
            while self.sent < 1000:
                file.write(bytes(MIB))
                self.sent += 1
        except BaseException as error:
            self.error = error
            raise

    def await_a_stall(self):
        before = -1
        while before != (before := self.sent):
            threading.Event().wait(0.2)


def test_an_upload_waits_for_its_handler_and_stops_when_that_refuses(api):
    def refuse_late(_request, _body):
        writer.await_a_stall()
        raise Refused("another push began")

    api.add([Send.handled_by(refuse_late)])
    with pytest.raises(Refused, match="another push began"):
        asyncio.run(api.client.upload(Send(), writer := Endless()))
    assert writer.sent < 200


def test_a_download_waits_for_its_reader_and_stops_when_that_fails(api):
    def fill_the_disk(_stream):
        writer.await_a_stall()
        raise OSError(28, "the laptop is full")

    writer = Endless()
    api.add([Fetch.handled_by(lambda _, out: writer(out))])
    with pytest.raises(OSError, match="the laptop is full") as failure:
        asyncio.run(api.client.download(Fetch(), fill_the_disk))
    assert not isinstance(failure.value, NoAnswer)
    assert isinstance(eventually(lambda: writer.error, 30, 0.01), BrokenPipeError)
    assert writer.sent < 200


def write_and_fail(file):
    file.write(bytes(3 * MIB))
    raise OSError("cannot read")


def test_an_upload_that_breaks_off_is_not_taken_for_whole(api):
    def read_all(_request, body):
        try:
            outcomes.append(body.read())
        except ConnectionError as error:
            outcomes.append(error)

    outcomes = []
    api.add([Send.handled_by(read_all)])
    with pytest.raises(OSError, match="cannot read"):
        asyncio.run(api.client.upload(Send(), write_and_fail))
    assert isinstance(eventually(lambda: outcomes, 30, 0.01)[0], ConnectionError)


@pytest.mark.parametrize("wanted", [1, -1])
def test_a_download_that_breaks_off_is_not_taken_for_whole(api, wanted):
    api.add([Fetch.handled_by(lambda _, out: write_and_fail(out))])
    with pytest.raises(NoAnswer):
        asyncio.run(api.client.download(Fetch(), lambda stream: stream.read(wanted)))


def test_a_download_that_is_cancelled_has_stopped_reading_when_its_caller_goes_on(api):
    def read(stream):
        try:
            reading.set()
            stream.read()
        finally:
            time.sleep(0.1)
            ended.set()

    async def cancel():
        download = asyncio.create_task(api.client.download(Fetch(), read))
        await asyncio.to_thread(reading.wait, 30)
        download.cancel()
        await asyncio.wait([download])
        return download.cancelled(), ended.is_set()

    reading, ended = threading.Event(), threading.Event()
    api.add([Fetch.handled_by(lambda _, out: (out.write(bytes(3 * MIB)), ended.wait(30)))])
    assert asyncio.run(cancel()) == (True, True)


def test_what_is_for_the_staff_is_refused_from_any_address_but_the_pods_own(api, monkeypatch):
    def is_own(address):
        return type("Address", (), {"is_loopback": address == "127.0.0.1"})

    monkeypatch.setattr("olympiad.marshal.api.server.ip_address", is_own)
    api.add([Fetch.handled_by(lambda _, out: out.write(b"work"))])
    assert asyncio.run(api.client.download(Fetch(), io.BufferedReader.read)) == b"work"
    with pytest.raises(Refused, match="only the staff"):
        asyncio.run(client_of(api.port, "127.0.0.2").download(Fetch(), io.BufferedReader.read))


class TryLock(HeavyRequest[tuple[int, bool]]):
    path: str


def try_lock(request):
    with open(request.path, "w") as file:  # noqa: PTH123
        try:
            fcntl.lockf(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except OSError:
            return os.getpid(), False
    return os.getpid(), True


def stop_oneself(_request, body):
    try:
        os.kill(os.getpid(), signal.SIGTERM)
        return body.read()
    except SystemExit:
        raise Refused("stopped") from None


STEWARD = """
import fcntl, signal, sys
from olympiad.marshal.api.forking import start_forking
from tests.marshal.api.test_api import *
signal.signal(signal.SIGTERM, lambda *_: sys.exit())
routes = [TryLock.handled_by(try_lock), Send.handled_by(stop_oneself)]
start_forking(Api(routes), int(sys.argv[1]), "127.0.0.1")
fcntl.lockf(lock := open(sys.argv[2], "w"), fcntl.LOCK_EX)
print(flush=True)
sys.stdin.read()
"""


def test_each_heavy_request_has_its_own_process_with_its_own_locks_and_signals(tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as free:
        client = client_of(port := free.getsockname()[1])
    command = [sys.executable, "-c", STEWARD, str(port), tmp_path / "held"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as steward:
        steward.stdout.readline()
        told = dict(
            asyncio.run(client.ask(TryLock(path=str(tmp_path / name)), 30))
            for name in ("held", "free")
        )
        assert (list(told.values()), steward.pid in told) == ([False, True], False)
        with pytest.raises(Refused, match="stopped"):
            asyncio.run(client.upload(Send(), Endless()))
