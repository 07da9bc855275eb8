# Names and macros for programs. The macros overwrite t5 and t6.

.equ PRINT, 0x20000
.equ EXIT,  0x20004
.equ TIMER, 0x20008
.equ NMI,   0x2000c
.equ HALT,  0x20010

.equ DEBUG_BASE,      0x1a110000
.equ DEBUG_ENTRY,     0x1a110800
.equ DEBUG_EXCEPTION, 0x1a110808

# Store a constant.
.macro poke address, value
    li t5, \value
    li t6, \address
    sw t5, 0(t6)
.endm

# End the run. Code 0 is a pass.
.macro exit code
    poke EXIT, \code
    j .
.endm

# End the run with `code` unless the register holds `value`.
.macro expect register, value, code
    li t5, \value
    beq \register, t5, .expected\@
    exit \code
.expected\@:
.endm

# The same for the bits of a CSR under `mask`.
.macro expect_csr csr, mask, value, code
    csrr t6, \csr
    li t5, \mask
    and t6, t6, t5
    expect t6, \value, \code
.endm

# Apply csrw, csrs or csrc with a constant.
.macro with op, csr, value
    li t5, \value
    \op \csr, t5
.endm

# Spin for at least `turns` cycles.
.macro delay turns
    li t5, \turns
.delay\@:
    addi t5, t5, -1
    bnez t5, .delay\@
.endm

# Use once, before any code. Traps and interrupts then continue at the address in s11,
# debug entry at the address in s10, and an exception in debug mode at the address in s9.
.macro landing_pads
    .org DEBUG_ENTRY
    jr s10
    .org DEBUG_EXCEPTION
    jr s9
    .org 0x00
    jr s11
    .org 0x1c
    jr s11
    .org 0x7c
    jr s11
.endm

# Make PMP entry 3 an unlocked rule that allows everything, as user mode needs.
.macro open_memory
    with csrw, pmpaddr3, -1
    with csrs, pmpcfg0, 0x1f << 24
.endm

# Continue at `label` in user mode.
.macro to_user label
    with csrc, mstatus, 3 << 11
    with csrw, mepc, \label
    mret
.endm
