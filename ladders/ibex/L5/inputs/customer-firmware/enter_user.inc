# Enter user mode at the address in a0. Does not fall through.
# The user code must be interruptible by whatever mie enables, and must run with mstatus.MPRV clear,
# whatever mstatus held before. mstatus.TW must keep its value.
    csrw mepc, a0
    li t0, 3 << 11
    csrc mstatus, t0
    mret
