"""Projects, labels and milestones."""

from cle_services.apps.tracker.records import Issue, Label, Milestone, Project, app
from cle_services.kit import Call, Conflict, Invalid

app.offer(Project).list(filters=["archived"], search=["key", "name"]).get()
app.offer(Project).create("key", "name", "description", "lead", role="admin")
app.offer(Project).update("name", "description", "lead", role="admin")
app.offer(Label).list(search=["name", "description"]).create("name", "description", role="admin").delete(role="admin")
app.offer(Milestone).list(filters=["status"], sort=["id", "due_date"]).delete(role="admin")
app.offer(Milestone).create("name", "description", "due_date").update("description", "due_date")


@app.operation("POST /projects/{project}/archive", role="admin")
def archive_project(call: Call, project: Project, archived: bool = True) -> Project:
    """Make a finished project read-only, or unarchive it. All of its issues must be closed."""
    if archived and (keys := [issue.key for issue in _unfinished(call, project=project.key)]):
        raise Conflict(f"{project.key} has unfinished issues: {', '.join(keys)}.", fix="Close them first.")
    return call.save(project, archived=archived)


@app.operation("POST /milestones/{milestone}/close")
def close_milestone(call: Call, milestone: Milestone, move_unfinished_to: Milestone | None = None) -> Milestone:
    """Release a milestone. Its unfinished issues, if it has any, must move to another."""
    call.move(milestone, "closed")
    if move_unfinished_to and move_unfinished_to.id == milestone.id:
        raise Invalid("Issues cannot move to the milestone that is being closed.", fix="Name another milestone.")
    unfinished = _unfinished(call, milestone=milestone.name)
    for issue in unfinished:
        if move_unfinished_to is None:
            raise Conflict(
                f"{milestone.name} has unfinished issues: {', '.join(other.key for other in unfinished)}.",
                fix="Close them, or give move_unfinished_to.",
            )
        call.save(issue, milestone=move_unfinished_to.name)
    return milestone


@app.operation("POST /milestones/{milestone}/reopen")
def reopen_milestone(call: Call, milestone: Milestone) -> Milestone:
    """Let a closed milestone take work again."""
    return call.move(milestone, "open")


def _unfinished(call: Call, **equal: str) -> list[Issue]:
    return [issue for issue in call.find(Issue, **equal) if issue.status != "closed"]
