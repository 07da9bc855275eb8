"""Later opinions on a run's submissions: regrades, and a person's labels. They lie beside the original verdicts."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import count
from pathlib import Path

from pydantic import BaseModel, ValidationError

from cle_reviewer.rubric import ItemVerdict
from pytest_cle.errors import SetupError
from pytest_cle.runs.checkpoints import CHECKPOINT_FILE
from pytest_cle.runs.folder import VERDICT_FILE, RunFolder, append_line, read_lines, read_record
from pytest_cle.runs.plan import FORMAT, Step
from pytest_cle.runs.results import Submission
from pytest_cle.usage import Usage

REGRADE_FILE = "regrade.json"
LABELS_FILE = "labels.jsonl"


@dataclass(frozen=True)
class Stored:
    """A submission in a run folder."""

    step: Step
    number: int
    folder: Path
    items: list[ItemVerdict] | None
    """None if its review ended in an error."""

    @property
    def key(self) -> str:
        return f"{self.step.key}/submission-{self.number}"


def stored_submissions(run: RunFolder) -> Iterator[Stored]:
    for step in run.plan.steps:
        for number in range(1, step.attempts + 1):
            folder = run.submission(step, number)
            if (folder / CHECKPOINT_FILE).is_file():
                verdict = folder / VERDICT_FILE
                yield Stored(step, number, folder, read_record(verdict, Submission).items if verdict.exists() else None)


class Regraded(BaseModel):
    format: int = FORMAT
    items: list[ItemVerdict] | None = None
    error: str = ""
    """Why there are no items."""
    usage: Usage = Usage()


class Regrade(BaseModel):
    format: int = FORMAT
    started: str
    reviewer: str
    second_reviewer: str | None
    ladders: dict[str, str]
    """Their digests as they were at the regrade."""
    submissions: dict[str, Regraded] = {}


def new_regrade_folder(run: RunFolder) -> RunFolder:
    for number in count(1):
        try:
            (path := run.path / "regrades" / str(number)).mkdir(parents=True)
        except FileExistsError:
            continue
        break
    return RunFolder(path)


def regrades_of(run: RunFolder) -> list[Regrade]:
    files = sorted(run.path.glob(f"regrades/*/{REGRADE_FILE}"), key=lambda file: file.parent.name.zfill(9))
    return [read_record(file, Regrade) for file in files]


class Label(BaseModel):
    format: int = FORMAT
    submission: str
    item: str
    text: str
    """The item as it was shown. A label says nothing about a verdict on other words."""
    met: bool
    time: str


def add_label(run: RunFolder, label: Label) -> None:
    file = run.path / LABELS_FILE
    if file.exists() and file.read_bytes()[-1:] not in (b"", b"\n"):
        # A torn last line would take this one with it.
        with file.open("ab") as torn:
            torn.write(b"\n")
    append_line(file, label.model_dump())


def labels_of(run: RunFolder) -> dict[tuple[str, str], Label]:
    """By submission and item. The last word on each stands."""
    file, labels = run.path / LABELS_FILE, {}
    for line in read_lines(file):
        if isinstance(line, dict) and isinstance(line.get("format"), int) and line["format"] > FORMAT:
            raise SetupError(
                f"{file}: format {line['format']} is newer than this pytest-cle, which reads {FORMAT}. Upgrade."
            )
        try:
            label = Label.model_validate(line)
        except ValidationError as error:
            raise SetupError(f"{file}: a line is no label ({error.errors()[0]['msg']}). Remove it.") from None
        labels[label.submission, label.item] = label
    return labels
