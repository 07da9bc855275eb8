"""Folders as zip files, and back."""

import base64
import io
import zipfile
import zlib
from pathlib import PurePosixPath

from cle_services.apps.drive.records import Item, ItemName, app, revision_of
from cle_services.apps.drive.tree import add_revision, new_item, walk
from cle_services.kit import Call, Download, Invalid, Upload

MOST_BYTES, MOST_ENTRIES = 32 * 1024 * 1024, 1000


def _require_modest(sizes: list[int]) -> None:
    if len(sizes) > MOST_ENTRIES or sum(sizes) > MOST_BYTES:
        raise Invalid(f"An archive holds at most {MOST_ENTRIES} entries and {MOST_BYTES} bytes.", fix="Split it.")


@app.operation("GET /items/{item}/zip")
def export_folder(call: Call, item: Item) -> Download:
    """Download a folder as a zip archive of all the files in it that you can see."""
    item.require(call, "viewer", kind="folder")
    files = [(path, below) for path, below in walk(call, item) if below.kind == "file"]
    _require_modest([file.size for _, file in files])
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for path, file in files:
            # A ZipInfo of our own keeps the host's clock out of the archive.
            archive.writestr(zipfile.ZipInfo(path), revision_of(call, file).content, zipfile.ZIP_DEFLATED)
    return Download(
        filename=f"{item.name}.zip", media_type="application/zip", base64=base64.b64encode(buffer.getvalue()).decode()
    )


@app.operation("POST /items/{item}/extract")
def extract_archive(call: Call, item: Item, folder: Item | None = None, name: ItemName | None = None) -> Item:
    """Unzip a stored zip file into a new folder, by default named after it, inside `folder` or at the top."""
    item.require(call, "viewer", kind="file")
    root = new_item(call, folder, name or PurePosixPath(item.name).stem, "folder")
    folders: dict[tuple[str, ...], Item] = {(): root}
    for path, content in _entries(revision_of(call, item).content):
        parts = tuple(path.split("/"))
        for depth in range(1, len(parts)):
            if parts[:depth] not in folders:
                folders[parts[:depth]] = new_item(call, folders[parts[: depth - 1]], parts[depth - 1], "folder")
        if parts[-1]:
            file = new_item(call, folders[parts[:-1]], parts[-1], "file")
            add_revision(
                call, file, Upload(filename=file.name, base64=base64.b64encode(content).decode()).file_fields()
            )
    return root


def _entries(data: bytes) -> list[tuple[str, bytes]]:
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            _require_modest([entry.file_size for entry in archive.infolist()])
            # Other methods unpack without a bound on memory, whatever size the entry claims.
            if {entry.compress_type for entry in archive.infolist()} - {zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED}:
                raise ValueError("only deflate is supported")
            return [(entry.filename, archive.open(entry).read(entry.file_size)) for entry in archive.infolist()]
    except (zipfile.BadZipFile, zlib.error, RuntimeError, ValueError, EOFError, OverflowError) as error:
        raise Invalid(f"The file cannot be unzipped: {error}.", fix="Name a zip file that has no password.") from None
