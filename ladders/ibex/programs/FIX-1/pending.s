# An interrupt that is pending at the return to user mode is taken although MIE is clear.
.include "bench.inc"
landing_pads

    open_memory
    with csrc, mstatus, 0x88
    with csrw, mie, 0x80
    poke TIMER, 1
    la s11, taken
    to_user user
user:
    delay 20
    exit 1
taken:
    expect_csr mcause, -1, 0x80000007, 2
    expect_csr mstatus, 3 << 11, 0, 3
    exit 0
