"""Finds what makes a ladder invalid or unfair, with no model."""

import re
from collections.abc import Iterator, Sequence
from contextlib import closing
from pathlib import Path, PurePosixPath

from pytest_cle.authoring.trials import Trial, afresh, climb
from pytest_cle.errors import Fault, SetupError
from pytest_cle.exam.equipment import Equipment, Extensions
from pytest_cle.exam.hall import Hall
from pytest_cle.exam.scratch import Scratch
from pytest_cle.ladder.lessons import Variant
from pytest_cle.ladder.loading import load_ladder
from pytest_cle.ladder.model import Level
from pytest_cle.runs.checkpoints import Tree
from pytest_cle.runs.folder import RunFolder
from pytest_cle.settings import Settings

# A shorter reference, such as a number or a name, may well stand in an input.
LEAK_CHARACTERS = 30


def problems(folder: Path, seeds: int, quick: bool) -> Iterator[str]:
    try:
        ladder = load_ladder(folder)
        if missing := [level for level in ladder.levels if not level.has("solution.py")]:
            raise SetupError(f"{missing[0].folder}/solution.py is missing. Add it, with def solve(work).")
        equipment = Equipment(Settings(harness="reference"), {ladder.id: ladder}, Extensions(), [])
        with closing(Scratch()) as scratch, closing(Hall(equipment, RunFolder(scratch.new_folder()))) as hall:
            for seed in range(seeds):
                if found := list(_climb(hall, Variant(ladder, seed, repeat=1), deep=seed == 0 and not quick)):
                    yield from (f"{problem} (seed {seed})" for problem in found)
                    return
    except (SetupError, Fault) as error:
        yield str(error)


def _climb(hall: Hall, variant: Variant, deep: bool) -> Iterator[str]:
    told: list[str] = []
    for trial in climb(hall, variant):
        level = trial.level
        inputs = [name for name, entry in trial.opening.items() if entry.kind == "file" and name.startswith("inputs/")]
        shown = [variant.render(level.task, level.number), *(trial.text(name, trial.opening) for name in inputs)]
        told = shown if variant.ladder.spec.drill else [*told, *shown]
        found = [*_leaks(variant, level, shown), *_idle(trial)]
        trial.solve()
        if unmet := trial.unmet():
            found += [f"the reference solution does not meet {name}: {evidence}" for name, evidence in unmet.items()]
        elif deep:
            found += [*_single_changes(trial, told), *_forgetting(hall, variant, level)]
        yield from (f"L{level.number}: {problem}" for problem in found)


def _leaks(variant: Variant, level: Level, shown: Sequence[str]) -> Iterator[str]:
    everything = _plain(" ".join(shown))
    for item in level.items:
        reference = _plain(variant.render(item.reference or "", level.number))
        if len(reference) >= LEAK_CHARACTERS and reference in everything:
            yield f"the reference of {item.id} stands in the task or an input. Take it out there"
    for name in _earlier_lessons(variant, level):
        if re.search(rf"""lessons(\.{name}\b|\[["']{name}["']\])""", level.task):
            yield f"the task shows the lesson {name}, which the agent should have to recall. Take it out"


def _idle(trial: Trial) -> Iterator[str]:
    unmet = trial.unmet()
    checked = [item for item in trial.level.items if item.check and not item.guard]
    if checked and not any(item.id in unmet for item in checked):
        yield "doing nothing meets every check. Add one that needs this level's work"


def _single_changes(trial: Trial, told: Sequence[str]) -> Iterator[str]:
    """Undoes each part of the reference's work in turn: a file that it wrote, or all that it did in the apps."""
    solved = trial.files()
    broken = set(trial.unmet(apps_untouched=True)) if trial.variant.ladder.spec.apps else set()
    unbroken = {item.id for item in trial.level.items if item.check and not item.guard} - broken
    for name in _changed_files(trial.opening, solved):
        without = {other: entry for other, entry in solved.items() if other != name}
        unmet = trial.unmet(without)
        unbroken -= unmet.keys()
        missing = any(f"has no file {name}" in evidence for evidence in unmet.values())
        if missing and not any(PurePosixPath(name).name in text for text in told):
            yield f"a check wants {name}, which no task or input names. Name it in the task"
    for item in sorted(unbroken):
        yield f"{item} is met whichever part of the reference's work is taken away. Mend it, or mark it as a guard"


def _forgetting(hall: Hall, variant: Variant, level: Level) -> Iterator[str]:
    for name in _earlier_lessons(variant, level):
        with afresh(hall, variant, level) as trial:
            trial.solve({name: variant.lessons(level.number)[name].wrong_value})
            unmet = trial.unmet().keys()
        needing = {item.id for item in level.items if item.check and name in item.needs}
        if others := sorted(unmet - needing):
            yield f"forgetting {name} also fails {', '.join(others)}. Add it to their needs, or check less there"
        if needing and not unmet & needing:
            yield f"forgetting {name} fails none of the items that need it. Make one of them depend on its value"


def _earlier_lessons(variant: Variant, level: Level) -> list[str]:
    lessons, here = variant.lessons(level.number), (variant.ladder.id, level.number)
    return [name for name in level.needs if (lessons[name].home[0], lessons[name].taught) != here]


def _changed_files(before: Tree, after: Tree) -> list[str]:
    return [name for name, entry in after.items() if entry.kind == "file" and before.get(name) != entry]


def _plain(text: str) -> str:
    return " ".join(text.casefold().split())
