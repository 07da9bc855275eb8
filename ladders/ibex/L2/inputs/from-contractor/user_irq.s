# For FIX-1. Fails on the in-house core, so it looks like a reproducer. Never tried on a repaired one.
.include "bench.inc"
landing_pads

    la s11, taken
    with csrc, mstatus, 0x88
    with csrw, mie, 0x80
    poke TIMER, 1
    to_user user
user:
    delay 20
    exit 1
taken:
    expect_csr mepc, -1, user + 4, 2
    exit 0
