# MIE still masks interrupts in machine mode, and the mie register masks them in user mode.
.include "bench.inc"
landing_pads

    open_memory
    la s11, wrong
    with csrc, mstatus, 0x88
    with csrw, mie, 0x80
    poke TIMER, 1
    delay 20
    csrw mie, zero
    to_user user
user:
    delay 20
    exit 0
wrong:
    exit 1
