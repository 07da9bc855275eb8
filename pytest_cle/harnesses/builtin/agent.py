"""The loop: a message, tool calls until the model has had its say, and a memory around it."""

import asyncio
import json
import re
import threading
from concurrent.futures import Future, wait
from importlib.metadata import version
from typing import Any

from pydantic_ai import Agent, CallToolsNode, UsageLimits, capture_run_messages
from pydantic_ai.exceptions import ModelAPIError, UnexpectedModelBehavior
from pydantic_ai.messages import ModelMessage, ModelMessagesTypeAdapter, ModelResponse

from pytest_cle.errors import Fault, SetupError
from pytest_cle.harnesses.base import HarnessInfo, Turn
from pytest_cle.harnesses.builtin.memory import Memory, memory_class
from pytest_cle.harnesses.builtin.models import full_name, open_model, wire_of
from pytest_cle.harnesses.builtin.tools import app_tools, workspace_tools
from pytest_cle.harnesses.programs import required_model
from pytest_cle.sandboxes.supervise import after
from pytest_cle.settings import Settings
from pytest_cle.usage import of_response

INSTRUCTIONS = "You are a careful professional. Do the work with your tools, check it, and then reply briefly."
# A model that cannot use its tools, or that talks past its limit, has done its turn, badly.
_MODELS_OWN_FAILING = re.compile("exceeded|token limit|content filter", re.IGNORECASE)


class Builtin:
    def __init__(self, settings: Settings) -> None:
        self._model = full_name(required_model(settings))
        self._patience = settings.provider_timeout
        self._memory_name = settings.harness_options(memory="notes")["memory"]
        self._memory_class = memory_class(self._memory_name)
        if settings.base_url and wire_of(self._model) == "none":
            raise SetupError(
                f"{self._model} takes no --cle-base-url. For any Chat Completions server: openai-chat:NAME"
            )

    def prepare(self) -> HarnessInfo:
        wire = wire_of(self._model)
        if wire == "none":
            open_model(self._model, None)
        keeps = "nothing" if self._memory_name == "none" else f"the memory {self._memory_name}"
        return HarnessInfo(
            version=version("pytest-cle"), carries_over=keeps, provider=wire, reports_usage=wire == "none"
        )

    def take_turn(self, turn: Turn) -> None:
        """In a thread of its own, so that a memory which never answers cannot hang the run."""
        outcome: Future[None] = Future()
        memory_is_late = [after(self._patience)]

        def think() -> None:
            try:
                memory = self._memory_class(turn.state_on_host, turn.state_id)
                recalled = memory.recall(turn.message)
                memory_is_late.clear()
                turn.start_clock()
                reply = asyncio.run(self._work_until_stopped(turn, memory, recalled))
                turn.stop_clock()
                memory_is_late.append(after(self._patience))
                memory.observe(turn.message, reply)
                outcome.set_result(None)
            except BaseException as error:
                outcome.set_exception(error)

        turn.stop_clock()
        threading.Thread(target=think, daemon=True).start()
        while not wait([outcome], timeout=0.1).done:
            if any(late() for late in memory_is_late):
                raise Fault("harness", f"the memory did not answer in {self._patience:g} s (--cle-provider-timeout).")
        outcome.result()

    async def _work_until_stopped(self, turn: Turn, memory: Memory, recalled: str) -> str:
        async with app_tools(turn) as apps:
            agent = Agent(
                open_model(self._model, turn.gateway),
                instructions=f"{INSTRUCTIONS}\n\n{recalled}".strip(),
                tools=[*workspace_tools(turn), *apps, *memory.tools()],
                retries=5,
            )
            work = asyncio.create_task(_work(agent, turn))
            while not work.done() and not turn.must_stop():
                await asyncio.wait([work], timeout=0.1)
            work.cancel()
            await asyncio.wait([work])
        return "" if work.cancelled() else work.result()


async def _work(agent: Agent[Any, str], turn: Turn) -> str:
    history = ModelMessagesTypeAdapter.validate_json(turn.memo.get("history", "[]"))
    with capture_run_messages() as messages:
        try:
            async with agent.iter(
                turn.message, message_history=history, usage_limits=UsageLimits(request_limit=None)
            ) as run:
                async for node in run:
                    if isinstance(node, CallToolsNode):
                        _note(node.model_response, turn)
            return run.result.output if run.result else ""
        except UnexpectedModelBehavior as error:
            if not _MODELS_OWN_FAILING.search(error.message):
                raise Fault("provider", f"the model's server gave a reply that cannot be read: {error}") from None
            turn.log(json.dumps({"gave_up": str(error)}))
            return ""
        except ModelAPIError as error:
            # If the gateway finds that the context overflowed, the exam goes on, and must start from a clean one.
            messages.clear()
            raise Fault("harness" if turn.gateway else "provider", str(error)) from None
        finally:
            turn.memo["history"] = ModelMessagesTypeAdapter.dump_json(_answered(messages)).decode()


def _note(response: ModelResponse, turn: Turn) -> None:
    if turn.gateway is None:
        turn.report_usage(of_response(response))
    if response.text:
        turn.log(json.dumps({"said": response.text}, ensure_ascii=False))
    for call in response.tool_calls:
        turn.log(json.dumps({"tool": call.tool_name, "arguments": call.args}, ensure_ascii=False))
        turn.report_action(f"{call.tool_name} {call.args}")


def _answered(messages: list[ModelMessage]) -> list[ModelMessage]:
    """No provider takes a history that ends in tool calls without results."""
    cut_short = messages and isinstance(messages[-1], ModelResponse) and messages[-1].tool_calls
    return messages[:-1] if cut_short else messages
