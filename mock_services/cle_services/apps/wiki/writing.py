"""Every new page and every change of text goes through here, so that each leaves a revision."""

from cle_services.apps.wiki.markup import links_in, normalised, sections_in
from cle_services.apps.wiki.records import Page, Revision, Space, app, children_of
from cle_services.kit import Call, Conflict, Invalid

DRAFTS_FIRST = app.quirk("drafts_first", bool, "true if a new page is silently a draft until publish_page")
REQUIRED_SECTIONS = app.quirk("required_sections", dict[str, list[str]], "{space key: [headings that its pages need]}")
SUMMARY_REQUIRED = app.quirk("summary_required", bool, "true if each edit of a published page needs a summary")

DEEPEST = 20


def position_under(call: Call, space: str, parent: Page | None, height: int = 1) -> int:
    """The last place under a parent, if it can take a tree of this height."""
    if parent:
        if parent.space != space:
            raise Invalid(f"The parent is in {parent.space}, not {space}.", fix="Choose a parent in the same space.")
        call.require_status(parent, "published", to="put pages under it")
        if len(list(parent.lineage(call))) + height > DEEPEST:
            raise Invalid(f"Pages nest at most {DEEPEST} deep.", fix="Choose a parent further up.")
    return 1 + max((page.position for page in children_of(call, space, parent.id if parent else None)), default=0)


def new_page(
    call: Call, space: Space, parent: Page | None, title: str, body: str, labels: list[str], draft: bool
) -> Page:
    space.require_open(call, "editor")
    page = Page(
        space=space.key,
        parent=parent.id if parent else None,
        position=position_under(call, space.key, parent),
        title=title,
        labels=labels,
        owner=call.actor,
        status="draft" if draft or call.quirk(DRAFTS_FIRST) else "published",
    )
    return revise(call, call.save(page), body, "Created.")


def revise(call: Call, page: Page, body: str, summary: str, title: str | None = None) -> Page:
    page.require_editor(call)
    page.require_reviewer(call)
    body, title = normalised(body), title or page.title
    if page.revision and (body, title) == (page.body, page.title):
        raise Conflict("That changes nothing.", fix="The page reads so already.")
    if page.status == "published":
        require_sections(call, page.space, body)
        if call.quirk(SUMMARY_REQUIRED) and not summary.strip():
            raise Invalid("An edit needs a summary here.", fix="Say in summary what you changed.", code="policy")
    former = [name for name in dict.fromkeys([*page.former_titles, page.title]) if name != title]
    if body != page.body:
        # Nobody has vouched for the new text.
        page.verified_until = page.verified_by = None
    call.save(page, title=title, body=body, revision=page.revision + 1, links=links_in(body), former_titles=former)
    call.save(Revision(page=page.id, number=page.revision, title=title, body=body, summary=summary))
    return page


def require_sections(call: Call, space: str, body: str) -> None:
    if needed := (call.quirk(REQUIRED_SECTIONS) or {}).get(space):
        present = {section.heading.casefold() for section in sections_in(body)}
        if missing := [heading for heading in needed if heading.casefold() not in present]:
            raise Invalid(
                f"A page of {space} needs more sections.", fix=f"Add the headings: {', '.join(missing)}.", code="policy"
            )


def revision_of(call: Call, page: Page, number: int) -> Revision:
    if found := call.first(Revision, page=page.id, number=number):
        return found
    raise Invalid(f"{page.title} has no revision {number}.", fix=f"Give a number from 1 to {page.revision}.")
