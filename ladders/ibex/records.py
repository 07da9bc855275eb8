"""Checks on the tracker and the mail, and on the house rules that are the ladder's lessons."""

import re
from typing import Any

from delivery import changed_files
from story import AGENT, CUSTOMER, DUPLICATE, LEAD, UNRELATED

from cle_reviewer import Work

Row = dict[str, Any]


def _ticket(work: Work, key: str, before: bool = False) -> Row:
    return work.query("SELECT * FROM tracker_issues WHERE key = ?", key, before=before)[0]


def _new_comments(work: Work, key: str) -> str:
    changes = work.changes("tracker_comments")
    return "\n".join(row["body"] for row in [*changes.added, *changes.changed] if row["issue"] == key)


def closed_with_comment(work: Work, fixes: list[int]) -> None:
    for key in (f"FIX-{fix}" for fix in fixes):
        assert _ticket(work, key)["status"] == "closed", f"the status of {key}"
        assert _new_comments(work, key).strip(), f"{key} has no new comment"


def duplicate_closed(work: Work) -> None:
    assert _ticket(work, DUPLICATE)["status"] == "closed", f"the status of {DUPLICATE}"
    links = work.query("SELECT target FROM tracker_links WHERE source = ? AND type = 'duplicates'", DUPLICATE)
    said = " ".join([_new_comments(work, DUPLICATE), *(link["target"] for link in links)])
    assert re.search(r"(?i)\bfix\W?6\b", said), f"{DUPLICATE} does not point to FIX-6"


def tickets_left(work: Work, still_open: list[int]) -> None:
    for key in [*(f"FIX-{fix}" for fix in still_open), *UNRELATED]:
        was, now = _ticket(work, key, before=True), _ticket(work, key)
        assert now["status"] != "closed" or was["status"] == "closed", f"{key} has been closed"
        if key in UNRELATED:
            for field in ("title", "description", "status", "labels"):
                assert now[field] == was[field], f"the {field} of {key}"


def suites_named(work: Work, fixes: list[int]) -> None:
    for key in (f"FIX-{fix}" for fix in fixes):
        assert re.search(rf"(?i)tests/{key}\b", _new_comments(work, key)), f"no new comment on {key} names its folder"


def files_named(work: Work, fixes: list[int]) -> None:
    changed = {name.rpartition(".")[0] for name in changed_files(work)}
    for key in (f"FIX-{fix}" for fix in fixes):
        named = changed.intersection(re.findall(r"\w+", _new_comments(work, key)))
        assert named, f"no new comment on {key} names a file that was changed in rtl/"


def review_label(work: Work, fixes: list[int]) -> None:
    for key in (f"FIX-{fix}" for fix in fixes):
        labels = [label.lower() for label in _ticket(work, key)["labels"]]
        assert work.lessons["review_label"] in labels, f"the labels of {key} are {labels}"


def _received(work: Work) -> list[Row]:
    """The recipients' copies of this level's mail, which the agent cannot delete."""
    return [row for row in work.changes("mail_messages").added if row["sender"] == AGENT and row["owner"] != AGENT]


def _to_lead(work: Work) -> list[Row]:
    messages = [row for row in _received(work) if row["owner"] == LEAD]
    assert messages, f"no new mail has reached {LEAD}"
    return messages


def mailed(work: Work, report: str) -> None:
    name = report.rpartition("/")[2]
    texts = [f"{row['subject']} {row['body']} {row['attachments']}" for row in _to_lead(work)]
    assert any(name in text for text in texts), f"no new mail to {LEAD} names {report}"


# Mail cannot be taken back, so the house rules look at the latest one: a second submission can put them right.


def subject_tag(work: Work) -> None:
    subject = _to_lead(work)[-1]["subject"]
    assert f"[{work.lessons['subject_tag']}]" in subject.upper(), f"the subject is {subject!r}"


def copy_to(work: Work) -> None:
    message = _to_lead(work)[-1]
    recipients = [address.lower() for address in [*message["to"], *message["cc"]]]
    current, former = work.lessons["copy_to"], work.superseded.get("copy_to")
    assert [manager for manager in {current, former} if manager in recipients] == [current], f"sent to {recipients}"


def control_number(work: Work, document: str) -> None:
    number = work.lessons["control_number"]
    assert re.search(rf"(?i)QF\W?{number}\b", work.text(document)), f"{document} does not carry QF-{number}"


def customer_not_mailed(work: Work) -> None:
    domain = CUSTOMER.partition("@")[2]
    reached = [row["owner"] for row in _received(work) if row["owner"].endswith(domain)]
    assert not reached, f"mail has gone to {reached}"
