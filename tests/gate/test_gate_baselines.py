"""Baseline files, and `cle compare` as a gate between two of them."""

import json

import pytest
from gate_support import climbing, ladder, remembering, write_scores

from pytest_cle.analysis.gate import Rules, judge, load_run

PERFECT = [remembering(4)] * 12


@pytest.fixture
def gate(cle, tmp_path):
    def run(before, after, *options, **exam):
        write_scores(tmp_path / "old.json", before)
        write_scores(tmp_path / "new.json", after, **exam)
        return cle("compare", "old.json", "new.json", *options)

    return run


@pytest.mark.parametrize(
    "before, after, status, words",
    [
        (PERFECT, PERFECT, 0, "no regression: recall 100% -> 100%"),
        (PERFECT, [remembering(3)] * 12, 1, "forgot `lesson3` (taught at ladder011 L1, needed at L2)\n"),
        ([remembering(3)] * 12, PERFECT, 0, "cle baseline new.json --out old.json"),
        (PERFECT, [remembering(0)] * 2 + PERFECT[2:], 2, "inconclusive"),
        (PERFECT, [ladder(["passed", "unknown"], ["unknown"] * 4), *PERFECT[1:]], 2, "cannot pass the gate"),
        ([ladder(["passed", "unknown"], ["unknown"] * 4), *PERFECT[1:]], PERFECT, 2, "old.json is incomplete"),
        ([climbing(5)] * 12, [climbing(5)] * 12, 0, "no regression: completion 100% -> 100%"),
        ([climbing(5)] * 12, [climbing(2)] * 12, 1, "ladder000 L3; also L4, L5"),
    ],
)
def test_two_runs_exit_by_the_verdict(gate, before, after, status, words):
    found, output = gate(before, after)
    assert found == status and words in output, output


@pytest.mark.parametrize(
    "setting",
    [{"seed": 1}, {"mode": "gated"}, {"attempts": 2}, {"reset": "ladder"}, {"conversation": "level"}, {"streams": 1}],
)
def test_another_exam_gives_no_verdict(gate, setting):
    status, output = gate(PERFECT, PERFECT, **setting)
    assert status == 2 and "--cle-{} is {}, but".format(*setting.popitem()) in output


def test_the_reviewer_must_match_if_both_runs_had_judged_items(cle, tmp_path):
    old, new = (write_scores(tmp_path / name, PERFECT, reviewer=f"openai:{name}") for name in "ab")
    assert "--cle-reviewer is openai:b, but openai:a" in cle("compare", old, new)[1]
    assert cle("compare", old, write_scores(new, PERFECT))[0] == 0


def test_what_may_differ_is_named(gate):
    status, output = gate(PERFECT, [remembering(4, repeats=3)] * 12, harness="yours", model="m", shuffle=True)
    assert status == 0
    assert "harness mine -> yours; model unset -> m; repeats 1 -> 3; shuffle off -> on" in output


def test_ladders_that_share_a_state_in_either_run_are_one_unit(tmp_path):
    old = write_scores(tmp_path / "old", [remembering(4, group=f"g{k // 2}") for k in range(14)])
    new = write_scores(tmp_path / "new", [remembering(3, group=f"g{max(k, 2)}") for k in range(14)])
    verdict = judge(load_run(old), load_run(new), Rules())
    assert (verdict.units, verdict.effect.p_worse) == (6, 1 / 64)
    assert verdict.differences == ["which ladders share a state"]


def test_a_single_stream_is_one_unit_however_many_ladders_fail(gate):
    status, output = gate([remembering(4, group="one")] * 12, [remembering(0, group="one")] * 12)
    assert status == 2 and "has 1 (1 stream). Use --cle-repeats 5" in output


def test_the_further_repeats_of_one_side_count(tmp_path):
    later_lapse = ladder([["passed"] * 3] * 2, [["recalled", "recalled", "forgotten"]] * 4)
    old, new = write_scores(tmp_path / "old", PERFECT), write_scores(tmp_path / "new", [later_lapse] * 12)
    verdict = judge(load_run(old), load_run(new), Rules())
    assert (verdict.units, verdict.effect.run) == (12, pytest.approx(2 / 3))
    # In each unit, three of the four counts would be as good a baseline as the real one.
    assert verdict.effect.p_worse == pytest.approx((3 / 4) ** 12)
    assert verdict.lost_lessons[0].message.endswith("recalled 2 of 3, was 1 of 1")


def test_a_lesson_that_one_run_was_briefed_on_is_left_out_by_name(gate):
    status, output = gate(PERFECT, [remembering(3, of=3), *PERFECT[1:]])
    assert status == 0 and "recall 100% -> 100%, on a part of the baseline only" in output
    assert "not compared: `lesson3` at ladder000 L2 (briefed in this run)" in output


