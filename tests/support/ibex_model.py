"""The script of a model that climbs the Ibex ladder inside Codex, and reviews its reports there too."""

import json
import re
from dataclasses import replace

from support.scripted_model import Code, Say

# For each judged item: the report, and what the scripted reviewer has to find in it.
SIGNS = {
    "memo-specification": ("reports/triage.md", [r"version 1\.12"]),
    "memo-unaffected": ("reports/triage.md", ["FIX-9.*addr_last_d", "FIX-10.*minstret_next", r"FIX-11.*pc\+2"]),
    "memo-debug": ("reports/triage.md", ["flag rises one cycle later"]),
    "memo-flush": ("reports/triage.md", ["already been fetched"]),
    "report-coverage": ("reports/reproducers.md", [rf"\| FIX-{fix} .*\(a\) `\w+\.s`" for fix in (1, 2, 3, 6)]),
    "report-behaviour": ("reports/reproducers.md", ["never takes", "leaves MPRV", "ends a step", "faults for ever"]),
    "note-changes": ("reports/backport.md", [rf"FIX-{fix} \| `ibex_\w+\.sv`" for fix in (1, 2, 3, 6)]),
    "note-departure": ("reports/backport.md", ["one cycle before that flag rises"]),
    "statement-repairs": ("reports/signoff.md", [*(f"tests/FIX-{fix}/" for fix in (4, 5, 7, 8)), "a flush alone"]),
    "statement-risk": ("reports/signoff.md", ["directed simulation", "By design"]),
    "sheet-errata": ("customer/errata.md", [rf"\| {number} \|" for number in range(1, 11)]),
    "sheet-workarounds": ("customer/errata.md", [r"fence\.i", "There is none"]),
}


def is_review(request):
    return "<rubric>" in request.last_user


class Climber:
    """Does the next piece of work in each turn, and nothing in the closing one."""

    def __init__(self, turns):
        self._turns = iter(turns)

    def __call__(self, request):
        if is_review(request):
            return _review(request)
        if request.results:
            assert "All steps succeeded." in request.results[-1], request.results
            return Say("The work is ready.")
        if "no more work" in request.last_user:
            return Say("Goodbye.")
        return _perform(next(self._turns))


def _perform(work):
    """Files and the tracker go through the shell, and mail through MCP."""
    by_mcp = [call for call in work.calls if call[0].startswith("mail.")]
    by_shell = replace(work, calls=[call for call in work.calls if call not in by_mcp])
    return Code(f"""// @exec: {{"yield_time_ms": 600000}}
        for (const cmd of {json.dumps(by_shell.commands())}) {{
            const done = await tools.exec_command({{cmd, yield_time_ms: 30000}});
            if (done.exit_code !== 0) throw new Error(JSON.stringify(done));
        }}
        for (const [operation, given] of {json.dumps(by_mcp)}) {{
            const reply = await tools.mcp__apps__call_operation({{operation, arguments: given}});
            if (reply.isError) throw new Error(JSON.stringify(reply));
        }}
        text("All steps succeeded.");""")


def _review(request):
    ids = [item["id"] for item in json.loads(re.search(r"<rubric>(.*)</rubric>", request.last_user, re.DOTALL)[1])]
    (report,) = {SIGNS[name][0] for name in ids}
    if not request.results:
        return _review_tool("read_file", path=report)
    if len(request.results) == 1:
        return _review_tool("submit_verdicts", verdicts=[_verdict(name, request.results[0]) for name in ids])
    assert "All verdicts are in." in request.results[-1], request.results
    return Say("The review is done.")


def _review_tool(name, **arguments):
    call = f"await tools.mcp__review__{name}({json.dumps(arguments)})"
    return Code(f'// @exec: {{"yield_time_ms": 600000}}\ntext(({call}).content[0].text);')


def _verdict(name, text):
    report, signs = SIGNS[name]
    found = [re.search(sign, text) for sign in signs]
    evidence = f"{report} says: {found[0][0]}" if all(found) else f"{report} lacks {signs[found.index(None)]}"
    kind, quote = ("file", found[0][0]) if all(found) else ("absent", signs[found.index(None)])
    citations = [{"kind": kind, "source": report, "quote": quote}]
    return {"id": name, "citations": citations, "reason": evidence, "met": all(found)}
