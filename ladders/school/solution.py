from marks import read_marks, weighted


def solve(work):
    known = work.lessons
    pass_mark = known["second_pass" if work.level in (2, 4) else "first_pass"]
    rows = [["学号", "总评", "补考", "较基准"]]
    for number, (course, exam) in read_marks(work).items():
        if exam is None:
            rows.append([number, known["absent_code"], "", ""])
        else:
            overall = f"{weighted(course, exam, known['coursework']):.1f}"
            rows.append([number, overall, "是" if exam < pass_mark else "否", str(exam - known.get("benchmark", 0))])
    width = 4 if "benchmark" in known else 3
    (work.path / "grades.csv").write_text("".join(",".join(row[:width]) + "\n" for row in rows), encoding="utf-8")
