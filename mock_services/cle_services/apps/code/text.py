"""Comparing and merging the lines of one file."""

import difflib
import re
from typing import NamedTuple


class _Hunk(NamedTuple):
    start: int
    end: int
    side: int
    lines: list[str]


def lines_of(text: str) -> list[str]:
    """Unlike str.splitlines, only a line feed ends a line."""
    return re.findall(r"[^\n]*\n|[^\n]+", text)


def kept_lines(old: str, new: str) -> dict[int, int]:
    """Where each unchanged line went, counting from 1."""
    blocks = difflib.SequenceMatcher(None, lines_of(old), lines_of(new)).get_matching_blocks()
    return {block.a + step: block.b + step for block in blocks for step in range(1, block.size + 1)}


def patch_lines(old: str, new: str) -> list[str]:
    """The hunks of a unified diff, without its two lines of file names."""
    lines = list(difflib.unified_diff(lines_of(old), lines_of(new)))[2:]
    return [line if line.endswith("\n") else f"{line}\n\\ No newline at end of file\n" for line in lines]


def merge_text(base: str, ours: str, theirs: str) -> tuple[str, bool]:
    """A three-way merge, and whether it is clean. As in git, changes that overlap or touch are a conflict."""
    original = lines_of(base)
    hunks = sorted(
        _Hunk(start, end, side, changed[low:high])
        for side, changed in enumerate(map(lines_of, (ours, theirs)))
        for kind, start, end, low, high in difflib.SequenceMatcher(None, original, changed).get_opcodes()
        if kind != "equal"
    )
    groups: list[list[_Hunk]] = []
    reach = -1
    for hunk in hunks:
        if hunk.start > reach:
            groups.append([])
        groups[-1].append(hunk)
        reach = max(reach, hunk.end)

    merged, done, clean = [], 0, True
    for group in groups:
        start, end = group[0].start, max(hunk.end for hunk in group)
        sides = sorted({hunk.side for hunk in group})
        versions = [_apply(original, start, end, [hunk for hunk in group if hunk.side == side]) for side in sides]
        merged += original[done:start]
        if versions[0] == versions[-1]:
            merged.append(versions[0])
        else:
            first, second = (text.removesuffix("\n") + "\n" if text else "" for text in versions)
            merged.append(f"<<<<<<< target\n{first}=======\n{second}>>>>>>> source\n")
            clean = False
        done = end
    return "".join(merged + original[done:]), clean


def _apply(original: list[str], start: int, end: int, hunks: list[_Hunk]) -> str:
    lines = []
    for hunk in hunks:
        lines += original[start : hunk.start] + hunk.lines
        start = hunk.end
    return "".join(lines + original[start:end])
