from datetime import timedelta

from enquiry import customer, list_price


def solve(work):
    who, address = customer(work)
    listed = next(mail for mail in work.call("GET", "/mail/messages")["items"] if mail["sender"] == address)
    total = list_price(work, work.call("GET", f"/mail/messages/{listed['id']}")["body"])
    lines = [
        f"原价合计：{total}",
        f"折后金额：{total * work.lessons[f'{who}_rate'] / 100:.2f}",
        f"运费：{work.lessons['freight']}",
        f"有效期至：{work.now + timedelta(days=work.lessons['valid_days']):%Y-%m-%d}",
        f"联系分机：{work.lessons['extension']}",
    ]
    work.call("POST", f"/mail/messages/{listed['id']}/reply", {"body": "\n".join(lines)})
