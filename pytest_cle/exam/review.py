"""Reviews a frozen submission: checks decide what they can, and a judge decides the rest."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from cle_reviewer.rubric import Item, ItemVerdict, Opinion
from pytest_cle.exam.evidence import SandboxedEvidence
from pytest_cle.exam.given import GIVEN_FILE, given_at
from pytest_cle.exam.hall import Hall, Tab
from pytest_cle.exam.judges import Case, judge
from pytest_cle.exam.scripts import Frozen, Scripts
from pytest_cle.ladder.lessons import Variant
from pytest_cle.ladder.model import DEFAULT_NOW, Level
from pytest_cle.runs.folder import write_record


def load_checks(hall: Hall, variant: Variant, level: Level) -> None:
    """Raises the fault that a checks.py which does not load would raise later, once the agent has been paid."""
    if any(item.check for item in level.items) and level.script("checks.py") not in hall.checks_that_load:
        scripts = Scripts(hall, variant, level)
        with scripts.scratch() as empty:
            scripts.check(Frozen(empty, empty, None), [])
        hall.checks_that_load.add(level.script("checks.py"))


def rendered_rubric(variant: Variant, level: Level) -> dict[str, list[Item]]:
    def rendered(item: Item) -> Item:
        texts = item.model_dump(include={"text", "reference"}, exclude_none=True)
        return item.model_copy(update={key: variant.render(text, level.number) for key, text in texts.items()})

    return {category: list(map(rendered, items)) for category, items in level.rubric.items()}


class Review:
    def __init__(self, hall: Hall, variant: Variant, level: Level, frozen: Frozen) -> None:
        self._hall, self._variant, self._level, self._frozen = hall, variant, level, frozen
        self._scripts = Scripts(hall, variant, level)

    def verdicts(self, tab: Tab, records: Path, reviewer: str | None = None) -> list[ItemVerdict]:
        """In the rubric's order. The reviewer is by default the plan's; with `none` the judged items are left out."""
        reviewer = reviewer or self._hall.folder.plan.setup.reviewer
        write_record(records / GIVEN_FILE, given_at(self._variant, self._level))
        rubric = rendered_rubric(self._variant, self._level)
        everything = [item for items in rubric.values() for item in items]
        checked, judged = [item for item in everything if item.check], [item for item in everything if not item.check]
        findings = self._scripts.check(self._frozen, checked) if checked else []
        if judged and reviewer != "none":
            findings += self._judge(reviewer, judged, tab, records)
        by_id = {finding["id"]: self._masked(finding) for finding in findings}
        return [
            ItemVerdict(
                category=category,
                by="check" if item.check else "reviewer",
                **item.model_dump(include={"text", "guard", "needs"}),
                **by_id[item.id],
            )
            for category, items in rubric.items()
            for item in items
            if item.id in by_id
        ]

    def _judge(self, reviewer: str, items: Sequence[Item], tab: Tab, records: Path) -> list[dict[str, Any]]:
        hall, level, settings = self._hall, self._level, self._hall.settings
        case = Case(
            ladder=self._variant.ladder.id,
            task=self._variant.render(level.task, level.number),
            now=(level.now or DEFAULT_NOW).isoformat(),
            items=items,
            evidence=SandboxedEvidence(hall, self._scripts, self._frozen),
            tab=tab,
            records=records,
        )
        first, second = judge(hall, case, reviewer, settings.reviewer_base_url), {}
        if settings.second_reviewer and (unmet := [item for item in items if not first[item.id].met]):
            again = replace(case, items=unmet, records=records / "second")
            second = judge(hall, again, settings.second_reviewer, settings.second_reviewer_base_url)
        return [_finding(name, opinion, second.get(name)) for name, opinion in first.items()]

    def _masked(self, part: Any) -> Any:
        if isinstance(part, dict):
            return {key: self._masked(value) for key, value in part.items()}
        if isinstance(part, list):
            return list(map(self._masked, part))
        return self._hall.mask(part) if isinstance(part, str) else part


def _finding(name: str, first: Opinion, second: Opinion | None) -> dict[str, Any]:
    """The second opinion stands: a level needs every item, so false failures add up where false passes do not."""
    standing = second or first
    overruled = f"\nA first reviewer disagreed: {first.reason}" if standing.met != first.met else ""
    finding = {"id": name, "evidence": f"{standing}{overruled}", "first_opinion": second and first.model_dump()}
    return finding | standing.model_dump(include={"met", "citations"})
