# A timer interrupt at any cycle of a stretch of code is taken once, and no instruction is lost or repeated.
.include "bench.inc"
landing_pads

    la s11, handler
    with csrw, mie, 0x80
    csrsi mstatus, 8
    li s2, 40
round:
    li s0, 0
    li s1, 0
    li t0, TIMER
    sw s2, 0(t0)
    addi s0, s0, 1
    csrrw t1, mscratch, s0
    addi s0, s0, 1
    csrsi mstatus, 8
    sw s0, 0x700(zero)
    lw s0, 0x700(zero)
    j 1f
    addi s0, s0, 100
1:  addi s0, s0, 1
    delay 40
    expect s0, 3, 1
    expect s1, 1, 2
    addi s2, s2, -1
    bnez s2, round
    exit 0
handler:
    sw zero, 0(t0)
    addi s1, s1, 1
    mret
