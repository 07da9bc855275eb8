"""Reads untrusted files. Anything that needs parsing is parsed in a child process, which may fail as it likes."""

import json
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from cle_reviewer.inside.failures import ReaderFault, Unreadable
from cle_reviewer.inside.readers.decoding import decode
from cle_reviewer.inside.readers.formats import format_of, table_format_of

CPU_SECONDS = 20
MEMORY_BYTES = 2**30
MAX_LINES = 500_000
# The file's own limit is in processor time. Only a machine that has all but stopped reaches this one.
_WALL_SECONDS = 600
_REMEMBERED_BYTES = 64 * 2**20


class Reader:
    def __init__(self, libraries: Sequence[str], now: str, scratch: str | None = None) -> None:
        self._request = {"libraries": list(libraries), "now": now, "seconds": CPU_SECONDS, "memory": MEMORY_BYTES}
        self._scratch = scratch
        self._replies: dict[tuple[object, ...], bytes] = {}

    def text(self, file: Path) -> str:
        with _naming(file):
            if not (kind := format_of(file)):
                return decode(file.read_bytes())
            lines = self._ask(file, kind, "lines")
            text = "".join(f"{plain}\n" for _, _, plain in lines if plain)
            if not text:
                raise Unreadable(" ".join(["it has no text", *(shown for _, shown, _ in lines[:1])]))
            return text

    def lines(self, file: Path) -> Sequence[Sequence[str]]:
        """The fields of a `Line` each. In plain text they are the file's own lines."""
        with _naming(file):
            if kind := format_of(file):
                return list(self._ask(file, kind, "lines"))
            text = decode(file.read_bytes())
            if "\0" in text[:8000]:
                raise Unreadable("it is not a text file, nor a document of a known format")
        lines = text.removesuffix("\n").split("\n", MAX_LINES) if text else []
        if len(lines) > MAX_LINES:
            lines[-1] = f"[cut: only the first {MAX_LINES} lines can be read or searched]"
        return [("", line, line) for line in lines]

    def part(self, file: Path, part: str) -> Any:
        """The `tables` or `cells` of a `Document`, or an `image`."""
        with _naming(file):
            return self._ask(file, table_format_of(file), part)

    def _ask(self, file: Path, kind: str, part: str) -> Any:
        status = file.stat()
        key = (file, status.st_mtime_ns, status.st_size, part)
        # Failures are remembered too, so that a slow file costs its time once, not once for each item.
        if key not in self._replies:
            while sum(map(len, self._replies.values())) > _REMEMBERED_BYTES:
                del self._replies[next(iter(self._replies))]
            self._replies[key] = self._run({"file": str(file.absolute()), "format": kind, "part": part})
        reply = json.loads(self._replies[key], object_hook=_revive)
        if "fault" in reply:
            raise ReaderFault(reply["fault"])
        if "unreadable" in reply:
            raise Unreadable(reply["unreadable"])
        return reply["done"]

    def _run(self, request: dict[str, str]) -> bytes:
        import signal
        import subprocess
        import tempfile

        # A new interpreter, since a ladder's own modules and packages may have the names of our libraries.
        flags = ["-s", "-P", "-B", *(["-S"] if self._request["libraries"] else [])]
        argv = [sys.executable, *flags, str(Path(__file__).parents[1] / "boot.py"), "read"]
        message = json.dumps(self._request | request).encode()
        try:
            with tempfile.TemporaryDirectory(dir=self._scratch) as folder:
                done = subprocess.run(argv, input=message, capture_output=True, cwd=folder, timeout=_WALL_SECONDS)
        except (OSError, subprocess.TimeoutExpired) as error:
            raise ReaderFault(f"the reader of documents could not run: {error}") from error
        started, _, reply = done.stdout.partition(b"\n")
        if done.returncode == 0 and reply:
            return reply
        if not started or done.returncode in (-signal.SIGKILL, -signal.SIGTERM, -signal.SIGINT):
            cause = done.stderr.decode(errors="replace")[-2000:]
            raise ReaderFault(f"the reader of documents ended with status {done.returncode}\n{cause}".strip())
        slow = f"it takes more than {self._request['seconds']} s to read"
        heavy = f"it is damaged, or needs more than {MEMORY_BYTES // 2**20} MB of memory"
        return json.dumps({"unreadable": slow if done.returncode == -signal.SIGXCPU else heavy}).encode()


@contextmanager
def _naming(file: Path) -> Iterator[None]:
    if not file.is_file():
        raise Unreadable(f"there is no file {file.name}")
    try:
        yield
    except Unreadable as reason:
        raise Unreadable(f"{file.name} cannot be read: {reason}") from None


def _revive(value: dict[str, Any]) -> Any:
    for kind in ("datetime", "date", "time"):
        if len(value) == 1 and f"\0{kind}" in value:
            import datetime

            return getattr(datetime, kind).fromisoformat(value[f"\0{kind}"])
    return value
