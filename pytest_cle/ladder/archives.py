"""Unpacks chosen members of an archive, and nothing that could reach outside the folder."""

import shutil
import stat
import tarfile
import zipfile
from collections.abc import Callable, Iterator
from fnmatch import fnmatchcase
from functools import partial
from pathlib import Path, PurePosixPath
from typing import IO

from pytest_cle.errors import SetupError

MAX_BYTES = 4 * 2**30
MAX_FILES = 200_000


def unpack(archive: Path, folder: Path, root: str, members: list[str]) -> None:
    unmatched = set(members)
    files = size = 0
    for name, length, open_member in _regular_files(archive):
        path = PurePosixPath(name)
        if path.is_absolute() or ".." in path.parts:
            raise SetupError(f"{archive.name} holds {name}, which points outside it. Pin another file.")
        if not path.is_relative_to(root):
            continue
        path = path.relative_to(root)
        matched = {member for member in members if path.is_relative_to(member) or fnmatchcase(str(path), member)}
        if not matched:
            continue
        unmatched -= matched
        files, size = files + 1, size + length
        if files > MAX_FILES or size > MAX_BYTES:
            raise SetupError(f"the members of {archive.name} exceed 4 GB or {MAX_FILES:,} files. Name fewer.")
        (folder / path).parent.mkdir(parents=True, exist_ok=True)
        stream = open_member()
        assert stream is not None
        with stream, (folder / path).open("wb") as file:
            shutil.copyfileobj(stream, file)
    if unmatched:
        raise SetupError(f"{archive.name} has no {', '.join(sorted(unmatched))} in /{root}. Mend root or members.")


def _regular_files(archive: Path) -> Iterator[tuple[str, int, Callable[[], IO[bytes] | None]]]:
    if tarfile.is_tarfile(archive):
        with tarfile.open(archive) as tar:
            for member in tar:
                if member.isfile():
                    yield member.name, member.size, partial(tar.extractfile, member)
    elif zipfile.is_zipfile(archive):
        with zipfile.ZipFile(archive) as zipped:
            for entry in zipped.infolist():
                if not entry.is_dir() and not stat.S_ISLNK(entry.external_attr >> 16):
                    yield entry.filename, entry.file_size, partial(zipped.open, entry)
    else:
        raise SetupError(f"{archive.name} is not a zip, wheel or tar. Remove members to use the file as it is.")
