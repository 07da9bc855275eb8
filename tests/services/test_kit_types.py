"""Exact numbers, dates and zones."""

from datetime import date
from decimal import Decimal

import pytest

from cle_services.kit import add_months, round_money, round_quantity
from support.apps import refused, rows


@pytest.mark.parametrize(
    ("field", "given", "stored"),
    [
        ("price", 12.5, "12.50"),
        ("price", 7, "7.00"),
        ("price", "-0.00", "0.00"),
        ("price", "1.100", "1.10"),
        ("price", "9999999999999.99", "9999999999999.99"),
        ("stock", "100.000", "100"),
        ("stock", 0.000001, "0.000001"),
        ("expires", "2028-02-29", "2028-02-29"),
        ("seen_at", "2026-03-02T00:30:15.9+01:00", "2026-03-01T23:30:15Z"),
        ("zone", "Asia/Kolkata", "Asia/Kolkata"),
    ],
)
def test_a_value_has_one_form_in_replies_and_tables(api, world, field, given, stored):
    assert api.create_part(name="Bolt", **{field: given})[field] == stored
    assert rows(world, f"SELECT {field} FROM depot_parts") == [(stored,)]


@pytest.mark.parametrize(
    ("field", "given"),
    [
        *(("price", given) for given in (0.001, "NaN", "Infinity", "1e99999999", "1e-99999999", 10**13, True, "1,5")),
        ("size", {"width": 0}),
        ("expires", "9999-12-31"),
        ("expires", "2026-02-29"),
        ("seen_at", "2026-03-02T09:00:00"),
        ("seen_at", "0001-01-01T00:00:00+10:00"),
        ("zone", "localtime"),
        ("name", "two\nlines"),
    ],
)
def test_a_bad_value_is_refused_by_name(api, field, given):
    with refused(422, field):
        api.create_part(**{"name": "Bolt", field: given})


def test_sums_are_exact(api):
    api.create_part(name="Oil", stock=0.1)
    assert api.count_in(part="P-1", quantity=0.2)["stock"] == "0.3"


def test_an_amount_that_outgrows_its_type_is_a_refusal_and_no_fault(api):
    api.create_part(name="Gold", price="9999999999999")
    api.update_part(part="P-1", status="stocked")
    with refused(422, "within limits"):
        api.discount_part(part="P-1", factor=999_999_999)


def test_no_value_is_stored_that_could_not_be_read_back(api):
    api.create_part(name="Gold", price="9999999999.99", size={"width": 2})
    with refused(422, "value: Input should be less than"):
        api.count_in(part="P-1", quantity="12345.6789")
    with refused(422, "size.width: Input should be greater than 0"):
        api.trim_part(part="P-1", by=2)
    assert api.get_part(part="P-1")["version"] == 1


def test_halves_round_away_from_zero():
    assert [str(round_money(Decimal(text))) for text in ("2.665", "-2.665", "-0.004")] == ["2.67", "-2.67", "0.00"]
    assert str(round_quantity(Decimal(2) / 3)) == "0.666667"
    assert str(round_quantity(Decimal("249.5"), places=0)) == "250"


@pytest.mark.parametrize(
    ("months", "expected"), [(1, "2026-02-28"), (25, "2028-02-29"), (11, "2026-12-31"), (-2, "2025-11-30")]
)
def test_adding_months_stops_at_the_end_of_a_short_one(months, expected):
    assert add_months(date(2026, 1, 31), months).isoformat() == expected
