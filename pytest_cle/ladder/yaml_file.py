"""Reads a YAML file into a pydantic type, with errors that give the file, line and key."""

import difflib
import re
from collections.abc import Collection
from pathlib import Path
from typing import Any, TypeVar

import yaml
from pydantic import TypeAdapter, ValidationError

from pytest_cle.errors import SetupError

T = TypeVar("T")
Key = tuple[str | int, ...]

MAX_BYTES = 2**20
MAX_NODES = 100_000
_LOADER = getattr(yaml, "CBaseLoader", yaml.BaseLoader)
# Fewer plain words than YAML 1.1 converts: `no`, `on`, 007 and 10:30 stay text.
_WORDS = {"true": True, "True": True, "false": False, "False": False, "null": None, "~": None, "": None}


def read_text(path: Path) -> str:
    try:
        if path.stat().st_size > MAX_BYTES:
            raise SetupError(f"{path}: larger than 1 MB. Move the data into inputs/ or a source.")
        return path.read_text(encoding="utf-8-sig")
    except FileNotFoundError:
        raise SetupError(f"{path}: this file is missing. Create it, as in docs/ladders.md.") from None
    except UnicodeDecodeError as error:
        line = error.object[: error.start].count(b"\n") + 1
        raise SetupError(f"{path}:{line}: not UTF-8 text. Save the file as UTF-8.") from None
    except OSError as error:
        raise SetupError(f"{path}: cannot be read: {error.strerror}") from None


class YamlFile:
    def __init__(self, path: Path) -> None:
        self.path = path
        self._lines: dict[Key, int] = {(): 1}
        try:
            root = yaml.compose(read_text(path), _LOADER)
            self.data = None if root is None else self._convert(root, ())
        except yaml.MarkedYAMLError as error:
            line = error.problem_mark.line + 1 if error.problem_mark else 1
            fix = "Indent with spaces, and quote text that holds : , or {."
            raise SetupError(f"{path}:{line}: not valid YAML: {error.problem}. {fix}") from None
        except (yaml.YAMLError, RecursionError) as error:
            raise SetupError(f"{path}:1: not valid YAML: {error}") from None

    def error(self, key: Key, problem: str) -> SetupError:
        line = next(self._lines[key[:length]] for length in range(len(key), -1, -1) if key[:length] in self._lines)
        name = "".join(f"[{part}]" if isinstance(part, int) else f".{part}" for part in key).removeprefix(".")
        return SetupError(f"{self.path}:{line}: {name + ': ' if name else ''}{problem}")

    def parse(self, kind: TypeAdapter[T]) -> T:
        if self.data is None:
            raise self.error((), "the file is empty. Fill it in, as in docs/ladders.md.")
        try:
            return kind.validate_python(self.data)
        except ValidationError as error:
            problems = [str(self.error(*self._explain(dict(problem), kind))) for problem in error.errors()]
            raise SetupError("\n".join(list(dict.fromkeys(problems))[:10])) from None

    def _explain(self, problem: dict[str, Any], kind: TypeAdapter[Any]) -> tuple[Key, str]:
        key = tuple(part for part in problem["loc"] if part != "[key]")
        if problem["type"] == "missing":
            return key, "this key is required. Add it."
        if problem["type"] != "extra_forbidden":
            found = "" if isinstance(problem["input"], dict | list) else f" (found {problem['input']!r})"
            return key, problem["msg"].removeprefix("Value error, ") + found
        if problem["input"] is None:
            return key, "unknown key. If it is the rest of a text with a comma, put that text in quotes."
        schema = kind.json_schema()
        known = {name for model in [schema, *schema.get("$defs", {}).values()] for name in model.get("properties", ())}
        return key, f"unknown key. {suggestion(str(key[-1]), known - {key[-1]}) or 'Remove it; see docs/ladders.md.'}"

    def _convert(self, node: yaml.Node, key: Key) -> Any:
        self._lines.setdefault(key, node.start_mark.line + 1)
        if len(self._lines) > MAX_NODES:
            raise self.error((), f"more than {MAX_NODES:,} values. Move the data into inputs/.")
        if isinstance(node, yaml.SequenceNode):
            return [self._convert(entry, (*key, index)) for index, entry in enumerate(node.value)]
        if isinstance(node, yaml.ScalarNode):
            return node.value if node.style else _plain_value(node.value)
        mapping = {}
        for name, value in node.value:
            if not isinstance(name, yaml.ScalarNode):
                raise self.error(key, "text that starts with {{ must be in quotes.")
            self._lines[(*key, name.value)] = name.start_mark.line + 1
            if name.value in mapping:
                raise self.error((*key, name.value), "this key is given twice. Remove one.")
            mapping[name.value] = self._convert(value, (*key, name.value))
        return mapping


def suggestion(wrong: str, known: Collection[str]) -> str:
    close = difflib.get_close_matches(wrong, sorted(known), n=1)
    return f"Did you mean {close[0]}?" if close else ""


def _plain_value(text: str) -> Any:
    if text in _WORDS:
        return _WORDS[text]
    if number := re.fullmatch(r"-?(?:0|[1-9][0-9]{0,17})(\.[0-9]+)?", text):
        return float(text) if number[1] else int(text)
    return text
