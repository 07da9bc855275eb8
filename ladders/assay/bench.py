"""The readings, and the ways in which replicates can be reduced to one figure."""

import csv
from statistics import mean, median

RULES = {
    "the highest": max,
    "the lowest": min,
    "the median": median,
    "the mean": mean,
    "the first": lambda runs: runs[0],
    "the last": lambda runs: runs[-1],
    "the mean of the highest and the lowest": lambda runs: (max(runs) + min(runs)) / 2,
}


def readings(work):
    _, *rows = csv.reader((work.inputs / "readings.csv").read_text().splitlines())
    return {sample: RULES[work.lessons["replicates"]]([int(run) for run in runs]) for sample, *runs in rows}
