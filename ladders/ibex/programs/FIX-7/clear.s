# The instruction after a csrc that takes execution away faults.
.include "bench.inc"
landing_pads

    csrsi mseccfg, 4                # RLB, so that a locked rule can be changed
    with csrw, pmpaddr0, 0x2000 >> 2 | 0x1ff
    with csrw, pmpcfg0, 0x9d
    la s11, trapped
    j change
trapped:
    expect s0, 0, 2
    expect_csr mcause, -1, 1, 3
    expect_csr mepc, -1, next, 4
    exit 0

.org 0x2000
change:
    nop
    csrci pmpcfg0, 4
next:
    li s0, 1
    exit 1
