"""Copies that can be edited, although sources, inputs and the ladder itself may be read-only."""

import shutil
from collections.abc import Iterable
from pathlib import Path


def copy_files(files: Iterable[Path], folder: Path) -> Path:
    folder.mkdir(parents=True, exist_ok=True)
    for file in files:
        if file.is_file():
            shutil.copyfile(file, folder / file.name)
    return folder
