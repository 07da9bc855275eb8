"""Where ladders are."""

import os
from collections.abc import Sequence
from pathlib import Path

from pytest_cle.errors import SetupError

LADDER_FILE = "ladder.yaml"


def bundled_folder() -> Path:
    package = Path(__file__).resolve().parents[1]
    return package / "bundled" if (package / "bundled").is_dir() else package.parent / "ladders"


def is_ladder(folder: Path) -> bool:
    return os.path.isfile(folder / LADDER_FILE)  # noqa: PTH113  Unlike Path's, it is False for a locked folder.


def ladders_in(path: Path) -> list[Path]:
    """The ladder at this path, or those directly in this folder."""
    folder = path.parent if path.name == LADDER_FILE else path
    if is_ladder(folder):
        return [folder]
    found = sorted(filter(is_ladder, folder.iterdir())) if folder.is_dir() else []
    if not found:
        raise SetupError(f"{path}: no ladder here. Give a folder with a {LADDER_FILE}, or a folder of such folders.")
    return found


def named_ladders(names: Sequence[str]) -> list[Path]:
    """From a command's arguments, each a path or a bundled id. None means all the bundled ones."""
    folders = []
    for name in names or ["bundled"]:
        bundled = bundled_folder() / name.removeprefix("bundled").lstrip("/")
        folders += ladders_in(bundled if bundled.exists() and not Path(name).exists() else Path(name))
    return folders
