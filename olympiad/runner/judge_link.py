"""A connection between a judge and the contestant's side. This file runs in the seats' image.

A judged run has two. The runner holds the first: it is told how to start the contestant's code, and
says how that ended. The contestant's own process holds the second, which carries either messages
or the lines of its standard input and output. A message is a list, sent after its length.
"""

import math
import os
import socket
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

from plain_data import Decoder, TooLarge, encode

SOCKET = Path(os.environ.get("SEAT_MOUNTS", "/"), "run/judge/socket")
PATIENCE = 120
"""The seconds for which each side waits for the other to start."""
LONGEST_TEXT = 32 * 2**20
_CHUNK, _LONGEST_ADDRESS = 2**16, 100
Packed = list[Any]


def at(path: Path, action: Callable[[str], None]) -> None:
    """Bind or connect to a path, even if it is too long for a socket's address."""
    if len(bytes(path)) < _LONGEST_ADDRESS:
        return action(str(path))
    before = Path.cwd()
    os.chdir(path.parent)
    try:
        return action(path.name)
    finally:
        os.chdir(before)


def connect(path: Path) -> socket.socket:
    connection = socket.socket(socket.AF_UNIX)
    try:
        at(path, connection.connect)
    except OSError:
        connection.close()
        raise
    return connection


def pack(message: list[Any]) -> Packed:
    """The pieces of a message, ready to be written."""
    buffers: Packed = []
    text = encode(message, buffers)
    head = len(text).to_bytes(4, "big") + text
    if not buffers:
        return [head]
    return [head, *buffers] if sum(map(len, buffers)) > _CHUNK else [b"".join([head, *buffers])]


class Link:
    """Reads raise EOFError or OSError once the other side has gone."""

    def __init__(
        self, connection: socket.socket, resolve: Callable[..., Any] | None = None
    ) -> None:
        self.socket, self._unread = connection, bytearray()
        self._decode = Decoder(self._fill, resolve).decode
        connection.setsockopt(socket.SOL_SOCKET, socket.SO_SNDBUF, 2**20)

    def write(self, pieces: Packed) -> None:
        for piece in pieces:
            self.socket.sendall(piece)

    def receive(self, room: float = math.inf) -> Any:
        """The next message. With `room`, that bounds its arrays, and its text is bounded too."""
        unread = self._unread
        if not unread:
            data = self.socket.recv(_CHUNK)
            # Nearly always, the whole message arrives in one read.
            if len(data) >= (end := 4 + int.from_bytes(data[:4], "big")):
                unread += data[end:]
                return self._decode(data[4:end], room)
            unread += data
        while len(unread) < 4:
            self._read_more()
        size = int.from_bytes(unread[:4], "big")
        if size > LONGEST_TEXT and room < math.inf:
            raise TooLarge
        del unread[:4]
        self._fill(memoryview(text := bytearray(size)))
        return self._decode(text, room)

    def read_line(self) -> bytearray:
        """The next line. The last one need not end in a line break."""
        unread, searched = self._unread, 0
        while (end := unread.find(b"\n", searched)) < 0:
            if (searched := len(unread)) > LONGEST_TEXT:
                raise TooLarge
            try:
                self._read_more()
            except (EOFError, OSError):
                if not unread:
                    raise
                unread += b"\n"
        line = unread[:end]
        del unread[: end + 1]
        return line

    def hang_up(self, how: int = socket.SHUT_RDWR) -> None:
        """End the connection, which also wakes a thread that is reading or writing."""
        with suppress(OSError):
            self.socket.shutdown(how)

    def _read_more(self) -> None:
        if not (data := self.socket.recv(_CHUNK)):
            raise EOFError
        self._unread += data

    def _fill(self, buffer: memoryview) -> None:
        done = min(len(self._unread), len(buffer))
        buffer[:done] = self._unread[:done]
        del self._unread[:done]
        while done < len(buffer):
            if not (count := self.socket.recv_into(buffer[done:], 0, socket.MSG_WAITALL)):
                raise EOFError
            done += count
