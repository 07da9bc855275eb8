"""Has a reviewer judge made-up submissions, with the very prompts, tools and sandbox of a real run."""

from collections.abc import Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path

from cle_reviewer.rubric import Item
from pytest_cle.errors import CostLimitReached, Fault, SetupError
from pytest_cle.exam.equipment import Equipment, Extensions
from pytest_cle.exam.hall import Hall, Tab
from pytest_cle.exam.judges import choose_reviewer, require_prices
from pytest_cle.exam.review import Review
from pytest_cle.exam.scripts import Frozen
from pytest_cle.files import fresh_folder, write_atomically
from pytest_cle.ladder.format import LadderSpec
from pytest_cle.ladder.lessons import Variant
from pytest_cle.ladder.model import Ladder, Level
from pytest_cle.runs import live
from pytest_cle.runs.folder import VERDICT_FILE, RunFolder, write_record
from pytest_cle.runs.plan import Step
from pytest_cle.runs.regrades import Regraded
from pytest_cle.settings import Settings
from pytest_cle.usage import Usage

FAILURES_RUNNING = 8
_LADDER = "cases"


@dataclass(frozen=True)
class Sample:
    id: str
    task: str
    item: Item
    inputs: Mapping[str, str]
    files: Mapping[str, str]


@dataclass(frozen=True)
class Result:
    sample: str
    repeat: int
    met: bool | None
    error: str
    usage: Usage


class Trial:
    def __init__(self, settings: Settings, samples: Sequence[Sample], folder: RunFolder) -> None:
        """Checks all that is needed before it writes anything."""
        self.stopped = ""
        """Why the remaining reviews were left out."""
        self._samples, self._folder = samples, folder
        # Each sample is a level of one ladder, whose folder is empty so that no label is within the reviewer's reach.
        place = folder.path / "ladder"
        spec = LadderSpec(format=1, title="Cases", role="Various", domain="various", language="en")
        levels = [
            Level(number, place / f"L{number}", sample.task, {"Case": [sample.item]}, None, spec.timeout, None)
            for number, sample in enumerate(samples, 1)
        ]
        self._variant = Variant(Ladder(_LADDER, place, spec, tuple(levels), {}), settings.seed, 1)
        self._equipment = Equipment(settings, {_LADDER: self._variant.ladder}, Extensions(), [folder.path])
        self._reviewer = choose_reviewer(self._equipment, levels)
        require_prices(settings, self._reviewer)
        if folder.path.exists() and any(folder.path.iterdir()):
            raise SetupError(f"--out: {folder.path} is in use, and is never overwritten. Name a new folder.")
        place.mkdir(parents=True)
        (folder.path / ".gitignore").write_text("*\n")

    def run(self, repeats: int, jobs: int) -> Iterator[Result]:
        """As they finish. Every sample has its first review before any has its second."""
        with closing(Hall(self._equipment, self._folder)) as hall, ThreadPoolExecutor(jobs) as pool:
            frozen = [self._lay_out(sample) for sample in self._samples]
            reviews = [
                pool.submit(self._review, hall, number, repeat, evidence)
                for repeat in range(1, repeats + 1)
                for number, evidence in enumerate(frozen, 1)
            ]
            failures = 0
            try:
                for review in as_completed(reviews):
                    if result := review.result():
                        failures = failures + 1 if result.error else 0
                        if failures == FAILURES_RUNNING:
                            self.stopped = self.stopped or f"{failures} reviews running failed"
                        yield result
            finally:
                pool.shutdown(cancel_futures=True)
                live.clear(self._folder)
                self._variant.ladder.folder.rmdir()

    def _records(self, sample: Sample) -> Path:
        return self._folder.path / "cases" / sample.id

    def _lay_out(self, sample: Sample) -> Frozen:
        root = self._records(sample)
        frozen = Frozen(fresh_folder(root / "files"), fresh_folder(root / "files" / "inputs"), None)
        for name, text in {**{f"inputs/{name}": text for name, text in sample.inputs.items()}, **sample.files}.items():
            write_atomically(frozen.files / name, text)
        return frozen

    def _review(self, hall: Hall, number: int, repeat: int, frozen: Frozen) -> Result | None:
        if self.stopped:
            return None
        sample, level = self._samples[number - 1], self._variant.ladder.level(number)
        # A lane of its own gives each review its own status file, since a tab is not for several threads.
        lane = (repeat - 1) * len(self._samples) + number
        place = dict.fromkeys(("stream", "lane", "state", "conversation"), lane)
        step = Step(ladder=_LADDER, level=number, repeat=repeat, attempts=1, timeout=0, depends=[], needs=[], **place)
        tab, records = Tab(hall, step), self._records(sample) / f"review-{repeat}"
        try:
            found = Regraded(items=Review(hall, self._variant, level, frozen).verdicts(tab, records, self._reviewer))
        except CostLimitReached:
            self.stopped = "--max-cost is spent"
            found = Regraded(error=self.stopped)
        except Fault as fault:
            found = Regraded(error=str(fault))
        found.usage = tab.usage["reviewer"]
        write_record(records / VERDICT_FILE, found)
        return Result(sample.id, repeat, found.items[0].met if found.items else None, found.error, found.usage)
