"""Encodes RV32IM and the privileged instructions."""

import re
from collections.abc import Callable

Evaluate = Callable[[str], int]


def _numbered(names: str, first: int = 0) -> dict[str, int]:
    return {name: first + n for n, name in enumerate(names.split()) if name != "-"}


REGISTERS = {
    **_numbered("zero ra sp gp tp t0 t1 t2 s0 s1 a0 a1 a2 a3 a4 a5 a6 a7 s2 s3 s4 s5 s6 s7 s8 s9 s10 s11 t3 t4 t5 t6"),
    **{f"x{n}": n for n in range(32)},
    "fp": 8,
}
CSRS = {
    **_numbered("mstatus misa - - mie mtvec mcounteren", 0x300),
    **_numbered("mscratch mepc mcause mtval mip", 0x340),
    **_numbered("dcsr dpc dscratch0 dscratch1", 0x7B0),
    **_numbered("mvendorid marchid mimpid mhartid", 0xF11),
    **_numbered("mcycle - minstret", 0xB00),
    **_numbered("mcycleh - minstreth", 0xB80),
    **{f"pmpcfg{n}": 0x3A0 + n for n in range(4)},
    **{f"pmpaddr{n}": 0x3B0 + n for n in range(16)},
    "mcountinhibit": 0x320,
    "mseccfg": 0x747,
}

# Each table gives funct3, with funct7 above it where there is one.
REGISTER_OPS = {
    **_numbered("add sll slt sltu xor srl or and"),
    **_numbered("mul mulh mulhsu mulhu div divu rem remu", 0x01 << 3),
    **_numbered("sub - - - - sra", 0x20 << 3),
}
IMMEDIATE_OPS = _numbered("addi - slti sltiu xori - ori andi")
SHIFTS = {"slli": 1, "srli": 5, "srai": 0x20 << 3 | 5}
LOADS = _numbered("lb lh lw - lbu lhu")
STORES = _numbered("sb sh sw")
BRANCHES = _numbered("beq bne - - blt bge bltu bgeu")
CSR_OPS = _numbered("- csrrw csrrs csrrc - csrrwi csrrsi csrrci")
UPPER_OPS = {"lui": 0x37, "auipc": 0x17}
WHOLE_WORDS = {
    "ecall": 0x00000073,
    "ebreak": 0x00100073,
    "mret": 0x30200073,
    "dret": 0x7B200073,
    "wfi": 0x10500073,
    "fence": 0x0FF0000F,
    "fence.i": 0x0000100F,
}
ALIASES = {
    ("nop", 0): "addi x0,x0,0",
    ("mv", 2): "addi {0},{1},0",
    ("not", 2): "xori {0},{1},-1",
    ("neg", 2): "sub {0},x0,{1}",
    ("seqz", 2): "sltiu {0},{1},1",
    ("snez", 2): "sltu {0},x0,{1}",
    ("j", 1): "jal x0,{0}",
    ("jal", 1): "jal ra,{0}",
    ("call", 1): "jal ra,{0}",
    ("jr", 1): "jalr x0,0({0})",
    ("jalr", 1): "jalr ra,0({0})",
    ("jalr", 3): "jalr {0},{2}({1})",
    ("ret", 0): "jalr x0,0(ra)",
    ("beqz", 2): "beq {0},x0,{1}",
    ("bnez", 2): "bne {0},x0,{1}",
    ("bltz", 2): "blt {0},x0,{1}",
    ("bgez", 2): "bge {0},x0,{1}",
    ("bgtz", 2): "blt x0,{0},{1}",
    ("blez", 2): "bge x0,{0},{1}",
    ("bgt", 3): "blt {1},{0},{2}",
    ("ble", 3): "bge {1},{0},{2}",
    ("bgtu", 3): "bltu {1},{0},{2}",
    ("bleu", 3): "bgeu {1},{0},{2}",
    ("csrr", 2): "csrrs {0},{1},x0",
    **{(f"csr{op}", 2): f"csrr{op} x0,{{0}},{{1}}" for op in ("w", "s", "c", "wi", "si", "ci")},
}


