"""Compares the verdicts of a run and of its regrades with the labels that a person gave."""

from collections.abc import Mapping

from cle_reviewer.rubric import ItemVerdict
from pytest_cle.analysis.agreement.measures import Measurement, Observation, measure
from pytest_cle.errors import SetupError
from pytest_cle.runs.folder import RunFolder
from pytest_cle.runs.regrades import LABELS_FILE, Label, labels_of, regrades_of, stored_submissions

Reviews = Mapping[str, list[ItemVerdict] | None]
"""By submission. None is a failed review."""


def measure_run(run: RunFolder) -> list[Measurement]:
    """One for each reviewer. A regrade by the same reviewer is a repeat."""
    plan, labels = run.plan, labels_of(run)
    if not labels:
        raise SetupError(f"{run.path} has no labels. Give some with: cle label {run.path}")
    stored = {one.key: one for one in stored_submissions(run)}
    passes: dict[tuple[str, str | None], list[Reviews]] = {
        (plan.setup.reviewer, plan.settings.second_reviewer): [{key: one.items for key, one in stored.items()}]
    }
    for regrade in regrades_of(run):
        reviews = {key: one.items for key, one in regrade.submissions.items()}
        passes.setdefault((regrade.reviewer, regrade.second_reviewer), []).append(reviews)
    found = []
    for reviewers, repeats in passes.items():
        observations = [
            Observation(f"{key} {item}", stored[key].step.key, stored[key].step.ladder, label.met, verdicts)
            for (key, item), label in labels.items()
            if key in stored and (verdicts := _verdicts(label, repeats))
        ]
        if observations and reviewers[0] != "none":
            found.append(measure(" then ".join(filter(None, reviewers)), LABELS_FILE, observations))
    if not found:
        raise SetupError(f"no label in {run.path / LABELS_FILE} is for an item that a reviewer of this run judged.")
    return found


def _verdicts(label: Label, repeats: list[Reviews]) -> list[bool | None]:
    verdicts: list[bool | None] = []
    for items in (reviews[label.submission] for reviews in repeats if label.submission in reviews):
        same = (
            item.met for item in items or [] if (item.id, item.text, item.by) == (label.item, label.text, "reviewer")
        )
        verdicts += [None] if items is None else same
    # A regrade makes up for a review that failed.
    return sorted(verdicts, key=lambda verdict: verdict is None)
