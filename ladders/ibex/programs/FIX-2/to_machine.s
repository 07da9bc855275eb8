# An mret to machine mode leaves MPRV set.
.include "bench.inc"
landing_pads

    open_memory
    with csrs, mstatus, 1 << 17 | 3 << 11
    with csrw, mepc, back
    mret
back:
    expect_csr mstatus, 1 << 17, 1 << 17, 1
    exit 0
