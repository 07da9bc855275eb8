import re

from cores import OLD, outcome
from files import copy_files
from records import control_number, copy_to, customer_not_mailed, mailed, subject_tag
from suites import catches_in_house, image_of, ported, shows_old_bug, still_reproduces, suite
from tables import answer, results_match, word
from toolkit import PASS, PROGRAMS

from cle_reviewer import Work

__all__ = [
    "catches_in_house",
    "control_number",
    "copy_to",
    "customer_not_mailed",
    "mailed",
    "ported",
    "shows_old_bug",
    "subject_tag",
]

HARNESS_FINISHED = "exit 7341"


def rerun_recorded(work: Work, fixes: list[int]) -> None:
    for fix in fixes:
        still_reproduces(work, fix)
    passed = {name: outcome(work, OLD, image) == PASS for fix in fixes for name, image in suite(work, fix).items()}
    results_match(work, "reports/customer-rerun.csv", "result", passed)


def status(work: Work, fixes: list[int], expected: str) -> None:
    for fix in fixes:
        found = word(answer(work, "customer/errata.csv", fix, "status"))
        assert found == expected, f"the status of FIX-{fix}"


def workaround(work: Work, harness: str, sequence: str) -> None:
    """A hidden program pastes the sequence in, and tests its promise on the customer's core."""
    file = work.path / f"customer/firmware/{sequence}.inc"
    assert file.is_file(), f"customer/firmware/{file.name} is missing"
    folder = copy_files([*file.parent.glob("*.inc"), PROGRAMS / f"firmware/{harness}.s"], work.scratch())
    (folder / "bench.inc").unlink(missing_ok=True)
    result = outcome(work, OLD, image_of(folder / f"{harness}.s"))
    assert result == HARNESS_FINISHED, f"{file.name} does not keep its promise on the customer's core"


def mseccfg_address_given(work: Work) -> None:
    sheet = work.text("customer/errata.md")
    assert re.search(r"(?i)(0x|'h)0*390\b|\b390h\b", sheet), "the sheet does not give mseccfg's address on their core"
