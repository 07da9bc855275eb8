"""Checkpoints: folders with their links and modes, over a store that keeps each content once."""

import hashlib
import os
import shutil
import stat
import time
from collections.abc import Sequence
from contextlib import suppress
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Literal, NamedTuple

from pydantic import BaseModel

from pytest_cle.files import fresh_folder, plain_mode, walk
from pytest_cle.runs.folder import RunFolder
from pytest_cle.runs.plan import FORMAT

CHECKPOINT_FILE = "checkpoint.json"
INITIAL_STATE_FILE = "initial-state.json"
MAX_FILE_BYTES = 4 * 2**30
# A file that changed within one tick of a coarse file-system clock may change again and look the same.
_SETTLED_NS = 2 * 10**9


class Entry(NamedTuple):
    kind: Literal["file", "folder", "link", "left out"]
    mode: int
    content: str
    """A file's name in the store, a link's target, or why the entry was left out."""


Tree = dict[str, Entry]


class Checkpoint(BaseModel):
    format: int = FORMAT
    workspace: Tree = {}
    state: Tree = {}
    outside_memory: Tree = {}
    apps: str | None = None
    inputs: Tree = {}
    apps_before: str | None = None
    """With `inputs`, what a review needs of the level as it opened."""
    memo: dict[str, str] = {}


class Store:
    def __init__(self, folder: RunFolder) -> None:
        self._root = folder.path / "store"
        self._known: dict[tuple[int, ...], str] = {}

    def path(self, content: str) -> Path:
        return self._root / content[:2] / content

    def save(self, root: Path, leave_out: Sequence[str] = ()) -> Tree:
        tree = {}
        for name, status in walk(root):
            mode = stat.S_IMODE(status.st_mode)
            if any(fnmatchcase(name, pattern) or fnmatchcase(name, f"{pattern}/*") for pattern in leave_out):
                continue
            if stat.S_ISDIR(status.st_mode):
                tree[name] = Entry("folder", mode, "")
            elif stat.S_ISLNK(status.st_mode):
                tree[name] = Entry("link", mode, str((root / name).readlink()))
            elif not stat.S_ISREG(status.st_mode):
                tree[name] = Entry("left out", mode, "a pipe, socket or device")
            elif status.st_size > MAX_FILE_BYTES:
                tree[name] = Entry("left out", mode, "larger than 4 GB")
            else:
                tree[name] = Entry("file", mode, self.save_file(root / name))
        return tree

    def save_file(self, file: Path) -> str:
        status = file.lstat()
        identity = (status.st_dev, status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns)
        if identity in self._known:
            return self._known[identity]
        unreadable = not status.st_mode & stat.S_IRUSR
        if unreadable:
            file.chmod(status.st_mode | stat.S_IRUSR)
        try:
            content = self._take(file, executable=bool(status.st_mode & stat.S_IXUSR))
        finally:
            if unreadable:
                file.chmod(status.st_mode)
        if time.time_ns() - status.st_ctime_ns > _SETTLED_NS:
            self._known[identity] = content
        return content

    def _take(self, file: Path, executable: bool) -> str:
        with file.open("rb") as stream:
            # Frozen copies are hard links to the store, and a link cannot have a mode of its own.
            content = hashlib.file_digest(stream, "sha256").hexdigest() + ("x" if executable else "")
        kept = self.path(content)
        if not kept.exists():
            kept.parent.mkdir(parents=True, exist_ok=True)
            unfinished = kept.with_suffix(f".{os.getpid()}.part")
            shutil.copyfile(file, unfinished)
            unfinished.chmod(0o555 if executable else 0o444)
            unfinished.replace(kept)
        return content

    def restore(self, tree: Tree, root: Path) -> None:
        """Make root what it was, with links and modes."""
        fresh_folder(root)
        entries = _contained(tree)
        for name, entry in entries.items():
            if entry.kind == "folder":
                (root / name).mkdir()
            elif entry.kind == "link":
                (root / name).symlink_to(entry.content)
            elif entry.kind == "file":
                shutil.copyfile(self.path(entry.content), root / name)
        for name, entry in reversed(entries.items()):
            if entry.kind in ("file", "folder"):
                (root / name).chmod(entry.mode & 0o777)

    def freeze(self, tree: Tree, root: Path) -> None:
        """Put the regular files at root, to be read only."""
        fresh_folder(root)
        for name, entry in _contained(tree).items():
            if entry.kind == "folder":
                (root / name).mkdir()
            elif entry.kind == "file":
                self.freeze_file(entry.content, root / name)

    def freeze_file(self, content: str, target: Path) -> None:
        with suppress(OSError):
            return target.hardlink_to(self.path(content))
        shutil.copyfile(self.path(content), target)
        target.chmod(plain_mode(self.path(content).stat().st_mode))


def _contained(tree: Tree) -> Tree:
    """A run folder may come from elsewhere, so keep only entries that lie below the tree's own folders."""
    kept: Tree = {}
    for name, entry in tree.items():
        parent, slash, last = name.rpartition("/")
        inside = not slash or (parent in kept and kept[parent].kind == "folder")
        if inside and last not in ("", ".", "..") and (entry.kind != "file" or entry.content.isalnum()):
            kept[name] = entry
    return kept
