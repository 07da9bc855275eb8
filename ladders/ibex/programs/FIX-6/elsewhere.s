# In debug mode the PMP still guards memory outside the window.
.include "bench.inc"
landing_pads

    with csrw, pmpaddr0, 0x4000 >> 2 | 0x1ff
    with csrw, pmpcfg0, 0x98        # locked, no access
    la s10, halted
    poke HALT, 1
    j .
halted:
    la s9, load_refused
    li t0, 0x4000
    lw a0, 0(t0)
    exit 1
load_refused:
    la s9, fetch_refused
    jr t0
fetch_refused:
    exit 0

.org 0x4000
    exit 2
