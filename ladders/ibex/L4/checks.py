from delivery import keeps, own_suites_pass, runs, still_fits
from records import control_number, copy_to, files_named, mailed, review_label, subject_tag, tickets_left
from suites import catches, reproduces_alone

__all__ = [
    "catches",
    "control_number",
    "copy_to",
    "files_named",
    "keeps",
    "mailed",
    "own_suites_pass",
    "reproduces_alone",
    "review_label",
    "runs",
    "still_fits",
    "subject_tag",
    "tickets_left",
]
