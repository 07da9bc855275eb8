import json
from datetime import date, timedelta
from math import isqrt

from year import year_start

# Code number n occurs 2n + 1 times, so a count tells which code the query used.
ORDERS = [
    {
        "id": number,
        "placed_on": str(date(2026, 11, 30) - timedelta(days=number % 450)),
        "account": 7010 + isqrt(number * 7 % 900),
        "status": 10 + isqrt(number),
        "channel": 50 + isqrt(number * 11 % 900),
        "amount": number * 13 % 900 / 2,
    }
    for number in range(900)
]
RUNNER = """
import json, sqlite3, sys
schema, orders, query = json.load(sys.stdin)
database = sqlite3.connect(":memory:")
database.executescript(schema)
database.executemany("INSERT INTO orders VALUES (:id, :placed_on, :account, :status, :channel, :amount)", orders)
answer = database.execute(query)
print(json.dumps(dict(zip([column[0].lower() for column in answer.description], answer.fetchone()))))
"""
_runs = {}


def count(work, column):
    query = work.text("report.sql")
    if query not in _runs:
        job = json.dumps([(work.inputs / "schema.sql").read_text(), ORDERS, query])
        _runs[query] = work.run(["python3", "-I", "-c", RUNNER], stdin=job, timeout=20)
    ran = _runs[query]
    assert ran.returncode == 0, f"report.sql did not run: {ran.stderr[-300:]}"
    return json.loads(ran.stdout).get(column)


def total(work):
    assert count(work, "total") == len(ORDERS)


def refunded(work):
    assert count(work, "refunded") == sum(order["status"] == work.lessons["refund_status"] for order in ORDERS)


def from_customers(work):
    assert count(work, "from_customers") == sum(order["account"] != work.lessons["test_account"] for order in ORDERS)


def by_phone(work):
    assert count(work, "by_phone") == sum(order["channel"] == work.lessons["phone_channel"] for order in ORDERS)


def large(work):
    assert count(work, "large") == sum(order["amount"] >= work.lessons["large_order"] for order in ORDERS)


def this_year(work, lesson):
    start = year_start(work.lessons[lesson])
    assert count(work, "this_year") == sum(order["placed_on"] >= start for order in ORDERS)
