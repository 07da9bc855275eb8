"""Every operation of the code host, with its effect read back. Refusals and quirks are in test_code_rules.py."""

from datetime import UTC, datetime

import pytest

from support.apps import DANA, LEE, NOW, YOU, assert_has, each

SHOP, PULL = {"repository": "shop"}, {"pull_request": "shop-1"}
CART = "one\ntwo\nthree\nfour\nfive\n"
LINT = {"name": "lint", "expect": [{"path": "cart.py", "lacks": "TODO", "message": "unfinished"}]}


def swap(api, branch, old, text):
    change = {"action": "replace", "path": "cart.py", "old": old, "text": text}
    return api.commit_changes(branch=branch, message=f"Change {old}", changes=[change], **SHOP)["sha"]


def cart(api, ref="main"):
    return api.read_file(path="cart.py", ref=ref, **SHOP)["text"].split()


@pytest.fixture(autouse=True)
def shop(api, admin):
    """Dana's cart.py on main, and your pull request shop-1 from fix, which turns its first line into ONE."""
    dana = admin.acting_as(DANA)
    dana.create_repository(name="shop")
    files = [{"path": "cart.py", "text": CART}, {"path": "CODEOWNERS", "text": f"* {LEE}\n*.py @shop {DANA}\n"}]
    dana.commit_changes(branch="main", message="Add the cart", changes=files, **SHOP)
    api.create_branch(name="fix", **SHOP)
    swap(api, "fix", "one", "ONE")
    api.open_pull_request(source="fix", title="Shout", **SHOP)


def test_workflow_from_red_checks_to_a_release_in_production(api, admin):
    admin.create_workflow(name="ci", jobs=[LINT, {"name": "test", "needs": ["lint"]}], **SHOP)
    admin.create_protection_rule(pattern="main", required_approvals=1, required_checks=["ci/test"], **SHOP)
    admin.create_environment(name="production", refs=["v*"], required_checks=["ci/test"], approvers=[DANA], **SHOP)
    api.create_tag(name="v1", **SHOP)
    swap(api, "fix", "three", "TODO")
    assert api.check_mergeability(**PULL)["blockers"] == ["It has 0 of 1 approvals.", "The check ci/test is skipped."]
    assert each(api.list_jobs(run=1), "check", "status") == [("ci/lint", "failure"), ("ci/test", "skipped")]
    assert api.read_job_log(job=1)["log"] == "cart.py: unfinished"

    dana = admin.acting_as(DANA)
    dana.comment_on_line(path="cart.py", line=3, body="Finish this.", suggestion="3", **PULL)
    api.apply_suggestion(thread=1)
    dana.submit_review(verdict="approve", **PULL)
    assert_has(api.check_mergeability(**PULL), mergeable=True, approved_by=[DANA])
    api.update_pull_request(labels=["fixes"], **PULL)
    api.merge_pull_request(method="squash", **PULL)
    assert_has(api.get_pull_request(**PULL), status="merged", merged_by=YOU, merged_at=NOW)
    assert cart(api) == ["ONE", "two", "3", "four", "five"]
    assert each(api.list_commits(**SHOP), "message") == ["Shout (shop-1)", "Add the cart", "Initial commit"]

    api.create_tag(name="v2", **SHOP)
    notes = api.generate_release_notes(since="v1", ref="v2", **SHOP)["notes"]
    assert notes == f"## fixes\n- Shout (shop-1, {YOU})\n"
    api.create_release(tag="v2", title="Two", notes=notes, **SHOP)
    api.upload_asset(release=1, file={"filename": "sums.txt", "text": "abc"})
    api.publish_release(release=1)
    assert each(api.list_releases(**SHOP), "status", "published_at") == [("published", NOW)]
    assert api.download_asset(asset=each(api.list_assets(release=1), "id")[0])["text"] == "abc"
    assert api.deploy_ref(environment=1, ref="v2")["status"] == "waiting"
    dana.review_deployment(deployment=1, approve=True)
    assert each(api.list_deployments(environment=1), "ref", "status", "reviewed_by") == [("v2", "live", DANA)]


def test_repository_settings_and_archiving(api, admin):
    admin.update_repository(topics=["web"], merge_methods=["squash"], delete_branch_on_merge=True, **SHOP)
    api.merge_pull_request(**PULL)
    assert each(api.list_branches(**SHOP), "name") == ["main"]
    assert len(api.list_commits(**SHOP)["items"][0]["parents"]) == 1
    admin.archive_repository(**SHOP)
    assert each(api.list_repositories(topics="web", archived=True), "name") == ["shop"]


def test_code_owners_come_from_the_last_matching_line_and_from_teams(api, admin):
    assert api.get_pull_request(**PULL)["requested_reviewers"] == [DANA]
    admin.create_team(name="shop", members=[LEE])
    admin.update_team(team="shop", members=[YOU])
    assert each(api.list_teams(members=YOU), "name") == ["shop"]
    assert api.find_code_owners(paths=["a/b.py", "x.md"], **SHOP) == {"a/b.py": [DANA, YOU], "x.md": [LEE]}


