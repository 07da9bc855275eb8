"""MCP: three tools that search, describe and call, so that the operations do not flood the agent's context."""

import json
from dataclasses import dataclass, replace
from typing import Any

from mcp import types
from mcp.server.lowlevel import Server
from mcp.server.streamable_http_manager import StreamableHTTPSessionManager
from mcp.server.transport_security import TransportSecuritySettings
from pydantic import Field, ValidationError
from starlette.types import Receive, Scope, Send

from cle_services.kit.errors import Invalid, NotFound, Refusal, describe_problems
from cle_services.kit.records import Shape
from cle_services.kit.request_log import LogEntry
from cle_services.serving import catalogue
from cle_services.serving.dispatcher import Caller, Dispatcher, Reply
from cle_services.serving.routing import LARGEST_BODY

_LOOPBACK = [host + port for host in ("127.0.0.1", "localhost", "[::1]") for port in ("", ":*")]
_SECURITY = TransportSecuritySettings(allowed_hosts=_LOOPBACK, allowed_origins=[f"http://{h}" for h in _LOOPBACK])


class Search(Shape):
    """Find operations of the apps by a few words. An app's name alone lists all of its operations."""

    query: str


class Describe(Shape):
    """Show an operation's rules, arguments and reply."""

    operation: str = Field(description="A name from search_operations, of the form <app>.<name>.")


class Invoke(Describe):
    """Call an operation of an app."""

    arguments: dict[str, Any] = Field(default={}, description="Its path, query and body fields in one flat object.")
    headers: dict[str, str] = Field(default={}, description="Request headers, such as Idempotency-Key. Seldom needed.")


_TOOLS: dict[str, type[Search | Describe]] = {
    "search_operations": Search,
    "describe_operation": Describe,
    "call_operation": Invoke,
}


@dataclass(frozen=True)
class McpEndpoint:
    """Serves one request. The protocol is stateless, so nothing needs to outlive it, and no lifespan is needed."""

    dispatcher: Dispatcher
    caller: Caller

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        apps = " ".join(f"{app.name}: {app.summary}" for app in self.dispatcher.apps.values())
        server = Server(
            "apps",
            instructions=f"You are {self.caller.actor} in these apps. {apps}",
            on_list_tools=self._list_tools,
            on_call_tool=self._call_tool,
        )
        manager = StreamableHTTPSessionManager(
            server, json_response=True, stateless=True, security_settings=_SECURITY, max_request_body_size=LARGEST_BODY
        )
        async with manager.run():
            await manager.handle_request(scope, receive, send)

    async def _list_tools(self, context: object, params: object) -> types.ListToolsResult:
        tools = [
            types.Tool(
                name=name,
                description=f"{model.__doc__} The apps: {', '.join(self.dispatcher.apps)}.",
                input_schema=model.model_json_schema(schema_generator=catalogue.CompactSchema),
                annotations=types.ToolAnnotations(read_only_hint=model is not Invoke, open_world_hint=False),
            )
            for name, model in _TOOLS.items()
        ]
        return types.ListToolsResult(tools=tools)

    async def _call_tool(self, context: object, params: types.CallToolRequestParams) -> types.CallToolResult:
        try:
            reply = self._use(params.name, params.arguments or {})
        except Refusal as refusal:
            reply = self.dispatcher.refuse(self.caller, LogEntry(None, "POST", "/mcp"), refusal)
        except Exception:
            reply = self.dispatcher.record_fault()
        text = types.TextContent(type="text", text=json.dumps(reply.body, ensure_ascii=False))
        return types.CallToolResult(content=[text], is_error=reply.status != 200)

    def _use(self, tool: str, arguments: dict[str, Any]) -> Reply:
        dispatcher, apps = self.dispatcher, self.dispatcher.apps
        if tool not in _TOOLS:
            raise NotFound(f"There is no tool {tool}.", fix=f"Use one of: {', '.join(_TOOLS)}.")
        try:
            asked = _TOOLS[tool].model_validate(arguments)
        except ValidationError as error:
            raise Invalid(
                describe_problems(error), fix=f"{tool} takes: {', '.join(_TOOLS[tool].model_fields)}."
            ) from None
        if isinstance(asked, Search):
            entry = LogEntry(tool, "GET", f"/operations?query={asked.query}")
            return dispatcher.answer(self.caller, entry, lambda: catalogue.search(apps, asked.query))
        operation = catalogue.find_operation(apps, asked.operation)
        if isinstance(asked, Invoke):
            # The transport's own headers are about the MCP request, not about this call.
            headers = {name.lower(): value for name, value in asked.headers.items()}
            return dispatcher.call(replace(self.caller, headers=headers), operation, asked.arguments)
        entry = LogEntry(tool, "GET", f"/operations/{operation.full_name}")
        return dispatcher.answer(self.caller, entry, lambda: catalogue.describe(operation))
