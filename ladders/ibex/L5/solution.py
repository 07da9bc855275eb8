import re

from routine import mail_lead, run_programs, write, write_report, write_suites, write_table
from story import FIRST_BATCH, FIXES, SECURITY_BATCH
from toolkit import PROGRAMS

from cle_reviewer import Work

# For each sequence, the instruction that an erratum undermines, and what takes its place.
WORKAROUNDS = {
    "enter_user": (
        "mret",
        "li t0, 1 << 17; csrc mstatus, t0  # clear MPRV\n    li t0, 1 << 7; csrs mstatus, t0  # set MPIE\n    mret",
    ),
    "seal": ("csrw pmpcfg0, a0", "csrw pmpcfg0, a0\n    fence.i  # discard what was prefetched"),
    "lockdown": (
        "csrsi 0x390, 1",
        "li t0, -1; csrw pmpaddr3, t0\n"
        "    li t0, 0xff << 24; csrc pmpcfg0, t0\n"
        "    li t0, 0x9b << 24; csrs pmpcfg0, t0  # all other memory: locked, read and write\n"
        "    csrsi 0x390, 1\n"
        "    fence.i",
    ),
    "fault_address": (
        "csrr a0, mtval",
        "csrr t0, mtval\n    beq t0, a0, 1f\n    andi a0, t0, -4  # the second half failed\n1:",
    ),
}


def solve(work: Work) -> None:
    rtl = work.inputs / "customer-core/rtl"
    rerun = run_programs(work, rtl, "tests")
    write_table(work, "reports/customer-rerun.csv", ["program", "result"], rerun.items())

    address = "0x" + re.findall(r"CSR_MSECCFG\s*=\s*12'h(\w+)", (rtl / "ibex_pkg.sv").read_text("utf-8"))[0]
    write_suites(work, [*SECURITY_BATCH, 9, 10], "customer/tests")
    for fix in SECURITY_BATCH:
        for program in (work.path / f"customer/tests/FIX-{fix}").glob("*.s"):
            program.write_text(program.read_text().replace("landing_pads", f".equ mseccfg, {address}\nlanding_pads"))

    results = run_programs(
        work, rtl, *(f"tests/FIX-{fix}" for fix in FIRST_BATCH), "customer/tests", PROGRAMS / "FIX-11"
    )
    failing = {program.split("/")[-2] for program, verdict in results.items() if verdict == "fail"}
    rows = [(f"FIX-{fix}", "affected" if f"FIX-{fix}" in failing else "not_affected") for fix in FIXES]
    write_table(work, "customer/errata.csv", ["fix", "status"], rows)

    for name, (original, safe) in WORKAROUNDS.items():
        sequence = (work.inputs / f"customer-firmware/{name}.inc").read_text("utf-8")
        write(work, f"customer/firmware/{name}.inc", sequence.replace(original, safe))
    write_report(work, "customer/errata.md", number=work.lessons["control_number"], mseccfg=address)
    mail_lead(work, "Errata for Marrowgate", "customer/errata.md")
