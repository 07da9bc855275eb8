"""Switches the exam on, for a run that names a harness."""

import os
import secrets
from datetime import datetime
from pathlib import Path
from typing import Any

import pytest

from pytest_cle.options import OPTIONS
from pytest_cle.runs.folder import RunFolder
from pytest_cle.settings import Settings, parse_settings
from pytest_cle.testing import fixtures
from pytest_cle.testing.collection import Collection
from pytest_cle.testing.context import CONTEXT, Context, usage_errors
from pytest_cle.testing.controller import Controller
from pytest_cle.testing.distribution import RUN_FOLDER_KEY, Distribution
from pytest_cle.testing.running import Running
from pytest_cle.testing.selection import Selection

_PATHS = ("state_from", "mount", "out", "baseline")


def activate(config: pytest.Config) -> None:
    if config.getoption("stepwise", False):
        raise pytest.UsageError(
            "--stepwise would skip levels that never ran, since the exam has its own order. Use --lf."
        )
    with usage_errors():
        settings = _settings(config)
    worker = getattr(config, "workerinput", None)
    path = Path(worker[RUN_FOLDER_KEY]) if worker else settings.out or _new_run_path(config)
    context = config.stash[CONTEXT] = Context(config, settings, RunFolder(path))
    collection = Collection(config)
    plugins: dict[str, object] = {
        "collection": collection,
        "selection": Selection(context, collection),
        "fixtures": fixtures,
        "running": Running(context),
    }
    if not worker:
        plugins |= {"controller": Controller(context), "distribution": Distribution(context)}
    for name, plugin in plugins.items():
        config.pluginmanager.register(plugin, f"cle-{name}")


def _settings(config: pytest.Config) -> Settings:
    """The command line wins over the ini file, and adds to its lists."""
    given: dict[str, Any] = {"harness": config.getoption("cle_harness")}
    for option in OPTIONS:
        from_ini, from_line = config.getini(option.key), config.getoption(option.key)
        if option.name == "command" and given["harness"] != "command":
            from_ini = ""  # The project's own agent must not stand in the way of the controls.
        if option.name in _PATHS:
            from_ini = _absolute(from_ini, config.inipath.parent if config.inipath else config.rootpath)
            from_line = _absolute(from_line, config.invocation_params.dir)
        value = [*from_ini, *(from_line or [])] if option.kind == "list" else from_line or from_ini
        if value not in ("", []):
            given[option.name] = value
    return parse_settings(given)


def _absolute(paths: str | list[str] | None, base: Path) -> Any:
    if isinstance(paths, list):
        return [_absolute(path, base) for path in paths]
    return paths and os.path.normpath(base / Path(paths).expanduser())


def _new_run_path(config: pytest.Config) -> Path:
    return config.invocation_params.dir / ".cle/runs" / f"{datetime.now():%Y%m%d-%H%M%S}-{secrets.token_hex(2)}"
