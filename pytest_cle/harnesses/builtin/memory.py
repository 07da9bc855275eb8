"""What the builtin agent remembers with."""

import importlib
import importlib.util
import sys
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Protocol

from pytest_cle.errors import SetupError


class Memory(Protocol):
    """Made anew for each turn, so only what it keeps in `folder`, or elsewhere under `state_id`, lasts."""

    def __init__(self, folder: Path, state_id: str) -> None: ...

    def recall(self, message: str) -> str:
        """Text for the model's instructions, before it reads this message."""
        return ""

    def tools(self) -> Sequence[Callable[..., object]]:
        """Functions that the model may call. Their signatures and docstrings describe them to it."""
        return ()

    def observe(self, message: str, reply: str) -> None:
        """A turn has ended."""


class NoMemory(Memory):
    def __init__(self, folder: Path, state_id: str) -> None:
        pass


class Notes(Memory):
    """One file of notes, which the model adds to and always sees whole."""

    def __init__(self, folder: Path, state_id: str) -> None:
        self._file = folder / "notes.md"

    def recall(self, message: str) -> str:
        notes = self._file.read_text(encoding="utf-8") if self._file.exists() else "(none yet)"
        return f"Only your notes last from one conversation to the next. They are, oldest first:\n{notes}"

    def tools(self) -> Sequence[Callable[..., object]]:
        return [self.remember]

    def remember(self, note: str) -> str:
        """Add a note for your later conversations."""
        with self._file.open("a", encoding="utf-8", errors="replace") as file:
            file.write(f"- {note}\n")
        return "Noted."


def memory_class(name: str) -> type[Memory]:
    """`none`, `notes`, `package.module:Class` or `path/to/file.py:Class`."""
    if name in ("none", "notes"):
        return Notes if name == "notes" else NoMemory
    place, _, attribute = name.rpartition(":")
    if not place:
        raise SetupError(f"memory takes none, notes, module:Class or file.py:Class, not {name!r}.")
    try:
        if spec := place.endswith(".py") and importlib.util.spec_from_file_location("_cle_memory", place):
            assert spec.loader
            module = sys.modules[spec.name] = importlib.util.module_from_spec(spec)
            spec.loader.exec_module(module)
        else:
            module = importlib.import_module(place)
        found: type[Memory] = getattr(module, attribute)
    except Exception as error:
        raise SetupError(f"memory={name} does not load: {error!r}. Check the name and its imports.") from None
    if missing := [method for method in ("recall", "tools", "observe") if not hasattr(found, method)]:
        raise SetupError(f"memory={name} has no {missing[0]}(). Add it, or inherit from pytest_cle.Memory.")
    return found
