"""Reads assembly source into statements: drops comments, follows `.include` and expands macros."""

import re
from collections.abc import Iterator
from itertools import count, takewhile
from pathlib import Path
from typing import NamedTuple

MAX_DEPTH = 16
MAX_STATEMENTS = 50_000
MAX_LINE = 10_000
LABEL = re.compile(r"\s*([\w.]+):")


class AssemblyError(Exception):
    """A fault in a program, with its file and line."""


class Statement(NamedTuple):
    place: str
    name: str  # a label keeps its colon
    operands: list[str]


def statements(program: Path) -> list[Statement]:
    return list(_Reader(program.parent).expand(_lines(program), depth=0))


def _lines(file: Path) -> Iterator[tuple[str, str]]:
    for number, line in enumerate(file.read_text("utf-8-sig", "replace").splitlines(), 1):
        for part in re.split(r"#|//", line)[0].split(";"):
            yield f"{file.name}:{number}", part.strip()


class _Reader:
    def __init__(self, folder: Path) -> None:
        self.folders = (folder, Path(__file__).parent)
        self.macros: dict[str, tuple[list[str], list[str]]] = {}
        self.counter = count()

    def expand(self, lines: Iterator[tuple[str, str]], depth: int) -> Iterator[Statement]:
        for place, text in lines:
            serial = next(self.counter)
            if depth > MAX_DEPTH or serial > MAX_STATEMENTS or len(text) > MAX_LINE:
                raise AssemblyError(f"{place}: the program is too long, or its macros or includes nest too deeply")
            while label := LABEL.match(text):
                yield Statement(place, label[1] + ":", [])
                text = text[label.end() :]
            if not text.strip():
                continue
            name, *rest = text.split(None, 1)
            operands = [operand.strip() for operand in rest[0].split(",")] if rest else []
            if name == ".macro" and operands:
                macro, *parameters = " ".join(operands).split()
                body = takewhile(lambda line: line[1] != ".endm", lines)
                definition = parameters, [line for _, line in body]
                if self.macros.setdefault(macro, definition) != definition:
                    raise AssemblyError(f"{place}: the macro {macro} already has another definition")
            elif name == ".include" and len(operands) == 1:
                yield from self.expand(_lines(self._find(operands[0].strip('"'), place)), depth + 1)
            elif name in self.macros:
                yield from self.expand(self._call(Statement(place, name, operands), serial), depth + 1)
            else:
                yield Statement(place, name, operands)

    def _find(self, name: str, place: str) -> Path:
        for folder in self.folders:
            if "/" not in name and (folder / name).is_file():
                return folder / name
        raise AssemblyError(f"{place}: {name!r} is not the name of a file beside the program or in the bench")

    def _call(self, call: Statement, serial: int) -> Iterator[tuple[str, str]]:
        parameters, body = self.macros[call.name]
        if len(call.operands) != len(parameters):
            raise AssemblyError(f"{call.place}: {call.name} takes {len(parameters)} operands")
        values = {"@": str(serial), **dict(zip(parameters, call.operands, strict=True))}
        for line in body:
            yield call.place, re.sub(r"\\(@|\w+)", lambda found: values.get(found[1], found[0]), line)
