"""The builtin agent's tools: a shell and files in the sandbox, and the apps over MCP."""

import json
from collections.abc import AsyncIterator, Sequence
from contextlib import AsyncExitStack, asynccontextmanager
from functools import partial
from typing import Any

import httpx2
from mcp import Client
from mcp.client.streamable_http import streamable_http_client
from pydantic_ai import Tool

from pytest_cle.harnesses.base import Turn
from pytest_cle.sandboxes.supervise import after
from pytest_cle.text import printable

MAX_REPLY = 20_000


def workspace_tools(turn: Turn) -> list[Tool[Any]]:
    def run(argv: Sequence[str], stdin: str = "", seconds: float = 60) -> str:
        # The state is the memory's alone, so that `none` is a true control.
        done = turn.run([word.replace("\0", "") for word in argv], stdin=stdin, until=after(seconds), with_state=False)
        ending = "stopped: out of time" if done.returncode is None else f"exit status {done.returncode}"
        return printable(done.stdout + done.stderr, MAX_REPLY) + ("" if done.returncode == 0 else f"\n[{ending}]")

    def shell(command: str, seconds: float = 300) -> str:
        """Run a bash command in the workspace. Each starts afresh, and only files in the workspace last."""
        return run(["bash", "-c", 'eval "$(cat)"'], command, seconds) or "(no output)"

    def read_file(path: str, first_line: int = 1) -> str:
        """Read up to 400 lines of a text file."""
        start = max(first_line, 1)
        return run(["sed", "-n", f"{start},{start + 399}p", "--", path]) or "(nothing there)"

    def write_file(path: str, text: str) -> str:
        """Create or replace a text file."""
        return run(["sh", "-c", 'mkdir -p -- "$(dirname -- "$0")" && cat > "$0"', path], text) or "Written."

    return [Tool(shell, sequential=True), Tool(read_file, sequential=True), Tool(write_file, sequential=True)]


@asynccontextmanager
async def app_tools(turn: Turn) -> AsyncIterator[list[Tool[Any]]]:
    async def call(client: Client, name: str, /, **arguments: Any) -> str:
        result = await client.call_tool(name, arguments)
        reply = "\n".join(block.text for block in result.content if block.type == "text")
        turn.log(json.dumps({"result": reply}, ensure_ascii=False))
        return printable(reply, MAX_REPLY)

    tools: list[Tool[Any]] = []
    async with AsyncExitStack() as stack:
        for server in turn.mcp_servers.values():
            http = httpx2.AsyncClient(headers={"Authorization": f"Bearer {server.token}"}, trust_env=False, timeout=600)
            transport = streamable_http_client(f"{server.url}/mcp", http_client=await stack.enter_async_context(http))
            client = await stack.enter_async_context(Client(transport))
            tools += [
                Tool.from_schema(partial(call, client, tool.name), tool.name, tool.description, tool.input_schema)
                for tool in (await client.list_tools()).tools
            ]
        yield tools
