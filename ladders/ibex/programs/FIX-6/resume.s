# The window is closed again for the very first instruction after dret.
.include "bench.inc"
landing_pads

    open_memory
    with csrw, pmpaddr0, DEBUG_BASE >> 2 | 0x1ff
    with csrs, pmpcfg0, 0x18         # unlocked, no access: binds user mode only
    la s10, halted
    la s11, trapped
    poke HALT, 1
    j .
halted:
    poke HALT, 0
    csrw dcsr, zero                 # resume in user mode
    with csrw, dpc, inside
    dret
trapped:
    expect s0, 0, 1
    expect_csr mcause, -1, 1, 2
    expect_csr mepc, -1, inside, 3
    exit 0

.org DEBUG_BASE + 0x100
inside:
    li s0, 1
    ecall
