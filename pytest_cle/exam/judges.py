"""Who judges the items that have no check: a model in our own loop, or a bundled harness over MCP."""

import secrets
import uuid
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from cle_reviewer import prompts
from cle_reviewer.tools import ReviewError, ReviewTools
from pytest_cle.errors import CostLimitReached, Fault, SetupError
from pytest_cle.exam.equipment import CONTROLS, Equipment
from pytest_cle.exam.hall import Hall, Tab
from pytest_cle.exam.turns import RunningTurn, Seat
from pytest_cle.exam.visibility import agent_view
from pytest_cle.files import fresh_folder, remove
from pytest_cle.harnesses import BUNDLED_HARNESSES, JUDGING_HARNESSES
from pytest_cle.ladder.model import Level
from pytest_cle.serving import Endpoint, Server
from pytest_cle.usage import of_response

if TYPE_CHECKING:
    from pydantic_ai.messages import ModelResponse

REVIEW_SECONDS = 1800
# They say how to reach the program and its model. The others are the user's settings, which are under test.
_OPTIONS_A_JUDGE_KEEPS = ("program", "login", "api")


@dataclass(frozen=True)
class Case:
    ladder: str
    brief: str
    tools: ReviewTools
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
        _check_model(reviewer, settings.reviewer_base_url)
    return reviewer


def _check_model(name: str, base_url: str | None) -> None:
    from cle_reviewer.model_loop import open_model

    if ":" not in name:
        raise SetupError(f"--cle-reviewer takes provider:name (such as openai:{name}), harness or none, not {name!r}.")
    try:
        open_model(name, base_url)
    except ReviewError as error:
        raise SetupError(f"--cle-reviewer {name}: {error}") from None


def judge(hall: Hall, case: Case) -> None:
    """On return, the case's tools hold a verdict for every item."""
    reviewer = hall.folder.plan.setup.reviewer
    try:
        _by_harness(hall, case) if reviewer == "harness" else _by_model(hall, case, reviewer)
    except (ReviewError, Fault) as error:
        raise Fault("reviewer", f"the review failed: {error}") from None
    if case.tools.failure:
        raise Fault("reviewer", f"a review tool failed: {case.tools.failure}")
    if case.tools.missing:
        raise Fault("reviewer", f"the reviewer gave no verdict on {', '.join(case.tools.missing)}, though reminded.")


def _by_model(hall: Hall, case: Case, name: str) -> None:
    from cle_reviewer import model_loop

    def on_response(response: "ModelResponse") -> None:
        case.tab.charge("reviewer", of_response(response))
        case.tab.tick()
        if not hall.ledger.may_spend():
            raise CostLimitReached

    model = model_loop.open_model(name, hall.settings.reviewer_base_url)
    model_loop.judge(model, case.tools, case.brief, on_response, hall.settings.provider_timeout)


def _by_harness(hall: Hall, case: Case) -> None:
    from cle_reviewer.mcp_server import mcp_app

    program = {key: value for key, value in hall.settings.harness_option.items() if key in _OPTIONS_A_JUDGE_KEEPS}
    harness = BUNDLED_HARNESSES[hall.settings.harness](hall.settings.model_copy(update={"harness_option": program}))
    token, root = secrets.token_hex(20), hall.scratch.new_folder()
    server = Server(mcp_app(case.tools, token))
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
        message = f"{prompts.INSTRUCTIONS}\n\n{case.brief}"
        for number in range(1, prompts.REMINDERS + 2):
            RunningTurn(hall, seat, case.tab, case.records / f"turn-{number}", REVIEW_SECONDS).take(message)
            if case.tools.failure or not case.tools.missing:
                break
            message = prompts.reminder(case.tools.missing)
    finally:
        server.close()
        remove(root)
