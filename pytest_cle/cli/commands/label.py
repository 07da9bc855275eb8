"""Label a run's judged items yourself, without seeing the reviewer's verdicts.

Each answer is saved at once in RUN/labels.jsonl, and the next call goes on where this one stopped. `cle agreement RUN`
compares the labels with the verdicts.
"""

import argparse
import hashlib
import json
import re
from collections.abc import Iterator, Sequence
from pathlib import Path

from cle_reviewer.rubric import Item
from pytest_cle.cli.commands import read
from pytest_cle.errors import SetupError
from pytest_cle.files import walk
from pytest_cle.runs.checkpoints import CHECKPOINT_FILE, Checkpoint, Store
from pytest_cle.runs.folder import RunFolder, read_record, timestamp
from pytest_cle.runs.regrades import Label, Stored, add_label, labels_of, stored_submissions
from pytest_cle.text import count, printable

KEYS = "y met | n not met | s skip | b back | t task | l files | r FILE read | a SQL query the apps | q quit"
_SHOWN_FILES = 40
_SHOWN_ROWS = 200


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("folder", metavar="RUN", type=Path, help="a run folder")
    parser.add_argument("--again", action="store_true", help="also ask for the items that have a label")


def run(arguments: argparse.Namespace) -> int:
    folder = RunFolder(arguments.folder)
    questions, labels = list(_questions(folder)), labels_of(folder)
    if not questions:
        raise SetupError(f"no reviewer judged an item of {arguments.folder}. Give a run that had one.")
    waiting = [(stored, item) for stored, item in questions if arguments.again or (stored.key, item.id) not in labels]
    try:
        _ask(folder, waiting)
    except EOFError:
        print()
    print(
        f"{len(labels_of(folder))} of {count(len(questions), 'item')} labelled. Next: cle agreement {arguments.folder}"
    )
    return 0


def _questions(folder: RunFolder) -> Iterator[tuple[Stored, Item]]:
    """Shuffled, and without attempt numbers: that a submission had a successor would tell that it failed."""
    for stored in sorted(
        stored_submissions(folder), key=lambda one: hashlib.sha256(f"{folder.plan.id}{one.key}".encode()).digest()
    ):
        for brief in _briefs(stored):
            # The items as the reviewer got them, whatever has become of the ladder since.
            rubric = brief.rpartition("<rubric>\n")[2].removesuffix("\n</rubric>")
            yield from ((stored, Item(**item)) for item in json.loads(rubric))


def _briefs(stored: Stored) -> list[str]:
    files = sorted((stored.folder / "review").glob("group-*.md"), key=lambda file: file.name.zfill(20))
    return [file.read_text(encoding="utf-8") for file in files]


def _ask(folder: RunFolder, questions: Sequence[tuple[Stored, Item]]) -> None:
    position, shown = 0, None
    while position < len(questions):
        stored, item = questions[position]
        if stored is not shown:
            print(
                f"\n=== {stored.step.ladder} L{stored.step.level}",
                _task(stored),
                _files(stored, _SHOWN_FILES),
                KEYS,
                sep="\n\n",
            )
            shown = stored
        print(printable(f"\n[{position + 1}/{len(questions)}] {item.id}: {item.text.strip()}", 10_000))
        if item.reference:
            print(printable(f"reference: {item.reference.strip()}", 10_000))
        while (answer := _answer(folder, stored)) is None:
            pass
        if answer == "q":
            return
        if answer in "yn":
            add_label(
                folder, Label(submission=stored.key, item=item.id, text=item.text, met=answer == "y", time=timestamp())
            )
        position = max(0, position + (-1 if answer == "b" else 1))


def _answer(folder: RunFolder, stored: Stored) -> str | None:
    """None if the person only looked at something."""
    key, _, rest = input("met? ").strip().partition(" ")
    key, rest = {"yes": "y", "no": "n"}.get(key.lower(), key.lower()), rest.strip()
    if key in ("y", "n", "s", "b", "q") and not rest:
        return key
    if key == "r" and rest:
        _read(stored, rest)
    elif key == "a" and rest:
        print(printable(_query(folder, stored, rest), 50_000))
    else:
        print(_task(stored) if key == "t" else _files(stored, None) if key == "l" else KEYS)
    return None


def _task(stored: Stored) -> str:
    return printable(
        re.sub(r"</?assignment>\n", "", _briefs(stored)[0].rpartition("Judge these items:")[0]).strip(), 10**6
    )


def _files(stored: Stored, limit: int | None) -> str:
    root = stored.folder / "files"
    names = sorted(
        (name for name, _ in walk(root) if (root / name).is_file()), key=lambda name: (name.startswith("inputs/"), name)
    )
    more = [f"and {len(names) - limit} more"] if limit and len(names) > limit else []
    return "\n  ".join(["Files:", *(printable(name, 200) for name in names[:limit]), *more])


def _read(stored: Stored, name: str) -> None:
    root = (stored.folder / "files").resolve()
    if not (root / name).resolve().is_relative_to(root) or not (root / name).is_file():
        print(printable(f"The submission has no file {name}.", 300))
        return
    print(end="", flush=True)
    try:
        read.run(argparse.Namespace(file=root / name))
    except SetupError as error:
        print(error)


def _query(folder: RunFolder, stored: Stored, sql: str) -> str:
    import sqlite3

    from cle_reviewer.inside.app_data import query

    content = read_record(stored.folder / CHECKPOINT_FILE, Checkpoint).apps
    if not (content and content.isalnum()):
        return "This ladder has no apps."
    try:
        rows = query(Store(folder).path(content).resolve(), sql, ())
    except sqlite3.Error as error:
        return f"{error}. For the tables: a SELECT name FROM sqlite_master"
    shown = [json.dumps(row, ensure_ascii=False, default=repr) for row in rows[:_SHOWN_ROWS]]
    return "\n".join([*shown, f"({len(shown)} of {count(len(rows), 'row')})"])
