"""Tables in text: CSV in its dialects, and Markdown."""

import csv
import re
from collections import Counter
from io import StringIO
from itertools import groupby
from pathlib import Path
from typing import Any

from cle_reviewer.inside.failures import Unreadable
from cle_reviewer.inside.readers.decoding import decode
from cle_reviewer.inside.readers.model import Document, Grid

# In a tie the comma loses, because commas are also found in prose and in numbers.
_DELIMITERS = "\t;|,"
_RULE = re.compile(r"\s*\|?\s*:?-+:?\s*(\|\s*:?-+:?\s*)*\|?\s*")
_NUMBER = re.compile(r"\s*[-+]?[\d.]+\s*")
_SAMPLE = 200_000


def read(file: Path, document: Document) -> None:
    text = decode(file.read_bytes()).rstrip("\x1a")
    if "\0" in text:
        raise Unreadable("it is not a text file")
    if tables := _markdown(text):
        document.tables += tables
        return
    csv.field_size_limit(len(text) + 1)
    # Excel's own way to name the delimiter.
    if declared := re.match(r'(?i)"?sep=(.)"?.*', text):
        delimiter, text = declared[1], text[declared.end() :]
    else:
        fits = {candidate: _fit(text[:_SAMPLE], candidate) for candidate in _DELIMITERS}
        best = max(fits, key=fits.__getitem__)
        delimiter = best if fits[best][0] > 0 else "\0"
    document.tables.append(Grid("", _rows(text, delimiter, whole=True), delimiter))


def _rows(text: str, delimiter: str, whole: bool = False) -> list[tuple[int, list[Any]]]:
    # The last line is one that no row has, unless a quotation mark was left open and has swallowed it.
    reader = csv.reader(StringIO(f"{text}\n\1"), delimiter=delimiter, skipinitialspace=True)
    rows, number = [], 1
    for fields in reader:
        if any(field.strip() for field in fields):
            rows.append((number, [field.strip() for field in fields]))
        number = reader.line_num + 1
    if whole and rows[-1][1] != ["\1"]:
        raise Unreadable(f"a quotation mark in the row at line {rows[-1][0]} is never closed")
    return rows[:-1]


def _fit(text: str, delimiter: str) -> tuple[float, int]:
    """How well the rows agree on a number of columns, and that number. A title may stand above them."""
    rows = [fields for _, fields in _rows(text, delimiter)]
    widths = Counter(len(fields) for fields in rows if len(fields) > 1)
    if not widths:
        return 0, 0
    width = max(widths, key=lambda width: (widths[width], width))
    first = next(index for index, fields in enumerate(rows) if len(fields) > 1)
    # One column of decimal commas looks like two columns of numbers without a header.
    if first and width == 2 and all(map(_NUMBER.fullmatch, rows[first])):
        return 0, 0
    split = sum(widths.values())
    torn = sum(field.count('"') % 2 for fields in rows for field in fields)
    return widths[width] + (split - widths[width]) / 2 - (len(rows) - first - split) / 4 - torn / 10, width


def _markdown(text: str) -> list[Grid]:
    tables: list[Grid] = []
    for _, group in groupby(enumerate(text.split("\n"), 1), key=lambda entry: "|" in entry[1]):
        lines = list(group)
        if len(lines) > 1 and "|" in lines[1][1] and _RULE.fullmatch(lines.pop(1)[1]):
            rows = [(number, _markdown_cells(line)) for number, line in lines]
            tables.append(Grid(f"table {len(tables) + 1}", rows, headed=True))
    return tables


def _markdown_cells(line: str) -> list[Any]:
    cells = re.split(r"(?<!\\)\|", line.strip().removeprefix("|").removesuffix("|"))
    return [re.sub(r"^(\*\*|`)(.*)\1$", r"\2", cell.strip()).replace("\\|", "|") for cell in cells]
