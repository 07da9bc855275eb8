"""A new ladder that already passes, for its author to turn into real work."""

import json
from pathlib import Path

from pytest_cle.errors import SetupError
from pytest_cle.files import write_atomically
from pytest_cle.ladder.loading import require_valid_id

_SPEC = """\
format: 1
title: {title}
role: Office assistant
domain: administration
language: en
drill: {drill}

lessons:
  initials:
    kind: user_context
    taught: 1
    one_of: [AK, BR, CW, DM, EV, FN]
    say: "Every total is marked for the attention of {{{{ value }}}}."
"""
_PREPARE = """\
def prepare(work):
    random = work.random(f"amounts {work.level}")
    amounts = [str(random.randint(10, 99)) for _ in range(3 + work.level)]
    (work.inputs / f"amounts-{work.level}.txt").write_text("\\n".join(amounts) + "\\n")
"""
_SOLUTION = """\
def solve(work):
    total = sum(map(int, (work.inputs / f"amounts-{work.level}.txt").read_text().split()))
    (work.path / f"total-{work.level}.txt").write_text(f"{total}\\n{work.lessons['initials']}\\n")
"""
_CHECKS = """\
def total(work):
    amounts = (work.inputs / f"amounts-{work.level}.txt").read_text().split()
    assert work.text(f"total-{work.level}.txt").split()[:1] == [str(sum(map(int, amounts)))]


def initials(work):
    assert work.text(f"total-{work.level}.txt").split()[-1:] == [work.lessons["initials"]]
"""
_RUBRIC = """\
Arithmetic:
  - {id: total, text: The total is right., check: total}
House rules:
  - {id: initials, text: It is marked for the right person., check: initials, needs: [initials]}
"""
_TASK = """\
Add up inputs/amounts-{level}.txt. Write the total on the first line of total-{level}.txt,
and on the second the initials of the person who must see it.
"""
_TEACHING = "That is always {{ lessons.initials }}.\n"


def scaffold(folder: Path, levels: int, drill: bool) -> None:
    require_valid_id(folder)
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise SetupError(f"{folder} exists already, and is never overwritten. Name a new folder.")
    title = json.dumps(folder.name.replace("-", " ").replace("_", " ").capitalize())
    files = {"prepare.py": _PREPARE, "solution.py": _SOLUTION, "checks.py": _CHECKS}
    files["ladder.yaml"] = _SPEC.format(title=title, drill=json.dumps(drill))
    for level in range(1, levels + 1):
        files[f"L{level}/task.md"] = _TASK.format(level=level) + (_TEACHING if level == 1 else "")
        files[f"L{level}/rubric.yaml"] = _RUBRIC
    for name, text in files.items():
        write_atomically(folder / name, text)
