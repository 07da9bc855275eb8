"""Collects each ladder as a class with one test for each level."""

import os
import re
from collections.abc import Callable, Generator
from pathlib import Path
from types import ModuleType
from typing import Any

import pytest
from _pytest.runner import pytest_make_collect_report as plain_collect_report

from pytest_cle.errors import SetupError
from pytest_cle.ladder.finding import LADDER_FILE, bundled_folder, is_ladder, ladders_in
from pytest_cle.ladder.loading import load_ladder
from pytest_cle.ladder.model import Ladder, Level, class_name
from pytest_cle.ladder.yaml_file import suggestion
from pytest_cle.testing.context import CONTEXT, usage_errors
from pytest_cle.testing.fixtures import climb

BUNDLED = "bundled"
_BUNDLED_ID = re.compile(rf"(?:\.\./)*({BUNDLED}(?:/([^/:]+))?)/?(::.*)?")


class LadderModule(pytest.Module):
    def __init__(self, *, folder: Path, load: Callable[[Path], Ladder], **arguments: Any) -> None:
        super().__init__(**arguments)
        self.folder, self._load = folder, load

    def _getobj(self) -> ModuleType:
        try:
            ladder = self._load(self.folder)
        except SetupError as error:
            raise self.CollectError(str(error)) from None
        attempts = self.config.stash[CONTEXT].settings.attempts
        tests = {f"test_L{level.number}": _test(level, attempts) for level in ladder.levels}
        marks = [pytest.mark.cle_ladder(ladder.id), *([pytest.mark.cle_drill] if ladder.spec.drill else [])]
        name = class_name(ladder.id)
        module = ModuleType(ladder.id)
        # With __test__, the project's own python_classes and python_functions cannot hide a ladder.
        setattr(module, name, type(name, (), {**tests, "pytestmark": marks, "__test__": True}))
        return module


def _test(level: Level, attempts: int) -> Any:
    def test(self, cle_level, cle_workspace, cle_apps, cle_session, cle_reviewer):  # type: ignore[no-untyped-def]
        climb(cle_level, cle_session, cle_reviewer)

    test.__dict__["__test__"] = True
    test.__name__, test.__doc__ = f"test_L{level.number}", level.title
    pytest.mark.cle_level(level.number)(test)
    pytest.mark.cle_attempts(attempts)(test)
    return pytest.mark.cle_depends(f"test_L{level.number - 1}")(test) if level.number > 1 else test


class LevelFunction(pytest.Function):
    def reportinfo(self) -> tuple[Path, int, str]:
        """Points at the ladder, not at the code that generated the test."""
        return self.config.rootpath / self.nodeid.partition("::")[0], 0, self.getmodpath()


