"""The knowledge base."""

import re
from typing import Literal

from cle_services.apps.helpdesk.conversation import reply_to_ticket
from cle_services.apps.helpdesk.records import app
from cle_services.apps.helpdesk.tickets import Body, Ticket
from cle_services.kit import Call, Conflict, Line, Name, Record

MOST_SUGGESTED = 5


@app.resource("articles", moves={"draft": ["published"], "published": ["archived"], "archived": ["published"]})
class Article(Record):
    """A help article. One for the audience staff is never sent to a customer."""

    title: Line
    body: Body
    section: Name | None = None
    audience: Literal["everyone", "staff"] = "everyone"
    status: Literal["draft", "published", "archived"] = "draft"
    times_shared: int = 0


articles = (
    app.offer(Article)
    .get()
    .create("title", "body", "section", "audience")
    .update("title", "body", "section", "audience")
)
articles.list(filters=["status", "section", "audience"], search=["title", "body"], sort=["id", "times_shared"])


@app.operation("POST /articles/{article}/publish")
def publish_article(call: Call, article: Article) -> Article:
    """Publish a draft or archived help article."""
    return call.move(article, "published")


@app.operation("POST /articles/{article}/archive")
def archive_article(call: Call, article: Article) -> Article:
    """Withdraw a published help article, so that it is no longer suggested or shared."""
    return call.move(article, "archived")


def _words(text: str) -> set[str]:
    # Shorter words are mostly grammar.
    return set(re.findall(r"\w{4,}", text.casefold()))


@app.operation("GET /tickets/{ticket}/suggested-articles")
def suggest_articles(call: Call, ticket: Ticket) -> list[Article]:
    """Suggest up to five published articles that share the most words with a ticket. Words in a title count most."""
    asked = _words(f"{ticket.subject} {ticket.description}")

    def score(article: Article) -> int:
        return 3 * len(asked & _words(article.title)) + len(asked & _words(article.body))

    return sorted(filter(score, call.find(Article, status="published")), key=score, reverse=True)[:MOST_SUGGESTED]


@app.operation("POST /tickets/{ticket}/share-article")
def share_article(call: Call, ticket: Ticket, article: Article, introduction: Body) -> Ticket:
    """Reply to the customer with an introduction and the text of a published article that is meant for everyone."""
    call.require_status(article, "published", to="share it")
    if article.audience == "staff":
        raise Conflict(f"Article {article.id} is for staff only.", fix="Answer in your own words with reply_to_ticket.")
    call.save(article, times_shared=article.times_shared + 1)
    return reply_to_ticket(call, ticket, f"{introduction}\n\n{article.title}\n{article.body}")
