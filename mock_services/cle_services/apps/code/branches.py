"""Branches, merges between them, and their protection."""

from typing import Annotated, Literal

from pydantic import Field

from cle_services.apps.code import history, pushing
from cle_services.apps.code.checks import trigger_runs
from cle_services.apps.code.contents import Resolutions
from cle_services.apps.code.protection import code_owners, protection_of, require_unprotected
from cle_services.apps.code.records import (
    Branch,
    Commit,
    FilePath,
    Message,
    Protection,
    ProtectionRule,
    RefName,
    Repository,
    Revision,
    Tag,
    app,
)
from cle_services.kit import Call, Conflict, Shape

app.offer(Branch).list(search=["name"], sort=["name", "updated_at"])
app.offer(ProtectionRule).list().create("pattern", *Protection.model_fields, role="admin").update(
    "pattern", *Protection.model_fields, role="admin"
).delete(role="admin")


class MergePreview(Shape):
    outcome: Literal["up_to_date", "fast_forward", "merge_commit", "conflict"]
    conflicts: dict[str, str] = Field(description="Each file in conflict, with markers around the lines in question.")


class BranchProtection(Shape):
    protection: Protection | None


def require_free_name(call: Call, repository: str, name: str) -> None:
    """Branches, tags and commits share one space of names, so that a ref means one thing."""
    taken = (call.count(model, repository=repository, name=name) for model in (Branch, Tag))
    if any(taken) or call.count(Commit, sha=name):
        raise Conflict(f"The ref {name} already exists.", fix="Choose another name.", code="already_exists")


@app.operation("POST /repositories/{repository}/branches")
def create_branch(call: Call, repository: Repository, name: RefName, start: Revision | None = None) -> Branch:
    """Create a branch at a ref (by default the default branch)."""
    require_free_name(call, repository.name, name)
    head = history.resolve(call, repository.name, start or repository.default_branch).sha
    # Or else unreviewed commits could be given a protected name, such as release/2.
    protected = [b for b in call.find(Branch, repository=repository.name) if protection_of(call, b.repository, b.name)]
    if protection_of(call, repository.name, name) and not any(
        head in history.ancestry(call, b.head) for b in protected
    ):
        call.require_role("admin", "start a protected branch from commits that no protected branch holds")
    trigger_runs(call, repository.name, "push", name, head, name)
    return call.save(Branch(repository=repository.name, name=name, head=head))


@app.operation("DELETE /repositories/{repository}/branches")
def delete_branch(call: Call, repository: Repository, name: RefName) -> Branch:
    """Delete a branch and close its open pull requests. The default branch and protected ones cannot be deleted."""
    branch = history.branch_named(call, repository.name, name)
    if name == repository.default_branch:
        raise Conflict(f"{name} is the default branch.", fix="Have an admin make another the default first.")
    require_unprotected(call, repository.name, name, "delete it")
    for pull in pushing.open_pulls(call, branch):
        call.move(pull, "closed", auto_merge=None)
    return call.delete(branch)


@app.operation("POST /repositories/{repository}/branches/rename")
def rename_branch(call: Call, repository: Repository, name: RefName, new_name: RefName) -> Branch:
    """Rename an unprotected branch. Its open pull requests follow. Renaming the default branch takes an admin."""
    branch = history.branch_named(call, repository.name, name)
    require_free_name(call, repository.name, new_name)
    require_unprotected(call, repository.name, name, "rename it")
    require_unprotected(call, repository.name, new_name, "give a branch that name")
    for pull in pushing.open_pulls(call, branch):
        call.save(pull, **{"source" if pull.source == name else "target": new_name})
    call.save(branch, name=new_name)
    if name == repository.default_branch:
        call.require_role("admin", "rename the default branch")
        call.save(repository, default_branch=new_name)
    return branch


@app.operation("POST /repositories/{repository}/branches/reset")
def reset_branch(call: Call, repository: Repository, name: RefName, to: Revision) -> Branch:
    """Point an unprotected branch at any commit, dropping later ones (a force push)."""
    branch = history.branch_named(call, repository.name, name)
    pushing.force_push(call, branch, history.resolve(call, repository.name, to).sha)
    return branch


@app.operation("GET /repositories/{repository}/merges/preview")
def preview_merge(call: Call, repository: Repository, source: Revision, target: Revision) -> MergePreview:
    """Show what merging source into target would do, with the text of any merge conflicts. It changes nothing."""
    theirs, ours = (history.resolve(call, repository.name, ref) for ref in (source, target))
    base = history.merge_base(call, ours.sha, theirs.sha)
    if base.sha in (theirs.sha, ours.sha):
        return MergePreview(outcome="up_to_date" if base.sha == theirs.sha else "fast_forward", conflicts={})
    conflicts = history.plan_merge(call, base.tree, ours.tree, theirs.tree)[1]
    return MergePreview(outcome="conflict" if conflicts else "merge_commit", conflicts=conflicts)


@app.operation("POST /repositories/{repository}/merges")
def merge_branch(
    call: Call,
    repository: Repository,
    source: Revision,
    target: RefName,
    message: Message | None = None,
    resolutions: Resolutions | None = None,
) -> Commit:
    """Merge a ref into a branch without a pull request, resolving any conflicts. It fast-forwards where it can.

    To update a pull request that is behind or in conflict, merge its target branch into its source branch.
    """
    branch, theirs = history.branch_named(call, repository.name, target), history.resolve(call, repository.name, source)
    base = history.merge_base(call, branch.head, theirs.sha)
    if base.sha == theirs.sha:
        raise Conflict(f"{target} already holds all of {source}.", fix="Nothing needs doing.")
    tree = history.merged_tree(call, base.tree, history.tree_of(call, branch.head), theirs.tree, resolutions)
    if base.sha == branch.head:
        return pushing.push(call, branch, theirs)
    message = message or f"Merge {source} into {target}"
    return pushing.push(
        call, branch, history.write_commit(call, repository.name, [branch.head, theirs.sha], tree, message)
    )


@app.operation("GET /repositories/{repository}/protection")
def get_branch_protection(call: Call, repository: Repository, branch: RefName) -> BranchProtection:
    """Show the protection in force for a branch name, from all rules that match it. Null if it is unprotected."""
    return BranchProtection(protection=protection_of(call, repository.name, branch))


@app.operation("GET /repositories/{repository}/owners")
def find_code_owners(
    call: Call,
    repository: Repository,
    paths: Annotated[list[FilePath], Field(max_length=100)],
    ref: Revision | None = None,
) -> dict[str, list[str]]:
    """Find who owns each of these files, by the file CODEOWNERS at the repository's root. Teams are expanded."""
    owners = code_owners(call, history.resolve(call, repository.name, ref or repository.default_branch).tree, paths)
    return {path: owners.get(path, []) for path in paths}
