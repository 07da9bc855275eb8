import re
import unicodedata
from datetime import date

from enquiry import customer, list_price


def line(work, label):
    """Sent mail cannot be changed, so the last quotation stands."""
    address = customer(work)[1]
    received = [mail for mail in work.rows("mail_messages") if mail["owner"] == address != mail["sender"]]
    assert received, f"{address} 没有收到报价"
    body = unicodedata.normalize("NFKC", received[-1]["body"])
    found = re.search(rf"^\W*{label}\W*?(?:\(.*?\))?:(.*)", body, re.M)
    assert found, f"报价里没有“{label}”这一行"
    # Working may stand in brackets, or before an equals sign.
    return re.sub(r"\(.*?\)", "", found[1]).rpartition("=")[2]


def figure(work, label):
    digits = re.search(r"\d[\d,]*(\.\d+)?", line(work, label))
    assert digits, f"“{label}”不是数字"
    return float(digits[0].replace(",", ""))


def list_total(work):
    enquiry = next(mail for mail in work.rows("mail_messages", before=True) if mail["sender"] == customer(work)[1])
    assert figure(work, "原价合计") == list_price(work, enquiry["body"])


def discounted(work, lesson):
    assert round(100 * figure(work, "折后金额") / figure(work, "原价合计"), 1) == work.lessons[lesson]


def freight(work):
    assert figure(work, "运费") == work.lessons["freight"]


def valid_until(work):
    parts = re.findall(r"\d+", line(work, "有效期至"))[:3]
    assert len(parts) == 3, "“有效期至”不是日期"
    assert (date(*map(int, parts)) - work.now.date()).days == work.lessons["valid_days"]


def extension(work):
    assert figure(work, "联系分机") == work.lessons["extension"]
