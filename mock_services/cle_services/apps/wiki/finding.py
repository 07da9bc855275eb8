"""Finding pages by title, text, place and link, and taking them out of the wiki."""

import html
from collections import Counter
from collections.abc import Iterator
from typing import Literal

from cle_services import kit
from cle_services.apps.wiki.markup import MARKDOWN
from cle_services.apps.wiki.records import Page, Space, app, children_of, titled
from cle_services.kit import Call, Download, Limit, Line, NotFound, Shape, matches, page_of

app.offer(Page).list(
    filters=["space", "parent", "status", "labels", "owner", "created_by", "updated_at"],
    search=["title"],
    sort=["id", "title", "position", "updated_at"],
)


class Brief(Shape):
    id: int
    space: str
    title: str


class Hit(Brief):
    excerpt: str


class Node(Brief):
    depth: int


def brief(page: Page) -> Brief:
    return Brief(id=page.id, space=page.space, title=page.title)


def current_pages(call: Call, space: Space | None) -> list[Page]:
    """The published pages that the caller can read, in one space or in all that are not archived."""
    spaces = [space] if space else call.find(Space, archived=False)
    return [p for each in spaces for p in call.find(Page, space=each.key, status="published") if p.is_visible(call)]


class Links:
    """Where links lead, with each space's titles read once."""

    def __init__(self, call: Call) -> None:
        self._spaces = {space.key for space in call.find(Space)}
        pages = [page for page in reversed(call.find(Page)) if page.status in ("published", "archived")]
        self._pages = {(page.space, title.casefold()): page for page in pages for title in page.former_titles}
        self._pages |= {(page.space, page.title.casefold()): page for page in pages}

    def of(self, page: Page) -> Iterator[tuple[str, Page | None]]:
        for link in page.links:
            key, _, title = link.partition(":")
            place = (key, title.strip()) if title and key in self._spaces else (page.space, link)
            yield link, self._pages.get((place[0], place[1].casefold()))


@app.operation("GET /spaces/{space}/title")
def find_page_by_title(call: Call, space: Space, title: Line) -> Page:
    """Find the page that a [[Title]] link leads to in a space: by its title or a former one, in any letter case."""
    page = titled(call, space.key, title)
    if page is None or not page.is_visible(call):
        raise NotFound(f"{space.key} has no page {title}.", fix="Use search_pages.")
    return page


@app.operation("GET /search")
def search_pages(
    call: Call, q: Line, space: Space | None = None, limit: Limit = 25, cursor: str | None = None
) -> kit.Page[Hit]:
    """Search the titles, labels and text of published pages. Matches in the title come first, then the most frequent.

    q holds words or "quoted phrases" that must all occur. Archived pages and drafts are in list_pages only.
    """
    words = q.replace('"', " ").casefold().split()

    def score(text: str) -> int:
        return sum(map(text.casefold().count, words))

    pages = [page for page in current_pages(call, space) if matches(q, page.title, page.body, *page.labels)]
    pages.sort(key=lambda page: (-score(page.title), -score(page.body)))
    hits = [Hit(excerpt=max(page.body.split("\n"), key=score)[:300], **dict(brief(page))) for page in pages]
    return page_of(call, hits, limit, cursor)


def _tree(call: Call, space: str, parent: int | None, depth: int = 0) -> Iterator[tuple[int, Page]]:
    for page in children_of(call, space, parent):
        if page.status == "published" and page.is_visible(call):
            yield depth, page
            yield from _tree(call, space, page.id, depth + 1)


@app.operation("GET /spaces/{space}/tree")
def show_page_tree(call: Call, space: Space, limit: Limit = 100, cursor: str | None = None) -> kit.Page[Node]:
    """Show the hierarchy of a space's published pages in reading order, each with its depth from 0."""
    return page_of(
        call, [Node(depth=depth, **dict(brief(page))) for depth, page in _tree(call, space.key, None)], limit, cursor
    )


@app.operation("GET /pages/{page}/backlinks")
def find_backlinks(call: Call, page: Page) -> list[Brief]:
    """List the published pages, in any space, that link to this one."""
    links = Links(call)
    return [brief(p) for p in current_pages(call, None) if any(to and to.id == page.id for _, to in links.of(p))]


@app.operation("GET /labels")
def count_labels(call: Call, space: Space | None = None) -> dict[str, int]:
    """Count the published pages with each label, most used first."""
    return dict(Counter(label for page in current_pages(call, space) for label in page.labels).most_common())


@app.operation("GET /pages/{page}/export")
def export_page(
    call: Call, page: Page, format: Literal["md", "html"] = "md", with_descendants: bool = False
) -> Download:
    """Export a page, or it and the published pages below it in order, as one Markdown or HTML document."""
    pages = [page, *(below for _, below in (_tree(call, page.space, page.id) if with_descendants else ()))]
    text = "\n".join(f"# {each.title}\n\n{each.body.strip()}\n" for each in pages)
    if format == "html":
        text = f"<!doctype html>\n<title>{html.escape(page.title)}</title>\n{MARKDOWN.render(text)}"
    return Download(
        filename=f"{page.title}.{format}", media_type="text/html" if format == "html" else "text/markdown", text=text
    )
