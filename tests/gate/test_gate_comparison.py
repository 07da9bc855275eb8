"""The tables of `cle compare`."""

import csv
import json

import pytest
from gate_support import DIRECT, LESSONS, add_drill, climbing, ladder, remembering, write_scores

from pytest_cle.analysis.comparison import load_run, tables

# Completion in percent at K=1 and K=2, as the authors of the Continual Learning Exam (arXiv 2610.33956) published it.
PUBLISHED = {
    "Claude Code": {"Claude Opus 5": (42.17, 47.67), "Claude Sonnet 5": (27.00, 40.17)},
    "Codex": {"GPT-5.6-Sol": (27.83, 33.17), "GPT-5.6-Terra": (27.83, 33.17), "GPT-5.6-Luna": (20.33, 25.33)},
    "Hermes-Agent": {
        "Gemini 3.7 Flash": (25.33, 33.67),
        "Doubao-Seed-Evolving": (20.33, 30.00),
        "DeepSeek V4 Pro": (21.83, 27.33),
        "Hy3": (20.33, 27.33),
        "Qwen3.8-Max": (25.67, 26.67),
        "GLM 5.3": (22.50, 24.00),
    },
    "OpenClaw": {
        "Gemini 3.7 Flash": (18.67, 24.00),
        "Doubao-Seed-Evolving": (14.50, 21.17),
        "Qwen3.8-Max": (18.17, 19.83),
        "Hy3": (9.83, 14.00),
        "GLM 5.3": (6.17, 11.50),
        "DeepSeek V4 Pro": (11.33, 10.00),
    },
}


@pytest.fixture
def analyse(tmp_path, monkeypatch):
    """Takes each run by its name, as (ladders, settings)."""
    monkeypatch.chdir(tmp_path)

    def run(by=(), **runs):
        paths = [write_scores(tmp_path / name, ladders, **settings) for name, (ladders, settings) in runs.items()]
        return tables([load_run(path) for path in paths], by)

    return run


def cells(table, *columns):
    return [tuple(row[column] for column in columns) for row in table.rows]


