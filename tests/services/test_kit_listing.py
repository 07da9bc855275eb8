"""Filters, search, order and pages."""

import pytest

from cle_services.kit import listing
from support.apps import each, refused, rows

PARTS = [
    {"name": "Steel bolt", "price": 10, "grade": "high", "tags": ["Metal"], "expires": "2026-05-01"},
    {"name": "Bolt, steel", "price": 9, "grade": "low", "bin": "A"},
    {"name": "Große Mutter", "price": 100, "grade": "medium", "tags": ["metal", "big"], "expires": "2026-04-01"},
    {"name": "Washer 100%", "price": 9, "grade": "high", "bin": "A"},
    {"name": "Credit", "price": -2, "grade": "low"},
]


@pytest.fixture(autouse=True, params=["short table", "indexed table"])
def parts(api, request, monkeypatch):
    if request.param == "indexed table":
        monkeypatch.setattr(listing, "ROWS_WORTH_AN_INDEX", 1)
    api.create_bin(name="A")
    for part in PARTS:
        api.create_part(**part)


def pages(operation, **arguments):
    found = [operation(**arguments)]
    while found[-1]["next_cursor"]:
        found.append(operation(cursor=found[-1]["next_cursor"], **arguments))
    return [page["items"] for page in found]


@pytest.mark.parametrize(
    ("arguments", "ids"),
    [
        ({"grade": "high"}, [1, 4]),
        ({"grade": ["high", "medium"]}, [1, 3, 4]),
        ({"grade": "high", "bin": "a"}, [4]),
        ({"has_bin": False}, [1, 3, 5]),
        ({"tags": "METAL"}, [1, 3]),
        ({"min_price": 9.5}, [1, 3]),
        ({"max_price": 9}, [2, 4, 5]),
        ({"expires_since": "2026-05-01"}, [1]),
        ({"expires_before": "2026-05-01"}, [3]),
        ({"q": "steel BOLT"}, [1, 2]),
        ({"q": '"steel bolt"'}, [1]),
        ({"q": "GROSSE big"}, [3]),
        ({"q": "%"}, [4]),
    ],
    ids=str,
)
def test_filters_and_search(api, arguments, ids):
    assert each(api.list_parts(**arguments), "id") == ids


@pytest.mark.parametrize(
    ("sort", "ids"),
    [("code", [1, 2, 3, 4, 5]), ("price", [5, 2, 4, 1, 3]), ("grade", [2, 5, 3, 1, 4]), ("expires", [3, 1, 2, 4, 5])],
    ids=str,
)
def test_pages_of_any_length_give_each_row_once_in_order(api, sort, ids):
    for limit in (1, 2, 5):
        for order, expected in ((sort, ids), (f"-{sort}", ids[::-1])):
            found = [each(page, "id") for page in pages(api.list_parts, sort=order, limit=limit)]
            assert found == [expected[start : start + limit] for start in range(0, 5, limit)]


def test_a_deletion_between_pages_skips_nothing(api, admin):
    first = api.list_parts(limit=2)
    admin.delete_part(part="P-1")
    assert each(api.list_parts(limit=2, cursor=first["next_cursor"]), "id") == [3, 4]


def test_a_cursor_belongs_to_its_order(api):
    for cursor in (api.list_parts(limit=1, sort="price")["next_cursor"], "nonsense", "é"):
        with refused(422, "not one from this list"):
            api.list_parts(cursor=cursor)


def test_hidden_rows_leave_no_short_page(api, admin):
    for number in range(9):
        admin.create_bin(name=str(number), secret=number not in (5, 8))
    assert [each(page, "name") for page in pages(api.list_bins, limit=2, sort="secret")] == [["A", "5"], ["8"]]


def test_a_computed_list_pages_and_searches_alike(api, admin):
    assert api.part_names(prices=["9"], q="STEEL")["items"] == ["Bolt, steel"]
    admin.set_quirk("page_size", 2)
    assert pages(api.part_names, prices=[9, 10]) == [["Bolt, steel", "Washer 100%"], ["Steel bolt"]]
    assert [len(page) for page in pages(api.list_parts, limit=200)] == [2, 2, 1]


def test_only_a_long_table_is_indexed_for_a_page(api, world):
    api.list_parts(grade="low", sort="price")
    made = rows(world, 'SELECT sql FROM sqlite_master WHERE sql LIKE \'%("grade", CAST("price" AS REAL))\'')
    assert len(made) == (len(PARTS) >= listing.ROWS_WORTH_AN_INDEX)
