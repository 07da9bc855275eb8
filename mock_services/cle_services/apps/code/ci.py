"""Starting CI runs, and reading and reporting their results."""

from typing import Literal

from cle_services.apps.code import checks, history
from cle_services.apps.code.checks import CommitStatus, Job, Result, Run, Workflow
from cle_services.apps.code.pushing import merge_those_ready
from cle_services.apps.code.records import Commit, RefName, Repository, Revision, app
from cle_services.kit import Call, Conflict, Name, Shape, Text

_SETTINGS = ("triggers", "branches", "jobs", "enabled")

app.offer(Workflow).list().create("name", *_SETTINGS, role="admin").update(*_SETTINGS, role="admin").delete(
    role="admin"
)
app.offer(Run).list(filters=["workflow", "trigger", "branch", "commit", "status", "created_at"], sort=["-id"]).get()
app.offer(Job).list(filters=["status"])


class Checks(Shape):
    commit: str
    status: Result | None
    checks: dict[str, Result]


class Log(Shape):
    status: Result
    log: str


def _settle(call: Call, run: Run) -> Run:
    checks.carry_on(call, run)
    merge_those_ready(call, run.repository)
    return run


@app.operation("POST /workflows/{workflow}/dispatch")
def dispatch_workflow(call: Call, workflow: Workflow, branch: RefName) -> Run:
    """Start a CI run by hand on a branch's newest commit. The workflow must be enabled and have the trigger manual."""
    if not workflow.enabled or "manual" not in workflow.triggers:
        raise Conflict(
            f"{workflow.name} cannot be started by hand.", fix="It must be enabled, with the trigger manual."
        )
    head = history.branch_named(call, workflow.repository, branch).head
    return _settle(call, checks.start_run(call, workflow, "manual", branch, head))


@app.operation("POST /runs/{run}/retry")
def retry_run(call: Call, run: Run, failed_only: bool = True) -> Run:
    """Re-run the jobs of a finished CI run that did not succeed, or all of them, on the same commit."""
    call.require_status(run, "failure", "cancelled", *([] if failed_only else ["success"]), to="retry it")
    for job in call.find(Job, run=run.id):
        if not failed_only or job.status != "success":
            call.save(job, status="pending", attempt=job.attempt + (job.status != "skipped"), log="")
    return _settle(call, call.save(run, attempt=run.attempt + 1))


@app.operation("POST /runs/{run}/cancel")
def cancel_run(call: Call, run: Run) -> Run:
    """Cancel the unfinished jobs of a pending CI run."""
    call.require_status(run, "pending", to="cancel it")
    for job in call.find(Job, run=run.id, status="pending"):
        call.save(job, status="cancelled", log=f"Cancelled by {call.actor}.")
    return checks.carry_on(call, run)


@app.operation("GET /jobs/{job}/log")
def read_job_log(call: Call, job: Job) -> Log:
    """Read the log of a CI job's latest attempt, which says why it failed."""
    return Log(status=job.status, log=job.log)


@app.operation("POST /jobs/{job}/result", role="admin")
def record_job_result(call: Call, job: Job, status: Literal["success", "failure"], log: Text = "") -> Run:
    """Finish a pending CI job, as its external runner would. The jobs that need it then go ahead."""
    call.require_status(job, "pending", to="give it a result")
    if any(other.plan.name in job.plan.needs for other in call.find(Job, run=job.run, status="pending")):
        raise Conflict(f"{job.check} waits for an earlier job.", fix="Record that job's result first.")
    call.save(job, status=status, log=log)
    return _settle(call, call.get(Run, job.run))


@app.operation("POST /commits/{commit}/statuses", role="admin")
def record_commit_status(
    call: Call, commit: Commit, name: Name, status: Literal["pending", "success", "failure"], description: Text = ""
) -> CommitStatus:
    """Report an outside service's check on a commit, such as a licence scan. It replaces any of that name."""
    new = CommitStatus(repository=commit.repository, commit=commit.sha, name=name, status=status)
    saved = call.save(
        call.first(CommitStatus, commit=commit.sha, name=name) or new, status=status, description=description
    )
    merge_those_ready(call, commit.repository)
    return saved


@app.operation("GET /repositories/{repository}/checks")
def summarize_checks(call: Call, repository: Repository, ref: Revision) -> Checks:
    """Show whether a ref is green: the latest result of each CI job and commit status, and all of them combined."""
    sha = history.resolve(call, repository.name, ref).sha
    results = checks.results_of(call, sha)
    return Checks(commit=sha, status=checks.overall(list(results.values())) if results else None, checks=results)
