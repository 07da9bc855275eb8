"""Our own reviewer agent: a model of any provider that pydantic-ai knows, in a loop over the review tools."""

import asyncio
import os
from collections.abc import Callable
from typing import Any

from pydantic_ai.direct import model_request
from pydantic_ai.exceptions import AgentRunError, UserError
from pydantic_ai.messages import (
    ModelMessage,
    ModelRequest,
    ModelRequestPart,
    ModelResponse,
    SystemPromptPart,
    ToolReturnPart,
    UserPromptPart,
)
from pydantic_ai.models import Model, ModelRequestParameters, infer_model
from pydantic_ai.providers import Provider, infer_provider, infer_provider_class
from pydantic_ai.tools import ToolDefinition

from cle_reviewer import prompts
from cle_reviewer.tools import ReviewError, ReviewTools

MAX_ROUNDS = 40


def open_model(name: str, base_url: str | None) -> Model:
    """Fails, without a request, on an unknown provider, a missing package or a missing key."""

    def provider(kind: str) -> Provider[Any]:
        if base_url is None:
            return infer_provider(kind)
        settings = {"base_url": base_url}
        if kind == "anthropic" and "ANTHROPIC_API_KEY" not in os.environ:
            settings["api_key"] = "none"
        return infer_provider_class(kind)(**settings)

    try:
        return infer_model(name, provider)
    except TypeError as error:
        raise ReviewError(f"{name} takes no base URL; for any Chat Completions server use openai-chat:NAME") from error
    except (UserError, ValueError, ImportError) as error:
        raise ReviewError(str(error)) from error


def judge(
    model: Model, tools: ReviewTools, brief: str, on_response: Callable[[ModelResponse], None], timeout: float
) -> None:
    """Returns once `tools` holds every verdict, or the model has had its last reminder."""
    try:
        asyncio.run(_converse(model, tools, brief, on_response, timeout))
    except (AgentRunError, UserError) as error:
        raise ReviewError(str(error)) from error


async def _converse(
    model: Model, tools: ReviewTools, brief: str, on_response: Callable[[ModelResponse], None], timeout: float
) -> None:
    offered = ModelRequestParameters(
        function_tools=[
            ToolDefinition(name=tool.name, description=tool.description, parameters_json_schema=tool.schema)
            for tool in tools.catalogue()
        ]
    )
    history: list[ModelMessage] = [ModelRequest([SystemPromptPart(prompts.INSTRUCTIONS), UserPromptPart(brief)])]
    rounds = reminders = 0
    async with model:
        while True:
            response = await model_request(
                model, history, model_request_parameters=offered, model_settings={"timeout": timeout}
            )
            on_response(response)
            rounds += 1
            replies: list[ModelRequestPart] = [
                ToolReturnPart(call.tool_name, tools.call(call.tool_name, call.args), call.tool_call_id)
                for call in response.tool_calls
            ]
            if not tools.missing or tools.failure:
                return
            if not replies or rounds >= MAX_ROUNDS:
                if reminders == prompts.REMINDERS:
                    return
                reminders += 1
                replies.append(UserPromptPart(prompts.reminder(tools.missing)))
            history += [response, ModelRequest(replies)]
