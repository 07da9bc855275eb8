"""The same rules hold when the real Codex judges over MCP."""

import io
import json

from PIL import Image

from support.project import tool
from support.reviewing import add_judged_ladder, items_of, key_of, verdict
from support.scripted_model import Say, ScriptedModel, Use


def test_codex_must_cite_what_exists_is_shown_images_and_can_regrade(project):
    def review(name, **arguments):
        return Use(name, arguments, "mcp__review")

    steps = [
        review("submit_verdicts", verdicts=[verdict("cause", quote="All is well.")]),
        review("read_image", path="inputs/chart.png"),
        review("submit_verdicts", verdicts=[verdict("cause", False, "image", "inputs/chart.png", "A red square.")]),
        Say("Done."),
    ]

    def script(request):
        return steps[sum(kind == "result" for kind, _ in request.history)] if "<rubric>" in request.text else Say("No.")

    picture = io.BytesIO()
    Image.new("RGB", (8, 8), "red").save(picture, "png")
    add_judged_ladder(project, "seen")
    project.write({"seen/L1/inputs/chart.png": picture.getvalue()})
    with ScriptedModel(script) as model:
        codex = [
            f"--cle-harness-option=program={tool('codex')}",
            "--cle-model=scripted",
            f"--cle-base-url={model.url}/v1",
        ]
        run = project.exam("codex", "seen", "--cle-attempts=1", *codex, env=key_of(model))
        assert run.outcomes == "F", run.output
        again = project.cle("regrade", run.folder, env=key_of(model))
    assert "was not recorded" in model.requests[-1].text
    assert "data:image/png;base64," in json.dumps(model.requests[-1].body)
    assert items_of(run, "seen")["cause"]["citations"][0]["kind"] == "image"
    assert again.returncode == 0 and "0 verdicts changed" in again.stdout, again.stdout + again.stderr
    assert run.json("regrades/1/regrade.json")["submissions"]["seen/L1/submission-1"]["usage"]["calls"] == 4
