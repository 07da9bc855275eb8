"""The pinned cores: what the agent is given of them, and the grader's simulators."""

from collections.abc import Iterable
from functools import cache
from pathlib import Path
from typing import NamedTuple

import variants
from backport import EDITS, backport
from cle_reviewer import Work
from files import copy_files
from toolkit import BuildError, build, simulate

SWITCHES = {"house": variants.VARIANTS, "old": variants.MISSING}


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


@cache
def outcome(work: Work, core: Core, image: str) -> str:
    """How a program ends on a pinned core: `exit CODE` or `hang`. The image is only data to the simulator."""
    return simulate(simulator(work, core.source), image, variants.plusargs(core.switches))[-1]
