"""Investigations of results that are in doubt. An open one keeps its analyses off every certificate."""

from typing import Annotated, Literal

from pydantic import Field

from cle_services.apps.lab.records import Analysis, Job, Method, Sample, app
from cle_services.apps.lab.samples import request_analysis
from cle_services.kit import Call, Code, Forbidden, Line, Record, Text

Kind = Literal["out_of_specification", "calibration", "temperature", "complaint", "deviation"]
Outcome = Literal["results_stand", "results_invalid"]


@app.resource("nonconformances", key="number", moves={"open": ["investigated"], "investigated": ["open", "closed"]})
class Nonconformance(Record):
    """A doubt about some analyses, with a number such as NC-2. Until it is closed, they cannot be released."""

    number: str
    kind: Kind
    title: Line
    analyses: list[str]
    status: Literal["open", "investigated", "closed"] = "open"
    investigated_by: str | None = None
    root_cause: Text = ""
    corrective_action: Text = ""
    outcome: Outcome | None = None
    review_comment: Line | None = None
    closed_by: str | None = None


app.offer(Nonconformance).list(filters=["kind", "status", "analyses"], search=["number", "title", "root_cause"])

Finding = Annotated[Text, Field(pattern=r"\S")]


def doubt(call: Call, kind: Kind, title: str, analyses: list[Analysis]) -> Nonconformance:
    number, numbers = f"NC-{call.next_number('nonconformance')}", list(dict.fromkeys(one.number for one in analyses))
    return call.save(Nonconformance(number=number, kind=kind, title=title, analyses=numbers))


@app.operation("POST /nonconformances")
def raise_nonconformance(
    call: Call,
    kind: Literal["complaint", "deviation"],
    title: Line,
    analyses: Annotated[list[Code], Field(max_length=200)],
) -> Nonconformance:
    """Open an investigation of a client's complaint or a deviation from procedure, holding the analyses concerned."""
    return doubt(call, kind, title, [call.get(Analysis, number) for number in analyses])


@app.operation("POST /nonconformances/{nonconformance}/investigate")
def submit_investigation(
    call: Call, nonconformance: Nonconformance, root_cause: Finding, corrective_action: Finding, outcome: Outcome
) -> Nonconformance:
    """Record a nonconformance's root cause and corrective action (CAPA), and propose whether its results stand."""
    findings = {"root_cause": root_cause, "corrective_action": corrective_action, "outcome": outcome}
    return call.move(nonconformance, "investigated", investigated_by=call.actor, **findings)


@app.operation("POST /nonconformances/{nonconformance}/send-back")
def send_back_investigation(call: Call, nonconformance: Nonconformance, comment: Line) -> Nonconformance:
    """Refuse the findings on a nonconformance, so that it is investigated again."""
    return call.move(nonconformance, "open", outcome=None, review_comment=comment)


@app.operation("POST /nonconformances/{nonconformance}/close")
def close_nonconformance(call: Call, nonconformance: Nonconformance) -> Nonconformance:
    """Accept another person's investigation and close the nonconformance.

    If the results are invalid, each approved analysis is invalidated and, if its sample is still here, gets a retest.
    A job that was reported reopens, for an amended certificate. A result that is still in a run is cleared.
    """
    call.move(nonconformance, "closed", closed_by=call.actor)
    if nonconformance.investigated_by == call.actor:
        raise Forbidden("You cannot close your own investigation.", fix="Ask a colleague to review it.")
    if nonconformance.outcome == "results_invalid":
        for number in nonconformance.analyses:
            _invalidate(call, call.get(Analysis, number), nonconformance.number)
    return nonconformance


def _invalidate(call: Call, analysis: Analysis, reason: str) -> None:
    if analysis.status == "in_run":
        call.move(analysis, "pending", run=None, result=None)
    elif analysis.status == "approved":
        call.move(analysis, "invalidated", status_reason=reason)
        call.save(call.get(Job, analysis.job), status="open", status_reason=reason)
        sample, method = call.get(Sample, analysis.sample), call.get(Method, analysis.method)
        if sample.status == "received" and method.status == "active":
            call.save(request_analysis(call, sample, method), retest_of=analysis.number)
