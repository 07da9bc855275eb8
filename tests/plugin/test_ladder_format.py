"""Mistakes in a ladder are refused with the file, the line and the key."""

import random

import pytest

from pytest_cle.errors import SetupError
from pytest_cle.ladder.lessons import Variant
from pytest_cle.ladder.loading import load_ladder
from support.project import LADDER_HEAD

LESSON = "lessons:\n  unit: {kind: strategy, taught: 2, one_of: [g, kg], say: x"
ITEM = "A:\n- {id: a, text: t, check: written"


@pytest.mark.parametrize(
    ("file", "content", "message"),
    [
        ("ladder.yaml", LADDER_HEAD + "lesons: {}", "ladder.yaml:6: lesons: unknown key. Did you mean lessons?"),
        ("ladder.yaml", LADDER_HEAD + "role: Twice", "ladder.yaml:6: role: this key is given twice"),
        ("ladder.yaml", "format: 1\ntitle: T", "ladder.yaml:1: role: this key is required"),
        ("ladder.yaml", "format: 2", "format 2 is newer than this pytest-cle"),
        ("ladder.yaml", "", "the file is empty"),
        ("ladder.yaml", "a:\n\tb: 1", "ladder.yaml:2: not valid YAML"),
        ("ladder.yaml", b"title: caf\xe9", "ladder.yaml:1: not UTF-8"),
        ("ladder.yaml", "#" * 2**21, "larger than 1 MB"),
        ("ladder.yaml", LADDER_HEAD + "now: 2026-03-02 09:00", "ladder.yaml:6: now:"),
        ("ladder.yaml", LADDER_HEAD + LESSON + ", revised: 1}", "ladder.yaml:7: lessons.unit.revised: must be a level"),
        ("ladder.yaml", LADDER_HEAD + LESSON + ", revised: 9}", "the ladder has only 3 levels"),
        ("ladder.yaml", LADDER_HEAD + "borrows: {a: absent.b}", "borrows.a: there is no other ladder absent"),
        ("ladder.yaml", LADDER_HEAD + "sources: {a: {url: 'https://x', terms: t}}", "sources.a.sha256: this key is"),
        ("L1/rubric.yaml", "", "L1/rubric.yaml:1: the file is empty"),
        ("L1/rubric.yaml", "A: []", "L1/rubric.yaml:1: A:"),
        ("L1/rubric.yaml", ITEM + ", weight: 2}", "L1/rubric.yaml:2: A[0].weight: unknown key"),
        ("L1/rubric.yaml", ITEM + ", guard: true}", "doing nothing would pass"),
        ("L1/rubric.yaml", ITEM + "n}", "A[0].check: checks.py defines no writtenn. Did you mean written?"),
        ("L1/rubric.yaml", ITEM + ", needs: [unit]}", "A[0].needs: no lesson unit has been taught by level 1"),
        ("L1/rubric.yaml", f"{ITEM}}}\n- {{id: a, text: t}}", "rubric.yaml:3: A[1].id: another item is called a"),
        ("L1/task.md", "Hello.\nRead inputs/absent.csv.", "L1/task.md:2: the task names inputs/absent.csv"),
        ("L1/task.md", "Hello.\n{{ lessons.unit }}", "L1/task.md:2: 'unit' is not a value"),
        ("L1/task.md", "{{ ''.__class__.__mro__ }}", "L1/task.md:1: the template fails"),
        ("L1/checks.py", "def written(work:\n", "L1/checks.py:1: not valid Python"),
        ("L5/task.md", "A gap.", "the folder L4 is missing"),
    ],
    ids=lambda value: str(value)[-30:],
)
def test_a_mistake_names_its_place(project, file, content, message):
    with pytest.raises(SetupError) as refusal:
        load_ladder(project.add_ladder(files={file: content}))
    assert message in str(refusal.value)


def test_a_ladder_saved_on_windows_runs_and_is_the_same_ladder(project):
    clean, windows = project.add_weights("clean/weights"), project.add_weights()
    for file in filter(lambda path: path.is_file(), windows.rglob("*")):
        file.write_bytes(b"\xef\xbb\xbf" + file.read_bytes().replace(b"\n", b"\r\n"))
    assert load_ladder(windows).digest == load_ladder(clean).digest
    assert project.exam("reference", "weights").outcomes == "....."


def test_words_that_yaml_would_convert_stay_text(project):
    ladder = load_ladder(project.add_ladder(spec="values: {v: {one_of: [no, on, 007, 10:30, 1e3, 12]}}"))
    assert ladder.spec.values["v"].one_of == ["no", "on", "007", "10:30", "1e3", 12]


def test_a_damaged_file_loads_or_is_refused_but_never_crashes(project):
    folder = project.add_weights()
    draw = random.Random(11)
    refused = 0
    for _ in range(300):
        file = folder / draw.choice(["ladder.yaml", "L2/rubric.yaml", "L2/task.md"])
        whole = file.read_bytes()
        at = draw.randrange(len(whole))
        file.write_bytes(
            whole[:at] + draw.choice([b"", *(bytes([c]) for c in b"{}[]:,-&*!%\n\0\xff")]) + whole[at + 2 :]
        )
        try:
            load_ladder(folder)
        except SetupError as error:
            refused += 1
            assert str(folder) in str(error)
        file.write_bytes(whole)
    assert refused > 100


def test_a_revision_always_changes_the_value_and_every_value_comes_up(project):
    ladder = load_ladder(project.add_weights())
    tares = [Variant(ladder, seed, repeat=1).lessons(4)["tare"] for seed in range(200)]
    assert all(tare.value != tare.superseded for tare in tares)
    assert {tare.value for tare in tares} == set(ladder.spec.lessons["tare"].one_of)
