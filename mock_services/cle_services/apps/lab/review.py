"""A second person's review of a run."""

from cle_services.apps.lab.nonconformances import doubt
from cle_services.apps.lab.qc import QcResult
from cle_services.apps.lab.records import Method, Run, app
from cle_services.apps.lab.runs import work_on
from cle_services.kit import Call, Conflict, Forbidden, Line


@app.operation("GET /runs/{run}/check")
def check_run(call: Call, run: Run) -> list[str]:
    """List what keeps a run from approval: missing results or QC, failed QC, and results on a lapsed calibration."""
    call.require_status(run, "open", "completed", to="check it")
    return _gaps(call, run) + _faults(call, run)


@app.operation("POST /runs/{run}/complete")
def complete_run(call: Call, run: Run) -> Run:
    """Hand a run in for review, which locks it. It needs all results, a control and, if there is an LOQ, a blank."""
    work_on(call, run)
    if gaps := _gaps(call, run):
        raise Conflict(f"{run.number} is unfinished: {'; '.join(gaps)}.", fix="Enter these first.")
    return call.move(run, "completed")


@app.operation("POST /runs/{run}/approve")
def approve_run(call: Call, run: Run) -> Run:
    """Approve a completed run that you did not work on, and its results. Failed QC or a lapsed calibration blocks it.

    Each result that is out of specification opens a nonconformance.
    """
    call.require_status(run, "completed", to="approve it")
    if call.actor in run.analysts:
        raise Forbidden(f"You worked on {run.number}, so you cannot approve it.", fix="Ask a colleague to review it.")
    if problems := check_run(call, run):
        raise Conflict(f"{run.number} cannot be approved: {'; '.join(problems)}.", fix="Use reject_run, and rerun it.")
    for analysis in run.analyses(call):
        call.move(analysis, "approved")
        if analysis.result and analysis.result.verdict == "fail":
            title = f"{analysis.method} on {analysis.sample} is {analysis.result.reported}"
            doubt(call, "out_of_specification", title, [analysis])
    return call.move(run, "approved", reviewed_by=call.actor)


@app.operation("POST /runs/{run}/reject")
def reject_run(call: Call, run: Run, reason: Line) -> Run:
    """Reject a run, so that its analyses are pending again. Their results are kept as earlier results.

    A result out of specification is not set aside unless QC or calibration failed: a finished run is refused, and an
    unfinished one opens a nonconformance.
    """
    call.move(run, "rejected", status_reason=reason, reviewed_by=call.actor)
    failing = [one for one in run.analyses(call) if one.result and one.result.verdict == "fail"]
    if failing and not _faults(call, run):
        if not _gaps(call, run):
            raise Conflict(
                f"{run.number} is valid, and {failing[0].number} is out of specification.",
                fix="Have it approved. A retest then needs the nonconformance to find a laboratory error.",
            )
        doubt(call, "out_of_specification", f"{run.number} was abandoned with failing results", failing)
    for analysis in run.analyses(call):
        call.move(analysis, "pending", run=None, result=None)
    return run


def _faults(call: Call, run: Run) -> list[str]:
    failures = call.find(QcResult, run=run.number, passed=False)
    faults = [f"QC failed: {failure.control or 'the blank'} read {failure.value}" for failure in failures]
    for analysis in run.analyses(call):
        if analysis.result and "uncalibrated" in analysis.result.qualifiers:
            faults.append(f"{analysis.number} was measured with no current calibration")
    return faults


def _gaps(call: Call, run: Run) -> list[str]:
    gaps = [f"{analysis.number} has no result" for analysis in run.analyses(call) if analysis.result is None]
    checks = call.find(QcResult, run=run.number)
    if not any(check.control for check in checks):
        gaps.append("it has no control (record_control)")
    if call.get(Method, run.method).loq and all(check.control for check in checks):
        gaps.append("it has no blank (record_blank)")
    return gaps
