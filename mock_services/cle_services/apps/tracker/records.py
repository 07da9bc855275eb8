"""The tracker's data, and the rules that hold whichever operation changes it."""

from typing import Annotated, Literal, Self

from pydantic import Field, PositiveInt

from cle_services.kit import App, Call, Conflict, Day, Email, File, Invalid, Line, Name, Record, Ref, Text, Timestamp

app = App("tracker", "An issue tracker: projects, issues, workflow, comments, labels, links and milestones.")

FIXED_LABELS = app.quirk("fixed_labels", bool, "true to refuse labels that do not exist, where they would be created")
DEFAULT_ASSIGNEE = app.quirk("default_assignee", Email, "the person who silently gets new issues that name nobody")
WIP_LIMIT = app.quirk("wip_limit", PositiveInt, "the most issues that one person may have in progress")

Status = Literal["open", "in_progress", "in_review", "closed"]
Priority = Literal["low", "medium", "high", "critical"]
Resolution = Literal["fixed", "wont_fix", "duplicate", "invalid", "cannot_reproduce", "not_applicable"]
LinkType = Literal["blocks", "duplicates", "relates_to"]
IssueKey = Annotated[str, Ref("issues", cascade=True)]

_NOT_IN_HISTORY = {*Record.model_fields, "closed_at", "watchers"}


@app.resource("projects", key="key")
class Project(Record):
    """A project's key, such as CORE, starts the keys of its issues."""

    key: Annotated[str, Field(pattern=r"^[A-Z][A-Z0-9]{1,9}$")]
    name: Name
    description: Text = ""
    lead: Email | None = None
    archived: bool = False


@app.resource("labels", key="name")
class Label(Record):
    """Labels are shared by all projects."""

    name: Name
    description: Text = ""

    def before_delete(self, call: Call) -> None:
        for issue in call.find(Issue, labels=self.name):
            call.save(issue, labels=[name for name in issue.labels if name != self.name])


@app.resource("milestones", key="name", moves={"open": ["closed"], "closed": ["open"]})
class Milestone(Record):
    """A release or deadline that issues of any project are planned for."""

    name: Name
    description: Text = ""
    due_date: Day | None = None
    status: Literal["open", "closed"] = "open"


@app.resource("issues", key="key", indexes=["assignee", "created_at", "updated_at"])
class Issue(Record):
    """An issue has a key such as CORE-12. Its status changes only through transition_issue."""

    key: str = ""
    project: Annotated[str, Ref("projects")] = Field(description="The project's key.")
    title: Line
    description: Text = ""
    type: Literal["bug", "task", "feature", "epic"] = "task"
    priority: Priority = "medium"
    status: Status = "open"
    resolution: Resolution | None = None
    reporter: str = ""
    assignee: Email | None = None
    labels: Annotated[list[Name], Field(max_length=50)] = []
    component: Name | None = None
    milestone: Annotated[str | None, Ref("milestones")] = Field(default=None, description="The milestone's name.")
    parent: Annotated[str | None, Ref("issues")] = Field(
        default=None, description="The key of the issue that this is part of."
    )
    due_date: Day | None = None
    custom_fields: dict[Name, Line] = Field(
        default={}, description="Further named values. An update replaces them all."
    )
    watchers: list[Email] = []
    closed_at: Timestamp | None = None

    def before_save(self, call: Call, old: Self | None) -> None:
        self.require_active_project(call)
        if old is None:
            self.key, self.reporter = f"{self.project}-{call.next_number(self.project)}", call.actor
            self.assignee = self.assignee or call.quirk(DEFAULT_ASSIGNEE)
        self.labels = list(dict.fromkeys(_label_name(call, name) for name in self.labels))
        if self.status != "closed":
            self._require_open_surroundings(call)
        if self.status == "in_progress" and (not old or (old.status, old.assignee) != (self.status, self.assignee)):
            self._require_capacity(call)
        ancestor = self.parent
        while ancestor:
            if ancestor == self.key:
                raise Conflict(f"{self.key} would be part of itself.", fix="Choose a parent that is not under it.")
            ancestor = call.get(Issue, ancestor).parent

    def after_save(self, call: Call, old: Self | None) -> None:
        if old is None:
            return
        before = old.model_dump(mode="json")
        for field, value in self.model_dump(mode="json", exclude=_NOT_IN_HISTORY).items():
            if value != before[field]:
                call.save(Change(issue=self.key, field=field, old=_as_text(before[field]), new=_as_text(value)))

    def before_delete(self, call: Call) -> None:
        self.require_active_project(call)

    def require_active_project(self, call: Call) -> None:
        if call.get(Project, self.project).archived:
            raise Conflict(f"The project {self.project} is archived and read-only.", fix="Have an admin unarchive it.")

    def _require_open_surroundings(self, call: Call) -> None:
        if self.milestone and call.get(Milestone, self.milestone).status == "closed":
            raise Conflict(
                f"The milestone {self.milestone} is closed, and cannot hold unfinished work.",
                fix="Give the issue another milestone or none, or reopen the milestone.",
            )
        if self.parent and call.get(Issue, self.parent).resolution == "fixed":
            raise Conflict(f"{self.parent} is fixed, and cannot have unfinished parts.", fix=f"Reopen {self.parent}.")

    def _require_capacity(self, call: Call) -> None:
        limit = call.quirk(WIP_LIMIT)
        if limit and self.assignee and call.count(Issue, assignee=self.assignee, status="in_progress") >= limit:
            raise Conflict(
                f"{self.assignee} is at the limit of {limit} in progress.",
                fix="Move one of their issues out of in_progress, or assign this one to someone else.",
                code="policy",
            )


