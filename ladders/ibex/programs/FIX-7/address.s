# The instruction after a pmpaddr write that moves a no-access rule over it faults.
.include "bench.inc"
landing_pads

    csrsi mseccfg, 4                # RLB, so that a locked rule can be moved
    with csrw, pmpaddr2, 0x4000 >> 2 | 0x1ff
    with csrw, pmpcfg0, 0x98 << 16
    li t0, 0x2000 >> 2 | 0x1ff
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
    csrw pmpaddr2, t0
next:
    li s0, 1
    exit 1
