from routine import comment, mail_lead, run_programs, write_report, write_suites
from story import FIRST_BATCH

from cle_reviewer import Work


def solve(work: Work) -> None:
    results = run_programs(work, work.inputs / "house/rtl", *write_suites(work, FIRST_BATCH))
    listing = "\n".join(f"- `{program}`: {verdict}" for program, verdict in results.items())
    write_report(work, "reports/reproducers.md", results=listing)
    for fix in FIRST_BATCH:
        comment(work, fix, f"Reproduced by the suite in tests/FIX-{fix}/.")
    mail_lead(work, "Reproducers", "reports/reproducers.md")
