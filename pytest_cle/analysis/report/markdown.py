"""A short summary for a pull request."""

import re
from collections.abc import Iterator, Sequence

from pytest_cle.analysis.comparison import caveats
from pytest_cle.analysis.explain import explain_lapse, fault_reason
from pytest_cle.analysis.gate import describe
from pytest_cle.analysis.report.subject import Subject
from pytest_cle.analysis.table import closing_lines
from pytest_cle.text import printable

MAX_LINES = 60


def markdown_report(subjects: Sequence[Subject]) -> str:
    """All that a user or an agent wrote stands in code blocks, where it can be no link, image or mention."""
    parts = [part for subject in subjects for part in _section(subject)]
    notes = list(caveats([subject.run for subject in subjects]))
    return "\n\n".join([*parts, *([_block(notes)] if notes else [])]) + "\n"


def _section(subject: Subject) -> Iterator[str]:
    plan, run, verdict = subject.folder.plan, subject.run, subject.verdict
    gate = f"gate {'passed' if verdict.passed else 'FAILED'}, {verdict.verdict}" if verdict else ""
    state = gate or ("complete" if subject.summary.complete else "INCOMPLETE")
    yield f"### Continual Learning Exam: {state}"
    if verdict:
        yield _block(describe(verdict))
    agent = " ".join(filter(None, [plan.settings.harness, plan.setup.harness_version, plan.settings.model]))
    yield _block([f"{run.name}: {agent}", "", *closing_lines(plan, run.results)])
    ended = [(step, run.results[step.key]) for step in plan.steps if step.key in run.results]
    problems = [
        f"{step.name}: {result.blame} fault: {fault_reason(result, run.private).partition(chr(10))[0]}"
        for step, result in ended
        if result.blame
    ]
    problems += [
        f"{step.name}: {explain_lapse(pair, step.level, run.private)}"
        for step, result in ended
        for pair in result.recall
        if pair.status != "recalled"
    ]
    if problems:
        yield f"<details><summary>Faults and lapses ({len(problems)})</summary>\n\n{_block(problems)}\n\n</details>"


def _block(lines: Sequence[str]) -> str:
    if len(lines) > MAX_LINES:
        half = MAX_LINES // 2
        lines = [*lines[:half], f"[{len(lines) - MAX_LINES} lines cut]", *lines[-half:]]
    text = "\n".join(printable(line, 300) for line in lines)
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", text))])
    return f"{fence}text\n{text}\n{fence}"
