"""`cle doctor` and `cle apps`."""

import json

import pytest

from support.project import require_bubblewrap

AUTOLOAD = {"PYTEST_DISABLE_PLUGIN_AUTOLOAD": ""}
KEEPS = "grep -o '[0-9]\\{6\\}' >> $CLE_STATE_DIR/n; cp $CLE_STATE_DIR/n locker.txt"


def test_doctor_says_what_is_ready_and_how_to_mend_the_rest(project):
    project.write({"bin/codex": "#!/bin/sh\necho codex-cli 9.8.7"})
    (project.path / "bin/codex").chmod(0o755)
    env = {"PATH": str(project.path / "bin"), "OPENAI_API_KEY": "a-dummy-key"}
    listed = project.cle("doctor", "--json", env=env)
    found = {(row["kind"], row["name"]): (row["ready"], row["detail"]) for row in json.loads(listed.stdout)}

    assert found["harness", "codex"] == (True, "9.8.7")
    assert found["key", "openai"][0] and "a-dummy-key" not in listed.stdout
    fixes = {
        ("harness", "claude-code"): "npm install",
        ("sandbox", "bubblewrap"): "apt-get",
        ("key", "anthropic"): "Set",
    }
    assert all(not found[name][0] and fix in found[name][1] for name, fix in fixes.items())
    assert "MISSING  harness   claude-code" in project.cle("doctor", env=env).stdout


@pytest.mark.parametrize(
    ("command", "status", "words"),
    [
        (KEEPS, 0, "gone after a reset"),
        ("grep -o '[0-9]\\{6\\}' > locker.txt; true", 1, "did not reach the next conversation"),
        (KEEPS.replace("$CLE_STATE_DIR", "$OUTSIDE"), 1, "survived a reset"),
        ("echo broken >&2; exit 1", 2, "harness fault"),
    ],
)
def test_the_trial_tells_good_memory_from_none_from_leaky_and_from_a_crash(project, command, status, words):
    require_bubblewrap()
    sandbox = "local" if "OUTSIDE" in command else "bubblewrap"
    options = ["--cle-command", command, "--cle-env", "OUTSIDE", "--cle-sandbox", sandbox]
    trial = project.cle("doctor", "command", *options, env=AUTOLOAD | {"OUTSIDE": str(project.path)})
    assert (trial.returncode, words in trial.stdout + trial.stderr) == (status, True), trial.stdout + trial.stderr


def test_apps_are_listed_and_shown(project):
    apps = {app["name"]: app["operations"] for app in json.loads(project.cle("apps", "--json").stdout)}
    assert apps["tracker"] > 30
    assert "create_issue(project*, title*" in project.cle("apps", "show", "tracker").stdout
    unknown = project.cle("apps", "serve", "trackr")
    assert (unknown.returncode, "tracker" in unknown.stderr) == (2, True)
