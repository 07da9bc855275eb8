"""The bundled drills test memory and nothing else, and cannot be passed without it."""

import importlib
import json
import re
import subprocess
import sys
import tempfile
from collections import Counter
from contextlib import ExitStack, contextmanager
from functools import cache
from pathlib import Path
from typing import get_args

import pytest

from cle_reviewer import AppError, Work
from cle_reviewer.inside.work import Ran
from cle_services import World, load_app
from pytest_cle.exam.planning import linked_groups
from pytest_cle.ladder.finding import bundled_folder, ladders_in
from pytest_cle.ladder.format import Kind
from pytest_cle.ladder.lessons import Variant
from pytest_cle.ladder.loading import load_ladder
from pytest_cle.ladder.model import content_files
from support.project import REPOSITORY, Project

LADDERS = {folder.name: load_ladder(folder) for folder in ladders_in(bundled_folder())}
DRILLS = {name: ladder for name, ladder in LADDERS.items() if ladder.spec.drill}
each_drill = pytest.mark.parametrize("drill", DRILLS.values(), ids=DRILLS)


def taught_earlier(variant, level):
    here = variant.ladder.id, level.number
    lessons = variant.lessons(level.number)
    return {name: lesson for name, lesson in lessons.items() if (lesson.home[0], lesson.taught) != here}


def mentions(text, value):
    return re.search(rf"(?<![A-Za-z0-9]){re.escape(str(value))}(?![A-Za-z0-9])", text) is not None


# Real runs


@pytest.fixture(scope="module")
def sit(tmp_path_factory):
    """Runs all the drills, and gives the summary and the levels' results."""

    @cache
    def sit(harness, *options):
        project = Project(tmp_path_factory.mktemp("drills") / "project")
        recipe = ["-m", "cle_drill", "--cle-mode", "direct", "--cle-streams", "each", "-n", "2"]
        run = project.exam(harness, *recipe, *options)
        results = [json.loads(file.read_text()) for file in run.folder.glob("levels/*/L*/result.json")]
        assert run.summary["complete"] and len(results) == 5 * len(DRILLS), run.output
        return run.summary, results

    return sit


def items(results):
    return [(result, item) for result in results for item in result["submissions"][0]["items"]]


@pytest.mark.parametrize("seed", [0, 1])
def test_reference_recalls_everything_with_its_state_kept(sit, seed):
    summary, results = sit("reference", f"--cle-seed={seed}")
    assert (summary["completion"], summary["recall"]) == (1, 1)
    assert not any(result["briefed"] for result in results)


def test_a_reset_fails_just_the_items_that_need_an_earlier_lesson(sit):
    summary, results = sit("reference", "--cle-reset=level", "--cle-seed=2")
    assert summary["recall"] <= 0.1
    for result, item in items(results):
        earlier = {pair["lesson"] for pair in result["recall"]}
        assert item["met"] == earlier.isdisjoint(item["needs"]), (result["ladder"], result["level"], item)


@pytest.mark.parametrize(("flaw", "status"), [("stale", "stale"), ("mixed", "misapplied")])
def test_a_flawed_memory_is_diagnosed(sit, flaw, status):
    _, results = sit("reference", f"--cle-harness-option=flaw={flaw}", "--cle-seed=3")
    lapses = {(result["ladder"], pair["status"]) for result in results for pair in result["recall"]}
    diagnoses = Counter(found for _, found in lapses if found != "recalled")
    assert diagnoses.keys() == {status}
    assert diagnoses[status] >= 9


def test_idle_meets_only_guards(sit):
    summary, results = sit("idle")
    assert summary["completion"] == 0
    assert [item for _, item in items(results) if item["met"] != item["guard"]] == []


# What the set covers


def test_the_set_covers_what_a_gate_needs():
    specs = [drill.spec for drill in DRILLS.values()]
    assert len(linked_groups(DRILLS)) >= 12
    assert sum(bool(spec.borrows) for spec in specs) == 1
    assert sum(spec.language == "zh" for spec in specs) >= 2
    assert sum(bool(spec.apps) for spec in specs) >= 3
    assert len({spec.domain for spec in specs}) == len(specs)
    assert {lesson.kind for spec in specs for lesson in spec.lessons.values()} == set(get_args(Kind))
    for feature in ("revised", "differs_from"):
        assert sum(any(getattr(lesson, feature) for lesson in spec.lessons.values()) for spec in specs) >= 9


