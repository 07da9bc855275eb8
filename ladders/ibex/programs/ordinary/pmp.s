# Plain PMP rules: user mode is confined, MPRV lends its rights, and a lock holds.
.include "bench.inc"
landing_pads

    open_memory
    with csrw, pmpaddr0, 0x4000 >> 2
    with csrw, pmpaddr1, 0x5000 >> 2
    with csrs, pmpcfg0, 0x09 << 8   # 0x4000 to 0x4fff, read only
    li s0, 0x4000
    sw s0, 0(s0)
    la s11, user_refused
    to_user user
user:
    lw a0, 0(s0)
    sw zero, 0(s0)
    exit 1
user_refused:
    expect_csr mcause, -1, 7, 2
    expect a0, 0x4000, 3
    la s11, borrowed_refused
    with csrs, mstatus, 1 << 17
    sw zero, 0(s0)
    exit 4
borrowed_refused:
    expect_csr mcause, -1, 7, 5
    with csrc, mstatus, 1 << 17
    with csrs, pmpcfg0, 0x84 << 8   # lock it, with execute added
    csrw pmpcfg0, zero
    expect_csr pmpcfg0, -1, 0x8d00, 6
    la s11, machine_refused
    sw zero, 0(s0)
    exit 7
machine_refused:
    lw a0, 0(s0)
    expect a0, 0x4000, 8
    exit 0