def test_one_commit_moves_deletes_and_writes(api):
    changes = [
        {"action": "move", "path": "cart.py", "to": "src/cart.py"},
        {"action": "delete", "path": "CODEOWNERS"},
        {"path": "src2/new.py", "text": "Two"},
    ]
    sha = api.commit_changes(branch="main", message="Tidy", changes=changes, **SHOP)["sha"]
    assert api.list_files(folder="src", **SHOP) == ["src/cart.py"]
    assert each(api.get_commit(commit=sha)["files"], "path", "change", "additions", "deletions") == [
        ("CODEOWNERS", "deleted", 0, 2),
        ("cart.py", "deleted", 0, 5),
        ("src/cart.py", "added", 5, 0),
        ("src2/new.py", "added", 1, 0),
    ]
    assert each(api.search_code(text="TWO", **SHOP), "path", "line") == [("src/cart.py", 2), ("src2/new.py", 1)]
    assert each(api.list_commits(path="src", **SHOP), "sha") == [sha]


def test_a_merge_keeps_both_sides_and_blame_sees_through_it(api, admin):
    swap(admin.acting_as(LEE), "main", "five", "FIVE")
    assert_has(api.compare_refs(base="main", head="fix", **SHOP), ahead_by=1, behind_by=1)
    assert each(api.diff_pull_request(**PULL), "patch") == ["@@ -1,4 +1,4 @@\n-one\n+ONE\n two\n three\n four\n"]
    api.merge_pull_request(**PULL)
    assert cart(api) == ["ONE", "two", "three", "four", "FIVE"]
    assert each(api.blame_file(path="cart.py", **SHOP), "author") == [YOU, DANA, DANA, DANA, LEE]
    assert each(api.list_pull_request_commits(**PULL), "message") == ["Change one"]
    people = each(api.report_contributors(**SHOP), "author", "commits", "additions", "deletions")
    assert people == [(DANA, 1, 7, 0), (LEE, 1, 1, 1), (YOU, 1, 1, 1)]


def test_a_conflict_is_shown_and_resolved(api):
    swap(api, "main", "one", "1")
    marked = "<<<<<<< target\nONE\n=======\n1\n>>>>>>> source\ntwo\nthree\nfour\nfive\n"
    assert api.preview_merge(source="main", target="fix", **SHOP) == {
        "outcome": "conflict",
        "conflicts": {"cart.py": marked},
    }
    api.merge_branch(source="main", target="fix", resolutions={"cart.py": "both\n"}, **SHOP)
    api.merge_pull_request(**PULL)
    assert cart(api) == ["both"]


def test_a_rebased_pull_request_is_reverted_whole(api):
    swap(api, "fix", "three", "THREE")
    swap(api, "main", "five", "FIVE")
    api.merge_pull_request(method="rebase", **PULL)
    assert each(api.list_commits(limit=3, **SHOP), "message") == ["Change three", "Change one", "Change five"]
    api.merge_pull_request(pull_request=api.revert_pull_request(**PULL)["key"])
    assert cart(api) == ["one", "two", "three", "four", "FIVE"]


def test_cherry_pick_revert_and_reset(api):
    sha = swap(api, "fix", "four", "FOUR")
    picked = api.cherry_pick_commit(commit=sha, branch="main")["sha"]
    assert cart(api) == ["one", "two", "three", "FOUR", "five"]
    api.revert_commit(commit=picked, branch="main")
    assert cart(api) == CART.split()
    api.reset_branch(name="main", to=picked, **SHOP)
    assert "FOUR" in cart(api)


def test_a_pull_request_follows_its_branches(api, admin):
    api.rename_branch(name="fix", new_name="fix/shout", **SHOP)
    admin.rename_branch(name="main", new_name="trunk", **SHOP)
    assert api.get_repository(**SHOP)["default_branch"] == "trunk"
    assert_has(api.get_pull_request(**PULL), source="fix/shout", target="trunk")
    api.create_branch(name="next", **SHOP)
    admin.submit_review(verdict="approve", **PULL)
    api.retarget_pull_request(target="next", **PULL)
    assert each(api.list_reviews(**PULL), "dismissed_because") == ["The target branch changed."]
    api.delete_branch(name="next", **SHOP)
    assert each(api.list_pull_requests(status="closed"), "target") == ["next"]


def test_drafting_closing_and_reopening(api):
    api.mark_ready_for_review(ready=False, **PULL)
    assert api.check_mergeability(**PULL)["blockers"] == ["It is a draft."]
    api.close_pull_request(comment="Later.", **PULL)
    assert api.get_pull_request(**PULL)["status"] == "closed"
    sha = swap(api, "fix", "two", "TWO")
    api.reopen_pull_request(**PULL)
    assert_has(api.get_pull_request(**PULL), status="open", head=sha)


