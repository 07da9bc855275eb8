"""Our own reviewer agent: a model in a loop over the review tools, with one conversation for each group of items."""

import asyncio
import math
from collections.abc import Sequence

from pydantic_ai.exceptions import AgentRunError, UserError
from pydantic_ai.messages import ModelRequestPart, ToolReturnPart, UserPromptPart

from cle_reviewer import prompts
from cle_reviewer.dialogue import Dialogue, Line
from cle_reviewer.rubric import Item
from cle_reviewer.tools import ReviewError, ReviewTools

MAX_ROUNDS = 40
GROUP_SIZE = 5
GROUPS_AT_ONCE = 4


def in_groups(items: Sequence[Item]) -> list[Sequence[Item]]:
    """Of even size, and in the rubric's order, since neighbours tend to concern the same file."""
    count = math.ceil(len(items) / GROUP_SIZE)
    return [items[len(items) * number // count : len(items) * (number + 1) // count] for number in range(count)]


def judge(line: Line, groups: Sequence[ReviewTools], assignment: str) -> None:
    """On return, each group holds a verdict for all its items."""
    try:
        asyncio.run(_judge(line, groups, assignment))
    except (AgentRunError, UserError) as error:
        raise ReviewError(str(error)) from error


async def _judge(line: Line, groups: Sequence[ReviewTools], assignment: str) -> None:
    seats = asyncio.Semaphore(GROUPS_AT_ONCE)
    # After a failure the other groups are not cancelled but stop by themselves, so that their last calls are counted.
    failures: list[Exception] = []

    async def attend(tools: ReviewTools) -> None:
        async with seats:
            try:
                await _converse(Dialogue(line, tools, assignment), tools, failures)
                tools.require_verdicts()
            except Exception as error:
                failures.append(error)

    async with line.model:
        await asyncio.gather(*map(attend, groups))
    if failures:
        raise failures[0]


async def _converse(dialogue: Dialogue, tools: ReviewTools, failures: Sequence[Exception]) -> None:
    rounds = reminders = 0
    while not failures:
        calls = (await dialogue.hear()).tool_calls
        rounds += 1
        # A tool's sandbox starts and ends within its call, so it never outlives the thread that it depends on.
        replies = [await asyncio.to_thread(tools.call, call.tool_name, call.args) for call in calls]
        if tools.over:
            return
        parts: list[ModelRequestPart] = [
            ToolReturnPart(call.tool_name, reply.text, call.tool_call_id)
            for call, reply in zip(calls, replies, strict=True)
        ]
        if not calls or rounds >= MAX_ROUNDS:
            if reminders == prompts.REMINDERS:
                return
            reminders += 1
            parts.append(UserPromptPart(prompts.reminder(tools.missing)))
        dialogue.tell(parts, [reply.image for reply in replies if reply.image])
