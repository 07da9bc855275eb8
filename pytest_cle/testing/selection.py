"""Reads the selected tests' markers, and puts them in the plan's order, whatever other plugins have done to it."""

from collections.abc import Generator
from pathlib import Path
from typing import Any

import pytest
from _pytest.skipping import evaluate_skip_marks

from pytest_cle.errors import SetupError
from pytest_cle.exam.planning import Choice, plan_steps
from pytest_cle.ladder.finding import is_ladder
from pytest_cle.ladder.model import Ladder, class_name
from pytest_cle.runs.plan import level_key
from pytest_cle.testing.collection import Collection, LadderModule
from pytest_cle.testing.context import STEP, Context, usage_errors


class Selection:
    def __init__(self, context: Context, collection: Collection) -> None:
        self._context, self._collection, self._settings = context, collection, context.settings
        self._collected = False

    def pytest_generate_tests(self, metafunc: pytest.Metafunc) -> None:
        if self._settings.repeats > 1 and metafunc.definition.get_closest_marker("cle_level"):
            metafunc.fixturenames.append("_cle_repeat")
            repeats = range(1, self._settings.repeats + 1)
            metafunc.parametrize("_cle_repeat", repeats, indirect=True, ids=lambda repeat: f"r{repeat}")

    @pytest.hookimpl(wrapper=True)
    def pytest_collection_modifyitems(self, items: list[pytest.Item]) -> Generator[None, None, None]:
        with usage_errors():
            self._prefer_hand_written(items)
            yield
            self._keep_block(items)
        self._collected = True

    @pytest.hookimpl(tryfirst=True)
    def pytest_collection_finish(self, session: pytest.Session) -> None:
        if not self._collected:
            return
        with usage_errors():
            chosen = self._choose(session.items)
        context = self._context
        for step in plan_steps([choice for choice, _ in chosen.values()], self._settings):
            choice, item = chosen[step.key]
            item.stash[STEP], context.items[step.key], context.ladders[step.ladder] = step, item, choice.ladder
        context.all_ladders = list(self._collection.loaded.values())
        session.items[:] = [*(item for item in session.items if STEP not in item.stash), *context.items.values()]

    def _prefer_hand_written(self, items: list[pytest.Item]) -> None:
        by_hand = {item: self._ladder(item) for item in _levels(items) if not item.getparent(LadderModule)}
        for item, ladder in by_hand.items():
            if ladder.spec.drill:
                item.add_marker("cle_drill")
        folders = {ladder.folder for ladder in by_hand.values()}
        if folders:
            replaced = {item for item in _levels(items) if item not in by_hand and self._ladder(item).folder in folders}
            items[:] = [item for item in items if item not in replaced]

    def _keep_block(self, items: list[pytest.Item]) -> None:
        if self._settings.block:
            first, last = self._settings.block
            outside = dict.fromkeys(item for item in _levels(items) if not first <= _number(item, "cle_level") <= last)
            items[:] = [item for item in items if item not in outside]
            self._context.config.hook.pytest_deselected(items=list(outside))

    def _choose(self, items: list[pytest.Item]) -> dict[str, tuple[Choice, pytest.Item]]:
        chosen: dict[str, tuple[Choice, pytest.Item]] = {}
        folders: dict[str, Path] = {}
        for item in _levels(items):
            if evaluate_skip_marks(item):
                continue
            choice = self._choice(item)
            ladder, key = choice.ladder, level_key(choice.ladder.id, choice.level, choice.repeat)
            if folders.setdefault(ladder.id, ladder.folder) != ladder.folder:
                raise SetupError(f"{folders[ladder.id]} and {ladder.folder} have one id. Rename one of the folders.")
            if key in chosen:
                raise SetupError(
                    f"{chosen[key][1].nodeid} and {item.nodeid} are both {ladder.id} L{choice.level}. Select one;"
                    " to run a level again, use --cle-repeats."
                )
            chosen[key] = choice, item
        return chosen

    def _choice(self, item: pytest.Function) -> Choice:
        ladder, level = self._ladder(item), _number(item, "cle_level")
        if level > len(ladder.levels):
            raise SetupError(f"{item.nodeid}: {ladder.id} has only {len(ladder.levels)} levels. Correct cle_level.")
        attempts = _number(item, "cle_attempts") if _marker(item, "cle_attempts") else self._settings.attempts
        if attempts > 1 and self._settings.mode == "direct":
            raise SetupError(f"{item.nodeid}: --cle-mode direct submits each level once. Remove cle_attempts.")
        depends = _marker(item, "cle_depends")
        below = [_level_of_sibling(item, name, level) for name in (depends.args if depends else ())]
        repeat: Any = item.callspec.params.get("_cle_repeat", 1) if hasattr(item, "callspec") else 1
        return Choice(ladder, level, repeat, attempts, below)

    def _ladder(self, item: pytest.Function) -> Ladder:
        if module := item.getparent(LadderModule):
            return self._collection.load(module.folder)
        marker = _marker(item, "cle_ladder")
        name = str(marker.args[0]) if marker and marker.args else None
        if name and is_ladder(item.path.parent / name):
            return self._collection.load(item.path.parent / name)
        beside = filter(is_ladder, sorted(item.path.parent.iterdir()))
        for folder in [*beside, *self._collection.known_folders()]:
            if folder.name == name or (not name and item.cls and class_name(folder.name) == item.cls.__name__):
                return self._collection.load(folder)
        problem = f"there is no ladder {name}" if name else "the name of its class is no ladder's"
        raise SetupError(
            f'{item.nodeid}: {problem}. Mark it with cle_ladder("a bundled id, or a path from this file").'
        )


def _levels(items: list[pytest.Item]) -> list[pytest.Function]:
    return [item for item in items if isinstance(item, pytest.Function) and item.get_closest_marker("cle_level")]


def _marker(item: pytest.Function, name: str) -> pytest.Mark | None:
    """One that a conftest.py has added wins over the one that the test was declared with."""
    declared = {id(mark) for mark in getattr(item.function, "pytestmark", [])}
    added = [mark for mark in item.own_markers if mark.name == name and id(mark) not in declared]
    return added[-1] if added else item.get_closest_marker(name)


def _number(item: pytest.Function, name: str) -> int:
    marker = _marker(item, name)
    values = [*marker.args, *marker.kwargs.values()] if marker else []
    if len(values) != 1 or type(values[0]) is not int or values[0] < 1:
        raise SetupError(f"{item.nodeid}: {name} takes one whole number from 1 up, as in {name}(2).")
    return values[0]


def _level_of_sibling(item: pytest.Function, name: object, own_level: int) -> int:
    sibling = getattr(item.cls or item.module, str(name), None)
    marks = [mark for mark in getattr(sibling, "pytestmark", []) if mark.name == "cle_level"]
    level = next(iter([*marks[0].args, *marks[0].kwargs.values()]), None) if marks else None
    if not isinstance(level, int) or level >= own_level:
        raise SetupError(f"{item.nodeid}: cle_depends names {name!r}. It must name a lower level's test in this class.")
    return level
