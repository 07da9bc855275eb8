"""Which reader a file needs."""

from pathlib import Path

from cle_reviewer.inside.failures import Unreadable

MAX_FILE_BYTES = 64 * 2**20
# Each key is a module of this package, with `read(file, document)`.
SUFFIXES = {
    "workbooks": (".xlsx", ".xlsm", ".xltx"),
    "word": (".docx",),
    "slides": (".pptx", ".pptm"),
    "pdf": (".pdf",),
    "notebooks": (".ipynb",),
    "databases": (".sqlite", ".sqlite3"),
    "archives": (".zip",),
    "images": (".png", ".jpg", ".jpeg", ".gif", ".webp", ".bmp", ".tif", ".tiff"),
}
_SIGNATURES = {b"%PDF-": "pdf", b"SQLite format 3\0": "databases", b"PK\3\4": "archives"}
_OLD_OFFICE = b"\xd0\xcf\x11\xe0"


def format_of(file: Path) -> str | None:
    """None is plain text."""
    if file.stat().st_size > MAX_FILE_BYTES:
        raise Unreadable(f"it is larger than {MAX_FILE_BYTES // 2**20} MB")
    with file.open("rb") as stream:
        head = stream.read(16)
    if head.startswith(_OLD_OFFICE):
        raise Unreadable("it has a password, or an Office format from before 2007; xlsx, docx and pptx can be read")
    by_name = (name for name, suffixes in SUFFIXES.items() if file.suffix.lower() in suffixes)
    by_content = (name for signature, name in _SIGNATURES.items() if head.startswith(signature))
    return next(by_name, None) or next(by_content, None)


def table_format_of(file: Path) -> str:
    return format_of(file) or ("records" if file.suffix.lower() in (".json", ".jsonl", ".ndjson") else "delimited")
