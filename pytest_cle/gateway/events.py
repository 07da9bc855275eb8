"""Passes a stream of server-sent events on, a line at a time, and has each event read on its way."""

import re

from pytest_cle.gateway.reading import Reading, json_object

_NULL_USAGE = re.compile(rb', ?"usage": ?null')


class EventStream:
    """Holds back only an unfinished line, which no client could act on, and in which a key could be split."""

    def __init__(self, reading: Reading, hide_usage: bool = False) -> None:
        self._reading = reading
        self._hide_usage = hide_usage
        self._unfinished: list[bytes] = []
        self._data = b""
        self._dropping = False
        self._after_cr = False

    def feed(self, chunk: bytes) -> bytes:
        """Returns what the agent is to get."""
        end = max(chunk.rfind(b"\n"), chunk.rfind(b"\r")) + 1
        if not end:
            self._unfinished.append(chunk)
            return b""
        lines = b"".join([*self._unfinished, chunk[:end]])
        self._unfinished = [chunk[end:]]
        return b"".join(self._line(line) for line in lines.splitlines(keepends=True))

    def finish(self) -> bytes:
        rest = b"".join(self._unfinished)
        self._unfinished = []
        return self._line(rest) if rest else b""

    def _line(self, line: bytes) -> bytes:
        rest_of_crlf = self._after_cr and line == b"\n"
        self._after_cr = line.endswith(b"\r")
        if not line.strip():
            if not rest_of_crlf:
                self._data = b""
            return b"" if self._dropping else line
        self._dropping = False
        field, _, value = line.removeprefix(b"\xef\xbb\xbf").partition(b":")
        if field == b"error":
            # Older llama.cpp servers give errors a field of their own.
            self._reading.error = value.decode(errors="replace")
        elif field == b"data":
            self._take_data(value)
        if self._dropping:
            return b""
        return _NULL_USAGE.sub(b"", line) if self._hide_usage else line

    def _take_data(self, value: bytes) -> None:
        if value.strip() == b"[DONE]":
            self._reading.take_done()
            return
        # An event's data may go over several lines, so what does not parse is kept for the next.
        alone = not self._data
        self._data += value
        if (event := json_object(self._data)) is not None:
            self._data = b""
            self._reading.take_event(event)
            only_usage = event.get("usage") and not event.get("choices") and not event.get("error")
            self._dropping = self._hide_usage and alone and bool(only_usage)
