"""The runs that a report is about."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from pytest_cle.analysis.comparison import Run, load_run
from pytest_cle.analysis.gate import Verdict, load_verdict
from pytest_cle.analysis.summary import Summary, summarise
from pytest_cle.runs.folder import RunFolder
from pytest_cle.runs.plan import Step


@dataclass(frozen=True)
class Subject:
    run: Run
    folder: RunFolder
    summary: Summary
    verdict: Verdict | None

    @property
    def climbs(self) -> dict[str, dict[int, Step]]:
        climbs: dict[str, dict[int, Step]] = {}
        for step in self.folder.plan.steps:
            climbs.setdefault(step.key.partition("/")[0], {})[step.level] = step
        return climbs

    @property
    def levels(self) -> list[int]:
        return sorted({step.level for step in self.folder.plan.steps})


def load_subjects(paths: Sequence[Path], private: bool) -> list[Subject]:
    subjects = []
    for path in dict.fromkeys(paths):
        folder = RunFolder(path.absolute())
        plan, run = folder.plan, load_run(path)
        run = replace(run, private=run.private or private)
        verdict = load_verdict(path)
        if verdict and run.private:
            lost = [loss.model_copy(update={"message": _without_values(loss.message)}) for loss in verdict.lost_lessons]
            verdict = verdict.model_copy(update={"lost_lessons": lost})
        subjects.append(Subject(run, folder, summarise(plan, run.results), verdict))
    return subjects


def _without_values(message: str) -> str:
    return message.partition(": expected ")[0]
