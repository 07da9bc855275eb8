"""The package index that the user has configured for pip or uv."""

import configparser
import os
import sys
import tomllib
from pathlib import Path

_VARIABLES = ("UV_DEFAULT_INDEX", "UV_INDEX_URL", "PIP_INDEX_URL")


def configured_index() -> str | None:
    """None where the tools' own default applies."""
    from_environment = next(filter(None, map(os.environ.get, _VARIABLES)), None)
    settings = Path(os.environ.get("XDG_CONFIG_HOME") or Path.home() / ".config")
    return from_environment or _from_pip(settings) or _from_uv(settings)


def _from_pip(settings: Path) -> str | None:
    files: list[str | Path] = [
        "/etc/xdg/pip/pip.conf",
        "/etc/pip.conf",
        Path.home() / ".pip/pip.conf",
        Path.home() / "Library/Application Support/pip/pip.conf",
        settings / "pip/pip.conf",
        Path(sys.prefix, "pip.conf"),
        os.environ.get("PIP_CONFIG_FILE", ""),
    ]
    parser = configparser.RawConfigParser(strict=False)
    parser.read(files)
    values = (
        parser.get(section, key, fallback=None)
        for section in ("install", "global")
        for key in ("index-url", "index_url")
    )
    return next(filter(None, values), None)


def _from_uv(settings: Path) -> str | None:
    for file in (Path("uv.toml"), settings / "uv/uv.toml", Path("/etc/uv/uv.toml")):
        if file.is_file():
            options = tomllib.loads(file.read_text(encoding="utf-8"))
            defaults = (index["url"] for index in options.get("index", ()) if index.get("default"))
            if url := next(defaults, options.get("index-url")):
                return str(url)
    return None
