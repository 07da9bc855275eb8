# With no matching rule, machine mode still executes before MML is set, and loads and stores after.
.include "bench.inc"
landing_pads

    la s11, wrong
    with csrw, pmpaddr0, 0x1ff      # the first 4 KiB: locked, read and execute
    with csrw, pmpcfg0, 0x9d
    call outside
    csrsi mseccfg, 1
    poke 0x3000, 77
    li t0, 0x3000
    lw a0, 0(t0)
    expect a0, 77, 2
    exit 0
wrong:
    exit 1

.org 0x2000
outside:
    ret
