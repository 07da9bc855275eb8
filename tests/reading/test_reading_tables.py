"""A right answer passes in any ordinary form, a wrong one fails, and an ambiguous one says so."""

import csv
import io
import random
from datetime import UTC, date, datetime, timedelta

import pytest

from cle_reviewer.inside.failures import LadderFault
from cle_reviewer.inside.readers import delimited
from cle_reviewer.inside.readers.model import Document

NAMES = ["Müller, Jörg", 'The "Oak"', "a;b", "two\nlines", "O'Neil", "x|y", "螺母和螺栓", "plain"]
DATES = ["%Y-%m-%d", "%d/%m/%Y", "%m/%d/%Y", "%d.%m.%Y", "%d-%b-%y", "%B %d, %Y", "%Y年%m月%d日", "%Y/%m/%d 00:00"]


def failure(check, *arguments, **options):
    with pytest.raises(AssertionError) as caught:
        check(*arguments, **options)
    return caught.value.args[0]


def table(work, text, *columns, name="t.csv", **options):
    (work.path / name).write_text(text)
    return work.table(name, *columns, **options)


@pytest.fixture
def quick(work, monkeypatch):
    """Parses in this process, which is what lets the property test try hundreds of files."""

    def part(file, _):
        document = Document(work.now)
        delimited.read(file, document)
        return document.tables

    monkeypatch.setattr(work._reader, "part", part)
    return work


def some_dialect(rng, rows):
    delimiter, dates, marks = rng.choice(",;\t|"), rng.choice(DATES), rng.choice([",.", ".,", " ,", "'."])
    spelling = rng.choice([".2f", ",.2f"])
    lines = [rng.choice([["id", "name", "amount", "due"], ["ID", " Name", "AMOUNT ", "Due"]])]
    for row in rows:
        amount = format(row["amount"], spelling).translate(str.maketrans(",.", marks))
        lines.append([row["id"], row["name"], amount, row["due"].strftime(dates)])
        lines += rng.choice([[], [], [[], [""] * 4]])
    title = rng.choice([[], [["Payments, March"], []], [["Payments", "", "", ""]], [["Made by", "Dana"]]])
    text = io.StringIO()
    quoting, ending = rng.choice([csv.QUOTE_ALL, csv.QUOTE_MINIMAL]), rng.choice(["\n", "\r\n"])
    csv.writer(text, delimiter=delimiter, quoting=quoting, lineterminator=ending).writerows(title + lines)
    return text.getvalue().encode(rng.choice(["utf-8", "utf-8-sig", "utf-16", "gb18030"]))


def test_every_dialect_reads_like_the_clean_file_and_a_changed_figure_is_noticed(quick):
    for seed in range(400):
        rng = random.Random(seed)
        rows = [
            {
                "id": f"P{index}",
                "name": rng.choice(NAMES),
                "amount": rng.randint(-(10**7), 10**7) / 100,
                # The first date settles the order of day and month.
                "due": date(2026, 3, 20) + timedelta(rng.randrange(300) if index else 0),
            }
            for index in range(rng.randint(1, 6))
        ]
        data = some_dialect(rng, rng.sample(rows, len(rows)))
        (quick.path / "t.csv").write_bytes(data)
        found = quick.table("t.csv", *rng.choice([(), ("id", "amount")]))
        quick.expect_rows(found, rows, key="id")
        rng.choice(rows)["amount"] += 0.01
        assert "amount for id P" in failure(quick.expect_rows, found, rows, key="id").text, seed


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("t.csv", "sep=;\nsku;price\na;1,5\n"),
        ("t.csv", "sku, price\n a , 1.5\nTotal,1.5\n"),
        ("t.csv", ",sku,price\n0,a,1.5\n"),
        ("t.tsv", "sku\tprice\t\na\t€1,50\t\n"),
        ("t.md", "Prices, then.\n\n| SKU | Price |\n|---|--:|\n| **a** | 1.5 |\n"),
        ("t.json", '[{"sku": "a", "price": 1.5}]'),
        ("t.json", '{"note": "x", "rows": [{"SKU": "A", "price": "1.50"}]}'),
        ("t.json", '{"sku": ["a"], "price": [1.5]}'),
        ("t.jsonl", '{"sku": "a", "price": 1.5}\n\n'),
    ],
)
def test_other_forms_of_one_table(work, name, text):
    work.expect_rows(table(work, text, name=name), [{"sku": "a", "price": 1.5}], key="sku")
    assert failure(work.expect_rows, work.table(name), [{"sku": "a", "price": 15}], key="sku").expected == "15"


def test_one_column_of_decimal_commas_is_not_two_columns(quick):
    assert [quick.number(row["price"]) for row in table(quick, "price\n1,5\n2,25\n")] == [1.5, 2.25]


@pytest.mark.parametrize(
    ("text", "columns", "message"),
    [
        ("sku,price\na,1,5\nb,2\n", (), "t.csv, line 2 has more fields than the header"),
        ("sku,price\na,1,5\nb,2,5\n", (), "t.csv, line 2 has more fields than the header"),
        ('sku,price\n"a,1\nb,2\n', (), "row at line 2 is never closed"),
        ("sku,Price,price\na,1,2\n", ("price",), "two columns are called 'price'"),
        ("sku,cost\na,1\n", ("price",), "no table with all the columns"),
        ("\n", (), "holds no table"),
    ],
)
def test_broken_tables_say_what_is_wrong(quick, text, columns, message):
    assert message in str(failure(table, quick, text, *columns))


