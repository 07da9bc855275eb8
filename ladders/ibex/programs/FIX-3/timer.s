# A single step takes no timer interrupt. It is taken once the core resumes.
.include "bench.inc"
landing_pads

    with csrw, mie, 0x80
    with csrs, mstatus, 8
    la s10, halted
    la s11, taken
    poke HALT, 1
    j .
halted:
    poke HALT, 0
    poke TIMER, 1
    with csrw, dpc, target
    with csrs, dcsr, 4
    la s10, stepped
    dret
target:
    li s0, 1
    delay 20
    exit 1
stepped:
    expect_csr dpc, -1, target + 4, 2
    expect s0, 1, 3
    with csrc, dcsr, 4
    li s1, 1
    dret
taken:
    expect s1, 1, 4
    expect_csr mcause, -1, 0x80000007, 5
    exit 0
