"""The host's end of a container's line, made to look like a process with three pipes."""

import json
import os
import socket
import threading
from collections.abc import Sequence
from contextlib import suppress
from typing import IO, Any

from docker.utils.socket import frames_iter

from pytest_cle.sandboxes.docker.warden import CONTROL, STDERR, STDIN, STDOUT, Line, in_background
from pytest_cle.sandboxes.ports import MAX_CONNECTIONS, Route

_DOCKER_STDOUT = 1


class ContainerProcess:
    def __init__(self, attachment: Any, routes: Sequence[Route]) -> None:
        self.complaint = bytearray()
        """What the warden itself wrote to stderr."""
        self.lost = False
        """The container ended without saying how its job did."""
        self._attachment, self._routes = attachment, routes
        self._socket = getattr(attachment, "_sock", attachment)
        self._socket.settimeout(None)
        self._docker_frames = frames_iter(attachment, tty=False)  # type: ignore[no-untyped-call]
        self._line = Line(self._read, self._socket.sendall)
        self._returncode: int | None = None
        self._connections: dict[int, socket.socket] = {}
        self._unopened: dict[int, Route] = {}
        self._input, self.stdin = _pipe()
        (self.stdout, out), (self.stderr, error) = _pipe(), _pipe()
        self._outputs = {STDOUT: out, STDERR: error}
        self._receiver: threading.Thread | None = None

    def begin(self, job: dict[str, Any]) -> None:
        with suppress(OSError):
            self._line.tell(**job, listen=[(route.address, route.port) for route in self._routes])
        in_background(self._send_input)
        self._receiver = in_background(self._receive)

    def poll(self) -> int | None:
        return self._returncode

    def close(self) -> None:
        for stream in (self.stdin, self.stdout, self.stderr):
            stream.close()
        for connection in [self._socket, *self._connections.values()]:
            with suppress(OSError):
                connection.shutdown(socket.SHUT_RDWR)
        if self._receiver:
            self._receiver.join(10)
        self._attachment.close()
        self._socket.close()

    def _read(self) -> bytes:
        for stream, data in self._docker_frames:
            if stream == _DOCKER_STDOUT:
                return bytes(data)
            self.complaint = (self.complaint + data)[-2000:]
        return b""

    def _send_input(self) -> None:
        with self._input:
            self._line.forward(STDIN, self._input.read)

    def _receive(self) -> None:
        returncode = None
        # The job can write into the line too, so a frame that makes no sense only ends it.
        with suppress(OSError, ValueError, LookupError, TypeError):
            for channel, data in self._line.frames():
                if channel in self._outputs:
                    self._outputs[channel].write(data)
                elif channel != CONTROL:
                    self._pass_on(channel, data)
                elif "exit" in (message := json.loads(data)):
                    returncode = int(message["exit"])
                    break
                else:
                    self._connect(int(message["open"]), self._routes[message["route"]])
        for stream in self._outputs.values():
            stream.close()
        self.lost = returncode is None
        self._returncode = 125 if returncode is None else returncode

    def _connect(self, channel: int, route: Route) -> None:
        try:
            if len(self._connections) >= MAX_CONNECTIONS:
                raise ConnectionRefusedError
            connection = socket.create_connection((route.host, route.port), timeout=30)
        except OSError:
            return self._line.send(channel, b"")
        connection.settimeout(None)
        connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        self._connections[channel], self._unopened[channel] = connection, route
        in_background(self._bring_back, channel, connection)

    def _bring_back(self, channel: int, connection: socket.socket) -> None:
        with connection:
            self._line.forward(channel, connection.recv)
            self._connections.pop(channel, None)

    def _pass_on(self, channel: int, data: bytes) -> None:
        route = self._unopened.pop(channel, None)
        if route and route.on_connection and data:
            route.on_connection(data)
        if connection := self._connections.get(channel):
            with suppress(OSError):
                connection.sendall(data) if data else connection.shutdown(socket.SHUT_WR)


def _pipe() -> tuple[IO[bytes], IO[bytes]]:
    reader, writer = os.pipe()
    return os.fdopen(reader, "rb", 0), os.fdopen(writer, "wb", 0)
