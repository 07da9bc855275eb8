"""A small ladder with judged items, and the parts of a scripted reviewer."""

import json
import re

from support.scripted_model import Raw, Use

TASK = "Reconcile inputs/stock.csv and explain every difference to the manager in note.md."
NOTE = "Rows 7 and 9 repeat.\nThe true count is 112 crates.\n"
CHECKED = "Delivery:\n- {id: written, text: The file is right., check: written}\n"


def add_judged_ladder(project, name, items=("cause",), files=None, levels=1, spec="", solve=""):
    """The reference harness hands in `files` and note.md. An id that starts with `guard` is a guard."""
    judged = "".join(
        f"- {{id: {item}, text: The note is right., guard: {item.startswith('guard')}}}\n" for item in items
    )
    handed_in = {"note.md": NOTE, **(files or {})}
    content = {
        "solution.py": f"def solve(work):\n    (work.path / f'{{work.level}}.txt').write_text('done')\n"
        f"    for name, data in {handed_in!r}.items():\n"
        f"        (work.path / name).write_bytes(data if isinstance(data, bytes) else data.encode())\n    {solve}\n",
        "L1/inputs/stock.csv": "row,crates\n7,12\n9,12\n",
    }
    for number in range(1, levels + 1):
        content[f"L{number}/task.md"] = f"{TASK} This is {name} at level {number}.\n"
        content[f"L{number}/rubric.yaml"] = f"{CHECKED}Explanation:\n{judged}"
    return project.add_ladder(name, levels, spec, content)


def reviewed_by(model, name="openai-chat:gpt-5-mini", prefix="--cle-"):
    return [f"{prefix}reviewer={name}", f"{prefix}reviewer-base-url={model.url}/v1"]


def key_of(model):
    return {"OPENAI_API_KEY": model.key}


def ladder_of(request):
    return re.search(r"This is (\S+) at level", request.text)[1]


def rubric_of(request):
    return json.loads(re.search(r"<rubric>(.*?)</rubric>", request.text, re.DOTALL)[1])


def asked(request):
    return [item["id"] for item in rubric_of(request)]


def verdict(item, met=True, kind="file", source="note.md", quote="Rows 7 and 9 repeat."):
    citations = [{"kind": kind, "source": source, "quote": quote}]
    return {"id": item, "citations": citations, "reason": f"That {'meets' if met else 'fails'} {item}.", "met": met}


def submit(*verdicts):
    return Use("submit_verdicts", {"verdicts": list(verdicts)})


def pass_all(request):
    return submit(*map(verdict, asked(request)))


def chat_reply(call=None, finish="tool_calls", output=10, **fields):
    """A Chat Completions reply with what `Use` cannot express. `call` is a name and the text of the arguments."""
    message = {"role": "assistant", "content": None, **fields}
    if call:
        message["tool_calls"] = [{"id": "c", "type": "function", "function": {"name": call[0], "arguments": call[1]}}]
    body = {"id": "1", "object": "chat.completion", "created": 1, "model": "gpt-5-mini", "provider": "scripted"}
    body["choices"] = [{"index": 0, "message": message, "finish_reason": finish}]
    body["usage"] = {"prompt_tokens": 100, "completion_tokens": output, "total_tokens": 100 + output}
    return Raw([json.dumps(body).encode()], {"content-type": "application/json"})


def items_of(run, ladder, level=1):
    return {item["id"]: item for item in run.json(f"levels/{ladder}/L{level}/submission-1/verdict.json")["items"]}
