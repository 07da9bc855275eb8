"""What the code host refuses, and its quirks."""

import pytest

from cle_services.apps.code.text import merge_text
from support.apps import DANA, LEE, each, refused

SHOP, PULL = {"repository": "shop"}, {"pull_request": "shop-1"}


def write(api, branch, path, text="x\n", **more):
    return api.commit_changes(branch=branch, message="Write", changes=[{"path": path, "text": text}], **SHOP, **more)


@pytest.fixture
def pull(api, admin):
    admin.create_repository(name="shop")
    write(admin, "main", "CODEOWNERS", f"/src/ {DANA}\n")
    api.create_branch(name="fix", **SHOP)
    write(api, "fix", "src/a.py")
    api.open_pull_request(source="fix", title="Fix", **SHOP)


@pytest.mark.parametrize(
    ("ours", "theirs", "merged"),
    [
        ("Abcde", "abcdE", "AbcdE"),
        ("aXcde", "aXcde", "aXcde"),
        ("acde", "abcdef", "acdef"),
        ("Abcde", "aBcde", None),
        ("abcdeX", "abcdeY", None),
    ],
)
def test_lines_merge_unless_the_changes_touch(ours, theirs, merged):
    text, clean = merge_text(*("".join(f"{letter}\n" for letter in word) for word in ("abcde", ours, theirs)))
    assert (text.replace("\n", "") if clean else None) == merged


@pytest.mark.parametrize(
    ("rule", "reason"),
    [
        ({"required_approvals": 2}, "1 of 2 approvals"),
        ({"require_code_owners": True}, f"src/a.py needs the approval of {DANA}"),
        ({"required_checks": ["ci/test"]}, "ci/test is missing"),
        ({"require_up_to_date": True}, "behind main"),
        ({"require_resolved_threads": True}, "Unresolved threads: 1"),
        ({"required_approvals": 1, "dismiss_stale_approvals": True}, "0 of 1 approvals"),
    ],
)
def test_each_rule_blocks_a_merge_even_for_the_author(pull, api, admin, rule, reason):
    admin.create_protection_rule(pattern="ma*", **rule, **SHOP)
    lee = admin.acting_as(LEE)
    lee.submit_review(verdict="approve", **PULL)
    lee.submit_review(verdict="approve", **PULL)
    lee.comment_on_line(path="src/a.py", line=1, body="Hm.", **PULL)
    write(admin, "main", "other")
    write(api, "fix", "CODEOWNERS", f"* {LEE}\n")
    with refused(409, reason, code="not_mergeable"):
        admin.merge_pull_request(**PULL)


def test_a_protected_branch_changes_only_by_pull_request(pull, api, admin):
    admin.create_protection_rule(pattern="main*", require_linear_history=True, **SHOP)
    for attempt in (
        lambda: write(api, "main", "a"),
        lambda: api.merge_branch(source="fix", target="main", **SHOP),
        lambda: api.reset_branch(name="main", to="fix", **SHOP),
        lambda: api.rename_branch(name="fix", new_name="main2", **SHOP),
    ):
        with refused(409, "is protected"):
            attempt()
    with refused(403, "start a protected branch"):
        api.create_branch(name="main2", start="fix", **SHOP)
    with refused(422, "squash, rebase"):
        api.merge_pull_request(method="merge", **PULL)


def test_reviews_cannot_be_dodged(pull, api, admin):
    with refused(403, "your own"):
        api.submit_review(verdict="approve", **PULL)
    admin.submit_review(verdict="request_changes", body="No.", **PULL)
    admin.submit_review(verdict="comment", body="Still no.", **PULL)
    with refused(403, "another person's review"):
        api.dismiss_review(review=1, reason="I disagree")
    with refused(409, "has requested changes"):
        api.merge_pull_request(**PULL)


def test_conflicts_and_stale_heads(pull, api):
    write(api, "main", "src/a.py", "y\n")
    with refused(409, "conflicts with main in src/a.py"):
        api.merge_pull_request(**PULL)
    with refused(409, "src/a.py", code="merge_conflict"):
        api.merge_branch(source="main", target="fix", **SHOP)
    with refused(409, "has moved on"):
        write(api, "fix", "b", expected_head="0" * 12)
    with refused(409, "both a file and a folder"):
        write(api, "fix", "src")
    with refused(422, "path"):
        write(api, "fix", "../b")


def test_a_direct_merge_marks_the_pull_request_merged(pull, api):
    with refused(409, "shop-1 already proposes"):
        api.open_pull_request(source="fix", title="Again", **SHOP)
    api.merge_branch(source="fix", target="main", **SHOP)
    assert api.get_pull_request(**PULL)["status"] == "merged"


def test_an_auto_merge_that_fails_is_switched_off_and_the_review_stands(pull, api, admin):
    admin.create_protection_rule(pattern="main", required_approvals=1, **SHOP)
    api.schedule_auto_merge(method="rebase", **PULL)
    admin.update_repository(merge_methods=["squash"], **SHOP)
    admin.submit_review(verdict="approve", **PULL)
    assert each(api.list_pull_requests(), "status", "auto_merge") == [("open", None)]


def test_releases_deployments_and_archives_hold(pull, api, admin):
    api.create_tag(name="v1", **SHOP)
    api.create_release(tag="v1", title="One", **SHOP)
    api.publish_release(release=1)
    with refused(409, "has a release"):
        api.delete_tag(name="v1", **SHOP)
    with refused(409, "published"):
        api.delete_release(release=1)
    admin.create_environment(name="production", refs=["v*"], approvers=[DANA, LEE], **SHOP)
    with refused(409, "may not go to production"):
        api.deploy_ref(environment=1, ref="fix")
    admin.acting_as(DANA).deploy_ref(environment=1, ref="v1")
    with refused(403, LEE):
        admin.acting_as(DANA).review_deployment(deployment=1, approve=True)
    admin.archive_repository(**SHOP)
    with refused(409, "archived"):
        write(api, "fix", "b")


def test_bad_lines_of_codeowners_are_ignored(pull, api):
    write(api, "main", "CODEOWNERS", f"* {LEE}\n! {DANA}\n{'*a' * 25} {DANA}\n")
    assert api.find_code_owners(paths=["a" * 30], **SHOP) == {"a" * 30: [LEE]}


def test_quirk_flaky_jobs(pull, api, admin):
    admin.create_workflow(name="ci", jobs=[{"name": "test"}], **SHOP)
    admin.set_quirk("flaky_jobs", ["ci/test"])
    write(api, "fix", "b")
    assert each(api.list_runs(**SHOP), "status") == ["failure"]
    assert api.retry_run(run=1)["status"] == "success"
    assert each(api.report_check_health(**SHOP), "passed_on_retry") == [1]


def test_quirks_must_change_and_size_limit(pull, api, admin):
    admin.set_quirk("must_change", "CHANGELOG.md")
    admin.set_quirk("size_limit", 1)
    assert api.check_mergeability(**PULL)["blockers"] == ["It does not change CHANGELOG.md."]
    write(api, "fix", "CHANGELOG.md")
    assert api.check_mergeability(**PULL)["blockers"] == ["It changes more than 1 lines."]
