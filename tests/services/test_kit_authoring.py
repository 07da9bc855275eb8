"""What helps an app's writer: early errors, the guide's example, and the checks that every app must pass."""

import re
import shutil
import subprocess
import sys
from contextlib import closing
from pathlib import Path
from typing import Annotated, Literal

import pytest
from pydantic import WithJsonSchema

from cle_services import World
from cle_services.kit import App, Call, Record
from cle_services.samples import SAMPLE_TIME
from support.apps import refused
from support.apps_fuzzing import fuzz

HERE = Path(__file__).parent


class Door(Record):
    status: Literal["open", "shut"] = "open"


def knock(call: Call) -> str:
    """Knock."""
    return "Who is there?"


@pytest.mark.parametrize(
    ("declare", "message"),
    [
        (lambda app: App("mcp", "Reserved."), "An app's name must"),
        (lambda app: app.resource("doors", key="number")(Door), "Door has no field number"),
        (lambda app: app.resource("doors", moves={"open": ["ajar"]})(Door), "has no ajar"),
        (lambda app: app.operation("/knock")(knock), "a method and a path"),
        (lambda app: app.operation("POST /{door}")(knock), "which is not a parameter"),
        (lambda app: app.operation("POST /batch")(knock), "the name or the route of house.batch"),
        (lambda app: app.operation("POST /knock", role="guest")(knock), "no role guest"),
        (lambda app: app.operation("POST /knock")(lambda call: None), "needs a docstring"),
        (lambda app: app.quirk("role", bool, "Again."), "already has a quirk role"),
    ],
)
def test_a_wrong_declaration_fails_at_once(declare, message):
    with pytest.raises(ValueError, match=message):
        declare(App("house", "A house."))


def test_the_example_in_the_guide_works(tmp_path):
    guide = (HERE.parents[1] / "docs" / "writing-apps.md").read_text()
    exec(re.search(r"```python\n(.*?)```", guide, re.DOTALL)[1], names := {"__name__": __name__})
    with closing(World([names["app"]], tmp_path / "apps.sqlite", SAMPLE_TIME)) as world:
        api, admin = world.client("expenses"), world.client("expenses", author=True)
        api.create_claim(purpose="Trade fair")
        for amount in (0.1, "0.20"):
            api.create_item(claim="EX-1", spent_on="2026-02-27", amount=amount)
        api.submit_claim(claim="EX-1")
        with refused(409, "cannot change its items"):
            api.create_item(claim="EX-1", spent_on="2026-02-27", amount=1)
        admin.approve_claim(claim="EX-1")
        assert api.report_owed() == {"total": "0.30"}


@pytest.mark.parametrize("options", [[], ["-n", "2", "--dist", "loadfile"]], ids=["alone", "xdist"])
def test_an_operation_that_never_succeeds_fails_its_apps_file(tmp_path, options):
    shutil.copy(HERE / "conftest.py", tmp_path)
    (tmp_path / "test_mail.py").write_text(
        "from support.apps import refused\n"
        "def test_some(api):\n"
        "    api.list_folders()\n"
        "    with refused(404, 'no draft'):\n"
        "        api.send_draft(draft=1)\n"
    )
    command = [sys.executable, "-m", "pytest", "-p", "xdist", "-o", f"pythonpath={HERE.parent}", *options]
    environment = {"PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"}
    output = subprocess.run(command, cwd=tmp_path, env=environment, capture_output=True, text=True).stdout
    assert "1 failed, 1 passed" in output
    missing = re.search(r"calls these successfully: (.*)", output)[1].split(", ")
    assert "send_draft" in missing and "list_folders" not in missing


def divide(call: Call, by: int) -> float:
    """Fails for zero."""
    return 1 / by


def misreport(call: Call) -> Annotated[int, WithJsonSchema({"type": "string"})]:
    """Gives what its schema rules out."""
    return 1


@pytest.mark.parametrize(("function", "message"), [(divide, "ZeroDivisionError"), (misreport, "violates schema")])
def test_the_fuzz_run_notices_a_planted_bug(tmp_path, function, message):
    app = App("buggy", "Has a bug.")
    app.operation("GET /bug")(function)
    World([app], tmp_path / "data.sqlite", SAMPLE_TIME).close()
    with pytest.raises((AssertionError, BaseExceptionGroup), match=message):
        fuzz(app, tmp_path / "data.sqlite", examples=5)
