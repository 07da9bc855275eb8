"""A record of what the agent was given for a level, so that a regrade can tell whether it still is the same level."""

import hashlib
import json
from pathlib import Path

from pydantic import BaseModel

from pytest_cle.ladder.lessons import Variant
from pytest_cle.ladder.model import Level, content_files
from pytest_cle.runs.plan import FORMAT

GIVEN_FILE = "given.json"


class Given(BaseModel):
    format: int = FORMAT
    digests: dict[str, str]


def given_at(variant: Variant, level: Level) -> Given:
    ladder = variant.ladder
    levels = [level] if ladder.spec.drill else ladder.levels[: level.number]
    inputs = [file for below in levels for file in content_files(below.folder / "inputs")]
    generators = [below.script("prepare.py") for below in levels if below.has("prepare.py")]
    parts = {
        "task": variant.render(level.task, level.number),
        "inputs": {str(file.relative_to(ladder.folder)): _content(file) for file in inputs},
        "prepare.py": list(map(_content, generators)),
        "lessons or values": variant.names(level.number),
        "sources": {name: source.sha256 for name, source in ladder.spec.sources.items()},
        "time in the story": level.now,
    }
    return Given(digests={name: _digest(json.dumps(part, default=str).encode()) for name, part in parts.items()})


def _content(file: Path) -> str:
    return _digest(file.read_bytes().removeprefix(b"\xef\xbb\xbf").replace(b"\r\n", b"\n"))


def _digest(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()
