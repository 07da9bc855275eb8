"""Reads a harness's state folder from outside the sandbox. The agent wrote it, so no link is followed."""

import stat
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

MAX_LINE_BYTES = 2**20


def _is_plain(root: Path, name: str, kind: int) -> bool:
    path = root / name
    with suppress(OSError, RuntimeError):  # Before Python 3.13, a loop of links is a RuntimeError.
        return path.resolve() == root.resolve() / name and stat.S_IFMT(path.lstat().st_mode) == kind
    return False


def has_folder(root: Path, name: str) -> bool:
    return _is_plain(root, name, stat.S_IFDIR)


def read_text(root: Path, name: str) -> str:
    """Empty if there is no such regular file."""
    return "".join(read_lines(root, name))


def read_lines(root: Path, name: str) -> Iterator[str]:
    """A very long line comes in pieces."""
    with suppress(OSError):
        if _is_plain(root, name, stat.S_IFREG):
            with (root / name).open("rb") as file:
                while line := file.readline(MAX_LINE_BYTES):
                    yield line.decode("utf-8", "replace")
