"""From an approved vacancy, through interviews and an offer, to a new employee."""

from typing import Annotated, Literal, Self

from pydantic import Field, PositiveInt

from cle_services.apps.hr.employment import hire_employee
from cle_services.apps.hr.records import (
    FULL_TIME_HOURS,
    Department,
    Employee,
    EmployeeNumber,
    Grade,
    PayBasis,
    WeeklyHours,
    app,
    full_time_pay,
)
from cle_services.kit import (
    Call,
    Conflict,
    Day,
    Email,
    Forbidden,
    Invalid,
    Line,
    Name,
    PositiveMoney,
    Record,
    Ref,
    Shape,
    Text,
)

SCORECARDS_NEEDED = app.quirk(
    "scorecards_before_offer", PositiveInt, "the scorecards that an offer needs, in place of one"
)

_IN_PLAY = ("applied", "screening", "interview", "offered")


@app.resource("requisitions", moves={"draft": ["open", "cancelled"], "open": ["filled", "cancelled"]})
class Requisition(Record):
    """A vacancy. It takes candidates once an admin has approved it."""

    title: Name
    department: Annotated[str, Ref("departments")]
    grade: Annotated[str, Ref("grades")]
    manager: EmployeeNumber
    openings: Annotated[int, Field(ge=1, le=100)] = 1
    pay_basis: PayBasis = "salary"
    weekly_hours: WeeklyHours = FULL_TIME_HOURS
    status: Literal["draft", "open", "filled", "cancelled"] = "draft"


class Offer(Shape):
    pay: PositiveMoney
    start_date: Day
    expires_on: Day


@app.resource(
    "candidates",
    unique=["requisition", "email"],
    moves={
        "applied": ["screening", "rejected", "withdrawn"],
        "screening": ["interview", "rejected", "withdrawn"],
        "interview": ["offered", "rejected", "withdrawn"],
        "offered": ["hired", "rejected", "withdrawn"],
    },
)
class Candidate(Record):
    """A person's application for an open requisition."""

    requisition: Annotated[int, Ref("requisitions")]
    name: Name
    email: Email
    resume: Text = ""
    status: Literal["applied", "screening", "interview", "offered", "hired", "rejected", "withdrawn"] = "applied"
    status_note: Line | None = None
    offer: Offer | None = None
    employee: Annotated[str | None, Ref("employees")] = None

    def before_save(self, call: Call, old: Self | None) -> None:
        if old is None:
            call.require_status(call.get(Requisition, self.requisition), "open", to="add a candidate")


@app.resource("scorecards", parent="candidate", unique=["candidate", "created_by"])
class Scorecard(Record):
    """The caller's verdict on a candidate who is at the interview step. Each interviewer gives one."""

    candidate: Annotated[int, Ref("candidates")]
    verdict: Literal["strong_no", "no", "yes", "strong_yes"]
    notes: Text = ""

    def before_save(self, call: Call, old: Self | None) -> None:
        call.require_status(call.get(Candidate, self.candidate), "interview", to="score them")


requisitions = app.offer(Requisition).list(filters=["status", "department", "manager"], search=["title"])
requisitions.create("title", "department", "grade", "manager", "openings", "pay_basis", "weekly_hours")
candidates = app.offer(Candidate).list(filters=["requisition", "status"], search=["name", "email", "resume"])
candidates.create("requisition", "name", "email", "resume")
app.offer(Scorecard).list().create("verdict", "notes")


def _close(call: Call, requisition: Requisition, status: str) -> Requisition:
    for candidate in call.find(Candidate, requisition=requisition.id):
        if candidate.status in _IN_PLAY:
            call.move(candidate, "rejected", status_note=f"The requisition was {status}.")
    return call.move(requisition, status)


@app.operation("POST /requisitions/{requisition}/approve", role="admin")
def approve_requisition(call: Call, requisition: Requisition) -> Requisition:
    """Approve the headcount for a vacancy that someone else drafted, which opens it to candidates."""
    if call.actor == requisition.created_by:
        raise Forbidden("You cannot approve your own requisition.", fix="Ask another admin.")
    return call.move(requisition, "open")


@app.operation("POST /requisitions/{requisition}/cancel")
def cancel_requisition(call: Call, requisition: Requisition) -> Requisition:
    """Withdraw a vacancy, and reject its remaining candidates."""
    return _close(call, requisition, "cancelled")


@app.operation("POST /candidates/{candidate}/advance")
def advance_candidate(call: Call, candidate: Candidate) -> Candidate:
    """Move a candidate one step on: from applied to screening, or from screening to interview."""
    call.require_status(candidate, "applied", "screening", to="advance them; after the interview comes make_offer")
    return call.move(candidate, "screening" if candidate.status == "applied" else "interview")


@app.operation("POST /candidates/{candidate}/drop")
def drop_candidate(
    call: Call, candidate: Candidate, outcome: Literal["rejected", "withdrawn"], reason: Line
) -> Candidate:
    """End an application: we reject the candidate, or they withdraw or decline our offer."""
    return call.move(candidate, outcome, status_note=reason)


@app.operation("POST /candidates/{candidate}/offer")
def make_offer(call: Call, candidate: Candidate, pay: PositiveMoney, start_date: Day, expires_on: Day) -> Candidate:
    """Make or revise a job offer. It needs a scorecard, pay in the grade's band, and an opening with no other offer."""
    call.save(candidate, status="offered", offer=Offer(pay=pay, start_date=start_date, expires_on=expires_on))
    if not call.now.date() <= expires_on <= start_date:
        raise Invalid("expires_on has passed, or is after start_date.", fix="Give a day from today to start_date.")
    job, policy = call.get(Requisition, candidate.requisition), call.quirk(SCORECARDS_NEEDED)
    call.get(Grade, job.grade).require_within(full_time_pay(pay, job.pay_basis, job.weekly_hours))
    if call.count(Scorecard, candidate=candidate.id) < (policy or 1):
        raise Conflict(
            f"An offer needs {policy or 1} or more scorecards.",
            fix="Have the interviewers give theirs.",
            code="policy" if policy else None,
        )
    if sum(call.count(Candidate, requisition=job.id, status=status) for status in ("offered", "hired")) > job.openings:
        raise Conflict("Every opening is offered or filled.", fix="Wait for an answer, or drop the other candidate.")
    return candidate


@app.operation("POST /candidates/{candidate}/accept")
def accept_offer(call: Call, candidate: Candidate, work_email: Email) -> Employee:
    """Record that a candidate accepted their unexpired offer, which hires them. The last hire fills the requisition."""
    offer, job = candidate.offer, call.get(Requisition, candidate.requisition)
    call.require_status(candidate, "offered", to="record their acceptance")
    if offer is None or offer.expires_on < call.now.date():
        raise Conflict("The offer has expired.", fix="Renew it with make_offer.")
    department, grade, manager = (
        call.get(Department, job.department),
        call.get(Grade, job.grade),
        call.get(Employee, job.manager),
    )
    employee = hire_employee(
        call,
        candidate.name,
        work_email,
        job.title,
        department,
        grade,
        offer.pay,
        offer.start_date,
        manager if manager.status == "active" else None,
        job.pay_basis,
        job.weekly_hours,
    )
    call.move(candidate, "hired", employee=employee.number)
    if call.count(Candidate, requisition=job.id, status="hired") == job.openings:
        _close(call, job, "filled")
    return employee
