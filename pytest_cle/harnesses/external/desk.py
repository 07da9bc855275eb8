"""What a player can do. Each public method is a route of the HTTP API and a tool over MCP."""

import base64 as encoding
import stat
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path, PurePosixPath
from typing import Any

import httpx

from pytest_cle.files import make_way, walk
from pytest_cle.harnesses.base import Turn
from pytest_cle.sandboxes.supervise import after

MAX_FILE_BYTES = 32 * 2**20
POLL_SECONDS = 30


class Refusal(Exception):
    """The player's mistake, with how to mend it."""


class Desk:
    ACTIONS = ("get_task", "list_files", "read_file", "write_file", "run_command", "call_app", "submit", "leave")

    def __init__(self) -> None:
        self.changed = threading.Condition()
        self.turn: Turn | None = None
        self.taken = self.over = self.left = False

    def get_task(self) -> dict[str, Any]:
        """The current message: a task, feedback or a verdict. If the status is `waiting`, ask again."""
        return self._next_message(only_of=None)

    def _next_message(self, only_of: str | None) -> dict[str, Any]:
        with self.changed:
            self.changed.wait_for(lambda: self.turn or self.over, None if only_of else POLL_SECONDS)
            if self.turn is None:
                return {"status": "finished" if self.over else "waiting"}
            if only_of not in (None, self.turn.conversation):
                # The next one may be for a fresh player, and its clock must not start yet.
                return {"status": "conversation over"}
            self.taken = True
            self.turn.start_clock()
            return {"status": "open", "conversation": self.turn.conversation, "message": self.turn.message}

    def list_files(self) -> list[dict[str, Any]]:
        """The files in the workspace, with their sizes."""
        with self._acting("list_files") as turn:
            files = ((name, status) for name, status in walk(turn.workspace_on_host) if stat.S_ISREG(status.st_mode))
            return [{"path": name, "size": status.st_size} for name, status in files]

    def read_file(self, path: str) -> dict[str, Any]:
        """A file of the workspace, as `text` if it is UTF-8 and otherwise as `base64`."""
        with self._acting(f"read_file {path}") as turn:
            file = turn.workspace_on_host.resolve() / _relative(path)
            if file.resolve() != file or not file.is_file():
                raise Refusal(f"the workspace has no regular file {path}. See list_files.")
            if file.stat().st_size > MAX_FILE_BYTES:
                raise Refusal(f"{path} is larger than 32 MB. Work on it with run_command.")
            content = file.read_bytes()
        try:
            return {"text": content.decode()}
        except UnicodeDecodeError:
            return {"base64": encoding.b64encode(content).decode()}

    def write_file(self, path: str, text: str | None = None, base64: str | None = None) -> dict[str, Any]:
        """Create or replace a file of the workspace, from `text` or from `base64`."""
        if (text is None) == (base64 is None):
            raise Refusal("give either text or base64.")
        content = encoding.b64decode(base64, validate=True) if base64 is not None else (text or "").encode()
        with self._acting(f"write_file {path}") as turn:
            if (turn.workspace_on_host / _relative(path)).is_dir():
                raise Refusal(f"{path} is a folder. Name a file.")
            return {"size": make_way(turn.workspace_on_host, _relative(path)).write_bytes(content)}

    def run_command(self, command: str, seconds: float = 300) -> dict[str, Any]:
        """Run a bash command in the workspace, with the ladder's tools. $CLE_STATE_DIR is a folder that lasts."""
        with self._acting(f"run_command {command}") as turn:
            env = {"CLE_STATE_DIR": turn.state}
            done = turn.run(["bash", "-c", 'eval "$(cat)"'], env=env, stdin=command, until=after(seconds))
            return {"status": done.returncode, "stdout": done.stdout, "stderr": done.stderr}

    def call_app(self, method: str, path: str, body: dict[str, Any] | None = None) -> dict[str, Any]:
        """Call the apps' REST API. `GET /` says how to find operations."""
        with self._acting(f"call_app {method} {path}") as turn:
            if "apps" not in turn.mcp_servers:
                raise Refusal("this ladder has no apps.")
            apps = turn.mcp_servers["apps"]
            headers = {"Authorization": f"Bearer {apps.token}"}
            try:
                reply = httpx.request(
                    method, f"{apps.url}/{path.lstrip('/')}", json=body, headers=headers, trust_env=False
                )
            except (httpx.InvalidURL, httpx.HTTPError) as error:
                raise Refusal(f"{method} {path} is no valid request: {error}") from None
            return {"status": reply.status_code, "body": reply.json() if reply.content else None}

    def submit(self) -> dict[str, Any]:
        """End the turn, which hands in the work. The reply is the conversation's next message, with any verdict."""
        with self._acting("submit") as turn:
            self.turn = None
            self.changed.notify_all()
        return self._next_message(only_of=turn.conversation)

    def leave(self) -> dict[str, Any]:
        """Give up the run. The levels that have no verdict stay unknown."""
        with self.changed:
            self.left = True
            self.changed.notify_all()
        return {"status": "finished"}

    @contextmanager
    def _acting(self, action: str) -> Iterator[Turn]:
        with self.changed:
            # Work that was meant for a turn that has timed out must not land in the next one.
            if self.turn is None or not self.taken:
                raise Refusal("there is a new message, or none yet. Read it first, with get_task (cle play task).")
            self.turn.log(f"> {action}")
            self.turn.report_action(action)
            yield self.turn


def _relative(path: str) -> Path:
    given = PurePosixPath(path)
    if given.is_absolute() or ".." in given.parts or not given.parts:
        raise Refusal(f"{path} is not a path inside the workspace. Give a relative one, without `..`.")
    return Path(given)
