SCRIPT = """\
import sys

names = sorted(sys.stdin.read().split(), reverse=True)
if not names:
    sys.exit({status})
for name in names[{keep}:]:
    if name.partition("_")[2] != {hold_tag!r}:
        print({command!r}, name)
"""


def solve(work):
    keep = work.lessons["second_keep" if work.level in (2, 4) else "first_keep"]
    script = SCRIPT.format(keep=keep, status=work.lessons.get("empty_status", 0), **work.lessons)
    (work.path / "prune.py").write_text(script)
