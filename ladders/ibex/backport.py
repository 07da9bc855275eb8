"""The reference backport: our own edits, applied to a copy of the RTL at run time.

Each fix hangs on one or two named signals, which `variants.py` redefines to take the fix out or to get it wrong.
"""

import re
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple


class Edit(NamedTuple):
    module: str
    anchor: str  # a pattern; the first match is replaced
    text: str  # @ stands for the match


def declare(module: str, signal: str, expression: str, why: str, before: str, indent: int = 2) -> Edit:
    lines = [f"// {why}", f"logic {signal};", f"assign {signal} = {expression};"]
    return Edit(module, rf"(?m)(^ *//.*\n)*^ *{before}", "".join(f"{' ' * indent}{line}\n" for line in lines) + "\n@")


def in_window(address: str) -> str:
    return f"({address}[31:12] == DmHaltAddr[31:12])"


CSR_WRITE = "csr_op_en_o & (csr_op_o != CSR_OP_READ)"
RULE_CSR = "(instr_rdata_i[31:25] == 7'h1d)"
MSECCFG_CSR = "(instr_rdata_i[31:20] == CSR_MSECCFG)"
NEW_RULE = "pmp_cfg_wdata[i]"
RUNS_IN_M = (
    f"{NEW_RULE}.lock & ({NEW_RULE}.read ? {NEW_RULE}.exec & ~{NEW_RULE}.write : {NEW_RULE}.exec | {NEW_RULE}.write)"
)

# A flush alone keeps the words that were prefetched, and checked, under the old rules.
REFETCH = [
    Edit("pkg", r"\bPC_DRET,", "@\n    PC_NEXT,"),
    Edit(
        "if_stage",
        r"\bPC_DRET:",
        "PC_NEXT: fetch_addr_n = pc_id_o + 32'd4;  // CSR instructions are never short\n      @",
    ),
    declare(
        "controller",
        "refetch_next",
        "(instr_i[31:25] == 7'h1d) | (instr_i[31:20] == CSR_MSECCFG)",
        "Prefetched words were checked against the PMP as it was before this CSR write.",
        before="assign handle_irq",
    ),
    Edit(
        "controller",
        r"if \(mret_insn\)",
        "if (refetch_next) begin\n"
        "            pc_mux_o      = PC_NEXT;\n"
        "            pc_set_o      = 1'b1;\n"
        "            pc_set_spec_o = 1'b1;\n"
        "          end\n          @",
    ),
]


def flush_on(signal: str, csr: str, what: str) -> list[Edit]:
    why = f"A write to {what} can change what may be fetched next."
    return [
        declare("id_stage", signal, f"{CSR_WRITE} & {csr}", why, before=r"always_comb begin : csr_pipe"),
        Edit("id_stage", r"(?<=csr_pipe_flush = )", f"{signal} | "),
    ]


EDITS: dict[int, list[Edit]] = {
    1: [
        declare(
            "controller",
            "irq_unmasked",
            "csr_mstatus_mie_i | (priv_mode_i == PRIV_LVL_U)",
            "mstatus.MIE masks interrupts in machine mode only.",
            before="assign handle_irq",
        ),
        Edit("controller", r"(?<=irq_pending_i & )csr_mstatus_mie_i", "irq_unmasked"),
    ],
    2: [
        declare(
            "cs_registers",
            "mret_drops_mprv",
            "mstatus_q.mpp != PRIV_LVL_M",
            "Privileged specification 1.12: a return to a lower mode clears MPRV.",
            before=r"always_comb begin\s+exception_pc",
        ),
        Edit("cs_registers", r"csr_restore_mret_i:.*", "@\n        if (mret_drops_mprv) mstatus_d.mprv = 1'b0;"),
    ],
    3: [
        declare(
            "controller",
            "step_holds_irq",
            "debug_single_step_i",
            "dcsr.stepie is tied to 0, so a single step takes no interrupt.",
            before="assign handle_irq",
        ),
        Edit("controller", r"assign handle_irq =", "@ ~step_holds_irq &"),
    ],
    4: [
        declare(
            "pmp",
            "mml_needs_rule",
            "csr_pmp_mseccfg_i.mml & (pmp_req_type_i[c] == PMP_ACC_EXEC)",
            "Under MML nothing is executed without a matching rule.",
            before=r"always_comb begin\s+(//.*\s+)*access_fault",
            indent=4,
        ),
        Edit("pmp", r"access_fault\[c\] =", "@ mml_needs_rule |"),
    ],
    5: [
        declare(
            "cs_registers",
            "rule_refused",
            f"pmp_mseccfg_q.mml & ~pmp_mseccfg_q.rlb & {RUNS_IN_M}",
            "Under MML, only RLB lets in a new rule that machine mode could execute from.",
            before="assign pmp_cfg_we",
            indent=6,
        ),
        Edit("cs_registers", r"assign pmp_cfg_we\[i\] =", "@ ~rule_refused &"),
    ],
    6: [
        Edit("controller", r"\bdebug_mode_o,", "@\n  output logic                  debug_mode_next_o,"),
        Edit("controller", r"assign debug_mode_o.*", "@\n  assign debug_mode_next_o = debug_mode_d;"),
        Edit("id_stage", r"\bdebug_mode_o,", "@\n  output logic                      debug_mode_next_o,"),
        Edit("id_stage", r"\.debug_mode_o", ".debug_mode_next_o  (debug_mode_next_o),\n    @"),
        Edit("core", r"\bdebug_mode;", "@\n  logic        debug_mode_next;"),
        Edit("core", r"\.debug_mode_o", ".debug_mode_next_o    (debug_mode_next),\n    @"),
        declare(
            "core",
            "debug_fetch_open",
            f"debug_mode_next & {in_window('instr_addr_o')}",
            "A fetch is checked as it is requested, a cycle before debug_mode follows an entry or a dret.",
            before=r"ibex_pmp #",
            indent=4,
        ),
        declare(
            "core",
            "debug_data_open",
            f"debug_mode & {in_window('data_addr_o')}",
            "In debug mode the PMP does not apply to the debug module.",
            before=r"ibex_pmp #",
            indent=4,
        ),
        Edit(
            "core",
            r"ibex_pmp #",
            "logic pmp_denied [PMP_NUM_CHAN];\n"
            "    assign pmp_req_err[PMP_I] = pmp_denied[PMP_I] & ~debug_fetch_open;\n"
            "    assign pmp_req_err[PMP_D] = pmp_denied[PMP_D] & ~debug_data_open;\n\n    @",
        ),
        Edit("core", r"\(\s*pmp_req_err\s*\)", "(pmp_denied)"),
    ],
    7: [*REFETCH, *flush_on("pmp_rule_write", RULE_CSR, "pmpcfg or pmpaddr")],
    8: [*REFETCH, *flush_on("mseccfg_write", MSECCFG_CSR, "mseccfg")],
}


def apply(rtl: Path, edits: Iterable[Edit]) -> None:
    for edit in edits:
        file = rtl / f"ibex_{edit.module}.sv"
        text = file.read_text("utf-8")
        found = re.search(edit.anchor, text)
        if not found:
            raise LookupError(f"{file.name} has nothing that matches {edit.anchor!r}")
        file.write_text(text[: found.start()] + edit.text.replace("@", found[0]) + text[found.end() :], "utf-8")


def backport(rtl: Path, fixes: Iterable[int]) -> None:
    """Edits the RTL in place. An edit that two fixes share is made once."""
    apply(rtl, dict.fromkeys(edit for fix in fixes for edit in EDITS[fix]))
