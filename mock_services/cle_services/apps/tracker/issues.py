"""Filing issues and working on them."""

from collections.abc import Sequence

from cle_services.apps.tracker.records import (
    Attachment,
    Change,
    Comment,
    Issue,
    Link,
    LinkType,
    Milestone,
    Project,
    app,
)
from cle_services.kit import Call, Download, Email, Name, Upload

_EDITABLE = ("title", "description", "type", "priority", "assignee", "labels", "component", "milestone", "parent")
_CLONED = {"title", "description", "type", "priority", "labels", "component", "custom_fields"}

app.offer(Issue).list(
    filters=[
        *("project", "status", "resolution", "type", "priority", "assignee", "reporter", "labels", "component"),
        *("milestone", "parent", "watchers", "due_date", "created_at", "updated_at"),
    ],
    search=["key", "title", "description"],
    sort=["id", "priority", "status", "created_at", "updated_at", "due_date"],
).get().create("project", *_EDITABLE, "due_date", "custom_fields").update(
    *_EDITABLE, "due_date", "custom_fields"
).delete(role="admin")
app.offer(Comment).list(search=["body"]).create("body").update("body").delete()
app.offer(Attachment).list().delete()
app.offer(Change).list(filters=["field"])
app.offer(Link).delete()


@app.operation("POST /issues/{issue}/assign")
def assign_issue(call: Call, issue: Issue, assignee: Email | None) -> Issue:
    """Hand an issue to someone, who starts watching it. Null unassigns it."""
    watchers = [*issue.watchers, assignee] if assignee and assignee not in issue.watchers else issue.watchers
    return call.save(issue, assignee=assignee, watchers=watchers)


@app.operation("POST /issues/{issue}/clone")
def clone_issue(call: Call, issue: Issue, project: Project | None = None, milestone: Milestone | None = None) -> Issue:
    """Open an unassigned copy of an issue, related to it: for a backport, or for the same fault in another project."""
    copy = Issue(
        project=project.key if project else issue.project,
        milestone=milestone.name if milestone else None,
        **issue.model_dump(include=_CLONED),
    )
    call.save(Link(source=call.save(copy).key, type="relates_to", target=issue.key))
    return copy


@app.operation("POST /issues/{issue}/labels")
def label_issue(call: Call, issue: Issue, add: Sequence[Name] = (), remove: Sequence[Name] = ()) -> Issue:
    """Add labels to an issue or remove some, and keep its others."""
    unwanted = {name.casefold() for name in remove}
    return call.save(issue, labels=[name for name in [*issue.labels, *add] if name.casefold() not in unwanted])


@app.operation("POST /issues/{issue}/watch")
def watch_issue(call: Call, issue: Issue, person: Email | None = None, watching: bool = True) -> Issue:
    """Start or stop watching an issue. The person is you unless you name another."""
    person = person or call.actor
    if watching:
        return call.save(issue, watchers=list(dict.fromkeys([*issue.watchers, person])))
    return call.save(issue, watchers=[watcher for watcher in issue.watchers if watcher != person])


@app.operation("POST /issues/{issue}/links")
def link_issues(call: Call, issue: Issue, type: LinkType, target: Issue) -> Link:
    """Record that an issue blocks, duplicates or relates to the target issue.

    Links of the types blocks and duplicates cannot form a circle.
    """
    return call.save(Link(source=issue.key, type=type, target=target.key))


@app.operation("GET /issues/{issue}/links")
def list_links(call: Call, issue: Issue) -> list[Link]:
    """List the links from and to an issue."""
    return sorted(call.find(Link, source=issue.key) + call.find(Link, target=issue.key), key=lambda link: link.id)


@app.operation("POST /issues/{issue}/attachments")
def attach_file(call: Call, issue: Issue, file: Upload) -> Attachment:
    """Upload a file as an attachment of an issue."""
    return call.save(Attachment(issue=issue.key, **file.file_fields()))


@app.operation("GET /attachments/{attachment}")
def download_attachment(call: Call, attachment: Attachment) -> Download:
    """Read the content of an attached file."""
    return attachment.download()
