"""Sample data: each bundled app has a module `sample`, whose `seed(api)` calls the app as its author."""

import importlib
from collections.abc import Sequence
from datetime import UTC, datetime
from pathlib import Path

from cle_services.apps import load_app
from cle_services.world import World

SAMPLE_TIME = datetime(2026, 3, 2, 9, tzinfo=UTC)


def sample_world(names: Sequence[str], database: Path) -> World:
    world = World([load_app(name) for name in names], database, SAMPLE_TIME)
    for name in names:
        importlib.import_module(f"cle_services.apps.{name}.sample").seed(world.client(name, author=True))
    return world
