"""Judges a run's stored submissions again, with the ladders as they are now. No agent runs."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing
from dataclasses import replace
from pathlib import Path

from pytest_cle.errors import CostLimitReached, Fault, SetupError
from pytest_cle.exam.equipment import Equipment, Extensions
from pytest_cle.exam.given import GIVEN_FILE, Given, given_at
from pytest_cle.exam.hall import Hall, Tab
from pytest_cle.exam.judges import choose_reviewer, require_prices
from pytest_cle.exam.review import Review
from pytest_cle.exam.scripts import Frozen
from pytest_cle.files import fresh_folder, remove
from pytest_cle.ladder.finding import bundled_folder, is_ladder
from pytest_cle.ladder.lessons import Variant
from pytest_cle.ladder.loading import load_ladder
from pytest_cle.ladder.model import Ladder
from pytest_cle.runs import live
from pytest_cle.runs.checkpoints import CHECKPOINT_FILE, Checkpoint, Store
from pytest_cle.runs.folder import RunFolder, read_record, timestamp, write_record
from pytest_cle.runs.regrades import REGRADE_FILE, Regrade, Regraded, Stored, new_regrade_folder
from pytest_cle.settings import Settings


def current_ladders(run: RunFolder, submissions: Sequence[Stored], moved: Sequence[Path]) -> dict[str, Ladder]:
    """Refuses ladders that would now give the agent something else than it got."""
    ladders = {}
    for place in moved:
        if not (is_ladder(place) or any(is_ladder(place / name) for name in run.plan.ladders)):
            raise SetupError(f"--ladder: {place} holds none of this run's ladders.")
    for name in dict.fromkeys(stored.step.ladder for stored in submissions):
        offered = [place if place.resolve().name == name else place / name for place in moved]
        folder = next(filter(is_ladder, [*offered, run.plan.ladders[name].folder, bundled_folder() / name]), None)
        if folder is None:
            raise SetupError(f"{name} is no longer at {run.plan.ladders[name].folder}. Say where it is with --ladder.")
        ladders[name] = load_ladder(folder)
    for stored in submissions:
        if changed := _changes(run, stored, ladders[stored.step.ladder]):
            raise SetupError(
                f"{stored.step.name} is not the level that the agent was given; what changed: {', '.join(changed)}."
                " Point --ladder at a copy that differs only in rubrics and checks, or run the agent again."
            )
    return ladders


def _changes(run: RunFolder, stored: Stored, ladder: Ladder) -> list[str]:
    step, record = stored.step, stored.folder / "review" / GIVEN_FILE
    if ladder.digest == run.plan.ladders[step.ladder].digest:
        return []
    if step.level > len(ladder.levels):
        return ["the level is gone"]
    if not record.exists():
        return ["something, and the run does not record what the agent was given"]
    now = given_at(Variant(ladder, run.plan.settings.seed, step.repeat), ladder.level(step.level)).digests
    return [part for part, digest in read_record(record, Given).digests.items() if now.get(part) != digest]


class Regrading:
    def __init__(
        self, run: RunFolder, submissions: Sequence[Stored], ladders: Mapping[str, Ladder], settings: Settings
    ) -> None:
        """Checks all that is needed before it writes anything."""
        self._store, self._submissions = Store(run), submissions
        # A review reads the apps' stored data and starts none, so it does without the hooks that add a user's own.
        bare = {
            name: replace(ladder, spec=ladder.spec.model_copy(update={"apps": []})) for name, ladder in ladders.items()
        }
        self._equipment = Equipment(settings, bare, Extensions(), [run.path])
        reviewer = choose_reviewer(
            self._equipment, [ladders[one.step.ladder].level(one.step.level) for one in submissions]
        )
        require_prices(settings, reviewer)
        self.folder = new_regrade_folder(run)
        self.record = Regrade(
            started=timestamp(),
            reviewer=reviewer,
            second_reviewer=settings.second_reviewer,
            ladders={name: ladder.digest for name, ladder in ladders.items()},
        )

    def run(self) -> Iterator[tuple[Stored, Regraded]]:
        """Saves each result before it yields it."""
        with closing(Hall(self._equipment, self.folder)) as hall:
            try:
                for stored in self._submissions:
                    self.record.submissions[stored.key] = result = self._regrade(hall, stored)
                    write_record(self.folder.path / REGRADE_FILE, self.record)
                    yield stored, result
            finally:
                live.clear(self.folder)

    def _regrade(self, hall: Hall, stored: Stored) -> Regraded:
        step, root = stored.step, hall.scratch.new_folder()
        variant, tab = Variant(self._equipment.ladders[step.ladder], hall.settings.seed, step.repeat), Tab(hall, step)
        try:
            review = Review(hall, variant, variant.ladder.level(step.level), self._thaw(stored, root))
            result = Regraded(
                items=review.verdicts(tab, self.folder.submission(step, stored.number), self.record.reviewer)
            )
        except CostLimitReached:
            result = Regraded(error="--max-cost is spent")
        except (Fault, SetupError, OSError) as error:
            result = Regraded(error=hall.mask(str(error)))
        finally:
            remove(root)
        return result.model_copy(update={"usage": tab.usage["reviewer"]})

    def _thaw(self, stored: Stored, root: Path) -> Frozen:
        """From the checkpoint, not from files/, where a person may have been reading and editing."""
        checkpoint = read_record(stored.folder / CHECKPOINT_FILE, Checkpoint)
        self._store.freeze(checkpoint.workspace, root / "files")
        self._store.freeze(checkpoint.inputs, root / "inputs")
        if checkpoint.apps is None:
            return Frozen(root / "files", root / "inputs", None)
        snapshots = fresh_folder(root / "snapshots")
        for name, content in {"before.db": checkpoint.apps_before, "after.db": checkpoint.apps}.items():
            if not (content and content.isalnum()):
                raise SetupError(f"{stored.folder / CHECKPOINT_FILE} lacks the apps' {name}. Run the agent again.")
            self._store.freeze_file(content, snapshots / name)
        return Frozen(root / "files", root / "inputs", snapshots)
