"""What is in a page's Markdown: sections, [[links]] and tasks. None of these counts inside code."""

import difflib
import re
from collections.abc import Iterator
from itertools import pairwise

from markdown_it import MarkdownIt

from cle_services.kit import Conflict, NotFound, Shape

MARKDOWN = MarkdownIt("commonmark", {"html": False}).enable("table")
# Finding headings and code blocks needs none of the far slower inline rules.
_BLOCKS = MarkdownIt("commonmark", {"html": False}).disable("inline")
_LINK = re.compile(r"`[^`\n]*`|\[\[([^\[\]|#\n]{1,220})(?:[|#][^\[\]\n]{0,300})?\]\]")
_TASK = re.compile(r"\s*[-*] \[([ xX])\] (.+)")


class Section(Shape):
    heading: str
    level: int
    first_line: int
    last_line: int


class Task(Shape):
    line: int
    text: str
    done: bool
    assignee: str | None
    due_date: str | None


def normalised(body: str) -> str:
    """With one kind of line break, so that the parser and we count lines alike."""
    return re.sub(r"\r\n?", "\n", body)


def sections_in(body: str) -> list[Section]:
    """A section runs from under its heading to the next heading of the same or a higher level."""
    headings = [
        (int(token.tag[1]), inline.content, token.map)
        for token, inline in pairwise(_BLOCKS.parse(body))
        if token.type == "heading_open" and token.level == 0 and token.map
    ]
    sections, count = [], body.count("\n") + 1
    for index, (level, text, lines) in enumerate(headings):
        later = (headings[other] for other in range(index + 1, len(headings)))
        end = next((other_lines[0] for other_level, _, other_lines in later if other_level <= level), count)
        sections.append(Section(heading=text, level=level, first_line=lines[1] + 1, last_line=end))
    return sections


def section_named(body: str, heading: str) -> Section:
    sections = sections_in(body)
    found = [section for section in sections if section.heading.casefold() == heading.casefold()]
    if not found:
        raise NotFound(
            f"There is no section {heading}.", fix=f"It has: {', '.join(s.heading for s in sections) or 'none'}."
        )
    if len(found) > 1:
        raise Conflict(f"{len(found)} sections are headed {heading}.", fix="Use get_page and replace_text.")
    return found[0]


def text_of(body: str, section: Section) -> str:
    return "\n".join(body.split("\n")[section.first_line - 1 : section.last_line]).strip("\n")


def with_text(body: str, section: Section, text: str) -> str:
    lines = body.split("\n")
    return "\n".join([*lines[: section.first_line - 1], "", text.strip("\n"), "", *lines[section.last_line :]])


def links_in(body: str) -> list[str]:
    return list(dict.fromkeys(t.strip() for _, line in _prose(body) for t in _LINK.findall(line) if t.strip()))


def tasks_in(body: str) -> Iterator[Task]:
    for number, line in _prose(body):
        if task := _TASK.fullmatch(line):
            person = re.search(r"(?<!\S)@([\w.+-]+@[\w.-]*\w)", task[2])
            due = re.search(r"\bdue (\d{4}-\d\d-\d\d)", task[2])
            assignee, day = person[1].lower() if person else None, due[1] if due else None
            yield Task(line=number, text=task[2], done=task[1] != " ", assignee=assignee, due_date=day)


def diff_of(old: str, new: str) -> str:
    return "\n".join(list(difflib.unified_diff(old.splitlines(), new.splitlines(), lineterm=""))[2:])


def _prose(body: str) -> Iterator[tuple[int, str]]:
    blocks = (token.map for token in _BLOCKS.parse(body) if token.type in ("fence", "code_block") and token.map)
    code = {number for lines in blocks for number in range(*lines)}
    return ((number + 1, line) for number, line in enumerate(body.split("\n")) if number not in code)
