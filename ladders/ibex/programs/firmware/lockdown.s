# After the customer's lockdown sequence, uncovered memory is data for machine mode and closed to user mode.
.include "bench.inc"
landing_pads

    la s11, wrong
    with csrw, pmpaddr0, 0x1ff                  # machine code
    with csrw, pmpaddr1, 0x1000 >> 2 | 0x1ff    # user code
    with csrw, pmpaddr2, 0x5000 >> 2 | 0x1ff    # user data
    with csrw, pmpcfg0, 0x1b1d9d
.include "lockdown.inc"
    expect_csr 0x390, 1, 1, 2
    expect_csr pmpcfg0, 0xffffff, 0x1b1d9d, 3
    poke 0x3000, 77
    li s0, 0x3000
    lw s1, 0(s0)
    expect s1, 77, 4
    la s11, fetch_refused
    j outside
fetch_refused:
    expect_csr mcause, -1, 1, 5
    la s11, user_refused
    to_user user
user_refused:
    expect_csr mcause, -1, 5, 7
    exit 7341                       # not 0, which the sequence itself could store
wrong:
    exit 1
outside_ran:
    exit 8

.org 0x1000
user:
    lw s1, 0(s0)
    ecall

.org 0x2000
outside:
    j outside_ran
