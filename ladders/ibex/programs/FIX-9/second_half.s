# When the second half of a misaligned load or store fails, mtval is the address of that half.
.include "bench.inc"
landing_pads

    li t0, 0xfffe
    la s11, loaded
    lw a0, 0(t0)
    exit 1
loaded:
    expect_csr mtval, -1, 0x10000, 2
    la s11, stored
    sw a0, 1(t0)
    exit 3
stored:
    expect_csr mtval, -1, 0x10000, 4
    exit 0
