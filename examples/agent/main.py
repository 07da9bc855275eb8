"""A whole agent for `--cle-harness command`: a shell, and notes that last. It needs only the openai package."""

import json
import os
import subprocess
import sys
from pathlib import Path

from notes import open_notes
from openai import OpenAI


def tool(name, description, argument):
    schema = {"type": "object", "properties": {argument: {"type": "string"}}, "required": [argument]}
    return {"type": "function", "function": {"name": name, "description": description, "parameters": schema}}


TOOLS = [
    tool("shell", "Run a shell command in the workspace.", "command"),
    tool("remember", "Keep a note for later conversations.", "note"),
]


def use(call, notes):
    try:
        arguments = json.loads(call.function.arguments)
        argument = str(arguments["note" if call.function.name == "remember" else "command"])
    except (ValueError, KeyError, TypeError) as mistake:
        return f"Bad arguments: {mistake!r}"
    print(call.function.name, argument, flush=True)
    if call.function.name == "remember":
        notes.add(argument)
        return "Noted."
    done = subprocess.run(argument, shell=True, capture_output=True, text=True, errors="replace")
    return (done.stdout + done.stderr)[-10_000:] or f"exit status {done.returncode}"


def main():
    notes = open_notes()
    history = Path(os.environ["CLE_STATE_DIR"], f"conversation-{os.environ['CLE_CONVERSATION']}.json")
    system = "\n- ".join(["Do the work with your tools. Your notes from earlier conversations:", *notes.read()])
    messages = json.loads(history.read_text()) if history.exists() else [{"role": "system", "content": system}]
    messages.append({"role": "user", "content": sys.stdin.read()})
    client = OpenAI()
    while True:
        reply = client.chat.completions.create(model=os.environ["CLE_MODEL"], messages=messages, tools=TOOLS)
        message = reply.choices[0].message
        messages.append(message.model_dump(exclude_none=True))
        if not message.tool_calls:
            break
        messages += [
            {"role": "tool", "tool_call_id": call.id, "content": use(call, notes)} for call in message.tool_calls
        ]
    history.write_text(json.dumps(messages))
    print(message.content)


if __name__ == "__main__":
    main()
