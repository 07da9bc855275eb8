"""The first process of a container, and the line that it shares with the host.

The job's streams and connections all travel as frames over the container's own stdin and stdout, so nothing depends on
a network or on a mounted socket. When the host's end goes away the warden exits, and the container with it.

The container gets this file as text, and runs it on whichever Python 3.8 or later its image has.
"""

from __future__ import annotations

import itertools
import json
import os
import queue
import socket
import struct
import subprocess
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import Any

STDIN, STDOUT, STDERR, CONTROL = range(4)
CHUNK = 2**16
_HEADER = struct.Struct("!II")
_MAX_FRAME = 2**24


class Line:
    """A frame is a channel's number and some bytes. No bytes means that the channel has ended."""

    def __init__(self, read: Callable[[], bytes], write: Callable[[bytes], object]) -> None:
        self._read, self._write = read, write
        self._writing = threading.Lock()

    def send(self, channel: int, data: bytes) -> None:
        with self._writing:
            self._write(_HEADER.pack(channel, len(data)) + data)

    def tell(self, **message: object) -> None:
        self.send(CONTROL, json.dumps(message).encode())

    def forward(self, channel: int, read: Callable[[int], bytes]) -> None:
        with suppress(OSError):
            while chunk := read(CHUNK):
                self.send(channel, chunk)
        with suppress(OSError):
            self.send(channel, b"")

    def frames(self) -> Iterator[tuple[int, bytes]]:
        pending = bytearray()
        while chunk := self._read():
            pending += chunk
            while len(pending) >= _HEADER.size:
                channel, length = _HEADER.unpack_from(pending)
                if length > _MAX_FRAME:
                    return
                if len(pending) < _HEADER.size + length:
                    break
                yield channel, bytes(pending[_HEADER.size : _HEADER.size + length])
                del pending[: _HEADER.size + length]


def in_background(function: Callable[..., object], *arguments: Any) -> threading.Thread:
    thread = threading.Thread(target=function, args=arguments, daemon=True)
    thread.start()
    return thread


class _Warden:
    def __init__(self) -> None:
        self._line = Line(lambda: os.read(0, CHUNK), _write_out)
        # Each receiver has a queue, so that one that does not read holds up no other.
        self._inboxes: dict[int, queue.SimpleQueue[bytes]] = {STDIN: queue.SimpleQueue()}
        self._channels = itertools.count(CONTROL + 1)

    def run(self) -> None:
        frames = self._line.frames()
        job = json.loads(next(frames)[1])
        for index, address in enumerate(job["listen"]):
            in_background(self._accept, socket.create_server(tuple(address), backlog=128), index)
        in_background(self._deliver, frames)
        # The image's own variables, such as its PATH, come under the job's.
        env = {**os.environ, **job["env"]}
        env["PATH"] = ":".join(filter(None, [job["env"].get("PATH"), os.environ.get("PATH")]))
        pipes: Any = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
        argv = ["/bin/sh", "-c", 'exec "$@"', "sh", *job["argv"]]
        child = subprocess.Popen(argv, cwd=job["cwd"], env=env, start_new_session=True, **pipes)
        assert child.stdin and child.stdout and child.stderr
        in_background(self._feed, STDIN, _flushing(child.stdin), child.stdin.close)
        readers = [
            in_background(self._line.forward, channel, stream.raw.read)  # type: ignore[attr-defined]
            for channel, stream in ((STDOUT, child.stdout), (STDERR, child.stderr))
        ]
        while (ended := os.wait())[0] != child.pid:
            pass
        # From a namespace's first process, this reaches that namespace alone. Then nothing holds the pipes open.
        if os.getpid() == 1:
            with suppress(ProcessLookupError):
                os.kill(-1, 9)
        for reader in readers:
            reader.join()
        status = ended[1]
        self._line.tell(exit=128 + os.WTERMSIG(status) if os.WIFSIGNALED(status) else os.WEXITSTATUS(status))
        os._exit(0)

    def _deliver(self, frames: Iterator[tuple[int, bytes]]) -> None:
        for channel, data in frames:
            if channel in self._inboxes:
                self._inboxes[channel].put(data)
        os._exit(1)

    def _feed(self, channel: int, write: Callable[[bytes], object], end: Callable[[], object]) -> None:
        with suppress(OSError):
            while data := self._inboxes[channel].get():
                write(data)
            end()
        del self._inboxes[channel]

    def _accept(self, listener: socket.socket, route: int) -> None:
        while True:
            connection, channel = listener.accept()[0], next(self._channels)
            connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            self._inboxes[channel] = queue.SimpleQueue()
            self._line.tell(open=channel, route=route)
            in_background(self._serve, connection, channel)

    def _serve(self, connection: socket.socket, channel: int) -> None:
        with connection:
            upward = in_background(self._line.forward, channel, connection.recv)
            self._feed(channel, connection.sendall, lambda: connection.shutdown(socket.SHUT_WR))
            upward.join()


def _flushing(stream: Any) -> Callable[[bytes], None]:
    def write(data: bytes) -> None:
        stream.write(data)
        stream.flush()

    return write


def _write_out(data: bytes) -> None:
    _flushing(sys.stdout.buffer)(data)


if __name__ == "__main__":
    _Warden().run()
