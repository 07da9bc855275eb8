"""Zip files: each member is read as it would be alone."""

import importlib
from pathlib import Path, PurePosixPath
from zipfile import ZipFile, ZipInfo

from cle_reviewer.inside.failures import Unreadable
from cle_reviewer.inside.readers.child import why
from cle_reviewer.inside.readers.decoding import decode
from cle_reviewer.inside.readers.formats import format_of
from cle_reviewer.inside.readers.model import Document, Line
from cle_reviewer.inside.readers.packages import refuse_bombs

_NAME_IS_UTF8 = 0x800


def read(file: Path, document: Document) -> None:
    refuse_bombs(file)
    with ZipFile(file) as archive:
        members = [(_name(member), member) for member in archive.infolist() if not member.is_dir()]
        for name, member in members:
            document.note("contents", f"{name}, {member.file_size} B")
        for name, member in members:
            # The member's own path is never used: it may point anywhere.
            copy = Path(f"member{PurePosixPath(name).suffix[:10]}")
            try:
                copy.write_bytes(archive.read(member))
                lines = _lines(copy, Document(document.now))
            except (ImportError, MemoryError):
                raise
            except Exception as error:
                document.note(name, f"not read: {why(error)}")
            else:
                document.lines += [line._replace(place=f"{name} {line.place}".strip()) for line in lines]
            copy.unlink(missing_ok=True)


def _name(member: ZipInfo) -> str:
    name = member.filename if member.flag_bits & _NAME_IS_UTF8 else decode(member.orig_filename.encode("cp437"))
    return " ".join(name.split())


def _lines(file: Path, document: Document) -> list[Line]:
    kind = format_of(file)
    if kind == "archives":
        raise Unreadable("it is an archive inside an archive")
    if kind:
        importlib.import_module(f"{__package__}.{kind}").read(file, document)
        return document.lines
    text = decode(file.read_bytes())
    if "\0" in text[:8000]:
        raise Unreadable("it is not a text file")
    return [Line(f"line {number}", line, line) for number, line in enumerate(text.split("\n"), 1) if line.strip()]
