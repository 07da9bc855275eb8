"""All that the exam says to the agent, besides the tasks. None of it says what to remember."""

from collections.abc import Sequence

from pytest_cle.ladder.model import Ladder, Level

_ENGLISH = {
    "accepted": "Your last submission was accepted.",
    "rejected": "Your last submission was not accepted.",
    "role": "Your role: {role}. Your workspace is the current folder, and files given to you are in inputs/.",
    "moved": "This is a new workspace.",
    "apps": (
        "You have these apps: {apps}. Use the `apps` MCP tools, or the shell command `apps` (try `apps search WORDS`),"
        " or REST at $CLE_API_URL with the bearer token $CLE_API_TOKEN."
    ),
    "now": "It is now {now}.",
    "briefing": "Some background that you need:",
    "hand in": "You have {time}. Nobody can answer questions, and ending your turn hands in the work.",
    "unmet": "It fell short in: {categories}.",
    "again": "Look at the work again. You have {time} left, and ending your turn hands it in once more.",
    "closing": "There is no more work in this conversation, which ends with your reply.",
    "minutes": "{} minutes",
    "seconds": "{} seconds",
}
_CHINESE = {
    "accepted": "你上一次提交的成果已通过。",
    "rejected": "你上一次提交的成果未通过。",
    "role": "你的角色：{role}。当前文件夹就是你的工作区，交给你的文件在 inputs/ 里。",
    "moved": "这是一个新的工作区。",
    "apps": (
        "你可以使用这些应用：{apps}。请用 `apps` MCP 工具，或命令行 `apps`（可先试 `apps search 英文关键词`），"
        "或带上 Bearer 令牌 $CLE_API_TOKEN 访问 $CLE_API_URL 的 REST 接口。"
    ),
    "now": "现在是 {now}。",
    "briefing": "你需要了解的背景：",
    "hand in": "你有 {time}。没有人能回答提问；结束本轮回复即视为提交。",
    "unmet": "未达标的方面：{categories}。",
    "again": "请再检查一遍。你还剩 {time}；结束本轮回复即视为再次提交。",
    "closing": "本次对话没有别的工作了，你回复之后对话即结束。",
    "minutes": "{} 分钟",
    "seconds": "{} 秒",
}


class Messages:
    def __init__(self, ladder: Ladder) -> None:
        self._ladder = ladder
        self._say = _CHINESE if ladder.spec.language.lower().startswith("zh") else _ENGLISH

    def opening(self, level: Level, task: str, *, context: Sequence[str], briefing: Sequence[str], time: float) -> str:
        """`context` is what `outcome` and `introduction` gave, where they apply."""
        now = [self._say["now"].format(now=level.now.isoformat(" ", "minutes"))] if level.now else []
        background = "\n- ".join([self._say["briefing"], *briefing]) if briefing else ""
        parts = [" ".join([*context, *now]), background, task.strip(), self._with_time("hand in", time)]
        return "\n\n".join(filter(None, parts)) + "\n"

    def outcome(self, passed: bool | None) -> list[str]:
        return [] if passed is None else [self._say["accepted" if passed else "rejected"]]

    def introduction(self, mid_conversation: bool) -> list[str]:
        spec = self._ladder.spec
        moved = [self._say["moved"]] if mid_conversation else []
        apps = [self._say["apps"].format(apps=", ".join(spec.apps))] if spec.apps else []
        return [*moved, self._say["role"].format(role=spec.role), *apps]

    def retry(self, categories: Sequence[str], time: float) -> str:
        unmet = [self._say["unmet"].format(categories="; ".join(categories))] if categories else []
        return " ".join([self._say["rejected"], *unmet, self._with_time("again", time)]) + "\n"

    def closing(self, passed: bool | None) -> str:
        return " ".join([*self.outcome(passed), self._say["closing"]]) + "\n"

    def _with_time(self, sentence: str, seconds: float) -> str:
        unit, amount = ("minutes", seconds / 60) if seconds >= 120 else ("seconds", seconds)
        return self._say[sentence].format(time=self._say[unit].format(round(amount)))
