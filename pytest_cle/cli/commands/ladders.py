"""List ladders. For a single one, also show which earlier levels each level draws on."""

import argparse
import json
from collections.abc import Iterator
from typing import Any

from pytest_cle.ladder.finding import named_ladders
from pytest_cle.ladder.lessons import Variant
from pytest_cle.ladder.loading import load_ladder
from pytest_cle.ladder.model import Ladder
from pytest_cle.text import count, printable


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("names", metavar="LADDER", nargs="*", help="a path or a bundled id (all bundled ladders)")
    parser.add_argument("--json", action="store_true", help="print the list as JSON")


def run(arguments: argparse.Namespace) -> None:
    ladders = [load_ladder(folder) for folder in named_ladders(arguments.names)]
    rows = list(map(_row, ladders))
    if arguments.json:
        print(json.dumps(rows, indent=1))
        return
    width = max(len(ladder.id) for ladder in ladders)
    for row in rows:
        kind = "drill" if row["drill"] else "ladder"
        about = printable(f"{row['role']} ({row['domain']})", 200)
        print(f"{row['id']:<{width}}  {kind:<6}  {row['language']:<2}  {row['items']:>3} items  {about}")
    if len(ladders) == 1:
        print("", *_dependencies(ladders[0]), sep="\n")


def _row(ladder: Ladder) -> dict[str, Any]:
    facts = ladder.spec.model_dump(include={"title", "role", "domain", "language", "drill", "apps"})
    items = sum(len(level.items) for level in ladder.levels)
    return {"id": ladder.id, **facts, "levels": len(ladder.levels), "items": items}


def _dependencies(ladder: Ladder) -> Iterator[str]:
    variant = Variant(ladder, seed=0, repeat=1)
    for level in ladder.levels:
        yield printable(f"L{level.number} {level.title or ''}".strip() + f": {count(len(level.items), 'item')}", 200)
        for name, lesson in variant.lessons(level.number).items():
            home = "" if lesson.home[0] == ladder.id else f"{lesson.home[0]} "
            if not home and lesson.taught == level.number:
                yield f"    {'teaches' if lesson.superseded is None else 'revises'} {name} ({lesson.spec.kind})"
            elif name in level.needs:
                yield f"    needs {name} from {home}L{lesson.taught}"
