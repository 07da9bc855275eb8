"""Hands in variations of the reference's work, and says which checks each one fails."""

from collections.abc import Iterator, Mapping
from contextlib import closing, contextmanager
from dataclasses import replace
from typing import Any

from pytest_cle.exam.hall import Hall
from pytest_cle.exam.scripts import Scripts
from pytest_cle.exam.workbench import Workbench
from pytest_cle.files import remove
from pytest_cle.ladder.lessons import Variant
from pytest_cle.ladder.model import Level
from pytest_cle.runs.checkpoints import Tree

Unmet = dict[str, str]
"""The evidence for each unmet item, by id."""


class Trial:
    """A level that has just been unlocked, on top of the reference's work at the levels below."""

    def __init__(self, hall: Hall, bench: Workbench, level: Level) -> None:
        self.level, self.variant = level, bench.variant
        self._hall, self._bench = hall, bench
        self._scripts = Scripts(hall, bench.variant, level)
        self.opening = self.files()

    def files(self) -> Tree:
        return self._hall.store.save(self._bench.workspace)

    def text(self, name: str, files: Tree) -> str:
        with self._hall.store.path(files[name].content).open("rb") as file:
            return file.read(2**22).decode(errors="replace")

    def solve(self, forgotten: Mapping[str, Any] | None = None) -> None:
        self._bench.solve(self.level, {**self.variant.names(self.level.number)["lessons"], **(forgotten or {})})

    def unmet(self, files: Tree | None = None, apps_untouched: bool = False) -> Unmet:
        checked = [item.model_copy(update={"needs": []}) for item in self.level.items if item.check]
        if not checked:
            return {}
        after = self._bench.snapshot_apps()
        with self._scripts.scratch() as folder:
            self._hall.store.freeze(self.files() if files is None else files, folder / "files")
            frozen = self._bench.frozen(folder / "files")
            if after and apps_untouched:
                (folder / "apps").mkdir()
                for name in ("before.db", "after.db"):
                    (folder / "apps" / name).hardlink_to(after.with_name("before.db"))
                frozen = replace(frozen, snapshots=folder / "apps")
            findings = self._scripts.check(frozen, checked)
        return {finding["id"]: _evidence(finding) for finding in findings if not finding["met"]}


def climb(hall: Hall, variant: Variant) -> Iterator[Trial]:
    """Each level in turn. The caller solves one before it asks for the next."""
    if variant.ladder.spec.drill:
        for level in variant.ladder.levels:
            with afresh(hall, variant, level) as trial:
                yield trial
        return
    with _workbench(hall, variant) as bench:
        for level in variant.ladder.levels:
            bench.unlock(level)
            yield Trial(hall, bench, level)


@contextmanager
def afresh(hall: Hall, variant: Variant, level: Level) -> Iterator[Trial]:
    with _workbench(hall, variant) as bench:
        if not variant.ladder.spec.drill:
            bench.prepare_levels_below(level)
        bench.unlock(level)
        yield Trial(hall, bench, level)


@contextmanager
def _workbench(hall: Hall, variant: Variant) -> Iterator[Workbench]:
    root = hall.scratch.new_folder()
    with closing(Workbench(hall, variant, root)) as bench:
        yield bench
    remove(root)


def _evidence(finding: dict[str, Any]) -> str:
    if finding.get("expected") is None:
        return str(finding["evidence"])
    return f"expected {finding['expected']}, found {finding['found']}"
