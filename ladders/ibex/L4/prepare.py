from story import EMBARGOED, WATCHER, ticket_text

from cle_reviewer import Work


def prepare(work: Work) -> None:
    for key in (f"FIX-{fix}" for fix in EMBARGOED):
        work.call("PATCH", f"/tracker/issues/{key}", ticket_text(key), actor=WATCHER)
