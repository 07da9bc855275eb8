from cle_reviewer import Work
from cores import hand_out
from story import deliver_mail


def prepare(work: Work) -> None:
    hand_out(work, "old", work.inputs / "customer-core")
    deliver_mail(work)
