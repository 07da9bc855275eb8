"""Browsable docs under /docs. The pages are plain HTML that loads nothing, so they work offline."""

import json
from collections.abc import Sequence
from importlib import resources
from typing import Any
from urllib.parse import parse_qs

import jinja2
from fastapi import FastAPI, Request
from fastapi.responses import HTMLResponse

from cle_services.explorer.reference import own_operations, tables, type_name
from cle_services.kit.app import App
from cle_services.serving.catalogue import describe
from cle_services.world import World


def build_explorer(world: World, apps: Sequence[App]) -> FastAPI:
    """The world's own API, with the docs in front of it."""
    by_name = {app.name: app for app in apps}
    source = resources.files(__package__).joinpath("page.html").read_text(encoding="utf-8")
    template = jinja2.Environment(autoescape=True, undefined=jinja2.StrictUndefined).from_string(source)
    explorer = FastAPI(openapi_url=None, redirect_slashes=False)
    explorer.router.default = world.asgi

    def page(view: str, status: int = 200, **values: Any) -> HTMLResponse:
        shared = {"apps": apps, "own_operations": own_operations, "tables": tables, "type_name": type_name}
        return HTMLResponse(template.render(view=view, **shared, **values), status)

    @explorer.get("/docs")
    def index() -> HTMLResponse:
        return page("index")

    @explorer.get("/docs/{name}")
    def app_page(name: str) -> HTMLResponse:
        return page("app", app=by_name[name]) if name in by_name else page("index", 404)

    @explorer.api_route("/docs/{name}/{operation_name}", methods=["GET", "POST"])
    async def operation_page(name: str, operation_name: str, request: Request) -> HTMLResponse:
        operation = by_name[name].operations.get(operation_name) if name in by_name else None
        if operation is None:
            return page("index", 404)
        described = describe(operation)
        arguments, reply = json.dumps(dict.fromkeys(described["arguments"].get("required", []), ""), indent=2), None
        if request.method == "POST":
            form = parse_qs((await request.body()).decode(errors="replace"))
            arguments = form.get("arguments", ["{}"])[0]
            headers = {"Authorization": f"Bearer {world.author_token if 'author' in form else world.agent_token}"}
            status, _, body = world.respond("POST", f"/operations/{operation.full_name}", headers, arguments.encode())
            reply = f"{status}\n{json.dumps(json.loads(body), indent=2, ensure_ascii=False)}"
        return page("operation", operation=operation, described=described, arguments=arguments, reply=reply)

    return explorer
