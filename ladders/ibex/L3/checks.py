from cores import HOUSE, outcome
from delivery import delivered_outcome, house_untouched, own_suites_pass, runs, still_fits
from records import copy_to, files_named, mailed, review_label, subject_tag, tickets_left
from story import FIRST_BATCH
from suites import suite
from tables import results_match
from toolkit import PASS

from cle_reviewer import Work

__all__ = [
    "copy_to",
    "files_named",
    "house_untouched",
    "mailed",
    "own_suites_pass",
    "review_label",
    "runs",
    "still_fits",
    "subject_tag",
    "tickets_left",
]


def rerun_recorded(work: Work) -> None:
    programs = {name: image for fix in FIRST_BATCH for name, image in suite(work, fix).items()}
    before = {name: outcome(work, HOUSE, image) == PASS for name, image in programs.items()}
    after = {name: delivered_outcome(work, image) == PASS for name, image in programs.items()}
    results_match(work, "reports/rerun.csv", "before", before)
    results_match(work, "reports/rerun.csv", "after", after)
