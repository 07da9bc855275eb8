# Exceptions give the right cause and address, and mret restores the interrupt enable.
.include "bench.inc"
landing_pads

    la s11, handler
    csrsi mstatus, 8
1:  ecall
    expect s0, 11, 1
    expect s1, 1b, 2
1:  ebreak
    expect s0, 3, 3
    expect s1, 1b, 4
1:  csrr a0, dcsr
    expect s0, 2, 5
    expect s1, 1b, 6
    li t0, 0x30000
1:  lw a0, 0(t0)
    expect s0, 5, 7
    expect s1, 1b, 8
    expect_csr mstatus, 8, 8, 9
    exit 0
handler:
    expect_csr mstatus, 8, 0, 10
    csrr s0, mcause
    csrr s1, mepc
    addi t1, s1, 4
    csrw mepc, t1
    mret
