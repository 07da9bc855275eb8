"""Repositories, their history and their pull requests. The records of CI and releases are beside their operations."""

from typing import Annotated, Literal, Self

from pydantic import Field

from cle_services.kit import App, Call, Conflict, Email, Line, Name, Record, Ref, Shape, Text, Timestamp

app = App("code", "Code hosting: branches, commits, pull requests, reviews, protection, CI, releases and deployments.")

Slug = Annotated[str, Field(pattern=r"^[a-z0-9][a-z0-9._-]{0,59}$", examples=["web-shop"])]
RefName = Annotated[
    str, Field(max_length=120, pattern=r"^[A-Za-z0-9_]+([./+-][A-Za-z0-9_]+)*$", examples=["main", "fix/totals"])
]
Revision = Annotated[Line, Field(description="A branch, a tag or a commit's sha.", examples=["main"])]
FilePath = Annotated[
    str, Field(max_length=300, pattern=r"^(\.?[^./\r\n][^/\r\n]*/)*\.?[^./\r\n][^/\r\n]*$", examples=["src/cart.py"])
]
Message = Annotated[Text, Field(pattern=r"\S")]
Names = Annotated[list[Name], Field(max_length=50)]
People = Annotated[list[Email], Field(max_length=50)]
MergeMethod = Literal["merge", "squash", "rebase"]
# The sha of each file's blob, by path.
Tree = dict[str, str]


@app.resource("repositories", key="name")
class Repository(Record):
    """A new repository has one empty commit on its default branch. An archived one is read-only."""

    name: Slug
    description: Text = ""
    topics: Names = []
    default_branch: RefName = "main"
    merge_methods: Annotated[list[MergeMethod], Field(min_length=1, max_length=3)] = ["merge", "squash", "rebase"]
    delete_branch_on_merge: bool = False
    archived: bool = False

    def before_save(self, call: Call, old: Self | None) -> None:
        if old and self.archived:
            old.require_active()
        if old and not call.first(Branch, repository=self.name, name=self.default_branch):
            raise Conflict(f"There is no branch {self.default_branch}.", fix="Create it before making it the default.")

    def require_active(self) -> None:
        if self.archived:
            raise Conflict(f"The repository {self.name} is archived and read-only.", fix="Have an admin unarchive it.")


class InRepository(Record):
    repository: Annotated[str, Ref("repositories")]

    def before_save(self, call: Call, old: Self | None) -> None:
        call.get(Repository, self.repository).require_active()

    def before_delete(self, call: Call) -> None:
        call.get(Repository, self.repository).require_active()


@app.resource("teams", key="name")
class Team(Record):
    """A CODEOWNERS file names a team as @name."""

    name: Slug
    members: People = []


@app.resource("blobs", key="sha")
class Blob(Record):
    sha: str
    text: str


@app.resource("commits", key="sha")
class Commit(InRepository):
    sha: str
    parents: list[str]
    author: str
    message: str
    tree: Tree = Field(exclude=True)

    @property
    def subject(self) -> str:
        return self.message.strip().partition("\n")[0]


@app.resource("branches", parent="repository", unique=["repository", "name"])
class Branch(InRepository):
    """`head` is the sha of a branch's newest commit."""

    name: RefName
    head: str


@app.resource("tags", parent="repository", unique=["repository", "name"])
class Tag(InRepository):
    """A tag names one commit, and never moves."""

    name: RefName
    commit: str
    message: Text = ""


class Protection(Shape):
    require_pull_request: bool = Field(default=True, description="Refuse direct commits and merges.")
    required_approvals: Annotated[int, Field(ge=0, le=10)] = 0
    required_checks: Names = Field(default=[], description="Each is workflow/job, or the name of a commit status.")
    require_code_owners: bool = Field(default=False, description="An owner of each changed file must approve.")
    dismiss_stale_approvals: bool = Field(default=False, description="New commits dismiss earlier approvals.")
    require_up_to_date: bool = Field(default=False, description="The source must hold the target's newest commit.")
    require_resolved_threads: bool = False
    require_linear_history: bool = Field(default=False, description="Refuse merge commits.")


@app.resource("protection_rules", parent="repository", unique=["repository", "pattern"])
class ProtectionRule(Protection, InRepository):
    """Branch protection. A branch that matches is never reset, renamed or deleted. Of several rules, all apply."""

    pattern: Name = Field(description="A branch name, or a glob such as release/*.")


@app.resource("pull_requests", key="key", moves={"open": ["merged", "closed"], "closed": ["open"]})
class PullRequest(InRepository):
    """A pull request has a key such as shop-12. It proposes the commits from `base` to `head` for the target branch."""

    key: str
    title: Line
    description: Text = ""
    source: RefName
    target: RefName
    head: str
    base: str
    status: Literal["open", "merged", "closed"] = "open"
    draft: bool = False
    labels: Names = []
    requested_reviewers: list[Email] = []
    auto_merge: MergeMethod | None = None
    merge_commit: str | None = None
    merged_onto: str | None = Field(default=None, description="The target's newest commit just before the merge.")
    merged_by: str | None = None
    merged_at: Timestamp | None = None


class OnPullRequest(Record):
    pull_request: Annotated[str, Ref("pull_requests")]

    def before_save(self, call: Call, old: Self | None) -> None:
        call.get(Repository, call.get(PullRequest, self.pull_request).repository).require_active()


@app.resource("reviews", parent="pull_request")
class Review(OnPullRequest):
    """Each reviewer's latest approval or request for changes stands until it is dismissed."""

    commit: str
    verdict: Literal["approve", "request_changes", "comment"]
    body: Text = ""
    dismissed_because: Line | None = None


@app.resource("threads", parent="pull_request")
class Thread(OnPullRequest):
    """A review conversation about one line. It follows the line as commits move it, and is outdated once it changes."""

    path: str
    line: int
    body: Message
    suggestion: Text | None = None
    outdated: bool = False
    resolved: bool = False


@app.resource("comments", parent="pull_request")
class Comment(OnPullRequest):
    """A comment on a pull request, or a reply in one of its threads. Only its author or an admin changes it."""

    thread: Annotated[int | None, Ref("threads")] = Field(default=None, description="The thread that this answers.")
    body: Message

    def before_save(self, call: Call, old: Self | None) -> None:
        super().before_save(call, old)
        if self.created_by != call.actor:
            call.require_role("admin", "change another person's comment")
        if self.thread and call.get(Thread, self.thread).pull_request != self.pull_request:
            raise Conflict(f"Thread {self.thread} is on another pull request.", fix="See list_threads.")

    def before_delete(self, call: Call) -> None:
        self.before_save(call, self)
