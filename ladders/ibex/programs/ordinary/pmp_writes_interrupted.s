# Harmless PMP writes, with a timer interrupt at any cycle: no instruction is lost or repeated.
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
    csrw pmpaddr1, zero
    addi s0, s0, 1
    csrrwi t1, pmpaddr1, 1          # would read 1 if it ran twice
    add s0, s0, t1
    .half 0x0405                    # c.addi s0, 1
    csrsi pmpcfg0, 1
    .half 0x0405
    sw s0, 0x700(zero)
    lw s0, 0x700(zero)
    csrci mseccfg, 4
    addi s0, s0, 1
    csrci pmpcfg0, 1
    j 1f
    addi s0, s0, 100
1:  csrr t1, pmpaddr1
    add s0, s0, t1
    delay 40
    expect s0, 5, 1
    expect s1, 1, 2
    addi s2, s2, -1
    bnez s2, round
    exit 0
handler:
    sw zero, 0(t0)
    addi s1, s1, 1
    mret
