"""Lets a job with no network reach chosen servers.

A launcher makes sockets inside the job's network namespace, hands them to the host and becomes the job. So no forwarder
lives in the sandbox for the agent to kill, and nothing but those sockets leads out. The host binds them: it owns the
namespace, so it may use ports below 1024 and add addresses there, which the job may not.
"""

import fcntl
import ipaddress
import os
import socket
import struct
import threading
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import NamedTuple, Self

from pytest_cle.ladder.tools import base_python
from pytest_cle.sandboxes.base import Job

_LAUNCHER = """
import _signal, _socket, os, sys
listeners = [_socket.socket() for _ in range(int(sys.argv[2]))]
host = _socket.socket(fileno=int(sys.argv[1]))
descriptors = b"".join(listener.fileno().to_bytes(4, sys.byteorder) for listener in listeners)
host.sendmsg([b"."], [(_socket.SOL_SOCKET, _socket.SCM_RIGHTS, descriptors)])
if host.recv(1) != b".":
    sys.exit(1)
host.close()
_signal.signal(_signal.SIGPIPE, _signal.SIG_DFL)
os.execv(sys.argv[3], sys.argv[3:])
"""
MAX_CONNECTIONS = 128
_SIOCSIFADDR = 0x8916
_LOOPBACK = "127.0.0.1"


class Route(NamedTuple):
    address: str
    """Where the job connects, on the same port."""
    host: str
    port: int
    on_connection: Callable[[bytes], None] | None = None


def routes_for(job: Job) -> list[Route]:
    routes = [Route(_LOOPBACK, _LOOPBACK, port) for port in job.ports]
    names = list(dict.fromkeys(host for host, _ in job.way_out.hosts))
    for host, port in job.way_out.hosts:
        try:
            address = str(ipaddress.IPv4Address(host))
        except ValueError:
            address = _LOOPBACK if host == "localhost" else str(ipaddress.IPv4Address("127.9.0.1") + names.index(host))
        routes.append(Route(address, host, port, job.way_out.on_connection))
    return list({(route.address, route.port): route for route in routes}.values())


def hosts_file(routes: Sequence[Route]) -> str:
    named = (route for route in routes if route.host not in (route.address, "localhost"))
    return "".join(dict.fromkeys(f"{route.address} {route.host}\n" for route in named))


class PortRelay:
    def __init__(self, routes: Sequence[Route]) -> None:
        self.failure: OSError | None = None
        self._routes = routes
        self._outer_end, inner_end = socket.socketpair()
        self.inner_end = os.fdopen(inner_end.detach(), "rb", 0)
        arguments = [str(self.inner_end.fileno()), str(len(routes))]
        self.launcher = [str(base_python()), "-I", "-S", "-c", _LAUNCHER, *arguments]
        self._open: set[socket.socket] = set()
        self._room = threading.Semaphore(MAX_CONNECTIONS + len(routes))
        self._receiver = threading.Thread(target=self._receive_listeners, daemon=True)

    def __enter__(self) -> Self:
        self._receiver.start()
        return self

    def __exit__(self, *error: object) -> None:
        self.inner_end.close()
        self._receiver.join(5)
        for connection in list(self._open):
            _hang_up(connection)

    def _receive_listeners(self) -> None:
        with self._outer_end:
            descriptors = socket.recv_fds(self._outer_end, 1, len(self._routes))[1]
            listeners = [socket.socket(fileno=descriptor) for descriptor in descriptors]
            try:
                for index, (listener, route) in enumerate(zip(listeners, self._routes, strict=False)):
                    _listen(listener, route, index)
                    self._open.add(listener)
                    threading.Thread(target=self._accept, args=(listener, route), daemon=True).start()
            except OSError as error:
                self.failure = error
            else:
                with suppress(OSError):
                    self._outer_end.send(b".")

    def _accept(self, listener: socket.socket, route: Route) -> None:
        with listener, suppress(OSError):
            while self._room.acquire():
                threading.Thread(target=self._connect, args=(listener.accept()[0], route), daemon=True).start()

    def _connect(self, inner: socket.socket, route: Route) -> None:
        with inner, suppress(OSError), socket.create_connection((route.host, route.port)) as outer:
            self._open.update((inner, outer))
            upward = threading.Thread(target=copy, args=(inner, outer, route.on_connection), daemon=True)
            upward.start()
            copy(outer, inner)
            upward.join()
            self._open.difference_update((inner, outer))
        self._room.release()


def _listen(listener: socket.socket, route: Route, index: int) -> None:
    if not ipaddress.IPv4Address(route.address).is_loopback:
        request = struct.pack("16sH2x4s16x", f"lo:{index}".encode(), socket.AF_INET, socket.inet_aton(route.address))
        with suppress(FileExistsError):
            fcntl.ioctl(listener, _SIOCSIFADDR, request)
    listener.bind((route.address, route.port))
    listener.listen(128)


def copy(source: socket.socket, sink: socket.socket, on_first: Callable[[bytes], None] | None = None) -> None:
    try:
        sink.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        while chunk := source.recv(2**16):
            if on_first:
                on_first(chunk)
                on_first = None
            sink.sendall(chunk)
        sink.shutdown(socket.SHUT_WR)
    except OSError:
        _hang_up(source)
        _hang_up(sink)


def _hang_up(connection: socket.socket) -> None:
    with suppress(OSError):
        connection.shutdown(socket.SHUT_RDWR)
