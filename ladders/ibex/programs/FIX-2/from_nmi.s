# The mret that ends an NMI handler clears MPRV too, when it returns to user mode.
.include "bench.inc"
landing_pads

    open_memory
    la s11, handler
    to_user user
user:
    poke NMI, 1
1:  beqz s0, 1b
    ecall
handler:
    expect_csr mcause, -1, 0x8000001f, 1
    poke NMI, 0
    li s0, 1
    with csrs, mstatus, 1 << 17
    la s11, back
    mret
back:
    expect_csr mcause, -1, 8, 2
    expect_csr mstatus, 1 << 17, 0, 3
    exit 0
