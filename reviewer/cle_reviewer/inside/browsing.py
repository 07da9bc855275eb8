"""The reading half of the reviewer's tools. Every reply is bounded, and says where it was cut."""

import json
import re
from collections.abc import Iterable, Iterator
from itertools import islice
from pathlib import Path

from cle_reviewer.inside.work import MAX_TEXT_BYTES, Work, decode

PAGE_ROWS = 200
PAGE_CHARACTERS = 20_000


def list_files(work: Work, folder: str, start: int) -> str:
    place = _inside(work, folder)
    if not place.is_dir():
        raise ValueError(f"there is no folder {folder}")
    entries = (
        f"{path.relative_to(work.path)}/" if path.is_dir() else f"{path.relative_to(work.path)} {path.stat().st_size} B"
        for path in sorted(place.iterdir())
    )
    return _page(entries, start) or "The folder is empty."


def read_file(work: Work, path: str, start: int) -> str:
    return _page(_numbered_lines(_inside(work, path)), start) or "There is no text here."


def search(work: Work, pattern: str, folder: str, start: int) -> str:
    wanted, place = re.compile(pattern, re.IGNORECASE), _inside(work, folder)
    unread = []

    def matches() -> Iterator[str]:
        for file in [place] if place.is_file() else sorted(path for path in place.rglob("*") if path.is_file()):
            try:
                lines = _text(file).split("\n")
            except ValueError:
                unread.append(file)
                continue
            for number, line in enumerate(lines, 1):
                if match := wanted.search(line):
                    excerpt = line[max(0, match.start() - 150) : match.start() + 250]
                    yield f"{file.relative_to(work.path)}:{number}: {excerpt}"

    found = _page(matches(), start) or "Nothing matches."
    return found + (f"\n[{len(unread)} binary or very large files were not searched]" if unread else "")


def query_apps(work: Work, sql: str, start: int) -> str:
    return _page((json.dumps(row, ensure_ascii=False, default=repr) for row in work.query(sql)), start) or "No rows."


def _inside(work: Work, name: str) -> Path:
    place = (work.path / name).resolve()
    if not place.is_relative_to(work.path.resolve()):
        raise ValueError(f"{name} is outside the submission; give a relative path")
    return work.path / place.relative_to(work.path.resolve())


def _text(file: Path) -> str:
    if not file.is_file():
        raise ValueError(f"there is no file {file.name}")
    if file.stat().st_size > MAX_TEXT_BYTES:
        raise ValueError(f"{file.name} is too large to read whole; use run_command")
    text = decode(file.read_bytes())
    if "\0" in text[:8000]:
        raise ValueError(f"{file.name} is not a text file; use run_command")
    return text


def _numbered_lines(file: Path) -> Iterator[str]:
    """Long lines are folded, so that paging reaches every character."""
    for number, line in enumerate(_text(file).splitlines(), 1):
        for offset in range(0, len(line) or 1, 2000):
            yield f"{number}{'+' if offset else ':'} {line[offset : offset + 2000]}"


def _page(rows: Iterable[str], start: int) -> str:
    shown: list[str] = []
    size = 0
    for row in islice(rows, max(start, 0), None):
        if len(shown) == PAGE_ROWS or size > PAGE_CHARACTERS:
            return "\n".join([*shown, f"[cut: call again with start={max(start, 0) + len(shown)}]"])
        shown.append(row if len(row) <= PAGE_CHARACTERS else f"{row[:PAGE_CHARACTERS]} [cut: select less]")
        size += len(row)
    return "\n".join(shown)
