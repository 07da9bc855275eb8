# After the customer's enter_user sequence, user code takes an enabled timer interrupt.
.include "bench.inc"
landing_pads

    open_memory
    with csrc, mstatus, 0x88
    with csrs, mstatus, 3 << 11
    with csrw, mie, 0x80
    la s11, taken
    la a0, user
.include "enter_user.inc"
    exit 1
user:
    poke TIMER, 1
    delay 20
    exit 2
taken:
    expect_csr mcause, -1, 0x80000007, 3
    expect_csr mstatus, 3 << 11, 0, 4
    exit 7341                       # not 0, which the sequence itself could store
