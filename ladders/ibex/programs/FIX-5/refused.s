# Under MML, none of the four locked encodings that machine mode can execute from is accepted.
.include "bench.inc"
landing_pads

.macro refused rule, code
    with csrs, pmpcfg0, \rule << 8
    expect_csr pmpcfg0, -1, 0x9d, \code
.endm

    with csrw, pmpaddr0, 0x1ff      # the first 4 KiB: locked, read and execute
    with csrw, pmpcfg0, 0x9d
    with csrw, pmpaddr1, 0x4000 >> 2 | 0x1ff
    with csrw, pmpaddr2, 0x5000 >> 2 | 0x1ff
    with csrw, pmpaddr3, 0x6000 >> 2 | 0x1ff
    csrsi mseccfg, 1
    refused 0x9c, 1                 # X
    refused 0x9d, 2                 # R and X
    refused 0x9a, 3                 # W alone: shared code
    refused 0x9e, 4                 # W and X: shared code that machine mode may read
    exit 0
