"""The Jinja dialect of tasks, rubrics and inputs."""

from collections.abc import Mapping
from functools import cache, lru_cache
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from jinja2 import Environment, Template


class TemplateProblem(Exception):
    def __init__(self, line: int, message: str) -> None:
        super().__init__(message)
        self.line = line


def render(source: str, names: Mapping[str, Any]) -> str:
    if "{" not in source:
        return source
    try:
        return _compile(source).render(names)
    except Exception as error:
        raise TemplateProblem(_line_of(error), _explain(error)) from None


@lru_cache(maxsize=1024)
def _compile(source: str) -> "Template":
    return _environment().from_string(source)


@cache
def _environment() -> "Environment":
    from jinja2 import StrictUndefined
    from jinja2.sandbox import SandboxedEnvironment

    class KeysFirst(SandboxedEnvironment):
        def getattr(self, obj: Any, attribute: str) -> Any:
            # A lesson may be called `items`, `copy` or `format`.
            return obj[attribute] if isinstance(obj, dict) and attribute in obj else super().getattr(obj, attribute)

    return KeysFirst(undefined=StrictUndefined, keep_trailing_newline=True)


def _line_of(error: Exception) -> int:
    line, frame = getattr(error, "lineno", 1), error.__traceback__
    while frame:
        if frame.tb_frame.f_code.co_filename == "<template>":
            line = frame.tb_lineno
        frame = frame.tb_next
    return line


def _explain(error: Exception) -> str:
    message = str(getattr(error, "message", None) or error)
    if name := message.partition("'dict object' has no attribute ")[2]:
        return f"{name} is not a value, or a lesson that has been taught or revised by this level. See ladder.yaml."
    return f"the template fails: {message}. Put literal braces between {{% raw %}} and {{% endraw %}}."
