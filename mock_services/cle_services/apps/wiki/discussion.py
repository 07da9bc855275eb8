"""Comments and attached files."""

from typing import Annotated, Self

from pydantic import Field

from cle_services.apps.wiki.records import OnPage, Page, Space, app
from cle_services.kit import Call, Download, File, Forbidden, Invalid, Line, Ref, Text, Upload

Remark = Annotated[Text, Field(pattern=r"\S")]


@app.resource("comments", parent="page")
class Comment(OnPage):
    """Any reader may comment, on the page or inline on a quoted passage. Only its author changes a comment."""

    body: Remark
    quote: Line | None = Field(default=None, description="For an inline comment: text that occurs in the page.")
    thread: Annotated[int | None, Ref("comments", cascade=True)] = None
    resolved: bool = False

    def before_save(self, call: Call, old: Self | None) -> None:
        page = call.get(Page, self.page)
        page.require_open(call)
        if old is None and self.quote and self.quote not in page.body:
            raise Invalid("The quote is not in the page.", fix="Copy it exactly from the Markdown that get_page gives.")
        if old and old.body != self.body and self.created_by != call.actor:
            raise Forbidden(f"The comment is {self.created_by}'s.", fix="Use reply_to_comment.")

    def before_delete(self, call: Call) -> None:
        mine = call.actor in (self.created_by, self.thread and call.get(Comment, self.thread).created_by)
        call.get(Space, call.get(Page, self.page).space).require_open(call, "reader" if mine else "manager")


@app.resource("attachments", parent="page", unique=["page", "filename"])
class Attachment(OnPage, File):
    """A file on a page, which its readers can download and its editors change."""


app.offer(Comment).list(filters=["resolved", "thread", "quote"], search=["body"]).create("body", "quote").update(
    "body"
).delete()
app.offer(Attachment).list()


@app.operation("POST /comments/{comment}/replies")
def reply_to_comment(call: Call, comment: Comment, body: Remark) -> Comment:
    """Answer a comment in its thread, which reopens the thread if it was resolved."""
    first = resolve_comment(call, comment, resolved=False)
    return call.save(Comment(page=comment.page, thread=first.id, body=body))


@app.operation("POST /comments/{comment}/resolve")
def resolve_comment(call: Call, comment: Comment, resolved: bool = True) -> Comment:
    """Close a thread of comments on a page, or reopen it with resolved=false. The reply is its first comment."""
    return call.save(call.get(Comment, comment.thread or comment.id), resolved=resolved)


@app.operation("POST /pages/{page}/attachments")
def attach_file(call: Call, page: Page, file: Upload) -> Attachment:
    """Upload a file to a page. It replaces an attachment of the same name."""
    page.require_editor(call)
    page.require_reviewer(call)
    fields = file.file_fields()
    return call.save(
        call.first(Attachment, page=page.id, filename=file.filename) or Attachment(page=page.id, **fields), **fields
    )


@app.operation("GET /attachments/{attachment}")
def download_attachment(call: Call, attachment: Attachment) -> Download:
    """Read the content of a file that is attached to a page."""
    return attachment.download()


@app.operation("DELETE /attachments/{attachment}")
def delete_attachment(call: Call, attachment: Attachment) -> Attachment:
    """Delete a file from a page that you can edit, for good."""
    page = call.get(Page, attachment.page)
    page.require_editor(call)
    page.require_reviewer(call)
    return call.delete(attachment)