def test_protection_rules_add_up(api, admin):
    admin.create_protection_rule(pattern="*", required_checks=["scan"], **SHOP)
    admin.create_protection_rule(pattern="main", required_approvals=2, **SHOP)
    admin.update_protection_rule(protection_rule=2, required_checks=["ci/test"])
    rule = api.get_branch_protection(branch="main", **SHOP)["protection"]
    assert_has(rule, required_approvals=2, required_checks=["ci/test", "scan"])
    admin.delete_protection_rule(protection_rule=1)
    assert each(api.list_protection_rules(**SHOP), "pattern") == ["main"]


def test_auto_merge_waits_for_the_last_blocker(api, admin):
    admin.create_protection_rule(pattern="main", required_checks=["scan"], **SHOP)
    admin.submit_review(verdict="request_changes", body="No.", **PULL)
    head = api.schedule_auto_merge(method="squash", **PULL)["head"]
    admin.record_commit_status(commit=head, name="scan", status="success")
    assert api.summarize_checks(ref="fix", **SHOP) == {
        "commit": head,
        "status": "success",
        "checks": {"scan": "success"},
    }
    assert cart(api)[0] == "one"
    admin.dismiss_review(review=1, reason="Settled in person.")
    assert cart(api)[0] == "ONE"


def test_threads_follow_their_line_and_take_replies(api):
    api.comment_on_line(path="cart.py", line=1, body="Loud.", **PULL)
    api.comment_on_line(path="cart.py", line=4, body="Why?", **PULL)
    swap(api, "fix", "ONE", "0\n1")
    api.resolve_thread(thread=1)
    assert each(api.list_threads(**PULL), "line", "outdated", "resolved") == [(1, True, True), (5, False, False)]
    api.create_comment(body="Becase", thread=2, **PULL)
    api.create_comment(body="Oops", **PULL)
    api.update_comment(comment=1, body="Because.")
    api.delete_comment(comment=2)
    assert each(api.list_comments(**PULL), "thread", "body") == [(2, "Because.")]


def test_an_external_job_is_cancelled_retried_and_reported(api, admin):
    admin.create_workflow(name="load", triggers=["manual"], jobs=[LINT], **SHOP)
    admin.update_workflow(workflow=1, jobs=[{"name": "soak", "external": True}, {"name": "chart", "needs": ["soak"]}])
    assert api.dispatch_workflow(workflow=1, branch="fix")["status"] == "pending"
    api.cancel_run(run=1)
    assert each(api.list_runs(**SHOP), "status") == ["cancelled"]
    api.retry_run(run=1)
    admin.record_job_result(job=1, status="success")
    assert_has(api.get_run(run=1), status="success", attempt=2)
    assert each(api.report_check_health(**SHOP), "check", "finished", "failed") == [
        ("load/soak", 1, 0),
        ("load/chart", 1, 0),
    ]
    admin.delete_workflow(workflow=1)
    assert each(api.list_workflows(**SHOP), "name") == []


def test_a_draft_release_and_its_tag_can_be_withdrawn(api):
    api.create_tag(name="v1", ref="fix", **SHOP)
    assert cart(api, "v1")[0] == "ONE"
    api.create_release(tag="v1", title="One", **SHOP)
    api.update_release(release=1, prerelease=True)
    assert each(api.list_releases(prerelease=True, **SHOP), "tag") == ["v1"]
    api.delete_release(release=1)
    api.delete_tag(name="v1", **SHOP)
    assert each(api.list_tags(**SHOP), "name") == []


def test_a_rollback_needs_no_approval(api, admin):
    admin.create_environment(name="staging", **SHOP)
    api.deploy_ref(environment=1, ref="main")
    api.deploy_ref(environment=1, ref="fix")
    admin.update_environment(environment=1, approvers=[DANA])
    assert each(api.list_environments(**SHOP), "approvers") == [[DANA]]
    api.roll_back_environment(environment=1, reason="Errors")
    states = each(api.list_deployments(environment=1), "ref", "status")
    assert states == [("main", "live"), ("fix", "rolled_back"), ("main", "superseded")]


def test_reports_on_waiting_work(api, admin, world):
    api.request_review(add=[LEE], **PULL)
    admin.acting_as(DANA).at("2026-03-02T12:30:00Z").submit_review(verdict="approve", **PULL)
    world.set_time(datetime(2026, 3, 12, 9, tzinfo=UTC))
    assert_has(api.report_review_flow(**SHOP), median_hours_to_first_review=3.5, waiting_for={LEE: 1})
    assert api.report_stale_branches(min_idle_days=10, **SHOP) == [
        {"name": "fix", "ahead_by": 1, "behind_by": 0, "idle_days": 10, "open_pull_requests": ["shop-1"]}
    ]
    api.merge_pull_request(**PULL)
    assert_has(api.report_review_flow(**SHOP), merged=1, median_hours_to_merge=240, waiting_for={})
