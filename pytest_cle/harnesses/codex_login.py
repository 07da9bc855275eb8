"""Codex on a ChatGPT subscription. Its calls go round the gateway, so its own records give the usage."""

import base64
import fcntl
import json
import math
import os
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from pytest_cle.errors import Fault, SetupError
from pytest_cle.files import make_way, remove, walk
from pytest_cle.harnesses.base import Turn
from pytest_cle.harnesses.programs import json_event, require_way_out
from pytest_cle.harnesses.state_files import has_folder, read_lines
from pytest_cle.sandboxes.base import Mount
from pytest_cle.sandboxes.supervise import after
from pytest_cle.settings import Settings
from pytest_cle.usage import UNKNOWN, Usage, priced

LOGIN_FILE = "auth.json"
RENEWED_BELOW_SECONDS = 6 * 3600
_RENEWAL = [
    {"id": 1, "method": "initialize", "params": {"clientInfo": {"name": "pytest-cle", "version": "1"}}},
    {"method": "initialized"},
    {"id": 2, "method": "account/read", "params": {"refreshToken": True}},
]
# The home is new, since the agent could have put a command in its settings. The reply names the account: drop it.
_RENEWAL_SCRIPT = """
export CODEX_HOME="$HOME"; cd && ln -s "$1" auth.json && shift || exit
{ cat; sleep 300; } | "$@" --disable plugins --disable apps |
    { grep -q '"id":2[,}]'; echo 'Codex was asked to renew its login.'; }
"""


class Login:
    """Each renewal ends the old tokens, so one that was made in a copy, or not saved, would log the user out.

    Saving takes the right to write in the file's folder, which the agent must not have. So the agent's Codex reads the
    file and cannot renew it, and another Codex, with no agent in it, does that beforehand.
    """

    def __init__(self, path: str, program: Path, settings: Settings) -> None:
        self._file, self._program = Path(path).expanduser().resolve(), program
        if not (tokens := self._tokens()):
            raise SetupError(f"--cle-harness-option login: {path} holds no ChatGPT login. Run: codex login")
        require_way_out(settings, "chatgpt.com", "auth.openai.com")
        self.secrets = [str(value) for name, value in tokens.items() if name.endswith("_token")]
        self.config: dict[str, object] = {"model_provider": "openai", "cli_auth_credentials_store": "file"}
        if settings.base_url:
            self.config["openai_base_url"] = settings.base_url
            self.config["chatgpt_base_url"] = settings.base_url.removesuffix("/codex")
        self.env = {"CODEX_REFRESH_TOKEN_URL_OVERRIDE": "not-during-a-turn"}
        self.mounts = [Mount(self._file, str(self._file))]

    @contextmanager
    def lent(self, turn: Turn) -> Iterator[None]:
        self._keep_fresh(turn)
        make_way(turn.state_on_host, LOGIN_FILE).symlink_to(self._file)
        before = _usage_records(turn.state_on_host)
        try:
            yield
        finally:
            remove(turn.state_on_host / LOGIN_FILE)
            for line in _usage_records(turn.state_on_host) - before:
                turn.report_usage(_usage(line))

    def _keep_fresh(self, turn: Turn) -> None:
        turn.stop_clock()
        # Workers share the file, and a refresh token works only once.
        folder = os.open(self._file.parent, os.O_RDONLY)
        try:
            fcntl.flock(folder, fcntl.LOCK_EX)
            if self._seconds_left() < RENEWED_BELOW_SECONDS:
                self._renew(turn)
        finally:
            os.close(folder)
        if self._seconds_left() <= 0:
            raise Fault("provider", f"the login in {self._file} has expired, and was not renewed. Run: codex login")
        turn.start_clock()

    def _renew(self, turn: Turn) -> None:
        argv = ["/bin/sh", "-c", _RENEWAL_SCRIPT, "sh", str(self._file), str(self._program), "app-server"]
        argv += [word for key, value in self.config.items() for word in ("-c", f"{key}={json.dumps(value)}")]
        requests = "".join(json.dumps(message) + "\n" for message in _RENEWAL)
        folder = Mount(self._file.parent, str(self._file.parent), writable=True)
        said: list[str] = []
        overdue = after(300)
        turn.run(argv, stdin=requests, on_line=said.append, until=lambda: bool(said) or overdue(), mounts=[folder])

    def _tokens(self) -> dict[str, object]:
        with suppress(OSError, ValueError):
            if isinstance(tokens := json_event(self._file.read_text()).get("tokens"), dict):
                return tokens
        return {}

    def _seconds_left(self) -> float:
        """A token that does not say is left for the provider to judge."""
        with suppress(LookupError, TypeError, ValueError):
            claims = str(self._tokens()["access_token"]).split(".")[1]
            return float(json.loads(base64.urlsafe_b64decode(f"{claims}==="))["exp"]) - time.time()
        return math.inf


def _usage_records(state: Path) -> set[str]:
    """One for each response, sub-agents and failed turns included. The totals on stdout lack those."""
    names = [name for name, _ in walk(state / "sessions")] if has_folder(state, "sessions") else []
    lines = (line for name in names if name.endswith(".jsonl") for line in read_lines(state, f"sessions/{name}"))
    return {line for line in lines if '"type":"token_usage_record"' in line[:200]}


def _usage(line: str) -> Usage:
    match json_event(line).get("payload"):
        case {"model": str(model), "usage": {"input_tokens": int(sent), "output_tokens": int(output)} as used}:
            read, written = used.get("cached_input_tokens", 0), used.get("cache_write_input_tokens", 0)
            return priced(model, input=sent - read - written, cache_read=read, cache_write=written, output=output)
    return UNKNOWN
