"""The file that tells a player where the exam is."""

import json
import os
from pathlib import Path

from pytest_cle.errors import SetupError

DEFAULT_TICKET = ".cle/play.json"


def write_ticket(file: Path, url: str, token: str) -> None:
    file.parent.mkdir(parents=True, exist_ok=True)
    unfinished = file.with_name(f".{file.name}.{os.getpid()}")
    unfinished.touch(0o600)
    unfinished.write_text(json.dumps({"url": url, "token": token}) + "\n")
    unfinished.replace(file)


def read_ticket(file: Path) -> tuple[str, str]:
    try:
        ticket = json.loads(file.read_text(encoding="utf-8-sig"))
        return str(ticket["url"]), str(ticket["token"])
    except FileNotFoundError:
        raise SetupError(f"no exam is open: there is no {file}. Begin one with: cle play start -k LADDER") from None
    except (ValueError, KeyError, TypeError):
        raise SetupError(f'{file}: not a ticket. It must hold {{"url": ..., "token": ...}}.') from None
