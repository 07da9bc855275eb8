"""What to do next, what falls due, and how the laboratory has done."""

from datetime import UTC, date, datetime, timedelta
from decimal import Decimal
from typing import Literal

from cle_services.apps.lab.certificates import Certificate
from cle_services.apps.lab.instruments import Instrument
from cle_services.apps.lab.methods import Qualification
from cle_services.apps.lab.qc import Control
from cle_services.apps.lab.reagents import Reagent
from cle_services.apps.lab.records import Analysis, Client, Days, Job, Method, Sample, app
from cle_services.kit import ZERO, Call, Money, Quantity, Shape, group_by, round_quantity


class Waiting(Shape):
    analysis: str
    sample: str
    method: str
    whereabouts: str
    hold_expires_at: datetime | None
    due_on: date | None


class Expiry(Shape):
    kind: Literal["calibration", "reagent", "control", "qualification"]
    name: str
    last_day: date


class Turnaround(Shape):
    method: str
    released: int
    on_time: int
    mean_days: Quantity


class Charges(Shape):
    by_method: dict[str, Money]
    total: Money


class TrendPoint(Shape):
    sample: str
    description: str
    collected_at: datetime
    reported: str
    verdict: str | None


@app.operation("GET /reports/worklist")
def report_worklist(call: Call, method: Method | None = None) -> list[Waiting]:
    """Report the backlog of pending analyses on received samples: first by end of holding time, then by due date."""
    rows = []
    for analysis in call.find(Analysis, status="pending", **({"method": method.code} if method else {})):
        sample, hours = call.get(Sample, analysis.sample), call.get(Method, analysis.method).holding_hours
        if sample.status == "received":
            row = Waiting(
                analysis=analysis.number,
                sample=sample.number,
                method=analysis.method,
                whereabouts=sample.whereabouts,
                hold_expires_at=sample.collected_at + timedelta(hours=hours) if hours else None,
                due_on=analysis.due_on,
            )
            rows.append(row)
    never = datetime.max.replace(tzinfo=UTC)
    return sorted(rows, key=lambda row: (row.hold_expires_at or never, row.due_on or date.max))


@app.operation("GET /reports/expiries")
def report_expiries(call: Call, days: Days = 30) -> list[Expiry]:
    """Report the calibrations, reagents, controls and analysts' qualifications that have lapsed or soon will."""
    instruments, reagents = call.find(Instrument), [one for one in call.find(Reagent) if one.status != "discarded"]
    rows = [
        *(
            Expiry(kind="calibration", name=i.code, last_day=i.calibrated_until)
            for i in instruments
            if i.calibrated_until
        ),
        *(Expiry(kind="reagent", name=one.lot, last_day=one.expires_on) for one in reagents),
        *(Expiry(kind="control", name=one.code, last_day=one.expires_on) for one in call.find(Control)),
        *(
            Expiry(kind="qualification", name=f"{one.analyst} in {one.method}", last_day=one.expires_on)
            for one in call.find(Qualification)
        ),
    ]
    return sorted((row for row in rows if (row.last_day - call.now.date()).days <= days), key=lambda row: row.last_day)


@app.operation("GET /reports/turnaround")
def report_turnaround(call: Call, days: Days = 90) -> list[Turnaround]:
    """Report by method the results first released in the last days: how many on time, and mean days from receipt."""
    first_released: dict[str, datetime] = {}
    for certificate in call.find(Certificate):
        for finding in certificate.findings:
            first_released.setdefault(finding.analysis, certificate.created_at)
    since = call.now - timedelta(days=days)
    recent = [(call.get(Analysis, number), time) for number, time in first_released.items() if time >= since]
    rows = []
    for method, released in group_by(recent, lambda pair: pair[0].method).items():
        waits = [time.date() - (call.get(Sample, one.sample).received_at or time).date() for one, time in released]
        row = Turnaround(
            method=method,
            released=len(released),
            on_time=sum(time.date() <= (one.due_on or date.max) for one, time in released),
            mean_days=round_quantity(Decimal(sum(wait.days for wait in waits)) / len(waits), 1),
        )
        rows.append(row)
    return rows


@app.operation("GET /jobs/{job}/charges")
def price_job(call: Call, job: Job) -> Charges:
    """Work out what a job costs at today's prices. Cancelled and invalidated analyses are free."""
    groups = group_by(job.analyses(call), lambda analysis: analysis.method)
    by_method = {method: call.get(Method, method).price * len(analyses) for method, analyses in groups.items()}
    return Charges(by_method=by_method, total=sum(by_method.values(), ZERO))


@app.operation("GET /clients/{client}/trend")
def trend_results(call: Call, client: Client, method: Method) -> list[TrendPoint]:
    """Report a client's approved results of one method, in order of collection."""
    points = []
    for job in call.find(Job, client=client.code):
        for analysis in call.find(Analysis, job=job.number, method=method.code, status="approved"):
            assert analysis.result
            origin = call.get(Sample, analysis.sample).model_dump(include={"description", "collected_at"})
            outcome = analysis.result.model_dump(include={"reported", "verdict"})
            points.append(TrendPoint(sample=analysis.sample, **origin, **outcome))
    return sorted(points, key=lambda point: point.collected_at)
