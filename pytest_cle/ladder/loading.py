"""Loads a ladder's folder, and refuses one that could not run."""

import re
from pathlib import Path

from pydantic import TypeAdapter

from pytest_cle.errors import SetupError
from pytest_cle.ladder.finding import LADDER_FILE, bundled_folder, is_ladder
from pytest_cle.ladder.format import FORMAT, LadderSpec, LevelSpec
from pytest_cle.ladder.lessons import Variant, rival_group
from pytest_cle.ladder.level_files import check_level, read_rubric
from pytest_cle.ladder.model import Borrowed, Ladder, Level
from pytest_cle.ladder.templates import TemplateProblem, render
from pytest_cle.ladder.yaml_file import YamlFile, read_text

_SPEC = TypeAdapter(LadderSpec)


def load_ladder(folder: Path) -> Ladder:
    folder = folder.resolve()
    require_valid_id(folder)
    file, spec = _read_spec(folder)
    count = _count_levels(folder)
    for number in spec.levels:
        if not 1 <= number <= count:
            raise file.error(("levels", str(number)), f"there is no folder L{number}. Create it, or remove this.")
    for name, lesson in spec.lessons.items():
        for key, number in {"taught": lesson.taught, "revised": lesson.revised or 0}.items():
            if number > count:
                raise file.error(("lessons", name, key), f"the ladder has only {count} levels. Name one of them.")
    rubrics = [YamlFile(folder / f"L{number}" / "rubric.yaml") for number in range(1, count + 1)]
    levels = tuple(_level(spec, number, rubric) for number, rubric in enumerate(rubrics, 1))
    ladder = Ladder(folder.name, folder, spec, levels, {name: _borrow(file, spec, name) for name in spec.borrows})
    variant = Variant(ladder, seed=0, repeat=1)
    for level, rubric in zip(levels, rubrics, strict=True):
        check_level(variant, level, rubric)
    return ladder


def require_valid_id(folder: Path) -> None:
    if not re.fullmatch("[a-z0-9][a-z0-9_-]*", folder.name):
        raise SetupError(f"{folder}: a ladder's folder is its id. Name it with lower-case letters, digits, - and _.")


def _read_spec(folder: Path) -> tuple[YamlFile, LadderSpec]:
    file = YamlFile(folder / LADDER_FILE)
    version = file.data.get("format") if isinstance(file.data, dict) else None
    if isinstance(version, int) and version > FORMAT:
        raise file.error(("format",), f"format {version} is newer than this pytest-cle, which reads {FORMAT}. Upgrade.")
    spec = file.parse(_SPEC)
    values = {name: draw.choices[0] for name, draw in spec.values.items()}
    earlier: list[str] = []
    for name, lesson in spec.lessons.items():
        if lesson.revised is not None and lesson.revised <= lesson.taught:
            raise file.error(("lessons", name, "revised"), f"must be a level after {lesson.taught}, which teaches it.")
        if lesson.differs_from and lesson.differs_from not in earlier:
            raise file.error(("lessons", name, "differs_from"), "must name a lesson that stands above this one.")
        try:
            render(lesson.say, {"value": lesson.choices[0], "values": values})
        except TemplateProblem as problem:
            raise file.error(("lessons", name, "say"), f"{problem} Only value and values are known here.") from None
        earlier.append(name)
    for name, lesson in spec.lessons.items():
        needed = sum(2 if spec.lessons[rival].revised else 1 for rival in rival_group(name, spec.lessons))
        if len(lesson.choices) < needed:
            raise file.error(("lessons", name), f"its revisions and rivals need {needed} different values. Add some.")
    return file, spec


def _count_levels(folder: Path) -> int:
    found = {path.name for path in folder.iterdir() if path.is_dir() and re.fullmatch(r"[Ll]\d+", path.name)}
    for number in range(1, max(len(found), 1) + 1):
        if f"L{number}" not in found:
            raise SetupError(f"{folder}: the folder L{number} is missing. Name the levels L1, L2, ... without gaps.")
    return len(found)


def _level(spec: LadderSpec, number: int, rubric: YamlFile) -> Level:
    folder = rubric.path.parent
    own = spec.levels.get(number, LevelSpec())
    stated = [spec.now, *(spec.levels[earlier].now for earlier in sorted(spec.levels) if earlier <= number)]
    now = next(filter(None, reversed(stated)), None)
    task = read_text(folder / "task.md")
    return Level(number, folder, task, read_rubric(rubric), own.title, own.timeout or spec.timeout, now)


def _borrow(file: YamlFile, spec: LadderSpec, name: str) -> Borrowed:
    key = ("borrows", name)
    if name in spec.lessons:
        raise file.error(key, "the ladder has a lesson of this name. Rename one of them.")
    home, _, lesson = spec.borrows[name].partition(".")
    places = [file.path.parents[1] / home, bundled_folder() / home]
    folder = next(filter(is_ladder, places), None)
    if folder is None or home == file.path.parent.name:
        raise file.error(key, f"there is no other ladder {home} beside this one, or bundled.")
    lender = _read_spec(folder)[1]
    lessons = lender.lessons
    if lesson not in lessons or lessons[lesson].taught != 1 or lessons[lesson].revised:
        raise file.error(key, f"{home} must have a lesson {lesson} that level 1 teaches and no level revises.")
    return Borrowed(home, lesson, lender)
