"""Tables in JSON: lists of records, alone or under keys, columns as lists, and JSON Lines."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from cle_reviewer.inside.failures import Unreadable
from cle_reviewer.inside.readers.decoding import decode
from cle_reviewer.inside.readers.model import Document, Grid


def read(file: Path, document: Document) -> None:
    values = list(_values(decode(file.read_bytes())))
    if not values:
        return
    one = len(values) == 1 and file.suffix.lower() == ".json"
    document.tables += list(_tables(values[0] if one else values, "")) or _tables(values, "")


def _values(text: str) -> Iterator[Any]:
    decoder, position = json.JSONDecoder(), 0
    while position < len(text):
        if text[position].isspace():
            position += 1
            continue
        try:
            value, position = decoder.raw_decode(text, position)
        except json.JSONDecodeError as error:
            raise Unreadable(f"it is not valid JSON: {error}") from None
        yield value


def _tables(value: Any, name: str) -> Iterator[Grid]:
    if isinstance(value, list) and all(isinstance(record, dict) for record in value):
        header = list(dict.fromkeys(key for record in value for key in record))
        yield _grid(name, header, [[record.get(key) for key in header] for record in value])
    elif isinstance(value, list) and all(isinstance(row, list) for row in value):
        yield _grid(name, value[0], value[1:])
    elif isinstance(value, dict) and _is_columns(value):
        yield _grid(name, list(value), [list(row) for row in zip(*value.values(), strict=True)])
    elif isinstance(value, dict):
        for key, inner in value.items():
            yield from _tables(inner, f"{name}.{key}" if name else key)


def _is_columns(value: dict[str, Any]) -> bool:
    if not all(isinstance(column, list) and column for column in value.values()):
        return False
    flat = not any(isinstance(entry, dict | list) for column in value.values() for entry in column)
    return flat and len(set(map(len, value.values()))) == 1


def _grid(name: str, header: list[Any], rows: list[list[Any]]) -> Grid:
    return Grid(name, list(enumerate([header, *rows])), headed=True)
