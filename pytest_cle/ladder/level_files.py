"""Checks that a level's task, rubric, inputs and scripts fit together. It reads the scripts but runs none."""

import ast
import re
from pathlib import Path
from typing import Annotated

from pydantic import Field, TypeAdapter

from cle_reviewer.rubric import Item
from pytest_cle.errors import SetupError
from pytest_cle.ladder.lessons import Variant
from pytest_cle.ladder.model import Level, content_files
from pytest_cle.ladder.templates import TemplateProblem
from pytest_cle.ladder.yaml_file import YamlFile, read_text, suggestion

TEMPLATE_SUFFIX = ".j2"
_RUBRIC = TypeAdapter(dict[Annotated[str, Field(min_length=1)], Annotated[list[Item], Field(min_length=1)]])
_NAMED_INPUT = re.compile(r"(?<![\w/.-])inputs/([A-Za-z0-9_./-]+\.[A-Za-z0-9]+)")


def read_rubric(file: YamlFile) -> dict[str, list[Item]]:
    rubric = file.parse(_RUBRIC)
    if all(item.guard for items in rubric.values() for item in items):
        raise file.error((), "doing nothing would pass. Add an item that is not a guard.")
    return rubric


def check_level(variant: Variant, level: Level, rubric: YamlFile) -> None:
    _check_task(variant, level)
    for template in (level.folder / "inputs").rglob(f"*{TEMPLATE_SUFFIX}"):
        _render_file(variant, level, template)
    for script, function in {"prepare.py": "prepare", "solution.py": "solve"}.items():
        if level.has(script) and not _may_define(_defined_names(level.script(script)), function):
            raise SetupError(f"{level.script(script)}:1: {function} is missing. Add `def {function}(work):`.")
    checks = _defined_names(level.script("checks.py")) if any(item.check for item in level.items) else set()
    seen: set[str] = set()
    for category, items in level.rubric.items():
        for index, item in enumerate(items):
            if problem := _item_problem(variant, level, item, seen, checks):
                raise rubric.error((category, index, problem[0]), problem[1])
            seen.add(item.id)


def _item_problem(
    variant: Variant, level: Level, item: Item, seen: set[str], checks: set[str]
) -> tuple[str, str] | None:
    if item.id in seen:
        return "id", f"another item is called {item.id}. Rename one."
    if item.check is None and variant.ladder.spec.drill:
        return "check", "a drill has no judged items. Add a check."
    if item.check is None and item.args:
        return "args", "only an item with a check takes args."
    if item.check is not None and not _may_define(checks, item.check):
        return "check", f"checks.py defines no {item.check}. {suggestion(item.check, checks) or 'Add it.'}"
    taught = variant.lessons(level.number)
    for lesson in item.needs:
        if lesson not in taught:
            hint = suggestion(lesson, taught) or "See lessons in ladder.yaml."
            return "needs", f"no lesson {lesson} has been taught by level {level.number}. {hint}"
    for key, template in {"text": item.text, "reference": item.reference or ""}.items():
        try:
            variant.render(template, level.number)
        except TemplateProblem as problem:
            return key, str(problem)
    return None


def _check_task(variant: Variant, level: Level) -> None:
    file = level.folder / "task.md"
    task = _render_file(variant, level, file)
    if not task.strip():
        raise SetupError(f"{file}:1: the task is empty. Write the message to the agent here.")
    named = list(_NAMED_INPUT.finditer(task))
    suppliers = [level] if variant.ladder.spec.drill else variant.ladder.levels[: level.number]
    if not named or any(supplier.has("prepare.py") for supplier in suppliers):
        return
    supplied = {
        str(path.relative_to(supplier.folder / "inputs")).removesuffix(TEMPLATE_SUFFIX)
        for supplier in suppliers
        for path in content_files(supplier.folder / "inputs")
    }
    for match in named:
        if match[1] not in supplied:
            line = task.count("\n", 0, match.start()) + 1
            hint = suggestion(match[1], supplied) or f"Add it to {level.folder.name}/inputs/."
            raise SetupError(f"{file}:{line}: the task names {match[0]}, which no level supplies. {hint}")


def _render_file(variant: Variant, level: Level, file: Path) -> str:
    try:
        return variant.render(read_text(file), level.number)
    except TemplateProblem as problem:
        raise SetupError(f"{file}:{problem.line}: {problem}") from None


def _may_define(names: set[str], function: str) -> bool:
    return function in names or "*" in names


def _defined_names(script: Path) -> set[str]:
    try:
        tree = ast.parse(read_text(script))
    except (SyntaxError, ValueError) as error:
        line, problem = getattr(error, "lineno", 1), getattr(error, "msg", error)
        raise SetupError(f"{script}:{line}: not valid Python: {problem}") from None
    names = set()
    pending: list[ast.AST] = [tree]
    while pending:
        node = pending.pop()
        if isinstance(node, ast.FunctionDef | ast.ClassDef):
            names.add(node.name)
        elif isinstance(node, ast.alias):
            names.add(node.asname or node.name)
        elif isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store):
            names.add(node.id)
        else:
            pending.extend(ast.iter_child_nodes(node))
    return names
