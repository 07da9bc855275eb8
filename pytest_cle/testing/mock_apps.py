"""The apps for an ordinary test, with no server."""

from collections.abc import Sequence
from contextlib import ExitStack
from functools import cached_property
from pathlib import Path

import httpx

from cle_services import World, httpx_options, load_app, mount_for_requests
from cle_services.samples import SAMPLE_TIME, sample_world


class MockApps:
    def __init__(self, names: Sequence[str], sample: bool, folder: Path, closing: ExitStack) -> None:
        database = folder / "apps.db"
        self.world = (
            sample_world(names, database) if sample else World(list(map(load_app, names)), database, SAMPLE_TIME)
        )
        closing.callback(self.world.close)
        self.token = self.world.agent_token
        self.http = closing.enter_context(httpx.Client(**httpx_options(self.world)))
        self._closing = closing

    @cached_property
    def url(self) -> str:
        """Where `requests` finds them. Only asking for this patches that library."""
        return self._closing.enter_context(mount_for_requests(self.world))
