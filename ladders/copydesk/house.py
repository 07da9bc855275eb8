"""What the drafts get wrong, and how a time is set in a magazine's style."""

import re

MISSPELT = {"definately": "definitely", "seperate": "separate", "recieve": "receive", "neccessary": "necessary"}
TIME = re.compile(r"\b(\d\d):(\d\d)\b")


def styled(hour, minute, example):
    """`example` is half past seven in the evening."""
    parts = {"19": hour, "7": str(int(hour) - 12), "30": minute}
    return re.sub("19|7|30", lambda part: parts[part[0]], example)


def draft(work):
    return (work.inputs / "draft.txt").read_text()
