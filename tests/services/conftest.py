"""Fixtures for `test_<app>.py` and `test_<app>_*.py`: an empty world with the app that the file is named after.

The kit's own tests, `test_kit_*.py`, get the app `depot`.
"""

from contextlib import closing

import pytest

from cle_services import World, bundled_app_names, load_app
from cle_services.samples import SAMPLE_TIME
from support import apps_depot
from support.apps_coverage import AppTests


def pytest_pycollect_makemodule(module_path, parent):
    if module_path.stem.removeprefix("test_") in bundled_app_names():
        return AppTests.from_parent(parent, path=module_path)


@pytest.hookimpl(tryfirst=True)
def pytest_runtest_setup(item):
    if module := item.getparent(AppTests):
        module.started.update(item.listchain())


@pytest.fixture
def app(request):
    if request.path.stem.startswith("test_kit_"):
        return apps_depot.app
    stem = f"{request.path.stem}_"
    return load_app(max((name for name in bundled_app_names() if stem.startswith(f"test_{name}_")), key=len))


@pytest.fixture
def world(request, app, tmp_path):
    database = tmp_path / "apps.sqlite"
    with closing(World([app], database, SAMPLE_TIME)) as world:
        yield world
    if module := request.node.getparent(AppTests):
        module.tally(database)
    assert not world.faults, world.faults[0]


@pytest.fixture
def api(world, app):
    """The agent: you@company.example, held to roles and quirks."""
    return world.client(app.name)


@pytest.fixture
def admin(world, app):
    """The author: admin@company.example, with `acting_as`, `at` and `set_quirk`."""
    return world.client(app.name, author=True)


@pytest.fixture
def url(world):
    """The world, served on loopback."""
    from pytest_cle.serving import Server

    with closing(Server(world.asgi)) as server:
        yield f"http://127.0.0.1:{server.port}"