class Collection:
    def __init__(self, config: pytest.Config) -> None:
        self.loaded: dict[Path, Ladder] = {}
        self._config = config
        self._bundled_ids: list[str] = []
        self._wanted_bundled: dict[Path, None] = {}
        if config.args_source is not pytest.Config.ArgsSource.ARGS:
            with usage_errors():
                config.args = [BUNDLED if entry == BUNDLED else self._ini_path(entry) for entry in self._ini_entries()]
            config.args = [entry for entry in config.args if not self._takes_as_bundled(entry, even_if_a_path=True)]
        else:
            config.args = [entry for entry in config.args if not self._takes_as_bundled(entry, even_if_a_path=False)]

    def load(self, folder: Path) -> Ladder:
        folder = folder.resolve()
        if folder not in self.loaded:
            self.loaded[folder] = load_ladder(folder)
        return self.loaded[folder]

    def known_folders(self) -> list[Path]:
        """Where a hand-written class may find its ladder by name; the user's own come first."""
        own = [Path(self._ini_path(entry)) for entry in self._ini_entries() if entry != BUNDLED]
        return [*self.loaded, *(folder for path in [*own, bundled_folder()] for folder in ladders_in(path))]

    def pytest_ignore_collect(self, collection_path: Path) -> bool | None:
        ignored = [Path(path).absolute() for path in self._config.getoption("ignore") or ()]
        named_like_litter = collection_path.name in self._config.getini("norecursedirs")
        if named_like_litter and is_ladder(collection_path) and collection_path not in ignored:
            return False  # Even one called build or dist.
        return True if collection_path.name != LADDER_FILE and is_ladder(collection_path.parent) else None

    def pytest_collect_file(self, file_path: Path, parent: pytest.Collector) -> LadderModule | None:
        if file_path.name != LADDER_FILE:
            return None
        # Outside the rootdir pytest would cut the id down to the file's name, which every ladder shares.
        nodeid = os.path.relpath(file_path, self._config.rootpath)
        return LadderModule.from_parent(parent, path=file_path, nodeid=nodeid, folder=file_path.parent, load=self.load)

    @pytest.hookimpl(wrapper=True)
    def pytest_make_collect_report(
        self, collector: pytest.Collector
    ) -> Generator[None, pytest.CollectReport, pytest.CollectReport]:
        report = yield
        if isinstance(collector, pytest.Session) and report.passed:
            report.result += [self._bundled_module(collector, folder) for folder in self._wanted_bundled]
        return report

    @pytest.hookimpl(tryfirst=True, specname="pytest_make_collect_report")
    def pytest_make_collect_report_of_bundled(self, collector: pytest.Collector) -> pytest.CollectReport | None:
        # --lf would pass over a bundled ladder, because its id names no file.
        return plain_collect_report(collector) if _is_bundled(collector) else None

    @pytest.hookimpl(wrapper=True)
    def pytest_pycollect_makeitem(self, collector: pytest.Collector) -> Generator[None, Any, Any]:
        made = yield
        if isinstance(made, list) and collector.getparent(LadderModule):
            for function in made:
                function.__class__ = LevelFunction
        return made

    @pytest.hookimpl(wrapper=True, tryfirst=True)
    def pytest_collection_modifyitems(self, items: list[pytest.Item]) -> Generator[None, None, None]:
        def asked_for(item: pytest.Item, wanted: str) -> bool:
            return item.nodeid == wanted or item.nodeid.startswith((f"{wanted}/", f"{wanted}::", f"{wanted}["))

        for wanted in self._bundled_ids:
            if "::" in wanted and not any(asked_for(item, wanted) for item in items):
                raise pytest.UsageError(f"not found: {wanted}. List the ids with --collect-only -q.")
        items[:] = [
            item
            for item in items
            if not _is_bundled(item.getparent(LadderModule)) or any(asked_for(item, id) for id in self._bundled_ids)
        ]
        return (yield)

    def _bundled_module(self, session: pytest.Session, folder: Path) -> LadderModule:
        """It stands where the user's conftest.py applies, and has a name and id that leave out the install path."""
        here, root = self._config.invocation_params.dir, self._config.rootpath
        path = here if here.is_relative_to(root) else root
        self._config.pluginmanager._loadconftestmodules(
            path,
            self._config.getoption("importmode"),
            root,
            consider_namespace_packages=self._config.getini("consider_namespace_packages"),
        )
        nodeid = f"{BUNDLED}/{folder.name}"
        module = LadderModule.from_parent(session, path=path, nodeid=nodeid, folder=folder, load=self.load)
        del module.keywords._markers[module.name]  # type: ignore[attr-defined]
        module.name = folder.name
        return module

    def _takes_as_bundled(self, argument: str, even_if_a_path: bool) -> bool:
        match = _BUNDLED_ID.fullmatch(argument)
        if not match or (not even_if_a_path and Path(argument.partition("::")[0]).exists()):
            return False
        folders = {folder.name: folder for folder in ladders_in(bundled_folder())}
        if match[2] and match[2] not in folders:
            raise pytest.UsageError(f"there is no bundled ladder {match[2]}. {suggestion(match[2], folders)}")
        self._wanted_bundled |= dict.fromkeys([folders[match[2]]] if match[2] else folders.values())
        self._bundled_ids.append(match[1] + (match[3] or ""))
        return True

    def _ini_entries(self) -> list[str]:
        return self._config.getini("cle_ladders") or [BUNDLED]

    def _ini_path(self, entry: str) -> str:
        path = self._config.rootpath / Path(entry).expanduser()
        if not path.exists() and not _BUNDLED_ID.fullmatch(entry):
            raise SetupError(f"cle_ladders: {path} does not exist. Give paths from the rootdir, or the word {BUNDLED}.")
        return str(path) if path.exists() else entry


def _is_bundled(node: pytest.Collector | None) -> bool:
    return isinstance(node, LadderModule) and isinstance(node.parent, pytest.Session) and node.path.name != LADDER_FILE
