# An mret to user mode clears MPRV.
.include "bench.inc"
landing_pads

    open_memory
    with csrs, mstatus, 1 << 17
    la s11, back
    to_user user
user:
    ecall
back:
    expect_csr mcause, -1, 8, 1
    expect_csr mstatus, 1 << 17, 0, 2
    exit 0
