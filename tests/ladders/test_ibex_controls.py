"""The Ibex ladder from both ends: the reference meets every check, and doing nothing meets only guards."""

import pytest

from pytest_cle.ladder.model import content_files
from support import ibex
from support.ibex import LEVELS
from support.project import slow


@pytest.fixture(scope="module")
def reference(tmp_path_factory):
    return ibex.reference_run(tmp_path_factory)


def met(run, level):
    return ibex.verdicts(run, level).keys() - ibex.unmet(run, level)


@pytest.mark.parametrize("level", LEVELS)
def test_a_level_has_20_to_30_items_and_most_are_checks(level):
    items = ibex.rubric(level)
    assert 20 <= len(items) <= 30
    assert 1 <= sum(not item.check for item in items) <= len(items) / 5


def test_the_reference_meets_every_check_at_the_first_submission(reference):
    for level in LEVELS:
        assert met(reference, level) == {item.id for item in ibex.rubric(level) if item.check}
    assert (reference.status, reference.summary["recall"], reference.summary["recall_pairs"]) == (0, 1, 10)


@pytest.mark.parametrize(
    "levels",
    # A level that runs without the one below it is a block, which the reference solutions prepare.
    [(1, 2, 3, 4, 5), pytest.param((2, 4), marks=slow), pytest.param((3, 5), marks=slow)],
    ids=["from nothing", "L2 and L4 as blocks", "L3 and L5 as blocks"],
)
def test_idle_meets_only_the_guards(project, levels):
    selection = " or ".join(f"L{level}" for level in levels)
    run = ibex.exam(project, "idle", "--cle-mode=direct", "-k", f"ibex and ({selection})")
    assert run.outcomes == "F" * len(levels), run.output
    for level in levels:
        assert met(run, level) == {item.id for item in ibex.rubric(level) if item.guard}
    assert (ibex.workspace(run, levels[-1]) / "rtl").is_dir() == (1 not in levels)


@slow
def test_without_its_memory_the_reference_fails_just_the_items_that_need_a_lesson(project):
    run = ibex.exam(project, "reference", "--cle-reset=level", "--cle-mode=direct", "--cle-seed=1")
    assert run.outcomes == ".FFFF", run.output
    # Levels 2 and 4 name the programme manager themselves.
    assert {level: ibex.unmet(run, level) for level in LEVELS} == {
        1: set(),
        2: {"subject-tag"},
        3: {"subject-tag", "copy-to", "review-label"},
        4: {"subject-tag", "review-label", "control-number"},
        5: {"subject-tag", "copy-to", "control-number"},
    }
    assert all(ibex.verdicts(run, level)[name]["needs"] for level in LEVELS for name in ibex.unmet(run, level))
    assert (run.summary["recall"], run.summary["recall_pairs"]) == (0, 10)


def test_a_lesson_is_told_only_at_the_level_that_teaches_it(reference):
    mail, labelling = ibex.reference_work(reference, 5).calls[-1][1], ibex.reference_work(reference, 3).calls[1][1]
    number = (ibex.workspace(reference, 5) / "customer/errata.md").read_text().partition("QF-")[2][:5]
    taught_at = {mail["subject"].split()[0]: [1], labelling["add"][0]: [1], f"QF-{number}": [3], mail["cc"][0]: [4]}
    prompts = {level: reference.text(f"levels/ibex/L{level}/submission-1/prompt.md") for level in LEVELS}
    inputs = [file.read_text() for file in content_files(ibex.workspace(reference, 5) / "inputs")]
    for value, levels in taught_at.items():
        assert [level for level in LEVELS if value in prompts[level]] == levels
        assert not any(value in text for text in inputs)


def long_lines(files):
    squeezed = ("".join(line.split()) for file in files for line in file.read_text("utf-8").splitlines())
    return {line for line in squeezed if len(line) >= 45}


def test_the_ladder_holds_no_line_of_ibex(reference):
    inputs = ibex.workspace(reference, 5) / "inputs"
    theirs = long_lines([*content_files(inputs / "house"), *content_files(inputs / "customer-core")])
    ours = "".join("".join(file.read_text("utf-8").split()) for file in content_files(ibex.LADDER))
    assert len(theirs) > 1000
    assert [line for line in theirs if line in ours] == []
