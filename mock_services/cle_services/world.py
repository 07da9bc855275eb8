"""Some apps with their data, clock and tokens."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from datetime import datetime
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from cle_services.kit.app import App
from cle_services.kit.database import Database
from cle_services.kit.dates import time_text
from cle_services.serving.authoring import AGENT, DEFAULT_AUTHOR, Tokens
from cle_services.serving.client import Client
from cle_services.serving.dispatcher import CLOCK, Caller, Dispatcher, Reply
from cle_services.serving.front_door import FrontDoor, as_http

if TYPE_CHECKING:
    from starlette.types import ASGIApp


class World:
    def __init__(self, apps: Sequence[App], database: Path, now: datetime) -> None:
        """Create the database, or carry on with an existing one. That keeps its own clock, whatever `now` is."""
        by_name = {app.name: app for app in apps}
        if len(by_name) < len(apps):
            raise ValueError(f"Two apps have the same name: {', '.join(app.name for app in apps)}.")
        start = time_text(now)
        schema = [statement for app in apps for resource in app.resources.values() for statement in resource.schema]
        self._database = Database(database, schema)
        if self._database.recall(CLOCK) is None:
            self._database.remember(CLOCK, start)
        self._dispatcher = Dispatcher(by_name, self._database)
        self._door = FrontDoor(self._dispatcher, Tokens())
        self.agent_token = self._door.tokens.agent
        self.author_token = self._door.tokens.author
        self.faults = self._dispatcher.faults

    @cached_property
    def asgi(self) -> ASGIApp:
        from cle_services.serving.rest import build_asgi

        return build_asgi(self._door)

    def respond(
        self, method: str, target: str, headers: Mapping[str, str], body: bytes
    ) -> tuple[int, dict[str, str], bytes]:
        """Answer one REST request with no server. `target` is its path and query."""
        caller = self._door.admit(method, target, headers, "rest")
        return as_http(caller if isinstance(caller, Reply) else self._door.answer(caller, method, target, body))

    def client(self, app: str, *, author: bool = False) -> Client:
        """Call one app's operations as methods, with no server: as the agent, or as the ladder's author."""
        caller = Caller(DEFAULT_AUTHOR if author else AGENT, author, "rest", {})
        return Client(self._dispatcher, self._dispatcher.apps[app], caller)

    def set_time(self, now: datetime) -> None:
        with self._database.transaction():
            self._database.remember(CLOCK, time_text(now))

    def snapshot(self, path: Path) -> None:
        """Write a consistent copy of the database as one self-contained file."""
        self._database.copy_to(path)

    def close(self) -> None:
        self._database.close()
