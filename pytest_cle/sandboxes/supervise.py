"""Runs a job to its end, draining its output in bounded memory."""

import os
import selectors
import time
from collections.abc import Callable
from dataclasses import dataclass

from pytest_cle.errors import Fault
from pytest_cle.sandboxes.base import Job, Process, Sandbox

KEPT_BYTES = 2**19
MAX_LINE_BYTES = 2**24
_TICK = 0.05

OnLine = Callable[[str], str | None]


@dataclass(frozen=True)
class Finished:
    returncode: int | None
    """None if the job was stopped."""
    stdout: str
    stderr: str


class _Output:
    """Keeps the start and the end of a stream, and passes on its lines."""

    def __init__(self, on_line: OnLine | None) -> None:
        self._on_line = on_line
        self._head, self._tail, self._line = bytearray(), bytearray(), bytearray()
        self._size = 0

    def feed(self, chunk: bytes) -> str:
        """Returns the replies to the lines that this chunk completes. An empty chunk ends the stream."""
        room = KEPT_BYTES - len(self._head)
        self._head += chunk[:room]
        self._tail += chunk[room:]
        del self._tail[:-KEPT_BYTES]
        self._size += len(chunk)
        if self._on_line is None:
            return ""
        *ends, rest = (chunk or (b"\n" if self._line else b"")).split(b"\n")
        replies = []
        for end in ends:
            line = self._line + end if len(self._line) < MAX_LINE_BYTES else self._line + b" [line cut]"
            self._line = bytearray()
            replies.append(self._on_line(line.decode("utf-8", "replace")) or "")
        if len(self._line) < MAX_LINE_BYTES:
            self._line += rest
        return "".join(replies)

    def text(self) -> str:
        cut = self._size - len(self._head) - len(self._tail)
        return (self._head + (b"\n[%d bytes cut]\n" % cut if cut else b"") + self._tail).decode("utf-8", "replace")


def run(
    sandbox: Sandbox,
    job: Job,
    stdin: str,
    must_stop: Callable[[], bool],
    on_line: OnLine | None = None,
    dialogue: bool = False,
) -> Finished:
    """In a dialogue stdin stays open, and what `on_line` returns for a line of stdout is written to it."""
    stdout, stderr = _Output(on_line), _Output(None)
    try:
        with sandbox.start(job) as process:
            returncode = _attend(process, stdin, dialogue, stdout, stderr, must_stop)
    except Fault as fault:
        if fault.blame != "sandbox":
            raise
        raise Fault("sandbox", f"{fault}\n{stderr.text()[-1000:]}".strip()) from None
    return Finished(returncode, stdout.text(), stderr.text())


def _attend(
    process: Process, stdin: str, dialogue: bool, stdout: _Output, stderr: _Output, must_stop: Callable[[], bool]
) -> int | None:
    assert process.stdin and process.stdout and process.stderr
    unsent = bytearray(stdin.encode("utf-8", "replace"))
    os.set_blocking(process.stdin.fileno(), False)
    with selectors.DefaultSelector() as selector:
        selector.register(process.stdout, selectors.EVENT_READ, stdout)
        selector.register(process.stderr, selectors.EVENT_READ, stderr)

        def drain(patience: float) -> bool:
            ready = selector.select(patience)
            for key, _ in ready:
                chunk = os.read(key.fd, 2**16)
                unsent.extend(key.data.feed(chunk).encode())
                if not chunk:
                    selector.unregister(key.fileobj)
            return bool(ready)

        while (returncode := process.poll()) is None and not must_stop():
            if unsent:
                _send(process.stdin.fileno(), unsent)
            if not unsent and not dialogue:
                process.stdin.close()
            drain(0.001 if unsent or not selector.get_map() else _TICK)
        # A child left behind may hold the pipes open and go on writing, so take only what is there.
        for _ in range(64):
            if not drain(0):
                break
    stdout.feed(b"")
    return returncode


def after(seconds: float) -> Callable[[], bool]:
    deadline = time.monotonic() + seconds
    return lambda: time.monotonic() > deadline


def _send(descriptor: int, unsent: bytearray) -> None:
    try:
        del unsent[: os.write(descriptor, unsent)]
    except BlockingIOError:
        pass
    except BrokenPipeError:
        unsent.clear()
