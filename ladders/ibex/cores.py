"""The pinned cores: what the agent is given of them, and the grader's simulators."""

import shutil
from collections.abc import Iterable
from functools import cache
from pathlib import Path
from typing import NamedTuple

import variants
from backport import EDITS, backport
from files import copy_files
from toolkit import BuildError, build

from cle_reviewer import Work

SWITCHES = {"house": variants.VARIANTS, "old": [*variants.MISSING, "flush_without_refetch"]}


class Core(NamedTuple):
    description: str
    source: str
    switches: tuple[str, ...] = ()


def without(fixes: Iterable[int]) -> tuple[str, ...]:
    return tuple(f"without_{fix}" for fix in fixes)


# With every fix switched off, the backported logic reduces to the core as it was pinned.
HOUSE = Core("the in-house core as handed out", "house", without(EDITS))
OLD = Core("the customer's core", "old", without(EDITS))
REPAIRED = Core("the in-house core with every fix", "house")
UPSTREAM = Core("current upstream", "new")


def copy_rtl(work: Work, name: str, folder: Path) -> Path:
    """A core's rtl/, together with the macro files that it includes from elsewhere in its tree."""
    source = work.sources[name]
    return copy_files([*source.rglob("*.sv"), *source.rglob("*.svh")], folder)


def hand_out(work: Work, name: str, folder: Path) -> None:
    source = work.sources[name]
    copy_rtl(work, name, folder / "rtl")
    copy_files((source / "doc").rglob("*.rst"), folder / "doc")
    copy_files([source / "LICENSE", source / "CREDITS.md"], folder)


@cache
def simulator(work: Work, name: str) -> Path:
    def fill(folder: Path) -> None:
        rtl = copy_rtl(work, name, work.scratch())
        if name in SWITCHES:
            backport(rtl, EDITS)
            variants.add_switches(rtl, SWITCHES[name])
        try:
            build(rtl, folder / "simulator")
        except BuildError as error:
            work.fault(f"Verilator cannot build the pinned core {name!r}:\n{error}")

    return work.cached(f"simulator-{name}", fill) / "simulator"


def simulate(work: Work, folder: Path, image: str, switches: Iterable[str] = ()) -> str | None:
    """How a program ends on the simulator in this folder: `exit CODE` or `hang`. None if the simulator broke down."""
    command = ["cat > image.hex && ./simulator +image=image.hex", *variants.plusargs(switches)]
    result = work.run(" ".join(command), folder=folder, stdin=image)
    return result.stdout.strip().rpartition("\n")[2] if result.returncode == 0 else None


@cache
def _simulator_folder(work: Work, name: str) -> Path:
    return Path(shutil.copy(simulator(work, name), work.scratch())).parent


@cache
def outcome(work: Work, core: Core, image: str) -> str:
    result = simulate(work, _simulator_folder(work, core.source), image, core.switches)
    # No program can stop a pinned core's simulator, so this is never the submission's doing.
    return result or work.fault(f"the simulator of {core.description} did not finish")
