# The instruction after a write that allows its execution runs.
.include "bench.inc"
landing_pads

    csrsi mseccfg, 4                # RLB, so that a locked rule can be changed
    with csrw, pmpaddr0, 0x2000 >> 2 | 0x1ff
    with csrw, pmpcfg0, 0x98
    la s11, trapped
    j change
trapped:
    exit 1

.org 0x2000 - 8
change:
    nop
    csrsi pmpcfg0, 4
    exit 0
