"""One conversation with a model, and what it takes to get a whole reply out of a provider."""

import asyncio
import base64
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, cast

from pydantic_ai.direct import model_request
from pydantic_ai.exceptions import ModelAPIError, ModelHTTPError, UnexpectedModelBehavior
from pydantic_ai.messages import (
    BinaryContent,
    CachePoint,
    ModelMessage,
    ModelRequest,
    ModelRequestPart,
    ModelResponse,
    SystemPromptPart,
    ThinkingPart,
    UserPromptPart,
)
from pydantic_ai.models import Model, ModelRequestParameters
from pydantic_ai.settings import ModelSettings
from pydantic_ai.tools import ToolDefinition

from cle_reviewer import prompts
from cle_reviewer.tools import Image, ReviewError, ReviewTools

MORE_ROOM_TRIES = 2
LEAST_ROOM = 8192
_REASONING = "reasoning_content"


@dataclass(frozen=True)
class Line:
    """The way to a model, and the caller's rules for using it. The callbacks all run in the caller's thread."""

    model: Model
    timeout: float
    retries: int
    pause: Callable[[int, str, Mapping[str, str], int], float | None]
    """From an error's status, body and headers and the retries so far: seconds to wait, or None to give up."""
    before_request: Callable[[], None]
    on_response: Callable[[ModelResponse], None]


class Dialogue:
    def __init__(self, line: Line, tools: ReviewTools, assignment: str) -> None:
        self._line, self._tools = line, tools
        brief = UserPromptPart([assignment, CachePoint(), prompts.rubric(list(tools.items.values()))])
        self._history: list[ModelMessage] = [ModelRequest([SystemPromptPart(prompts.INSTRUCTIONS), brief])]
        self._settings: dict[str, Any] = {"timeout": line.timeout, "anthropic_cache_messages": True}
        self._owes_reasoning = False
        if not line.model.profile.get("supports_image_input", True):
            tools.withdraw_images()

    def tell(self, parts: Sequence[ModelRequestPart], images: Sequence[Image]) -> None:
        # Chat Completions takes no image in a tool's result.
        shown = [BinaryContent(base64.b64decode(image.base64), media_type=image.media_type) for image in images]
        self._history.append(ModelRequest([*parts, *([UserPromptPart(shown)] if shown else [])]))

    async def hear(self) -> ModelResponse:
        """A reply that the token limit cut off is paid for and dropped: half a call must not be acted on."""
        for _ in range(MORE_ROOM_TRIES + 1):
            response = await self._request()
            self._line.on_response(response)
            self._tools.record({"said": response.text, "thought": response.thinking, "ended": response.finish_reason})
            if response.finish_reason != "length":
                self._history.append(response)
                return response
            room = max(response.usage.output_tokens, self._settings.get("max_tokens", 0))
            self._settings["max_tokens"] = max(LEAST_ROOM, 2 * room)
        raise ReviewError(f"the token limit cut the reviewer's reply off {MORE_ROOM_TRIES + 1} times running")

    async def _request(self) -> ModelResponse:
        line, retries = self._line, 0
        while True:
            line.before_request()
            try:
                return await self._send()
            except ModelHTTPError as error:
                failure: Exception = error
                pause = line.pause(error.status_code, str(error.body), error.headers or {}, retries)
                if pause is None and self._adapt_to(error):
                    continue
            except (ModelAPIError, UnexpectedModelBehavior, ValueError) as error:
                # No connection, no answer in time, or half an answer: all as if a gateway had said so.
                failure, pause = error, line.pause(502, "", {}, retries)
            if pause is None or retries >= line.retries:
                raise ReviewError(f"{failure}{f' (tried {retries + 1} times)' if retries else ''}")
            retries += 1
            await asyncio.sleep(pause)

    async def _send(self) -> ModelResponse:
        # The choice of tool is never forced: thinking models refuse that, and a reminder does as well.
        offered = [
            ToolDefinition(name=tool.name, description=tool.description, parameters_json_schema=tool.schema)
            for tool in self._tools.catalogue()
        ]
        return await model_request(
            self._line.model,
            list(map(self._with_reasoning, self._history)) if self._owes_reasoning else self._history,
            model_request_parameters=ModelRequestParameters(function_tools=offered),
            model_settings=cast(ModelSettings, self._settings),
        )

    def _adapt_to(self, error: ModelHTTPError) -> bool:
        """A server that pydantic-ai has no profile for shows its ways only by refusing a request."""
        if error.status_code not in (400, 404, 413, 415, 422):
            return False
        if _REASONING in str(error.body) and not self._owes_reasoning:
            self._owes_reasoning = True
            return True
        last = cast(ModelRequest, self._history[-1])
        if _is_images(last.parts[-1]):
            self._tools.withdraw_images()
            note = UserPromptPart("The image could not be shown to you. Judge without it.")
            self._history[-1] = replace(last, parts=[*last.parts[:-1], note])
            return True
        return False

    def _with_reasoning(self, message: ModelMessage) -> ModelMessage:
        if isinstance(message, ModelRequest) or message.thinking:
            return message
        empty = ThinkingPart("", id=_REASONING, provider_name=self._line.model.system)
        return replace(message, parts=[empty, *message.parts])


def _is_images(part: ModelRequestPart) -> bool:
    return isinstance(part, UserPromptPart) and isinstance(part.content[0], BinaryContent)
