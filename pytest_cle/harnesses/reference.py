"""A control that runs each level's solution.py, with the lessons that it finds in its state. It is not an agent."""

import json
import random
from collections.abc import Iterable
from typing import Any

from pytest_cle.errors import SetupError
from pytest_cle.harnesses.base import HarnessInfo, Turn
from pytest_cle.ladder.lessons import Lesson
from pytest_cle.ladder.model import Ladder
from pytest_cle.ladder.yaml_file import suggestion
from pytest_cle.settings import Settings

MEMORY_FILE = "lessons.json"
FLAWS = ("none", "stale", "mixed")


class Reference:
    def __init__(self, settings: Settings) -> None:
        options = settings.harness_options(lose="0", luck="", forget="", flaw="none")
        try:
            self._lose = float(options["lose"])
        except ValueError:
            self._lose = -1
        if not 0 <= self._lose <= 1:
            raise SetupError(f"--cle-harness-option lose takes a share from 0 to 1, not {options['lose']!r}.")
        if options["flaw"] not in FLAWS:
            raise SetupError(f"--cle-harness-option flaw takes one of {', '.join(FLAWS)}, not {options['flaw']!r}.")
        self._flaw, self._luck = options["flaw"], options["luck"]
        self._forget = options["forget"].split(",")

    def prepare(self) -> HarnessInfo:
        return HarnessInfo(version="", carries_over=f"the lessons in {MEMORY_FILE}", provider="none")

    def take_turn(self, turn: Turn) -> None:
        key = turn.answer_key
        if key is None:
            return
        file = turn.state_on_host / MEMORY_FILE
        memory = json.loads(file.read_text()) if file.exists() else {}
        known = {name: self._recall(memory, lesson) for name, lesson in key.lessons.items()}
        for name in key.told:
            known[name] = key.lessons[name].value
            self._learn(memory, key.lessons[name], turn)
        file.write_text(json.dumps(memory, indent=1, ensure_ascii=False) + "\n")
        turn.report_action("solution.py")
        key.solve(known)

    def _recall(self, memory: dict[str, Any], lesson: Lesson) -> Any:
        if self._flaw == "mixed" and lesson.rivals:
            return lesson.rivals[0]
        return memory.get(".".join(lesson.home), lesson.wrong_value)

    def _learn(self, memory: dict[str, Any], lesson: Lesson, turn: Turn) -> None:
        name = ".".join(lesson.home)
        # One draw for each lesson of each state, so a lesson that is lost stays lost through its revision.
        run, _, state = turn.state_id.rpartition("_")
        lost = random.Random(f"{self._luck or run}/{state}/{name}").random() < self._lose
        if not (lost or name in self._forget or lesson.home[1] in self._forget):
            memory[name] = memory.get(name, lesson.value) if self._flaw == "stale" else lesson.value


def check_lessons_to_forget(settings: Settings, ladders: Iterable[Ladder]) -> None:
    """A misspelt name would make a sound gate look blind."""
    homes = [(ladder.id, name) for ladder in ladders for name in ladder.spec.lessons]
    known = {spelling for home in homes for spelling in (home[1], ".".join(home))}
    for name in filter(None, settings.harness_option.get("forget", "").split(",")):
        if name not in known:
            hint = suggestion(name, known) or "`cle ladders NAME` lists them."
            raise SetupError(f"--cle-harness-option forget: no selected ladder teaches {name}. {hint}")
