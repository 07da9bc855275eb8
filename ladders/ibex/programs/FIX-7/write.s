# The instruction after a csrw that takes execution away faults.
.include "bench.inc"
landing_pads

    with csrw, pmpaddr0, 0x2000 >> 2 | 0x1ff
    li t0, 0x98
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
    csrw pmpcfg0, t0
next:
    li s0, 1
    exit 1
