"""Releasing a job's results on a certificate of analysis."""

from typing import Annotated, Literal

from cle_services.apps.lab.nonconformances import Nonconformance
from cle_services.apps.lab.records import Client, Job, Method, Qualifier, Sample, Verdict, app
from cle_services.kit import Call, Conflict, Download, Line, Record, Ref, Shape


class Finding(Shape):
    analysis: str
    sample: str
    description: str
    analyte: str
    method: str
    result: str
    unit: str
    verdict: Verdict | None
    qualifiers: list[Qualifier]


@app.resource("certificates", key="number", moves={"current": ["superseded"]})
class Certificate(Record):
    """A certificate of analysis, numbered after its job and revision: COA-3.1. Its content never changes."""

    number: str
    job: Annotated[str, Ref("jobs")]
    client: str
    findings: list[Finding]
    replaces: str | None
    amendment_reason: Line | None
    status: Literal["current", "superseded"] = "current"


app.offer(Certificate).list(filters=["job", "status", "created_at"])


@app.operation("GET /jobs/{job}/check")
def check_release(call: Call, job: Job) -> list[str]:
    """List what keeps a job from being released: awaited samples, unapproved analyses and open nonconformances."""
    analyses = job.analyses(call)
    blockers = [f"{sample.number} has not arrived" for sample in call.find(Sample, job=job.number, status="expected")]
    for analysis in analyses:
        if analysis.status != "approved":
            blockers.append(f"{analysis.number} is {analysis.status}")
        doubts = call.find(Nonconformance, analyses=analysis.number)
        blockers += [f"{analysis.number} is held by {one.number}" for one in doubts if one.status != "closed"]
    # An amendment may have to withdraw every result.
    if not analyses and not call.first(Certificate, job=job.number):
        blockers.append("it has no analyses")
    return blockers


@app.operation("POST /jobs/{job}/certificates")
def issue_certificate(call: Call, job: Job) -> Certificate:
    """Release a job's results on a certificate of analysis (CoA). For a reopened job it supersedes the last one.

    Every analysis must be approved, and free of open nonconformances. A confirmed failure is reported as a failure.
    """
    reason = job.status_reason
    call.move(job, "reported", status_reason=None)
    if blockers := check_release(call, job):
        raise Conflict(f"{job.number} cannot be released: {'; '.join(blockers)}.", fix="Settle these first.")
    findings = []
    for analysis in job.analyses(call):
        assert analysis.result
        method = call.get(Method, analysis.method)
        finding = Finding(
            analysis=analysis.number,
            sample=analysis.sample,
            description=call.get(Sample, analysis.sample).description,
            analyte=method.analyte,
            method=method.code,
            result=analysis.result.reported,
            unit=method.unit,
            verdict=analysis.result.verdict,
            qualifiers=analysis.result.qualifiers,
        )
        findings.append(finding)
    last = call.first(Certificate, job=job.number, status="current")
    certificate = Certificate(
        number=f"{job.number.replace('JOB', 'COA')}.{call.next_number(job.number)}",
        job=job.number,
        client=call.get(Client, job.client).name,
        findings=findings,
        replaces=call.move(last, "superseded").number if last else None,
        amendment_reason=reason,
    )
    return call.save(certificate)


@app.operation("POST /jobs/{job}/reopen")
def reopen_job(call: Call, job: Job, reason: Line) -> Job:
    """Reopen a reported job to add samples or analyses. The amended certificate will state the reason."""
    return call.move(job, "open", status_reason=reason)


@app.operation("GET /certificates/{certificate}/text")
def print_certificate(call: Call, certificate: Certificate) -> Download:
    """Print a certificate of analysis as text, for the client."""
    lines = [f"Certificate of analysis {certificate.number} ({certificate.status}) for {certificate.client}"]
    if certificate.replaces:
        lines.append(f"Replaces {certificate.replaces}: {certificate.amendment_reason}")
    for one in certificate.findings:
        remarks = "".join(f" [{remark}]" for remark in (one.verdict, *one.qualifiers) if remark)
        lines.append(f"{one.sample} {one.description}: {one.analyte} {one.result} {one.unit} by {one.method}{remarks}")
    lines.append(f"Released by {certificate.created_by} on {certificate.created_at.date()}")
    return Download(filename=f"{certificate.number}.txt", media_type="text/plain", text="\n".join(lines))
