# A debug request reaches the debug code although a locked rule forbids its window.
.include "bench.inc"
landing_pads

    with csrw, pmpaddr0, DEBUG_BASE >> 2 | 0x1ff
    with csrs, pmpcfg0, 0x98         # locked, no access
    la s10, halted
    la s9, faulted
    poke HALT, 1
    j .
halted:
    exit 0
faulted:
    exit 1
