"""The folder for live workspaces and states. It lies outside the project, so that no instruction file is above it."""

import fcntl
import os
import tempfile
from contextlib import suppress
from pathlib import Path

from pytest_cle.errors import SetupError
from pytest_cle.files import remove


def scratch_root() -> Path:
    root = Path(tempfile.gettempdir(), f"pytest-cle-{os.getuid()}").resolve()
    root.mkdir(mode=0o700, exist_ok=True)
    if root.stat().st_uid != os.getuid():
        raise SetupError(f"{root} belongs to another user. Set TMPDIR to a folder of your own.")
    return root


class Scratch:
    """Holds a lock while it lives, so that a later run can tell what a killed one left, and remove it."""

    def __init__(self) -> None:
        root = scratch_root()
        for lock in root.glob("*/alive"):
            with suppress(OSError), lock.open() as file:
                fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
                remove(lock.parent)
        self.path = Path(tempfile.mkdtemp(dir=root))
        self._lock = (self.path / "starting").open("w")
        fcntl.flock(self._lock, fcntl.LOCK_EX)
        (self.path / "starting").rename(self.path / "alive")

    def new_folder(self) -> Path:
        return Path(tempfile.mkdtemp(dir=self.path))

    def close(self) -> None:
        remove(self.path)
        self._lock.close()
