"""Makes a plain `assert` in a ladder's code report what it found and what it expected."""

import ast
import builtins
import sys
from importlib.machinery import FileFinder, SourceFileLoader
from importlib.util import decode_source
from pathlib import Path
from types import CodeType
from typing import Any

MAX_SHOWN = 400
RELATIONS: dict[type[ast.cmpop], str] = {
    ast.Eq: "",
    ast.Is: "",
    ast.NotEq: "anything but ",
    ast.IsNot: "anything but ",
    ast.Lt: "less than ",
    ast.LtE: "at most ",
    ast.Gt: "more than ",
    ast.GtE: "at least ",
    ast.In: "one of ",
    ast.NotIn: "none of ",
}


class Explanation:
    """The message of a failed assertion."""

    def __init__(self, source: str, message: object, relation: str | None = None, *sides: Any) -> None:
        self.text = f"assert {source}" if message is None else str(message)
        self.expected = self.found = None
        if relation is None:
            return
        left, right = sides
        if relation in ("one of ", "none of ") and isinstance(right, str | bytes):
            # `needle in text` has the submission on the right.
            relation, left, right = ("text with " if relation == "one of " else "text without "), right, left
        self.expected, self.found = relation + _show(right), _show(left)

    def __str__(self) -> str:
        return self.text


def _show(value: object) -> str:
    text = repr(value)
    return text if len(text) <= MAX_SHOWN else f"{text[:MAX_SHOWN]}... ({len(text)} characters)"


class _Rewriter(ast.NodeTransformer):
    def visit_Assert(self, node: ast.Assert) -> ast.Assert:
        test = node.test
        arguments: list[ast.expr] = [ast.Constant(ast.unparse(test)), node.msg or ast.Constant(None)]
        if isinstance(test, ast.Compare) and len(test.ops) == 1:
            test.left = ast.NamedExpr(ast.Name("@left", ast.Store()), test.left)
            test.comparators = [ast.NamedExpr(ast.Name("@right", ast.Store()), test.comparators[0])]
            relation = ast.Constant(RELATIONS[type(test.ops[0])])
            arguments += [relation, ast.Name("@left", ast.Load()), ast.Name("@right", ast.Load())]
        node.msg = ast.Call(ast.Name("@explain", ast.Load()), arguments, [])
        return ast.fix_missing_locations(node)


class ExplainingLoader(SourceFileLoader):
    def get_code(self, fullname: str) -> CodeType:
        tree = ast.parse(decode_source(self.get_data(self.path)), self.path)
        return compile(_Rewriter().visit(tree), self.path, "exec", dont_inherit=True)


def import_from(*folders: Path) -> None:
    """Make the modules in these folders importable, with their assertions explained."""
    setattr(builtins, "@explain", Explanation)
    for folder in map(str, folders):
        sys.path.insert(0, folder)
        sys.path_importer_cache[folder] = FileFinder(folder, (ExplainingLoader, [".py"]))
