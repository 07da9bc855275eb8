"""Say what is ready on this machine, or try a harness's memory.

With a harness, `cle doctor codex --cle-model gpt-5.6-terra` spends eight short turns on a trial: a note saved in one
conversation must reach the next, and be gone after a reset. It takes all of pytest's --cle options.
"""

import argparse
import json
import secrets
import shutil
import subprocess
import sys
import textwrap
from pathlib import Path

from pytest_cle.analysis.explain import explain_error
from pytest_cle.analysis.summary import figures
from pytest_cle.cli.readiness import findings
from pytest_cle.errors import SetupError
from pytest_cle.runs.folder import RunFolder, is_run_folder
from pytest_cle.runs.results import LevelResult
from pytest_cle.text import dollars, thousands

TRIAL = Path(__file__).parents[1] / "trial/note"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--json", action="store_true", help="print the list as JSON")
    parser.add_argument("--cle-harness", "--harness", metavar="NAME", help="a harness to try")
    parser.set_defaults(for_pytest=[])


def run(arguments: argparse.Namespace) -> int:
    words = arguments.for_pytest
    if arguments.cle_harness:
        return _try_memory(arguments.cle_harness, words)
    if words and not words[0].startswith("-"):
        return _try_memory(words[0], words[1:])
    if words:
        raise SetupError(f"{words[0]} is for a trial. Name the harness first: cle doctor codex {' '.join(words)}")
    found = list(findings())
    if arguments.json:
        print(json.dumps([finding._asdict() for finding in found], indent=1))
        return 0
    for finding in found:
        label = f"{'ready' if finding.ready else 'MISSING':<8} {finding.kind:<9} {finding.name:<12} "
        print((label + textwrap.indent(finding.detail, " " * len(label)).lstrip()).rstrip())
    return 0


def _try_memory(harness: str, words: list[str]) -> int:
    # A new seed each time, so that memory kept elsewhere cannot pass on an earlier trial's number.
    seed = secrets.randbelow(10**9)
    base = Path(".cle/doctor", str(seed))
    common = [f"--cle-harness={harness}", *words, "--cle-mode=direct", "--cle-attempts=1", "--cle-conversation=level"]
    taught, needed = _climb([*common, f"--cle-seed={seed}", "--cle-reset=never"], base / "kept")
    if taught.outcome != "passed":
        print(f"FAILED   the agent did not write the file that it was asked for. See {base / 'kept'}")
        return 1
    if needed.outcome != "passed":
        print(f"FAILED   the note did not reach the next conversation. See {base / 'kept'}")
        return 1
    print("ok       a note saved in one conversation reached the next")
    _, after_reset = _climb([*common, f"--cle-seed={seed + 1}", "--cle-reset=level"], base / "reset")
    if after_reset.outcome == "passed":
        print("FAILED   the note survived a reset. Keep memory in the state folder, or under CLE_STATE_ID.")
        return 1
    print("ok       the note was gone after a reset")
    return 0


def _climb(options: list[str], out: Path) -> list[LevelResult]:
    argv = [sys.executable, "-m", "pytest", "-q", "-p", "no:cacheprovider", "--rootdir=.", "--confcutdir=."]
    # The project's own selection and baseline are for its exam, not for this trial.
    own = ["-o", "addopts=", "-o", "cle_baseline=", "-o", "cle_block=", "--cle-repeats=1", f"--cle-out={out}"]
    ladder = out.with_name("note")
    if not ladder.exists():
        shutil.copytree(TRIAL, ladder)
    done = subprocess.run([*argv, *options, *own, str(ladder)], capture_output=True, text=True, errors="replace")
    if not is_run_folder(out):
        raise SetupError(f"the trial did not start:\n{(done.stderr or done.stdout).strip()[-3000:]}")
    folder = RunFolder(out)
    results = folder.results()
    for step in folder.plan.steps:
        if (result := results.get(step.key)) is None or not result.graded:
            cause = explain_error(step, result, folder) if result and result.blame else done.stdout[-3000:]
            raise SetupError(f"the trial could not finish. {cause}")
    spent = figures(folder.plan.steps, results)
    print(f"ran      {out}: {thousands(spent.tokens)} tokens, cost {dollars(spent.cost)}")
    return list(results.values())