@app.resource("comments", parent="issue")
class Comment(Record):
    """Only its author, or an admin, may change or delete a comment."""

    issue: IssueKey
    author: str = ""
    body: Annotated[Text, Field(min_length=1)]

    def before_save(self, call: Call, old: Self | None) -> None:
        self.author = self.author or call.actor
        _require_may_change(call, self.issue, self, "comment")

    def before_delete(self, call: Call) -> None:
        _require_may_change(call, self.issue, self, "comment")


@app.resource("attachments", parent="issue")
class Attachment(File):
    """Only the person who attached a file, or an admin, may delete it."""

    issue: IssueKey

    def before_save(self, call: Call, old: Self | None) -> None:
        _require_may_change(call, self.issue, self, "attachment")

    def before_delete(self, call: Call) -> None:
        _require_may_change(call, self.issue, self, "attachment")


@app.resource("links", unique=["source", "type", "target"])
class Link(Record):
    """A link reads as a sentence: source blocks target, or source duplicates target."""

    source: IssueKey
    type: LinkType
    target: IssueKey

    def before_save(self, call: Call, old: Self | None) -> None:
        call.get(Issue, self.source).require_active_project(call)
        if self.source == self.target:
            raise Invalid("An issue cannot be linked to itself.", fix="Name another issue as the target.")
        if self.type == "relates_to":
            if call.first(Link, source=self.target, type=self.type, target=self.source):
                raise Conflict("These issues are already related.", fix="Nothing needs doing.", code="already_exists")
        elif self.source in self._reachable_from_target(call):
            raise Conflict(
                f"{self.target} already {self.type} {self.source}, directly or through others.",
                fix="Links of this type cannot form a circle. Delete one of the others first.",
            )

    def before_delete(self, call: Call) -> None:
        call.get(Issue, self.source).require_active_project(call)

    def _reachable_from_target(self, call: Call) -> set[str]:
        reached, waiting = {self.target}, [self.target]
        while waiting:
            further = {link.target for link in call.find(Link, source=waiting.pop(), type=self.type)} - reached
            reached |= further
            waiting += further
        return reached


@app.resource("changes", parent="issue")
class Change(Record):
    """The history of an issue: who changed which field, when, from what and to what."""

    issue: IssueKey
    field: str
    old: str | None
    new: str | None


def _label_name(call: Call, name: str) -> str:
    if label := call.first(Label, name=name):
        return label.name
    if call.quirk(FIXED_LABELS):
        known = ", ".join(label.name for label in call.find(Label)) or "none"
        raise Invalid(f"There is no label {name}.", fix=f"Use existing labels: {known}.", code="policy")
    return call.save(Label(name=name)).name


def _require_may_change(call: Call, issue: str, record: Record, noun: str) -> None:
    call.get(Issue, issue).require_active_project(call)
    if record.created_by != call.actor:
        call.require_role("admin", f"change another person's {noun}")


def _as_text(value: object) -> str | None:
    if isinstance(value, dict):
        value = [f"{name}: {item}" for name, item in value.items()]
    if isinstance(value, list):
        return ", ".join(value) or None
    return None if value is None else str(value)
