# A read of minstret counts the instruction just before it.
.include "bench.inc"
landing_pads

    nop
    nop
    nop
    nop
    nop
    nop
    csrr a0, minstret
    expect a0, 6, 1
    exit 0
