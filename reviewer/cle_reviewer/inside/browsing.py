"""The reading half of the reviewer's tools. Every reply is bounded, and says where it was cut."""

import json
import re
import time
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice, pairwise
from pathlib import Path

from cle_reviewer.inside.failures import Unreadable
from cle_reviewer.inside.work import Work

PAGE_ROWS = 200
PAGE_CHARACTERS = 20_000
SEARCH_SECONDS = 30
_FOLD = 2000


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
    return _page(numbered(work._reader.lines(_inside(work, path))), start) or "There is no text here."


def read_image(work: Work, path: str) -> str:
    return json.dumps(work._reader.part(_inside(work, path), "image"))


def search(work: Work, pattern: str, folder: str, start: int) -> str:
    wanted, place = re.compile(pattern, re.IGNORECASE), _inside(work, folder)
    if not place.exists():
        raise ValueError(f"there is no folder or file {folder}")
    files = [place] if place.is_file() else sorted(path for path in place.rglob("*") if path.is_file())
    deadline = time.monotonic() + SEARCH_SECONDS
    unread: list[str] = []
    notes: list[str] = []

    def matches() -> Iterator[str]:
        for file in files:
            name = file.relative_to(work.path)
            if time.monotonic() > deadline:
                notes.append(f"[cut: there was no time to search {name} and the files after it; search fewer]")
                return
            try:
                lines = work._reader.lines(file)
            except Unreadable:
                if file == place:
                    raise
                unread.append(str(name))
                continue
            if _is_incomplete(lines):
                unread.append(str(name))
            for number, (where, shown, plain) in enumerate(lines, 1):
                if match := wanted.search(shown) or (plain != shown and wanted.search(plain)):
                    excerpt = shown[max(0, match.start() - 150) : match.start() + 250]
                    yield f"{name}:{number}: {_labelled(where, excerpt)}"

    found = _page(matches(), start) or "Nothing matches."
    if unread:
        names = ", ".join(unread[:10]) + (", ..." if len(unread) > 10 else "")
        notes.append(f"[{len(unread)} files were not searched, or not in full; read_file says why: {names}]")
    return "\n".join([found, *notes])


def find_quote(work: Work, path: str, quote: str) -> str:
    """The numbers of the lines at which the quotation starts, whatever its case and white space."""
    if not quote.strip():
        raise ValueError("the quotation is empty")
    lines, wanted = work._reader.lines(_inside(work, path)), _loose_pattern(quote)
    # A quotation may have the labels of its lines, or leave out even the marks of cells and tracked changes.
    renderings = {
        "\n".join(_labelled(place, shown) for place, shown, _ in lines),
        "\n".join(shown for _, shown, _ in lines),
        "\n".join(plain for _, _, plain in lines),
    }
    return json.dumps(sorted({number for text in renderings for number in _starts(wanted, _folded(text))}))


def query_apps(work: Work, sql: str, start: int) -> str:
    return _page((json.dumps(row, ensure_ascii=False, default=repr) for row in work.query(sql)), start) or "No rows."


def numbered(lines: Iterable[Sequence[str]]) -> Iterator[str]:
    """Long lines are folded, so that paging reaches every character."""
    for number, (place, shown, _) in enumerate(lines, 1):
        line = _labelled(place, shown)
        for offset in range(0, len(line) or 1, _FOLD):
            yield f"{number}{'+' if offset else ':'} {line[offset : offset + _FOLD]}"


def _labelled(place: str, text: str) -> str:
    return f"[{place}] {text}" if place else text


def _is_incomplete(lines: Sequence[Sequence[str]]) -> bool:
    """Finding nothing in a scan, or in half a file, is no proof that it is absent."""
    gaps = ("[cut: only", "[not read:", "[no text on any", "[no text on this page")
    return any(shown.startswith(gaps) for _, shown, _ in lines)


def _folded(text: str) -> str:
    return unicodedata.normalize("NFKC", text).casefold()


def _loose_pattern(quote: str) -> re.Pattern[str]:
    """White space may come and go, as where a PDF breaks a line of Chinese, except between digits: 1 2 is not 12."""
    characters = re.findall(r"(\s*)(\S)", _folded(quote))
    pattern = [re.escape(characters[0][1])]
    for (_, previous), (space, character) in pairwise(characters):
        between_digits = previous.isdigit() and character.isdigit()
        pattern += [(r"\s++" if space else "") if between_digits else r"\s*+", re.escape(character)]
    return re.compile("".join(pattern))


def _starts(wanted: re.Pattern[str], text: str) -> Iterator[int]:
    number, position = 1, 0
    while match := wanted.search(text, position):
        number += text.count("\n", position, match.start())
        yield number
        number, position = number + 1, text.find("\n", match.start()) + 1
        if not position:
            return


def _inside(work: Work, name: str) -> Path:
    place = (work.path / name).resolve()
    if not place.is_relative_to(work.path.resolve()):
        raise ValueError(f"{name} is outside the submission; give a relative path")
    return work.path / place.relative_to(work.path.resolve())


def _page(rows: Iterable[str], start: int) -> str:
    shown: list[str] = []
    size = 0
    for row in islice(rows, max(start, 0), None):
        if len(shown) == PAGE_ROWS or size > PAGE_CHARACTERS:
            return "\n".join([*shown, f"[cut: call again with start={max(start, 0) + len(shown)}]"])
        shown.append(row if len(row) <= PAGE_CHARACTERS else f"{row[:PAGE_CHARACTERS]} [cut: select less]")
        size += len(row)
    return "\n".join(shown)
