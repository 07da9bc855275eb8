"""Keeping a wiki right: verification, tasks, broken links and forgotten pages."""

from datetime import timedelta
from typing import Annotated, Literal

from pydantic import Field

from cle_services import kit
from cle_services.apps.wiki.finding import Brief, Links, brief, current_pages
from cle_services.apps.wiki.markup import Task, tasks_in
from cle_services.apps.wiki.records import Page, Space, app
from cle_services.apps.wiki.writing import revise, revision_of
from cle_services.kit import Call, Conflict, Day, Email, Limit, page_of

Days = Annotated[int, Field(ge=1, le=3650)]


class BrokenLink(Brief):
    link: str
    problem: Literal["missing", "archived"]


class StalePage(Brief):
    owner: str
    days_since_edit: int
    verification_expired: bool


class PageTask(Task):
    page: int


@app.operation("POST /pages/{page}/verify")
def verify_page(call: Call, page: Page, days: Days = 90) -> Page:
    """As its owner or a manager of its space, vouch that a page is right for so many days. An edit ends that."""
    page.require_editor(call, "published")
    if call.actor != page.owner:
        call.get(Space, page.space).require(call, "manager")
    return call.save(page, verified_by=call.actor, verified_until=call.now.date() + timedelta(days=days))


@app.operation("GET /reports/stale")
def report_stale_pages(
    call: Call, space: Space | None = None, days: Days = 180, limit: Limit = 25, cursor: str | None = None
) -> kit.Page[StalePage]:
    """Report the pages whose verification has expired, and unverified ones idle for so many days, oldest first."""
    stale = []
    for page in current_pages(call, space):
        age = (call.now - revision_of(call, page, page.revision).created_at).days
        expired = page.verified_until is not None and page.verified_until < call.now.date()
        if expired or (page.verified_until is None and age >= days):
            stale.append(
                StalePage(owner=page.owner, days_since_edit=age, verification_expired=expired, **dict(brief(page)))
            )
    return page_of(call, sorted(stale, key=lambda row: -row.days_since_edit), limit, cursor)


@app.operation("GET /reports/broken-links")
def report_broken_links(
    call: Call, space: Space | None = None, limit: Limit = 25, cursor: str | None = None
) -> kit.Page[BrokenLink]:
    """Report the [[links]] in published pages that lead to no published page, or to an archived one."""
    links = Links(call)
    broken = [
        BrokenLink(link=link, problem="archived" if target else "missing", **dict(brief(page)))
        for page in current_pages(call, space)
        for link, target in links.of(page)
        if not target or target.status == "archived"
    ]
    return page_of(call, broken, limit, cursor)


@app.operation("GET /spaces/{space}/orphans")
def report_orphan_pages(call: Call, space: Space) -> list[Brief]:
    """Report a space's published pages that have no parent, no published children and no link from another page."""
    links, pages = Links(call), current_pages(call, None)
    reached = {to.id for page in pages for _, to in links.of(page) if to and to.id != page.id}
    own = current_pages(call, space)
    parents = {page.parent for page in own}
    return [brief(page) for page in own if not page.parent and page.id not in reached | parents]


@app.operation("GET /tasks")
def collect_tasks(
    call: Call,
    space: Space | None = None,
    assignee: Email | None = None,
    done: bool = False,
    due_before: Day | None = None,
    limit: Limit = 25,
    cursor: str | None = None,
) -> kit.Page[PageTask]:
    """Gather the action items from published pages: lines such as `- [ ] Call @dana@company.example due 2026-03-31`."""
    tasks = [
        PageTask(page=page.id, **dict(task))
        for page in current_pages(call, space)
        for task in tasks_in(page.body)
        if task.done == done and assignee in (None, task.assignee)
        if not due_before or (task.due_date and task.due_date < str(due_before))
    ]
    return page_of(call, tasks, limit, cursor)


@app.operation("POST /pages/{page}/tasks")
def complete_task(call: Call, page: Page, line: int, done: bool = True) -> Page:
    """Tick the task on a line of a page, as collect_tasks numbers it, or untick it. This is an edit of the page."""
    task = next((task for task in tasks_in(page.body) if task.line == line), None)
    if task is None or task.done == done:
        raise Conflict(f"Line {line} has no {'open' if done else 'finished'} task.", fix="See collect_tasks.")
    lines = page.body.split("\n")
    box = lines[line - 1].index("[") + 1
    lines[line - 1] = lines[line - 1][:box] + ("x" if done else " ") + lines[line - 1][box + 1 :]
    return revise(call, page, "\n".join(lines), f"{'Ticked' if done else 'Unticked'} a task.")
