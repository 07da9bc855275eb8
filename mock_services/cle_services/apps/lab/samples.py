"""Jobs, and their samples from login to disposal."""

from collections.abc import Sequence
from datetime import timedelta
from typing import Annotated

from pydantic import Field

from cle_services.apps.lab.methods import Specification, SpecificationLimit
from cle_services.apps.lab.records import Analysis, Celsius, Client, CustodyEvent, Job, Method, Sample, app
from cle_services.kit import Call, Code, Conflict, Email, Invalid, Line, Name, PositiveQuantity, Timestamp

app.offer(Job).list(filters=["client", "status", "created_at"], search=["number", "reference"])
app.offer(Sample).list(
    filters=["job", "status", "matrix", "parent", "storage_unit", "custodian", "collected_at"],
    search=["number", "description"],
).get()
app.offer(CustodyEvent).list()
app.offer(Analysis).list(filters=["job", "sample", "method", "run", "status", "due_on"], sort=["id", "due_on"]).get()


@app.operation("POST /jobs")
def create_job(call: Call, client: Client, reference: Line) -> Job:
    """Open a job for a client's submission of samples. reference is the client's order or project."""
    return call.save(Job(number=f"JOB-{call.next_number('job')}", client=client.code, reference=reference))


@app.operation("POST /jobs/{job}/cancel")
def cancel_job(call: Call, job: Job, reason: Line) -> Job:
    """Cancel a job and its pending analyses. Once any analysis is in a run or approved, it must be reported."""
    for analysis in job.analyses(call):
        cancel_analysis(call, analysis, reason)
    return call.move(job, "cancelled", status_reason=reason)


@app.operation("POST /jobs/{job}/samples")
def log_sample(
    call: Call,
    job: Job,
    description: Line,
    matrix: Name,
    collected_at: Timestamp,
    specification: Specification | None = None,
    methods: Annotated[Sequence[Code], Field(max_length=50)] = (),
) -> Sample:
    """Log a sample in, as expected. It gets an analysis for each of the methods and each limit of its specification."""
    call.require_status(job, "open", to="add a sample")
    if collected_at > call.now:
        raise Invalid("collected_at is in the future.", fix="Give the time when it was collected.")
    sample = Sample(
        number=f"S-{call.next_number('sample')}",
        job=job.number,
        description=description,
        matrix=matrix,
        collected_at=collected_at,
        specification=specification.code if specification else None,
    )
    call.save(sample)
    limits = call.find(SpecificationLimit, specification=specification.code) if specification else []
    for code in dict.fromkeys(call.get(Method, code).code for code in [*(one.method for one in limits), *methods]):
        request_analysis(call, sample, call.get(Method, code))
    return sample


@app.operation("POST /samples/{sample}/receive")
def receive_sample(
    call: Call, sample: Sample, amount: PositiveQuantity, amount_unit: Name, temperature_c: Celsius
) -> Sample:
    """Take custody of an expected sample, noting its amount and temperature. Its turnaround time starts now."""
    arrival = {"amount": amount, "amount_unit": amount_unit, "received_c": temperature_c, "received_at": call.now}
    call.move(sample, "received", custodian=call.actor, **arrival)
    for analysis in call.find(Analysis, sample=sample.number, status="pending"):
        turnaround = timedelta(days=call.get(Method, analysis.method).turnaround_days)
        call.save(analysis, due_on=call.now.date() + turnaround)
    return sample


@app.operation("POST /samples/{sample}/reject")
def reject_sample(call: Call, sample: Sample, reason: Line) -> Sample:
    """Reject a sample that is unfit to test (broken, mislabelled, too little), and cancel its pending analyses."""
    for analysis in call.find(Analysis, sample=sample.number):
        if analysis.status not in ("cancelled", "invalidated"):
            cancel_analysis(call, analysis, reason)
    return call.move(sample, "rejected", status_reason=reason, storage_unit=None, custodian=None)


@app.operation("POST /samples/{sample}/aliquots")
def split_sample(call: Call, sample: Sample, amount: PositiveQuantity) -> Sample:
    """Take an aliquot from a sample that you hold. It is a new sample in your custody, with no analyses yet."""
    require_in_hand(call, sample)
    left = (sample.amount or 0) - amount
    if left < 0:
        raise Conflict(f"Only {sample.amount} {sample.amount_unit} is left.", fix="Take no more than that.")
    call.save(sample, amount=left)
    inherited = sample.model_dump(exclude={"id", "version", "number", "parent", "amount"})
    number = f"{sample.number}.{call.next_number(sample.number)}"
    return call.save(Sample(number=number, parent=sample.number, amount=amount, **inherited))


@app.operation("POST /samples/{sample}/hand-over")
def hand_over_sample(call: Call, sample: Sample, custodian: Email) -> Sample:
    """Pass a sample that you hold into another person's custody."""
    require_in_hand(call, sample)
    return call.save(sample, custodian=custodian)


@app.operation("POST /samples/{sample}/dispose")
def dispose_of_sample(call: Call, sample: Sample, route: Line) -> Sample:
    """Record a sample's disposal, and by what route. It must be kept until its job is reported or cancelled."""
    call.require_status(call.get(Job, sample.job), "reported", "cancelled", to="dispose of its samples")
    return call.move(sample, "disposed", status_reason=route, storage_unit=None, custodian=None)


@app.operation("POST /samples/{sample}/analyses")
def request_analysis(call: Call, sample: Sample, method: Method) -> Analysis:
    """Add a test to a sample. A method cannot be repeated on it unless a nonconformance invalidates the result."""
    job = call.get(Job, sample.job)
    call.require_status(job, "open", to="add an analysis")
    call.require_status(sample, "expected", "received", to="test it")
    call.require_status(method, "active", to="request it")
    for other in job.analyses(call):
        if (other.sample, other.method) == (sample.number, method.code):
            raise Conflict(f"{other.number} is for this already.", fix="Use that analysis.", code="already_exists")
    due_on = call.now.date() + timedelta(days=method.turnaround_days) if sample.received_at else None
    number = f"A-{call.next_number('analysis')}"
    return call.save(Analysis(number=number, job=job.number, sample=sample.number, method=method.code, due_on=due_on))


@app.operation("POST /analyses/{analysis}/cancel")
def cancel_analysis(call: Call, analysis: Analysis, reason: Line) -> Analysis:
    """Cancel an analysis that is not yet in a run."""
    return call.move(analysis, "cancelled", status_reason=reason)


def require_in_hand(call: Call, sample: Sample) -> None:
    call.require_status(sample, "received", to="handle it")
    if sample.custodian != call.actor:
        raise Conflict(
            f"You do not hold {sample.number}: its custody is with {sample.whereabouts}.",
            fix="Use check_out_sample." if sample.storage_unit else "Ask them to hand it over or store it.",
        )
