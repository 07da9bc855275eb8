"""Performance reviews, which a manager writes and the employee acknowledges."""

from collections import Counter
from typing import Annotated, Literal

from pydantic import Field

from cle_services.apps.hr.records import Employee, EmployeeNumber, app
from cle_services.kit import Call, Day, Forbidden, Name, Record, Shape, Text

LEAST_DAYS_OF_SERVICE = 90

Rating = Annotated[int, Field(ge=1, le=5)]


@app.resource("reviews", unique=["cycle", "employee"], moves={"due": ["shared"], "shared": ["acknowledged"]})
class Review(Record):
    """An employee's appraisal in one cycle, rated from 1 (poor) to 5 (outstanding)."""

    cycle: Name
    employee: EmployeeNumber
    due_date: Day
    status: Literal["due", "shared", "acknowledged"] = "due"
    rating: Rating | None = None
    summary: Text = ""
    response: Text = ""


app.offer(Review).list(filters=["cycle", "employee", "status", "rating"], search=["summary"])


@app.operation("POST /review-cycles")
def launch_review_cycle(call: Call, cycle: Name, due_date: Day) -> list[Review]:
    """Start a performance review for each active employee with a manager and 90 days' service who has none in it."""
    return [
        call.save(Review(cycle=cycle, employee=employee.number, due_date=due_date))
        for employee in call.find(Employee, status="active")
        if employee.manager
        and (call.now.date() - employee.hire_date).days >= LEAST_DAYS_OF_SERVICE
        and not call.count(Review, cycle=cycle, employee=employee.number)
    ]


@app.operation("POST /reviews/{review}/share")
def share_review(call: Call, review: Review, rating: Rating, summary: Annotated[Text, Field(min_length=1)]) -> Review:
    """Rate an employee from 1 to 5 and share the review with them, as their manager or an admin. It is then fixed."""
    call.get(Employee, review.employee).require_approver(call, "review")
    return call.move(review, "shared", rating=rating, summary=summary)


@app.operation("POST /reviews/{review}/acknowledge")
def acknowledge_review(call: Call, review: Review, response: Text = "") -> Review:
    """Confirm that you have read your own performance review, perhaps with a response."""
    if call.actor != call.get(Employee, review.employee).email:
        raise Forbidden("Only the employee acknowledges their review.", fix=f"Ask {review.employee}.")
    return call.move(review, "acknowledged", response=response)


class CycleProgress(Shape):
    by_status: dict[str, int]
    by_rating: dict[str, int]
    overdue: list[str] = Field(description="The employees whose review is past due and not yet shared.")


@app.operation("GET /reports/review-cycle")
def report_review_cycle(call: Call, cycle: Name) -> CycleProgress:
    """Report a review cycle's progress, its spread of ratings, and the overdue reviews."""
    reviews = call.find(Review, cycle=cycle)
    return CycleProgress(
        by_status=Counter(review.status for review in reviews),
        by_rating=Counter(str(review.rating) for review in reviews if review.rating),
        overdue=[review.employee for review in reviews if review.status == "due" and review.due_date < call.now.date()],
    )
