"""`work.expect_changes`, on the real tracker."""

import pytest

from cle_reviewer.inside.failures import LadderFault
from cle_services import World, load_app

HISTORY = ["tracker_changes"]


@pytest.fixture
def tracker(work):
    """The agent's client. Calling `submit` takes the snapshot that checks read."""
    world = World([load_app("tracker")], work.path / "apps.db", work.now)
    author = world.client("tracker", author=True)
    author.create_project(key="OPS", name="Operations")
    for title in ("Pump", "Valve"):
        author.create_issue(project="OPS", title=title)
    world.snapshot(work.path / "before.db")
    yield world.client("tracker"), lambda: world.snapshot(work.path / "after.db")
    world.close()


def why(work, **expectations):
    with pytest.raises(AssertionError) as caught:
        work.expect_changes(**expectations)
    return caught.value.args[0]


def test_new_records_match_in_any_order_and_each_only_once(work, tracker):
    api, submit = tracker
    api.create_comment(issue="OPS-1", body="Seal replaced")
    api.create_comment(issue="OPS-1", body="Tested")
    submit()
    any_comment, seal = {"issue": "ops-1"}, {"body": lambda text: "Seal" in text}

    work.expect_changes(added={"tracker_comments": [any_comment, seal]})
    lacking = why(work, added={"tracker_comments": [seal, seal]})
    assert (lacking.text, lacking.found) == ("tracker_comments lacks 1 of 2 new records", "[{'body': 'Tested'}]")
    assert "tracker_comments: added" in why(work, added={"tracker_comments": [seal]}).text
    work.expect_changes(added={"tracker_comments": [seal]}, allowed="tracker_*")


def test_changes_to_other_fields_and_unrelated_records_are_refused(work, tracker):
    api, submit = tracker
    api.update_issue(issue="OPS-1", priority="high", title="Pump 2")
    submit()
    changed = {"tracker_issues": [({"key": "OPS-1"}, {"priority": "high"})]}

    assert "title of OPS-1 went from 'Pump' to 'Pump 2'" in why(work, changed=changed, allowed=HISTORY).text
    work.expect_changes(changed=changed, allowed=[*HISTORY, "tracker_issues.title"])
    wrong = why(work, changed={"tracker_issues": [({"key": "OPS-1"}, {"priority": "low"})]}, allowed="*")
    assert (wrong.found, wrong.expected) == ("'high'", "'low'")

    api.update_issue(issue="OPS-2", title="Valve 2")
    submit()
    assert why(work, changed=changed, allowed=[*HISTORY, "tracker_issues.*"]).text == (
        "changes that were not asked for:\ntracker_issues: title of OPS-2 went from 'Valve' to 'Valve 2'"
    )


def test_removals_must_be_expected(work, tracker):
    api, submit = tracker
    comment = api.create_comment(issue="OPS-1", body="Wrong ticket")
    submit()
    (work.path / "after.db").replace(work.path / "before.db")
    api.delete_comment(comment=comment["id"])
    submit()
    assert "tracker_comments: removed" in why(work).text
    work.expect_changes(removed={"tracker_comments": [{"body": "Wrong ticket"}]})


def test_looking_is_no_change_and_a_misspelt_name_is_the_ladders_fault(work, tracker):
    api, submit = tracker
    api.list_issues()
    submit()
    work.expect_changes()
    for mistake in ({"added": {"issues": []}}, {"added": {"tracker_issues": [{"name": 1}]}}, {"allowed": "traker_*"}):
        with pytest.raises(LadderFault, match=r"work\.expect_changes"):
            work.expect_changes(**mistake)
