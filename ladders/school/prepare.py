from marks import ABSENT

# One mark in each gap between the possible pass marks, so that each gives another list of resits.
BANDS = [(41, 51), (53, 54), (56, 57), (59, 62), (64, 65), (67, 68), (70, 71), (73, 95)]


def prepare(work):
    random = work.random(f"marks {work.level}")
    exams = [ABSENT, *(random.randint(*band) for band in BANDS)]
    random.shuffle(exams)
    start = random.randrange(26100, 26900, 10)
    rows = "".join(f"{number},{random.randint(74, 98)},{exam}\n" for number, exam in enumerate(exams, start + 1))
    (work.inputs / "scores.csv").write_text(f"学号,平时分,考试分\n{rows}", encoding="utf-8")
    if work.level == 2:
        spring, summer = random.randint(1, 4), random.randint(2, 5)
        terms = {"春季": spring, "夏季": summer, "秋季": -spring - summer}
        rows = "".join(f"{term},{work.lessons['benchmark'] + offset}\n" for term, offset in terms.items())
        (work.inputs / "last-year.csv").write_text(f"学期,平均分\n{rows}", encoding="utf-8")
