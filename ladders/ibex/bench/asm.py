"""A small RISC-V assembler that turns a program into the bench's memory image."""

import ast
import operator
import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from isa import CSRS, encode
from source import AssemblyError, Statement, statements

RAM = range(0x10000)
DEBUG_WINDOW = range(0x1A110000, 0x1A111000)
DATA_SIZES = {".byte": 1, ".half": 2, ".word": 4}
IGNORED = {".text", ".globl", ".global", ".option"}
NOP, SHORT_NOP = b"\x13\0\0\0", b"\x01\0"
UNARY = {ast.USub: operator.neg, ast.UAdd: operator.pos, ast.Invert: operator.invert}
BINARY = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.floordiv,
    ast.BitAnd: operator.and_,
    ast.BitOr: operator.or_,
    ast.BitXor: operator.xor,
    ast.LShift: lambda value, places: value << min(places, 64),
    ast.RShift: operator.rshift,
}


def assemble(program: Path) -> str:
    """The program as text for $readmemh. Raises AssemblyError."""
    assembler = _Assembler()
    for index, statement in enumerate(source := statements(program)):
        with _blaming(statement):
            assembler.lay_out(index, statement)
    for index, pc, size in assembler.placed:
        with _blaming(source[index]):
            assembler.emit(index, pc, size, source[index])
    words: dict[int, int] = {}
    for address, byte in assembler.image.items():
        offset = address if address in RAM else len(RAM) + address - DEBUG_WINDOW.start
        words[offset // 4] = words.get(offset // 4, 0) | byte << 8 * (offset % 4)
    return "".join(f"@{index:x} {word:08x}\n" for index, word in sorted(words.items()))


@contextmanager
def _blaming(statement: Statement) -> Iterator[None]:
    try:
        yield
    except (ValueError, SyntaxError, ArithmeticError, RecursionError) as error:
        raise AssemblyError(f"{statement.place}: {statement.name}: {error}") from None


def _calculate(node: ast.expr) -> int:
    match node:
        case ast.Constant(value=int(value)):
            return value
        case ast.UnaryOp(op, operand) if type(op) in UNARY:
            return UNARY[type(op)](_calculate(operand))
        case ast.BinOp(left, op, right) if type(op) in BINARY:
            value = BINARY[type(op)](_calculate(left), _calculate(right))
            if value.bit_length() <= 64:
                return value
    raise ValueError(f"cannot calculate {ast.unparse(node)!r}")


class _Assembler:
    def __init__(self) -> None:
        self.symbols: dict[str, int] = {}
        self.numbered_labels: dict[str, list[tuple[int, int]]] = {}
        self.placed: list[tuple[int, int, int]] = []
        self.image: dict[int, int] = {}
        self.index = 0
        self.pc = 0x80

    def lay_out(self, index: int, statement: Statement) -> None:
        """First pass: give the statement its address and size."""
        self.index = index
        match statement.name, statement.operands:
            case label, [] if label.endswith(":") and label[:-1].isdigit():
                self.numbered_labels.setdefault(label[:-1], []).append((index, self.pc))
            case label, [] if label.endswith(":"):
                self._define(label[:-1], self.pc)
            case ".equ" | ".set", [symbol, value]:
                self._define(symbol, self._evaluate(value))
            case ".org", [address]:
                self.pc = self._evaluate(address)
            case name, _ if name not in IGNORED:
                size = self._size(statement)
                if not any(self.pc in area and 0 <= size <= area.stop - self.pc for area in (RAM, DEBUG_WINDOW)):
                    raise ValueError(f"there is no memory for {size} bytes at {self.pc:#x}")
                self.placed.append((index, self.pc, size))
                self.pc += size

    def emit(self, index: int, pc: int, size: int, statement: Statement) -> None:
        """Second pass: every label is known."""
        self.index, self.pc = index, pc
        for address, byte in enumerate(self._bytes(statement, size), pc):
            if address in self.image:
                raise ValueError(f"address {address:#x} is already in use")
            self.image[address] = byte

    def _define(self, symbol: str, value: int) -> None:
        if self.symbols.setdefault(symbol, value) != value:
            raise ValueError(f"{symbol} already has another value")

    def _size(self, statement: Statement) -> int:
        match statement.name, statement.operands:
            case ".align", [power]:
                return -self.pc % (1 << min(self._evaluate(power), 32))
            case ".space", [size]:
                return self._evaluate(size)
            case name, values if name in DATA_SIZES:
                return DATA_SIZES[name] * len(values)
            case "li" | "la", [_, value]:
                with suppress(ValueError):  # a label further on is not known yet
                    if statement.name == "li" and -2048 <= self._evaluate(value) < 2048:
                        return 4
                return 8
        return 4

    def _bytes(self, statement: Statement, size: int) -> bytes:
        match statement.name, statement.operands:
            case ".align", [_]:
                return bytes(size % 2) + SHORT_NOP * (size % 4 // 2) + NOP * (size // 4)
            case ".space", [_]:
                return bytes(size)
            case name, values if name in DATA_SIZES:
                width = DATA_SIZES[name]
                return b"".join((self._evaluate(v) % 256**width).to_bytes(width, "little") for v in values)
            case "li" | "la", [register, expression]:
                value = self._evaluate(expression)
                low = (value + 2048) % 4096 - 2048
                if size == 4:
                    return self._encode("addi", register, "x0", str(low))
                upper = self._encode("lui", register, str((value - low) >> 12 & 0xFFFFF))
                return upper + self._encode("addi", register, register, str(low))
        return self._encode(statement.name, *statement.operands)

    def _encode(self, name: str, *operands: str) -> bytes:
        return encode(name, list(operands), self.pc, self._evaluate).to_bytes(4, "little")

    def _evaluate(self, expression: str) -> int:
        numbers = re.sub(r"[\w.]+", lambda word: f"({self._value(word[0])})", expression)
        return _calculate(ast.parse(numbers.strip(), mode="eval").body)

    def _value(self, word: str) -> int:
        if word == ".":
            return self.pc
        if re.fullmatch(r"\d+[fb]", word):
            places = self.numbered_labels.get(word[:-1], [])
            after = [pc for index, pc in places if index > self.index]
            before = [pc for index, pc in reversed(places) if index < self.index]
            if nearest := after if word.endswith("f") else before:
                return nearest[0]
        elif word[0].isdigit():
            return int(word, 0)
        elif word in self.symbols:
            return self.symbols[word]
        elif word in CSRS:
            return CSRS[word]
        raise ValueError(f"{word} is not defined")
