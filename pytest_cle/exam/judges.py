"""Who judges the items that have no check: a model in our own loop, or a bundled harness over MCP."""

import secrets
import uuid
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

from cle_reviewer import prompts
from cle_reviewer.citations import Evidence
from cle_reviewer.rubric import Item, Opinion
from cle_reviewer.tools import ReviewError, ReviewTools
from pytest_cle.errors import CostLimitReached, Fault, SetupError
from pytest_cle.exam.equipment import CONTROLS, Equipment
from pytest_cle.exam.hall import Hall, Tab
from pytest_cle.exam.turns import RunningTurn, Seat
from pytest_cle.exam.visibility import agent_view
from pytest_cle.files import fresh_folder, remove, write_atomically
from pytest_cle.gateway.failures import Kind, classify, pause_before
from pytest_cle.harnesses import BUNDLED_HARNESSES, JUDGING_HARNESSES
from pytest_cle.ladder.model import Level
from pytest_cle.runs.folder import append_line
from pytest_cle.serving import Endpoint, Server
from pytest_cle.settings import Settings
from pytest_cle.text import mask, printable
from pytest_cle.usage import of_response, priced

if TYPE_CHECKING:
    from pydantic_ai.messages import ModelResponse

REVIEW_SECONDS = 1800
# They say how to reach the program and its model. The others are the user's settings, which are under test.
_OPTIONS_A_JUDGE_KEEPS = ("program", "login", "api")


@dataclass(frozen=True)
class Case:
    ladder: str
    task: str
    now: str
    items: Sequence[Item]
    evidence: Evidence
    tab: Tab
    records: Path


def choose_reviewer(equipment: Equipment, levels: Sequence[Level]) -> str:
    """A model, `harness` or `none`. Refuses a choice that could not judge these levels."""
    settings = equipment.settings
    judged = [level for level in levels if not all(item.check for item in level.items)]
    choices = "Add --cle-reviewer provider:model, or --cle-reviewer none for checks only."
    reviewer = settings.reviewer
    if reviewer is None:
        if not judged or settings.harness in CONTROLS:
            reviewer = "none"
        elif settings.harness in JUDGING_HARNESSES:
            reviewer = "harness"
        else:
            raise SetupError(f"{judged[0].folder} has items that a model must judge. {choices}")
    if reviewer == "harness" and settings.harness not in JUDGING_HARNESSES:
        raise SetupError(f"--cle-reviewer harness: only {', '.join(JUDGING_HARNESSES)} can judge. {choices}")
    if reviewer == "none":
        for level in judged:
            if not any(item.check and not item.guard for item in level.items):
                raise SetupError(
                    f"{level.folder} has no check that doing nothing would fail, so it needs a reviewer."
                    " Add --cle-reviewer provider:model."
                )
    elif reviewer != "harness":
        _check_model("--cle-reviewer", reviewer, settings.reviewer_base_url)
    if settings.second_reviewer:
        if reviewer == "none" and judged:
            raise SetupError("--cle-second-reviewer needs a first one. Add --cle-reviewer provider:model.")
        _check_model("--cle-second-reviewer", settings.second_reviewer, settings.second_reviewer_base_url)
    return reviewer


def _check_model(option: str, name: str, base_url: str | None) -> None:
    from cle_reviewer.models import open_model

    if ":" not in name:
        others = ", harness or none" if option == "--cle-reviewer" else ""
        raise SetupError(f"{option} takes provider:name (such as openai:{name}){others}, not {name!r}.")
    try:
        open_model(name, base_url)
    except ReviewError as error:
        raise SetupError(f"{option} {name}: {error}") from None


def require_prices(settings: Settings, reviewer: str, agent: str | None = None) -> None:
    """A limit on cost cannot be kept with a model that has no price."""
    first = {"harness": settings.model, "none": None}.get(reviewer, reviewer)
    for name in filter(None, [agent, first, settings.second_reviewer] if settings.max_cost else []):
        spellings = {name, name.partition(":")[2] or name}
        if not any(priced(model, input=1, cache_read=0, cache_write=0, output=1).cost_known for model in spellings):
            raise SetupError(
                f"a limit on cost cannot be kept, because {name} has no known price. Upgrade genai-prices, or drop it."
            )


