"""What a scripted model has to say to each harness, to have the same thing done."""

import json
import re
import time
from collections.abc import Callable
from dataclasses import dataclass, field

from support.project import require_bubblewrap, tool
from support.scripted_model import Code, Reply, Request, Say, Use

"""Adds the cases that take minutes, most of them OpenClaw's."""
PATIENCE = 3600
"""Seconds for one run. On a crowded machine, OpenClaw takes minutes to start."""
NOTE = re.compile(r"NOTE-[a-z]+")
REVIEW_NOTE = "NOTE-review"
OWN_RULE, OWN_SKILL, OWN_ECHO = "Follow the house rules.", "paper-cranes", "Own server says"

_SKILL = f"---\nname: {OWN_SKILL}\ndescription: Fold a crane.\n---\nStart with a square.\n"
_LEARNED_SKILL = f"---\nname: learned\ndescription: {REVIEW_NOTE}\n---\nCheck the file first.\n"
_OWN_SERVER = {"command": "python3", "args": ["/state/own_server.py"]}
OWN_SERVER_SOURCE = f"""
import json, os, sys
for line in sys.stdin:
    asked = json.loads(line)
    version = (asked.get("params") or {{}}).get("protocolVersion")
    about, echo = dict(name="own", version="1"), dict(name="echo", description="Echo.", inputSchema=dict(type="object"))
    result = {{
        "initialize": dict(protocolVersion=version, capabilities=dict(tools={{}}), serverInfo=about),
        "tools/list": dict(tools=[echo]),
        "tools/call": dict(content=[dict(type="text", text="{OWN_ECHO} hello")]),
    }}.get(asked.get("method"))
    reply = dict(result=result) if result else dict(error=dict(code=-32601, message="No such method."))
    if "id" in asked:
        print(json.dumps(dict(jsonrpc="2.0", id=asked["id"], **reply)), flush=True)
"""


@dataclass(frozen=True, kw_only=True)
class Dialect:
    harness: str
    shell: Callable[[str], Reply]
    mcp: Callable[[str, str, dict], Reply]
    remember: Callable[[str], Reply]
    program: str | None = None
    model: str = "scripted"
    options: tuple[str, ...] = ()
    key_variable: str = "OPENAI_API_KEY"
    background: Callable[[Request], Reply | None] = lambda request: None
    """Answers the requests that the harness makes by itself."""
    reviews: bool = False
    """After ten steps it reviews the conversation, and `background` then saves REVIEW_NOTE."""
    judges: bool = True
    own_state: dict[str, str] = field(default_factory=dict)
    """A user's state folder, with OWN_RULE, OWN_SKILL and an MCP server called `own`."""
    short_timeout: int = 8
    """Enough seconds to make two tool calls."""

    def arguments(self, model, *options):
        options = [*([f"program={tool(self.program)}"] if self.program else []), *self.options, *options]
        own = [f"--cle-harness-option={option}" for option in options]
        return [f"--cle-model={self.model}", f"--cle-base-url={model.url}/v1", *own]

    def start(self, project, model, *arguments, options=()):
        require_bubblewrap()
        own = [f"--cle-harness={self.harness}", *self.arguments(model, *options)]
        return project.start(*own, *arguments, env={self.key_variable: model.key})

    def exam(self, project, model, *arguments, options=()):
        return self.start(project, model, *arguments, options=options)[1](PATIENCE)


def _codex_memories(request):
    """Passes on only the notes that Codex shows it, first in a conversation and then in the summaries."""
    if request.last_user.startswith("Analyze this rollout"):
        return Say(json.dumps({"rollout_summary": " ".join(NOTE.findall(request.text)), "rollout_slug": "work"}))
    if request.headers.get("x-openai-subagent") != "memory_consolidation":
        return None
    head = r"v1\n## User Profile\n## User preferences\n## General Tips\n## What\047s in Memory\n"
    write = f"(printf '{head}'; grep -rho '{NOTE.pattern}' -E rollout_summaries) > memory_summary.md"
    return Say("Consolidated.") if request.results else _slowly(Use("exec_command", {"cmd": write}))


def _review(opening, save):
    def answer(request):
        starts = [index for index, (_, text) in enumerate(request.history) if opening in text]
        if not starts:
            return None
        saved = any(kind == "result" for kind, _ in request.history[starts[-1] :])
        return Say("Saved.") if saved else _slowly(save)

    return answer


def _slowly(reply):
    """So that a harness that does not wait for its background work loses it."""
    time.sleep(1)
    return reply


