# A 32-bit instruction whose second half lies in forbidden memory faults.
.include "bench.inc"
landing_pads

    with csrw, pmpaddr0, 0x2004 >> 2
    with csrw, pmpcfg0, 0x90        # four bytes, locked, no access
    la s11, trapped
    j straddling
trapped:
    expect s0, 0, 2
    expect_csr mcause, -1, 1, 3
    expect_csr mepc, -1, straddling, 4
    exit 0

.org 0x2002
straddling:
    li s0, 1
    exit 1
