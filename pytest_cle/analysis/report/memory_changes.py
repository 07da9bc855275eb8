"""How the harness's state differs between two checkpoints."""

import difflib
from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

from pytest_cle.runs.checkpoints import Checkpoint, Entry, Store, Tree

MAX_FILES = 40
MAX_DIFF_BYTES = 200_000
# Harnesses keep their conversations in these, which would only repeat the transcript.
_LOGS = (".jsonl", ".log")


class Change(NamedTuple):
    name: str
    how: str
    diff: str = ""


def memory_changes(store: Store, before: Checkpoint, after: Checkpoint) -> list[Change]:
    old, new = _files(before), _files(after)
    names = sorted(name for name in old.keys() | new.keys() if _content(old.get(name)) != _content(new.get(name)))
    # What a person wrote or would read comes first, in case the list is cut.
    names.sort(key=lambda name: not name.endswith((".md", ".txt", ".json")))
    changes = []
    for name in names[:MAX_FILES]:
        how = "added" if name not in old else "removed" if name not in new else "changed"
        sides = [None if name.endswith(_LOGS) else _lines(store, tree.get(name)) for tree in (old, new)]
        changes.append(Change(name, how, "\n".join(_diff(*sides))))
    return changes + ([Change(f"{len(names) - MAX_FILES} more files", "changed")] if names[MAX_FILES:] else [])


def _files(checkpoint: Checkpoint) -> Tree:
    trees = {"": checkpoint.state, "kept elsewhere: ": checkpoint.outside_memory}
    return {
        start + name: entry for start, tree in trees.items() for name, entry in tree.items() if entry.kind == "file"
    }


def _content(entry: Entry | None) -> str | None:
    return entry.content if entry else None


def _lines(store: Store, entry: Entry | None) -> list[str] | None:
    """None for what is not short text."""
    if entry is None:
        return []
    with suppress(OSError, UnicodeDecodeError):
        if entry.content.isalnum() and store.path(entry.content).stat().st_size <= MAX_DIFF_BYTES:
            text = store.path(entry.content).read_text(encoding="utf-8")
            return None if "\0" in text else text.splitlines()
    return None


def _diff(old: list[str] | None, new: list[str] | None) -> Iterator[str]:
    if old is not None and new is not None:
        lines = list(difflib.unified_diff(old, new, n=1, lineterm=""))[2:]
        yield from ("..." if line.startswith("@@") else line for line in lines[1:])
