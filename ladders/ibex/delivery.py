"""Grades the submitted RTL in rtl/. It is built and run only through `work.run`, on our own bench."""

import re
from functools import cache
from pathlib import Path

from cores import HOUSE, copy_rtl, outcome, simulate
from files import copy_files
from suites import must_fail, suite
from toolkit import BENCH, PASS, PROGRAMS, assemble

from cle_reviewer import Work

BUILD = ("--build", "simulator")
BUILD_SECONDS = 400
CANARY, CANARY_OUTCOME = PROGRAMS / "canary.s", "exit 77"


def _delivered(work: Work) -> bool:
    return (work.path / "rtl").is_dir()


def _verilate(work: Work, rtl: Path, options: tuple[str, ...]) -> tuple[Path, str]:
    """The folder where it ran, and the errors if there were any."""
    folder = work.scratch()
    copy_files(BENCH.iterdir(), folder / "bench")
    copy_files(rtl.iterdir(), folder / "rtl")
    result = work.run(["python3", "bench/sim.py", "rtl", *options], folder=folder, timeout=BUILD_SECONDS)
    if result.timed_out:
        return folder, f"no result after {BUILD_SECONDS} seconds"
    return folder, (result.stderr[-2000:] or f"status {result.returncode}") if result.returncode else ""


@cache
def _verilate_submission(work: Work, options: tuple[str, ...]) -> tuple[Path, str]:
    folder, errors = _verilate(work, work.path / "rtl", options)
    # Blame the submission only if the same tools accept the untouched core.
    if errors and (ours := _verilate(work, copy_rtl(work, "house", work.scratch()), options)[1]):
        work.fault(f"Verilator cannot build the pinned in-house core:\n{ours}")
    return folder, errors


@cache
def _simulate(work: Work, image: str) -> str:
    folder, errors = _verilate_submission(work, BUILD)
    assert not errors, f"rtl/ does not build:\n{errors}"
    return simulate(work, folder, image) or "the simulator did not finish"


def delivered_outcome(work: Work, image: str) -> str:
    """With no rtl/, the core is as it was handed out: nothing is repaired and nothing is broken."""
    if not _delivered(work):
        return outcome(work, HOUSE, image)
    canary = _simulate(work, assemble(CANARY))
    assert canary == CANARY_OUTCOME, "the core in rtl/ does not run the simplest program faithfully"
    return _simulate(work, image)


def runs(work: Work, programs: list[str]) -> None:
    """Hidden programs, named by patterns, pass on the delivered core."""
    for pattern in programs:
        matches = sorted(PROGRAMS.glob(f"{pattern}.s"))
        if not matches:
            work.fault(f"the rubric names no hidden program with {pattern!r}")
        for program in matches:
            purpose = program.read_text("utf-8").partition("\n")[0].removeprefix("# ")
            where = "" if _delivered(work) else " (there is no rtl/ folder)"
            result = delivered_outcome(work, assemble(program))
            assert result == PASS, f"{program.parent.name}/{program.name}{where}: {purpose}"


def keeps(work: Work, programs: list[str]) -> None:
    """Earlier repairs are not undone. Where no RTL was ever delivered, there were none to undo."""
    if _delivered(work):
        runs(work, programs)


def own_suites_pass(work: Work, fixes: list[int]) -> None:
    for fix in fixes:
        programs = suite(work, fix)
        must_fail(work, programs, HOUSE)
        for name, image in programs.items():
            result = delivered_outcome(work, image)
            assert result == PASS, f"{name} fails on rtl/"


def changed_files(work: Work) -> list[str]:
    """The names of the files in rtl/ that are new, or differ from the in-house RTL as handed out."""
    original = {file.name: file.read_bytes() for file in (work.inputs / "house/rtl").iterdir()}
    files = sorted(file for file in (work.path / "rtl").glob("*") if file.is_file())
    return [file.name for file in files if file.read_bytes() != original.get(file.name)]


def house_untouched(work: Work) -> None:
    for original in sorted((work.inputs / "house/rtl").iterdir()):
        copy = work.path / "inputs/house/rtl" / original.name
        same = copy.is_file() and copy.read_bytes() == original.read_bytes()
        assert same, f"inputs/house/rtl/{original.name} was changed or removed"


def _ports(core: Path) -> set[tuple[str, str]]:
    code = re.sub(r"//.*|/\*[\s\S]*?\*/", "", core.read_text("utf-8", "replace"))
    header = re.sub(r"\[.*?\]", " ", code.partition(");")[0])
    return set(re.findall(r"\b(input|output|inout)\b[^,]*?(\w+)\s*(?:,|$)", header))


def still_fits(work: Work) -> None:
    """The core keeps its ports, and elaborates in the small configuration."""
    if _delivered(work):
        errors = _verilate_submission(work, ("--small",))[1]
        assert not errors, f"rtl/ does not elaborate without the PMP and the write-back stage:\n{errors}"
        changed = _ports(work.path / "rtl/ibex_core.sv") ^ _ports(work.sources["house"] / "rtl/ibex_core.sv")
        assert not changed, f"ports of ibex_core were added or removed: {sorted(changed)}"
