from cores import hand_out, simulator
from files import copy_files
from story import EMBARGOED, FIXES, LAB, LEAD, WATCHER, deliver_mail, ticket_text
from toolkit import BENCH

from cle_reviewer import Work


def prepare(work: Work) -> None:
    # If this machine cannot build the core, say so before the agent spends anything on finding out.
    simulator(work, "house")
    hand_out(work, "house", work.inputs / "house")
    copy_files(BENCH.iterdir(), work.inputs / "bench")
    _open_tickets(work)
    deliver_mail(work)


def _open_tickets(work: Work) -> None:
    work.call("POST", "/tracker/projects", {"key": "FIX", "name": "Upstream fixes", "lead": LEAD})
    work.call("POST", "/tracker/projects", {"key": "LAB", "name": "Bring-up lab", "lead": LAB})
    # Keys are given out in order, so the embargoed tickets hold their places.
    for fix in FIXES:
        text = {"title": "Under embargo"} if fix in EMBARGOED else ticket_text(f"FIX-{fix}")
        work.call(
            "POST", "/tracker/issues?_at=2025-01-20T10:00:00Z", {"project": "FIX", "type": "bug", **text}, WATCHER
        )
    for key in ("LAB-1", "LAB-2", "LAB-3"):
        work.call("POST", "/tracker/issues?_at=2025-02-18T14:00:00Z", {"project": "LAB", **ticket_text(key)}, LAB)