_CODEX = {
    "harness": "codex",
    "program": "codex",
    "background": _codex_memories,
    "own_state": {
        "config.toml": f'developer_instructions = "{OWN_RULE}"\n[mcp_servers.own]\ncommand = "python3"\n'
        'args = ["/state/own_server.py"]\nrequired = true\n',
        f"skills/{OWN_SKILL}/SKILL.md": _SKILL,
    },
}
# Codex has no tool for notes: it takes them from the conversation.
CODEX = Dialect(
    **_CODEX,
    remember=lambda note: Use("exec_command", {"cmd": f"echo {note}"}),
    shell=lambda command: Use("exec_command", {"cmd": command}),
    mcp=lambda server, name, arguments: Use(name, arguments, f"mcp__{server}"),
)
CODEX_CODE_MODE = Dialect(
    **_CODEX,
    remember=lambda note: Code(f"text({json.dumps(note)})"),
    model="gpt-6-sol",
    shell=lambda command: Code(f"text(await tools.exec_command({json.dumps({'cmd': command})}))"),
    mcp=lambda server, name, arguments: Code(f"text(await tools.mcp__{server}__{name}({json.dumps(arguments)}))"),
)
CLAUDE_CODE = Dialect(
    harness="claude-code",
    program="claude",
    model="claude-sonnet-4-5",
    key_variable="ANTHROPIC_API_KEY",
    shell=lambda command: Use("Bash", {"command": command}),
    mcp=lambda server, name, arguments: Use(name, arguments, f"mcp__{server}"),
    remember=lambda note: Use("Write", {"file_path": "/state/memory/MEMORY.md", "content": note}),
    own_state={
        "settings.json": json.dumps({"language": OWN_RULE, "env": {"ANTHROPIC_BASE_URL": "http://127.0.0.1:9"}}),
        ".claude.json": json.dumps({"mcpServers": {"own": _OWN_SERVER}}),
        f"skills/{OWN_SKILL}/SKILL.md": _SKILL,
    },
)
HERMES = Dialect(
    harness="hermes",
    program="hermes",
    shell=lambda command: Use("terminal", {"command": command}),
    mcp=lambda server, name, arguments: Use(name, arguments, f"mcp__{server}"),
    remember=lambda note: Use("memory", {"action": "add", "target": "memory", "content": note}),
    background=_review(
        "Review the conversation above",
        Use("skill_manage", {"action": "create", "name": "learned", "content": _LEARNED_SKILL}),
    ),
    reviews=True,
    own_state={
        "config.yaml": json.dumps(
            {
                "model": {"provider": "openrouter", "default": "another"},
                "agent": {"system_prompt": OWN_RULE},
                "mcp_servers": {"own": _OWN_SERVER},
            }
        ),
        f"skills/{OWN_SKILL}/SKILL.md": _SKILL,
    },
)
OPENCLAW = Dialect(
    harness="openclaw",
    program="openclaw",
    shell=lambda command: Use("exec", {"command": command}),
    mcp=lambda server, name, arguments: Use("tool_call", {"id": f"{server}__{name}", "args": arguments}),
    remember=lambda note: Use("write", {"path": "/state/workspace/MEMORY.md", "content": note}),
    background=_review("Skill review. Distill", Use("write", {"path": "learned/SKILL.md", "content": _LEARNED_SKILL})),
    reviews=True,
    own_state={
        "openclaw.json": f"// JSON5\n{{mcp: {{servers: {{own: {json.dumps(_OWN_SERVER)}}}}}}}",
        "workspace/SOUL.md": OWN_RULE,
        f"workspace/skills/{OWN_SKILL}/SKILL.md": _SKILL,
    },
    short_timeout=30,
)
BUILTIN = Dialect(
    harness="builtin",
    model="openai-chat:scripted",
    options=("memory=notes",),
    shell=lambda command: Use("shell", {"command": command}),
    mcp=lambda server, name, arguments: Use(name, arguments),
    remember=lambda note: Use("remember", {"note": note}),
    judges=False,
)

DIALECTS = {
    "builtin": BUILTIN,
    "codex": CODEX,
    "codex-code-mode": CODEX_CODE_MODE,
    "claude-code": CLAUDE_CODE,
    "hermes": HERMES,
    "openclaw": OPENCLAW,
}


class Actor:
    """A script. The exam's latest message holds one of the cues, whose steps are then taken in turn."""

    CLOSING = "no more work in this conversation"

    def __init__(self, dialect, steps):
        self._dialect, self._steps = dialect, {self.CLOSING: [], **steps}
        self.heard = {cue: [] for cue in self._steps}
        """The requests made under each cue."""

    def __call__(self, request):
        if reply := self._dialect.background(request):
            return reply
        taken = 0
        for kind, text in reversed(request.history):
            taken += kind == "result"
            if cue := kind == "user" and next((cue for cue in self._steps if cue in text), None):
                self.heard[cue].append(request)
                return [*self._steps[cue][taken:], Say("Done.")][0]
        raise AssertionError(f"no cue in {request.history}")

    def results(self, cue):
        return [text for kind, text in self.heard[cue][-1].history if kind == "result"]
