"""Repositories, and reading and committing their files."""

from typing import Annotated, Literal

from pydantic import Field

from cle_services.apps.code import history
from cle_services.apps.code.history import FileDiff
from cle_services.apps.code.pushing import push_tree
from cle_services.apps.code.records import (
    Branch,
    Commit,
    FilePath,
    Message,
    RefName,
    Repository,
    Revision,
    Slug,
    Team,
    app,
)
from cle_services.apps.code.text import kept_lines, lines_of
from cle_services.kit import Call, Conflict, Email, Invalid, Limit, Line, Page, Shape, Text, Timestamp, page_of

Resolutions = Annotated[
    dict[str, Text | None], Field(description="The final text of each file in conflict, by path. Null deletes it.")
]

app.offer(Repository).list(filters=["topics", "archived"], search=["name", "description"]).get().update(
    "description", "topics", "default_branch", "merge_methods", "delete_branch_on_merge", role="admin"
)
app.offer(Team).list(filters=["members"]).create("name", "members", role="admin").update("members", role="admin")


class FileChange(Shape):
    action: Literal["write", "replace", "move", "delete"] = Field(
        default="write", description="write creates or overwrites the file; replace swaps `old` for `text` in it."
    )
    path: FilePath
    text: Text | None = None
    old: Text | None = Field(default=None, description="For replace: text that occurs exactly once.")
    to: FilePath | None = Field(default=None, description="For move: the new path.")


class FileText(Shape):
    path: str
    commit: str
    text: str


class CommitDiff(Shape):
    commit: Commit
    files: list[FileDiff]


class Comparison(Shape):
    merge_base: str
    ahead_by: int
    behind_by: int
    commits: list[Commit]
    files: list[FileDiff]


class FileLine(Shape):
    path: str
    line: int
    text: str


class BlamedLine(Shape):
    line: int
    text: str
    commit: str
    author: str


def _at(call: Call, repository: Repository, ref: str | None) -> Commit:
    return history.resolve(call, repository.name, ref or repository.default_branch)


def _under(path: str, folder: str | None) -> bool:
    return not folder or f"{path}/".startswith(f"{folder.strip('/')}/")


@app.operation("POST /repositories")
def create_repository(call: Call, name: Slug, description: Text = "", default_branch: RefName = "main") -> Repository:
    """Create a repository, with one empty commit on its default branch."""
    repository = call.save(Repository(name=name, description=description, default_branch=default_branch))
    root = history.write_commit(call, name, [], {}, "Initial commit")
    call.save(Branch(repository=name, name=default_branch, head=root.sha))
    return repository


@app.operation("POST /repositories/{repository}/archive", role="admin")
def archive_repository(call: Call, repository: Repository, archived: bool = True) -> Repository:
    """Make a repository read-only, or unarchive it with archived=false."""
    return call.save(repository, archived=archived)


@app.operation("GET /repositories/{repository}/files")
def list_files(
    call: Call, repository: Repository, ref: Revision | None = None, folder: Line | None = None
) -> list[str]:
    """List the paths of all files in a repository or one folder, at a ref (by default the default branch)."""
    return sorted(path for path in _at(call, repository, ref).tree if _under(path, folder))


@app.operation("GET /repositories/{repository}/file")
def read_file(call: Call, repository: Repository, path: FilePath, ref: Revision | None = None) -> FileText:
    """Read the text of a source file at a ref (by default the default branch)."""
    commit = _at(call, repository, ref)
    history.require_file(commit.tree, path)
    return FileText(path=path, commit=commit.sha, text=history.text_in(call, commit.tree, path))


@app.operation("POST /repositories/{repository}/commits")
def commit_changes(
    call: Call,
    repository: Repository,
    branch: RefName,
    message: Message,
    changes: Annotated[list[FileChange], Field(min_length=1, max_length=200)],
    expected_head: Line | None = None,
) -> Commit:
    """Write, edit, move or delete files in one commit, and push it to a branch.

    A protected branch may refuse direct commits. With expected_head, the call fails if the branch has moved on.
    """
    target = history.branch_named(call, repository.name, branch)
    if expected_head not in (None, target.head):
        raise Conflict(f"{branch} has moved on to {target.head}.", fix="Read the files again, and redo the change.")
    tree = history.tree_of(call, target.head)
    for change in changes:
        if change.action != "write":
            history.require_file(tree, change.path)
        if change.to in tree:
            raise Conflict(f"{change.to} exists already.", fix="Delete it first, or move the file elsewhere.")
        tree = history.edited(call, tree, _edits(change, history.text_in(call, tree, change.path)))
    return push_tree(call, target, tree, message)


def _edits(change: FileChange, present: str) -> history.Edits:
    match change:
        case FileChange(action="write", text=str(text), old=None, to=None):
            return {change.path: text}
        case FileChange(action="replace", text=str(text), old=str(old), to=None):
            if (count := present.count(old)) != 1:
                raise Conflict(
                    f"old occurs {count} times in {change.path}.", fix="Quote text that occurs exactly once."
                )
            return {change.path: present.replace(old, text)}
        case FileChange(action="move", text=None, old=None, to=str(to)):
            return {change.path: None, to: present}
        case FileChange(action="delete", text=None, old=None, to=None):
            return {change.path: None}
    raise Invalid(
        f"The change to {change.path} has the wrong fields for {change.action}.",
        fix="write takes text; replace takes old and text; move takes to; delete takes none.",
    )


