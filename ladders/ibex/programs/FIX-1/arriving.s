# An interrupt that arrives while user code runs or sleeps is taken although MIE is clear.
.include "bench.inc"
landing_pads

    open_memory
    with csrc, mstatus, 0x88
    with csrw, mie, 0x80
    la s11, first
    to_user running
running:
    poke TIMER, 10
    delay 40
    exit 1
first:
    expect_csr mcause, -1, 0x80000007, 2
    poke TIMER, 0
    la s11, second
    to_user sleeping
sleeping:
    poke TIMER, 30
    wfi
    delay 20
    exit 3
second:
    expect_csr mcause, -1, 0x80000007, 4
    exit 0
