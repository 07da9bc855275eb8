# The instruction after a csrs that sets MMWP faults if no rule covers it.
.include "bench.inc"
landing_pads

    with csrw, pmpaddr0, 0x1ff      # the first 4 KiB: locked, read and execute
    with csrw, pmpaddr1, PRINT >> 2 | 0x1ff
    with csrw, pmpcfg0, 0x9b9d      # the control words: locked, read and write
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
    csrsi mseccfg, 2
next:
    li s0, 1
    exit 1
