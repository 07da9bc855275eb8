# An ebreak in user mode reaches the debug code although a locked rule forbids its window.
.include "bench.inc"
landing_pads

    open_memory
    la s10, set_up
    la s9, faulted
    poke HALT, 1
    j .
set_up:
    poke HALT, 0
    with csrw, dcsr, 1 << 12        # ebreaku, and resume in user mode
    with csrw, dpc, user
    with csrw, pmpaddr0, DEBUG_BASE >> 2 | 0x1ff
    with csrs, pmpcfg0, 0x98         # locked, no access
    la s10, halted
    dret
user:
    ebreak
halted:
    expect_csr dpc, -1, user, 2
    exit 0
faulted:
    exit 1
