# When the first half fails, mtval is the address that the instruction asked for.
.include "bench.inc"
landing_pads

    li t0, 0x10002
    la s11, trapped
    lw a0, 0(t0)
    exit 1
trapped:
    expect_csr mtval, -1, 0x10002, 2
    exit 0