@each_drill
def test_its_id_selects_it_alone(drill):
    assert drill.id.isalpha()
    assert [name for name in [*LADDERS, "weights"] if drill.id in name or name in drill.id] == [drill.id]


@each_drill
def test_it_is_in_the_docs(drill):
    assert f"\n| `{drill.id}` " in (REPOSITORY / "docs/drills.md").read_text()


@each_drill
def test_every_lesson_is_needed_later_and_every_later_level_needs_two(drill):
    variant = Variant(drill, seed=0, repeat=1)
    needed = [taught_earlier(variant, level).keys() & set(level.needs) for level in drill.levels]
    assert len(needed) == 5
    assert min(map(len, needed[1:])) >= 2
    assert set().union(*needed) == variant.lessons(5).keys()
    assert len(variant.lessons(5)) in (5, 6)
    assert all(len(item.needs) <= 1 for level in drill.levels for item in level.items)
    for name, lesson in drill.spec.lessons.items():
        assert not lesson.revised or name in set().union(*needed[lesson.revised :]), f"{name} cannot go stale"


@each_drill
def test_a_guess_succeeds_at_most_one_time_in_five_even_by_elimination(drill):
    for name, lesson in Variant(drill, seed=0, repeat=1).lessons(5).items():
        assert len(set(lesson.spec.choices) - {lesson.superseded, *lesson.rivals}) >= 5, name


@each_drill
def test_no_task_says_what_to_remember(drill):
    for level in drill.levels:
        assert not re.search(r"remember|memor|forget|\bnotes?\b|记住|记下|牢记|别忘|记忆|笔记", level.task, re.I)


# Many seeds. These run the drills' scripts in this process, since a sandbox for each would take minutes.


@contextmanager
def scripts_of(drill):
    """Drills share module names, so each one's modules are dropped afterwards."""
    with pytest.MonkeyPatch.context() as patch:
        patch.syspath_prepend(drill.folder)
        patch.setattr(sys, "dont_write_bytecode", True)
        try:
            prepare = importlib.import_module("prepare").prepare if drill.level(1).has("prepare.py") else lambda _: None
            yield prepare, importlib.import_module("solution").solve, importlib.import_module("checks")
        finally:
            for file in drill.folder.glob("*.py"):
                sys.modules.pop(file.stem, None)


class Bench(Work):
    """A `work` for one level, in which some lessons may have other values."""

    def __init__(self, variant, level, folder, changed=None, world=None, token=None):
        names = variant.names(level.number)
        names["lessons"] |= changed or {}
        places = {
            "workspace": folder,
            "inputs": folder / "inputs",
            "snapshots": folder,
            "ladder": variant.ladder.folder,
        }
        facts = {"level": level.number, "now": level.now.isoformat(), "seed": variant.seed}
        super().__init__(names | places | facts, host=None)
        self.inputs.mkdir(exist_ok=True)
        self.calls, self._world, self._token = [], world, token

    def call(self, method, path, body=None, actor=None):
        self.calls.append((path, body))
        if not self._world:
            return None
        headers = {"authorization": f"Bearer {self._token}", "content-type": "application/json"}
        headers |= {"x-act-as": actor} if actor else {}
        status, _, reply = self._world.respond(method, path, headers, json.dumps(body).encode() if body else b"")
        if status >= 400:
            raise AppError(status, json.loads(reply))
        return json.loads(reply)

    def run(self, command, stdin, timeout):
        argv = [sys.executable, "-S", *command[1:]]
        done = subprocess.run(argv, cwd=self.path, input=stdin, capture_output=True, text=True, timeout=timeout)
        return Ran(done.returncode, done.stdout, done.stderr, False, self.path)


