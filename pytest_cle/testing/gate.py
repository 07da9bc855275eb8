"""The gate as one more test case, which the controller adds last."""

from collections.abc import Mapping
from typing import Literal

import pytest

from pytest_cle.analysis.gate import Rules, Run, Verdict, describe, headline, judge, load_run
from pytest_cle.analysis.gate.baseline import require_fit
from pytest_cle.analysis.gate.judging import too_small
from pytest_cle.analysis.gate.matching import match
from pytest_cle.analysis.gate.verdict import save_verdict
from pytest_cle.analysis.gate.wording import scope, sensitivity
from pytest_cle.errors import SetupError
from pytest_cle.runs.folder import RunFolder
from pytest_cle.runs.plan import Plan
from pytest_cle.runs.results import LevelResult
from pytest_cle.testing.reports import property_value, publish_extra_case
from pytest_cle.text import count, printable, short_path


class Gate:
    def __init__(self, plan: Plan) -> None:
        """Refuses, before any spending, whatever could not be judged afterwards."""
        settings = plan.settings
        assert settings.baseline
        if plan.setup.judged_items and settings.reviewer is None:
            raise SetupError(
                f"--cle-baseline: a reviewer judges {count(plan.setup.judged_items, 'item')} of this run, and a gate"
                " needs one that stays the same. Add --cle-reviewer provider:model, or --cle-reviewer none for checks"
                " only."
            )
        self._plan, self._planned = plan, Run.of("this run", plan, {})
        self._rules = Rules(**settings.model_dump(include=set(Rules.model_fields)))
        try:
            self._baseline = load_run(settings.baseline)
            require_fit(self._baseline)
            self._outlook = judge(self._baseline, self._planned, self._rules)
        except SetupError as error:
            raise SetupError(f"--cle-baseline: {error}") from None

    def header(self) -> list[str]:
        outlook, margin = self._outlook, self._rules.margin
        ladders = match(self._baseline, self._planned).ladders
        warning = too_small(self._baseline.scores, self._planned.scores, ladders, margin)
        lines = [
            f"{outlook.measure} against {outlook.baseline}, over {outlook.unit}, margin {margin * 100:g} points",
            sensitivity(outlook),
            *scope(outlook),
        ]
        return [f"gate: {line}" for line in lines] + ([f"note: {warning}"] if warning else [])

    def conclude(self, session: pytest.Session, folder: RunFolder, results: Mapping[str, LevelResult]) -> list[str]:
        verdict = judge(self._baseline, Run.of(short_path(folder.path), self._plan, results), self._rules)
        save_verdict(folder.path, verdict)
        lines = describe(verdict)
        if verdict.verdict == "inconclusive" and not verdict.passed:
            lines.append("  --cle-inconclusive pass would let such a run pass")
        # A fault is not the agent's failure, here as for a level.
        outcome: Literal["passed", "failed", "error"]
        outcome = "passed" if verdict.passed else "error" if verdict.verdict == "incomplete" else "failed"
        publish_extra_case(session, "gate", outcome, "\n".join(lines), _properties(verdict))
        return ["", f"gate {'passed' if verdict.passed else 'FAILED'}, {lines[0]}", *lines[1:], ""]


def _properties(verdict: Verdict) -> list[tuple[str, object]]:
    values = {
        **verdict.model_dump(include={"verdict", "measure", "units", "detectable"}),
        "summary": headline(verdict),
        "margin": verdict.rules.margin,
        **(verdict.effect.model_dump() if verdict.effect else {}),
        **{f"{limit.name}_limit": limit.state for limit in verdict.limits},
        "lost_lessons": ", ".join(f"{loss.ladder}.{loss.lesson}" for loss in verdict.lost_lessons),
        "differences": "; ".join(verdict.differences),
        "not_gated": ", ".join(verdict.not_gated),
        "left_out": "; ".join(verdict.left_out),
    }
    return [
        (f"cle_gate_{name}", printable(value, 5000) if isinstance(value, str) else property_value(value))
        for name, value in values.items()
    ]