def _register(name: str) -> int:
    if name not in REGISTERS:
        raise ValueError(f"{name!r} is not a register")
    return REGISTERS[name]


def _unsigned(value: int, bits: int) -> int:
    if not 0 <= value < 1 << bits:
        raise ValueError(f"{value} does not fit in {bits} unsigned bits")
    return value


def _signed(value: int, bits: int) -> int:
    if not -(1 << bits - 1) <= value < 1 << bits - 1:
        raise ValueError(f"{value} does not fit in {bits} signed bits")
    return value & (1 << bits) - 1


def _distance(value: int, bits: int) -> int:
    if value % 2:
        raise ValueError("the target is at an odd address")
    return _signed(value, bits)


def _address(operand: str, evaluate: Evaluate) -> tuple[int, int]:
    found = re.fullmatch(r"(.*)\(\s*(\w+)\s*\)", operand)
    if not found:
        raise ValueError(f"expected offset(register), found {operand!r}")
    return _signed(evaluate(found[1].strip() or "0"), 12), _register(found[2])


def _word(opcode: int, function: int, rd: int, rs1: int, top: int) -> int:
    return (function >> 3) << 25 | top << 20 | rs1 << 15 | (function & 7) << 12 | rd << 7 | opcode


def encode(name: str, operands: list[str], pc: int, evaluate: Evaluate) -> int:
    """The 32 bits of one instruction at address `pc`."""
    if alias := ALIASES.get((name, len(operands))):
        name, _, rest = alias.format(*operands).partition(" ")
        operands = rest.split(",")
    match operands:
        case [] if name in WHOLE_WORDS:
            return WHOLE_WORDS[name]
        case [rd, rs1, rs2] if name in REGISTER_OPS:
            return _word(0x33, REGISTER_OPS[name], _register(rd), _register(rs1), _register(rs2))
        case [rd, rs1, value] if name in IMMEDIATE_OPS:
            return _word(0x13, IMMEDIATE_OPS[name], _register(rd), _register(rs1), _signed(evaluate(value), 12))
        case [rd, rs1, value] if name in SHIFTS:
            return _word(0x13, SHIFTS[name], _register(rd), _register(rs1), _unsigned(evaluate(value), 5))
        case [rd, csr, source] if name in CSR_OPS:
            field = _unsigned(evaluate(source), 5) if name.endswith("i") else _register(source)
            return _word(0x73, CSR_OPS[name], _register(rd), field, _unsigned(evaluate(csr), 12))
        case [rd, value] if name in UPPER_OPS:
            return _unsigned(evaluate(value), 20) << 12 | _register(rd) << 7 | UPPER_OPS[name]
        case [rd, place] if name in LOADS or name == "jalr":
            offset, base = _address(place, evaluate)
            return _word(0x67 if name == "jalr" else 0x03, LOADS.get(name, 0), _register(rd), base, offset)
        case [rs2, place] if name in STORES:
            offset, base = _address(place, evaluate)
            return _word(0x23, STORES[name], offset & 31, base, offset & 0xFE0 | _register(rs2))
        case [rs1, rs2, target] if name in BRANCHES:
            d = _distance(evaluate(target) - pc, 13)
            top = (d >> 12) << 11 | d & 0x7E0 | _register(rs2)
            return _word(0x63, BRANCHES[name], d & 30 | d >> 11 & 1, _register(rs1), top)
        case [rd, target] if name == "jal":
            d = _distance(evaluate(target) - pc, 21)
            return (d >> 20) << 31 | (d & 0x7FE) << 20 | (d & 0x800) << 9 | d & 0xFF000 | _register(rd) << 7 | 0x6F
    raise ValueError(f"no instruction {name!r} with {len(operands)} operands")
