# Under MML, unlocked executable rules and locked rules for data are accepted.
.include "bench.inc"
landing_pads

    with csrw, pmpaddr0, 0x1ff      # the first 4 KiB: locked, read and execute
    with csrw, pmpcfg0, 0x9d
    with csrw, pmpaddr1, 0x4000 >> 2 | 0x1ff
    with csrw, pmpaddr2, 0x5000 >> 2 | 0x1ff
    with csrw, pmpaddr3, 0x6000 >> 2 | 0x1ff
    csrsi mseccfg, 1
    with csrw, pmpcfg0, 0x1e1c1d9d
    expect_csr pmpcfg0, -1, 0x1e1c1d9d, 1
    with csrw, pmpcfg0, 0x999b9f9d  # locked R, W and X together mean shared and read-only
    expect_csr pmpcfg0, -1, 0x999b9f9d, 2
    exit 0