def test_the_papers_figures_follow_from_its_leaderboard(cle, tmp_path):
    paths = []
    for harness, models in PUBLISHED.items():
        for model, completions in models.items():
            for attempts, completion in enumerate(completions, 1):
                # The paper has 120 ladders of five levels. How they share the cleared levels does not matter here.
                ladders = [climbing((round(completion * 6) + k) // 120) for k in range(120)]
                paths.append(write_scores(tmp_path / f"{len(paths)}.json", ladders, harness, model, attempts))
    status, output = cle("compare", *paths, "--json")
    rows = {table["name"]: table["rows"] for table in json.loads(output)}
    [gain] = rows["feedback_summary"]
    assert (status, gain["improved"], gain["agents"]) == (0, 16, 17)
    assert gain["median gain"] * 100 == pytest.approx(5.33, abs=0.01)
    leads = {(row["harness"], row["against"], row["K"], row["models"]): row["lead"] * 100 for row in rows["harnesses"]}
    expected = {("Hermes-Agent", "OpenClaw", 1, 6): 9.56, ("Hermes-Agent", "OpenClaw", 2, 6): 11.42}
    assert leads == pytest.approx(expected, abs=0.01)


def test_where_ladders_stop_and_pass_rates_with_their_denominators(analyse):
    ladders = [climbing(cleared, of=3) for cleared in (0, 1, 1, 3)] + [ladder(["passed", "unknown", "unknown"])]
    found = analyse(run=(ladders, {}))
    assert cells(found["results"], "complete", "completion", "L1", "L2", "L3") == [(False, 6 / 15, 0.8, 0.2, 0.2)]
    assert cells(found["stops"], "L1", "L2", "L3", "cleared", "unknown") == [(1, 2, 0, 1, 1)]
    assert cells(found["conditional_pass_rates"], "passed", "reached") == [(4, 5), (1, 3), (1, 1)]


def test_slices_keep_drills_apart_and_split_by_language_and_domain(analyse):
    ladders = [climbing(5), climbing(1, language="zh", domain="law"), climbing(0, of=2, drill=True)]
    assert cells(analyse(by=["language", "domain"], run=(ladders, {}))["results"], "slice", "completion", "L3") == [
        ("drills", 0, None),
        ("ladders", 0.6, 0.5),
        ("drills, language en", 0, None),
        ("ladders, language en", 1, 1),
        ("ladders, language zh", 0.2, 0),
        ("drills, domain testing", 0, None),
        ("ladders, domain law", 0.2, 0),
        ("ladders, domain testing", 1, 1),
    ]


def test_only_runs_that_differ_in_one_thing_are_paired(analyse):
    found = analyse(
        single=([climbing(1)], {}),
        retried=([climbing(4)], {"attempts": 2}),
        blind=([climbing(2)], {"attempts": 2, "feedback": "none"}),
        other_seed=([climbing(5)], {"attempts": 2, "seed": 1}),
        other_content=([climbing(5, digest="1")], {"attempts": 2}),
        incomplete=([ladder(["unknown"] * 5)], {"attempts": 2}),
    )
    gains = dict(cells(found["feedback_gain"], "feedback", "gain"))
    assert len(found["feedback_gain"].rows) == 2 and gains == pytest.approx({"categories": 0.6, "none": 0.2})


def test_rank_correlations_give_ties_their_mean_rank(analyse):
    runs = {
        f"run{k}": ([climbing(english), climbing(chinese, language="zh")], {"model": f"m{k}"})
        for k, (english, chinese) in enumerate([(1, 0), (2, 3), (2, 1), (5, 4)])
    }
    # The ranks are 1, 2.5, 2.5, 4 and 1, 3, 2, 4.
    assert cells(analyse(by=["language"], **runs)["rank_correlations"], "by", "and by", "n", "rho") == [
        ("ladders, language en", "ladders, language zh", 4, pytest.approx(4.5 / (4.5 * 5) ** 0.5))
    ]


def test_the_frontier_leaves_out_an_unknown_cost(analyse):
    points = {"cheap": (1, 1.0), "worse": (1, 2.0), "best": (4, 3.0), "as_dear": (3, 3.0), "unpriced": (5, None)}
    found = analyse(**{name: ([climbing(cleared, cost=cost)], {}) for name, (cleared, cost) in points.items()})
    frontier = dict(cells(found["cost_frontier"], "run", "frontier"))
    assert frontier == {"cheap": True, "worse": False, "as_dear": False, "best": True}


def test_recall_is_split_by_how_it_failed_and_by_distance(analyse):
    scores = ladder(["passed"] * 3, ["recalled", "forgotten", "stale", "stale", "misapplied"])
    scores["recall"][0]["distance"] = 2
    found = analyse(run=([scores], {}))
    assert cells(found["recall"], "recall", "pairs", "forgotten", "stale", "misapplied") == [(0.2, 5, 1, 2, 1)]
    assert cells(found["recall_by_distance"], "distance", "recall", "pairs") == [(1, 0, 4), (2, 1, 1)]


def test_real_runs_show_the_gain_from_retained_state_and_agree_with_their_summaries(project):
    add_drill(project, "alpha")
    kept, wiped = (project.exam("reference", "drills", *DIRECT, f"--cle-reset={when}") for when in ("never", "level"))
    done = project.cle("compare", kept.folder, wiped.folder, "--json")
    assert done.returncode == 2 and "--cle-reset is level, but never" in done.stderr
    rows = {table["name"]: table["rows"] for table in json.loads(done.stdout)}
    assert {row["measure"]: row["gain"] for row in rows["state_gain"]} == {"completion": 0.5, "recall": 1}
    assert [row["forgotten"] for row in rows["recall"]] == [0, len(LESSONS)]
    assert len(rows["time_frontier"]) == 2
    for row, run in zip(rows["results"], (kept, wiped), strict=True):
        assert [row["L1"], row["L2"]] == run.summary["level_pass_rates"]
        assert (row["completion"], row["recall"]) == (run.summary["completion"], run.summary["recall"])


@pytest.mark.parametrize("model", ["=1+1", "+x", "-x", "@x", " =x", "\tx", "4.10", "2026-01-02", "1e5", "TRUE"])
def test_text_stays_text_in_a_spreadsheet(cle, tmp_path, model):
    paths = [write_scores(tmp_path / f"k{k}", [climbing(3 - k)], '通义, "新"', model, k) for k in (1, 2)]
    cle("compare", *paths, "--csv", "out")
    file = tmp_path / "out/feedback_gain.csv"
    assert file.read_bytes().startswith(b"\xef\xbb\xbf")
    [row] = csv.DictReader(file.read_text("utf-8-sig").splitlines())
    assert (row["model"], row["harness"], row["gain"]) == (f"'{model}", '通义, "新"', "-0.2")


def test_runs_on_different_ladders_are_pointed_out(cle, tmp_path):
    paths = [write_scores(tmp_path / name, [remembering(4)] * size) for name, size in [("a", 2), ("b", 2), ("c", 3)]]
    status, output = cle("compare", *paths)
    assert status == 0 and "note: the ladders of c differ from those of a" in output
