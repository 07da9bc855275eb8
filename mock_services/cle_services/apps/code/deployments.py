"""Which commit is live in which environment. Nothing is really deployed."""

from typing import Annotated, Literal

from pydantic import Field

from cle_services.apps.code import history
from cle_services.apps.code.checks import matches_any, unmet_checks
from cle_services.apps.code.records import InRepository, Names, People, Revision, Slug, app
from cle_services.kit import Call, Conflict, Forbidden, Line, Ref, Text


@app.resource("environments", parent="repository", unique=["repository", "name"])
class Environment(InRepository):
    """A place to deploy to, such as production, with the gates that a deployment must pass."""

    name: Slug
    refs: Names = Field(default=["*"], description="Globs for the branches and tags that may be deployed.")
    required_checks: Names = []
    approvers: People = Field(default=[], description="If there are any, one must approve each deployment.")


@app.resource(
    "deployments",
    parent="environment",
    moves={"waiting": ["live", "rejected", "superseded"], "live": ["superseded", "rolled_back"], "superseded": []},
)
class Deployment(InRepository):
    """An environment has at most one live deployment."""

    environment: Annotated[int, Ref("environments")]
    ref: str
    commit: str
    note: Text = ""
    status: Literal["waiting", "live", "rejected", "superseded", "rolled_back"] = "waiting"
    was_live: bool = False
    reviewed_by: str | None = None


_GATES = ("refs", "required_checks", "approvers")
app.offer(Environment).list().create("name", *_GATES, role="admin").update(*_GATES, role="admin")
app.offer(Deployment).list(filters=["status", "created_at"], sort=["-id"])


def _go_live(call: Call, deployment: Deployment) -> Deployment:
    call.move(deployment, "live", was_live=True)
    for other in call.find(Deployment, environment=deployment.environment):
        # An older request, approved late, would take the environment backwards.
        if other.id < deployment.id and other.status in ("live", "waiting"):
            call.move(other, "superseded")
    return deployment


def _request(call: Call, environment: Environment, ref: str, sha: str, note: str) -> Deployment:
    return call.save(
        Deployment(repository=environment.repository, environment=environment.id, ref=ref, commit=sha, note=note)
    )


@app.operation("POST /environments/{environment}/deployments")
def deploy_ref(call: Call, environment: Environment, ref: Revision, note: Text = "") -> Deployment:
    """Deploy an allowed ref whose required checks are green. It goes live at once unless it needs approval."""
    sha = history.resolve(call, environment.repository, ref).sha
    if not matches_any(ref, environment.refs):
        raise Conflict(f"{ref} may not go to {environment.name}.", fix=f"It takes: {', '.join(environment.refs)}.")
    if unmet := unmet_checks(call, sha, environment.required_checks):
        raise Conflict(" ".join(unmet), fix="Deploy a commit whose checks have succeeded.")
    deployment = _request(call, environment, ref, sha, note)
    return deployment if environment.approvers else _go_live(call, deployment)


@app.operation("POST /deployments/{deployment}/review")
def review_deployment(call: Call, deployment: Deployment, approve: bool) -> Deployment:
    """Approve a waiting deployment, which goes live, or reject it. It takes an approver other than its requester."""
    call.require_status(deployment, "waiting", to="review it")
    others = set(call.get(Environment, deployment.environment).approvers) - {deployment.created_by}
    if call.actor not in others:
        raise Forbidden("You may not review this deployment.", fix=f"Ask {' or '.join(sorted(others)) or 'an admin'}.")
    call.save(deployment, reviewed_by=call.actor)
    return _go_live(call, deployment) if approve else call.move(deployment, "rejected")


@app.operation("POST /environments/{environment}/rollback")
def roll_back_environment(call: Call, environment: Environment, reason: Line) -> Deployment:
    """Put back the last commit that was live before the present one and was not rolled back. It needs no approval."""
    past = call.find(Deployment, environment=environment.id, was_live=True)
    bad = {deployment.commit for deployment in past if deployment.status in ("live", "rolled_back")}
    good = [deployment for deployment in past if deployment.commit not in bad]
    if not good:
        raise Conflict(f"{environment.name} has no earlier deployment to go back to.", fix="Use deploy_ref.")
    call.move(past[-1], "rolled_back")
    return _go_live(call, _request(call, environment, good[-1].ref, good[-1].commit, reason))
