"""What lasts longer than a level: the harness's state, the conversation and the workbench."""

import uuid
from dataclasses import dataclass, field
from pathlib import Path

from pytest_cle.exam.hall import Hall
from pytest_cle.exam.memory import Memory
from pytest_cle.exam.turns import Seat
from pytest_cle.exam.workbench import Workbench
from pytest_cle.files import remove
from pytest_cle.ladder.lessons import Variant
from pytest_cle.runs.checkpoints import CHECKPOINT_FILE, Checkpoint
from pytest_cle.runs.folder import write_record
from pytest_cle.runs.plan import Step
from pytest_cle.runs.results import LevelResult


@dataclass
class Conversation:
    number: int
    id: str = field(default_factory=lambda: str(uuid.uuid4()))
    memo: dict[str, str] = field(default_factory=dict)
    knows_workbench: bool = False
    begun: bool = False
    untold_verdict: bool | None = None
    """Whether the last level passed, until the agent has been told."""


class Lane:
    def __init__(self, hall: Hall, number: int) -> None:
        self.number = number
        self.steps = hall.folder.plan.lanes[number]
        self.results: dict[str, LevelResult] = {}
        self.conversation = Conversation(0)
        self._hall = hall
        # The same paths for the whole lane: a harness may store them, and `local` has no fixed ones.
        self._root = hall.scratch.new_folder()
        self.memory = Memory(hall, self._root / "state")
        self._workbench: Workbench | None = None

    @property
    def workbench(self) -> Workbench:
        assert self._workbench
        return self._workbench

    def move_to(self, step: Step, variant: Variant) -> None:
        """Make the resets that the plan has before this step, and unlock its level."""
        self.memory.use(step.state)
        if self.conversation.number != step.conversation:
            self.conversation = Conversation(step.conversation)
        bench, level, drill = self._workbench, variant.ladder.level(step.level), variant.ladder.spec.drill
        if drill or bench is None or (bench.variant.seed, bench.unlocked) != (variant.seed, step.level - 1):
            if bench:
                bench.close()
            self._workbench = Workbench(self._hall, variant, self._root)
            self.conversation.knows_workbench = False
            if not drill:
                self._workbench.prepare_levels_below(level)
        self.workbench.unlock(level)

    def seat(self) -> Seat:
        equipment, api = self._hall.equipment, self.workbench.api
        return Seat(
            spender="agent",
            harness=equipment.harness,
            ladder=self.workbench.variant.ladder.id,
            view=equipment.agent_view,
            workspace=self.workbench.workspace,
            state=self.memory.folder,
            state_id=self.memory.id,
            conversation=self.conversation.id,
            memo=self.conversation.memo,
            mcp_servers={"apps": api} if api else {},
            env=equipment.passed_env | ({"CLE_API_URL": api.url, "CLE_API_TOKEN": api.token} if api else {}),
            commands=self.workbench.commands,
        )

    def checkpoint(self, records: Path) -> Checkpoint:
        store, apps = self._hall.store, self.workbench.snapshot_apps()
        checkpoint = Checkpoint(
            workspace=store.save(self.workbench.workspace),
            state=store.save(self.memory.folder, leave_out=self._hall.equipment.info.never_saved),
            outside_memory=self.memory.save_outside(),
            apps=store.save_file(apps) if apps else None,
            inputs=store.save(self.workbench.inputs),
            apps_before=store.save_file(apps.with_name("before.db")) if apps else None,
            memo=self.conversation.memo,
        )
        write_record(records / CHECKPOINT_FILE, checkpoint)
        return checkpoint

    def close(self) -> None:
        try:
            self.memory.drop()
        finally:
            if self._workbench:
                self._workbench.close()
            remove(self._root)