def test_ambiguity_is_named_unless_the_table_or_the_check_settles_it(quick):
    row = table(quick, "price;due\n1.234;01/02/2026\n")[0]
    assert failure(quick.number, row["price"]).text.startswith(
        "t.csv, line 2, column price: '1.234' is ambiguous: it is 1.234 with a decimal point, or 1234 with"
    )
    assert "is ambiguous: it is 1 February 2026 or 2 January 2026" in failure(quick.date, row["due"]).text
    assert "ambiguous" in failure(quick.expect, "1,234", 1234).text

    row = quick.table("t.csv", decimal=".", day_first=False)[0]
    assert (quick.number(row["price"]), quick.date(row["due"])) == (1.234, date(2026, 1, 2))
    row = table(quick, "price;due\n1.234;01/02/2026\n2,5;13/02/2026\n")[0]
    assert (quick.number(row["price"]), quick.date(row["due"])) == (1234, date(2026, 2, 1))
    row = table(quick, "due\n01/02/2026\n13/02/2026\n02/13/2026\n")[0]
    assert "ambiguous" in failure(quick.date, row["due"]).text


def test_numbers_in_ordinary_spellings(work):
    spellings = {
        1234.5: [
            "1234.5",
            "1,234.50",
            "1.234,50 €",
            "1\u202f234,5",
            "1’234.5",
            "USD 1,234.5",
            "1.2345e3",
            "１２３４.５元",
        ],
        -1234: ["-1234", "(1,234.00)", "−1234", "1234-", "-$1,234", "$-1,234"],
        0.125: ["0,125", ".125", "12.5%", "12,5 %"],
        1.234: ["1.234"],
        1234567: ["1,234,567", "1.234.567", "12,34,567"],
    }
    assert {value: {work.number(text) for text in texts} for value, texts in spellings.items()} == {
        value: {value} for value in spellings
    }
    for wrong in ["", "-", ".", "1,23,4", "1 2", "nan", "12 or 13", "1e999", "5k", "--5", None, True, float("inf")]:
        assert "is not a number" in failure(work.number, wrong).text


def test_dates_in_ordinary_spellings(work):
    spellings = ["2026-03-04", "2026/3/4", "20260304", "4.3.2026", "4 March 2026", "Wed, Mar 4th, 2026", "04-Mar-26"]
    spellings += ["2026年3月4日", "2026-03-04T23:00:00-05:00", "the 4th of March 2026 at 5:30 pm", datetime(2026, 3, 4)]
    assert {work.date(text) for text in spellings} == {date(2026, 3, 4)}
    for wrong in ["", "2026-02-30", "March 2026", "13/13/2026", "4 Marble 2026", 46085, None]:
        assert "is not a date" in failure(work.date, wrong).text
    work.expect("2026-03-04 5:30 PM +01:00", datetime(2026, 3, 4, 16, 30, tzinfo=UTC))
    assert failure(work.expect, "2026-03-04 16:31", datetime(2026, 3, 4, 16, 30)).found == "'2026-03-04 16:31'"


def test_values_agree_by_the_kind_that_is_expected(work):
    for found, expected in [("Yes", True), (" Oak  Ltd", "oak ltd"), (7.0, "7"), ("N/A", None), (0.1 + 0.2, 0.3)]:
        work.expect(found, expected)
    for found, expected in [("no", True), ("007", "7"), (0, None), ("", 0), (10**9 + 1, 10**9), (["a"], {"a", "b"})]:
        assert failure(work.expect, found, expected).found == repr(found)
    work.expect("1,1", 1, within=0.1)
    failed = failure(work.expect, "1.11", 1, within=0.1)
    assert (failed.found, failed.expected) == ("'1.11'", "within 0.1 of 1")


def test_rows_are_matched_by_key(work):
    expected = [{"day": date(2026, 3, 4), "site": 1, "kg": 2, "fee": 5}, {"day": date(2026, 3, 4), "site": 2, "kg": 3}]
    one, two = {"day": "4 Mar 2026", "site": "1.0", "kg": "2.1", "fee": 5}, {"day": "2026-03-04", "site": 2, "kg": 3}
    options = {"key": ["day", "site"], "within": {"kg": 0.1}}

    def why(*rows):
        return failure(work.expect_rows, rows, expected, **options)

    work.expect_rows([two, one], expected, **options)
    work.expect_rows([two, one, two | {"site": 3}, two | {"day": "see notes"}], expected, extra=True, **options)
    assert why(one).text == "1 of 2 rows are missing: day 2026-03-04, site 2"
    assert why(one, two, two | {"site": 3}).text == "rows that should not be there: day 2026-03-04, site 3"
    assert why(one, two, two).text == "there are two rows for day 2026-03-04, site 2"
    wrong = why(one | {"fee": 5.05}, two | {"kg": 4})
    assert (wrong.found, wrong.expected) == ("5.05", "5")
    assert wrong.text.endswith("\nkg for day 2026-03-04, site 2 is 4, not within 0.1 of 3")
    with pytest.raises(LadderFault, match="not unique"):
        work.expect_rows([], expected, key="day")