def judge(hall: Hall, case: Case, reviewer: str, base_url: str | None) -> dict[str, Opinion]:
    """A verified opinion on every item of the case, or a fault."""
    try:
        groups = [_by_harness(hall, case)] if reviewer == "harness" else _by_model(hall, case, reviewer, base_url)
    except (ReviewError, Fault) as error:
        raise Fault("reviewer", f"the review failed: {error}") from None
    return {name: opinion for tools in groups for name, opinion in tools.verdicts.items()}


def _tools(case: Case, items: Sequence[Item], group: int) -> ReviewTools:
    def record(entry: dict[str, Any]) -> None:
        append_line(case.records / f"group-{group}.jsonl", entry)

    brief = prompts.assignment(case.task, case.now) + prompts.rubric(items)
    write_atomically(case.records / f"group-{group}.md", brief)
    return ReviewTools(items, case.task, case.evidence, record)


def _by_model(hall: Hall, case: Case, name: str, base_url: str | None) -> list[ReviewTools]:
    from cle_reviewer import model_loop
    from cle_reviewer.dialogue import Line
    from cle_reviewer.models import open_model, secrets_of

    def before_request() -> None:
        if not hall.ledger.may_spend():
            raise CostLimitReached

    def on_response(response: "ModelResponse") -> None:
        case.tab.charge("reviewer", of_response(response))
        case.tab.live.act(", ".join(call.tool_name for call in response.tool_calls))
        case.tab.tick()

    groups = [_tools(case, items, number) for number, items in enumerate(model_loop.in_groups(case.items), 1)]
    timeout, retries = hall.settings.provider_timeout, hall.settings.provider_retries
    try:
        line = Line(open_model(name, base_url), timeout, retries, _pause, before_request, on_response)
        model_loop.judge(line, groups, prompts.assignment(case.task, case.now))
    except ReviewError as error:
        raise ReviewError(f"{name}: {printable(mask(str(error), secrets_of(name, base_url)), 3000)}") from None
    return groups


def _pause(status: int, body: str, headers: Mapping[str, str], retries: int) -> float | None:
    return pause_before(retries, headers) if classify("openai", status, body).kind is Kind.TRANSIENT else None


def _by_harness(hall: Hall, case: Case) -> ReviewTools:
    """All the items in one conversation: a harness is slow to start."""
    from cle_reviewer.mcp_server import mcp_app

    program = {key: value for key, value in hall.settings.harness_option.items() if key in _OPTIONS_A_JUDGE_KEEPS}
    harness = BUNDLED_HARNESSES[hall.settings.harness](hall.settings.model_copy(update={"harness_option": program}))
    token, root = secrets.token_hex(20), hall.scratch.new_folder()
    tools = _tools(case, case.items, 1)
    server = Server(mcp_app(tools, token))
    try:
        seat = Seat(
            spender="reviewer",
            harness=harness,
            ladder=case.ladder,
            view=agent_view(hall.equipment.view, harness.prepare().shared, []),
            workspace=fresh_folder(root / "workspace"),
            state=fresh_folder(root / "state"),
            state_id=f"review_{uuid.uuid4().hex}",
            conversation=str(uuid.uuid4()),
            memo={},
            mcp_servers={"review": Endpoint(server.port, token)},
        )
        message = f"{prompts.INSTRUCTIONS}\n\n{prompts.assignment(case.task, case.now)}{prompts.rubric(case.items)}"
        for number in range(1, prompts.REMINDERS + 2):
            RunningTurn(hall, seat, case.tab, case.records / f"turn-{number}", REVIEW_SECONDS).take(message)
            if tools.over:
                break
            message = prompts.reminder(tools.missing)
    finally:
        server.close()
        remove(root)
    tools.require_verdicts()
    return tools
