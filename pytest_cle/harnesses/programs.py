"""What the harnesses that drive a command-line program share."""

import json
import re
import shutil
import subprocess
import tempfile
import time
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, Literal, NamedTuple
from urllib.parse import urlsplit

from pytest_cle.errors import Fault, SetupError
from pytest_cle.harnesses.base import Turn
from pytest_cle.sandboxes.supervise import Finished
from pytest_cle.settings import Settings
from pytest_cle.usage import UNKNOWN

LINGER_SECONDS = 5


class Api(NamedTuple):
    name: str
    provider: Literal["openai", "anthropic"]
    path: str
    """What that provider's SDK expects at the end of a base URL."""


_APIS = [Api("chat", "openai", "/v1"), Api("responses", "openai", "/v1"), Api("messages", "anthropic", "")]


def required_model(settings: Settings) -> str:
    if not settings.model:
        raise SetupError(f"--cle-harness {settings.harness} needs --cle-model, the name of the model to use.")
    return settings.model


def chosen_api(option: str, model: str) -> Api:
    usual = "messages" if model.startswith("claude-") else "responses" if model.startswith("gpt-") else "chat"
    apis = {api.name: api for api in _APIS}
    if (option or usual) not in apis:
        raise SetupError(f"--cle-harness-option api takes one of {', '.join(apis)}, not {option!r}.")
    return apis[option or usual]


def require_way_out(settings: Settings, *public_hosts: str) -> None:
    """With a subscription login, the program calls its provider itself."""
    needed = [(host, 443) for host in public_hosts]
    if settings.base_url:
        url = urlsplit(settings.base_url)
        needed = [(url.hostname or "", url.port or (443 if url.scheme == "https" else 80))]
    missing = [f"--cle-allow-host {host}:{port}" for host, port in needed if (host, port) not in settings.allow_host]
    if missing and settings.network != "open" and settings.sandbox != "local":
        raise SetupError(f"with a subscription login, {settings.harness} needs a way out. Add: {' '.join(missing)}")


def find_program(name: str, install: str) -> Path:
    found = shutil.which(Path(name).expanduser())
    if found is None:
        raise SetupError(f"{name} is not installed. Run: {install}\nOr name it: --cle-harness-option program=PATH")
    return Path(found).resolve()


def output_of(*argv: str | Path) -> str:
    """Asks a program something before the run, with none of the user's settings."""
    with tempfile.TemporaryDirectory() as home:
        env = {"HOME": home, "PATH": "/usr/bin:/bin"}
        try:
            done = subprocess.run(argv, env=env, cwd=home, input="", capture_output=True, text=True, timeout=120)
        except (OSError, subprocess.TimeoutExpired) as error:
            raise SetupError(f"{argv[0]} does not start: {error}. Install it again.") from None
    if done.returncode:
        raise SetupError(f"{argv[0]} does not start. Install it again. It said:\n{done.stderr.strip()[-1000:]}")
    return done.stdout


def program_version(*argv: str | Path) -> str:
    version = re.search(r"\d+\.\d+\S*", output_of(*argv, "--version"))
    return version[0] if version else "unknown"


def with_home_links(links: Mapping[str, str], argv: Sequence[str]) -> list[str]:
    """Each turn has a new home. Without a link, what a model writes to the usual ~/.name would be lost."""
    script = 'while [ "$1" != -- ]; do mkdir -p "$2"; ln -s "$2" "$HOME/$1"; shift 2; done; shift; exec "$@"'
    return ["/bin/sh", "-c", script, "sh", *(word for link in links.items() for word in link), "--", *argv]


def crash(title: str, done: Finished) -> Fault:
    said = done.stderr.strip()[-2000:]
    return Fault("harness", f"{title} exited with status {done.returncode} before it finished its turn.\n{said}")


def cut_short(turn: Turn, answered: bool) -> None:
    """For a turn that ran out of time with no gateway to watch the provider."""
    turn.report_usage(UNKNOWN)
    if not answered:
        raise Fault("provider", "the turn's time ran out before the provider had answered once.")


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

    def postpone(self) -> None:
        if self.reached:
            self.reach()

    def withdraw(self) -> None:
        self._reached = None

    def overdue(self) -> bool:
        return self._reached is not None and time.monotonic() - self._reached > LINGER_SECONDS
