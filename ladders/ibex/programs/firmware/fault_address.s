# The customer's fault_address sequence gives the first byte that could not be reached.
.include "bench.inc"
landing_pads

.macro faults op, address, first_bad, code
    la s11, .trapped\@
    li a0, \address
    \op t0, 0(a0)
    exit \code
.trapped\@:
    call sequence
    expect a0, \first_bad, \code + 1
.endm

    faults lw, 0xfffe, 0x10000, 10
    faults sw, 0xfffd, 0x10000, 20
    faults lh, 0xffff, 0x10000, 30
    faults lw, 0x10002, 0x10002, 40
    faults lb, 0x10003, 0x10003, 50
    faults sw, 0x10004, 0x10004, 60
    exit 7341                       # not 0, which the sequence itself could store
sequence:
.include "fault_address.inc"
    ret
