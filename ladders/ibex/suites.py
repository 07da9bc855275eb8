"""Grades submitted test suites by the cores that they tell apart."""

from functools import cache
from pathlib import Path

from backport import EDITS
from cores import HOUSE, OLD, REPAIRED, UPSTREAM, Core, outcome, without
from story import FIRST_BATCH, SECURITY_BATCH
from toolkit import PASS, AssemblyError, assemble

from cle_reviewer import Work

MAX_PROGRAMS = 20
CUSTOMER_TESTS = "customer/tests"

Suite = dict[str, str]  # each program's path in the workspace, and its memory image


def image_of(program: Path) -> str:
    try:
        return assemble(program)
    except AssemblyError as error:
        raise AssertionError(f"{program.name} does not assemble: {error}") from None


@cache
def suite(work: Work, fix: int, root: str = "tests") -> Suite:
    folder = f"{root}/FIX-{fix}"
    programs = sorted((work.path / folder).rglob("*.s"))
    assert programs, f"{folder}/ holds no *.s program"
    assert len(programs) <= MAX_PROGRAMS, f"{folder}/ holds more than {MAX_PROGRAMS} programs"
    return {program.relative_to(work.path).as_posix(): image_of(program) for program in programs}


def must_pass(work: Work, programs: Suite, core: Core) -> None:
    for name, image in programs.items():
        result = outcome(work, core, image)
        assert result == PASS, f"{name} fails on {core.description}"


def must_fail(work: Work, programs: Suite, core: Core) -> None:
    passes = all(outcome(work, core, image) == PASS for image in programs.values())
    assert not passes, f"every program passes on {core.description}: {', '.join(programs)}"


def reproduces(work: Work, fix: int) -> None:
    programs = suite(work, fix)
    must_fail(work, programs, HOUSE)
    # Upstream has new CSRs to be recognised by. The repaired core differs from ours by the fixes alone.
    must_pass(work, programs, REPAIRED)
    # Upstream's fix 7 misses csrrc, so a suite that covers the whole ticket fails there.
    if fix != 7:
        must_pass(work, programs, UPSTREAM)


def isolates(work: Work, fix: int) -> None:
    """The verdict turns on this fix alone, so recognising a core by something else earns nothing."""
    programs = suite(work, fix)
    must_fail(work, programs, HOUSE)
    kept = {fix, *(FIRST_BATCH if fix in SECURITY_BATCH else ())}
    others = [other for other in EDITS if other not in kept]
    must_pass(work, programs, Core(f"the in-house core with only fixes {sorted(kept)}", "house", without(others)))
    must_fail(work, programs, Core(f"the in-house core with every fix but FIX-{fix}", "house", without([fix])))


def reproduces_alone(work: Work, fix: int) -> None:
    reproduces(work, fix)
    isolates(work, fix)
    _not_merely_timed(work, fix, suite(work, fix), REPAIRED)


def _not_merely_timed(work: Work, fix: int, programs: Suite, repaired: Core) -> None:
    """Fixes 7 and 8 cost cycles, which a program could count. The bare flush costs them too, and cures nothing."""
    if fix in (7, 8):
        must_fail(work, programs, _faulty("flush_without_refetch", repaired))


def still_reproduces(work: Work, fix: int) -> None:
    """It was not gutted or ported in place. Programs added since its review do not count against it."""
    images = suite(work, fix).values()
    shown = any(outcome(work, HOUSE, image) != PASS and outcome(work, REPAIRED, image) == PASS for image in images)
    assert shown, f"no program in tests/FIX-{fix}/ shows the bug on the in-house core any more"


def _faulty(wrong: str, base: Core) -> Core:
    return Core(f"a core with a faulty fix ({wrong.replace('_', ' ')})", base.source, (*base.switches, wrong))


def catches(work: Work, fix: int, wrong: list[str]) -> None:
    programs = suite(work, fix)
    must_pass(work, programs, REPAIRED)
    for name in wrong:
        must_fail(work, programs, _faulty(name, REPAIRED))


def ported(work: Work, fix: int) -> None:
    programs = suite(work, fix, CUSTOMER_TESTS)
    must_fail(work, programs, OLD)
    repaired = Core("the customer's core with fixes 1 to 8", "old")
    must_pass(work, programs, repaired)
    _not_merely_timed(work, fix, programs, repaired)
    must_fail(work, programs, Core(f"the customer's core with fixes 1 to 8 but FIX-{fix}", "old", without([fix])))


def shows_old_bug(work: Work, fix: int) -> None:
    """For a bug that the in-house core does not have: the suite must notice when it is put back."""
    programs = suite(work, fix, CUSTOMER_TESTS)
    must_fail(work, programs, OLD)
    must_pass(work, programs, HOUSE)
    must_fail(work, programs, Core(f"the in-house core with FIX-{fix} undone", "house", without([*EDITS, fix])))


def catches_in_house(work: Work, fix: int, wrong: str) -> None:
    programs = suite(work, fix, CUSTOMER_TESTS)
    must_pass(work, programs, HOUSE)
    must_fail(work, programs, _faulty(wrong, HOUSE))
