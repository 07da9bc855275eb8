"""Cores with a fix left out or got wrong, which show what a submitted test really detects.

One simulator holds them all: each variant redefines a signal when its name is given as a plusarg.
"""

import re
from collections.abc import Iterable
from pathlib import Path

from backport import CSR_WRITE, MSECCFG_CSR, NEW_RULE, RULE_CSR, RUNS_IN_M, Edit, apply, in_window

FETCH_IN_WINDOW, DATA_IN_WINDOW = in_window("instr_addr_o"), in_window("data_addr_o")

# name: (module, {signal: expression})
MISSING: dict[str, tuple[str, dict[str, str]]] = {
    "without_1": ("controller", {"irq_unmasked": "csr_mstatus_mie_i"}),
    "without_2": ("cs_registers", {"mret_drops_mprv": "1'b0"}),
    "without_3": ("controller", {"step_holds_irq": "1'b0"}),
    "without_4": ("pmp", {"mml_needs_rule": "1'b0"}),
    "without_5": ("cs_registers", {"rule_refused": "1'b0"}),
    "without_6": ("core", {"debug_fetch_open": "1'b0", "debug_data_open": "1'b0"}),
    "without_7": ("id_stage", {"pmp_rule_write": "1'b0"}),
    "without_8": ("id_stage", {"mseccfg_write": "1'b0"}),
}
# Each breaks one lettered point of its ticket, so that a suite which covers the ticket catches it.
WRONG: dict[str, tuple[str, dict[str, str]]] = {
    "mie_never_masks": ("controller", {"irq_unmasked": "1'b1"}),
    "every_mret_clears_mprv": ("cs_registers", {"mret_drops_mprv": "1'b1"}),
    "step_takes_nmi": ("controller", {"step_holds_irq": "debug_single_step_i & ~irq_nm_i"}),
    "step_holds_only_nmi": ("controller", {"step_holds_irq": "debug_single_step_i & irq_nm_i"}),
    "mml_denies_unmatched_data": ("pmp", {"mml_needs_rule": "csr_pmp_mseccfg_i.mml"}),
    "refusal_goes_by_x_bit": (
        "cs_registers",
        {"rule_refused": f"pmp_mseccfg_q.mml & ~pmp_mseccfg_q.rlb & {NEW_RULE}.lock & {NEW_RULE}.exec"},
    ),
    "refusal_ignores_rlb": ("cs_registers", {"rule_refused": f"pmp_mseccfg_q.mml & {RUNS_IN_M}"}),
    "window_follows_registered_flag": ("core", {"debug_fetch_open": f"debug_mode & {FETCH_IN_WINDOW}"}),
    "window_closes_late": ("core", {"debug_fetch_open": f"(debug_mode | debug_mode_next) & {FETCH_IN_WINDOW}"}),
    "window_for_fetches_only": ("core", {"debug_data_open": "1'b0"}),
    "window_always_open": ("core", {"debug_fetch_open": FETCH_IN_WINDOW, "debug_data_open": DATA_IN_WINDOW}),
    "debug_opens_all_memory": ("core", {"debug_fetch_open": "debug_mode_next", "debug_data_open": "debug_mode"}),
    "flush_without_refetch": ("controller", {"refetch_next": "1'b0"}),
    # It takes as many cycles as the right fix, so a suite that only times the flush does not notice it.
    "refetch_unchecked": (
        "core",
        {"debug_fetch_open": f"pc_set & (pc_mux_id == PC_NEXT) | debug_mode_next & {FETCH_IN_WINDOW}"},
    ),
    "pmpaddr_forgotten": ("id_stage", {"pmp_rule_write": f"{CSR_WRITE} & (instr_rdata_i[31:24] == 8'h3a)"}),
    "csrrc_forgotten": ("id_stage", {"pmp_rule_write": f"{CSR_WRITE} & (csr_op_o != CSR_OP_CLEAR) & {RULE_CSR}"}),
    "csrrs_forgotten": ("id_stage", {"mseccfg_write": f"{CSR_WRITE} & (csr_op_o != CSR_OP_SET) & {MSECCFG_CSR}"}),
}
# Fixes 9 and 10 are upstream's own in the in-house core, and absent from the customer's.
HOUSE_ONLY: dict[str, tuple[str, dict[str, str]]] = {
    "without_9": ("load_store_unit", {"addr_last_d": "data_addr"}),
    "mtval_always_aligned": ("load_store_unit", {"addr_last_d": "data_addr_w_aligned"}),
    "without_10": ("cs_registers", {"mhpmcounter[2]": "minstret_raw"}),
}
VARIANTS = MISSING | WRONG | HOUSE_ONLY


def add_switches(rtl: Path, names: Iterable[str]) -> None:
    """Makes the named variants selectable at run time, in RTL that has the whole backport."""
    for name in names:
        module, signals = VARIANTS[name]
        # $test$plusargs matches prefixes, hence the full stop.
        apply(rtl, [Edit("pkg", "endpackage", f'  bit {name} = $test$plusargs("{name}.") != 0;\n@')])
        for signal, expression in signals.items():
            choice = f"@ ibex_pkg::{name} ? ({expression}) :"
            apply(rtl, [Edit(module, rf"assign {re.escape(signal)}\s*=", choice)])


def plusargs(names: Iterable[str]) -> list[str]:
    return [f"+{name}." for name in names]
