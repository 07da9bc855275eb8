"""The command-line options and ini keys. `settings.Settings` gives their types and defaults."""

from typing import Literal, NamedTuple


class Option(NamedTuple):
    name: str
    metavar: str | None
    help: str
    kind: Literal["value", "list", "switch"] = "value"

    @property
    def flag(self) -> str:
        return f"--cle-{self.name.replace('_', '-')}"

    @property
    def key(self) -> str:
        return f"cle_{self.name}"


OPTIONS = [
    Option("model", "MODEL", "The model that the harness uses."),
    Option("base_url", "URL", "The model's server, if it is not the provider's own."),
    Option("command", "COMMAND", "For the command harness: a shell command, run once a turn."),
    Option("harness_option", "KEY=VALUE", "A setting of the harness. Repeatable.", "list"),
    Option("attempts", "K", "Submissions for each level (2)."),
    Option("feedback", "categories|none", "What a failed submission is told (categories)."),
    Option("mode", "gated|direct", "direct runs every level once, with no gate and no verdicts told (gated)."),
    Option("reset", "never|ladder|level", "When the harness's state goes back to its initial value (never)."),
    Option("state_from", "DIR", "The initial state: a folder, or the end of a run with another seed."),
    Option("conversation", "level|ladder|stream", "How long a conversation lasts (ladder)."),
    Option("streams", "N|each", "How many separate states climb the ladders (1)."),
    Option("repeats", "R", "Run everything R times, each from the initial state and with new values (1)."),
    Option("seed", "S", "The seed of lessons and generated inputs (0)."),
    Option("shuffle", None, "Order the ladders by the seed instead of by name.", "switch"),
    Option("block", "K:M", "Run only levels K to M. The reference solutions prepare the earlier ones."),
    Option("reviewer", "MODEL|harness|none", "Who judges items that have no check. MODEL is provider:name."),
    Option("reviewer_base_url", "URL", "The reviewer model's server."),
    Option("second_reviewer", "MODEL", "A model that looks again at the judged items that were found unmet."),
    Option("second_reviewer_base_url", "URL", "That model's server."),
    Option("sandbox", "NAME", "auto, bubblewrap, docker or local (auto)."),
    Option("image", "NAME", "The image of the docker sandbox (the one that `cle image build` makes)."),
    Option("agent_image", "NAME", "Another image for the agent alone."),
    Option("memory_limit", "GB", "The memory of each docker container (8)."),
    Option("mount", "PATH", "Show a path to the agent, read-only, under the same name. Repeatable.", "list"),
    Option("env", "NAME", "Pass a variable to the agent. Repeatable.", "list"),
    Option("allow_host", "HOST[:PORT]", "A server that the agent may reach (port 443). Repeatable.", "list"),
    Option("network", "none|open", "open gives the agent this machine's whole network (none)."),
    Option("timeout", "SECONDS", "The agent's time for a level, instead of the ladder's own limit."),
    Option("max_cost", "USD", "Stop the run once agent and reviewer have spent this."),
    Option("provider_retries", "N", "Retries of a model call after a transient fault (4)."),
    Option("provider_timeout", "SECONDS", "How long a model's server may stay silent (300)."),
    Option("progress", "SECONDS", "How often a running level reports; 0 for never (20)."),
    Option("out", "DIR", "The run folder (a new one under .cle/runs/)."),
    Option("private", None, "Keep expected values and evidence out of the terminal and JUnit.", "switch"),
    Option("baseline", "PATH", "Gate the run on this baseline file or run folder."),
    Option("margin", "SHARE", "The loss that the gate must rule out to say 'no regression' (0.25)."),
    Option("inconclusive", "fail|pass", "What an inconclusive gate does (fail)."),
    Option("max_cost_increase", "SHARE", "Fail the gate if a level costs this much more than in the baseline."),
    Option("max_token_increase", "SHARE", "Fail the gate if a level takes this many more tokens than in the baseline."),
]
