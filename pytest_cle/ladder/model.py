"""A loaded ladder."""

import hashlib
import re
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import cached_property
from pathlib import Path

from cle_reviewer.rubric import Item
from pytest_cle.ladder.format import LadderSpec

DEFAULT_NOW = datetime(2026, 1, 5, 9, tzinfo=UTC)
_LITTER = {"__pycache__", ".DS_Store", "Thumbs.db", ".git"}


@dataclass(frozen=True)
class Level:
    number: int
    folder: Path
    task: str
    rubric: dict[str, list[Item]]
    title: str | None
    timeout: float
    now: datetime | None

    @property
    def items(self) -> list[Item]:
        return [item for items in self.rubric.values() for item in items]

    @property
    def needs(self) -> list[str]:
        return list(dict.fromkeys(lesson for item in self.items for lesson in item.needs))

    def script(self, name: str) -> Path:
        """The level's own, or else the one that the ladder has for all levels."""
        own, shared = self.folder / name, self.folder.parent / name
        return shared if shared.is_file() and not own.is_file() else own

    def has(self, script: str) -> bool:
        return self.script(script).is_file()


@dataclass(frozen=True)
class Borrowed:
    """A lesson that level 1 of another ladder teaches."""

    ladder: str
    name: str
    spec: LadderSpec
    """That ladder's, since a lesson's value may have to differ from its neighbours'."""


@dataclass(frozen=True)
class Ladder:
    id: str
    folder: Path
    spec: LadderSpec
    levels: tuple[Level, ...]
    borrowed: dict[str, Borrowed]

    def level(self, number: int) -> Level:
        return self.levels[number - 1]

    @cached_property
    def digest(self) -> str:
        """Changes with the ladder's content, but not with its place, its line ends or a BOM."""
        digest = hashlib.sha256()
        for file in content_files(self.folder):
            content = file.read_bytes().removeprefix(b"\xef\xbb\xbf").replace(b"\r\n", b"\n")
            digest.update(bytes(file.relative_to(self.folder)) + b"\0" + hashlib.sha256(content).digest())
        for loan in self.borrowed.values():
            digest.update(loan.spec.model_dump_json(include={"lessons", "values"}, exclude_defaults=True).encode())
        return digest.hexdigest()


def content_files(folder: Path) -> list[Path]:
    files = (path for path in folder.rglob("*") if path.is_file())
    return sorted(path for path in files if _LITTER.isdisjoint(path.relative_to(folder).parts))


def class_name(ladder_id: str) -> str:
    return "Test" + "".join(word.capitalize() for word in re.split("[-_]", ladder_id))
