"""Where scores come from: a run folder, or a baseline file."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Self

from pytest_cle.analysis.gate.scores import Scores, score
from pytest_cle.errors import SetupError
from pytest_cle.runs.folder import RunFolder, is_run_folder, read_record
from pytest_cle.runs.plan import Plan
from pytest_cle.runs.results import LevelResult
from pytest_cle.text import short_path


@dataclass(frozen=True)
class Run:
    name: str
    scores: Scores
    results: Mapping[str, LevelResult] = field(default_factory=dict)
    """Only a run folder has these, and with them times and lessons' values."""
    private: bool = False

    @classmethod
    def of(cls, name: str, plan: Plan, results: Mapping[str, LevelResult]) -> Self:
        return cls(name, score(plan, results), results, plan.settings.private)


def load_run(path: Path) -> Run:
    """A run folder or a baseline file."""
    name = short_path(path)
    if path.is_dir():
        folder = RunFolder(path)
        return Run.of(name, folder.plan, folder.results())
    if not path.exists():
        raise SetupError(f"{name} does not exist. Give a run folder, or a file that `cle baseline RUN` wrote.")
    try:
        return Run(name, read_record(path, Scores))
    except SetupError:
        if is_run_folder(path.parent):
            raise SetupError(f"{name} is a part of a run. Give the run folder, {short_path(path.parent)}.") from None
        raise
