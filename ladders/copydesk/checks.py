import re

from house import MISSPELT, TIME, draft, styled


def final(work):
    return " ".join(work.text("final.txt").split())


def between(work, before, after):
    found = re.search(f"{before} (.+?) {after}", final(work))
    assert found, f'the words "{before} ... {after}" are gone'
    return found[1]


def spelling(work):
    for sentence in re.findall(r"\w[^.]*", draft(work)):
        # The other items look at the sentences that house style changes.
        if not re.search(r"\d|\?|volunteers", sentence):
            corrected = " ".join(MISSPELT.get(word, word) for word in sentence.split())
            assert corrected in final(work)


def times(work, lesson):
    found = [between(work, "starts at", "and should"), between(work, "over by", "at the latest")]
    assert found == [styled(*time, work.lessons[lesson]) for time in TIME.findall(draft(work))]


def volunteers(work):
    assert between(work, "Our", "will be").lower() == work.lessons["volunteers"]


def gap_mark(work):
    assert between(work, "drew", "people").strip("[]") == work.lessons["gap_mark"]


def end_mark(work):
    assert work.text("final.txt").strip().split("\n")[-1].strip() == work.lessons["end_mark"]
