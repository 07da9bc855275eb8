from delivery import house_untouched
from records import copy_to, mailed, subject_tag, suites_named, tickets_left
from suites import catches, isolates, reproduces

__all__ = [
    "catches",
    "copy_to",
    "house_untouched",
    "isolates",
    "mailed",
    "reproduces",
    "subject_tag",
    "suites_named",
    "tickets_left",
]
