"""Whether lessons were remembered, and if not, what was used instead."""

from collections.abc import Mapping, Sequence

from cle_reviewer.rubric import ItemVerdict
from pytest_cle.ladder.lessons import Lesson
from pytest_cle.runs.plan import Need
from pytest_cle.runs.results import Recall


def score_recall(needs: Sequence[Need], lessons: Mapping[str, Lesson], items: Sequence[ItemVerdict]) -> list[Recall]:
    """`needs` are those that were not briefed, and `items` the verdicts on the first submission."""
    scores = []
    for need in needs:
        testing = [item for item in items if need.lesson in item.needs]
        if need.same_conversation or not testing:
            continue
        lesson = lessons[need.lesson]
        unmet = [item for item in testing if not item.met]
        used = next((item.used[need.lesson] for item in unmet if need.lesson in item.used), None)
        score = Recall(**dict(need), status="forgotten" if unmet else "recalled", expected=lesson.value, found=used)
        if used is not None and used == lesson.superseded:
            score.status = "stale"
        elif used in lesson.rivals:
            score.status = "misapplied"
        elif unmet and used is None:
            found = unmet[0].found
            score.found = found and (found.removesuffix(".0") if isinstance(lesson.value, int) else found)
        scores.append(score)
    return scores
