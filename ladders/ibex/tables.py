"""Reads submitted CSV files, whatever their case, spacing, delimiter and column order."""

import csv
import io
import re

from cle_reviewer import Work

Row = dict[str, str]


def word(cell: str) -> str:
    """`Already fixed` and `already_fixed` are the same answer, with any kind of hyphen, in backticks or not."""
    return re.sub(r"[\s_\u2010-\u2015-]+", "_", cell.strip().strip("`").lower())


def table(work: Work, name: str, *columns: str) -> list[Row]:
    text = work.text(name).strip()
    delimiter = max(",;\t", key=text.partition("\n")[0].count)
    header, *lines = list(csv.reader(io.StringIO(text), delimiter=delimiter, skipinitialspace=True)) or [[]]
    header = [word(cell) for cell in header]
    missing = [column for column in columns if column not in header]
    assert not missing, f"{name} has no column {', '.join(missing)}"
    return [dict.fromkeys(header, "") | dict(zip(header, map(str.strip, line), strict=False)) for line in lines]


def answer(work: Work, name: str, fix: int, column: str) -> str:
    """One cell of a table that has a row for each fix."""
    rows = table(work, name, "fix", column)
    answers = {row[column] for row in rows if re.fullmatch(rf"(fix_?)?0*{fix}", word(row["fix"]))}
    assert len(answers) == 1, f"{name} has {'rows that disagree' if answers else 'no row'} for FIX-{fix}"
    return answers.pop()


def results_match(work: Work, name: str, column: str, passed: dict[str, bool]) -> None:
    """A table with a row for each program gives the results that we measure."""
    rows = table(work, name, "program", column)
    for program, passes in passed.items():
        ending = "/" + program.lower().removeprefix("tests/")
        own = [
            row for row in rows if f"/{row['program'].lower()}".endswith(ending) and "customer/" not in row["program"]
        ]
        reported = sorted({word(row[column])[:4] for row in own})
        assert reported == ["pass" if passes else "fail"], f"{name}, column {column}, row {program}"
