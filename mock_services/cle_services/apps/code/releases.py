"""Tags, and the releases that are made of them."""

from typing import Annotated, Literal, Self

from cle_services.apps.code import history
from cle_services.apps.code.branches import require_free_name
from cle_services.apps.code.records import InRepository, PullRequest, RefName, Repository, Revision, Tag, app
from cle_services.kit import Call, Conflict, Download, File, Line, NotFound, Ref, Shape, Text, Timestamp, Upload


@app.resource("releases", parent="repository", unique=["repository", "tag"], moves={"draft": ["published"]})
class Release(InRepository):
    """A release of an existing tag starts as a draft. Once it is published, it and its assets stay."""

    tag: RefName
    title: Line
    notes: Text = ""
    prerelease: bool = False
    status: Literal["draft", "published"] = "draft"
    published_at: Timestamp | None = None

    def before_save(self, call: Call, old: Self | None) -> None:
        super().before_save(call, old)
        _tag_named(call, self.repository, self.tag)

    def before_delete(self, call: Call) -> None:
        super().before_delete(call)
        call.require_status(self, "draft", to="delete it")


@app.resource("assets", parent="release", unique=["release", "filename"])
class Asset(File):
    """A file that ships with a release."""

    release: Annotated[int, Ref("releases", cascade=True)]


class ReleaseNotes(Shape):
    pull_requests: list[str]
    notes: str


app.offer(Tag).list(search=["name"], sort=["-id", "name"])
app.offer(Release).list(filters=["status", "prerelease", "tag"], sort=["-id", "published_at"]).create(
    "tag", "title", "notes", "prerelease"
).update("title", "notes", "prerelease").delete()
app.offer(Asset).list()


def _tag_named(call: Call, repository: str, name: str) -> Tag:
    if tag := call.first(Tag, repository=repository, name=name):
        return tag
    raise NotFound(f"There is no tag {name} in {repository}.", fix="See list_tags, or use create_tag.")


@app.operation("POST /repositories/{repository}/tags")
def create_tag(
    call: Call, repository: Repository, name: RefName, ref: Revision | None = None, message: Text = ""
) -> Tag:
    """Tag the commit at a ref (by default the default branch), as for a version."""
    require_free_name(call, repository.name, name)
    commit = history.resolve(call, repository.name, ref or repository.default_branch)
    return call.save(Tag(repository=repository.name, name=name, commit=commit.sha, message=message))


@app.operation("DELETE /repositories/{repository}/tags")
def delete_tag(call: Call, repository: Repository, name: RefName) -> Tag:
    """Delete a tag that has no release."""
    if call.count(Release, repository=repository.name, tag=name):
        raise Conflict(f"The tag {name} has a release.", fix="Delete the release first, if it is still a draft.")
    return call.delete(_tag_named(call, repository.name, name))


@app.operation("POST /releases/{release}/publish")
def publish_release(call: Call, release: Release) -> Release:
    """Publish a draft release. It then takes no more assets, and cannot be deleted."""
    return call.move(release, "published", published_at=call.now)


@app.operation("POST /releases/{release}/assets")
def upload_asset(call: Call, release: Release, file: Upload) -> Asset:
    """Attach a file to a draft release."""
    call.get(Repository, release.repository).require_active()
    call.require_status(release, "draft", to="add an asset")
    return call.save(Asset(release=release.id, **file.file_fields()))


@app.operation("GET /assets/{asset}")
def download_asset(call: Call, asset: Asset) -> Download:
    """Read the content of a release's asset."""
    return asset.download()


@app.operation("GET /repositories/{repository}/release-notes")
def generate_release_notes(call: Call, repository: Repository, since: Revision, ref: Revision) -> ReleaseNotes:
    """Write a Markdown changelog of the pull requests merged after `since` and up to `ref`, by first label."""
    old, new = (history.resolve(call, repository.name, revision).sha for revision in (since, ref))
    shas = {commit.sha for commit in history.between(call, old, new)}
    pulls = [pull for pull in call.find(PullRequest, repository=repository.name) if pull.merge_commit in shas]
    sections: dict[str, str] = {}
    for pull in pulls:
        label = next(iter(pull.labels), "other")
        sections[label] = sections.get(label, f"## {label}\n") + f"- {pull.title} ({pull.key}, {pull.created_by})\n"
    notes = "\n".join(sections[label] for label in sorted(sections))
    return ReleaseNotes(pull_requests=[pull.key for pull in pulls], notes=notes)
