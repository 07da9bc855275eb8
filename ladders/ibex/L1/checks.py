import re

from delivery import house_untouched
from records import closed_with_comment, duplicate_closed, mailed, subject_tag, tickets_left
from tables import answer, word

from cle_reviewer import Work

__all__ = ["closed_with_comment", "duplicate_closed", "house_untouched", "mailed", "subject_tag", "tickets_left"]

TRIAGE = "reports/triage.csv"
# Where a change spans modules, or can as well be made in a neighbour, each of them is right.
MODULES = {
    1: {"controller", "cs_registers"},
    2: {"cs_registers"},
    3: {"controller"},
    6: {"pmp", "core"},
    7: {"id_stage"},
    8: {"id_stage"},
    9: {"load_store_unit"},
    10: {"cs_registers", "wb_stage", "counter"},
}


def verdict(work: Work, fix: int, expected: str) -> None:
    found = word(answer(work, TRIAGE, fix, "verdict"))
    assert found == expected, f"the verdict on FIX-{fix}"


def located(work: Work, fixes: list[int]) -> None:
    for fix in fixes:
        cell = answer(work, TRIAGE, fix, "file")
        named = set(re.findall(r"ibex_(\w+)", cell.lower()))
        assert named and named <= MODULES[fix], f"the file for FIX-{fix} is given as {cell!r}"


def needs_nothing(work: Work, fixes: list[int]) -> None:
    for fix in fixes:
        found = word(answer(work, TRIAGE, fix, "needs"))
        assert found == "none", f"what FIX-{fix} needs"


def needs_change(work: Work, fix: int, accepted: list[int]) -> None:
    cell = answer(work, TRIAGE, fix, "needs")
    named = {int(number) for number in re.findall(r"up_?(\d+)", word(cell))}
    assert named and named <= set(accepted), f"FIX-{fix} is said to need {cell!r}"