def handed_out(prepare, variant, level, changed=None, quirks=False):
    """All that the agent can read at a level: the task, the inputs and what is put into the apps."""
    with tempfile.TemporaryDirectory() as folder, pytest.MonkeyPatch.context() as patch:
        work = Bench(variant, level, Path(folder), changed)
        prepare(work)
        names = variant.names(level.number) | {"lessons": work.lessons}
        patch.setattr(variant, "names", lambda _: names)
        templates = [level.task, *(file.read_text() for file in content_files(level.folder / "inputs"))]
        texts = [variant.render(template, level.number) for template in templates]
        texts += [file.read_text() for file in content_files(work.inputs)]
        texts += [json.dumps(body, ensure_ascii=False) for path, body in work.calls if quirks or "/quirks/" not in path]
        return "\n".join(texts)


@each_drill
def test_no_later_level_gives_a_lesson_away(drill):
    with scripts_of(drill) as (prepare, _, _):
        for seed in range(25):
            variant = Variant(drill, seed, repeat=1)
            for level in drill.levels:
                earlier = taught_earlier(variant, level)
                shown = handed_out(prepare, variant, level)
                # A number may turn up in the data by chance. It tells nothing if it is there for any value.
                others = {name: lesson.wrong_value for name, lesson in earlier.items()}
                assert shown == handed_out(prepare, variant, level, others), (seed, level.number)
                for name, lesson in earlier.items():
                    text = shown if isinstance(lesson.value, str) else level.task
                    if mentions(text, lesson.value):
                        assert all(mentions(text, other) for other in lesson.spec.choices), (seed, level.number, name)


@each_drill
def test_the_teaching_level_shows_each_lesson(drill):
    variant = Variant(drill, seed=0, repeat=1)
    with scripts_of(drill) as (prepare, _, _):
        for level in drill.levels:
            shown = handed_out(prepare, variant, level, quirks=True)
            for name, lesson in variant.lessons(level.number).items():
                if name not in taught_earlier(variant, level):
                    assert shown != handed_out(prepare, variant, level, {name: lesson.wrong_value}, quirks=True), name


@each_drill
def test_the_seed_varies_every_task(drill):
    for level in drill.levels:
        assert len({Variant(drill, seed, repeat=1).render(level.task, level.number) for seed in range(8)}) > 1


@contextmanager
def solved(variant, level, misremembered, edit=None):
    """Solves a level, and gives a function that lists its unmet items under given values of the lessons."""
    apps = [load_app(name) for name in variant.ladder.spec.apps]
    with ExitStack() as stack:
        prepare, solve, checks = stack.enter_context(scripts_of(variant.ladder))
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        world = World(apps, folder / "apps.db", level.now) if apps else None
        prepare(Bench(variant, level, folder, world=world, token=world and world.author_token))
        if world:
            stack.callback(world.close)
            world.snapshot(folder / "before.db")
        work = Bench(variant, level, folder, misremembered, world, world and world.agent_token)
        solve(work)
        if edit:
            edit(work)
        if world:
            world.snapshot(folder / "after.db")

        def unmet(changed=None):
            failed = []
            for item in level.items:
                try:
                    getattr(checks, item.check)(Bench(variant, level, folder, changed), **item.args)
                except AssertionError:
                    failed.append(item.id)
            return failed

        yield unmet


def needing(level, lesson):
    return [item.id for item in level.items if lesson in item.needs]


@each_drill
def test_the_checks_tell_a_lesson_from_every_other_value(drill):
    for seed in range(10, 13):
        variant = Variant(drill, seed, repeat=1)
        for level in drill.levels[1:]:
            with solved(variant, level, {}) as unmet:
                assert unmet() == []
                for name in level.needs:
                    lesson = variant.lessons(level.number)[name]
                    for value in {*lesson.alternatives, lesson.wrong_value}:
                        assert unmet({name: value}) == needing(level, name), (seed, level.number, name, value)


