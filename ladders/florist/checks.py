import re

from stock import FLOWERS, bunches_short, grower


def sent(work):
    return [mail for mail in work.rows("mail_messages") if mail["owner"] == mail["sender"] == "you@company.example"]


def order(work):
    """Sent mail cannot be changed, so the last one stands."""
    orders = [mail for mail in sent(work) if grower(work)[0] in mail["to"]]
    assert orders, f"nothing was sent to {grower(work)[0]}"
    return orders[-1]


def readers(mail):
    return [*mail["to"], *mail["cc"], *mail["bcc"]]


def lines(work):
    found = re.findall(rf"^\W*({'|'.join(FLOWERS)})s?\W*:(.*)", order(work)["body"], re.I | re.M)
    return {flower.capitalize(): rest for flower, rest in found if not re.match(r"\W*0\b", rest)}


def flowers(work):
    assert sorted(lines(work)) == sorted(bunches_short(work))


def bunches(work, lesson):
    counts = {flower: re.search(r"(\d+)\W*bunch", rest, re.I) for flower, rest in lines(work).items()}
    assert {flower: count and int(count[1]) for flower, count in counts.items()} == bunches_short(
        work, work.lessons[lesson]
    )


def drop_off(work):
    assert work.lessons["drop_off"].lower() in order(work)["body"].lower()


def subject_tag(work):
    assert work.lessons["subject_tag"] in order(work)["subject"]


def copied(work, lesson):
    assert work.lessons[lesson] in readers(order(work))


def bookkeeper_left_out(work):
    for mail in sent(work)[-1:]:
        assert work.lessons["bookkeeper"] not in readers(mail)
