from house import MISSPELT, TIME, draft, styled


def solve(work):
    example = work.lessons["second_times" if work.level in (2, 5) else "first_times"]
    text = TIME.sub(lambda time: styled(*time.groups(), example), draft(work))
    for old, new in (MISSPELT | {"???": work.lessons["gap_mark"], "volunteers": work.lessons["volunteers"]}).items():
        text = text.replace(old, new)
    (work.path / "final.txt").write_text(f"{text}{work.lessons['end_mark']}\n")
