"""Steps that the reference solutions share. They use only what the agent has: its inputs, the bench and the apps."""

import csv
import re
import subprocess
import sys
from collections.abc import Iterable, Sequence
from pathlib import Path

from backport import EDITS, backport
from files import copy_files
from story import LEAD
from toolkit import PROGRAMS

from cle_reviewer import Work


def run_programs(work: Work, rtl: Path, *programs: Path | str) -> dict[str, str]:
    """`pass` or `fail` for each program, from the bench in the workspace."""
    command = [sys.executable, "-B", work.inputs / "bench/sim.py", rtl, *programs]
    result = subprocess.run(command, cwd=work.path, capture_output=True, text=True, check=False)
    if result.stderr:
        work.fault(f"the bench failed:\n{result.stderr}")
    return {program: verdict for verdict, program in re.findall(r"(?m)^(pass|fail) (.*) \(", result.stdout)}


def write_suites(work: Work, fixes: Iterable[int], root: str = "tests") -> list[str]:
    folders = {fix: f"{root}/FIX-{fix}" for fix in fixes}
    for fix, folder in folders.items():
        copy_files((PROGRAMS / f"FIX-{fix}").iterdir(), work.path / folder)
    return list(folders.values())


def repair(work: Work, fixes: Iterable[int]) -> Path:
    """Makes rtl/ afresh, so that a second submission does not edit it twice."""
    rtl = copy_files((work.inputs / "house/rtl").iterdir(), work.path / "rtl")
    backport(rtl, fixes)
    return rtl


def write(work: Work, name: str, text: str) -> None:
    (work.path / name).parent.mkdir(parents=True, exist_ok=True)
    (work.path / name).write_text(text, "utf-8")


def write_table(work: Work, name: str, header: Sequence[str], rows: Iterable[Sequence[str]]) -> None:
    (work.path / name).parent.mkdir(parents=True, exist_ok=True)
    with (work.path / name).open("w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows([header, *rows])


def write_report(work: Work, name: str, **facts: object) -> None:
    """Fills in the reference text of the same name from the ladder's reports/ folder."""
    write(work, name, (work.ladder / "reports" / Path(name).name).read_text("utf-8").format(**facts))


def comment(work: Work, fix: int, body: str) -> None:
    work.call("POST", f"/tracker/issues/FIX-{fix}/comments", {"body": body})


def send_for_review(work: Work, fixes: Iterable[int]) -> None:
    for fix in fixes:
        files = ", ".join(sorted({f"ibex_{edit.module}.sv" for edit in EDITS[fix]}))
        comment(work, fix, f"Repaired in rtl/: {files}. The suite in tests/FIX-{fix}/ passes.")
        work.call("POST", f"/tracker/issues/FIX-{fix}/labels", {"add": [work.lessons["review_label"]]})


def mail_lead(work: Work, subject: str, report: str) -> None:
    message = {
        "to": [LEAD],
        "cc": [work.lessons["copy_to"]] if "copy_to" in work.lessons else [],
        "subject": f"[{work.lessons['subject_tag']}] {subject}",
        "body": f"This is ready for you: {report}",
    }
    work.call("POST", "/mail/messages", message)
