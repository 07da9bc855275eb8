"""Reviews a frozen submission: checks decide what they can, and a judge decides the rest."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from cle_reviewer import prompts
from cle_reviewer.rubric import Item, ItemVerdict
from cle_reviewer.tools import ReviewTools
from pytest_cle.exam.hall import Hall, Tab
from pytest_cle.exam.judges import Case, judge
from pytest_cle.exam.scripts import Frozen, Scripts
from pytest_cle.files import copy_files, write_atomically
from pytest_cle.ladder.lessons import Variant
from pytest_cle.ladder.model import DEFAULT_NOW, Level
from pytest_cle.runs.folder import append_line
from pytest_cle.text import printable

COMMAND_SECONDS = 120
MAX_COMMAND_OUTPUT = 20_000


class Review:
    def __init__(self, hall: Hall, variant: Variant, level: Level, frozen: Frozen) -> None:
        self.has_apps = frozen.snapshots is not None
        self._hall, self._variant, self._level, self._frozen = hall, variant, level, frozen
        self._scripts = Scripts(hall, variant, level)

    def verdicts(self, tab: Tab, records: Path) -> list[ItemVerdict]:
        """In the rubric's order. With no reviewer, the judged items are left out."""
        rubric = {category: list(map(self._rendered, items)) for category, items in self._level.rubric.items()}
        everything = [item for items in rubric.values() for item in items]
        checked, judged = [item for item in everything if item.check], [item for item in everything if not item.check]
        findings = self._scripts.check(self._frozen, checked) if checked else []
        if judged and self._hall.folder.plan.setup.reviewer != "none":
            findings += self._judge(judged, tab, records)
        by_id = {finding["id"]: self._masked(finding) for finding in findings}
        return [
            ItemVerdict(
                category=category,
                by="check" if item.check else "reviewer",
                **item.model_dump(include={"text", "guard", "needs"}),
                **by_id[item.id],
            )
            for category, items in rubric.items()
            for item in items
            if item.id in by_id
        ]

    def browse(self, tool: str, arguments: dict[str, Any]) -> str:
        return self._hall.mask(self._scripts.browse(self._frozen, tool, arguments))

    def run_command(self, command: str) -> str:
        with self._scripts.scratch() as copy:
            copy_files(self._frozen.files, copy)
            done = self._scripts.run_submitted(["sh", "-c", command.replace("\0", "")], copy, "", COMMAND_SECONDS)
        ending = f"stopped after {COMMAND_SECONDS} s" if done.returncode is None else f"exit status {done.returncode}"
        return f"{printable(self._hall.mask(done.stdout + done.stderr), MAX_COMMAND_OUTPUT)}\n[{ending}]"

    def _judge(self, items: Sequence[Item], tab: Tab, records: Path) -> list[dict[str, Any]]:
        def record(call: dict[str, Any]) -> None:
            tab.live.act(call["tool"])
            append_line(records / "tools.jsonl", call)

        task = self._variant.render(self._level.task, self._level.number)
        brief = prompts.brief(task, items, (self._level.now or DEFAULT_NOW).isoformat())
        write_atomically(records / "brief.md", brief)
        tools = ReviewTools(items, self, record)
        judge(self._hall, Case(self._variant.ladder.id, brief, tools, tab, records))
        return [verdict.model_dump() for verdict in tools.verdicts.values()]

    def _rendered(self, item: Item) -> Item:
        texts = item.model_dump(include={"text", "reference"}, exclude_none=True)
        return item.model_copy(
            update={key: self._variant.render(text, self._level.number) for key, text in texts.items()}
        )

    def _masked(self, finding: dict[str, Any]) -> dict[str, Any]:
        return {key: self._hall.mask(value) if isinstance(value, str) else value for key, value in finding.items()}
