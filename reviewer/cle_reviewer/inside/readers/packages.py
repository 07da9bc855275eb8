"""Opens zip files, which Office documents also are, unless they are bombs."""

from pathlib import Path
from zipfile import ZipFile

from cle_reviewer.inside.failures import Unreadable

MAX_UNPACKED_BYTES = 256 * 2**20
MAX_MEMBERS = 10_000


def refuse_bombs(file: Path) -> None:
    """The declared sizes can be trusted: `zipfile` reads no further, and fails if the member was longer."""
    with ZipFile(file) as archive:
        members = archive.infolist()
    if (size := sum(member.file_size for member in members)) > MAX_UNPACKED_BYTES:
        raise Unreadable(f"it unpacks to {size // 2**20} MB, and the limit is {MAX_UNPACKED_BYTES // 2**20} MB")
    if len(members) > MAX_MEMBERS:
        raise Unreadable(f"it has {len(members)} members, and the limit is {MAX_MEMBERS}")
