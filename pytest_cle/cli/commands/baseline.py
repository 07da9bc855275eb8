"""Write a run's results as a small file to commit, for --cle-baseline.

It holds no lesson's value, and refuses a run that is incomplete or whose recall is no better than guessing.
"""

import argparse
import shlex
from contextlib import suppress
from pathlib import Path

from pytest_cle.analysis.comparison.entries import Entry
from pytest_cle.analysis.gate import Rules, load_run
from pytest_cle.analysis.gate.baseline import baseline_text, require_fit
from pytest_cle.analysis.gate.judging import too_small
from pytest_cle.analysis.gate.matching import match
from pytest_cle.errors import SetupError
from pytest_cle.files import write_atomically
from pytest_cle.text import count, percent


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("folder", metavar="RUN", type=Path, help="a run folder")
    parser.add_argument(
        "-o", "--out", metavar="FILE", type=Path, default=Path("baseline.json"), help="where to write (baseline.json)"
    )


def run(arguments: argparse.Namespace) -> int:
    source, out = load_run(arguments.folder), arguments.out
    require_fit(source)
    scores = source.scores
    if out.is_dir():
        raise SetupError(f"--out: {out} is a folder. Name a file, such as {out / 'baseline.json'}.")
    dropped: list[str] = []
    # A damaged baseline, as after a merge conflict, is replaced without a word.
    with suppress(SetupError):
        dropped = [name for name in load_run(out).scores.ladders if name not in scores.ladders]
    write_atomically(out, baseline_text(scores))
    whole = Entry(source, scores.ladders)
    figure = whole.recall if scores.measure == "recall" else whole.completion
    print(
        f"wrote {out}: {scores.measure} {percent(figure)} on {count(len(scores.ladders), 'ladder')},"
        f" {count(scores.exam.repeats, 'repeat')}"
    )
    print(f"commit it, and add --cle-baseline {shlex.quote(str(out))} to the command that made this run")
    if dropped:
        print(f"note: the file that this replaces also gated {', '.join(dropped)}")
    if warning := too_small(scores, scores, match(source, source).ladders, Rules().margin):
        print(f"note: {warning}")
    return 0
