# The end of a single step reaches the debug code although a locked rule forbids its window.
.include "bench.inc"
landing_pads

    la s10, set_up
    la s9, faulted
    poke HALT, 1
    j .
set_up:
    poke HALT, 0
    with csrs, dcsr, 4
    with csrw, dpc, target
    with csrw, pmpaddr0, DEBUG_BASE >> 2 | 0x1ff
    with csrs, pmpcfg0, 0x98         # locked, no access
    la s10, halted
    dret
target:
    nop
    exit 3
halted:
    expect_csr dpc, -1, target + 4, 2
    exit 0
faulted:
    exit 1
