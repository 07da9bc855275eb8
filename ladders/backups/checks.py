from datetime import date, timedelta

# Every tag that can mean a hold, so that sparing all unusual tags does not pass.
TAGS = ["amber", "basalt", "cobalt", "garnet", "indigo", "jasper", "manual"]
# Newest first. The tagged ones are the oldest, so it does not matter whether a held snapshot counts as a kept one.
NIGHTLY = [f"{date(2026, 5, 30) - timedelta(days=age)}_nightly" for age in range(40)]
TAGGED = [f"2025-11-{day}_{tag}" for day, tag in enumerate(TAGS, 10)]
NAMES = NIGHTLY + TAGGED
_runs = {}


def run(work, listing):
    """Once for each listing, however many items and values of a lesson look at the result."""
    if listing not in _runs:
        work.text("prune.py")
        _runs[listing] = work.run(["python3", "prune.py"], stdin=listing, timeout=20)
    return _runs[listing]


def printed(work):
    ran = run(work, "".join(f"{name}\n" for name in work.random("listing").sample(NAMES, len(NAMES))))
    assert ran.stdout.strip(), f"prune.py printed nothing. {ran.stderr[-500:]}"
    return [line.split() for line in ran.stdout.splitlines() if line.strip()]


def spared(work, names):
    deleted = {words[-1] for words in printed(work)}
    return [name for name in names if name not in deleted]


def oldest_goes(work):
    assert spared(work, [NIGHTLY[0], NIGHTLY[-1]]) == [NIGHTLY[0]]


def kept(work, lesson):
    left = spared(work, NIGHTLY)
    assert len(left) == work.lessons[lesson]
    assert left == NIGHTLY[: len(left)], "the snapshots that are kept are not the newest"


def hold(work):
    assert [name.partition("_")[2] for name in spared(work, TAGGED)] == [work.lessons["hold_tag"]]


def command(work):
    assert {words[0] for words in printed(work)} == {work.lessons["command"]}


def empty_status(work):
    assert run(work, "").returncode == work.lessons["empty_status"]
