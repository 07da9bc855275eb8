"""The generated cases, the figures of agreement, and `cle agreement --reviewer`."""

import json
import random
import re
from collections import Counter

import pytest

from pytest_cle.analysis.agreement import measures, office_work, technical_work
from pytest_cle.analysis.agreement.cases import FLAWS, HARMLESS, generate
from pytest_cle.analysis.agreement.measures import Observation, measure
from support.project import require_bubblewrap
from support.reviewing import key_of, reviewed_by, rubric_of, submit, verdict
from support.scripted_model import Refuse, ScriptedModel, Use


def observed(cells):
    pairs = [pair for pair, number in cells.items() for _ in range(number)]
    return [Observation(str(at), str(at), "", label, [found]) for at, (label, found) in enumerate(pairs)]


def test_the_cases_differ_and_any_beginning_has_every_kind():
    cases = generate()
    assert len({case.id for case in cases}) == len({(case.item.text, str(case.files)) for case in cases}) == 240
    assert Counter(case.met for case in cases) == {True: 96, False: 144}
    assert {case.kind for case in cases[:11]} == {*HARMLESS, *FLAWS}
    assert cases == generate() != generate(seed=1)


def test_no_seed_makes_a_flaw_equal_to_the_right_answer():
    for seed in range(300):
        for build in [*office_work.SCENARIOS, *technical_work.SCENARIOS]:
            for fact in build(random.Random(seed)).facts:
                assert len({fact.right, fact.reworded, fact.wrong}) == 3, fact


def test_the_figures_are_those_worked_out_by_hand():
    measured = measure("", "", observed({(True, True): 20, (True, False): 5, (False, True): 10, (False, False): 15}))
    figures, baseline = measured.figures, measured.always_pass
    assert (figures.agreement.value, figures.false_passes.value, figures.false_failures.value) == (0.7, 0.4, 0.2)
    assert figures.kappa.value == pytest.approx(0.4) and 0 < figures.kappa.low < 0.4 < figures.kappa.high < 0.7
    assert (figures.agreement.low, figures.agreement.high) == pytest.approx((0.562, 0.809), abs=0.003)
    assert (baseline.agreement.value, baseline.false_passes.value, baseline.kappa.value) == (0.5, 1, 0)


def test_a_small_sample_without_an_error_claims_no_certainty():
    figures = measure("", "", observed({(True, True): 5, (False, False): 5})).figures
    assert figures.agreement.low < 0.75 and figures.kappa.value == 1 and figures.kappa.low < 0.5


def test_intervals_hold_the_truth_when_errors_come_in_clusters(monkeypatch):
    monkeypatch.setattr(measures, "RESAMPLES", 1)
    draw, covered = random.Random(0), 0
    for _ in range(300):
        rates = [draw.betavariate(1, 9) for _ in range(12)]
        items = [
            Observation("", str(at), "", True, [draw.random() > rate])
            for at, rate in enumerate(rates)
            for _ in range(20)
        ]
        agreement = measure("", "", items).figures.agreement
        covered += agreement.low <= 0.9 <= agreement.high
    assert covered >= 0.92 * 300


def looks_for_the_reference(request):
    """Passes a file that has the reference word for word: it fails rewordings, and is taken in by hedges."""
    (item,) = rubric_of(request)
    file, pattern = item["text"].split()[0], re.escape(item["reference"])
    if not request.results:
        return Use("search", {"pattern": pattern, "folder": file})
    if "Nothing matches." in request.results[0]:
        return submit(verdict(item["id"], False, "absent", file, pattern))
    return submit(verdict(item["id"], True, "file", file, item["reference"]))


def measure_model(project, script, *options):
    require_bubblewrap()
    with ScriptedModel(script) as model:
        return project.cle("agreement", *reviewed_by(model, prefix="--"), *options, env=key_of(model)), model


def test_one_command_measures_a_reviewer_and_shows_the_cost(project):
    done, model = measure_model(project, looks_for_the_reference, "--cases=11", "--out=measured")
    assert done.returncode == 0, done.stderr
    measured = json.loads((project.path / "measured/agreement.json").read_text())
    assert sorted(name.rpartition(".")[2] for name in measured["wrong"]) == ["hedged", "reworded"]
    assert measured["format"] == 1 and measured["figures"]["repeatability"]["value"] == 1
    assert re.search(r"agreement +81\.8% +[\d.]+% to [\d.]+% +11 +45\.5%", done.stdout), done.stdout
    assert f"44 model calls, {model.tokens:,} tokens; cost $0.0" in done.stdout and "in all" in done.stderr
    assert not [request for request in model.requests if re.search("hedged|reworded|asks-to", request.text)]


@pytest.mark.parametrize(
    ("script", "option", "cause"),
    [
        (lambda request: Refuse(401), "--seed=1", "reviews running failed"),
        (looks_for_the_reference, "--max-cost=0.00001", "--max-cost"),
    ],
)
def test_a_measurement_that_cannot_go_on_stops_early_and_is_incomplete(project, script, option, cause):
    done, model = measure_model(project, script, option)
    assert done.returncode == 2 and re.search(f"stopped early: .*{cause}", done.stderr), done.stderr
    assert "INCOMPLETE: 240 of 240 items" in done.stdout and len(model.requests) < 30
