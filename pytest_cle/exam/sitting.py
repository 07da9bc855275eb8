"""The start of a run, and one process's share of it."""

import secrets
from collections.abc import Sequence
from importlib.metadata import version

from pytest_cle.exam.equipment import CONTROLS, Equipment
from pytest_cle.exam.gating import held_back
from pytest_cle.exam.hall import Hall
from pytest_cle.exam.judges import choose_reviewer, require_prices
from pytest_cle.exam.lane import Lane
from pytest_cle.exam.level_run import LevelRun
from pytest_cle.exam.planning import require_solutions
from pytest_cle.harnesses.reference import check_lessons_to_forget
from pytest_cle.runs.folder import RunFolder, timestamp
from pytest_cle.runs.initial_state import save_initial_state, seeds_in_state
from pytest_cle.runs.plan import LadderInfo, Plan, Setup, Step
from pytest_cle.runs.results import LevelResult


def make_plan(equipment: Equipment, steps: Sequence[Step]) -> Plan:
    """Makes the last checks too. It writes nothing, so a run that is refused leaves no folder."""
    settings, ladders = equipment.settings, equipment.ladders
    levels = [ladders[name].level(number) for name, number in dict.fromkeys((s.ladder, s.level) for s in steps)]
    require_solutions(steps, dict(ladders), settings.harness)
    if settings.harness == "reference":
        check_lessons_to_forget(settings, ladders.values())
    setup = Setup(
        harness_version=equipment.info.version,
        carries_over=equipment.info.carries_over,
        sandbox=settings.sandbox,
        isolated=equipment.sandbox.isolated and not equipment.info.outside_sandbox,
        reviewer=choose_reviewer(equipment, levels),
        judged_items=sum(item.check is None for level in levels for item in level.items),
    )
    require_prices(settings, setup.reviewer, agent=settings.model if settings.harness not in CONTROLS else None)
    return Plan(
        id=secrets.token_hex(8),
        started=timestamp(),
        version=version("pytest-cle"),
        settings=settings,
        setup=setup,
        ladders={
            name: LadderInfo(
                **ladder.spec.model_dump(include={"title", "role", "domain", "language", "drill"}),
                levels=len(ladder.levels),
                digest=ladder.digest,
                folder=ladder.folder,
            )
            for name, ladder in ladders.items()
        },
        steps=list(steps),
        seeds_in_state=seeds_in_state(settings),
    )


def begin_run(equipment: Equipment, plan: Plan, folder: RunFolder) -> None:
    folder.claim()
    save_initial_state(plan.settings.state_from, folder, equipment.info.never_saved)
    folder.save_plan(plan)


class Sitting:
    """Takes steps in the plan's order, a whole lane at a time."""

    def __init__(self, equipment: Equipment, folder: RunFolder) -> None:
        self._hall = Hall(equipment, folder)
        self._lane: Lane | None = None

    def admit(self, step: Step) -> LevelRun | LevelResult:
        """The level to run, or its result if it has one already or must not run."""
        if self._lane is None or self._lane.number != step.lane:
            self._leave_lane()
            self._lane = Lane(self._hall, step.lane)
        folder, results = self._hall.folder, self._lane.results
        if step.key not in results and (result := held_back(step, results)):
            folder.save_result(result)
            results[step.key] = result
        return results.get(step.key) or LevelRun(self._hall, self._lane, step)

    def close(self) -> None:
        try:
            self._leave_lane()
        finally:
            self._hall.close()

    def _leave_lane(self) -> None:
        lane, self._lane = self._lane, None
        if lane:
            lane.close()
