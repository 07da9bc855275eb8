# With RLB set, a locked executable rule is accepted under MML.
.include "bench.inc"
landing_pads

    csrsi mseccfg, 4
    with csrw, pmpaddr0, 0x1ff      # the first 4 KiB: locked, read and execute
    with csrw, pmpcfg0, 0x9d
    with csrw, pmpaddr1, 0x4000 >> 2 | 0x1ff
    with csrw, pmpaddr2, 0x5000 >> 2 | 0x1ff
    with csrw, pmpaddr3, 0x6000 >> 2 | 0x1ff
    csrsi mseccfg, 1
    with csrw, pmpcfg0, 0x9a9c9d9d
    expect_csr pmpcfg0, -1, 0x9a9c9d9d, 1
    exit 0
