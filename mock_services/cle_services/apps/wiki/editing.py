"""Writing pages, whole or in part."""

from typing import Annotated

from pydantic import Field

from cle_services.apps.wiki import markup
from cle_services.apps.wiki.records import Body, Labels, Page, Space, Title, app
from cle_services.apps.wiki.writing import new_page, require_sections, revise, revision_of
from cle_services.kit import Call, Conflict, Line, Shape, Text

LONGEST = 200_000
Summary = Annotated[str, Field(max_length=500, description="What changed and why, for the history.")]


class PageText(Shape):
    page: Page
    ancestors: list[str]
    body: str


class SectionText(Shape):
    text: str


@app.operation("POST /spaces/{space}/pages")
def create_page(
    call: Call,
    space: Space,
    title: Title,
    body: Body,
    parent: Page | None = None,
    labels: Labels | None = None,
    draft: bool = False,
) -> Page:
    """Write a new wiki page, at the top of a space or under a parent. Titles are unique in a space."""
    return new_page(call, space, parent, title, body, labels or [], draft)


@app.operation("GET /pages/{page}")
def get_page(call: Call, page: Page, revision: int | None = None) -> PageText:
    """Read a wiki page's Markdown text, as it is or as it was at a revision, with the titles of the pages above it."""
    body = page.body if revision is None else revision_of(call, page, revision).body
    return PageText(page=page, ancestors=[above.title for above in page.lineage(call)][:0:-1], body=body)


@app.operation("PUT /pages/{page}")
def update_page(call: Call, page: Page, body: Body, summary: Summary = "", base_revision: int | None = None) -> Page:
    """Replace the whole text of a page, as a new revision. With base_revision it fails if someone has edited since."""
    if base_revision not in (None, page.revision):
        raise Conflict(
            f"{page.title} is at revision {page.revision}.",
            fix="See compare_revisions, and make your change to the present text.",
            code="edit_conflict",
        )
    return revise(call, page, body, summary)


@app.operation("POST /pages/{page}/publish")
def publish_page(call: Call, page: Page) -> Page:
    """Publish a draft, so that the space's readers see it. In a space that requires review, a manager must."""
    page.require_editor(call, "draft")
    require_sections(call, page.space, page.body)
    call.move(page, "published").require_reviewer(call)
    return page


@app.operation("POST /pages/{page}/rename")
def rename_page(call: Call, page: Page, title: Title) -> Page:
    """Change a page's title. Links to the old title still lead here, until another page takes it."""
    return revise(call, page, page.body, f"Renamed from {page.title}.", title)


@app.operation("GET /pages/{page}/outline")
def outline_page(call: Call, page: Page) -> list[markup.Section]:
    """List a page's headings (its table of contents), each with the lines of its section."""
    return markup.sections_in(page.body)


@app.operation("GET /pages/{page}/section")
def read_section(call: Call, page: Page, heading: Line) -> SectionText:
    """Read the text under one heading of a page, with its subsections."""
    return SectionText(text=markup.text_of(page.body, markup.section_named(page.body, heading)))


@app.operation("PUT /pages/{page}/section")
def replace_section(call: Call, page: Page, heading: Line, text: Body, summary: Summary = "") -> Page:
    """Replace the text under one heading, with its subsections. The heading and the rest of the page stay."""
    return revise(call, page, markup.with_text(page.body, markup.section_named(page.body, heading), text), summary)


@app.operation("POST /pages/{page}/append")
def append_to_page(call: Call, page: Page, text: Body, heading: Line | None = None, summary: Summary = "") -> Page:
    """Add text at the end of a page, or of one section. List items and table rows join a list or table that ends it."""
    section = markup.section_named(page.body, heading) if heading else None
    present = markup.text_of(page.body, section) if section else page.body.rstrip("\n")
    continues = text[:2] in ("- ", "* ", "| ") and present.rpartition("\n")[2].startswith(text[:2])
    longer = (present + ("\n" if continues else "\n\n") + text).strip("\n")
    return revise(call, page, markup.with_text(page.body, section, longer) if section else f"{longer}\n", summary)


@app.operation("POST /pages/{page}/replace")
def replace_text(
    call: Call,
    page: Page,
    old: Annotated[Text, Field(min_length=1)],
    new: Text,
    everywhere: bool = False,
    summary: Summary = "",
) -> Page:
    """Swap one exact piece of text in a page for another. It must occur once, unless everywhere is true."""
    count = page.body.count(old)
    if not count or (count > 1 and not everywhere):
        raise Conflict(f"old occurs {count} times.", fix="Quote text that occurs exactly once, or set everywhere.")
    if count * len(new) > LONGEST:
        raise Conflict("The page would be too long.", fix=f"Keep it within {LONGEST} characters.")
    return revise(call, page, page.body.replace(old, new), summary)
