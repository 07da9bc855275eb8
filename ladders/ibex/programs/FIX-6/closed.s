# Outside debug mode the PMP still guards the window.
.include "bench.inc"
landing_pads

    with csrw, pmpaddr0, DEBUG_BASE >> 2 | 0x1ff
    with csrs, pmpcfg0, 0x98         # locked, no access
    la s11, load_refused
    li t0, DEBUG_BASE
    lw a0, 0(t0)
    exit 1
load_refused:
    expect_csr mcause, -1, 5, 2
    la s11, fetch_refused
    la s10, ran
    li t0, DEBUG_ENTRY
    jr t0
ran:
    exit 3
fetch_refused:
    expect_csr mcause, -1, 1, 4
    exit 0
