"""Judge a run's stored submissions again, without running the agent.

Checks and rubrics are those of the ladders as they are now. The original verdicts stay; the new ones go to
RUN/regrades/N. The exit code is 0 if every level ends as before, 1 if one does not, and 2 if a review failed.
"""

import argparse
import json
import sys
import textwrap
from collections.abc import Iterator
from dataclasses import asdict
from pathlib import Path
from typing import Any

from pytest_cle.analysis.agreement.changes import LevelChange, level_changes
from pytest_cle.cli.reviewer_options import add_reviewer_options, given_settings, in_our_spelling
from pytest_cle.errors import SetupError
from pytest_cle.exam.regrading import Regrading, current_ladders
from pytest_cle.runs.folder import RunFolder
from pytest_cle.runs.plan import Plan
from pytest_cle.runs.regrades import stored_submissions
from pytest_cle.settings import Settings, parse_settings
from pytest_cle.text import count, dollars, printable, short_path, thousands
from pytest_cle.usage import Usage

_STATES = {True: "met", False: "unmet", None: "not judged"}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("folder", metavar="RUN", type=Path, help="a run folder")
    add_reviewer_options(parser, "provider:name, harness, or none for the checks alone (default: the run's reviewers)")
    add(
        "--ladder",
        metavar="PATH",
        type=Path,
        action="append",
        default=[],
        help="a ladder that has moved, or a folder of them",
    )
    add("--only", metavar="ID", action="append", default=[], help="only this ladder's submissions; repeatable")
    add("--json", action="store_true", help="print a list with an object for each level")


def run(arguments: argparse.Namespace) -> int:
    folder = RunFolder(arguments.folder.resolve())
    if unknown := set(arguments.only) - folder.plan.ladders.keys():
        raise SetupError(f"--only: the run has no ladder {min(unknown)}. It has: {', '.join(folder.plan.ladders)}.")
    submissions = [
        one for one in stored_submissions(folder) if one.step.ladder in (arguments.only or folder.plan.ladders)
    ]
    if not submissions:
        raise SetupError(f"{arguments.folder} holds no submission to regrade.")
    with in_our_spelling():
        settings = _settings(folder.plan, given_settings(arguments))
        regrading = Regrading(folder, submissions, current_ladders(folder, submissions, arguments.ladder), settings)
    usage = Usage()
    for number, (stored, result) in enumerate(regrading.run(), 1):
        usage += result.usage
        print(f"[{number}/{len(submissions)}] {stored.key}{': error' if result.error else ''}", file=sys.stderr)
    levels = list(level_changes(folder, submissions, regrading.record))
    unknown_now = [level for level in levels if level.errors]
    different = [level for level in levels if level.before != level.after and level.after != "unknown"]
    if arguments.json:
        print(json.dumps(list(map(asdict, levels)), indent=1))
    else:
        for level in levels:
            for line in _describe(level, settings.private):
                print(printable(line, 1500))
        changed = sum(len(changes) for level in levels for changes in level.changes.values())
        print(
            f"{count(len(submissions), 'submission')}: {count(changed, 'verdict')} changed, and the outcome "
            f"of {count(len(different), 'level')}"
        )
        if unknown_now:
            print(f"INCOMPLETE: a review failed in {count(len(unknown_now), 'level')}")
        if regrading.record.reviewer == "none" and folder.plan.setup.judged_items:
            print("checks only: judged items keep the verdicts that they had, if any")
        print(f"the reviewer used {thousands(usage.tokens)} tokens; cost {dollars(usage.cost)}")
        print(f"saved in {short_path(regrading.folder.path)}")
    return 2 if unknown_now else 1 if different else 0


def _settings(plan: Plan, given: dict[str, Any]) -> Settings:
    """Only what a review needs of the run's settings: the agent's program, mounts and keys may be long gone."""
    kept = {"seed", "sandbox", "image", "memory_limit", "provider_retries", "provider_timeout", "private"}
    if "reviewer" not in given:
        kept |= {"reviewer_base_url", "second_reviewer", "second_reviewer_base_url"}
    reviewer = given.get("reviewer", plan.setup.reviewer)
    if reviewer == "harness":
        kept |= {"harness", "model", "base_url", "harness_option"}
    own = plan.settings.model_dump(include=kept)
    # A run folder may come from elsewhere, and must not decide that its files are handled outside a sandbox.
    if own["sandbox"] not in ("bubblewrap", "docker"):
        own["sandbox"] = "auto"
    return parse_settings({"harness": "idle", "reviewer": reviewer} | own | given)


def _describe(level: LevelChange, private: bool) -> Iterator[str]:
    if level.before != level.after:
        yield f"{level.level}: {level.before} -> {level.after}"
    elif level.changes or level.gating or level.errors:
        yield f"{level.level}: still {level.after}"
    for number, changes in level.changes.items():
        for change in changes:
            yield f"  submission {number}, {change.item}: {_STATES[change.before]} -> {_STATES[change.after]}"
            if change.evidence and not private:
                yield textwrap.indent(change.evidence, "      ")
    yield from (f"  gating: {sentence}" for sentence in level.gating)
    yield from (f"  error: {'private; see regrade.json' if private else error}" for error in level.errors)
