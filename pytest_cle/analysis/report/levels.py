"""What a report shows of each level."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path

from pytest_cle.analysis.explain import explain_lapse, fault_reason
from pytest_cle.analysis.report.memory_changes import Change, memory_changes
from pytest_cle.runs.checkpoints import CHECKPOINT_FILE, INITIAL_STATE_FILE, Checkpoint, Store
from pytest_cle.runs.folder import RunFolder, read_record
from pytest_cle.runs.plan import Step
from pytest_cle.runs.results import LevelResult, Submission
from pytest_cle.runs.transcript import TRANSCRIPT_FILE


@dataclass(frozen=True)
class TurnView:
    title: str
    prompt: str
    transcript: str
    submission: Submission | None


@dataclass(frozen=True)
class LevelView:
    step: Step
    result: LevelResult
    reason: str
    lapses: list[str]
    turns: list[TurnView]
    memory: list[Change] | None
    """None if the level left no checkpoint."""


def level_views(folder: RunFolder, results: Mapping[str, LevelResult], private: bool, room: int) -> Iterator[LevelView]:
    """`room` is the most bytes of one text. A private report holds no text that could give a value away."""
    store, room = Store(folder), 0 if private else room
    initial = read_record(folder.path / INITIAL_STATE_FILE, Checkpoint)
    before, state = initial, 0
    for step in folder.plan.steps:
        result = results.get(step.key) or LevelResult.of(step, "not_run", reason="not run: the run did not get here")
        places = _turn_folders(folder, step)
        verdicts = {f"Submission {submission.number}": submission for submission in result.submissions}
        turns = [
            TurnView(title, _text(place / "prompt.md", room), _text(place / TRANSCRIPT_FILE, room), verdicts.get(title))
            for title, place in places.items()
        ]
        before, state, memory = before if step.state == state else initial, step.state, None
        if checkpoints := [place / CHECKPOINT_FILE for place in places.values() if (place / CHECKPOINT_FILE).exists()]:
            after = read_record(checkpoints[-1], Checkpoint)
            memory = [change._replace(diff=change.diff[:room]) for change in memory_changes(store, before, after)]
            before = after
        lapses = [explain_lapse(pair, step.level, private) for pair in result.recall if pair.status != "recalled"]
        yield LevelView(step, result, fault_reason(result, private), lapses, turns, memory)


def _turn_folders(folder: RunFolder, step: Step) -> dict[str, Path]:
    places = {f"Submission {number}": folder.submission(step, number) for number in range(1, step.attempts + 1)}
    places["Closing turn"] = folder.closing(step)
    return {title: place for title, place in places.items() if place.exists()}


def _text(file: Path, room: int) -> str:
    if not room or file.is_symlink() or not file.is_file():
        return ""
    size = file.stat().st_size
    with file.open("rb") as stream:
        if size <= room:
            return stream.read().decode(errors="replace")
        start = stream.read(room // 2)
        stream.seek(size - room // 2)
        gap = f"\n[{size - room:,} bytes cut; the run folder has them]\n".encode()
        return (start + gap + stream.read()).decode(errors="replace")
