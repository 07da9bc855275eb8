"""The graph of commits: finding, writing, comparing and merging them. Nothing here moves a branch."""

import hashlib
import json
from collections.abc import Mapping, Sequence
from pathlib import PurePosixPath
from typing import Literal

from cle_services.apps.code.records import Blob, Branch, Commit, Tag, Tree
from cle_services.apps.code.text import merge_text, patch_lines
from cle_services.kit import Call, Conflict, NotFound, Shape

SHA_DIGITS = 12
# New text by path. None deletes the file.
Edits = Mapping[str, str | None]


class FileDiff(Shape):
    path: str
    change: Literal["added", "modified", "deleted"]
    additions: int
    deletions: int
    patch: str


def branch_named(call: Call, repository: str, name: str) -> Branch:
    if branch := call.first(Branch, repository=repository, name=name):
        return branch
    raise NotFound(f"There is no branch {name} in {repository}.", fix="See list_branches, or use create_branch.")


def resolve(call: Call, repository: str, revision: str) -> Commit:
    if branch := call.first(Branch, repository=repository, name=revision):
        revision = branch.head
    elif tag := call.first(Tag, repository=repository, name=revision):
        revision = tag.commit
    if commit := call.first(Commit, repository=repository, sha=revision):
        return commit
    raise NotFound(f"{revision} is no branch, tag or commit of {repository}.", fix="See list_branches or list_commits.")


def ancestry(call: Call, sha: str) -> dict[str, Commit]:
    """A commit and all before it, newest first. A parent is always stored before its child."""
    found: dict[str, Commit] = {}
    waiting = [sha]
    while waiting:
        if (sha := waiting.pop()) not in found:
            found[sha] = call.get(Commit, sha)
            waiting += found[sha].parents
    return dict(sorted(found.items(), key=lambda pair: -pair[1].id))


def between(call: Call, base: str, head: str) -> list[Commit]:
    """What head has and base lacks, oldest first."""
    known = ancestry(call, base)
    return [commit for sha, commit in reversed(ancestry(call, head).items()) if sha not in known]


def merge_base(call: Call, one: str, other: str) -> Commit:
    known = ancestry(call, one)
    return next(commit for sha, commit in ancestry(call, other).items() if sha in known)


def tree_of(call: Call, sha: str) -> Tree:
    return call.get(Commit, sha).tree


def tree_before(call: Call, commit: Commit) -> Tree:
    return tree_of(call, commit.parents[0]) if commit.parents else {}


def text_in(call: Call, tree: Tree, path: str) -> str:
    return call.get(Blob, tree[path]).text if path in tree else ""


def require_file(tree: Tree, path: str) -> None:
    if path not in tree:
        raise NotFound(f"There is no file {path} at this revision.", fix="See list_files.")


def edited(call: Call, tree: Tree, edits: Edits) -> Tree:
    result = dict(tree)
    for path, text in edits.items():
        if text is None:
            result.pop(path, None)
            continue
        result[path] = sha = _digest(text)
        if not call.count(Blob, sha=sha):
            call.save(Blob(sha=sha, text=text))
    return result


def write_commit(
    call: Call, repository: str, parents: Sequence[str], tree: Tree, message: str, author: str | None = None
) -> Commit:
    for path in tree:
        if clash := next((str(folder) for folder in PurePosixPath(path).parents if str(folder) in tree), None):
            raise Conflict(f"{clash} would be both a file and a folder.", fix="Delete the file, or use another path.")
    # The serial number keeps two like commits apart while the clock stands still.
    sha = _digest(json.dumps([repository, call.next_number("commit"), parents, tree, message], sort_keys=True))
    fields = {"parents": list(parents), "author": author or call.actor, "message": message}
    return call.save(Commit.model_validate({"repository": repository, "sha": sha, "tree": tree, **fields}))


def changed_paths(old: Tree, new: Tree) -> list[str]:
    return sorted(path for path in old | new if old.get(path) != new.get(path))


def diff(call: Call, old: Tree, new: Tree) -> list[FileDiff]:
    files = []
    for path in changed_paths(old, new):
        lines = patch_lines(text_in(call, old, path), text_in(call, new, path))
        files.append(
            FileDiff(
                path=path,
                change="added" if path not in old else "modified" if path in new else "deleted",
                additions=sum(line.startswith("+") for line in lines),
                deletions=sum(line.startswith("-") for line in lines),
                patch="".join(lines),
            )
        )
    return files


def plan_merge(call: Call, base: Tree, ours: Tree, theirs: Tree) -> tuple[Edits, dict[str, str]]:
    """The edits that bring their changes to our tree, and the marked-up text of each file in conflict."""
    edits: dict[str, str | None] = {}
    conflicts = {}
    for path in changed_paths(base, theirs):
        if ours.get(path) == base.get(path):
            edits[path] = text_in(call, theirs, path) if path in theirs else None
        elif ours.get(path) != theirs.get(path):
            text, clean = merge_text(*(text_in(call, tree, path) for tree in (base, ours, theirs)))
            if clean and path in ours and path in theirs:
                edits[path] = text
            else:
                conflicts[path] = text
    return edits, conflicts


def merged_tree(call: Call, base: Tree, ours: Tree, theirs: Tree, resolutions: Edits | None = None) -> Tree:
    edits, conflicts = plan_merge(call, base, ours, theirs)
    resolutions = resolutions or {}
    if needless := sorted(set(resolutions) - set(conflicts)):
        raise Conflict(f"{', '.join(needless)} has no conflict.", fix="Give resolutions only for files in conflict.")
    if unresolved := sorted(set(conflicts) - set(resolutions)):
        raise Conflict(
            f"Both sides changed the same lines of {', '.join(unresolved)}.",
            fix="preview_merge shows conflicts. merge_branch, cherry_pick_commit and revert_commit take resolutions.",
            code="merge_conflict",
        )
    return edited(call, ours, {**edits, **resolutions})


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:SHA_DIGITS]
