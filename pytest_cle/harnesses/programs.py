"""What the harnesses that drive a command-line program share."""

import json
import re
import shutil
import subprocess
import tempfile
import time
from pathlib import Path
from typing import Any

from pytest_cle.errors import SetupError
from pytest_cle.settings import Settings

LINGER_SECONDS = 5


def required_model(settings: Settings) -> str:
    if not settings.model:
        raise SetupError(f"--cle-harness {settings.harness} needs --cle-model, the name of the model to use.")
    return settings.model


def find_program(name: str, install: str) -> Path:
    found = shutil.which(Path(name).expanduser())
    if found is None:
        raise SetupError(f"{name} is not installed. Run: {install}\nOr name it: --cle-harness-option program=PATH")
    return Path(found).resolve()


def program_version(*argv: str | Path) -> str:
    with tempfile.TemporaryDirectory() as home:
        env = {"HOME": home, "PATH": "/usr/bin:/bin"}
        try:
            done = subprocess.run(
                [*argv, "--version"], env=env, cwd=home, input="", capture_output=True, text=True, timeout=60
            )
        except (OSError, subprocess.TimeoutExpired) as error:
            raise SetupError(f"{argv[-1]} does not start: {error}. Install it again.") from None
    if done.returncode:
        raise SetupError(f"{argv[-1]} does not start. Install it again. It said:\n{done.stderr.strip()[-1000:]}")
    version = re.search(r"\d+\.\d+\S*", done.stdout)
    return version[0] if version else "unknown"


def json_event(line: str) -> dict[str, Any]:
    try:
        event = json.loads(line)
    except (ValueError, RecursionError):
        return {}
    return event if isinstance(event, dict) else {}


class Ending:
    """Ends a program that lingers after its final event."""

    def __init__(self) -> None:
        self._reached: float | None = None

    @property
    def reached(self) -> bool:
        return self._reached is not None

    def reach(self) -> None:
        self._reached = time.monotonic()

    def overdue(self) -> bool:
        return self._reached is not None and time.monotonic() - self._reached > LINGER_SECONDS
