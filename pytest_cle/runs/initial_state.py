"""The state that every stream starts from, and goes back to at a reset."""

import os
from collections.abc import Sequence
from pathlib import Path

from pytest_cle.errors import SetupError
from pytest_cle.ladder.finding import is_ladder
from pytest_cle.runs.checkpoints import CHECKPOINT_FILE, INITIAL_STATE_FILE, Checkpoint, Store
from pytest_cle.runs.folder import RunFolder, is_run_folder, read_record, write_record
from pytest_cle.runs.results import UNKNOWN_OUTCOMES
from pytest_cle.settings import Settings

# A copy of a login file can log its owner out, and must not lie in a run folder.
LOGIN_FILES = ("auth.json", "*/auth.json", ".credentials.json", "*/.credentials.json")


def seeds_in_state(settings: Settings) -> list[int]:
    """Checks --cle-state-from, and gives the seeds whose answers that state may hold."""
    source = settings.state_from
    if source is None:
        return []
    if not source.is_dir():
        raise SetupError(f"--cle-state-from: {source} is not a folder. Give a run folder or a folder of state.")
    if not is_run_folder(source):
        if outer := next(filter(is_run_folder, source.parents), None):
            raise SetupError(f"--cle-state-from: {source} is a part of a run. Give the run folder, {outer}.")
        for place, _, _ in os.walk(source):
            if is_ladder(Path(place)) or is_run_folder(Path(place)):
                raise SetupError(f"--cle-state-from: {place} holds answers. Give one run folder, or just the state.")
        return []
    earlier = RunFolder(source)
    _last_checkpoint(earlier)
    seeds = [*earlier.plan.seeds_in_state, earlier.plan.settings.seed]
    if settings.seed in seeds:
        raise SetupError(
            f"--cle-state-from: the state of {source} has seen seed {settings.seed}, so it holds this run's answers."
            f" Add --cle-seed {max(seeds) + 1}."
        )
    return seeds


def save_initial_state(source: Path | None, folder: RunFolder, never_saved: Sequence[str]) -> None:
    """The run keeps its own copy, so that it does not depend on the source afterwards."""
    store, initial = Store(folder), Checkpoint()
    if source and is_run_folder(source):
        earlier = RunFolder(source)
        last = read_record(_last_checkpoint(earlier), Checkpoint)
        initial = Checkpoint(state=last.state, outside_memory=last.outside_memory)
        for entry in [*initial.state.values(), *initial.outside_memory.values()]:
            if entry.kind == "file" and entry.content.isalnum():
                store.path(entry.content).parent.mkdir(parents=True, exist_ok=True)
                if not store.path(entry.content).exists():
                    Store(earlier).freeze_file(entry.content, store.path(entry.content))
    elif source:
        initial = Checkpoint(state=store.save(source, leave_out=[*LOGIN_FILES, *never_saved]))
    write_record(folder.path / INITIAL_STATE_FILE, initial)


def _last_checkpoint(run: RunFolder) -> Path:
    states = len({step.state for step in run.plan.steps})
    if states > 1:
        raise SetupError(
            f"--cle-state-from: {run.path} ended with {states} separate states. Give a run with one stream, one repeat"
            " and no reset."
        )
    results = run.results()
    if any(step.key not in results or results[step.key].outcome in UNKNOWN_OUTCOMES for step in run.plan.steps):
        raise SetupError(f"--cle-state-from: {run.path} is incomplete, so it has no final state. Give another run.")
    for step in reversed(run.plan.steps):
        if (checkpoint := run.closing(step) / CHECKPOINT_FILE).exists():
            return checkpoint
    raise SetupError(f"--cle-state-from: {run.path} finished no conversation, so it has no state. Give another run.")
