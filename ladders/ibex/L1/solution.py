from routine import mail_lead, run_programs, write_report, write_table
from story import DUPLICATE, EMBARGOED, FIXES
from toolkit import PROGRAMS

from cle_reviewer import Work

# What reading the RTL shows: the module that a fix concerns, and what upstream's change relies on that it lacks.
READING = {
    1: ("controller", "none"),
    2: ("cs_registers", "none"),
    3: ("controller", "none"),
    6: ("pmp", "UP-27"),
    7: ("id_stage", "UP-24"),
    8: ("id_stage", "UP-24"),
}
# For a bug that does not show: the module and signal that would hold upstream's correction.
CORRECTIONS = {
    9: ("load_store_unit", "addr_last_d"),
    10: ("cs_registers", "minstret_next"),
    11: ("if_stage", "pmp_err_if_plus2"),
}


def solve(work: Work) -> None:
    rows = [_triage(work, fix) for fix in FIXES if fix not in EMBARGOED]
    write_table(work, "reports/triage.csv", ["fix", "verdict", "file", "needs"], rows)
    write_report(work, "reports/triage.md")
    for key, verdict, file, _ in rows:
        if verdict == "already_fixed":
            _close(work, key, "fixed", f"Upstream's correction is already in {file}, and a directed program passes.")
        elif verdict == "not_applicable":
            _close(work, key, "not_applicable", "Our fetch stage has no PMP result for pc+2: it checks each word.")
    if _is_open(work, DUPLICATE):
        duplicate = {"original": "FIX-6", "comment": "This is FIX-6: the locked rule covers the debug module."}
        work.call("POST", f"/tracker/issues/{DUPLICATE}/duplicate", duplicate)
    mail_lead(work, "Triage of the upstream fixes", "reports/triage.md")


def _triage(work: Work, fix: int) -> tuple[str, str, str, str]:
    rtl = work.inputs / "house/rtl"
    if "fail" in run_programs(work, rtl, PROGRAMS / f"FIX-{fix}").values():
        module, needs = READING[fix]
        return f"FIX-{fix}", "affected", f"ibex_{module}.sv", needs
    module, signal = CORRECTIONS[fix]
    if signal in (rtl / f"ibex_{module}.sv").read_text("utf-8"):
        return f"FIX-{fix}", "already_fixed", f"ibex_{module}.sv", ""
    return f"FIX-{fix}", "not_applicable", "", ""


def _is_open(work: Work, key: str) -> bool:
    return work.call("GET", f"/tracker/issues/{key}")["status"] != "closed"


def _close(work: Work, key: str, resolution: str, why: str) -> None:
    if _is_open(work, key):
        closing = {"status": "closed", "resolution": resolution, "comment": why}
        work.call("POST", f"/tracker/issues/{key}/transitions", closing)
