"""What a regrade changed, and what that would have meant for the gates."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from cle_reviewer.rubric import ItemVerdict
from pytest_cle.runs.folder import RunFolder
from pytest_cle.runs.plan import Step, level_key
from pytest_cle.runs.regrades import Regrade, Stored


@dataclass(frozen=True)
class Change:
    item: str
    before: bool | None
    after: bool | None
    """None: that review did not have the item."""
    evidence: str


@dataclass(frozen=True)
class LevelChange:
    level: str
    before: str
    after: str
    """`passed`, `failed`, `unknown` if a review failed, or `undecided` if the agent would have had another attempt."""
    changes: dict[int, list[Change]]
    """By submission."""
    gating: list[str]
    errors: list[str]


def level_changes(run: RunFolder, submissions: Sequence[Stored], regrade: Regrade) -> Iterator[LevelChange]:
    results = run.results()
    partial = regrade.reviewer == "none" and run.plan.setup.reviewer != "none"
    for key in dict.fromkeys(stored.step.key for stored in submissions):
        own = [stored for stored in submissions if stored.step.key == key]
        new = [regrade.submissions[stored.key] for stored in own]
        step, result = own[0].step, results.get(key)
        before = result.outcome if result else "not_run"
        reviews = [one.items and _complete(stored, one.items, partial) for stored, one in zip(own, new, strict=True)]
        # The agent gets another attempt only while the level has time left.
        had_more = len(own) < step.attempts and not (result and result.seconds >= step.timeout)
        after, decided_at = _outcome(reviews, had_more)
        gating = list(_gating(run, step, before, after))
        if after == "passed" and decided_at < len(own):
            gating.insert(0, f"submission {decided_at} would have passed, so the agent would not have been asked again")
        elif after == "undecided":
            gating.insert(0, f"the agent would have had submission {len(own) + 1}")
        if run.plan.settings.feedback == "categories":
            for stored, items in zip(own[:-1], reviews, strict=False):
                if items and stored.items and _told(items) not in ([], _told(stored.items)):
                    gating.append(
                        f"after submission {stored.number} it would have been told: {', '.join(_told(items))}"
                    )
        changes = {
            stored.number: found
            for stored, items in zip(own, reviews, strict=True)
            if items and stored.items and (found := list(_changes(stored.items, items)))
        }
        yield LevelChange(key, before, after, changes, gating, [one.error for one in new if one.error])


def _complete(stored: Stored, items: list[ItemVerdict], partial: bool) -> list[ItemVerdict] | None:
    """A regrade of the checks alone must not turn a judged failure into a pass, so the old judgements stay."""
    if not partial:
        return items
    if stored.items is None:
        return None if all(item.met for item in items) else items
    checked = {item.id for item in items}
    return [*items, *(old for old in stored.items if old.by == "reviewer" and old.id not in checked)]


def _outcome(reviews: Sequence[list[ItemVerdict] | None], had_more: bool) -> tuple[str, int]:
    for number, items in enumerate(reviews, 1):
        if items is None:
            return "unknown", number
        if all(item.met for item in items):
            return "passed", number
    return "undecided" if had_more else "failed", len(reviews)


def _gating(run: RunFolder, step: Step, before: str, after: str) -> Iterator[str]:
    above = {step.key: step}
    for later in run.plan.steps:
        if any(level_key(later.ladder, number, later.repeat) in above for number in later.depends):
            above[later.key] = later
    gated = list(above.values())[1:]
    if gated and before != "passed" and after == "passed":
        yield f"L{gated[0].level} would have been unlocked; it has not run"
    elif gated and before == "passed" and after in ("failed", "undecided"):
        unless = ", unless that submission had passed" if after == "undecided" else ""
        yield f"{', '.join(f'L{later.level}' for later in gated)} would have been locked{unless}"


def _told(items: Sequence[ItemVerdict]) -> list[str]:
    return sorted({item.category for item in items if not item.met})


def _changes(before: Sequence[ItemVerdict], after: Sequence[ItemVerdict]) -> Iterator[Change]:
    old, new = {item.id: item.met for item in before}, {item.id: item for item in after}
    for name in {**new, **old}:
        item = new.get(name)
        if old.get(name) != (met := item.met if item else None):
            yield Change(name, old.get(name), met, item.evidence if item else "")
