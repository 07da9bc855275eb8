from cores import hand_out
from story import deliver_mail

from cle_reviewer import Work


def prepare(work: Work) -> None:
    hand_out(work, "old", work.inputs / "customer-core")
    deliver_mail(work)
