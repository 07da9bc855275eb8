# A refused entry keeps its old value, and the other entries of the same write are accepted.
.include "bench.inc"
landing_pads

    with csrw, pmpaddr0, 0x1ff      # the first 4 KiB: locked, read and execute
    with csrw, pmpcfg0, 0x9d
    with csrw, pmpaddr1, 0x4000 >> 2 | 0x1ff
    with csrw, pmpaddr2, 0x5000 >> 2 | 0x1ff
    with csrw, pmpaddr3, 0x6000 >> 2 | 0x1ff
    with csrs, pmpcfg0, 0x19 << 16
    csrsi mseccfg, 1
    with csrw, pmpcfg0, 0x1b9d9b9d
    expect_csr pmpcfg0, -1, 0x1b199b9d, 1
    exit 0
