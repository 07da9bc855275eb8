"""Small drills for real runs, and baseline files written directly for the arithmetic."""

import json

from support.project import LADDER_HEAD

NAMES = ["alpha", "bravo", "charlie", "delta", "echo", "foxtrot"]
LESSONS = ["unit", "code", "desk", "shelf"]
DIRECT = ["--cle-mode=direct", "--cle-streams=each"]
# Every value holds this word, so a leak is easy to find.
SECRET = "zq"


def add_drill(project, name, folder="drills", head=LADDER_HEAD):
    """Level 1 teaches four lessons, and level 2 needs each."""
    values = ", ".join(f"{SECRET}{letter}" for letter in "abcde")
    lesson = "  %s: {kind: %s, taught: 1, one_of: [%s], say: 'Use {{ value }}.'}\n"
    kinds = ["user_context", "user_context", "user_context", "strategy"]
    item = "- {id: %s, text: It is right., check: right, args: {name: %s}, needs: [%s]}\n"
    rubric = "Memory:\n" + "".join(item % (key, key, key) for key in LESSONS)
    files = {
        "ladder.yaml": f"{head}drill: true\nlessons:\n"
        + "".join(lesson % (key, kind, values) for key, kind in zip(LESSONS, kinds, strict=True)),
        "checks.py": "def right(work, name):\n    assert work.text(name) == work.lessons[name]\n",
        "solution.py": f"def solve(work):\n    for name in {LESSONS}:\n"
        "        (work.path / name).write_text(work.lessons[name])\n",
        "L1/task.md": "Write these files.\n" + "".join(f"{key}={{{{ lessons.{key} }}}}\n" for key in LESSONS),
        "L2/task.md": "Write the same files again.\n",
        "L1/rubric.yaml": rubric,
        "L2/rubric.yaml": rubric,
    }
    project.write({f"{folder}/{name}/{file}": text for file, text in files.items()})


def ladder(levels=("passed",), recall=(), **details):
    """A string for a level or a lesson is its result in the only repeat; a list holds one for each repeat."""

    def listed(results):
        return [results] if isinstance(results, str) else list(results)

    facts = {"level": len(levels), "kind": "strategy", "taught_in": "home", "taught_at": 1, "distance": 1}
    return {
        **{"digest": "0", "domain": "testing", "language": "en", "drill": False, "tokens": 100, "cost": 1.0},
        "levels": [{"level": k, "results": listed(results)} for k, results in enumerate(levels, 1)],
        "recall": [{**facts, "lesson": f"lesson{k}", "results": listed(results)} for k, results in enumerate(recall)],
        **details,
    }


def remembering(recalled, of=4, repeats=1, **details):
    results = [["recalled" if k < recalled else "forgotten"] * repeats for k in range(of)]
    return ladder([["passed"] * repeats] * 2, results, **details)


def climbing(cleared, of=5, **details):
    return ladder((["passed"] * cleared + ["failed"] + ["locked"] * of)[:of], **details)


def write_scores(path, ladders, harness="mine", model=None, attempts=1, **exam):
    """`ladders` is a list, or a mapping from their names."""
    named = ladders if isinstance(ladders, dict) else {f"ladder{k:03}": one for k, one in enumerate(ladders)}
    named = {
        name: {
            "group": name,
            **one,
            "levels": [level | {"attempts": attempts} for level in one["levels"]],
            "recall": [pair | {"taught_in": name} for pair in one["recall"]],
        }
        for name, one in named.items()
    }
    agent = {"harness": harness, "version": "", "model": model, "options": {}, "command": None}
    usual = {"seed": 0, "reset": "never", "conversation": "ladder", "streams": "each", "reviewer": None}
    usual |= {"feedback": "categories", "shuffle": False, "timeout": None, "initial_state": "empty"}
    first = next(iter(named.values()))
    usual |= {"mode": "direct" if first["recall"] else "gated", "repeats": len(first["levels"][0]["results"])}
    agent |= {"sandbox": "bubblewrap", "network": "none"}
    path.write_text(json.dumps({"format": 1, "agent": agent, "exam": usual | exam, "ladders": named}))
    return path
