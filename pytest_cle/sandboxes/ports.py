"""Lets a job with no network reach chosen ports of the host's loopback.

A launcher opens listening sockets inside the job's network namespace, hands them to the host and becomes the job. So no
forwarder lives in the sandbox for the agent to kill, and nothing but those ports leads out.
"""

import os
import socket
import threading
from collections.abc import Sequence
from contextlib import suppress
from typing import Self

from pytest_cle.ladder.tools import base_python

_LAUNCHER = """
import _signal, _socket, os, sys
listeners = [_socket.socket() for _ in sys.argv[2].split(",")]
for listener, port in zip(listeners, sys.argv[2].split(",")):
    listener.bind(("127.0.0.1", int(port)))
    listener.listen(128)
host = _socket.socket(fileno=int(sys.argv[1]))
descriptors = b"".join(listener.fileno().to_bytes(4, sys.byteorder) for listener in listeners)
host.sendmsg([b"."], [(_socket.SOL_SOCKET, _socket.SCM_RIGHTS, descriptors)])
host.close()
_signal.signal(_signal.SIGPIPE, _signal.SIG_DFL)
os.execv(sys.argv[3], sys.argv[3:])
"""
_MAX_CONNECTIONS = 128


class PortRelay:
    def __init__(self, ports: Sequence[int]) -> None:
        self._ports = list(dict.fromkeys(ports))
        self._outer_end, inner_end = socket.socketpair()
        self.inner_end = os.fdopen(inner_end.detach(), "rb", 0)
        numbers = ",".join(map(str, self._ports))
        self.launcher = [str(base_python()), "-I", "-S", "-c", _LAUNCHER, str(self.inner_end.fileno()), numbers]
        self._open: set[socket.socket] = set()
        self._room = threading.Semaphore(_MAX_CONNECTIONS)
        self._receiver = threading.Thread(target=self._receive_listeners, daemon=True)

    def __enter__(self) -> Self:
        self._receiver.start()
        return self

    def __exit__(self, *error: object) -> None:
        self.inner_end.close()
        self._receiver.join(5)
        self._outer_end.close()
        for connection in list(self._open):
            _hang_up(connection)

    def _receive_listeners(self) -> None:
        descriptors = socket.recv_fds(self._outer_end, 1, len(self._ports))[1]
        for descriptor, port in zip(descriptors, self._ports, strict=False):
            listener = socket.socket(fileno=descriptor)
            self._open.add(listener)
            threading.Thread(target=self._accept, args=(listener, port), daemon=True).start()

    def _accept(self, listener: socket.socket, port: int) -> None:
        with listener, suppress(OSError):
            while self._room.acquire():
                threading.Thread(target=self._connect, args=(listener.accept()[0], port), daemon=True).start()

    def _connect(self, inner: socket.socket, port: int) -> None:
        with inner, suppress(OSError), socket.create_connection(("127.0.0.1", port)) as outer:
            self._open.update((inner, outer))
            upward = threading.Thread(target=_copy, args=(inner, outer), daemon=True)
            upward.start()
            _copy(outer, inner)
            upward.join()
            self._open.difference_update((inner, outer))
        self._room.release()


def _copy(source: socket.socket, sink: socket.socket) -> None:
    try:
        sink.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        while chunk := source.recv(2**16):
            sink.sendall(chunk)
        sink.shutdown(socket.SHUT_WR)
    except OSError:
        _hang_up(source)
        _hang_up(sink)


def _hang_up(connection: socket.socket) -> None:
    with suppress(OSError):
        connection.shutdown(socket.SHUT_RDWR)
