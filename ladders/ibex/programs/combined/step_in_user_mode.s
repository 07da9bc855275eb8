# Fixes 1 and 3 together: user mode ignores MIE, but a single step still takes no interrupt.
.include "bench.inc"
landing_pads

    open_memory
    with csrw, mie, 0x80
    la s10, halted
    la s11, taken
    poke HALT, 1
    j .
halted:
    poke HALT, 0
    poke TIMER, 1
    with csrw, dpc, target
    with csrw, dcsr, 4              # step, in user mode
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
