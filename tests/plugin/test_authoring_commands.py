"""`cle new` and `cle ladders`."""

import json

from pytest_cle.ladder.lessons import Variant
from pytest_cle.ladder.loading import load_ladder


def test_a_new_drill_passes_needs_its_memory_and_is_never_overwritten(project):
    assert project.cle("new", "mine/2026-close", "--levels=2", "--drill").returncode == 0
    assert project.exam("reference", "mine").summary["recall"] == 1
    assert project.exam("reference", "mine", "--cle-reset=level").outcomes == ".F"
    assert project.exam("idle", "mine", "--cle-mode=direct").outcomes == "FF"
    assert "never overwritten" in project.cle("new", "mine/2026-close").stderr
    assert "lower-case letters" in project.cle("new", "My Ladder").stderr


def test_ladders_are_listed_with_what_each_level_draws_on(project):
    listed = {row["id"]: row for row in json.loads(project.cle("ladders", "--json").stdout)}
    assert (listed["ibex"]["drill"], listed["ibex"]["domain"]) == (False, "hardware")
    assert (listed["invoices"]["items"], listed["teashop"]["language"]) == (22, "zh")
    shown = project.cle("ladders", project.add_weights()).stdout
    assert "L4: 2 items\n    needs unit from L1\n    revises tare (domain_knowledge)\n" in shown


def test_a_new_ladder_passes_the_check(project):
    project.cle("new", "close", "--levels=2")
    checked = project.cle("check", "close", "--seeds=2")
    assert (checked.returncode, checked.stdout) == (0, "ok     close\n"), checked.stderr


def test_the_check_names_each_kind_of_flaw(project):
    lesson = "lessons: {tone: {kind: strategy, taught: 1, one_of: [a, b, c], say: x}}"
    item = "A:\n- {id: written, text: t, check: written"
    answer = "Rows seven and nine of the list repeat."
    uses_tone = (
        "def solve(work):\n    (work.path / f'{work.level}.txt').write_text('done' * (work.lessons['tone'] == 'T'))"
    )
    flaws = {
        "the reference solution does not meet written": {"solution.py": "def solve(work): pass"},
        "doing nothing meets every check": {"L2/checks.py": "def written(work): work.text('1.txt')"},
        "a check wants 2.txt, which no task or input names": {"L2/task.md": "Finish it."},
        "the task shows the lesson tone": {
            "L2/task.md": "2.txt {{ lessons.tone }}",
            "L2/rubric.yaml": item + ", needs: [tone]}",
        },
        "forgetting tone fails none of the items": {"L2/rubric.yaml": item + ", needs: [tone]}"},
        "forgetting tone also fails other": {
            "L2/rubric.yaml": item + ", needs: [tone]}\n- {id: other, text: t, check: written}",
            "L2/solution.py": uses_tone,
        },
        "always is met whichever part": {
            "L2/rubric.yaml": item + "}\n- {id: always, text: t, check: always}",
            "L2/checks.py": "def written(work): work.text('2.txt')\ndef always(work): pass",
        },
        "the reference of why stands in the task or an input": {
            "L2/rubric.yaml": f"{item}}}\n- {{id: why, text: t, reference: {answer}}}",
            "L2/inputs/hint.txt": answer.upper(),
        },
        "unknown key": {"L2/rubric.yaml": item + ", weight: 1}"},
    }
    for number, files in enumerate(flaws.values()):
        folder = project.add_ladder(f"flawed/f{number}", levels=2, spec=lesson, files=files)
        if "L2/solution.py" in files:
            tone = Variant(load_ladder(folder), seed=0, repeat=1).lessons(2)["tone"].value
            (folder / "L2/solution.py").write_text(uses_tone.replace("'T'", repr(tone)))
    checked = project.cle("check", "flawed", "--seeds=1")

    reports = checked.stdout.split("FAILED ")[1:]
    assert (checked.returncode, len(reports)) == (1, len(flaws)), checked.stdout + checked.stderr
    assert [words for words, report in zip(flaws, reports, strict=True) if words not in report] == []
