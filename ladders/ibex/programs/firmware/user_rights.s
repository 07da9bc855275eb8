# After the customer's enter_user sequence, the core is in user mode with MPRV clear.
.include "bench.inc"
landing_pads

    open_memory
    with csrs, mstatus, 1 << 21 | 1 << 17 | 3 << 11
    la s11, back
    la a0, user
.include "enter_user.inc"
    exit 1
user:
    ecall
back:
    expect_csr mcause, -1, 8, 2
    expect_csr mstatus, 1 << 21 | 1 << 17, 1 << 21, 3
    exit 7341                       # not 0, which the sequence itself could store
