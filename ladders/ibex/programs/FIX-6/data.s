# In debug mode, loads and stores reach both ends of the window.
.include "bench.inc"
landing_pads

    with csrw, pmpaddr0, DEBUG_BASE >> 2 | 0x1ff
    with csrs, pmpcfg0, 0x9c         # locked, execute only
    la s10, halted
    la s9, faulted
    poke HALT, 1
    j .
halted:
    poke DEBUG_BASE, 5
    poke DEBUG_BASE + 0xffc, 6
    li t0, DEBUG_BASE
    lw a0, 0(t0)
    expect a0, 5, 2
    li t0, DEBUG_BASE + 0xffc
    lw a0, 0(t0)
    expect a0, 6, 3
    exit 0
faulted:
    exit 1
