import re

from route import CARD, checks_in_force, in_order, read_stops


def heading(work, label):
    line = re.search(rf"^\W*{label}\W*?:(.*)", work.text("run.txt"), re.I | re.M)
    assert line, f"run.txt has no line for {label}"
    return line[1].lower()


def figures(work, label):
    return [int(digits) for digits in re.findall(r"\d+", heading(work, label))]


def listed(work):
    names = {stop["outlet"].lower(): stop["outlet"] for stop in read_stops(work)}
    return [names[name] for name in re.findall("|".join(names), work.text("run.txt").lower())]


def stops(work):
    assert sorted(listed(work)) == sorted(stop["outlet"] for stop in read_stops(work))


def stop_order(work):
    assert listed(work) == in_order(read_stops(work), work.lessons["stop_order"])


def supplier_number(work):
    assert figures(work, "Supplier number") == [work.lessons["supplier_number"]]


def departure(work):
    assert figures(work, "Leave at")[:2] == [int(part) for part in work.lessons["departure"].split(":")]


def gate(work, lesson):
    assert figures(work, "Gate code") == [work.lessons[lesson]]


def van_checks(work):
    # A remark in brackets may name the check that was left out.
    line = re.sub(r"\(.*?\)", "", heading(work, "Checks"))
    assert [check for check in CARD if check in line] == checks_in_force(work)
