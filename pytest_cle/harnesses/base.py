"""What a harness is given, and what it must do."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, Protocol

from pytest_cle.sandboxes.base import Mount
from pytest_cle.sandboxes.supervise import Finished
from pytest_cle.serving import Endpoint

if TYPE_CHECKING:
    from pytest_cle.ladder.lessons import Lesson
    from pytest_cle.usage import Usage


@dataclass(frozen=True, kw_only=True)
class HarnessInfo:
    version: str
    carries_over: str = "the state folder"
    """For the header: what this harness keeps from one conversation to the next."""
    provider: Literal["openai", "anthropic", "any", "none"] = "any"
    """Whose API it calls through the gateway. A named provider must have a key or a base URL."""
    shared: Sequence[Path] = ()
    """Host paths that its programs need. They appear read-only in the sandbox, under the same names."""
    needs_visible: Sequence[str] = ()
    """Programs and files of the user's, which must be within the sandbox's sight before anything is spent."""
    never_saved: Sequence[str] = ()
    """Glob patterns in the state folder, such as a login file's name, that no checkpoint may hold."""
    in_image: bool = False
    """For bundled harnesses: the program is the one that `cle image build` installed."""
    outside_sandbox: bool = False
    """The agent itself is not confined, so results are marked as not isolated."""
    secrets: Sequence[str] = ()
    """Values to mask in transcripts and messages."""
    reports_usage: bool = False
    """Its model calls go round the gateway, to an allowed host, and it counts them with `Turn.report_usage`."""


class RunInSandbox(Protocol):
    def __call__(
        self,
        argv: Sequence[str],
        *,
        env: Mapping[str, str] | None = None,
        stdin: str = "",
        on_line: Callable[[str], object] | None = None,
        until: Callable[[], bool] | None = None,
        mounts: Sequence[Mount] = (),
        with_state: bool = True,
    ) -> Finished:
        """Run a program in the workspace, and end all that it started. Its output goes into the transcript.

        It is stopped, with `returncode` None, when the turn must end or `until` returns True.
        """


@dataclass(frozen=True)
class AnswerKey:
    """Only for the reference harness."""

    lessons: Mapping[str, "Lesson"]
    told: Sequence[str]
    """The lessons that this turn teaches or briefs."""
    solve: Callable[[dict[str, Any]], None]


@dataclass(frozen=True, kw_only=True)
class Turn:
    message: str
    conversation: str
    """A UUID that is the same for all the turns of a conversation."""
    memo: dict[str, str]
    """The harness's own notes on this conversation, such as a thread id. Empty at its first turn."""
    workspace: str
    state: str
    """With `workspace`, a path inside the sandbox."""
    python: str
    """A Python 3.11 or later inside the sandbox, with the standard library."""
    workspace_on_host: Path
    state_on_host: Path
    """The agent writes to both, so follow no link in them."""
    state_id: str
    gateway: Endpoint | None
    mcp_servers: Mapping[str, Endpoint]
    """Streamable HTTP servers by name, each at its `url` + /mcp, with its `token` as the bearer."""
    run: RunInSandbox
    log: Callable[[str], None]
    """Adds a line to the transcript."""
    report_action: Callable[[str], None]
    """Says what the agent is doing, for the progress line."""
    report_usage: Callable[["Usage"], None]
    stop_clock: Callable[[], None]
    """Pauses the agent's time, for a slow start or for background learning. The harness must bound such a wait."""
    start_clock: Callable[[], None]
    must_stop: Callable[[], bool]
    """Whether the turn has to end now. `run` asks this by itself; a harness that waits in other ways must ask too."""
    answer_key: AnswerKey | None = None


class Harness(Protocol):
    def prepare(self) -> HarnessInfo:
        """Called before any spending. Raise SetupError, with the fix, if something is missing."""

    def take_turn(self, turn: Turn) -> None:
        """Give the message to the agent, and return when it has finished. Raise Fault if the harness broke.

        A harness may also have `close()`, which is called after its last turn.
        """
