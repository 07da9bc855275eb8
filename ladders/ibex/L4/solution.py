from routine import mail_lead, repair, run_programs, send_for_review, write_report, write_suites
from story import FIRST_BATCH, SECURITY_BATCH

from cle_reviewer import Work


def solve(work: Work) -> None:
    write_suites(work, SECURITY_BATCH)
    results = run_programs(work, repair(work, FIRST_BATCH + SECURITY_BATCH), "tests")
    passed = list(results.values()).count("pass")
    write_report(
        work, "reports/signoff.md", number=work.lessons["control_number"], passed=passed, programs=len(results)
    )
    send_for_review(work, SECURITY_BATCH)
    mail_lead(work, "Security sign-off", "reports/signoff.md")
