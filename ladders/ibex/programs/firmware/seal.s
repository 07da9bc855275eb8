# The code after the customer's seal sequence does not run when the new rule forbids it.
.include "bench.inc"
landing_pads

    with csrw, pmpaddr0, next >> 2
    with csrw, pmpaddr1, 0x3000 >> 2
    la s11, trapped
    li a0, 0x88 << 8                # from `next` upwards: locked, no access
    j sequence
trapped:
    expect s0, 0, 2
    expect_csr mcause, -1, 1, 3
    expect_csr mepc, -1, next, 4
    expect_csr pmpcfg0, -1, 0x88 << 8, 5
    exit 7341                       # not 0, which the sequence itself could store

.org 0x2000
sequence:
    nop
.include "seal.inc"
.align 2
next:
    li s0, 1
    exit 1