@app.operation("GET /repositories/{repository}/commits")
def list_commits(
    call: Call,
    repository: Repository,
    ref: Revision | None = None,
    path: Line | None = None,
    author: Email | None = None,
    since: Timestamp | None = None,
    limit: Limit = 25,
    cursor: str | None = None,
) -> Page[Commit]:
    """Show the commit log of a ref, newest first, or only the commits that changed a file or folder."""
    found = [
        commit
        for commit in history.ancestry(call, _at(call, repository, ref).sha).values()
        if author in (None, commit.author)
        and (not since or commit.created_at >= since)
        and (
            not path
            or any(_under(p, path) for p in history.changed_paths(history.tree_before(call, commit), commit.tree))
        )
    ]
    return page_of(call, found, limit, cursor)


@app.operation("GET /commits/{commit}")
def get_commit(call: Call, commit: Commit) -> CommitDiff:
    """Read one commit by its sha, with its diff against its first parent."""
    return CommitDiff(commit=commit, files=history.diff(call, history.tree_before(call, commit), commit.tree))


@app.operation("GET /repositories/{repository}/compare")
def compare_refs(call: Call, repository: Repository, base: Revision, head: Revision) -> Comparison:
    """Compare two branches, tags or commits: the commits that head adds to base, and their diff since they parted."""
    old, new = _at(call, repository, base), _at(call, repository, head)
    common, commits = history.merge_base(call, old.sha, new.sha), history.between(call, old.sha, new.sha)
    return Comparison(
        merge_base=common.sha,
        ahead_by=len(commits),
        behind_by=len(history.between(call, new.sha, old.sha)),
        commits=commits,
        files=history.diff(call, common.tree, new.tree),
    )


@app.operation("GET /repositories/{repository}/search")
def search_code(
    call: Call,
    repository: Repository,
    text: Line,
    ref: Revision | None = None,
    folder: Line | None = None,
    limit: Limit = 25,
    cursor: str | None = None,
) -> Page[FileLine]:
    """Find the lines of source files that hold a text, in any letter case (grep)."""
    tree = _at(call, repository, ref).tree
    found = [
        FileLine(path=path, line=number, text=line.rstrip("\n"))
        for path in sorted(tree)
        if _under(path, folder)
        for number, line in enumerate(lines_of(history.text_in(call, tree, path)), 1)
        if text.casefold() in line.casefold()
    ]
    return page_of(call, found, limit, cursor)


@app.operation("GET /repositories/{repository}/blame")
def blame_file(call: Call, repository: Repository, path: FilePath, ref: Revision | None = None) -> list[BlamedLine]:
    """Show which commit and author last changed each line of a file."""
    head = _at(call, repository, ref)
    history.require_file(head.tree, path)
    commits = history.ancestry(call, head.sha)
    origins: dict[str, dict[int, Commit]] = {}
    for commit in reversed(commits.values()):
        text = history.text_in(call, commit.tree, path)
        origins[commit.sha] = dict.fromkeys(range(1, len(lines_of(text)) + 1), commit)
        for parent in reversed(commit.parents):
            kept = kept_lines(history.text_in(call, commits[parent].tree, path), text)
            origins[commit.sha] |= {new: origins[parent][old] for old, new in kept.items()}
    lines = lines_of(history.text_in(call, head.tree, path))
    return [
        BlamedLine(line=number, text=lines[number - 1].rstrip("\n"), commit=origin.sha, author=origin.author)
        for number, origin in origins[head.sha].items()
    ]


@app.operation("POST /commits/{commit}/cherry-pick")
def cherry_pick_commit(call: Call, commit: Commit, branch: RefName, resolutions: Resolutions | None = None) -> Commit:
    """Apply one commit's change to another branch as a new commit by the same author, as for a backport."""
    target = history.branch_named(call, commit.repository, branch)
    ours = history.tree_of(call, target.head)
    tree = history.merged_tree(call, history.tree_before(call, commit), ours, commit.tree, resolutions)
    return push_tree(call, target, tree, f"{commit.message}\n\nCherry-picked from {commit.sha}.", commit.author)


@app.operation("POST /commits/{commit}/revert")
def revert_commit(call: Call, commit: Commit, branch: RefName, resolutions: Resolutions | None = None) -> Commit:
    """Undo one commit's change with a new commit on a branch that holds it."""
    target = history.branch_named(call, commit.repository, branch)
    if commit.sha not in history.ancestry(call, target.head):
        raise Conflict(f"{branch} does not hold {commit.sha}.", fix="Name a branch that does.")
    ours = history.tree_of(call, target.head)
    tree = history.merged_tree(call, commit.tree, ours, history.tree_before(call, commit), resolutions)
    return push_tree(call, target, tree, f'Revert "{commit.subject}"\n\nReverts {commit.sha}.')
