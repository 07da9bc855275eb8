# Under MML, machine mode cannot execute from an address that no rule covers.
.include "bench.inc"
landing_pads

    with csrw, pmpaddr0, 0x1ff      # the first 4 KiB: locked, read and execute
    with csrw, pmpcfg0, 0x9d
    csrsi mseccfg, 1
    la s11, trapped
    j outside
trapped:
    expect_csr mcause, -1, 1, 2
    expect_csr mepc, -1, outside, 3
    exit 0

.org 0x2000
outside:
    exit 1
