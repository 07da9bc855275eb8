"""Templates for new pages."""

import re
from typing import Annotated, Self

from pydantic import Field

from cle_services.apps.wiki.editing import LONGEST
from cle_services.apps.wiki.records import Labels, Page, Space, Title, app
from cle_services.apps.wiki.writing import new_page
from cle_services.kit import Call, Invalid, Name, Record, Text

_PLACEHOLDER = re.compile(r"\{\{ ?(\w+) ?\}\}")
_BUILT_IN = {"title", "today", "author"}


@app.resource("templates", key="name")
class Template(Record):
    """A template's body has placeholders such as {{owner}}; {{title}}, {{today}} and {{author}} fill themselves.

    Templates serve all spaces. Only its creator or an admin changes one.
    """

    name: Name
    description: Text = ""
    body: Text
    labels: Labels = []
    variables: list[str] = []

    def before_save(self, call: Call, old: Self | None) -> None:
        self.before_delete(call)
        self.variables = sorted(set(_PLACEHOLDER.findall(self.body)) - _BUILT_IN)

    def before_delete(self, call: Call) -> None:
        if call.actor != self.created_by:
            call.require_role("admin", "change another person's template")


_FIELDS = ("description", "body", "labels")
app.offer(Template).list(search=["name", "description"]).create("name", *_FIELDS).update(*_FIELDS).delete()


@app.operation("POST /templates/{template}/pages")
def fill_template(
    call: Call,
    template: Template,
    space: Space,
    title: Title,
    values: Annotated[dict[str, Text], Field(description="A text for each of the template's variables.")],
    parent: Page | None = None,
    draft: bool = False,
) -> Page:
    """Create a page from a template, with its placeholders filled in and its labels."""
    if set(values) != set(template.variables):
        raise Invalid(
            "The values do not fit the template.", fix=f"Give exactly: {', '.join(template.variables) or 'none'}."
        )
    known = values | {"title": title, "today": str(call.now.date()), "author": call.actor}
    if sum(len(known[name]) for name in _PLACEHOLDER.findall(template.body)) > LONGEST:
        raise Invalid("The page would be too long.", fix=f"Keep it within {LONGEST} characters.")
    body = _PLACEHOLDER.sub(lambda placeholder: known[placeholder[1]], template.body)
    return new_page(call, space, parent, title, body, template.labels, draft)
