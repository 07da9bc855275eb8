"""The official MCP client, over a real connection."""

import asyncio
import json

import httpx2
import pytest
from mcp import Client
from mcp.client.streamable_http import streamable_http_client

from support.apps import DANA, YOU, each, rows


@pytest.fixture(params=["auto", "legacy"])
def talk(request, url, world):
    """Runs a conversation, once in the newest protocol and once with the older initialize handshake."""

    async def connect(conversation):
        headers = {"Authorization": f"Bearer {world.agent_token}"}
        async with (
            httpx2.AsyncClient(headers=headers, trust_env=False) as http,
            Client(streamable_http_client(f"{url}/mcp", http_client=http), mode=request.param) as client,
        ):
            return await conversation(client)

    return lambda conversation: asyncio.run(connect(conversation))


async def use(client, tool, **arguments):
    result = await client.call_tool(tool, arguments)
    reply = json.loads(result.content[0].text)
    assert result.is_error == ("error" in reply)
    return reply


def test_search_describe_and_call(talk, api, world):
    async def conversation(client):
        tools = (await client.list_tools()).tools
        assert [tool.name for tool in tools] == ["search_operations", "describe_operation", "call_operation"]
        name = (await use(client, "search_operations", query="create a part"))["operations"][0]["operation"]
        assert (await use(client, "describe_operation", operation=name))["arguments"]["required"] == ["name"]
        await use(client, "call_operation", operation=name, arguments={"name": "Große Mutter", "price": 0.1})
        return await use(client, "call_operation", operation="depot.list_parts", arguments={"grade": "low"})

    assert talk(conversation) == api.list_parts()
    assert each(api.list_parts(), "name", "price") == [("Große Mutter", "0.10")]
    assert rows(world, "SELECT operation, method, path FROM requests WHERE via = 'mcp'")[2:] == [
        ("depot.create_part", "POST", "/depot/parts"),
        ("depot.list_parts", "GET", "/depot/parts?grade=low"),
    ]


def test_a_refusal_is_a_tool_error_that_says_how_to_mend_the_call(talk, admin):
    admin.set_quirk("required_header", {"name": "X-Ref"})
    call = {"operation": "depot.create_bin", "arguments": {"name": "A"}}

    async def conversation(client):
        assert "Use one of: search_operations" in (await use(client, "create_bin"))["error"]["fix"]
        assert "takes: operation" in (await use(client, "call_operation", name="A"))["error"]["fix"]
        assert "`headers` of call_operation" in (await use(client, "call_operation", **call))["error"]["fix"]
        return await use(client, "call_operation", **call, headers={"X-Ref": "1"})

    assert talk(conversation)["name"] == "A"


def test_no_header_or_name_makes_the_agent_an_author(talk, world):
    headers = {"X-Act-As": DANA, "Authorization": f"Bearer {world.author_token}"}

    async def conversation(client):
        assert (await use(client, "call_operation", operation="set_quirk"))["error"]["code"] == "not_found"
        await use(client, "call_operation", operation="depot.create_bin", arguments={"name": "A"}, headers=headers)

    talk(conversation)
    assert rows(world, "SELECT actor, role FROM requests WHERE status = 200") == [(YOU, "agent")]
