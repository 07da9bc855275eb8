"""A harness's output, written as it comes, in bounded space."""

from collections import deque
from collections.abc import Callable
from pathlib import Path
from typing import Self

TRANSCRIPT_FILE = "transcript.log"
MAX_CHARACTERS = 2**25
MAX_LINE = 2**18
_LAST_LINES = 20


class Transcript:
    def __init__(self, folder: Path, mask: Callable[[str], str]) -> None:
        self._folder, self._mask = folder, mask
        self._file = (folder / TRANSCRIPT_FILE).open("a", encoding="utf-8", buffering=1)
        self._written = self._beyond_limit = 0
        self._last: deque[str] = deque(maxlen=_LAST_LINES)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        with self._file:
            if cut := self._beyond_limit - len(self._last):
                self._file.write(f"[{cut} lines cut]\n")
            self._file.writelines(self._last)

    def add(self, line: str) -> None:
        line = self._mask(line)
        line = f"{line[:MAX_LINE]}{' [line cut]' if len(line) > MAX_LINE else ''}\n"
        if self._written < MAX_CHARACTERS:
            self._written += self._file.write(line)
        else:
            self._beyond_limit += 1
            self._last.append(line)

    def add_stderr(self, text: str) -> None:
        if text:
            with (self._folder / "stderr.log").open("a", encoding="utf-8") as file:
                file.write(self._mask(text))
