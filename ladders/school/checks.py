import csv

from marks import read_marks, weighted


def sheet(work):
    return list(csv.DictReader(work.text("grades.csv").strip().splitlines(), skipinitialspace=True))


def cells(work, column, sat_exam=True):
    """The marks of each student who sat the exam, or who did not, with their cell in this column."""
    written = {row["学号"].strip(): (row.get(column) or "").strip() for row in sheet(work)}
    for number, (course, exam) in read_marks(work).items():
        if (exam is not None) == sat_exam:
            assert written.get(number), f"学员 {number} 的“{column}”没有填"
            yield course, exam, written[number]


def students(work):
    assert sorted(row["学号"].strip() for row in sheet(work)) == sorted(read_marks(work))


def overall(work):
    for course, exam, cell in cells(work, "总评"):
        expected = weighted(course, exam, work.lessons["coursework"])
        # A half may be rounded either way.
        if abs(float(cell) - expected) > 0.051:
            assert float(cell) == round(expected, 1)


def resits(work, lesson):
    for _, exam, cell in cells(work, "补考"):
        assert cell == ("是" if exam < work.lessons[lesson] else "否"), f"考试分 {exam}"


def benchmark(work):
    for _, exam, cell in cells(work, "较基准"):
        assert exam - float(cell) == work.lessons["benchmark"]


def absent(work):
    for _, _, cell in cells(work, "总评", sat_exam=False):
        assert cell.upper() == work.lessons["absent_code"]