def test_a_lesson_that_a_shuffle_briefs_in_both_runs_counts_in_its_other_repeats(tmp_path):
    def shuffled(status):
        return [ladder([["passed"] * 2] * 2, [["recalled", "recalled"], [None, status]])] * 6

    old, new = write_scores(tmp_path / "old", shuffled("recalled")), write_scores(tmp_path / "new", shuffled("stale"))
    verdict = judge(load_run(old), load_run(new), Rules())
    assert (verdict.verdict, verdict.effect.run, verdict.left_out) == ("regression", pytest.approx(2 / 3), [])


@pytest.mark.parametrize(
    "before, after, status, words",
    [(1.0, 1.2, 0, "within"), (1.0, 1.21, 1, "OVER"), (1.0, None, 2, "cost unknown"), (None, 1.0, 2, "does not know")],
)
def test_a_cost_limit_never_takes_unknown_for_zero(gate, before, after, status, words):
    sides = [[remembering(4, cost=cost)] * 12 for cost in (before, after)]
    found, output = gate(*sides, "--max-cost-increase=0.2")
    assert found == status and words in output


def test_climbing_higher_is_not_spending_more(gate):
    status, output = gate([climbing(1, cost=2.0)] * 12, [climbing(5, cost=5.0)] * 12, "--max-cost-increase=0")
    assert status == 0 and "cost for each level: $1.00 -> $1.00" in output


@pytest.mark.parametrize(
    "ladders, exam, cause",
    [
        ([remembering(1, of=5)] * 12, {}, "no better than guessing"),
        # Above one in five, but a guesser does as well in a fifth of its runs.
        ([remembering(1)] * 12, {}, "recall of 25.0% over 48 lessons is no better than guessing"),
        ([climbing(0)] * 12, {}, "cleared no level"),
        ([climbing(5)] * 12, {"mode": "direct"}, "tests no memory"),
    ],
)
def test_a_run_that_nothing_could_be_worse_than_is_no_baseline(cle, tmp_path, ladders, exam, cause):
    status, output = cle("baseline", write_scores(tmp_path / "run.json", ladders, **exam))
    assert status == 2 and cause in output and not (tmp_path / "baseline.json").exists()


def test_one_changed_result_changes_one_line_and_dropped_ladders_are_named(cle, tmp_path):
    def lines(ladders):
        status, output = cle("baseline", write_scores(tmp_path / "run.json", ladders))
        assert status == 0
        return (tmp_path / "baseline.json").read_text().splitlines(), output

    (before, _), (after, _) = lines([remembering(2)] * 12), lines([remembering(3)] + [remembering(2)] * 11)
    assert [new for old, new in zip(before, after, strict=True) if old != new] == [
        '        {"level": 2, "lesson": "lesson2", "kind": "strategy", "taught_in": "ladder000", "taught_at": 1,'
        ' "distance": 1, "results": ["recalled"]},'
    ]
    assert "also gated ladder011" in lines(PERFECT[1:])[1]


def test_a_baseline_reads_the_same_after_windows_saved_it(recorded, tmp_path):
    original = recorded.path / "baseline.json"
    (tmp_path / "saved.json").write_bytes(b"\xef\xbb\xbf" + original.read_bytes().replace(b"\n", b"\r\n"))
    assert load_run(tmp_path / "saved.json").scores == load_run(recorded.path / "run-1").scores
    assert str(recorded.path) not in original.read_text()


@pytest.mark.parametrize(
    "damage, cause",
    [
        (lambda text: text[:400], "damaged"),
        (lambda text: "", "damaged"),
        (lambda text: "[]", "damaged"),
        (lambda text: text.replace('  "exam"', '<<<<<<< HEAD\n  "exam"'), "line 12"),
        (lambda text: text.replace('"format": 1', '"format": 2'), "format 2 is newer"),
        (lambda text: text.replace('"recalled"', '"recaled"', 1), "ladders.alpha.recall.0.results.0"),
        (lambda text: text.replace('"repeats": 1', '"repeats": 2'), "one result for each repeat"),
        (lambda text: text.replace('"level": 1', '"level": 2', 1), "repeated or out of order"),
        (lambda text: text.replace('"lesson": "desk"', '"lesson": "code"', 1), "two results"),
        (lambda text: text.replace('"recalled"', '"unknown"', 1), "unknown"),
        (lambda text: json.dumps(json.loads(text) | {"ladders": {}}), "ladders"),
    ],
)
def test_a_damaged_baseline_is_an_error_that_names_it(cle, recorded, tmp_path, damage, cause):
    (tmp_path / "bad.json").write_text(damage((recorded.path / "baseline.json").read_text()))
    status, output = cle("compare", "bad.json", recorded.path / "run-1")
    assert status == 2 and output.startswith("cle: bad.json: ") and cause in output, output
