"""Fetches pinned third-party data into the cache."""

import hashlib
import re
import tempfile
from pathlib import Path
from urllib.parse import urlsplit

from pytest_cle.errors import SetupError
from pytest_cle.ladder.archives import MAX_BYTES, unpack
from pytest_cle.ladder.cache import cache_folder, filled_once
from pytest_cle.ladder.finding import LADDER_FILE
from pytest_cle.ladder.format import Source
from pytest_cle.ladder.index import configured_index
from pytest_cle.ladder.model import Ladder


def source_folders(ladder: Ladder) -> dict[str, Path]:
    folders = {}
    for name, source in ladder.spec.sources.items():
        try:
            folders[name] = _folder(source)
        except SetupError as error:
            raise SetupError(f"{ladder.folder / LADDER_FILE}: sources.{name}: {error}") from None
    return folders


def _folder(source: Source) -> Path:
    file = source.file or Path(urlsplit(source.url or "").path).name or "source"
    sources = cache_folder() / "sources"
    selection = hashlib.sha256(repr((file, source.root, source.members)).encode()).hexdigest()[:12]

    def fill(folder: Path) -> None:
        by_hand = sources / file
        with tempfile.TemporaryDirectory(dir=sources) as downloads:
            archive = by_hand if by_hand.is_file() else _download(source, Path(downloads, file), by_hand)
            with archive.open("rb") as stream:
                found = hashlib.file_digest(stream, "sha256").hexdigest()
            if found != source.sha256:
                raise SetupError(
                    f"{file} has the sha256 {found}, not {source.sha256}. Nothing was unpacked. Check the pin, and the"
                    " place that served the file."
                )
            if source.members:
                unpack(archive, folder, source.root, source.members)
            else:
                (folder / file).hardlink_to(archive)

    return filled_once(sources / f"{source.sha256[:20]}-{selection}", fill)


def _download(source: Source, target: Path, by_hand: Path) -> Path:
    from unearth import PackageFinder

    index = configured_index()
    finder = PackageFinder(index_urls=[index] if index else [], ignore_compatibility=True)
    try:
        url = source.url
        if url is None:
            releases = finder.find_all_packages(source.package or "", allow_yanked=True)
            url = next((release.link.url for release in releases if release.link.filename == source.file), None)
        if url is None:
            raise LookupError(f"the package index is out of reach, or has no such file for {source.package}")
        with finder.session.get_stream(url) as reply, target.open("wb") as file:
            reply.raise_for_status()
            for chunk in reply.iter_bytes():
                file.write(chunk)
                if file.tell() > MAX_BYTES:
                    raise ValueError("it is larger than 4 GB")
    except Exception as error:
        cause = re.sub(r"//[^/@\s]+@", "//", str(error).partition("\n")[0])
        raise SetupError(
            f"cannot download {target.name}: {cause}. Check the network, or save the file as {by_hand}."
        ) from None
    finally:
        finder.session.close()  # type: ignore[attr-defined]
    return target
