"""CI that executes nothing: a job's result follows from what its workflow declares about the commit's files."""

from collections.abc import Sequence
from fnmatch import fnmatchcase
from typing import Annotated, Literal, Self

from pydantic import Field

from cle_services.apps.code.history import text_in, tree_of
from cle_services.apps.code.records import FilePath, InRepository, Names, Slug, app
from cle_services.kit import Call, Invalid, Line, Name, Ref, Shape, Text

FLAKY_JOBS = app.quirk("flaky_jobs", list[str], "jobs, each as workflow/job, that fail their first attempt in a run")

Trigger = Literal["push", "pull_request", "manual"]
Result = Literal["pending", "success", "failure", "cancelled", "skipped"]


class Expectation(Shape):
    """The file must exist, and have or lack this text."""

    path: FilePath
    contains: Line | None = None
    lacks: Line | None = None
    message: Line = Field(description="What the log says if this does not hold.")

    def holds_for(self, text: str) -> bool:
        return (self.contains or "") in text and not (self.lacks and self.lacks in text)


class JobPlan(Shape):
    name: Slug
    needs: Names = Field(default=[], description="Earlier jobs that must succeed first.")
    expect: Annotated[list[Expectation], Field(max_length=50)] = []
    external: bool = Field(default=False, description="Stay pending until record_job_result gives the result.")


@app.resource("workflows", parent="repository", unique=["repository", "name"])
class Workflow(InRepository):
    """A CI pipeline. No code is executed: a job succeeds at once if the commit's files meet its expectations."""

    name: Slug
    triggers: Annotated[list[Trigger], Field(max_length=3)] = ["push", "pull_request", "manual"]
    branches: Names = Field(default=["*"], description="Globs for the pushed branch, or a pull request's target.")
    jobs: Annotated[list[JobPlan], Field(min_length=1, max_length=30)]
    enabled: bool = True

    def before_save(self, call: Call, old: Self | None) -> None:
        super().before_save(call, old)
        earlier: set[str] = set()
        for job in self.jobs:
            if job.name in earlier or not earlier.issuperset(job.needs):
                raise Invalid(f"The job {job.name} is out of place.", fix="List each job once, after those it needs.")
            earlier.add(job.name)


@app.resource("runs", parent="repository", indexes=["commit"])
class Run(InRepository):
    """One CI run of a workflow on a commit."""

    workflow: str
    trigger: Trigger
    branch: str
    commit: str
    attempt: int = 1
    status: Result = "pending"


@app.resource("jobs", parent="run", indexes=["commit"])
class Job(InRepository):
    """A job of a CI run. Branch protection knows it by its `check`, which is workflow/job."""

    run: Annotated[int, Ref("runs")]
    check: str
    commit: str
    plan: JobPlan = Field(exclude=True)
    attempt: int = 1
    status: Result = "pending"
    log: Text = Field(default="", exclude=True)


@app.resource("statuses", unique=["commit", "name"])
class CommitStatus(InRepository):
    commit: str
    name: Name
    status: Result
    description: Text = ""


def matches_any(name: str, patterns: Sequence[str]) -> bool:
    return any(fnmatchcase(name, pattern) for pattern in patterns)


def results_of(call: Call, sha: str) -> dict[str, Result]:
    """The latest result of each check on a commit."""
    statuses = {status.name: status.status for status in call.find(CommitStatus, commit=sha)}
    return statuses | {job.check: job.status for job in call.find(Job, commit=sha)}


def unmet_checks(call: Call, sha: str, required: Sequence[str]) -> list[str]:
    results = results_of(call, sha)
    return [
        f"The check {name} is {results.get(name, 'missing')}." for name in required if results.get(name) != "success"
    ]


def overall(results: Sequence[Result]) -> Result:
    worst_first: list[Result] = ["pending", "failure", "cancelled"]
    return next((result for result in worst_first if result in results), "success")


def trigger_runs(call: Call, repository: str, trigger: Trigger, branch: str, sha: str, matched: str) -> None:
    """A workflow runs once on a commit, though both a push and a pull request ask for it."""
    for workflow in call.find(Workflow, repository=repository, enabled=True, triggers=trigger):
        if matches_any(matched, workflow.branches) and not call.count(Run, commit=sha, workflow=workflow.name):
            start_run(call, workflow, trigger, branch, sha)


def start_run(call: Call, workflow: Workflow, trigger: Trigger, branch: str, sha: str) -> Run:
    repository = workflow.repository
    run = call.save(Run(repository=repository, workflow=workflow.name, trigger=trigger, branch=branch, commit=sha))
    for plan in workflow.jobs:
        call.save(Job(repository=repository, run=run.id, check=f"{workflow.name}/{plan.name}", commit=sha, plan=plan))
    return carry_on(call, run)


def carry_on(call: Call, run: Run) -> Run:
    """Settle each pending job whose needs are settled."""
    results: dict[str, Result] = {}
    for job in call.find(Job, run=run.id):
        needed = {results[name] for name in job.plan.needs}
        if job.status == "pending" and needed - {"success", "pending"}:
            call.save(job, status="skipped", log="Skipped: a job that this one needs did not succeed.")
        elif job.status == "pending" and "pending" not in needed and not job.plan.external:
            problems = _problems(call, job)
            call.save(job, status="failure" if problems else "success", log="\n".join(problems) or "Passed.")
        results[job.plan.name] = job.status
    return call.save(run, status=overall(list(results.values())))


def _problems(call: Call, job: Job) -> list[str]:
    if job.attempt == 1 and job.check in (call.quirk(FLAKY_JOBS) or ()):
        return ["The runner lost its connection."]
    tree = tree_of(call, job.commit)
    return [
        f"{expected.path}: {expected.message}"
        for expected in job.plan.expect
        if expected.path not in tree or not expected.holds_for(text_in(call, tree, expected.path))
    ]
