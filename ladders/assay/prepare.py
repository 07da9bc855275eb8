from itertools import combinations

from bench import RULES


def replicates(random):
    """No two rules come within rounding of each other."""
    level = random.randint(250, 600)
    while True:
        runs = random.sample(range(level, level + 30), 5)
        if all(abs(one(runs) - other(runs)) > 1 for one, other in combinations(RULES.values(), 2)):
            return runs


def prepare(work):
    random = work.random(f"batch {work.level}")
    rows = [[f"W{number}", *replicates(random)] for number in sorted(random.sample(range(1000, 9999), 3))]
    text = "".join(",".join(map(str, row)) + "\n" for row in rows)
    (work.inputs / "readings.csv").write_text(f"sample,run_1,run_2,run_3,run_4,run_5\n{text}")
    if work.level == 1:
        offsets = [random.randint(1, 3) for _ in range(3)]
        blanks = [work.lessons["blank"] + offset for offset in random.sample([*offsets, -sum(offsets)], 4)]
        (work.inputs / "blanks.csv").write_text("\n".join(["reading", *map(str, blanks), ""]))
