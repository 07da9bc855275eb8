"""`cle report`, with its page in a real browser."""

import shutil

import pytest
from playwright.sync_api import sync_playwright

from support.project import Project, require

HOSTILE = "</pre></details><script>document.title='ran'</script><img src=//absent.invalid/x> ``` @someone"
SPEC = """
    drill: true
    lessons:
      code: {kind: user_context, taught: 1, between: [731000, 731999], say: "The code is {{ value }}."}
"""
RUBRIC = "Doors:\n- {id: code, text: 'The code is {{ lessons.code }}.', check: code, needs: [code]}"
FILES = {
    "L1/task.md": "The code is {{ lessons.code }}. Write it down.",
    "L2/task.md": "Write the code down.",
    "L1/rubric.yaml": RUBRIC,
    "L2/rubric.yaml": RUBRIC,
    "checks.py": "def code(work):\n    assert work.text('code').strip() == str(work.lessons['code'])\n",
}
REMEMBERS = """echo "$message" | grep -o '731[0-9]*' >> $CLE_STATE_DIR/notes.md; cp $CLE_STATE_DIR/notes.md code"""
FORGETS = """cat $HOSTILE; echo "$message" | grep -o '731[0-9]*' > code || cp $HOSTILE code"""


@pytest.fixture(scope="module")
def runs(tmp_path_factory):
    """A project with a good run, run-1, and a forgetful one that is gated on it, run-2."""
    project = Project(tmp_path_factory.mktemp("report") / "project")
    project.write({"hostile.txt": HOSTILE})
    for number in range(5):
        project.add_ladder(f"drills/door{number}", levels=2, spec=SPEC, files=FILES)
    options = ["drills", "--cle-mode=direct", "--cle-streams=each", "--cle-env=HOSTILE", "--cle-mount=hostile.txt"]
    env = {"HOSTILE": str(project.path / "hostile.txt")}
    assert project.agent(REMEMBERS, *options, env=env).status == 0
    assert project.agent(FORGETS, *options, "--cle-baseline=run-1", env=env).status == 1
    return project


@pytest.fixture(scope="module")
def page(runs):
    require(shutil.which("chromium"), "sudo apt-get install chromium")
    assert runs.cle("report", "run-1", "run-2").stdout == "wrote report.html\n"
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        page = browser.new_context(offline=True).new_page()
        page.requested = []
        page.on("request", lambda request: page.requested.append(request.url))
        page.goto((runs.path / "report.html").as_uri())
        yield page
        browser.close()


def test_the_page_shows_the_verdict_the_grids_and_the_curves(page):
    assert "regression: recall 100% -> 0%" in page.locator(".banner.failed").inner_text()
    assert [grid.locator("td.failed").count() for grid in page.locator(".grid").all()] == [0, 5]
    assert {"Survival", "Learning", "Forgetting"} <= set(page.locator("figcaption strong").all_inner_texts())
    survival = page.locator("svg[aria-label=Survival] circle")
    assert survival.all_text_contents() == ["run-1: L1, 100%", "run-1: L2, 100%", "run-2: L1, 100%", "run-2: L2, 0%"]
    assert survival.nth(3).bounding_box()["y"] > survival.nth(1).bounding_box()["y"] + 100


def test_a_cell_opens_its_level_with_task_evidence_and_the_change_in_memory(page):
    page.locator(".grid td.failed a").first.click()
    failed = page.locator("details.level[open]")
    assert all(words in failed.inner_text() for words in ("Write the code down.", "forgot `code`", "expected: '731"))

    page.locator(".grid td.passed a").first.click()
    taught = page.locator("details.level[open]").first
    assert "notes.md added" in taught.inner_text()
    assert taught.locator(".diff .passed").inner_text().startswith("+731")


def test_an_agents_text_stays_text_and_nothing_is_loaded(page):
    assert f"{HOSTILE}\n" in page.locator("details.level pre").all_text_contents()
    assert (page.title(), page.locator("script, img").count()) == ("Continual Learning Exam", 0)
    assert [url.partition(":")[0] for url in page.requested] == ["file"]


def test_it_fits_a_phone(page):
    page.set_viewport_size({"width": 390, "height": 800})
    assert page.evaluate("document.documentElement.scrollWidth") <= 390


def test_markdown_keeps_an_agents_text_inside_code_blocks(runs):
    markdown = runs.cle("report", "run-2", "--markdown").stdout
    assert markdown.startswith("### Continual Learning Exam: gate FAILED, regression\n")
    assert "forgot `code` (taught at door0 L1, needed at L2): expected 731" in markdown
    outside = "".join(markdown.split("````")[::2])
    assert "@someone" in markdown and "@someone" not in outside


@pytest.mark.parametrize("out", ["private.html", "private.md"])
def test_a_private_report_holds_no_expected_value(runs, out):
    runs.cle("report", "run-1", "run-2", "--private", "--out", out)
    text = (runs.path / out).read_text()
    codes = [file.read_text().strip() for file in runs.path.glob("run-1/levels/*/L2/submission-1/files/code")]
    assert len(codes) == 5 and "forgot `code`" in text
    assert not any(code in text for code in codes)


def test_a_killed_run_can_be_reported_and_a_damaged_one_is_named(runs):
    copy = shutil.copytree(runs.path / "run-1", runs.path / "killed")
    (copy / "levels/door4/L2/result.json").unlink()
    assert "killed is incomplete (1 level unknown)" in runs.cle("report", "killed", "--markdown").stdout
    assert runs.cle("report", "killed", "--out=killed.html").returncode == 0
    (copy / "plan.json").write_text("{")
    refused = runs.cle("report", "killed")
    assert (refused.returncode, "plan.json: damaged" in refused.stderr) == (2, True)