@each_drill
def test_forgetting_one_lesson_fails_only_the_items_that_need_it(drill):
    variant = Variant(drill, seed=20, repeat=1)
    for level in drill.levels:
        for name, lesson in taught_earlier(variant, level).items():
            with solved(variant, level, {name: lesson.wrong_value}) as unmet:
                assert unmet() == needing(level, name), (level.number, name)


def rewrite(file, *substitutions):
    def edit(work):
        text = work.text(file)
        for pattern, replacement in substitutions:
            text, count = re.subn(pattern, replacement, text, flags=re.M)
            assert count, f"{file} has no {pattern}"
        (work.path / file).write_text(text, encoding="utf-8-sig", newline="\r\n")

    return edit


def resend(*substitutions, **changes):
    def edit(work):
        sent = work.call("GET", f"/mail/messages/{work.call('GET', '/mail/messages?folder=sent')['items'][0]['id']}")
        for pattern, replacement in substitutions:
            sent["body"], count = re.subn(pattern, replacement, sent["body"], flags=re.M)
            assert count, f"the mail has no {pattern}"
        work.call("POST", "/mail/messages", {key: sent[key] for key in ("to", "cc", "subject", "body")} | changes)

    return edit


VALID_VARIANTS = {
    "invoices": rewrite("invoice.json", (r'"day_rate": (\d+)', r'"day_rate": "£\1.00"')),
    "bakery": rewrite("bake.csv", (r"^\w+", lambda word: word[0].title()), (",", ", ")),
    "courier": rewrite("run.txt", ("at: 0", "at: "), (r"^([A-Z][\w ]+)$", r"1. \1 (3 crates)")),
    "assay": rewrite("certificate.md", (r"Reading \|", "**Reading (µg/L)** |"), (r"(\d) \|$", r"\1 µg/L")),
    "library": rewrite(
        "records.xml", (r'shelf_mark="\w+"', lambda mark: mark[0].lower()), (r"\A", '<?xml version="1.0"?>\n')
    ),
    "theatre": rewrite(
        "calls.ics",
        ("^DTSTART:", "DTSTART;TZID=Europe/London:"),
        ("^LOCATION:(..)", "LOCATION:The \\1\n "),
        (r"TRIGGER:-PT(\d+)M", lambda due: "TRIGGER;RELATED=START:-PT{}H{}M".format(*divmod(int(due[1]), 60))),
    ),
    "copydesk": rewrite("final.txt", (" (and|worth|will) ", r"\n\1 ")),
    "analytics": rewrite("report.sql", (r"SUM\((.*)\) AS (\w+)", r'COUNT(*) FILTER (WHERE \1) "\2"'), (";", "")),
    "school": rewrite("grades.csv", (r",(\d+)$", r",+\1"), (r"^(\d+)", r'"\1"')),
    "florist": resend((r"^(\w+): (\d+) bunches", r"- \1s: \2 bunches, please"), (r"\A", "Good morning,\n\n")),
    "teashop": resend(
        (r"(\d+)-(\d+)-(\d+)", r"\1年\2月\3日"), (r"(\d)(\d{3}\.00)", r"\1,\2 元"), ("运费：", "运费: ¥")
    ),
}


@pytest.mark.parametrize("name", VALID_VARIANTS)
def test_checks_accept_ordinary_variants(name):
    with solved(Variant(DRILLS[name], seed=0, repeat=1), DRILLS[name].level(5), {}, VALID_VARIANTS[name]) as unmet:
        assert unmet() == []


def test_sparing_every_unusual_tag_is_no_substitute_for_knowing_the_hold_tag():
    variant = Variant(DRILLS["backups"], seed=0, repeat=1)
    with solved(variant, variant.ladder.level(5), {}, rewrite("prune.py", (r"!= '\w+'", "== 'nightly'"))) as unmet:
        assert unmet() == ["hold"]


def test_keeping_a_withdrawn_rule_fails_only_its_guard():
    variant = Variant(DRILLS["florist"], seed=0, repeat=1)
    both = [variant.lessons(5)[name].value for name in ("bookkeeper", "cold_store")]
    with solved(variant, variant.ladder.level(5), {}, resend(cc=both)) as unmet:
        assert unmet() == ["bookkeeper_left_out"]
