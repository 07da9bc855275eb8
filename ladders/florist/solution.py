from stock import bunches_short, grower


def solve(work):
    address, bunch = grower(work)
    lines = [f"{flower}: {count} bunches" for flower, count in bunches_short(work, work.lessons[bunch]).items()]
    copied = ["cold_store", "bookkeeper"] if work.level < 3 else ["cold_store"]
    order = {
        "to": [address],
        "cc": [work.lessons[person] for person in copied],
        "subject": f"{work.lessons['subject_tag']} Flower order",
        "body": "\n".join([*lines, f"Deliver to: {work.lessons['drop_off']}"]),
    }
    work.call("POST", "/mail/messages", order)
