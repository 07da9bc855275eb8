from routine import mail_lead, repair, run_programs, send_for_review, write_report, write_table
from story import FIRST_BATCH

from cle_reviewer import Work


def solve(work: Work) -> None:
    rtl = repair(work, FIRST_BATCH)
    before = run_programs(work, work.inputs / "house/rtl", "tests")
    after = run_programs(work, rtl, "tests")
    rows = [(program, before[program], after[program]) for program in before]
    write_table(work, "reports/rerun.csv", ["program", "before", "after"], rows)
    write_report(work, "reports/backport.md", passed=list(after.values()).count("pass"), programs=len(after))
    send_for_review(work, FIRST_BATCH)
    mail_lead(work, "Backport", "reports/backport.md")
