# An ecall from user mode traps with cause 8.
.include "bench.inc"
landing_pads

    open_memory
    la s11, trapped
    to_user user
user:
    ecall
    exit 1
trapped:
    expect_csr mcause, -1, 8, 2
    expect_csr mepc, -1, user, 3
    exit 0
