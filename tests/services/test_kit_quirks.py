"""The quirks that every app has."""

from datetime import timedelta

import pytest

from cle_services.samples import SAMPLE_TIME
from support.apps import each, refused


@pytest.mark.parametrize(
    ("quirk", "rule", "bad", "words", "good"),
    [
        ("required_fields", ["size.width"], {"size": None}, "size.width is required", {"size": {"width": 2}}),
        ("required_fields", ["tags"], {"tags": []}, "tags is required", {"tags": ["a"]}),
        ("field_prefixes", {"name": "[M]"}, {}, 'must start with "[M]"', {"name": "[M] Bolt"}),
        ("field_patterns", {"name": r"M\d+"}, {}, r"must match M\d+", {"name": "Bolt M8"}),
        ("field_choices", {"tags": ["a", "b"]}, {"tags": ["a", "c"]}, "one of: a, b", {"tags": ["b", "a"]}),
    ],
)
def test_a_field_quirk_binds_the_agent_until_it_is_switched_off(api, admin, quirk, rule, bad, words, good):
    bad, good = {"name": "Bolt"} | bad, {"name": "Bolt"} | good
    admin.set_quirk(quirk, {"create_part": rule})
    with refused(422, words, code="policy"):
        api.create_part(**bad)
    with refused(422, words, code="policy"):
        api.batch(calls=[{"operation": "create_part", "arguments": bad}])
    api.create_part(**good)
    admin.create_part(**bad)
    admin.set_quirk(quirk, None)
    api.create_part(**bad)
    assert each(api.list_parts(), "id") == [1, 2, 3]


def test_all_broken_rules_come_in_one_refusal(api, admin):
    admin.set_quirk("required_fields", {"create_part": ["bin"]})
    admin.set_quirk("field_prefixes", {"create_part": {"name": "X"}})
    with refused(422, 'bin is required; name must start with "X"'):
        api.create_part(name="Bolt")


def test_a_required_header_binds_writes_only(api, admin):
    admin.set_quirk("required_header", {"name": "X-Ref", "value": "CR-7"})
    for client in (api, api.with_headers({"X-Ref": "CR-8"})):
        with refused(400, "X-Ref: CR-7", code="header_required"):
            client.create_part(name="Bolt")
    api.with_headers({"x-ref": "CR-7"}).create_part(name="Nut")
    assert each(api.list_parts(), "name") == ["Nut"]


def test_a_rate_limit_opens_again_after_its_refusal_or_with_time(api, admin, world):
    admin.set_quirk("rate_limit", 2)
    api.batch(calls=[{"operation": "list_parts"}] * 5)
    with refused(404, "no part"):
        api.get_part(part="P-1")
    with refused(429, "takes 2 in a row"):
        api.create_part(name="Lost")
    api.create_part(name="Bolt")
    api.create_part(name="Nut")
    world.set_time(SAMPLE_TIME + timedelta(minutes=1))
    assert each(api.list_parts(), "name") == ["Bolt", "Nut"]


@pytest.mark.parametrize(
    ("name", "value", "status", "words"),
    [
        ("rate_limt", 2, 404, "Use one of:"),
        ("rate_limit", "2", 422, "Bad value for rate_limit"),
        ("role", "king", 422, "'viewer', 'member' or 'admin'"),
        ("required_fields", {"make_part": ["name"]}, 422, "no operation make_part"),
        ("required_fields", {"create_part": ["colour"]}, 422, "no field colour"),
        ("field_patterns", {"create_part": {"name": "("}}, 422, "regular expression"),
    ],
)
def test_a_quirk_that_could_never_work_is_refused(admin, name, value, status, words):
    with refused(status, words):
        admin.set_quirk(name, value)
